import { formatNumber } from '@/lib/common/text'
import type { Severity, Verdict } from '@/lib/upgrades/verdicts'
import type { Block, Inline, Language, ListItem, OnPaper, Span, Table } from './model'

type Part = Span | Inline | false | null | undefined

/** A backtick in the middle of a word is part of a name, and neither opens nor closes. */
const BETWEEN_BACKTICKS = /(?<=^|[\s("])`(.{1,2000}?)`(?=$|[\s.,;:)"’])/s

export function code(text: string, href?: string | null): Span {
  return { kind: 'code', text, href }
}

export function strong(text: string): Span {
  return { kind: 'strong', text }
}

export function status(text: Verdict | Severity): Span {
  return { kind: 'status', text }
}

export function inline(...parts: Part[]): Inline {
  return parts.flatMap((part) => part || [])
}

/** A message in which code and names stand between backticks. */
export function prose(text: string): Inline {
  return inline(...text.split(BETWEEN_BACKTICKS).map((piece, index) => (index % 2 === 1 ? code(piece) : piece)))
}

/** "a, b and c", or "a, b and 12 more" past the limit. */
export function names(all: readonly string[], limit = Infinity): Inline {
  const shown: Span[] = all.slice(0, all.length > limit + 1 ? limit : undefined).map((name) => code(name))
  if (shown.length < all.length) shown.push(`${formatNumber(all.length - shown.length)} more`)
  return shown.flatMap((span, index) => (index === 0 ? [span] : [index < shown.length - 1 ? ', ' : ' and ', span]))
}

export function heading(level: 1 | 2 | 3 | 4, ...parts: Part[]): Block {
  return { kind: 'heading', level, text: inline(...parts) }
}

export function paragraph(...parts: Part[]): Block {
  return { kind: 'paragraph', text: inline(...parts) }
}

export function aside(...parts: Part[]): Block {
  return { kind: 'paragraph', tone: 'aside', text: inline(...parts) }
}

export function alert(...parts: Part[]): Block {
  return { kind: 'paragraph', tone: 'alert', text: inline(...parts) }
}

export function item(...parts: Part[]): ListItem {
  return { text: inline(...parts) }
}

// The builders below give nothing for no content, so that a section need not ask first.

export function list(items: ListItem[], ordered = false): Block[] {
  return items.length > 0 ? [{ kind: 'list', ordered, items }] : []
}

export function table(columns: string[], rows: Table['rows']): Block[] {
  return rows.length > 0 ? [{ kind: 'table', columns, rows }] : []
}

export function listing(language: Language, lines: string[]): Block[] {
  return lines.length > 0 ? [{ kind: 'listing', language, lines }] : []
}

export function details(summary: string, blocks: Block[], onPaper: OnPaper = 'titled'): Block[] {
  return blocks.length > 0 ? [{ kind: 'details', summary, blocks, onPaper }] : []
}

export function titled(title: Block, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [title, ...blocks] : []
}

/** Says how many entries a limit left out, and where they can be had. */
export function leftOut(total: number, limit: number, where: string): Block[] {
  return total > limit ? [aside(prose(`And ${formatNumber(total - limit)} more: ${where}.`))] : []
}

export interface Limits {
  shown: number
  /** How many more are there to unfold. */
  folded: number
  /** Where the rest can be had. */
  rest: string
}

/** The first few entries, then some more folded away, then a count of the rest. */
export function abridged<Entry>(entries: readonly Entry[], limits: Limits, print: (some: Entry[]) => Block[]): Block[] {
  // Folding one entry away would save nothing.
  const shown = entries.length === limits.shown + 1 ? entries.length : limits.shown
  const limit = shown + limits.folded
  const folded = entries.slice(shown, limit)
  const rest = leftOut(entries.length, limit, limits.rest)
  return [
    ...print(entries.slice(0, shown)),
    ...(folded.length > 0
      ? details(`${formatNumber(entries.length - shown)} more`, [...print(folded), ...rest], 'continued')
      : rest),
  ]
}
