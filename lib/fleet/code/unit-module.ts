import { cached } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { blocksOf } from '@/lib/hcl/ast'
import { buildModuleConfig, type ModuleConfig } from '@/lib/terraform/module/config'
import { factsOf } from '@/lib/terraform/module/features'
import { isModuleFile, type ModuleFile, parseFile } from '@/lib/terraform/module/files'
import { nodeFor } from '@/lib/terraform/module/instance'
import type { ModulePackage } from '@/lib/terraform/module/library'
import type { ModuleLoader, ModuleNode } from '@/lib/terraform/module/tree'
import type { Tool } from '@/lib/terraform/version'
import { type GeneratedFile, readableText } from '@/lib/terragrunt/generate'
import type { Unit } from '@/lib/terragrunt/unit'
import type { FileProblem } from '../model'

/** The Terraform code that Terragrunt assembles for a unit. */
export interface UnitModule {
  /** The unit's own files and the generated ones. */
  own: ModuleNode
  /** Those laid over the source: what Terraform runs. */
  root: ModuleNode
  /** All that Terraform loads. `root` leaves out the unit's files where they declare nothing that it evaluates. */
  files: ModuleFile[]
}

interface Parts {
  home: ModulePackage
  directory: string
  tool: Tool
  generated: GeneratedFile[]
  source: ModuleNode | null
}

/** Most units of a repo generate the same files, so they share one parsed result. */
const configsByLoader = new WeakMap<ModuleLoader, Map<string, ModuleConfig>>()
const nodesWithoutCalls = new WeakMap<ModuleConfig, ModuleNode>()

/** A problem of a file in a source's own repo, shown at the line that names the source. */
export function inSource(unit: Unit, { file, line, message }: FileProblem): FileProblem {
  const place = unit.source ?? { file: unit.file, line: 1 }
  return { file: place.file, line: place.line, message: `${file}:${line} of its source: ${message}` }
}

export function assembleUnit(loader: ModuleLoader, parts: Parts): UnitModule {
  const { home, directory, tool } = parts
  const source = parts.source && nodeFor(tool, parts.source)
  const { config, key } = ownConfig(loader, parts)
  // Calls start from where the files are copied to.
  const link = (declarations: ModuleConfig): ModuleNode =>
    loader.link(declarations, source?.package ?? home, source?.directory ?? directory, key)
  const isSelfContained = config.calls.size === 0 && config.files.every((file) => factsOf(file).templates.length === 0)
  const own = source && isSelfContained ? cached(nodesWithoutCalls, config, () => link(config)) : link(config)
  if (!source) return { own, root: own, files: config.files }

  const replaced = new Set(config.files.map(({ name }) => name))
  const kept = source.config.files.filter(({ name }) => !replaced.has(name))
  const declared =
    config.resources.size +
    config.calls.size +
    config.locals.size +
    config.variables.size +
    config.outputs.size +
    importsIn(config)
  const changesNothing = declared === 0 && kept.length === source.config.files.length
  const files = [...kept, ...config.files]
  return { own, root: changesNothing ? source : link(buildModuleConfig(files)), files }
}

function importsIn({ files }: ModuleConfig): number {
  return files.flatMap(({ hcl }) => blocksOf(hcl.body, 'import')).length
}

function ownConfig(
  loader: ModuleLoader,
  { home, directory, tool, generated, source }: Parts,
): { config: ModuleConfig; key: string } {
  const { tree } = home
  const names = tree.files(directory)
  const exists = (name: string): boolean =>
    names.includes(name) || (source?.config.files.some((file) => file.name === name) ?? false)
  const written = generated.filter(
    ({ name, keepsExisting }) => isModuleFile(name) && !name.includes('/') && !(keepsExisting && exists(name)),
  )
  const hasOwnFiles = names.some(isModuleFile)
  const texts = written.map(({ name, file, line, copyOf, text }) => `${name} ${file}:${line} ${copyOf} ${text}`)
  const key = [hasOwnFiles ? tree.fingerprint(directory) + tool : '', ...texts].join('\0')
  const config = cached(
    cached(configsByLoader, loader, () => new Map<string, ModuleConfig>()),
    key,
    () => {
      const onDisk = hasOwnFiles ? loader.configOf(tree, directory, tool).files : []
      const files = written.map((file): ModuleFile => ({
        name: file.name,
        hcl: parseFile(file.name, { text: `${readableText(file)}\n` }),
        generatedAt: { file: `/${file.file}`, line: file.line },
        ...(file.copyOf && { copyOf: `/${file.copyOf}` }),
      }))
      return buildModuleConfig([...onDisk.filter(({ name }) => !files.some((file) => file.name === name)), ...files])
    },
  )
  return { config, key: config.calls.size > 0 ? digest(key) : '' }
}
