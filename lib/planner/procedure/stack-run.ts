import type { Stack } from '@/lib/fleet/model'
import { releaseFrom } from '@/lib/terraform/version'
import type { Preparation } from './outline'
import { ownCommand } from './own-commands'
import { check, type Line, unchecked } from './shell'
import { StackCli } from './stack-cli'
import { StateObjectCommands } from './state-object'

/** The parts from which blocks are made, for one stack and one binary: the repo's own commands, or else tfleet's. */
export class StackRun {
  readonly object: StateObjectCommands | null
  /** The repo's own `plan` also selects the state, where tfleet cannot see it. */
  readonly isSelectionHidden: boolean
  private readonly cli: StackCli
  private readonly lineage: string | null
  private readonly own: Record<'init' | 'plan' | 'apply', Line | null>

  constructor(stack: Stack, release: string | null) {
    const { code, location, state } = stack
    this.cli = new StackCli(stack, release ? releaseFrom(release) : null)
    this.object = location && new StateObjectCommands(stack, location)
    this.lineage = state?.summary?.lineage ?? null
    this.own = { init: ownCommand(code, 'init'), plan: ownCommand(code, 'plan'), apply: ownCommand(code, 'apply') }
    this.isSelectionHidden = this.own.plan !== null && this.own.init === null
  }

  /** Whether `open` can tell that the right state is selected. */
  get checksState(): boolean {
    return !this.isSelectionHidden && (this.lineage !== null || this.object !== null)
  }

  /** Whether a plan with changes fails. The exit code of the repo's own command does not tell. */
  get checksPlan(): boolean {
    return this.own.plan === null
  }

  /** All that comes before a plan. */
  open(): Line[] {
    if (this.isSelectionHidden) return [...this.noteRoot(), ...this.cli.chooseTool()]
    return [...this.prepare(), this.own.init ?? this.cli.init(), ...this.selectState()]
  }

  plan(mustBeClean: boolean): Line {
    if (this.own.plan) return this.own.plan
    return mustBeClean
      ? check(this.cli.plan('-detailed-exitcode'), 'The plan failed, or is not clean.')
      : this.cli.plan()
  }

  apply(): Line {
    return this.own.apply ?? this.cli.apply()
  }

  /** To follow `open`. */
  backUp(): Line[] {
    if (this.checksState) return this.backUpSelected()
    if (!this.object) return []
    const { url } = this.object
    const isScanned = this.lineage ? [`state=$(${this.object.identify()})`, this.checkLineage(url)] : []
    return [...isScanned, ...this.object.backUp()]
  }

  run({ commands, writesState }: Preparation): Line[] {
    if (!writesState) return [...this.prepare(), ...commands(this.cli)]
    // init may refuse the state that these commands repair, but only once it has set up the backend.
    const init = this.own.init ?? this.cli.init()
    return [
      ...this.prepare(),
      typeof init === 'string' ? unchecked(`${init} || true`) : init,
      ...this.selectState(),
      ...this.backUpSelected(),
      ...commands(this.cli),
    ]
  }

  private noteRoot(): Line[] {
    return this.own.init || this.own.plan ? [unchecked('root=$PWD')] : []
  }

  private prepare(): Line[] {
    return [...this.noteRoot(), ...this.cli.prepare()]
  }

  /** Where the scan read no lineage, the object that the code names stands in for it. */
  private selectState(): Line[] {
    const isRight = this.lineage ? [this.checkLineage('The selected state')] : this.checkObject()
    const pull = isRight.length > 0 ? [`state=$(${this.cli.run('state', 'pull')} | identify)`] : []
    return [...this.cli.selectWorkspace(), ...pull, ...isRight]
  }

  /** The lineage is stored as the start of its SHA-256. */
  private checkLineage(subject: string): Line {
    const matches = `printf %s "\${state##* }" | sha256 | grep -q ^${this.lineage}`
    return check(matches, `${subject} is not the one that tfleet scanned, or cannot be read.`)
  }

  /** A copy of a state has the same lineage, so this compares the serial too. */
  private checkObject(): Line[] {
    if (!this.object) return []
    const isSame = `[ -n "$state" ] && [ "$state" = "$(${this.object.identify()})" ]`
    return [check(isSame, `The selected state is not ${this.object.url}, or one of them cannot be read.`)]
  }

  private backUpSelected(): Line[] {
    return [...(this.lineage ? this.checkObject() : []), ...(this.object?.backUp() ?? [])]
  }
}
