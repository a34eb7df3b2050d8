import { isAtLeast, releaseFrom } from '@/lib/terraform/version'
import { planFor } from '@/lib/upgrades/assess'
import type { Finding } from '@/lib/upgrades/finding'
import type { Assessment } from '@/lib/upgrades/target'
import type { Severity, Verdict } from '@/lib/upgrades/verdicts'
import { BUCKET, type FleetSpec, scanFleet, type Scanned, stackNamed } from './fleet'
import type { Files } from './temporary'

/** One folder of the live repo, and its state at `NAME.tfstate`. A bare version stands for `{ version }`. */
export interface StackSpec {
  /** Both its pin and what wrote its state, as in `1.5.7` or `tofu-1.9.1`. */
  version?: string
  /** Overrides `version` in the pin file. Null leaves the stack unpinned. */
  pin?: string | null
  /** Overrides `version` in the state. Null leaves the bucket without it. */
  writtenBy?: string | null
  /** The whole object, in place of a made-up state. */
  state?: string
  /** More of main.tf. Null leaves the state without code. */
  code?: string | null
  /** More files in its folder. */
  files?: Files
  /** The stacks that it reads through `terraform_remote_state`, in its code and its state. */
  reads?: string[]
  /** What the state's `check_results` record. */
  holds?: ('check' | 'var' | 'ephemeral')[]
  /** Whether its state has a resource, and so a provider address. The default is none. */
  hasResource?: boolean
}

export type StackSpecs = Record<string, string | StackSpec>

export const VALIDATION = `variable "size" {
  default = 1
  validation {
    condition     = var.size > 0
    error_message = "The size must be positive."
  }
}
`
export const CHECK = `check "health" {
  assert {
    condition     = timestamp() != ""
    error_message = "There is no time."
  }
}
`
export const EPHEMERAL = `ephemeral "random_password" "login" {
  length = 8
  lifecycle {
    precondition {
      condition     = timestamp() != ""
      error_message = "There is no time."
    }
  }
}
`

const CHECK_RESULTS = {
  check: { object_kind: 'check', config_addr: 'check.health' },
  var: { object_kind: 'var', config_addr: 'var.size' },
  ephemeral: { object_kind: 'resource', config_addr: 'ephemeral.random_password.login' },
}

export const keyOf = (name: string): string => `${name}.tfstate`
export const requires = (constraint: string): string => `terraform {\n  required_version = "${constraint}"\n}\n`

export function backendOf(name: string): string {
  return `terraform {\n  backend "s3" {\n    bucket = "${BUCKET}"\n    key    = "${keyOf(name)}"\n  }\n}\n`
}

/** `key` is HCL, so that it can be an expression. */
export function remoteState(label: string, key: string, bucket = `"${BUCKET}"`): string {
  return `data "terraform_remote_state" "${label}" {\n  backend = "s3"\n  config = {\n    bucket = ${bucket}\n    key    = ${key}\n  }\n}\n`
}

/** Makes a stack a Terragrunt unit that takes an output from each of these sibling folders. */
export function unitOf(...dependencies: string[]): Files {
  const blocks = dependencies.map((name) => `dependency "${name}" {\n  config_path = "../${name}"\n}\n`)
  return { 'terragrunt.hcl': blocks.join('') }
}

/** A format 4 state. Its provider addresses have the form that this release writes. */
export function stateOf(
  name: string,
  writtenBy: string,
  { reads = [], holds = [], hasResource }: StackSpec = {},
): string {
  const { tool, version } = releaseFrom(writtenBy)
  const registry = tool === 'opentofu' ? 'registry.opentofu.org' : 'registry.terraform.io'
  const provider = (local: string, namespace: string): string =>
    isAtLeast(version, '0.13.0') ? `provider["${namespace}/${local}"]` : `provider.${local}`
  const data = reads.map((producer, index) => ({
    mode: 'data',
    type: 'terraform_remote_state',
    name: `read${index}`,
    provider: provider('terraform', 'terraform.io/builtin'),
    instances: [{ attributes: { backend: 's3', config: { value: { bucket: BUCKET, key: keyOf(producer) } } } }],
  }))
  const managed = {
    mode: 'managed',
    type: 'null_resource',
    name: 'this',
    provider: provider('null', `${registry}/hashicorp`),
    instances: [{ attributes: { id: '1' } }],
  }
  return JSON.stringify({
    version: isAtLeast(version, '0.12.0') ? 4 : 3,
    terraform_version: version,
    serial: 1,
    lineage: name,
    ...(isAtLeast(version, '0.12.0') ? {} : { modules: [] }),
    resources: [...data, ...(hasResource ? [managed] : [])],
    check_results: holds.map((kind) => CHECK_RESULTS[kind]),
  })
}

/** The stacks as files and states, added to whatever else the fleet has. */
export function fleetOf(stacks: StackSpecs, more: FleetSpec = {}): FleetSpec {
  const [files, states]: [Files, Files] = [{}, {}]
  for (const [name, given] of Object.entries(stacks)) {
    const spec = typeof given === 'string' ? { version: given } : given
    const { version = null, pin = version, writtenBy = version, code = '', reads = [] } = spec
    const state = spec.state ?? (writtenBy && stateOf(name, writtenBy, spec))
    if (state !== null) states[keyOf(name)] = state
    if (code === null) continue
    files[`${name}/main.tf`] = [
      code,
      backendOf(name),
      ...reads.map((producer, index) => remoteState(`read${index}`, `"${keyOf(producer)}"`)),
      spec.hasResource ? 'resource "null_resource" "this" {}\n' : '',
    ].join('\n')
    if (pin) files[`${name}/.${releaseFrom(pin).tool}-version`] = `${releaseFrom(pin).version}\n`
    for (const [path, content] of Object.entries(spec.files ?? {})) files[`${name}/${path}`] = content
  }
  return { ...more, files: { ...files, ...more.files }, states: { ...states, ...more.states } }
}

/** `more` is the rest of the fleet or, as text, more of tfleet.yaml. */
export function scanStacks(stacks: StackSpecs, more: FleetSpec | string = {}): Promise<Scanned> {
  return scanFleet(fleetOf(stacks, typeof more === 'string' ? { config: more } : more))
}

export async function assessStacks(target: string, stacks: StackSpecs, more?: FleetSpec | string): Promise<Assessment> {
  return (await scanStacks(stacks, more)).assess(target)
}

/** One rule's findings on one stack, with `related` as names. */
export function findingsOf(assessment: Assessment, name: string, rule: string): Finding[] {
  return stackNamed(assessment, name)
    .findings.filter((finding) => finding.rule === rule)
    .map((finding) => ({ ...finding, related: finding.related.map((id) => assessment.view.nameOf(id)) }))
}

export function severitiesOf(assessment: Assessment, name: string, rule: string): Severity[] {
  return findingsOf(assessment, name, rule).map(({ severity }) => severity)
}

export function verdictsOf({ stacks }: Assessment): Record<string, Verdict> {
  return Object.fromEntries(stacks.map(({ facts, verdict }) => [facts.name, verdict]))
}

/** Each wave as `app 1.5.7`, `app 1.9.8 group-1` and, for a partner, `ask acme 1.5.7`. */
export function wavesOf(assessment: Assessment): string[][] {
  return planFor(assessment).waves.map(({ requests, steps }) => [
    ...requests.map(({ partner, to }) => `ask ${partner} ${to}`),
    ...steps.map(({ stack, to, group }) => [assessment.view.nameOf(stack), to, group].filter(Boolean).join(' ')),
  ])
}

/** The cause for each stack that the plan leaves out, by name. */
export function unplannedOf(assessment: Assessment): Record<string, string> {
  return Object.fromEntries(
    planFor(assessment).unplanned.map(({ stack, reason }) => [assessment.view.nameOf(stack), reason]),
  )
}
