import { posix } from 'node:path'
import { booleanOf, HclObject, memberOf, textOf, Unknown, type Value } from '@/lib/hcl/values'
import { parentPath, resolvePath } from '@/lib/terraform/file-tree'
import type { ModuleSource } from '@/lib/terraform/module-source'
import { ConfigFile } from './config-file'
import type { Place, TerragruntContext } from './context'
import { parseUnitSource } from './unit'

export const GENERATED_FOLDER = '.terragrunt-stack'

/** A `unit` or `stack` block: a template folder that Terragrunt copies to `directory`. */
export interface StackEntry extends Place {
  kind: 'unit' | 'stack'
  directory: string
  source: ModuleSource
  values: Value
}

export function readStackFile(context: TerragruntContext, file: string, values?: Value): StackEntry[] {
  const config = new ConfigFile(context, file, { directory: parentPath(file), values, depth: 0 })
  return (['unit', 'stack'] as const).flatMap((kind) =>
    [...config.merged(kind)].flatMap(([label, { file: declaredIn, line, value: block }]): StackEntry[] => {
      const report = (fault: string): void =>
        context.report({ file: declaredIn, line, message: `${kind} "${label}" ${fault}` })
      const [source, path] = [memberOf(block, 'source'), memberOf(block, 'path')]
      const parent = booleanOf(memberOf(block, 'no_dot_terragrunt_stack')) ? '' : GENERATED_FOLDER
      const directory = typeof path === 'string' ? resolvePath(config.directory, posix.join(parent, path)) : null
      if (directory === null || directory === config.directory || textOf(source) === null) {
        report(
          `is not known: ${[source, path].find((value) => value instanceof Unknown)?.reason ?? 'it needs a source and a path inside the repo'}`,
        )
        return []
      }
      if (memberOf(block, 'autoinclude') !== undefined) report('has an autoinclude block, which is not evaluated')
      const unitValues = memberOf(block, 'values') ?? new HclObject()
      return [
        {
          kind,
          directory,
          source: parseUnitSource(config, String(source)),
          values: unitValues,
          file: declaredIn,
          line,
        },
      ]
    }),
  )
}
