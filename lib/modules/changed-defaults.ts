import type { ModuleIndex } from '@/lib/analysis/module-index'
import { unique } from '@/lib/common/collections'
import type { OutlineLink } from '@/lib/terraform/module/outline'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import type { InterfaceChange } from './interface-changes'

interface Revision {
  tag: string | null
  tree: OutlineTree
}

/** Null when they cannot be compared: the catalogue numbers the defaults of tags only. */
export function changedDefaults(
  modules: ModuleIndex,
  { repo, subdir }: Pick<OutlineLink, 'repo' | 'subdir'>,
  from: Revision,
  to: Revision,
): InterfaceChange[] | null {
  const [before, after] = [from, to].map(({ tag }) => modules.defaultsAt(repo, subdir, tag))
  if (!before || !after) return null
  return unique([...before.keys(), ...after.keys()]).flatMap((path): InterfaceChange[] => {
    if ((before.get(path) ?? 0) === (after.get(path) ?? 0)) return []
    const [name = '', ...attributes] = path.split('.')
    const attribute = attributes.at(-1)
    const hasDefault = ({ tree }: Revision): boolean => {
      const variable = tree.outline.variables.find((one) => one.name === name)
      return !!variable && (attribute ? variable.type.includes(`${attribute} = optional(`) : !variable.required)
    }
    if (!hasDefault(from) || !hasDefault(to)) return []
    return [
      { kind: 'changed-default', name, text: `the default of \`${path}\` changes`, ...(attribute && { attribute }) },
    ]
  })
}
