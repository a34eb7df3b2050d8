import escapeHtml from 'escape-html'
import { formatNumber } from '@/lib/common/text'
import {
  barsAsTable,
  type Block,
  type Inline,
  isNumeric,
  type ListItem,
  type Span,
  type Table,
  textOf,
  visible,
} from './model'

const BAR_WIDTH = 12
/** Markup, math, entities, and what GitHub would turn into a link. An underscore inside a word means nothing. */
const SPECIAL = /[\\`*[\]<~$&#]|(?<![a-z\d])_|_(?![a-z\d])|(?<=https?|ftp):(?=\/\/)|(?<=www)\./gi
const BLOCK_START = /^(\d+(?=[.)](?:\s|$)))?([-+=>.)])/

/** GitHub's flavour. */
export function printMarkdown(blocks: readonly Block[]): string {
  return `${printBlocks(blocks)}\n`
}

function printBlocks(blocks: readonly Block[]): string {
  return blocks.map(printBlock).filter(Boolean).join('\n\n')
}

function printBlock(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `${'#'.repeat(block.level)} ${printInline(block.text)}`
    case 'paragraph':
      return `${block.tone === 'alert' ? '> ' : ''}${printLine(block.text)}`
    case 'list':
      return printList(block.items, block.ordered ?? false)
    case 'listing':
      return fenced(block.language, block.lines.map(visible).join('\n'))
    case 'details':
      return `<details>\n<summary>${escapeHtml(visible(block.summary))}</summary>\n\n${printBlocks(block.blocks)}\n\n</details>`
    case 'table':
      return printTable(block)
    case 'bars':
      return printTable(barsAsTable(block, BAR_WIDTH))
    case 'figure':
      return fenced('mermaid', block.mermaid()?.trimEnd() ?? '')
  }
}

function fenced(language: string, text: string): string {
  const fence = backticksBeyond(text, 3)
  return text && `${fence}${language}\n${text}\n${fence}`
}

function printList(items: ListItem[], ordered: boolean): string {
  const printed = items.map(({ text, blocks = [] }, index) => {
    const marker = ordered ? `${index + 1}. ` : '- '
    const body = [printLine(text), printBlocks(blocks)].filter(Boolean).join(blocks[0]?.kind === 'list' ? '\n' : '\n\n')
    return marker + body.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`)
  })
  return printed.join(printed.some((text) => text.includes('\n\n')) ? '\n\n' : '\n')
}

function printTable(table: Table): string {
  const row = (cells: string[]): string => `| ${cells.join(' | ')} |`
  return [
    row(table.columns.map((title) => printInline([title]))),
    row(table.columns.map((_, column) => (isNumeric(table, column) ? '---:' : '---'))),
    ...table.rows.map((cells) =>
      row(cells.map((cell) => (typeof cell === 'number' ? formatNumber(cell) : printInline(cell)))),
    ),
  ].join('\n')
}

function printLine(text: Inline): string {
  return printInline(text).trim().replace(BLOCK_START, '$1\\$2')
}

function printInline(text: Inline): string {
  return text.map(printSpan).join('')
}

function printSpan(span: Span): string {
  const text = textOf(span)
  if (typeof span === 'string') return escape(text)
  if (span.kind === 'link') return `[${escape(text)}](#${span.anchor})`
  if (span.kind !== 'code') return `**${escape(text)}**`
  const destination = span.href?.replace(
    /[()<>|\\\s]/g,
    (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  )
  return destination ? `[${printCode(text)}](${destination})` : printCode(text)
}

function printCode(text: string): string {
  // Renderers disagree on how a pipe is escaped between backticks in a table.
  if (text === '' || text.includes('|')) return `<code>${escape(text)}</code>`
  const fence = backticksBeyond(text, 1)
  const padding = /^[` ]|[` ]$/.test(text) ? ' ' : ''
  return fence + padding + text + padding + fence
}

function escape(text: string): string {
  return text.replace(SPECIAL, '\\$&').replaceAll('|', '&#124;')
}

function backticksBeyond(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least))
}
