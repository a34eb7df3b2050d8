import { UserError } from '@/lib/common/errors'
import { listOf } from '@/lib/common/text'

export const REPORT_FORMATS = ['text', 'md', 'html', 'csv', 'json', 'svg', 'dot', 'mermaid', 'notice'] as const

export type ReportFormat = (typeof REPORT_FORMATS)[number]

export interface FormatDetails {
  label: string
  description: string
  extension: string
  mediaType: string
}

export const FORMAT_DETAILS: Record<ReportFormat, FormatDetails> = {
  text: { label: 'Plain text', description: 'A summary for the terminal', extension: 'txt', mediaType: 'text/plain' },
  md: {
    label: 'Markdown runbook',
    description: 'For a pull request or a wiki',
    extension: 'md',
    mediaType: 'text/markdown',
  },
  html: {
    label: 'HTML report',
    description: 'One file with charts, to send or print',
    extension: 'html',
    mediaType: 'text/html',
  },
  csv: { label: 'CSV', description: 'One row per stack, for a spreadsheet', extension: 'csv', mediaType: 'text/csv' },
  json: {
    label: 'JSON',
    description: 'Stacks, edges and plan, for scripts',
    extension: 'json',
    mediaType: 'application/json',
  },
  svg: {
    label: 'Graph as SVG',
    description: 'An image of the dependency graph',
    extension: 'svg',
    mediaType: 'image/svg+xml',
  },
  dot: { label: 'Graph as DOT', description: 'For Graphviz', extension: 'dot', mediaType: 'text/vnd.graphviz' },
  mermaid: { label: 'Graph as Mermaid', description: 'For a Markdown page', extension: 'mmd', mediaType: 'text/plain' },
  notice: {
    label: 'Notice for outside readers',
    description: 'Which states change, and the versions that can still read them',
    extension: 'md',
    mediaType: 'text/markdown',
  },
}

export function parseFormat(text: string): ReportFormat {
  const format = REPORT_FORMATS.find((candidate) => candidate === text)
  if (!format)
    throw new UserError(`"${text}" is not a report format. The formats are ${listOf(REPORT_FORMATS, Infinity)}.`)
  return format
}
