import { unique } from '@/lib/common/collections'
import type { Policy } from '@/lib/config/policy'
import { CodeView } from '@/lib/fleet/code-view'
import type { Edge, Stack } from '@/lib/fleet/model'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import type { ReadMethod, StateTraits, Trigger } from '@/lib/terraform/compatibility/state-reads'
import type { Outlines } from '@/lib/terraform/module/outline'
import { traitsOf } from '@/lib/terraform/state/summary'
import { isAtLeast, type Release, releaseFrom, type Tool } from '@/lib/terraform/version'
import { environmentOf, isSelected } from './selection'
import { internTraits, traitsWrittenBy } from './traits'
import { toolOf, type Versions, versionsOf } from './versions'

/** Whoever reads a state: a stack, or a partner outside the fleet. */
export interface Reader {
  id: string
  name: string
  versions: Pick<Versions, 'release' | 'basis' | 'possible' | 'assumed'>
  /** Null for a partner. */
  profile: Profile | null
}

/** A read in which the reader's binary parses the producer's state. */
export interface Read {
  reader: Reader
  producer: Profile
  method: ReadMethod
  /** Null for a partner's read. */
  edge: Edge | null
}

const ENCRYPTED = internTraits({ format: 4, stamp: null, triggers: ['encrypted'] })

/** What is known of a stack, whatever the target. */
export class Profile implements Reader {
  readonly id: string
  readonly name: string
  readonly profile: Profile = this
  readonly versions: Versions
  readonly code: CodeView | null
  /** What its state holds today; null if that is not known. */
  readonly stored: StateTraits | null
  readonly environment: string | null
  readonly isDormant: boolean
  /** Self-reads are in neither list: both of their ends move together. */
  readonly readers: Read[] = []
  readonly producers: Read[] = []
  private otherToolsCode: CodeView | undefined
  private readonly triggersByTool: Partial<Record<Tool, Trigger[]>> = {}

  constructor(
    readonly stack: Stack,
    private readonly outlines: Outlines,
    policy: Policy,
    now: Date,
  ) {
    const { id, name, code, state } = stack
    const attestation = policy.attestations.findLast(({ stacks }) => isSelected(stacks, stack))
    this.id = id
    this.name = name
    this.code = code && new CodeView(code, toolOf(stack) ?? 'terraform', outlines)
    this.versions = versionsOf(stack, this.code, attestation ? releaseFrom(attestation.version) : null)
    this.stored =
      state?.fault?.reason === 'encrypted' ? ENCRYPTED : state?.summary ? internTraits(traitsOf(state.summary)) : null
    this.environment = environmentOf(stack, policy)
    this.isDormant = !code && !!state && now.getTime() - Date.parse(state.modifiedAt) > policy.dormant_after
  }

  codeFor(tool: Tool): CodeView | null {
    if (!this.code || this.code.tool === tool) return this.code
    return (this.otherToolsCode ??= new CodeView(this.code.code, tool, this.outlines))
  }

  /** What a release would write. State written before 1.7 shows no validations, so the code must say. */
  writes(writer: Release): StateTraits {
    return traitsWrittenBy(writer, this.triggers(writer.tool))
  }

  /** Like `writes`, but taking code that could not be read to hold whatever the state cannot rule out. */
  mayWrite(writer: Release): StateTraits {
    if (this.codeFor(writer.tool)?.isComplete) return this.writes(writer)
    const { stateRelease, assumed } = this.versions
    const hidden: Trigger[] = []
    if (!stateRelease || !holds('writesValidation', stateRelease)) hidden.push('var')
    if (!stateRelease && (!assumed || isAtLeast(assumed.version, '1.5.0'))) hidden.push('check')
    return traitsWrittenBy(writer, [...this.triggers(writer.tool), ...hidden])
  }

  private triggers(tool: Tool): Trigger[] {
    const inCode = (): Trigger[] =>
      this.codeFor(tool)
        ?.all('triggers')
        .map(({ trigger }) => trigger) ?? []
    return (this.triggersByTool[tool] ??= unique([...inCode(), ...(this.stored?.triggers ?? [])]))
  }
}
