import { posix } from 'node:path'
import { attributeOf, blocksOf } from '@/lib/hcl/ast'
import { memberOf, textOf, Unknown, type Value } from '@/lib/hcl/values'
import { childPath, parentPath } from '@/lib/terraform/file-tree'
import { type ModuleSource, parseModuleSource } from '@/lib/terraform/module-source'
import { readSettingsFile } from '@/lib/terraform/module/variable-files'
import type { Pin } from '@/lib/terraform/pins/pin'
import type { Tool } from '@/lib/terraform/version'
import { ConfigFile, type Setting } from './config-file'
import { type Place, type TerragruntContext, VALUES_FILE } from './context'
import { dependenciesOf, type UnitDependency } from './dependencies'
import { type ExtraArguments, extraArgumentsOf } from './extra-arguments'
import { type GeneratedFile, generatedFiles } from './generate'

/** A unit with its includes merged in. */
export interface Unit {
  file: string
  includedFiles: string[]
  hasIncludes: boolean
  /** Why the merged configuration may lack something: an include that could not be loaded. */
  incomplete: Unknown | null
  source: (Place & { value: ModuleSource | Unknown }) | null
  remoteState: Setting | null
  generated: GeneratedFile[]
  dependencies: UnitDependency[]
  tool: Tool | null
  binaryPin: Pin | null
  constraint: (Place & { text: string }) | null
  inputs: Value
  extraArguments: ExtraArguments
}

/** @param values what a stack file gives the unit */
export function readUnit(context: TerragruntContext, file: string, values?: Value): Unit {
  const directory = parentPath(file)
  const { tree } = context.mount
  const valuesBeside = tree.files(directory).includes(VALUES_FILE)
    ? readSettingsFile(tree, childPath(directory, VALUES_FILE), context.budget)
    : undefined
  const config = new ConfigFile(context, file, { directory, values: values ?? valuesBeside, depth: 0 })

  let incomplete: Unknown | null = null
  for (const include of config.layers.flatMap((layer) => layer.file.includes)) {
    if (!(include.config instanceof Unknown)) continue
    context.report({
      file: include.file,
      line: include.line,
      message: `an include could not be loaded: ${include.config.reason}`,
    })
    incomplete ??= include.config
  }
  const constraint = knownText(context, config, 'terraform_version_constraint')
  return {
    file,
    includedFiles: config.includes.flatMap((include) =>
      include.config instanceof Unknown ? [] : [include.config.path],
    ),
    hasIncludes: config.includes.length > 0,
    incomplete,
    source: sourceOf(config),
    remoteState: config.nearest('remote_state'),
    generated: generatedFiles(config),
    dependencies: dependenciesOf(config),
    ...binaryOf(knownText(context, config, 'terraform_binary')),
    constraint,
    inputs: config.mergedValue('inputs'),
    extraArguments: extraArgumentsOf(config),
  }
}

function knownText(context: TerragruntContext, config: ConfigFile, name: string): (Place & { text: string }) | null {
  const setting = config.nearest(name)
  if (!setting) return null
  const { file, line, value } = setting
  if (value instanceof Unknown) context.report({ file, line, message: `${name} is not known: ${value.reason}` })
  const text = textOf(value)
  return text ? { file, line, text } : null
}

function binaryOf(binary: (Place & { text: string }) | null): Pick<Unit, 'tool' | 'binaryPin'> {
  if (!binary) return { tool: null, binaryPin: null }
  const { file, line, text } = binary
  const name = posix.basename(text)
  const tool = /tofu/i.test(name) ? 'opentofu' : /terraform/i.test(name) ? 'terraform' : null
  const version = text.match(/(?<![\d.])\d+\.\d+\.\d+(-(alpha|beta|rc)\d*)?/g)?.at(-1) ?? null
  // `terraform0.12` is some version, and not the one that a version manager would pick.
  const isVersioned = version !== null || (tool !== null && /\d/.test(name))
  return {
    tool,
    binaryPin: isVersioned
      ? { kind: 'terraform-binary', tool, version, spec: version ? null : name, file, line }
      : null,
  }
}

function sourceOf(unit: ConfigFile): Unit['source'] {
  for (const { file } of unit.layers.toReversed()) {
    const settings = file.own('terraform')
    const written = memberOf(settings?.value, 'source')
    if (!settings || written === undefined || written === null) continue
    const line = attributeOf(blocksOf(file.body, 'terraform')[0]?.body, 'source')?.line ?? settings.line
    const version = textOf(memberOf(settings.value, 'version'))
    const value = written instanceof Unknown ? written : parseUnitSource(unit, textOf(written) ?? '', version)
    return { file: file.path, line, value }
  }
  return null
}

/** Terragrunt takes any path as a folder, and reaches registries only through `tfr://`. */
export function parseUnitSource(
  { context: { mount }, directory }: ConfigFile,
  written: string,
  version: string | null = null,
): ModuleSource {
  const source = parseModuleSource(written, version)
  const isPath = source.kind === 'local' || (source.kind !== 'git' && !written.includes(':'))
  if (!isPath) return source
  const { subdir, ref } = source
  const inside = source.url.startsWith('/') ? mount.locate(directory, source.url) : null
  return {
    kind: 'local',
    subdir,
    ref,
    url: inside === null ? source.url : posix.relative(`/${directory}`, `/${inside}`) || '.',
  }
}
