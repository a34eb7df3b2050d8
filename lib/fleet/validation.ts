import * as z from 'zod'
import { UserError } from '@/lib/common/errors'

const name = z.string().max(1000)

const diagnostic = z.object({
  summary: name.nullable().describe('Null unless it is one of Terraform’s own fixed summaries'),
  address: name.nullable(),
  at: z
    .object({
      module: z.object({ repo: name, ref: name.nullable() }).nullable().describe('Null for the stack’s own repo'),
      file: name,
      line: z.int().positive(),
    })
    .nullable(),
})

/** Why a run says nothing about the code. Evidence holds only the key. */
export const INCONCLUSIVE = {
  download: 'a provider or module could not be installed',
  plugin: 'a provider could not be started',
  environment: 'the code needs a file, variable or provider setting that only its real runs have',
  unread: 'some of its code could not be read',
  timeout: 'the time limit was reached',
  binary: 'the binary gave no answer that tfleet understands',
} as const

export type InconclusiveReason = keyof typeof INCONCLUSIVE

const validation = z.object({
  stack: name.describe('Its id'),
  path: name,
  target: name,
  binary: name.describe('The release that ran, such as 1.9.8 or tofu-1.9.1'),
  code: name.describe('A digest of the code as it is in the repos'),
  changes: name.describe('A digest of the module tags that were put in'),
  verifiedAt: z.iso.datetime(),
  result: z.enum(['passed', 'refused', 'inconclusive']),
  reason: z.enum(Object.keys(INCONCLUSIVE) as InconclusiveReason[]).nullable(),
  diagnostics: z.array(diagnostic),
})

const evidenceFileSchema = z.object({
  schemaVersion: z.literal(1),
  kind: z.literal('tfleet-evidence'),
  results: z.array(validation),
})

/** What `tfleet verify` found for one stack, target and state of the code. */
export type Validation = z.output<typeof validation>
export type Diagnostic = z.output<typeof diagnostic>
export type EvidenceFile = z.output<typeof evidenceFileSchema>

export function evidenceJsonSchema(): Record<string, unknown> {
  return { title: 'tfleet evidence', ...z.toJSONSchema(evidenceFileSchema, { io: 'input' }) }
}

export function parseEvidence(file: string, text: string): Validation[] {
  const refuse = (cause: string): never => {
    throw new UserError(`${file} is not evidence that \`tfleet verify\` wrote: ${cause}.`)
  }
  if (text.includes('\0')) refuse('it is not UTF-8 text; if it is UTF-16, save it as UTF-8')
  let data: unknown
  try {
    data = JSON.parse(text)
  } catch {
    refuse(text.trim() === '' ? 'it is empty' : 'it is not JSON')
  }
  const parsed = evidenceFileSchema.safeParse(data)
  if (parsed.success) return parsed.data.results
  return refuse(`its field "${parsed.error.issues[0]?.path.join('.') || 'schemaVersion'}" is missing or wrong`)
}
