import { filterStacks } from '@/lib/reports/filter'
import type { Assessment } from '@/lib/upgrades'
import type { Verdict } from '@/lib/upgrades/verdicts'

const MOST_MATCHES = 10

export interface SearchResult {
  total: number
  stacks: { id: string; name: string; version: string | null; verdict: Verdict }[]
}

/** The stacks that the filter `q` selects. Matches in the name come first, and among them the shortest names. */
export function searchStacks(assessment: Assessment, query: string): SearchResult {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  const matches = filterStacks(assessment, words.length > 0 ? { q: [query] } : {}).map((stack) => {
    const name = stack.facts.name.toLowerCase()
    return { stack, inName: words.every((word) => name.includes(word)), length: name.length }
  })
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
