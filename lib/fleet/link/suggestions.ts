import { append, cached, groupBy } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { ancestry } from '@/lib/terraform/file-tree'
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
  for (const stack of stacks.filter(({ missingState }) => missingState === 'unresolved' || missingState === 'absent')) {
    const folders = stack.code?.path.split('/') ?? []
    folders.forEach((_, index) =>
      append(byTail, folders.slice(index).join('/'), {
        stack,
        placeholder: index === 0 ? '{path}' : `{path:${index + 1}}`,
      }),
    )
  }
  if (byTail.size === 0) return []

  const byTemplate = new Map<string, Match[]>()
  for (const state of stacks) {
    if (state.code || !state.location) continue
    const { bucket, key } = state.location
    for (const { before, middle, after } of splitsOf(key)) {
      const namesakes = byTail.get(middle) ?? []
      for (const { stack, placeholder } of namesakes.length > MAX_NAMESAKES ? [] : namesakes) {
        const backend = stack.code?.backend
        if (backend?.kind === 'unresolved' && !couldName(backend, state.location)) continue
        append(byTemplate, JSON.stringify([stack.code?.repo, bucket, before + placeholder + after]), {
          code: stack,
          state,
        })
      }
    }
  }
  return bestTemplates(byTemplate)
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

function bestTemplates(byTemplate: Map<string, Match[]>): Problem[] {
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
    const [repo, bucket, key] = JSON.parse(template) as [string, string, string]
    suggestions.push({
      kind: 'suggestion',
      subject: `${repo}: s3://${bucket}/${key}`,
      message: `${plural(matches.length, 'folder')} without state and as many states without code fit the pattern s3://${bucket}/${key}.`,
      remedy: `If that is how they belong together, add these lines to the entry of ${repo} under \`repos\` in tfleet.yaml.`,
      stacks: matches.map(({ code }) => code.id),
      evidence: null,
      snippet: stringify({
        paths: [{ match: globFor(matches.map(({ code }) => code.code?.path ?? '')), backend: { bucket, key } }],
      }),
    })
  }
  return suggestions
}

function globFor(paths: string[]): string {
  const [first = ''] = paths
  const common = ancestry(first).find((folder) =>
    paths.every((path) => path === folder || path.startsWith(`${folder}/`)),
  )
  if (common === undefined || common === '.') return '**'
  return paths.length === 1 ? first : `${common}/**`
}
