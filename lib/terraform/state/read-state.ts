import * as z from 'zod'
import { digest } from '@/lib/common/digest'
import { decodeText } from '@/lib/common/text'
import { newestKnown } from '../compatibility/releases'
import { FIRST_OPENTOFU } from '../compatibility/span'
import { compareVersions, exactVersion, isAtLeast, type Tool } from '../version'
import { format3Schema, readFormat3 } from './format3'
import { format4Schema, readFormat4, type StateContent } from './format4'
import { fieldOf } from './remote-state'
import type { StateReading, UnreadableReason } from './summary'

export const MAX_STATE_BYTES = 256 * 1024 * 1024
/** How much of an object's start `mayBeState` wants to see. */
export const HEAD_BYTES = 4096

const NOT_STATE: StateReading = { kind: 'not-state' }
const STATE_FIELD =
  /"(terraform_version|lineage|encrypted_data|check_results)"\s*:|^\s*\{\s*"version"\s*:\s*[34]\s*,\s*("(serial|terr|line|outputs|resources|modules)|$)/

const headerSchema = z.object({
  version: z.number(),
  terraform_version: z.string().nullish(),
  serial: z.number().nullish(),
  lineage: z.string().nullish(),
})

export function unreadable(reason: UnreadableReason, detail: string): StateReading {
  return { kind: 'unreadable', reason, detail }
}

export function hasStateName(key: string): boolean {
  return /\.tfstate(\.json)?$/i.test(key)
}

function startsLikeState(head: string): boolean {
  // The output of `terraform show -json` also has a terraform_version, after its format_version.
  return /^\s*\{/.test(head) && STATE_FIELD.test(head) && !/^\s*\{\s*"format_version"/.test(head)
}

/** Whether an object is worth downloading whole, from its first bytes. */
export function mayBeState(key: string, head: Uint8Array): boolean {
  const text = decodeText(head)
  return startsLikeState(text) || (hasStateName(key) && /^\s*\{/.test(text))
}

/** For an object that is not a state: a file with a state's name is damaged, and any other is unrelated. */
export function unrecognised(key: string): StateReading {
  const detail = 'The object is not UTF-8 JSON. It may be compressed, encrypted by the client, or saved as UTF-16.'
  return hasStateName(key) ? unreadable('malformed', detail) : NOT_STATE
}

/** Tells what an object is by its content. No message quotes that content, as a JSON parser's error would. */
export function readState(key: string, bytes: Uint8Array): StateReading {
  const text = decodeText(bytes)
  if (text.trim() === '') return unreadable('empty', 'The object is empty.')
  let document: unknown
  try {
    document = JSON.parse(text)
  } catch {
    if (!mayBeState(key, bytes.subarray(0, HEAD_BYTES))) return unrecognised(key)
    if (!/\n\}\s*$/.test(text.slice(-64))) return unreadable('cut-off', 'The state is cut off: its JSON never ends.')
    return unreadable('malformed', 'The state is not valid JSON.')
  }
  return readDocument(key, document)
}

function readDocument(key: string, document: unknown): StateReading {
  const has = (field: string): boolean => fieldOf(document, field) !== undefined
  if (has('encrypted_data') && has('encryption_version'))
    return unreadable('encrypted', 'OpenTofu has encrypted the state.')
  if (isBackendRecord(document)) return NOT_STATE
  const header = headerSchema.safeParse(document).data
  if (!header || !(has('terraform_version') || has('lineage') || (has('serial') && has('modules')))) {
    return hasStateName(key)
      ? unreadable('malformed', 'The object is JSON, but lacks the fields of a state.')
      : NOT_STATE
  }
  const { version: format } = header
  if (format !== 3 && format !== 4)
    return unreadable('unknown-format', `The state has format ${format}; tfleet reads 3 and 4.`)
  const parsed = format === 3 ? format3Schema.safeParse(document) : format4Schema.safeParse(document)
  if (!parsed.success)
    return unreadable('malformed', `The state's "${String(parsed.error.issues[0]?.path[0])}" field is malformed.`)

  const content = 'modules' in parsed.data ? readFormat3(parsed.data) : readFormat4(parsed.data)
  const writtenBy = exactVersion(header.terraform_version ?? '')
  const lineage = header.lineage ? digest(header.lineage) : null
  const tool = inferTool(writtenBy, content)
  return { kind: 'state', summary: { format, writtenBy, tool, serial: header.serial ?? 0, lineage, ...content } }
}

/**
 * `.terraform/terraform.tfstate` looks like a state, but only records the backend's settings. Format 3 has the
 * `backend` field for real states too, so one with resources or outputs still counts.
 */
function isBackendRecord(document: unknown): boolean {
  if (fieldOf(document, 'backend') === undefined || fieldOf(document, 'resources') !== undefined) return false
  const modules = fieldOf(document, 'modules')
  const holdsAnything = (module: unknown): boolean =>
    ['resources', 'outputs'].some((field) => Object.keys(fieldOf(module, field) ?? {}).length > 0)
  return !(Array.isArray(modules) && modules.some(holdsAnything))
}

/** No field names the tool: both put their own number in `terraform_version`. */
function inferTool(version: string | null, content: StateContent): Tool | null {
  if (version && !isAtLeast(version, `${FIRST_OPENTOFU}-alpha1`)) return 'terraform'
  const usesRegistry = (host: string): boolean => content.providers.some((provider) => provider.startsWith(`${host}/`))
  if (content.usesProviderForEach || usesRegistry('registry.opentofu.org')) return 'opentofu'
  if (usesRegistry('registry.terraform.io')) return 'terraform'
  return version && compareVersions(version, newestKnown('opentofu').version) > 0 ? 'terraform' : null
}
