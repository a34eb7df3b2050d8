// Compares tfleet's verdicts with real binaries, on upstream's test configurations. docs/evidence.md says how.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { required } from '@/lib/common/collections'
import { resolveConfig } from '@/lib/config/config'
import { parseConfigFile } from '@/lib/config/parse-file'
import { gatherFleet } from '@/lib/scan/gather'
import { filesLoadedBy } from '@/lib/terraform/module/files'
import { formatRelease } from '@/lib/terraform/version'
import { assess, parseTarget, type StackAssessment } from '@/lib/upgrades'
import { errorsIn, RealBinary, writeFiles } from './real-binary'
import { type Configuration, configurationsIn } from './upstream-configurations'

/** The providers and provisioners of these configurations are invented, so no binary can install them. */
const LACKS_PROVIDER =
  /^(Missing required (provider|provisioner plugin)|Failed to load plugin schemas|Failed to (query available provider packages|install provider|instantiate provider)|Could not (satisfy plugin requirements|load plugin)|no provider exists|provider\.\S+: no suitable version|failed to instantiate provider|missing provider)/i
const ABOUT_PROVIDERS = /gives no `source` for the provider/

const { values, positionals: pairs } = parseArgs({
  allowPositionals: true,
  options: { checkout: { type: 'string', multiple: true }, results: { type: 'string' } },
})
const configurations = configurationsIn(required(values.checkout, '--checkout'))

function errorsOf(binary: RealBinary, { files }: Configuration): string[] {
  return errorsIn(binary.validate(files) + binary.initBackend(files)).filter((error) => !LACKS_PROVIDER.test(error))
}

/** Each configuration is a repo's only stack, pinned to the old binary. It has no state, so its code's verdict counts. */
async function assessAll(
  accepted: Configuration[],
  from: RealBinary,
  to: RealBinary,
): Promise<(StackAssessment | undefined)[]> {
  const folder = mkdtempSync(join(tmpdir(), 'tfleet-differential-'))
  try {
    const { tool, version } = from.release
    for (const [index, { files }] of accepted.entries()) writeFiles(join(folder, 'live', `c${index}`), files)
    const projects = accepted.map((_, index) => ({
      dir: `c${index}`,
      terraform_version: version,
      terraform_distribution: tool,
    }))
    writeFiles(folder, { 'live/atlantis.yaml': JSON.stringify({ projects }) })
    const file = parseConfigFile('tfleet.yaml', 'repos: [live]\nmodules: { offline: true }')
    const config = resolveConfig(file, folder, {}, folder)
    const fleet = await gatherFleet(config, join(folder, 'cache'))
    const { stacks } = assess(fleet, parseTarget(formatRelease(to.release)), config.policy, new Date())
    const byPath = new Map(stacks.map((stack) => [stack.facts.stack.code?.path, stack]))
    return accepted.map((_, index) => byPath.get(`c${index}`))
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

/** What keeps the code from being ready, the invented providers aside. */
function obstaclesOf({ findings }: StackAssessment): string[] {
  return findings
    .filter(({ severity, isAboutState }) => severity === 'blocker' || (severity === 'gap' && !isAboutState))
    .filter(({ message }) => !ABOUT_PROVIDERS.test(message))
    .map(({ rule, message }) => `${rule}: ${message}`)
}

const totals = { refused: 0, refusedButReady: 0, sound: 0, soundButHeld: 0 }
for (const pair of pairs) {
  const [from, to] = pair.split(':').map((path) => new RealBinary(path, values.results))
  if (!from || !to) throw new Error(`"${pair}" is not OLD_BINARY:NEW_BINARY.`)
  const accepted = configurations.filter(
    (configuration) =>
      filesLoadedBy(from.release.tool, Object.keys(configuration.files)).length > 0 &&
      errorsOf(from, configuration).length === 0,
  )
  const assessments = await assessAll(accepted, from, to)
  const counts = { refused: 0, refusedButReady: 0, sound: 0, soundButHeld: 0 }
  for (const [index, configuration] of accepted.entries()) {
    const [error] = errorsOf(to, configuration)
    const [obstacle] = obstaclesOf(required(assessments[index], `a stack for ${configuration.name}`))
    counts[error ? 'refused' : 'sound']++
    if (!error === !obstacle) continue
    counts[error ? 'refusedButReady' : 'soundButHeld']++
    console.log(`  ${error ? 'READY' : 'held'} ${configuration.name}: ${error ?? obstacle}`)
  }
  console.log(`${formatRelease(from.release)} to ${formatRelease(to.release)}: ${JSON.stringify(counts)}`)
  for (const key of ['refused', 'refusedButReady', 'sound', 'soundButHeld'] as const) totals[key] += counts[key]
}
console.log(`${configurations.length} configurations: ${JSON.stringify(totals)}`)
