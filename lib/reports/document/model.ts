import type { Severity, Verdict } from '@/lib/upgrades/verdicts'

// A report is built once, as these blocks, and printed as Markdown, HTML or terminal text. Blocks hold raw text and
// no markup, and only a printer escapes, so a name cannot reach any format unescaped.

export type Span =
  | string
  | { kind: 'code'; text: string; href?: string | null }
  /** To the heading of the same report that has this anchor. */
  | { kind: 'link'; text: string; anchor: string }
  | { kind: 'strong'; text: string }
  | { kind: 'status'; text: Verdict | Severity }

export type Inline = readonly Span[]

export interface ListItem {
  text: Inline
  blocks?: Block[]
}

export interface Bar {
  label: Span
  count: number
  /** A CSS colour. A bar with a status for its label takes that status's colour. */
  colour?: string
  note?: string
}

export interface Table {
  kind: 'table'
  columns: string[]
  /** A column of numbers is set to the right. */
  rows: (Inline | number)[][]
}

export interface Bars {
  kind: 'bars'
  /** The titles of the label's column, the count's and, if the bars have notes, theirs. */
  columns: string[]
  bars: Bar[]
}

export type Language = 'text' | 'sh' | 'diff' | 'hcl' | 'yaml'

/** What becomes of folded blocks in print. Those that continue what stands above need no title there. */
export type OnPaper = 'titled' | 'continued' | 'left-out'

export type Block =
  /** `anchor` is set on a heading that links lead to. It must be the one that GitHub derives from the text. */
  | { kind: 'heading'; level: 1 | 2 | 3 | 4; text: Inline; anchor?: string }
  | { kind: 'paragraph'; text: Inline; tone?: 'aside' | 'alert' }
  | { kind: 'list'; ordered?: boolean; items: ListItem[] }
  | { kind: 'listing'; language: Language; lines: string[] }
  /** Folded away where the format can. The terminal only names it. */
  | { kind: 'details'; summary: string; blocks: Block[]; onPaper: OnPaper }
  /** Markup from tfleet's own graph writers, made only when a printer asks. Null where it would not be legible. */
  | { kind: 'figure'; svg(): string; mermaid(): string | null }
  | Table
  | Bars

const INVISIBLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu
const NAMED_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

/** Spells out what would break a line, steer a terminal or reorder the text around it. */
export function visible(text: string): string {
  return text.replace(
    INVISIBLE,
    (character) => NAMED_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

export function textOf(span: Span): string {
  return visible(typeof span === 'string' ? span : span.text)
}

export function isNumeric({ rows }: Table, column: number): boolean {
  return typeof rows[0]?.[column] === 'number'
}

/** For formats that draw with characters. Any count above zero shows. */
export function barsAsTable({ columns: [label = '', count = '', ...note], bars }: Bars, width: number): Table {
  const most = Math.max(1, ...bars.map((bar) => bar.count))
  return {
    kind: 'table',
    columns: [label, count, '', ...note],
    rows: bars.map((bar) => [
      [bar.label],
      bar.count,
      ['█'.repeat(Math.ceil((bar.count / most) * width))],
      ...note.map(() => [bar.note ?? '']),
    ]),
  }
}
