import { append, cached, groupBy, uniqueBy } from '@/lib/common/collections'
import { ancestry, childPath, parentPath } from '@/lib/terraform/file-tree'
import { type OutputUse, strictestUses, weakerOf } from '@/lib/terraform/outputs/use'
import { locationUrl, type ReadTarget } from '@/lib/terraform/state/location'
import type { StateRead } from '@/lib/terraform/state/summary'
import { GENERATED_FOLDER } from '@/lib/terragrunt/context'
import type { CodeRead, Dependency, Edge, Stack } from '../model'
import { patternOf } from '../patterns'
import { whereItLies } from './untidy-keys'

export interface Links {
  edges: Edge[]
  looseReads: Map<Stack, StateRead[]>
  missingDependencies: { stack: Stack; dependency: Dependency }[]
}

export function locatorOf(target: ReadTarget): string | null {
  if (target.kind === 's3') return locationUrl(target)
  return target.kind === 'foreign' ? target.locator : null
}

export function linkStacks(stacks: readonly Stack[]): Links {
  const byState = groupBy(stacks, ({ location, code }) =>
    location ? locationUrl(location) : code && locatorOf(code.backend),
  )
  byState.delete(null)
  const byFolder = indexFolders(stacks)
  const links: Links = { edges: [], looseReads: new Map(), missingDependencies: [] }

  for (const stack of stacks) {
    const edges = new Map<string, Edge>()
    const edgeTo = ({ id: producer }: Stack, kind: Edge['kind'], seen: 'code' | 'state'): Edge => {
      const edge = cached(edges, `${kind} ${producer}`, (): Edge => {
        return {
          consumer: stack.id,
          producer,
          kind,
          seenIn: [],
          blocks: [],
          declaredAt: null,
          fetchesOutputs: false,
          outputs: [],
        }
      })
      addOnce(edge.seenIn, seen)
      return edge
    }

    const loose: StateRead[] = []
    for (const [seen, read] of readsOf(stack)) {
      const producers = byState.get(locatorOf(whereItLies(read.target, byState)))
      if (!producers) loose.push({ block: read.block, target: read.target })
      for (const producer of producers ?? []) {
        const edge = edgeTo(producer, 'remote-state', seen)
        addOnce(edge.blocks, read.block)
        addOutputs(edge, seen === 'code' ? read.outputs : outputsOfOpenRead(stack, read.block))
      }
    }
    if (loose.length > 0)
      links.looseReads.set(
        stack,
        uniqueBy(loose, (read) => JSON.stringify(read)),
      )

    for (const dependency of stack.code?.dependencies ?? []) {
      const producers = byFolder.get(`${stack.code?.repo}\n${dependency.target}`)
      if (!producers) links.missingDependencies.push({ stack, dependency })
      for (const producer of runTogether(producers ?? [], stack)) {
        const edge = edgeTo(producer, 'dependency', 'code')
        edge.declaredAt ??= { file: dependency.file, line: dependency.line }
        edge.fetchesOutputs ||= dependency.fetchesOutputs
        addOutputs(edge, dependency.outputs)
      }
    }
    for (const edge of edges.values()) links.edges.push(edge)
  }
  return links
}

function addOnce<Item>(items: Item[], item: Item): void {
  if (!items.includes(item)) items.push(item)
}

/** @param uses undefined if they are not known */
export function addOutputs(edge: Edge, uses: readonly OutputUse[] | undefined): void {
  if (!uses) delete edge.outputs
  else if (edge.outputs && uses.length > 0) edge.outputs = strictestUses([...edge.outputs, ...uses])
}

/**
 * What the code takes from a block whose key it leaves open. Where the state shows that block leading to several states, it is
 * not known which of them each output comes from.
 */
export function outputsOfOpenRead({ code, state }: Stack, block: string): OutputUse[] | undefined {
  const open = code?.reads.filter((read) => read.block === block && patternOf(read.target))
  if (!open || open.some(({ outputs }) => !outputs)) return undefined
  const uses = open.flatMap(({ outputs = [] }) => outputs)
  const isOnlyOne = (state?.summary?.reads.filter((read) => read.block === block).length ?? 0) <= 1
  return isOnlyOne ? uses : uses.map((use) => ({ ...use, need: weakerOf(use.need, 'conditional') }))
}

/** State records where each read really pointed, which settles a block that the code leaves open. */
function readsOf({ code, state }: Stack): (readonly ['code' | 'state', CodeRead])[] {
  const recorded = state?.summary?.reads ?? []
  const settled = new Set(recorded.filter(({ target }) => !patternOf(target)).map(({ block }) => block))
  const inCode = (code?.reads ?? []).filter(({ block, target }) => !patternOf(target) || !settled.has(block))
  return [...inCode.map((read) => ['code', read] as const), ...recorded.map((read) => ['state', read] as const)]
}

/** A dependency on a stack file's folder is one on every unit that it generates. */
function indexFolders(stacks: readonly Stack[]): Map<string, Stack[]> {
  const byFolder = new Map<string, Stack[]>()
  for (const stack of stacks) {
    if (!stack.code) continue
    const { repo, path, declaredAt } = stack.code
    const generates = (folder: string): boolean =>
      !!declaredAt &&
      (folder === parentPath(declaredAt.file) || path.startsWith(`${childPath(folder, GENERATED_FOLDER)}/`))
    const generators = declaredAt ? ancestry(path).slice(1).filter(generates) : []
    for (const folder of [path, ...generators]) append(byFolder, `${repo}\n${folder}`, stack)
  }
  return byFolder
}

/** Terragrunt reads a dependency in the consumer's own environment, so in its variant and its workspace. */
function runTogether(producers: Stack[], consumer: Stack): Stack[] {
  return (['configuredVariant', 'workspace'] as const).reduce((candidates, field) => {
    const same = candidates.filter(({ code }) => code?.[field] === consumer.code?.[field])
    return same.length > 0 ? same : candidates
  }, producers)
}
