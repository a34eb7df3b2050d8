import { memberOf, Unknown, type Value } from '@/lib/hcl/values'
import { parentPath } from '@/lib/terraform/file-tree'
import type { ModuleSource } from '@/lib/terraform/module-source'
import { ConfigFile } from './config-file'
import { type Place, type TerragruntContext } from './context'
import { parseUnitSource } from './source'

/** What a stack file hands to a unit or stack that it generates. */
export interface Inheritance {
  values?: Value
  autoinclude?: ConfigFile
  /** A syntax error in a stack file, behind which either may be lost. */
  damage?: Unknown
}

/** A `unit` or `stack` block: a template folder that Terragrunt copies to `directory`. */
export interface StackEntry extends Place, Inheritance {
  kind: 'unit' | 'stack'
  directory: string
  source: ModuleSource
}

export function readStackFile(shared: TerragruntContext, file: string, inherited: Inheritance = {}): StackEntry[] {
  const directory = parentPath(file)
  const context = { ...shared, givenValues: inherited.values }
  const config = new ConfigFile(context, file, { directory, depth: 0, overlay: inherited.autoinclude })
  config.reportUnloadedIncludes()
  const damage = config.layers.find((layer) => layer.file.damage)?.file.damage ?? inherited.damage

  return (['unit', 'stack'] as const).flatMap((kind) =>
    [...config.merged(kind)].flatMap(([label, { value: block, ...place }]): StackEntry[] => {
      const source = parseUnitSource(config, memberOf(block, 'source'))
      const generated = config.generatedFolder(block)
      if (generated === null || source instanceof Unknown) {
        const cause = [memberOf(block, 'path'), source].find((value) => value instanceof Unknown)
        const reason = cause?.reason ?? 'its path must lie below the stack file'
        context.report({ ...place, message: `${kind} "${label}" is not known: ${reason}` })
        return []
      }
      const declaring = config.layers.findLast((layer) => layer.file.path === place.file)?.file
      const autoinclude = declaring?.autoinclude(kind, label)
      return [{ kind, directory: generated, source, values: memberOf(block, 'values'), autoinclude, damage, ...place }]
    }),
  )
}
