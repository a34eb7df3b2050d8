import { posix } from 'node:path'
import { unique } from '@/lib/common/collections'
import { NOT_UTF8 } from '@/lib/common/text'
import type { SyntaxProblem } from '@/lib/hcl/ast'
import { type Parsed, parseTemplateText } from '@/lib/hcl/parse'
import { type FileContent, type FileTree, parentPath, resolvePath } from '../file-tree'
import type { ModuleConfig } from './config'
import { factsOf, type FeatureUse, featuresOfTemplate } from './features'
import type { Position } from './files'

/** The files that a module gives to `templatefile`. They call Terraform's functions, so an upgrade can break them. */
export interface Templates {
  folders: string[]
  features: FeatureUse[]
  errors: (Position & SyntaxProblem)[]
}

/** Null for a module that renders none. */
export function readTemplates(config: ModuleConfig, tree: FileTree, directory: string): Templates | null {
  const written = config.files.flatMap((file) => factsOf(file).templates)
  if (written.length === 0) return null
  const paths = unique(written.flatMap((relative) => resolvePath(directory, relative) ?? []))
  const templates: Templates = { folders: unique(paths.map(parentPath)), features: [], errors: [] }
  // One that does not exist calls nothing. If a value needs it, evaluation reports that.
  for (const path of paths.filter((candidate) => tree.kind(candidate) === 'file')) {
    const { expression, error } = parseTemplate(tree.read(path))
    const file = posix.relative(`/${directory}`, `/${path}`)
    if (error) templates.errors.push({ file, ...error })
    else templates.features.push(...featuresOfTemplate(expression, file))
  }
  return templates
}

function parseTemplate({ text, problem = NOT_UTF8 }: FileContent): Parsed {
  return text === undefined || text.includes('\0') ? { error: { message: problem, line: 1 } } : parseTemplateText(text)
}
