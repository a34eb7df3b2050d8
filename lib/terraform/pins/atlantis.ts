import picomatch from 'picomatch'
import { isNode, isSeq, LineCounter, parseDocument, Scalar, visit } from 'yaml'
import * as z from 'zod'
import { append } from '@/lib/common/collections'
import { pastingHint, savingFault } from '@/lib/common/text'
import { LimitError } from '@/lib/hcl/scope'
import { expandYaml } from '@/lib/hcl/yaml'
import { type FileTree, resolvePath, ROOT } from '../file-tree'
import type { InitCall } from '../init-flags'
import { DEFAULT_WORKSPACE } from '../state/location'
import { backendConfigOf, workflowsSchema } from './atlantis-workflows'
import { type Pin, pinFrom, type PinProblem } from './pin'

export interface AtlantisProject {
  workspace: string
  /** With neither a version nor a spec if the project has no `terraform_version`. */
  pin: Pin
  init: InitCall
}

/** A project's `dir`. `matches` is set if it is a glob. */
export interface ProjectDirectory {
  directory: string
  matches?: (directory: string) => boolean
  line: number
  project: AtlantisProject
}

export interface Atlantis {
  directories: ProjectDirectory[]
  projectsIn(directory: string): AtlantisProject[]
  /** A custom workflow calls a version manager, which reads the pin files that Atlantis itself ignores. */
  usesVersionManager?: boolean
  problems: PinProblem[]
}

const fileSchema = z.object({
  projects: z
    .array(
      z.object({
        dir: z.string(),
        workspace: z.string().nullish(),
        workflow: z.string().nullish(),
        terraform_version: z.string().nullish(),
        terraform_distribution: z.string().nullish(),
      }),
    )
    .nullish(),
  workflows: workflowsSchema.catch(null),
})

export const ATLANTIS_FILE = 'atlantis.yaml'

export function readAtlantis(tree: FileTree, file = ATLANTIS_FILE): Atlantis {
  if (tree.kind(file) !== 'file') return { directories: [], projectsIn: () => [], problems: [] }
  const broken = (message: string, line = 1): Atlantis => ({
    directories: [],
    projectsIn: () => [],
    problems: [{ file, line, message }],
  })
  const { text, problem } = tree.read(file)
  if (text === undefined) return broken(problem)
  const fault = savingFault(text)
  if (fault) return broken(fault)

  const lineCounter = new LineCounter()
  const document = parseDocument(text, { merge: true, lineCounter })
  const [error] = document.errors
  if (error) {
    const hint = error.code === 'TAB_AS_INDENT' ? '; indent with spaces, not tabs' : pastingHint(text)
    return broken(`the file is not valid YAML${hint}`, error.linePos?.[0].line)
  }
  // `terraform_version: 1.10` and `dir: 2024` are text to Atlantis.
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'number') Object.assign(scalar, { value: scalar.source, type: Scalar.QUOTE_DOUBLE })
    },
  })
  let parsed: z.infer<typeof fileSchema>
  try {
    parsed = fileSchema.parse(expandYaml(document).data ?? {})
  } catch (error) {
    if (error instanceof LimitError) return broken(error.message)
    return broken('its projects are not in the form that Atlantis takes')
  }

  const nodes = document.get('projects')
  const exact = new Map<string, AtlantisProject[]>()
  const directories: ProjectDirectory[] = []
  const lineOf = (index: number, key: string): number => {
    const node = isSeq(nodes) ? (nodes.getIn([index, key], true) ?? nodes.get(index, true)) : null
    return lineCounter.linePos(isNode(node) ? (node.range?.[0] ?? 0) : 0).line
  }
  for (const [index, entry] of (parsed.projects ?? []).entries()) {
    const { dir, workspace, terraform_version: version, terraform_distribution } = entry
    const line = lineOf(index, 'terraform_version')
    const tool = terraform_distribution === 'opentofu' ? 'opentofu' : 'terraform'
    const workflow = entry.workflow ?? 'default'
    const steps = document.getIn(['workflows', workflow], true)
    const init = {
      file,
      line: isNode(steps) ? lineCounter.linePos(steps.range?.[0] ?? 0).line : line,
      backendConfig: backendConfigOf(parsed.workflows, workflow),
    }
    const project: AtlantisProject = {
      init,
      workspace: workspace || DEFAULT_WORKSPACE,
      pin: version
        ? pinFrom('atlantis', tool, version, file, line)
        : { kind: 'atlantis', tool: terraform_distribution ? tool : null, version: null, spec: null, file, line },
    }
    const directory = resolvePath(ROOT, dir.replace(/^\//, '')) ?? dir
    const matches = dir.includes('*') ? picomatch(directory) : undefined
    directories.push({ directory, matches, line: lineOf(index, 'dir'), project })
    if (!matches) append(exact, directory, project)
  }
  const patterns = directories.filter(({ matches }) => matches)
  const projectsIn = (directory: string): AtlantisProject[] =>
    exact.get(directory) ?? patterns.filter(({ matches }) => matches?.(directory)).map(({ project }) => project)
  const usesVersionManager = /^[^#\n]*\b(tfenv|tofuenv|tenv|asdf|mise) (install|use|exec|tf|tofu)\b/m.test(text)
  return { directories, projectsIn, usesVersionManager, problems: [] }
}
