import type { StackFacts } from '@/lib/analysis/stack-facts'
import { escapeRegExp } from '@/lib/common/text'
import { keyOfCode } from '@/lib/fleet/change'
import { inRepo } from '@/lib/fleet/evidence'
import type { Evidence, FileEvidence } from '@/lib/fleet/model'
import type { GateScope } from './scope'

/** What tells the line behind a fault from the other lines of a change. */
export interface Clues {
  /** Of either revision. The changes of the first are tried first. */
  stacks: (StackFacts | null)[]
  evidence?: readonly Evidence[]
  /** A line that has all the words of one entry is likely the cause. */
  words?: string[][]
}

export function inLiveRepos(evidence: readonly Evidence[]): FileEvidence[] {
  return evidence.flatMap((each) => (each.kind === 'file' && !each.module ? each : []))
}

/** The changed line that most likely causes a fault. With no such line, its evidence. */
export function placeOf({ change }: GateScope, { stacks, evidence = [], words = [] }: Clues): FileEvidence | null {
  const codes = stacks.flatMap((facts) => facts?.stack.code ?? [])
  const known = inLiveRepos(evidence)
  const lines = codes.flatMap((code) => {
    const repo = change?.repos.find(({ name }) => name === code.repo)
    const files = change?.touched.get(keyOfCode(code)) ?? []
    return files.flatMap((file) =>
      repo?.files.has(file) ? repo.linesOf(file).map((changed) => ({ ...changed, repo: code.repo, file })) : [],
    )
  })
  const isIn = (place: FileEvidence, { repo, file }: (typeof lines)[number]): boolean =>
    place.repo === repo && place.file === file
  const patterns = words.map((all) => all.map((word) => new RegExp(`(?<![\\w-])${escapeRegExp(word)}(?![\\w-])`)))
  const written = lines.filter(({ text }) => !/^\s*(#|\/\/|$)/.test(text))
  const found =
    written.find((changed) => known.some((place) => isIn(place, changed) && place.line === changed.line)) ??
    patterns.map((all) => written.find(({ text }) => all.every((pattern) => pattern.test(text)))).find(Boolean) ??
    written.find((changed) => known.some((place) => isIn(place, changed) && place.line <= changed.line)) ??
    written[0] ??
    lines[0]
  if (found) return inRepo(found.repo, found)
  return known[0] ?? (codes[0] ? inRepo(codes[0].repo, codes[0].source ?? codes[0].backend) : null)
}

/** The names that a message quotes. */
export function namesIn(message: string): string[] {
  return [...message.matchAll(/`([^`]+)`|"([^"]+)"/g)].map(([, code, text]) => code ?? text ?? '')
}
