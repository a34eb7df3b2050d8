import { append, cached, groupBy, unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { ancestry, baseName } from '@/lib/terraform/file-tree'
import { stringify } from 'yaml'
import type { Problem, Stack } from '../model'
import { couldName } from '../patterns'

const MAX_SUGGESTIONS = 10
/** A folder name that this many folders end in says little about which of them a state belongs to. */
const MAX_NAMESAKES = 50

interface Match {
  code: Stack
  state: Stack
}

/**
 * Where code that cannot name its state and states without code share a path pattern, offers the lines that would
 * join them. Nothing is joined until a person adds those lines.
 */
export function suggestTemplates(stacks: readonly Stack[]): Problem[] {
  const byTail = new Map<string, { stack: Stack; placeholder: string }[]>()
  const byKey = new Map<string, Stack[]>()
  const unmatched = stacks.filter(({ missingState }) => missingState === 'unresolved' || missingState === 'absent')
  const byName = groupBy(unmatched, ({ code }) => baseName(code?.path ?? ''))
  for (const stack of unmatched) {
    const { code } = stack
    if (!code) continue
    const [key, ...unknownRest] = code.backend.kind === 'unresolved' ? code.backend.key : []
    if (key && unknownRest.length === 0) {
      append(byKey, key, stack)
      continue
    }
    const endsLikeMost = (byName.get(baseName(code.path))?.length ?? 0) > Math.max(1, unmatched.length / 2)
    for (const [tail, placeholder] of tailsOf(code.path, endsLikeMost)) append(byTail, tail, { stack, placeholder })
  }
  if (byTail.size + byKey.size === 0) return []

  const byTemplate = new Map<string, Match[]>()
  for (const state of stacks) {
    const { location } = state
    if (state.code || !location) continue
    const offer = (stack: Stack, key: string | null): void => {
      const backend = stack.code?.backend
      if (backend?.kind === 'unresolved' && !couldName(backend, location)) return
      append(byTemplate, JSON.stringify([stack.code?.repo, location.bucket, key]), { code: stack, state })
    }
    for (const stack of fewOrNone(byKey.get(location.key))) offer(stack, null)
    for (const { before, middle, after } of splitsOf(location.key)) {
      for (const { stack, placeholder } of fewOrNone(byTail.get(middle))) offer(stack, before + placeholder + after)
    }
  }
  return bestTemplates(byTemplate, stacks)
}

/**
 * The ends of a path that a key may repeat, each with the placeholders that give it. A last folder that most stacks
 * have, such as `terraform` or `resources`, tells none apart and is often left out of keys.
 */
function tailsOf(path: string, endsLikeMost: boolean): [tail: string, placeholder: string][] {
  const folders = path.split('/')
  const tails = folders.map((_, index): [string, string] => [
    folders.slice(index).join('/'),
    index === 0 ? '{path}' : `{path:${index + 1}}`,
  ])
  const parents = endsLikeMost ? folders.slice(0, -1) : []
  const positions = parents.map((_, index) => `{${index + 1}}`)
  const shortened = parents.map((_, index): [string, string] => [
    parents.slice(index).join('/'),
    positions.slice(index).join('/'),
  ])
  return [...tails, ...shortened]
}

function fewOrNone<Item>(namesakes: Item[] = []): Item[] {
  return namesakes.length > MAX_NAMESAKES ? [] : namesakes
}

/** Every run of whole folders in a key, the last of which may end before the suffix. */
function splitsOf(key: string): { before: string; middle: string; after: string }[] {
  const starts = [0, ...[...key.matchAll(/\//g)].map(({ index }) => index + 1)]
  const ends = [...[...key.matchAll(/\/|\.tfstate$/g)].map(({ index }) => index), key.length]
  return starts.flatMap((start) =>
    ends
      .filter((end) => end > start)
      .map((end) => ({ before: key.slice(0, start), middle: key.slice(start, end), after: key.slice(end) })),
  )
}

function bestTemplates(byTemplate: Map<string, Match[]>, stacks: readonly Stack[]): Problem[] {
  const taken = new Set<Stack>()
  const suggestions: Problem[] = []
  const unambiguous = new Map<string, Match[]>()
  const matchesOf = (template: string): Match[] =>
    cached(unambiguous, template, () =>
      [...groupBy(byTemplate.get(template) ?? [], ({ state }) => state).values()]
        .filter((rivals) => rivals.length === 1)
        .flat(),
    )
  const ranked = [...byTemplate.keys()].sort((a, b) => matchesOf(b).length - matchesOf(a).length || a.length - b.length)
  for (const template of ranked) {
    const matches = matchesOf(template).filter(({ code, state }) => !taken.has(code) && !taken.has(state))
    if (matches.length === 0 || suggestions.length >= MAX_SUGGESTIONS) continue
    for (const { code, state } of matches) taken.add(code).add(state)
    const [repo, bucket, key] = JSON.parse(template) as [string, string, string | null]
    const pattern = `s3://${bucket}/${key ?? '*'}`
    const folders = matches.map(({ code }) => code)
    const match = globsFor(
      folders,
      stacks.filter((stack) => stack.code?.repo === repo),
    )
    suggestions.push({
      kind: 'suggestion',
      subject: `${repo}: ${pattern}`,
      message: `${plural(matches.length, 'folder')} without state and as many states without code fit the pattern ${pattern}.`,
      remedy: `If that is how they belong together, add these lines to the entry of ${repo} under \`repos\` in tfleet.yaml.`,
      stacks: folders.map(({ id }) => id),
      evidence: null,
      snippet: stringify({
        paths: [{ match: match.length === 1 ? match[0] : match, backend: { bucket, key: key ?? undefined } }],
      }),
    })
  }
  return suggestions
}

/** The fewest globs that take in the folders and no other stack, since a template overrides what code says. */
function globsFor(folders: Stack[], inRepo: Stack[]): string[] {
  const pathsOf = (stacks: Stack[]): string[] => unique(stacks.flatMap(({ code }) => code?.path ?? []))
  const wanted = new Set(pathsOf(folders))
  const aboveOthers = new Set(
    pathsOf(inRepo)
      .filter((path) => !wanted.has(path))
      .flatMap(ancestry),
  )
  const widest = (path: string): string => ancestry(path).findLast((folder) => !aboveOthers.has(folder)) ?? path
  return [...groupBy(wanted, widest)].flatMap(([folder, paths]) => {
    if (paths.length === 1) return paths
    return folder === '.' ? '**' : `${folder}/**`
  })
}
