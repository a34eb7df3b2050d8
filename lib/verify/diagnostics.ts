import * as z from 'zod'
import type { InconclusiveReason } from '@/lib/fleet/validation'

/** An error as the binary gave it. Its text can hold values, so it goes to the terminal and nowhere else. */
export interface BinaryError {
  summary: string
  detail: string
  /** Relative to the folder in which the binary ran. */
  file: string | null
  line: number
}

const validateOutput = z.object({
  valid: z.boolean(),
  diagnostics: z
    .array(
      z.object({
        severity: z.string(),
        summary: z.string().default(''),
        detail: z.string().default(''),
        range: z.object({ filename: z.string(), start: z.object({ line: z.int() }) }).optional(),
      }),
    )
    .default([]),
})

/** What `validate -json` printed. Null if that is something else, as after a crash. */
export function parseValidateOutput(text: string): { isValid: boolean; errors: BinaryError[] } | null {
  try {
    const { valid, diagnostics } = validateOutput.parse(JSON.parse(text))
    const errors = diagnostics
      .filter(({ severity }) => severity === 'error')
      .map(({ summary, detail, range }) => ({
        summary,
        detail,
        file: range?.filename ?? null,
        line: range?.start.line ?? 0,
      }))
    return { isValid: valid, errors }
  } catch {
    return null
  }
}

/** The errors in what `init -no-color` printed. Only recent releases can give JSON there. */
export function parseInitErrors(text: string): BinaryError[] {
  return text.split(/^(?=Error: |Warning: )/m).flatMap((block) => {
    const [, summary, rest = ''] = /^Error: (.*)([^]*)/.exec(block) ?? []
    const [snippet = '', file, line] = /^ +on (.+?) line (\d+)\b.*(?:\n.+)*/m.exec(rest) ?? []
    const detail = rest.replace(snippet, '').trim()
    return summary ? [{ summary: summary.trim(), detail, file: file ?? null, line: Number(line ?? 0) }] : []
  })
}

const DOWNLOAD =
  /^(Failed to (download|install|query|retrieve|resolve|validate installed)|Error (accessing|downloading|installing)|Module (not|has no versions)|Unresolvable module|Invalid response from remote|Missing required provider|Could not (satisfy|download)|Provider dependency changes)/
const PLUGIN = /^(Failed to (load plugin|instantiate provider)|Could not load plugin|Plugin |Request cancelled)/i
const ENVIRONMENT =
  /^(No value for required variable|Failed to request input|Unable to compute static value|Unreadable module|Failed to read module directory|Unable to fetch encryption key|Unable to build encryption key)/
const OF_CODE_WITHOUT_PLACE = /^(Unsupported (Terraform|OpenTofu) Core version|Cycle: )/

/** Why an error says nothing about the code, or null if it does. */
export function excuseFor(command: 'init' | 'validate', error: BinaryError): InconclusiveReason | null {
  const { summary, detail, file } = error
  if (DOWNLOAD.test(summary)) return 'download'
  if (PLUGIN.test(summary) || /there is no package for|cached in \.terraform/.test(summary)) return 'plugin'
  // A build step may write the file.
  if (ENVIRONMENT.test(summary) || /no\s+file\s+exists\s+at|no\s+such\s+file/.test(detail)) return 'environment'
  if (file !== null || OF_CODE_WITHOUT_PLACE.test(summary)) return null
  // All that `init` does beyond loading the code is to install things.
  if (command === 'init') return 'download'
  return mayComeFromEnvironment(error) ? 'environment' : null
}

/** For an error about a provider's configuration. Real runs often give a token or an address in the environment. */
export function mayComeFromEnvironment({ summary }: BinaryError): boolean {
  return /^Missing required argument|^Invalid provider configuration|required field is not set/.test(summary)
}
