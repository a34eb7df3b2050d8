import { posix } from 'node:path'
import { unique } from '@/lib/common/collections'
import { parseTemplateText } from '@/lib/hcl/parse'
import { type FileTree, parentPath, resolvePath } from '../file-tree'
import type { ModuleConfig } from './config'
import { factsOf, type FeatureUse, functionFeaturesIn } from './features'

/** The files that a module gives to `templatefile`. They call Terraform's functions, so an upgrade can break them. */
export interface Templates {
  folders: string[]
  features: FeatureUse[]
}

/** Null for a module that renders none. */
export function readTemplates(config: ModuleConfig, tree: FileTree, directory: string): Templates | null {
  const written = config.files.flatMap((file) => factsOf(file).templates)
  if (written.length === 0) return null
  const paths = unique(written.flatMap((relative) => resolvePath(directory, relative) ?? []))
  const features = paths.flatMap((path) => {
    const { expression } = parseTemplateText(tree.read(path).text ?? '')
    const file = posix.relative(`/${directory}`, `/${path}`)
    return expression ? functionFeaturesIn(expression, file) : []
  })
  return { folders: unique(paths.map(parentPath)), features }
}
