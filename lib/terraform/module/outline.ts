import type { Address } from '../address'
import type { SourceParts } from '../module-source'
import type { SchemaUses } from '../provider/schema-uses'
import type { Tool } from '../version'
import type { VersionConstraint } from './config'
import type { FeatureUse, TriggerUse } from './features'
import type { Position } from './files'
import type { RefKind } from './library'
import type { Repeat } from './scope'

/**
 * What can be stored of a module: names, constraints and positions, and no expression or value.
 * An outline is identified by its content, including the ids of those that it calls, so tags and stacks
 * that share code share outlines, and "what if this call used another tag" swaps one id.
 */
export interface Outline {
  files: string[]
  constraints: VersionConstraint[]
  overridesConstraints: boolean
  variables: OutlineVariable[]
  outputs: string[]
  /** These three are absent from an outline that an earlier release stored. The files are in the order of `outputs`. */
  outputFiles?: string[]
  sensitiveOutputs?: string[]
  providerAliases?: Record<string, AliasRole>
  providers: OutlineProvider[]
  resources: OutlineResource[]
  calls: OutlineCall[]
  moved: MovedBlock[]
  removed: RemovedBlock[]
  features: FeatureUse[]
  triggers: TriggerUse[]
  errors: (Position & { message: string })[]
  /** Missing from an outline that the first release stored. */
  schemaUses?: SchemaUses[]
  /** The outline that OpenTofu sees, if it is another. */
  forTofu: string | null
}

/** In a list of used outputs: they are passed on whole or picked by a key, so any of them may be used. */
export const ANY_OUTPUT = '*'

export type Outlines = ReadonlyMap<string, Outline>

export interface OutlineVariable {
  name: string
  required: boolean
  type: string
}

export interface OutlineProvider extends Position {
  name: string
  constraints: string[]
  /** Where each constraint stands, if some are not at the position of the whole. */
  constraintsAt?: Position[]
  /** What the module calls it, if that is not the last part of `name`. */
  localName?: string
  /** The host of a public registry, if the source spells it out. Otherwise each tool uses its own. */
  registry?: string
  /** An override file declares it, and so replaces what the other files require of it. */
  isOverride?: true
  /** It has a constraint that could not be worked out, as in a generated file. */
  hasUnknownConstraint?: true
}

export interface OutlineResource extends Position {
  name: string
  repeat: Repeat
  onDestroy?: 'prevent' | 'forget'
}

/** Where a source leads. */
export interface OutlineLink extends SourceParts {
  kind: 'local' | 'git' | 'registry' | 'other' | 'unknown'
  /** The id of the module repo, for git and registry sources. */
  repo: string | null
  refKind: RefKind | null
  /** The tag or registry version that the ref comes to. */
  tag: string | null
  outline: string | null
  /** Why `outline` is null. */
  problem: string | null
}

export interface OutlineCall extends Position {
  name: string
  link: OutlineLink
  repeat: Repeat
  arguments: string[]
  usedOutputs: string[]
  /** Absent from an outline that an earlier release stored. */
  details?: CallDetails
}

/** `required`: the caller must pass it. `empty`: a provider block without settings stands in unless the caller does. */
export type AliasRole = 'required' | 'empty' | 'configured'

export interface CallDetails {
  /** The aliases that `providers` passes, as the called module names them: `aws.east`. */
  providers: string[]
  /** The outputs without which the caller cannot plan: no `try` or condition stands around the reference. */
  neededOutputs: NeededOutput[]
  /** Those that reach an output that is not sensitive, a `for_each` or another module. */
  exposedOutputs: string[]
}

export interface NeededOutput extends Position {
  name: string
}

/** An address is null where the block's expression is not one. */
export interface MovedBlock extends Position {
  from: Address | null
  to: Address | null
}

export interface RemovedBlock extends Position {
  from: Address | null
  /** Null when the block has no `lifecycle`. */
  destroy: boolean | null
}

export function outlineFor(tool: Tool, outlines: Outlines, id: string | null): Outline | null {
  const outline = (id !== null && outlines.get(id)) || null
  return tool === 'opentofu' && outline?.forTofu ? (outlines.get(outline.forTofu) ?? outline) : outline
}
