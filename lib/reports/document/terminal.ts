import picocolors from 'picocolors'
import { formatNumber } from '@/lib/common/text'
import type { Severity, Verdict } from '@/lib/upgrades/verdicts'
import { barsAsTable, type Block, type Inline, isNumeric, type Span, type Table, textOf, visible } from './model'

const WIDTH = 110
const BAR_WIDTH = 16
const GAP = '  '
const MIN_LAST_COLUMN = 30

type Colours = ReturnType<typeof picocolors.createColors>
type Style = Exclude<keyof Colours, 'isColorSupported'>

const STATUS_STYLES: Record<Verdict | Severity, Style> = {
  blocked: 'red',
  blocker: 'red',
  'needs-work': 'yellow',
  warning: 'yellow',
  unverified: 'magenta',
  gap: 'magenta',
  ready: 'blue',
  done: 'green',
  note: 'dim',
}

export function printTerminal(blocks: readonly Block[], colour: boolean): string {
  return `${new Printer(picocolors.createColors(colour)).blocks(blocks, WIDTH).join('\n')}\n`
}

/** Breaks between words, and never inside a name. */
function wrap(text: Inline, width: number, widthOf: (text: Inline) => number): Inline[] {
  const words: Span[][] = [[]]
  for (const span of text) {
    const pieces = typeof span === 'string' ? span.split(' ') : [span]
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) words.push([])
      words.at(-1)?.push(piece)
    }
  }
  const lines: Span[][] = []
  for (const word of words) {
    const line = lines.at(-1)
    if (line && widthOf(line) + 1 + widthOf(word) <= width) line.push(' ', ...word)
    else lines.push(word)
  }
  return lines
}

class Printer {
  constructor(private readonly colours: Colours) {}

  blocks(blocks: readonly Block[], width: number, separator: string[] = ['']): string[] {
    const printed = blocks.map((block) => this.block(block, width)).filter((lines) => lines.length > 0)
    return printed.flatMap((lines, index) => (index === 0 ? lines : [...separator, ...lines]))
  }

  private block(block: Block, width: number): string[] {
    const { bold, dim, yellow } = this.colours
    switch (block.kind) {
      case 'heading': {
        const title = bold(this.line(block.text))
        return block.level > 2
          ? [title]
          : [title, dim((block.level === 1 ? '=' : '-').repeat(Math.min(width, this.widthOf(block.text))))]
      }
      case 'paragraph':
        return this.lines(block.text, width).map((line) =>
          block.tone ? { aside: dim, alert: yellow }[block.tone](line) : line,
        )
      case 'list':
        return block.items.flatMap(({ text, blocks = [] }, index) => {
          const marker = block.ordered ? `${index + 1}. ` : '- '
          const inner = width - marker.length
          const lines = [...this.lines(text, inner), ...this.blocks(blocks, inner, [])]
          return lines.map((line, row) => (row === 0 ? marker : ' '.repeat(marker.length)) + line)
        })
      case 'listing':
        return block.lines.map((line) => `    ${visible(line)}`)
      case 'table':
        return this.table(block, width)
      case 'bars':
        return this.table(barsAsTable(block, BAR_WIDTH), width)
      case 'details':
        return [dim(`${visible(block.summary)}: see --format md.`)]
      case 'figure':
        return []
    }
  }

  /** The last column wraps in the room that the others leave, and these share the rest if they must. */
  private table(table: Table, width: number): string[] {
    const rows: Inline[][] = [
      table.columns.map((title) => [title]),
      ...table.rows.map((cells) => cells.map((cell) => (typeof cell === 'number' ? [formatNumber(cell)] : cell))),
    ]
    const last = table.columns.length - 1
    const wrapped = rows.map((cells) => cells.slice(0, last).map((cell) => wrap(cell, width / 2, this.widthOf)))
    const widths = table.columns
      .slice(0, last)
      .map((_, column) =>
        wrapped.reduce((most, cells) => Math.max(most, ...(cells[column] ?? []).map(this.widthOf)), 0),
      )
    const room = Math.max(MIN_LAST_COLUMN, width - widths.reduce((sum, one) => sum + one + GAP.length, 0))
    return rows.flatMap((row, index) => {
      const cells = [...(wrapped[index] ?? []), wrap(row[last] ?? [], room, this.widthOf)]
      const height = Math.max(...cells.map((lines) => lines.length))
      return Array.from({ length: height }, (_, depth) => {
        const padded = cells.map((lines, column) => {
          const text = lines[depth] ?? []
          const padding = ' '.repeat(
            Math.max(0, (widths[column] ?? table.columns[column]?.length ?? 0) - this.widthOf(text)),
          )
          return isNumeric(table, column) ? padding + this.line(text) : this.line(text) + padding
        })
        const line = padded.join(GAP).trimEnd()
        return index === 0 ? this.colours.dim(line) : line
      })
    })
  }

  private lines(text: Inline, width: number): string[] {
    return wrap(text, width, this.widthOf).map((line) => this.line(line))
  }

  private line(text: Inline): string {
    return text
      .map((span) => {
        if (typeof span === 'string') return textOf(span)
        const style = span.kind === 'status' ? STATUS_STYLES[span.text] : span.kind === 'code' ? 'cyan' : 'bold'
        return this.colours[style](this.unstyled(span))
      })
      .join('')
  }

  private unstyled(span: Span): string {
    // Without colour, nothing else would show where a command ends.
    const needsMarks =
      typeof span !== 'string' && span.kind === 'code' && span.text.includes(' ') && !this.colours.isColorSupported
    return needsMarks ? `\`${textOf(span)}\`` : textOf(span)
  }

  private readonly widthOf = (text: Inline): number => text.reduce((sum, span) => sum + this.unstyled(span).length, 0)
}
