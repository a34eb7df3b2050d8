import { posix } from 'node:path'
import { HclObject, itemsOf, memberOf, Unknown, unread, type Value } from '@/lib/hcl/values'
import { missingFile } from '@/lib/terraform/file-tree'
import { readSettingsFile } from '@/lib/terraform/module/variable-files'
import type { ConfigFile } from './config-file'
import { reportFaults } from './context'

/** What `extra_arguments` pass to Terraform, each list in rising order of precedence. */
export interface ExtraArguments {
  environment: HclObject[]
  variables: HclObject[]
  backendSettings: HclObject[]
}

export function extraArgumentsOf(unit: ConfigFile): ExtraArguments {
  const { mount, budget, repoRoot } = unit.context
  const extra: ExtraArguments = { environment: [], variables: [], backendSettings: [] }
  const anything = (cause: Unknown): HclObject => new HclObject([], cause.derived())

  function fromFile(written: Value, isOptional: boolean): HclObject {
    if (typeof written !== 'string')
      return anything(written instanceof Unknown ? written : new Unknown('a file name is not a string'))
    const path = mount.locate(unit.directory, written)
    if (path !== null && mount.tree.kind(path) === 'file') return readSettingsFile(mount.tree, path, budget)
    const isUnscanned =
      path === null && posix.resolve(mount.absolute(unit.directory), written).startsWith(`${repoRoot}/`)
    if (isOptional && !isUnscanned) return new HclObject()
    if (path !== null) return anything(budget.noting(missingFile(path).derived()))
    const where = isUnscanned
      ? 'is not in the scanned folder; scan the root of the repo'
      : 'lies outside the scanned repo'
    return anything(budget.noting(unread({ message: `a file that extra_arguments names ${where}` })))
  }

  function fromAssignment(written: Value): HclObject {
    const known = written instanceof Unknown ? (written.knownParts[0] ?? '') : String(written)
    const equals = known.indexOf('=')
    if (equals < 0) return fromFile(written, false)
    return new HclObject([
      [known.slice(0, equals), written instanceof Unknown ? written.derived() : known.slice(equals + 1)],
    ])
  }

  const blocks = new Map(
    unit.layers.flatMap(({ file }) => {
      const declared = memberOf(file.own('terraform')?.value, 'extra_arguments')
      return declared instanceof HclObject ? declared.pairs() : []
    }),
  )
  for (const block of blocks.values()) {
    const listed = (name: string): Value[] => {
      const value = memberOf(block, name) ?? []
      return itemsOf(value) ?? [value]
    }
    const runsOn = (...commands: string[]): boolean =>
      listed('commands').some((command) => typeof command !== 'string' || commands.includes(command))
    const flags = flagsIn(listed('arguments'))
    // Such an argument may be any flag.
    const unreadArguments = listed('arguments').filter((item) => item instanceof Unknown && !item.knownParts[0])
    const environment = memberOf(block, 'env_vars')
    const deciding = [...listed('commands'), ...unreadArguments, environment, memberOf(environment, 'TF_WORKSPACE')]
    if (runsOn('init', 'plan', 'apply')) reportFaults(unit.context, { file: unit.path, line: 1 }, ...deciding)
    if (runsOn('init'))
      extra.backendSettings.push(
        ...flags.filter(([flag]) => flag === 'backend-config').map(([, value]) => fromAssignment(value)),
      )
    if (!runsOn('plan', 'apply')) continue
    if (environment instanceof HclObject) extra.environment.push(environment)
    const whole = memberOf(block, 'arguments')
    extra.variables.push(
      ...(whole instanceof Unknown ? [anything(whole)] : []),
      ...flags
        .filter(([flag]) => flag !== 'backend-config')
        .map(([flag, value]) => (flag === 'var' ? fromAssignment(value) : fromFile(value, false))),
      ...listed('required_var_files').map((file) => fromFile(file, false)),
      ...listed('optional_var_files').map((file) => fromFile(file, true)),
    )
  }
  return extra
}

/** Takes `-flag=value` and `-flag value` alike. */
function flagsIn(args: Value[]): [flag: string, value: Value][] {
  return args.flatMap((argument, index): [string, Value][] => {
    const [start = '', ...rest] = argument instanceof Unknown ? argument.knownParts : [String(argument)]
    const [, flag, joined] = /^--?(var-file|var|backend-config)(?:=(.*)|$)/s.exec(start) ?? []
    if (!flag) return []
    if (joined === undefined) return [[flag, args[index + 1] ?? '']]
    return [[flag, argument instanceof Unknown ? argument.derived([joined, ...rest]) : joined]]
  })
}
