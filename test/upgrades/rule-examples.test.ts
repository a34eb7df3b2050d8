// Scans the example of each entry in docs/rules.md, and compares the finding that the entry prints with the real one.
// After a change of wording, `npx vitest run --project unit test/upgrades/rule-examples -u` rewrites the page.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { withValidations } from '@/lib/fleet/link/validations'
import type { Fleet } from '@/lib/fleet/model'
import { stateFile } from '@/lib/sample/state-file'
import { assess, parseTarget, RULES } from '@/lib/upgrades'
import { VERDICT_MEANINGS, VERDICTS } from '@/lib/upgrades/verdicts'
import { REFUSAL, resultFor } from '../support/evidence'
import { type FleetSpec, scanFleet } from '../support/fleet'
import { findingsOf, fleetOf, type StackSpec, unitOf } from '../support/readiness'

const PAGE = join(import.meta.dirname, '../../docs/rules.md')
const page = readFileSync(PAGE, 'utf8')
const ENTRY = /^### (.+)\n[^]*?(?=^##|(?![^]))/gm
const EXAMPLE = /```hcl\n([^]*?)```\n\nWith the target `(.+?)`, `(.+?)` gets:\n\n```text\n([^]*?)```/d
/** `# app/main.tf`, `# app/main.tf, on 1.5.7` or `# main.tf of vpc at v1.0.0`, and the lines below it. */
const FILE = /^# (\S+?)(?:, on (\S+)| of (\S+) at (\S+))?\n([^]*?)(?=^# |(?![^]))/gm
const SCANNED_AT = '2026-01-01T00:00:00.000Z'

interface Setting extends Pick<FleetSpec, 'config' | 'modules'> {
  stacks?: Record<string, StackSpec>
  now?: string
  verified?: typeof REFUSAL
}

const holding = (version: string, ...resources: string[]): Setting => ({
  stacks: { app: { state: stateFile('app', { version, resources }) } },
})
const ONE_TAG = { modules: { vpc: { 'v1.0.0': { 'main.tf': '' } } } }

/** What an example says in words, since its files cannot show it. */
const SETTINGS: Record<string, Setting> = {
  'broken-read': { stacks: { net: { holds: ['var'] } } },
  'dependency-outputs': { stacks: { net: { files: unitOf() } }, config: 'repos: [{ source: live, one_binary: true }]' },
  'dormant-state': { stacks: { old: { version: '1.5.6', code: null, reads: ['net'] } }, now: '2027-01-01' },
  'floating-version': { stacks: { app: { writtenBy: '1.5.7' } } },
  'legacy-providers': { stacks: { app: { hasResource: true } } },
  'missing-ref': ONE_TAG,
  'module-objects': holding('1.5.7', 'module.vpc.aws_vpc.old'),
  'module-stop': holding('1.5.7', 'module.vpc.aws_vpc.old'),
  'module-ref': ONE_TAG,
  'no-code': { stacks: { app: { version: '1.5.7', code: null } } },
  'own-state': { stacks: { app: { state: '{"serial":1,"encrypted_data":"AAAA","encryption_version":"v0"}' } } },
  'pending-destroy': holding('1.5.7', 'aws_vpc.old'),
  'pin-drift': { stacks: { app: { writtenBy: '1.6.6' } } },
  'no-state': { stacks: { app: { writtenBy: null }, other: { version: '1.5.7' } } },
  'provider-state': holding('1.5.7', 'aws_simpledb_domain.old'),
  'shared-pin': { stacks: { app: { writtenBy: '1.5.7' }, net: { writtenBy: '1.5.7' } } },
  'stale-source': { now: '2027-01-01' },
  'stranded-objects': holding('1.2.5', 'aws_vpc.a', 'aws_vpc.b'),
  'tag-jump': holding('1.5.7', 'module.vpc.aws_vpc.old'),
  'tool-switch': { stacks: { app: { hasResource: true } } },
  'unknown-reader': { stacks: { app: { writtenBy: '1.4.7' } } },
  'unreadable-state': { stacks: { app: { state: '' } } },
  validation: { verified: REFUSAL },
}

function fleetOfExample(hcl: string, setting: Setting): FleetSpec {
  const stacks = structuredClone(setting.stacks ?? {})
  const modules = structuredClone(setting.modules ?? {})
  const files: Record<string, string> = {}
  for (const [, path, version, repo, tag, text] of hcl.matchAll(FILE)) {
    if (repo) ((modules[repo] ??= {})[tag] ??= {})[path] = text
    else files[path] = text
    if (version) (stacks[path.split('/')[0]] ??= {}).version = version
  }
  const fleet = fleetOf(stacks, { modules, config: setting.config })
  for (const [path, text] of Object.entries(files)) {
    const generated = String(fleet.files![path] ?? '')
    const backend = text.includes('backend "s3"')
      ? ''
      : (/^terraform \{\n {2}backend[^]*?^\}\n/m.exec(generated)?.[0] ?? '')
    fleet.files![path] = text + backend
  }
  return fleet
}

/** Some findings quote a date. */
function withFixedDates(fleet: Fleet): Fleet {
  return {
    ...fleet,
    sources: fleet.sources.map((source) => ({ ...source, readAt: SCANNED_AT })),
    stacks: fleet.stacks.map((stack) => ({
      ...stack,
      state: stack.state && { ...stack.state, modifiedAt: SCANNED_AT },
    })),
  }
}

function wrapped(text: string): string {
  return `${text.match(/\S.{0,98}(?= |$)/g)!.join('\n  ')}\n`
}

async function withRealFinding(entry: string, rule: string): Promise<string> {
  const example = EXAMPLE.exec(entry)
  if (!example) throw new Error(`The entry of ${rule} has no example.`)
  const [, hcl, target, stack] = example
  const setting = SETTINGS[rule] ?? {}
  const scanned = await scanFleet(fleetOfExample(hcl, setting))
  const { config } = scanned
  const fleet = withValidations(
    scanned.fleet,
    setting.verified ? [resultFor(scanned, stack, target, setting.verified)] : [],
  )
  const now = new Date(setting.now ?? SCANNED_AT)
  const [finding] = findingsOf(assess(withFixedDates(fleet), parseTarget(target), config.policy, now), stack, rule)
  expect.soft(finding, `the finding of ${rule}`).toBeDefined()
  if (!finding) return entry
  const [start, end] = example.indices![4]
  const printed = wrapped(`${finding.severity}: ${finding.message}`) + wrapped(`Fix: ${finding.remedy}`)
  return entry.slice(0, start) + printed + entry.slice(end)
}

it('prints, for every rule, the finding that its example really gives', { timeout: 120_000 }, async () => {
  const entries = [...page.matchAll(ENTRY)]
  expect(entries.map(([, rule]) => rule).sort()).toEqual(RULES.map(({ id }) => id).sort())
  const real = new Map<string, string>()
  for (const [entry, rule] of entries) real.set(entry, await withRealFinding(entry, rule))
  await expect(page.replace(ENTRY, (entry) => real.get(entry)!)).toMatchFileSnapshot(PAGE)
})

it('gives each verdict the meaning that pages and reports give it', () => {
  const rows = [...page.matchAll(/^\| `([a-z-]+)` +\| (.+?) +\|$/gm)].map(([, verdict, meaning]) => [verdict, meaning])
  expect(Object.fromEntries(rows.slice(0, VERDICTS.length))).toEqual(VERDICT_MEANINGS)
})
