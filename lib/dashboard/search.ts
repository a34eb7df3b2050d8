import { cached } from '@/lib/common/collections'
import { locationUrl } from '@/lib/terraform/state/location'
import type { Assessment, StackAssessment } from '@/lib/upgrades'
import type { Verdict } from '@/lib/upgrades/verdicts'

const MOST_MATCHES = 10

export interface SearchResult {
  total: number
  stacks: { id: string; name: string; version: string | null; verdict: Verdict }[]
}

interface Entry {
  stack: StackAssessment
  name: string
  everything: string
}

const indexes = new WeakMap<Assessment, Entry[]>()

function entryOf(stack: StackAssessment): Entry {
  const { id, name, code, location } = stack.facts.stack
  const labels = [name, id, code && `${code.repo}/${code.path}`, location && locationUrl(location)]
  return { stack, name: name.toLowerCase(), everything: labels.filter(Boolean).join('\n').toLowerCase() }
}

/** The stacks that hold every word. Matches in the name come first, and among them the shortest names. */
export function searchStacks(assessment: Assessment, query: string): SearchResult {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  const matches = cached(indexes, assessment, () => assessment.stacks.map(entryOf))
    .filter(({ everything }) => words.every((word) => everything.includes(word)))
    .map(({ stack, name }) => ({ stack, inName: words.every((word) => name.includes(word)), length: name.length }))
  if (words.length > 0) matches.sort((a, b) => Number(b.inName) - Number(a.inName) || a.length - b.length)
  return {
    total: matches.length,
    stacks: matches.slice(0, MOST_MATCHES).map(({ stack: { facts, current, verdict } }) => ({
      id: facts.id,
      name: facts.name,
      version: current,
      verdict,
    })),
  }
}
