import { parsers as htmlParsers } from 'prettier/plugins/html'
import { parsers as markdownParsers } from 'prettier/plugins/markdown'
import type { ReportFormat } from '@/lib/reports/formats'
import { renderReport, type ReportRequest } from '@/lib/reports/render'

/** What the two parsers' nodes have in common. */
export interface ParsedNode {
  type?: string
  kind?: string
  name?: string
  value?: string
  url?: string
  lang?: string
  attrs?: { name: string; value: string | null }[]
  children?: ParsedNode[]
}

export async function render(format: ReportFormat, request: ReportRequest): Promise<string> {
  return (await renderReport(format, request)).body
}

function flatten(node: ParsedNode): ParsedNode[] {
  return [node, ...(node.children ?? []).flatMap(flatten)]
}

export async function markdownNodes(text: string): Promise<ParsedNode[]> {
  return flatten(await markdownParsers.markdown.parse(text, {} as never))
}

/** Throws on markup that is not well formed. */
export async function htmlElements(text: string): Promise<ParsedNode[]> {
  return flatten(await htmlParsers.html.parse(text, {} as never)).filter(({ attrs }) => attrs)
}

/** From a second-level heading to the next. */
export function section(markdown: string, title: string): string {
  return markdown.split(/^## /m).find((part) => part.startsWith(`${title}\n`)) ?? ''
}

/** What a reader sees before unfolding anything. */
export function unfolded(markdown: string): string {
  return markdown.replace(/<details>[^]*?<\/details>/g, '')
}

/** Undoes a terminal's line wrapping. */
export function unwrapped(text: string): string {
  return text.replace(/\s+/g, ' ')
}
