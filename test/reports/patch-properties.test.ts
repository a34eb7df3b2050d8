import { expect, test } from 'vitest'
import { Random } from '@/scripts/bench/fleet/random'
import { planFor } from '@/lib/upgrades/assess'
import { setup, steps } from '../ci/support'
import { scanFleet } from '../support/fleet'
import { fleetOf, requires, type StackSpecs } from '../support/readiness'
import { hold, patchScanned, pinsOf } from './patching'

const SEED = Number(process.env.TFLEET_TEST_SEED ?? 1)
const [OLD, NEW] = ['1.5.7', '1.9.8']
const NAMES = ['dev/a', 'dev/b', 'prod/a', 'prod/b']

/** Four stacks on one version, which is chosen in a mix of the ways that teams use, and repeated in others. */
function randomRepo(random: Random) {
  const some = () => NAMES.filter(() => random.chance(0.5))
  const job = (command: string, folders: string[]) =>
    steps(setup(OLD), ...folders.map((folder) => `run: terraform -chdir=${folder} ${command}`))
  const files = { '.terraform-version': `${OLD}\n` }
  if (random.chance(0.3)) files['dev/.terraform-version'] = `${OLD}\n`
  if (random.chance(0.3)) files['.tool-versions'] = `terraform ${OLD}\n`
  if (random.chance(0.3)) files['Dockerfile'] = `FROM hashicorp/terraform:${OLD}\n`
  if (random.chance(0.25)) {
    const projects = some().map((name) => `  - dir: ${name}\n    terraform_version: ${OLD}\n`)
    if (projects.length > 0) files['atlantis.yaml'] = `projects:\n${projects.join('')}`
  }
  for (const [index, command] of ['apply', 'apply', 'plan', 'fmt'].entries())
    if (random.chance(0.5)) files[`.github/workflows/${index}.yml`] = job(command, some())
  files['modules/m/main.tf'] = requires(random.pick(['>= 1.0', '~> 1.5.0', `>= ${OLD}`]))
  const stacks: StackSpecs = {}
  for (const name of NAMES) {
    const constraint = random.pick(['', '', requires(OLD), requires('~> 1.5.0'), requires(`>= ${OLD}`)])
    const call = random.chance(0.3) ? 'module "m" {\n  source = "../../modules/m"\n}\n' : ''
    stacks[name] = { writtenBy: OLD, pin: random.chance(0.2) ? OLD : null, code: constraint + call }
  }
  const held = random.chance(0.4) ? [random.pick(NAMES)] : []
  return { spec: fleetOf(stacks, { files, config: held.length > 0 ? hold(...held) : '' }), held }
}

test.each(Array.from({ length: 15 }, (_, index) => index))(
  'each patch upgrades exactly its wave, and leaves every stack able to run: repo %i',
  async (index) => {
    const { spec, held } = randomRepo(new Random(SEED * 1000 + index))
    const about = JSON.stringify({ held, files: spec.files }, null, 1)
    let scanned = await scanFleet(spec)
    const expected = pinsOf(scanned)
    for (let [wave] = planFor(scanned.assess(NEW)).waves; wave; [wave] = planFor(scanned.assess(NEW)).waves) {
      const { view } = scanned.assess(NEW)
      for (const { stack } of wave.steps) expected[view.nameOf(stack)] = NEW
      const patched = await patchScanned(scanned)
      expect([patched.pins, patched.skipped], about).toEqual([expected, []])
      scanned = patched.after
      const refused = NAMES.flatMap((name) =>
        scanned
          .assess(expected[name]!)
          .stacks.find(({ facts }) => facts.name === name)!
          .findings.filter(({ rule }) => rule === 'required-version' || rule === 'pin-conflict')
          .map(({ message }) => `${name}: ${message}`),
      )
      expect(refused, about).toEqual([])
    }
    const staying = NAMES.filter((name) => expected[name] === OLD)
    expect(staying, about).toEqual(held.length > 0 ? expect.arrayContaining(held) : [])
  },
)
