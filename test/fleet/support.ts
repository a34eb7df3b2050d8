import type { Fleet, ProblemKind, Stack, StackCode } from '@/lib/fleet/model'
import { describePattern } from '@/lib/fleet/patterns'
import { stateFile, type StateSpec } from '@/lib/sample/state-file'
import type { ReadTarget } from '@/lib/terraform/state/location'
import { BUCKET, type FleetSpec, scanFleet } from '../support/fleet'
import type { Files } from '../support/temporary'

export async function scan(files: Files, more: FleetSpec = {}): Promise<Fleet> {
  return (await scanFleet({ files, ...more })).fleet
}

/** The lines of tfleet.yaml that give the live repo these settings. */
export function repoSettings(settings: object): string {
  return `repos: ${JSON.stringify([{ source: 'live', ...settings }])}`
}

export function backend(key: string, more = ''): string {
  return `terraform {\n  backend "s3" {\n    bucket = "${BUCKET}"\n    key = "${key}"\n    ${more}\n  }\n}\n`
}

export const EMPTY_BACKEND = 'terraform {\n  backend "s3" {}\n}\n'

/** `key` is an expression. */
export function read(name: string, key: string, more = ''): string {
  const config = `{ bucket = "${BUCKET}", key = ${key} }`
  return `data "terraform_remote_state" "${name}" {\n  backend = "s3"\n  config = ${config}\n  ${more}\n}\n`
}

export const ROOT_HCL = `remote_state {
  backend = "s3"
  config = { bucket = "${BUCKET}", key = "\${path_relative_to_include()}.tfstate" }
}
`

export function unit(body = ''): string {
  return `include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n${body}\n`
}

export function states(...keys: string[]): Files {
  return Object.fromEntries(keys.map((key) => [key, state(key)]))
}

export function state(seed: string, spec: Partial<StateSpec> = {}): string {
  return stateFile(seed, { version: '1.5.7', resources: ['null_resource.a'], ...spec })
}

export function stack({ stacks }: Fleet, name: string): Stack {
  const found = stacks.find((candidate) => candidate.name === name)
  if (!found) throw new Error(`No stack is called ${name}. There are: ${stacks.map((other) => other.name).join(', ')}`)
  return found
}

export function code(fleet: Fleet, name: string): StackCode {
  const found = stack(fleet, name).code
  if (!found) throw new Error(`${name} has no code`)
  return found
}

/** `bucket/key`, with `*` for what is not known, or the name of another backend. */
function shown(target: ReadTarget): string {
  if (target.kind === 'foreign') return target.locator ?? target.backend
  return target.kind === 's3' ? `${target.bucket}/${target.key}` : describePattern(target).slice('s3://'.length)
}

/** Where each stack that has code keeps its state, by name. */
export function backends({ stacks }: Fleet): Record<string, string> {
  return Object.fromEntries(stacks.flatMap(({ name, code }) => (code ? [[name, shown(code.backend)]] : [])))
}

export function readsOf(fleet: Fleet, name: string): string[] {
  return code(fleet, name)
    .reads.map(({ target }) => shown(target))
    .sort()
}

export function names({ stacks }: Fleet): string[] {
  return stacks.map(({ name }) => name)
}

export function edges({ stacks, edges }: Fleet): string[] {
  const nameOf = (id: string) => stacks.find((candidate) => candidate.id === id)?.name
  return edges.map(({ consumer, producer }) => `${nameOf(consumer)} -> ${nameOf(producer)}`).sort()
}

export function problems(fleet: Fleet, kind: ProblemKind): string[] {
  return fleet.problems
    .filter((problem) => problem.kind === kind)
    .map(({ subject, message }) => `${subject}: ${message}`)
}
