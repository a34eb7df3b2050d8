import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { parseEvidence } from '@/lib/fleet/validation'
import { planFor } from '@/lib/upgrades'
import { assessWith, evidenceText, REFUSAL, resultFor } from '../../support/evidence'
import { MODULES, scanConfig, scanFleet, stackNamed } from '../../support/fleet'
import { backendOf, findingsOf, scanStacks, severitiesOf } from '../../support/readiness'
import { makeRepo } from '../../support/git'
import { type Files, temporaryDirectory, writeFiles } from '../../support/temporary'

const standing = (assessment: ReturnType<typeof assessWith>) => {
  const { verdict, validatedBy } = stackNamed(assessment, 'app')
  return [verdict, validatedBy, ...severitiesOf(assessment, 'app', 'validation')]
}

it('makes a refusal a blocker with a step of its own, a pass a proof, and a failed download neither', async () => {
  const scanned = await scanStacks({ app: '1.5.7' })
  const given = (changes = {}) => assessWith(scanned, '1.9.8', resultFor(scanned, 'app', '1.9.8', changes))
  expect(standing(given())).toEqual(['ready', '1.9.8'])
  expect(standing(given(REFUSAL))).toEqual(['needs-work', null, 'blocker'])
  expect(standing(given({ result: 'inconclusive', reason: 'download' }))).toEqual(['ready', null, 'note'])
  expect(findingsOf(given(REFUSAL), 'app', 'validation')[0].evidence).toMatchObject([{ repo: 'live', line: 2 }])
  const actions = planFor(given(REFUSAL)).waves.flatMap(({ steps }) => steps.flatMap((step) => step.actions))
  expect(actions.map(({ text }) => text)).toContainEqual(expect.stringContaining('1.9.8 refused the code'))
})

it('takes the latest answer, lets no failed run replace one, and prefers a refusal in a tie', async () => {
  const scanned = await scanStacks({ app: '1.5.7' })
  const later = { verifiedAt: '2026-02-01T00:00:00.000Z' }
  const verdictOf = (...all: object[]) =>
    standing(assessWith(scanned, '1.9.8', ...all.map((each) => resultFor(scanned, 'app', '1.9.8', each))))[0]
  expect([
    verdictOf(later, REFUSAL),
    verdictOf({ ...REFUSAL, ...later }, {}),
    verdictOf(REFUSAL, { ...later, result: 'inconclusive', reason: 'timeout' }),
    verdictOf(REFUSAL, {}),
  ]).toEqual(['ready', 'needs-work', 'needs-work', 'needs-work'])
})

it('holds for no other target', async () => {
  const scanned = await scanStacks({ app: '1.5.7' })
  const passed = resultFor(scanned, 'app', '1.9.8')
  const proofs = ['1.9.7', 'tofu-1.9.1', '1.9.8,tofu-1.9.1'].map((to) => standing(assessWith(scanned, to, passed))[1])
  expect(proofs).toEqual([null, null, '1.9.8'])
})

describe('lapses when the code changes', () => {
  const call = `module "vpc" {\n  source = "git::${MODULES}/vpc.git?ref=v1.0.0"\n}\n`
  const files = {
    'app/.terraform-version': '1.5.7',
    'app/main.tf': `${backendOf('app')}${call}module "own" {\n  source = "../modules/own"\n}\n`,
    'modules/own/main.tf': 'output "a" {\n  value = templatefile("${path.module}/../text/a.tpl", {})\n}\n',
    'modules/text/a.tpl': 'a\n',
    'unit/terragrunt.hcl': 'include {\n  path = find_in_parent_folders("root.hcl")\n}\n',
    'unit/main.tf': 'output "a" {\n  value = 1\n}\n',
    'root.hcl':
      'generate "a" {\n  path = "a.tf"\n  if_exists = "overwrite"\n  contents = file("${get_parent_terragrunt_dir()}/shared.txt")\n}\n',
    'shared.txt': 'locals {}\n',
  }
  const modules = { vpc: { 'v1.0.0': { 'main.tf': '' }, 'v2.0.0': { 'main.tf': '# two' } } }
  const digestsOf = ({ fleet }: Awaited<ReturnType<typeof scanFleet>>) => fleet.stacks.map(({ code }) => code?.digest)

  it.each<[string, Files, string[]]>([
    ['its own files', { 'app/more.tf': 'locals {}\n' }, ['app']],
    ['a local module', { 'modules/own/more.tf': 'locals {}\n' }, ['app']],
    ['a template in another folder', { 'modules/text/a.tpl': 'b\n' }, ['app']],
    ['its lock file', { 'app/.terraform.lock.hcl': '# empty\n' }, ['app']],
    ['a test file', { 'app/tests/a.tftest.hcl': 'run "a" {}\n' }, ['app']],
    ['its variables', { 'app/terraform.tfvars': 'a = 1\n' }, ['app']],
    ['generated text', { 'shared.txt': 'locals {\n}\n' }, ['unit']],
    ['a README, or the pin', { 'app/README.md': 'a', 'app/.terraform-version': '1.9.8' }, []],
    ['line ends', { 'app/main.tf': files['app/main.tf'].replaceAll('\n', '\r\n') }, []],
  ])('%s', async (_, change, lapsing) => {
    const before = await scanFleet({ files, modules })
    const results = ['app', 'unit'].map((name) => resultFor(before, name, '1.9.8'))
    writeFiles(join(before.root, 'live'), change)
    const after = assessWith(await scanConfig(join(before.root, 'tfleet.yaml')), '1.9.8', ...results)
    const lapsed = after.stacks.filter(({ validatedBy }) => !validatedBy).map(({ facts }) => facts.name)
    expect(lapsed).toEqual(lapsing)
    for (const name of lapsed) expect(findingsOf(after, name, 'validation')[0].message).toContain('has lapsed')
  })

  it('a tag that is moved, in use or as the target', async () => {
    const target = 'module:git.example.com/modules/vpc@v2.0.0'
    const before = await scanFleet({ files, modules })
    const moved = async (tag: string) =>
      scanFleet({ files, modules: { vpc: { ...modules.vpc, [tag]: { 'main.tf': 'locals {}' } } } })
    const proof = (scanned: typeof before, to: string) =>
      stackNamed(assessWith(scanned, to, resultFor(before, 'app', to)), 'app').validatedBy
    expect([
      proof(before, target),
      proof(await moved('v2.0.0'), target),
      proof(await moved('v1.0.0'), '1.9.8'),
    ]).toEqual(['1.5.7', null, null])
  })

  it('but not between a checkout and a clone of another name', async () => {
    const checkout = await scanFleet({ files, modules })
    const repo = makeRepo(files, join(temporaryDirectory(), 'other'))
    const root = temporaryDirectory()
    cpSync(join(checkout.root, 'modules'), join(root, 'modules'), { recursive: true })
    writeFiles(root, { 'tfleet.yaml': `repos: ["${repo.url}"]\nmodules: { mirrors: { "${MODULES}/": modules/ } }` })
    const clone = await scanConfig(join(root, 'tfleet.yaml'))
    expect(digestsOf(clone)).toEqual(digestsOf(checkout))
    expect(stackNamed(assessWith(clone, '1.9.8', resultFor(checkout, 'unit', '1.9.8')), 'unit').validatedBy).toBe(
      '1.9.8',
    )
  })
})

it('reads evidence that tfleet.yaml names, and refuses a file that is anything else', async () => {
  const plain = await scanStacks({ app: '1.5.7' })
  const text = evidenceText(resultFor(plain, 'app', '1.9.8', REFUSAL))
  const scan = (content: string | null) =>
    scanStacks({ app: '1.5.7' }, { files: { 'proof.json': content }, config: 'evidence: live/proof.json' })
  expect(standing((await scan(`\uFEFF${text}\r\n`)).assess('1.9.8'))[0]).toBe('needs-work')
  await expect(scan(null)).rejects.toThrow(/Cannot read the evidence .*proof\.json/)
  const faults = ['', '{', '[]', text.replace('refused', 'fine'), [...text].join('\0')].map((content) => {
    try {
      return parseEvidence('a.json', content)
    } catch (error) {
      return String(error).replace(/.*wrote: /, '')
    }
  })
  expect(faults).toEqual([
    'it is empty.',
    'it is not JSON.',
    'its field "schemaVersion" is missing or wrong.',
    'its field "results.0.result" is missing or wrong.',
    'it is not UTF-8 text; if it is UTF-16, save it as UTF-8.',
  ])
})
