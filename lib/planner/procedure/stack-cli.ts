import { posix } from 'node:path'
import { join, quote } from 'shlex'
import type { Stack } from '@/lib/fleet/model'
import { parentPath } from '@/lib/terraform/file-tree'
import { DEFAULT_WORKSPACE } from '@/lib/terraform/state/location'
import { isAtLeast, type Release, type Tool, toolName } from '@/lib/terraform/version'
import { environmentChecks, isScanOnly, variableOptions } from './given-values'
import type { Cli } from './outline'
import { check, enter, type Line, optionFrom, requiredValue, unchecked } from './shell'

/** From this release on, Terragrunt passes other subcommands on only after `run --`. */
const NEEDS_RUN = '0.88.0'
const TERRAGRUNT_SHORTCUTS = ['apply', 'import', 'init', 'output', 'plan', 'refresh', 'show', 'state', 'validate']
const BACKEND_OVERRIDE = 'tfleet_override.tf'

/** The commands of one stack, with one binary. */
export class StackCli implements Cli {
  private readonly code: Stack['code']
  private readonly tool: Tool | null
  private readonly isUnit: boolean

  constructor(
    stack: Stack,
    private readonly release: Release | null,
  ) {
    this.code = stack.code
    this.tool = release?.tool ?? stack.code?.tool ?? stack.state?.summary?.tool ?? null
    this.isUnit = stack.code?.kind === 'terragrunt'
  }

  run(...words: string[]): string {
    const [subcommand = ''] = words
    const command = `${this.programFor(subcommand)} ${join(words)}`
    if (!this.readsVariablesEarly() || subcommand === 'version') return command
    // Options stand between the subcommand and its arguments.
    const length =
      ['state', 'workspace'].includes(subcommand) || /^providers (lock|mirror|schema)/.test(words.join(' ')) ? 2 : 1
    const [head, rest] = [words.slice(0, length), words.slice(length)]
    return [this.programFor(subcommand), ...head.map(quote), ...this.variables(), ...rest.map(quote)].join(' ')
  }

  init(...flags: string[]): string {
    const setup = this.code?.backendSetup
    const files = [...(setup?.sharedFiles ?? []), ...(this.code?.backendFile ? [this.code.backendFile] : [])]
    const backend = [
      ...new Set(
        files.map((file) =>
          isScanOnly(this.code, file)
            ? `"-backend-config=${requiredValue('BACKEND_FILE')}"`
            : this.fileOption('-backend-config', file),
        ),
      ),
      ...Object.entries(setup?.arguments ?? {}).map(([name, value]) => quote(`-backend-config=${name}=${value}`)),
    ]
    // A working copy remembers the backend of its last run, which may be another stack's. The state stays put.
    // HCP Terraform refuses the option.
    const isCloud = this.code?.backend.kind === 'foreign' && this.code.backend.backend === 'cloud'
    return [this.run('init', '-input=false', ...(isCloud ? [] : ['-reconfigure']), ...flags), ...backend].join(' ')
  }

  plan(...flags: string[]): string {
    return [this.programFor('plan'), 'plan', '-input=false', ...flags, ...this.variables()].join(' ')
  }

  /** It asks before it changes anything. */
  apply(): string {
    return [this.programFor('apply'), 'apply', ...this.variables()].join(' ')
  }

  /** Terragrunt otherwise takes OpenTofu whenever that is on the PATH. Its older releases know only the second name. */
  chooseTool(): Line[] {
    if (!this.isUnit || !this.tool) return []
    return [unchecked(`export TG_TF_PATH=${this.binary()} TERRAGRUNT_TFPATH=${this.binary()}`)]
  }

  /** From the root of the repo to the stack's folder, with its environment and the right binary. */
  prepare(): Line[] {
    const { code } = this
    const stackFolder = this.stackFolder()
    return [
      ...environmentChecks(code),
      ...this.chooseTool(),
      ...this.setWorkspaceVariable(),
      ...(stackFolder === null ? [] : [`(${enter(stackFolder)} && terragrunt stack generate)`]),
      ...(code ? [enter(code.path)] : []),
      ...this.addBackendBlock(),
      ...this.checkRelease(),
    ]
  }

  /** To follow `init`. */
  selectWorkspace(): Line[] {
    if (!this.code || this.takesWorkspaceVariable() || this.hasNoWorkspaces()) return []
    const { workspace } = this.code
    // A backend without workspaces refuses to select even the default one.
    const isSelected = `${this.run('workspace', 'show')} | grep -Fx -e ${quote(workspace)}`
    const select = this.run('workspace', 'select', workspace)
    return [this.code.backend.kind === 'foreign' ? `${isSelected} || ${select}` : select]
  }

  private binary(): string {
    return this.tool === 'opentofu' ? 'tofu' : 'terraform'
  }

  private programFor(subcommand: string): string {
    if (!this.isUnit) return this.binary()
    if (TERRAGRUNT_SHORTCUTS.includes(subcommand)) return 'terragrunt'
    const version = this.code?.terragruntPin?.version
    if (!version) return 'tg_run'
    return isAtLeast(version, NEEDS_RUN) ? 'terragrunt run --' : 'terragrunt'
  }

  /** From 1.8, OpenTofu lets variables decide the backend and module sources, so every subcommand needs them. */
  private readsVariablesEarly(): boolean {
    return this.release?.tool === 'opentofu' && isAtLeast(this.release.version, '1.8.0') && !this.isUnit
  }

  private variables(): string[] {
    const files = (this.code?.varFiles ?? []).map((file) =>
      isScanOnly(this.code, file) ? optionFrom('-var-file', 'VAR_FILE') : this.fileOption('-var-file', file),
    )
    return [...new Set(files), ...variableOptions(this.code)]
  }

  /** Terragrunt runs the binary in a folder of its cache, from which a relative path leads nowhere. */
  private fileOption(option: string, file: string): string {
    const path = posix.relative(`/${this.code?.path}`, `/${file}`)
    return this.isUnit ? `${option}="$PWD"/${quote(path)}` : quote(`${option}=${path}`)
  }

  private stackFolder(): string | null {
    const { code } = this
    if (!code?.declaredAt) return null
    const outermost = /^(?:(.*?)\/)?\.terragrunt-stack\//.exec(code.path)
    return code.runSettings?.stackFolder ?? (outermost ? (outermost[1] ?? '.') : parentPath(code.declaredAt.file))
  }

  /** HCP Terraform names its own workspaces, and has no default one. */
  private hasNoWorkspaces(): boolean {
    const backend = this.code?.backend
    const isHosted = backend?.kind === 'foreign' && ['cloud', 'remote'].includes(backend.backend)
    return isHosted && this.code?.workspace === DEFAULT_WORKSPACE
  }

  /**
   * TF_WORKSPACE leaves the working copy's own selection alone. But Terragrunt would read every dependency's outputs
   * in that workspace too, and it makes a `workspace select` in the repo's own commands fail. So those get it only
   * where the repo itself runs that way.
   */
  private takesWorkspaceVariable(): boolean {
    const settings = this.code?.runSettings
    return (!this.isUnit && !settings?.own) || !!settings?.env.some(({ name }) => name === 'TF_WORKSPACE')
  }

  private setWorkspaceVariable(): Line[] {
    if (!this.code || this.hasNoWorkspaces()) return []
    const set = `export TF_WORKSPACE=${quote(this.code.workspace)}`
    return [unchecked(this.takesWorkspaceVariable() ? set : 'unset TF_WORKSPACE')]
  }

  private addBackendBlock(): Line[] {
    if (!this.code?.backendSetup?.lacksBlock || this.isUnit) return []
    return [
      unchecked(`trap 'rm -f ${BACKEND_OVERRIDE}' EXIT`),
      `printf 'terraform {\\n  backend "s3" {}\\n}\\n' >${BACKEND_OVERRIDE}`,
    ]
  }

  private checkRelease(): Line[] {
    if (!this.release) return []
    const { tool, version } = this.release
    const isIt = `${this.run('version')} | grep -Fw ${quote(`${toolName(tool)} v${version}`)}`
    return [check(isIt, `This needs ${toolName(tool)} ${version}.`)]
  }
}
