import { posix } from 'node:path'
import { type FunctionTable, ofText, strict, text } from '@/lib/hcl/functions/arguments'
import type { HclFunction } from '@/lib/hcl/scope'
import { HclObject, toPlain, Unknown, unread, type Value } from '@/lib/hcl/values'
import { satisfies } from '@/lib/terraform/constraint'
import { ancestry, baseName, missingFile, parentPath, resolvePath } from '@/lib/terraform/file-tree'
import { readSettingsFile } from '@/lib/terraform/module/variable-files'
import { type TerragruntContext, unitFileIn, VALUES_FILE, valuesIn } from './context'
import { mergeValues } from './merge'

/** The file in which a function is called. */
export interface Caller {
  context: TerragruntContext
  /** What `get_terragrunt_dir()` gives: for an included file, the folder of the unit that includes it. */
  directory: string
  /** The folder of the include that the path functions refer to; null when there is none. */
  includeDirectory(name: string | undefined): string | Unknown | null
  readConfig(path: string): Value
}

type Bound = (caller: Caller) => HclFunction

const COMMANDS: Record<string, string[]> = {
  vars: ['apply', 'console', 'destroy', 'import', 'plan', 'push', 'refresh'],
  locking: ['apply', 'destroy', 'import', 'plan', 'refresh', 'taint', 'untaint'],
  input: ['apply', 'import', 'init', 'plan', 'refresh'],
  parallelism: ['apply', 'plan', 'destroy'],
}

function relative(from: string, to: string): string {
  return posix.relative(posix.resolve('/', from), posix.resolve('/', to)) || '.'
}

function findInParentFolders({ context: { mount, repoRoot }, directory }: Caller, [name, fallback]: Value[]): Value {
  // Go joins an absolute name to the folder like any other.
  const wanted = name === undefined ? '' : text(name).replace(/^\/+/, '')
  for (const folder of ancestry(directory).slice(1)) {
    const path = wanted ? resolvePath(folder, wanted) : unitFileIn(mount.tree, folder)
    if (path !== null && mount.tree.kind(path)) return mount.absolute(path)
  }
  // A way to find the repo's root that is older than `get_repo_root()`. Trees never show this folder.
  if (wanted === '.git' && mount.absolute(directory) !== repoRoot) return `${repoRoot}/.git`
  const sought = wanted || 'terragrunt.hcl'
  if (repoRoot !== mount.root)
    return unread({ message: `${sought} is not in the scanned folder; scan the root of the repo` })
  return fallback === undefined ? unread({ message: `no parent folder has ${sought}` }, true) : fallback
}

function fromInclude(compute: (caller: Caller, includeDirectory: string) => string): Bound {
  return (caller) =>
    strict(([name]) => {
      const included = caller.includeDirectory(name === undefined ? undefined : text(name))
      return included instanceof Unknown ? included : compute(caller, included ?? caller.directory)
    })
}

function getEnv({ context: { env, envDefaults, budget } }: Caller, [name, fallback]: Value[]): Value {
  if (name instanceof Unknown) return name
  if (Object.hasOwn(env, text(name))) return env[text(name)] ?? ''
  if (typeof fallback === 'string') envDefaults?.set(text(name), fallback)
  if (fallback !== undefined) return fallback instanceof Unknown ? fallback : text(fallback)
  // Inside `try`, the fallback acts as a default. Anywhere else it must be set, or Terragrunt would not run.
  return new Unknown(`the environment variable ${text(name)} is not set in tfleet.yaml`, budget.isAttempting)
}

function readTerragruntConfig(caller: Caller, [written, fallback]: Value[]): Value {
  if (written instanceof Unknown) return written
  const { mount } = caller.context
  const path = mount.locate(caller.directory, text(written))
  if (path === null) return unread({ message: 'read_terragrunt_config() names a file outside the scanned repo' })
  const values = baseName(path) === VALUES_FILE ? valuesIn(caller.context, parentPath(path)) : undefined
  if (values !== undefined) return values
  const file = mount.tree.kind(path) === 'directory' ? unitFileIn(mount.tree, path) : path
  if (file === null || !mount.tree.kind(file))
    return fallback === undefined ? unread({ message: `${path} does not exist` }, true) : fallback
  return caller.readConfig(file)
}

function readTfvarsFile({ context: { mount, budget }, directory }: Caller, written: string): Value {
  const path = mount.locate(directory, written)
  if (path === null) return unread({ message: 'read_tfvars_file() names a file outside the scanned repo' })
  if (mount.tree.kind(path) !== 'file') return missingFile(path)
  const values = readSettingsFile(mount.tree, path, budget)
  return budget.findUnknown(values) ?? JSON.stringify(toPlain(values))
}

function unknowable(reason: string): HclFunction {
  return { needs: 'nothing', run: () => new Unknown(reason) }
}

const BOUND: Record<string, Bound> = {
  find_in_parent_folders: (caller) => strict((args) => findInParentFolders(caller, args)),
  path_relative_to_include: fromInclude(({ directory }, included) => relative(included, directory)),
  path_relative_from_include: fromInclude(({ directory }, included) => relative(directory, included)),
  get_parent_terragrunt_dir: fromInclude(({ context }, included) => context.mount.absolute(included)),
  get_terragrunt_dir: ({ context, directory }) => strict(() => context.mount.absolute(directory)),
  get_original_terragrunt_dir: ({ context }) => strict(() => context.mount.absolute(context.originalDirectory)),
  get_repo_root: ({ context }) => strict(() => context.repoRoot),
  get_path_from_repo_root: ({ context, directory }) =>
    strict(() => relative(context.repoRoot, context.mount.absolute(directory))),
  get_path_to_repo_root: ({ context, directory }) =>
    strict(() => relative(context.mount.absolute(directory), context.repoRoot)),
  get_env: (caller) => ({ needs: 'nothing', run: (args) => getEnv(caller, args) }),
  read_terragrunt_config: (caller) => ({ needs: 'nothing', run: (args) => readTerragruntConfig(caller, args) }),
  read_tfvars_file: (caller) => ofText((path) => readTfvarsFile(caller, path)),
}

const UNBOUND: FunctionTable = {
  ...Object.fromEntries(
    Object.entries(COMMANDS).map(([need, commands]) => [
      `get_terraform_commands_that_need_${need}`,
      strict(() => commands),
    ]),
  ),
  ...Object.fromEntries(
    ['account_id', 'account_alias', 'caller_identity_arn', 'caller_identity_user_id'].map((what) => [
      `get_aws_${what}`,
      unknowable(`get_aws_${what}() depends on who runs Terragrunt`),
    ]),
  ),
  run_cmd: unknowable('run_cmd() is never run'),
  sops_decrypt_file: unknowable('sops_decrypt_file() is never run'),
  get_platform: unknowable('get_platform() depends on where Terragrunt runs'),
  get_terragrunt_source_cli_flag: strict(() => ''),
  get_default_retryable_errors: strict(() => []),
  mark_as_read: ofText((path) => path),
  constraint_check: ofText((version, constraint) => satisfies(version, constraint)),
  deep_merge: strict((maps) =>
    maps.filter((map) => map !== null).reduce<Value>((merged, map) => mergeValues(merged, map, true), new HclObject()),
  ),
}

export function terragruntFunction(name: string, caller: Caller): HclFunction | undefined {
  if (Object.hasOwn(BOUND, name)) return BOUND[name]?.(caller)
  return Object.hasOwn(UNBOUND, name) ? UNBOUND[name] : undefined
}
