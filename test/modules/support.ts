import { required } from '@/lib/common/collections'
import { type TagJump, tagJumpOf } from '@/lib/modules/tag-jump'
import { stateFile } from '@/lib/sample/state-file'
import { releaseFrom } from '@/lib/terraform/version'
import { planFor } from '@/lib/upgrades/assess'
import type { Assessment } from '@/lib/upgrades/target'
import { BUCKET, type FleetSpec, MODULES, scanFleet, type Scanned, stackNamed } from '../support/fleet'
import { fleetOf, keyOf, requires, type StackSpec } from '../support/readiness'

export type Tags = Record<string, Record<string, string>>

export const resource = (name: string, body = ''): string => `resource "null_resource" "${name}" {\n${body}\n}\n`
export const moved = (from: string, to: string): string => `moved {\n  from = ${from}\n  to   = ${to}\n}\n`
export const renamed = (from: string, to: string): string => moved(`null_resource.${from}`, `null_resource.${to}`)
export const variable = (name: string, body = ''): string => `variable "${name}" {\n${body}\n}\n`
export const output = (name: string, value = '1'): string => `output "${name}" {\n  value = ${value}\n}\n`
export const localCall = (name: string, body = ''): string => `module "${name}" {\n  source = "./${name}"\n${body}\n}\n`

const quoted = (text: string): string => JSON.stringify(text).replaceAll('${', () => '$${')

export function sourceAt(ref: string | null, subdir = '', repo = 'svc'): string {
  return `git::${MODULES}/${repo}.git${subdir && `//${subdir}`}${ref === null ? '' : `?ref=${encodeURIComponent(ref)}`}`
}

export function call(ref: string | null, body = '', { name = 'svc', subdir = '', repo = 'svc' } = {}): string {
  return `module "${name}" {\n  source = ${quoted(sourceAt(ref, subdir, repo))}\n${body}\n}\n`
}

/** The files of one tag. */
export function release(constraint: string, main = ''): Record<string, string> {
  return { 'versions.tf': requires(constraint), 'main.tf': main }
}

/** Tag 2 moves two resources into a module, and tag 3 gives that module `count`. */
export function extraction(...[first, second = first, third = second]: [string, ...string[]]): Tags {
  const blocks = ['a', 'b'].map((name) => moved(`null_resource.${name}`, `module.kid.null_resource.${name}`)).join('')
  const resources = resource('a') + resource('b')
  return {
    'v1.0.0': release(first, resources),
    'v2.0.0': { ...release(second, localCall('kid') + blocks), 'kid/main.tf': resources },
    'v3.0.0': release(third, localCall('kid', 'count = 1') + blocks + moved('module.kid', 'module.kid[0]')),
  }
}

export interface CallerSpec extends StackSpec {
  ref?: string | null
  /** The arguments of the call, or a unit's inputs. */
  inputs?: string
  /** Its state's addresses, within the module. */
  has?: string[]
}

function stateOf(name: string, { version = '1.3.9', has = [] }: CallerSpec, prefix: string): string {
  const resources = has.map((address) => prefix + (address.includes('.') ? address : `null_resource.${address}`))
  return stateFile(name, { version: releaseFrom(version).version, resources })
}

/** A plain stack that calls `svc` as `module.svc`. */
export function caller(spec: CallerSpec = {}): StackSpec {
  const { ref = 'v1.0.0', inputs, code = '', version = '1.3.9', writtenBy } = spec
  const state = writtenBy === null ? undefined : stateOf('app', spec, 'module.svc.')
  return { state, ...spec, version, code: call(ref, inputs) + code }
}

/** The files and state of a Terragrunt unit whose source is `svc`. */
export function unit(
  name: string,
  spec: CallerSpec & { subdir?: string } = {},
): Required<Pick<FleetSpec, 'files' | 'states'>> {
  const { ref = 'v1.0.0', inputs = '', code = '', version = '1.3.9', subdir, files = {} } = spec
  const config = `remote_state {
  backend = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config = { bucket = "${BUCKET}", key = "${keyOf(name)}" }
}
terraform {
  source = ${quoted(sourceAt(ref, subdir))}
}
inputs = {
${inputs}
}
${code}`
  const own = { ...files, 'terragrunt.hcl': config, '.terraform-version': `${version}\n` }
  return {
    files: Object.fromEntries(Object.entries(own).map(([path, text]) => [`${name}/${path}`, text])),
    states: { [keyOf(name)]: stateOf(name, spec, '') },
  }
}

export function together(...parts: FleetSpec[]): FleetSpec {
  return parts.reduce((all, part) => ({
    ...all,
    ...part,
    files: { ...all.files, ...part.files },
    states: { ...all.states, ...part.states },
    modules: { ...all.modules, ...part.modules },
  }))
}

/** One plain stack, `app`, and the module repo `svc`. */
export function scanCaller(tags: Tags, spec: CallerSpec = {}, more: FleetSpec = {}): Promise<Scanned> {
  return scanFleet(together(fleetOf({ app: caller(spec) }, { modules: { svc: tags } }), more))
}

/** One Terragrunt unit, `app`, and the module repo `svc`. */
export function scanUnit(tags: Tags, spec: CallerSpec = {}, more: FleetSpec = {}): Promise<Scanned> {
  return scanFleet(together(unit('app', spec), { modules: { svc: tags } }, more))
}

/** The two ways to use a module, with what each puts before the module's addresses. */
export const USES = [
  { way: 'a module call', scan: scanCaller, prefix: 'module.svc.' },
  { way: 'a Terragrunt source', scan: scanUnit, prefix: '' },
]

export function subjectOf(assessment: Assessment, name = 'app'): Subject {
  const { facts } = stackNamed(assessment, name)
  const code = required(facts.codeFor(assessment.target.binary.tool))
  return { view: assessment.view, facts, code, use: required(code.uses[0]) }
}

export function jumpTo(scanned: Scanned, tag: string, using = '1.9.8', name = 'app'): TagJump {
  const { view, facts, code, use } = subjectOf(scanned.assess(using), name)
  const option = required(view.modules.optionAt(use.link.repo, use.link.subdir, tag, code.tool))
  return tagJumpOf(view, facts, use, option, releaseFrom(using))
}

export function adviceOf(assessment: Assessment, name = 'app'): { nearest: string | null; latest: string | null } {
  const { view, code, use } = subjectOf(assessment, name)
  const { nearest, latest } = view.modules.adviceFor(code, use, assessment.target.binary)
  return { nearest: nearest?.name ?? null, latest: latest?.name ?? null }
}

/** The stack's tag bumps, each with the release of its step. */
export function bumpsOf(assessment: Assessment, name = 'app') {
  const { id } = stackNamed(assessment, name).facts
  return planFor(assessment)
    .waves.flatMap(({ steps }) => steps.filter(({ stack }) => stack === id))
    .flatMap(({ to, actions }) =>
      actions.flatMap((action) => (action.kind === 'module' ? [{ step: to, ...action }] : [])),
    )
}
