import { booleanOf, itemsOf, memberOf, Unknown, type Value } from '@/lib/hcl/values'
import { walkAttributes, referencesIn } from '@/lib/hcl/walk'
import { append, cached, unique } from '@/lib/common/collections'
import type { Body } from '@/lib/hcl/ast'
import { baseName, parentPath } from '@/lib/terraform/file-tree'
import { ANY_OUTPUT } from '@/lib/terraform/module/outline'
import type { ConfigFile, Setting } from './config-file'
import { type Place, reportFaults, STACK_FILE, UNIT_FILES } from './context'
import { mergeValues } from './merge'

export interface UnitDependency extends Place {
  /** The producer's folder. */
  target: string | Unknown
  /** False for `dependencies` and `skip_outputs`, which only order the run. */
  fetchesOutputs: boolean
  usedOutputs: string[]
}

const outputsByBody = new WeakMap<Body, Map<string, string[]>>()

export function dependenciesOf(unit: ConfigFile): UnitDependency[] {
  const loaded = new Map([[unit.path, unit]])
  for (const { layers } of loaded.values())
    for (const config of layers.flatMap(({ file }) => file.loadedConfigs())) cached(loaded, config.path, () => config)
  // Loading a file fetches the outputs of its dependencies, but does not make the unit wait for what it lists.
  const configs = [...loaded.values()]
  const bodies = configs.flatMap(({ layers }) => layers.map(({ file }) => file.body))
  return configs.flatMap((config) =>
    declaredBy(config, bodies).filter(({ fetchesOutputs }) => config === unit || fetchesOutputs),
  )
}

/** @param users the files that may use the outputs */
function declaredBy(unit: ConfigFile, users: Body[]): UnitDependency[] {
  const { layers } = unit
  const blocks = new Map<string, Setting>()
  // Under a shallow merge Terragrunt still waits for the target of a block that a later one replaced.
  const replaced: Setting[] = []
  for (const { file, mergesDeeply } of layers.toReversed()) {
    for (const [label, block] of file.labelled('dependency')) {
      const later = blocks.get(label)
      if (!later) blocks.set(label, block)
      else if (mergesDeeply) blocks.set(label, { ...later, value: mergeValues(block.value, later.value, false) })
      else replaced.push(block)
    }
  }

  const toDependency = ({ file, line }: Place, written: Value | undefined): UnitDependency => ({
    file,
    line,
    target: targetOf(unit, written),
    fetchesOutputs: false,
    usedOutputs: [],
  })
  for (const block of blocks.values())
    reportFaults(unit.context, block, memberOf(block.value, 'enabled'), memberOf(block.value, 'skip_outputs'))
  // An `enabled` that cannot be worked out may be true.
  const isEnabled = ({ value }: Setting): boolean => booleanOf(memberOf(value, 'enabled')) !== false
  const named = [...blocks]
    .filter(([, block]) => isEnabled(block))
    .map(([label, block]) => ({
      ...toDependency(block, memberOf(block.value, 'config_path')),
      fetchesOutputs: booleanOf(memberOf(block.value, 'skip_outputs')) !== true,
      usedOutputs: unique(users.flatMap((body) => outputsUsedIn(body).get(label) ?? [])),
    }))
  const listed = layers.flatMap(({ file }) => {
    const block = file.own('dependencies')
    const paths = memberOf(block?.value, 'paths')
    return block && paths !== undefined ? (itemsOf(paths) ?? [paths]).map((path) => toDependency(block, path)) : []
  })
  return [
    ...named,
    ...replaced.filter(isEnabled).map((block) => toDependency(block, memberOf(block.value, 'config_path'))),
    ...listed,
  ]
}

/** A relative path starts from the unit, even when an included file holds it. */
function targetOf({ context, directory }: ConfigFile, written: Value | undefined): string | Unknown {
  if (typeof written !== 'string') return written instanceof Unknown ? written : new Unknown('its path is not a string')
  const path = context.mount.locate(directory, written)
  if (path === null) return new Unknown('it lies outside the scanned repo')
  return [...UNIT_FILES, STACK_FILE].includes(baseName(path)) ? parentPath(path) : path
}

function outputsUsedIn(body: Body): Map<string, string[]> {
  return cached(outputsByBody, body, () => {
    const used = new Map<string, string[]>()
    walkAttributes(body, ({ value }) => {
      for (const names of referencesIn(value)) {
        // A loaded file gives its dependencies as `local.shared.dependency`.
        const [root, label, member = 'outputs', output = ANY_OUTPUT] = names.slice(
          Math.max(0, names.indexOf('dependency')),
        )
        if (root === 'dependency' && label && member === 'outputs') append(used, label, output)
      }
    })
    return used
  })
}
