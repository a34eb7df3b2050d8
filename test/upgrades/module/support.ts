import { planFor } from '@/lib/upgrades/assess'
import type { Assessment } from '@/lib/upgrades/target'
import { type CallerSpec, scanCaller, type Tags } from '../../modules/support'
import { type FleetSpec, stackNamed } from '../../support/fleet'

export const SVC = 'git.example.com/modules/svc'
export const at = (tag: string, subdir = ''): string => `module:${SVC}${subdir && `//${subdir}`}@${tag}`

/** `v1.0.0`, `v2.0.0` and so on, each with this main.tf. */
export function tagsOf(...revisions: string[]): Tags {
  return Object.fromEntries(revisions.map((main, index) => [`v${index + 1}.0.0`, { 'main.tf': `# ${index}\n${main}` }]))
}

/** The stack `app`, at the first of these revisions, judged for the last. */
export async function upgrade(revisions: string[], spec: CallerSpec = {}, more: FleetSpec = {}, scan = scanCaller) {
  return outcomeOf((await scan(tagsOf(...revisions), spec, more)).assess(at('latest')))
}

/** `found` lists what is above a note, as `blocker module-stop`. */
export function outcomeOf(assessment: Assessment, name = 'app') {
  const { verdict, current, findings } = stackNamed(assessment, name)
  const shown = findings.filter(({ severity }) => severity !== 'note')
  return {
    assessment,
    verdict,
    current,
    findings: shown,
    found: shown.map(({ severity, rule }) => `${severity} ${rule}`),
    text: shown.map(({ message, remedy }) => `${message} ${remedy}`).join('\n'),
  }
}

export function stepsOf(assessment: Assessment) {
  return planFor(assessment).waves.flatMap(({ steps }) => steps)
}

export const needsProvider = (settings: string): string =>
  `terraform {\n  required_providers {\n    aws = {\n      source = "hashicorp/aws"\n      ${settings}\n    }\n  }\n}\n`

export const sensitive = (name: string, value = '1'): string =>
  `output "${name}" {\n  value = ${value}\n  sensitive = true\n}\n`
