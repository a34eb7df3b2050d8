import escapeHtml from 'escape-html'
import { formatNumber } from '@/lib/common/text'
import { type Bars, type Block, type Inline, isNumeric, type Span, type Table, textOf, visible } from './model'
import { STYLESHEET } from './stylesheet'

/** Should the escaping ever fail, the browser still runs and loads nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"

/** One page with no script and nothing to load. Each second-level heading starts a section. */
export function printHtml(blocks: readonly Block[]): string {
  const sections: Block[][] = [[]]
  for (const block of blocks) {
    if (block.kind === 'heading' && block.level === 2) sections.push([])
    sections.at(-1)?.push(block)
  }
  const [opening = [], ...rest] = sections
  const links = rest.map((section) => `<a href="#${anchorOf(section)}">${titleOf(section)}</a>`)
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>${titleOf(opening)}</title>
<style>${STYLESHEET}</style>
</head>
<body>
<nav aria-label="Contents"><strong>tfleet</strong>${links.join('')}</nav>
<main>
<header>${printBlocks(opening)}</header>
${rest.map((section) => `<section id="${anchorOf(section)}">${printBlocks(section)}</section>`).join('\n')}
</main>
</body>
</html>
`
}

function titleOf([first]: Block[]): string {
  return first?.kind === 'heading' ? escapeHtml(first.text.map(textOf).join('')) : ''
}

function anchorOf(section: Block[]): string {
  return titleOf(section)
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
}

function printBlocks(blocks: readonly Block[]): string {
  return blocks.map(printBlock).join('\n')
}

function printBlock(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `<h${block.level}${block.anchor ? ` id="${escapeHtml(block.anchor)}"` : ''}>${printInline(block.text)}</h${block.level}>`
    case 'paragraph':
      return `<p${block.tone ? ` class="${block.tone}"` : ''}>${printInline(block.text)}</p>`
    case 'list': {
      const tag = block.ordered ? 'ol' : 'ul'
      const items = block.items.map(({ text, blocks = [] }) => `<li>${printInline(text)}${printBlocks(blocks)}</li>`)
      return `<${tag}>${items.join('\n')}</${tag}>`
    }
    case 'listing':
      return `<pre>${escapeHtml(block.lines.map(visible).join('\n'))}</pre>`
    case 'details':
      return `<details class="${block.onPaper}"><summary>${printSpan(block.summary)}</summary>${printBlocks(block.blocks)}</details>`
    case 'table':
      return printTable(block)
    case 'bars':
      return printBars(block)
    case 'figure':
      return `<figure>${block.svg()}</figure>`
  }
}

function printTable(table: Table): string {
  const titles = table.columns.map(
    (title, column) => `<th${isNumeric(table, column) ? ' class="number"' : ''}>${printSpan(title)}</th>`,
  )
  const cell = (content: Inline | number): string =>
    typeof content === 'number'
      ? `<td class="number">${formatNumber(content)}</td>`
      : `<td>${printInline(content)}</td>`
  const rows = table.rows.map((cells) => `<tr>${cells.map(cell).join('')}</tr>`)
  return `<table><thead><tr>${titles.join('')}</tr></thead><tbody>\n${rows.join('\n')}</tbody></table>`
}

function printBars({ columns: [label = '', count = '', note], bars }: Bars): string {
  const most = Math.max(1, ...bars.map((bar) => bar.count))
  const rows = bars.map((bar) => {
    const status = typeof bar.label !== 'string' && bar.label.kind === 'status' ? ` ${bar.label.text}` : ''
    const style = `width:${((bar.count / most) * 100).toFixed(1)}%${bar.colour ? `;background:${bar.colour}` : ''}`
    const drawn = bar.count > 0 ? `<span class="bar${status}" style="${escapeHtml(style)}"></span>` : ''
    const remark = note ? `<td class="aside">${printSpan(bar.note ?? '')}</td>` : ''
    return `<tr><th scope="row">${printSpan(bar.label)}</th><td class="number">${formatNumber(bar.count)}</td><td class="track">${drawn}</td>${remark}</tr>`
  })
  const titles = `<th>${printSpan(label)}</th><th class="number">${printSpan(count)}</th><td></td>${note ? `<th>${printSpan(note)}</th>` : ''}`
  return `<table class="chart"><thead><tr>${titles}</tr></thead><tbody>\n${rows.join('\n')}</tbody></table>`
}

function printInline(text: Inline): string {
  return text.map(printSpan).join('')
}

function printSpan(span: Span): string {
  const text = escapeHtml(textOf(span))
  if (typeof span === 'string') return text
  if (span.kind === 'link') return `<a href="#${escapeHtml(span.anchor)}">${text}</a>`
  if (span.kind === 'strong') return `<strong>${text}</strong>`
  if (span.kind === 'status') return `<span class="status ${span.text}">${text}</span>`
  return span.href ? `<a href="${escapeHtml(span.href)}"><code>${text}</code></a>` : `<code>${text}</code>`
}
