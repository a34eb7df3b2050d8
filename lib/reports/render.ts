import { FORMAT_DETAILS, type ReportFormat } from './formats'
import { type ReportRequest, Scope } from './scope'

export type { ReportRequest }

export interface RenderedReport {
  body: string
  contentType: string
  /** Only lower-case letters, digits, dots and dashes, so it is safe in a header and as a path. */
  fileName: string
}

type Renderer = (scope: Scope, colour: boolean) => string

/** Each is loaded when it is first asked for, so that one format does not pay for the others. */
const RENDERERS: Record<ReportFormat, () => Promise<Renderer>> = {
  text: async () => (await import('./text')).textReport,
  md: async () => (await import('./runbook')).markdownReport,
  html: async () => (await import('./runbook')).htmlReport,
  csv: async () => (await import('./csv')).csvReport,
  svg: async () => (await import('./graph')).svgReport,
  dot: async () => (await import('./graph')).dotReport,
  mermaid: async () => (await import('./graph')).mermaidReport,
  notice: async () => (await import('./notice')).noticeReport,
  json: async () => (await import('./json')).jsonReport,
}

/** Throws a `UserError` for a stack or wave that does not exist, or a migration to another target. */
export async function renderReport(format: ReportFormat, request: ReportRequest): Promise<RenderedReport> {
  const scope = new Scope(format === 'md' || format === 'html' ? request : { ...request, docs: undefined })
  const render = await RENDERERS[format]()
  const { mediaType, extension } = FORMAT_DETAILS[format]
  return {
    body: render(scope, request.colour ?? false),
    contentType: `${mediaType}; charset=utf-8`,
    fileName: `${fileStem(format, scope)}.${extension}`,
  }
}

function fileStem(format: ReportFormat, { isSample, target, description, migration }: Scope): string {
  const saved = migration && `migration ${migration.name}`
  const words = [
    'tfleet',
    isSample && 'sample',
    format === 'notice' && 'notice',
    target,
    saved,
    description.slice(0, 60),
  ]
  return words
    .filter(Boolean)
    .join('-')
    .toLowerCase()
    .replace(/[^a-z\d.]+/g, '-')
    .replace(/[-.]+$/, '')
}
