import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit, type YAMLError } from 'yaml'
import type { z } from 'zod'
import { messageOf, UserError } from '@/lib/common/errors'
import { likelyName } from '@/lib/common/likely-name'
import { pastingHint, savingFault } from '@/lib/common/text'
import { expandYaml } from '@/lib/hcl/yaml'
import { fieldOf } from '@/lib/terraform/state/remote-state'
import { type ConfigFile, configFileSchema, configJsonSchema } from './schema'

const QUOTING_HINT = 'Put a value that starts with * or { in quotes.'
const LIST_HINT = 'expected a list. Put each entry on a line of its own, after "- ".'

type Path = readonly PropertyKey[]

export function parseConfigFile(name: string, text: string): ConfigFile {
  const fault = savingFault(text)
  if (fault) throw new UserError(`${name}: ${fault}`)
  const lines = new LineCounter()
  const document = parseDocument(text, { lineCounter: lines, merge: true, prettyErrors: false })
  const at = (offset: number): string => `${name}:${lines.linePos(offset).line}`
  const [syntaxError] = document.errors
  if (syntaxError) throw new UserError(`${at(syntaxError.pos[0])}: ${describeSyntaxError(syntaxError, text)}`)
  const anchors = new Set<string | undefined>()
  visit(document, {
    Collection: (_, { anchor }) => void anchors.add(anchor),
    Alias(_, alias) {
      if (anchors.has(alias.source)) return
      throw new UserError(`${at(alias.range?.[0] ?? 0)}: no anchor has this name. ${QUOTING_HINT}`)
    },
    // As numbers, 1.10 would become 1.1, and an account id would lose its leading zero.
    Scalar(_, scalar) {
      anchors.add(scalar.anchor)
      if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source) scalar.value = scalar.source
    },
    // A key whose items are all commented out has no value, and counts as absent.
    Pair(_, pair, ancestors) {
      if (!isScalar(pair.value) || pair.value.value !== null || mayBeNull(ancestors)) return undefined
      // Suggested lines must not bring a second `paths`.
      if (fieldOf(pair.key, 'value') !== 'paths') return visit.REMOVE
      pair.value = document.createNode([])
      return undefined
    },
  })

  let data: unknown
  try {
    data = expandYaml(document).data ?? {}
  } catch (error) {
    throw new UserError(`${name}: ${messageOf(error)}`)
  }
  const result = configFileSchema.safeParse(data, { reportInput: true })
  if (result.success) return result.data
  const faults = result.error.issues
    .flatMap(describeIssue)
    .map(({ path, message }) => `${at(offsetOf(document, path))}: ${message}`)
  throw new UserError(faults.join('\n'))
}

function describeSyntaxError({ code, message, pos: [offset] }: YAMLError, text: string): string {
  if (code === 'MULTIPLE_DOCS') return 'the file must hold one YAML document; remove this "---"'
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1)
  return /[:-]\s+(\*|\{[^:}]*\})/.test(line) ? `${message}. ${QUOTING_HINT}` : message + pastingHint(text)
}

/** A variable may be null, and a variant may be a name alone. */
function mayBeNull(ancestors: readonly unknown[]): boolean {
  const keys = ancestors.map((ancestor) => fieldOf(fieldOf(ancestor, 'key'), 'value'))
  return keys.includes('vars') || keys.at(-2) === 'variants'
}

function describeIssue(issue: z.core.$ZodIssue): { path: Path; message: string }[] {
  if (issue.code === 'invalid_union') {
    // For a value that may be one item or a list, report the error of the form that was written.
    const written = issue.errors.find((errors) =>
      errors.every(({ code, path }) => path.length > 0 || !code.match(/^invalid_(type|union)$/)),
    )
    if (written) return written.flatMap((inner) => describeIssue({ ...inner, path: [...issue.path, ...inner.path] }))
  }
  const where = issue.path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
    .join('')
    .slice(1)
  if (issue.code !== 'unrecognized_keys') {
    const isMissing = issue.input === undefined && issue.code !== 'custom'
    const looksLikeTemplate = issue.code === 'invalid_union' && /\.(key|bucket|\w+_files(\[\d+\])?)$/.test(where)
    const hint = looksLikeTemplate ? `. ${QUOTING_HINT}` : ''
    const needsList = issue.code === 'invalid_type' && issue.expected === 'array'
    const cause = needsList ? LIST_HINT : issue.message.replace(/^Invalid input: /, '')
    const fault = `${where || 'the file'}: ${cause}${hint}`
    return [{ path: issue.path, message: isMissing ? `${where} is missing` : fault }]
  }
  const allowed = keysAt(issue.path)
  return issue.keys.map((key) => {
    const nearest = likelyName(key, allowed)
    const hint = nearest ? `Did you mean "${nearest}"?` : `The keys here are ${allowed.join(', ')}.`
    return { path: [...issue.path, key], message: `unknown key "${key}"${where && ` in ${where}`}. ${hint}` }
  })
}

function keysAt(path: Path): string[] {
  let schema: unknown = configJsonSchema()
  for (const step of path) {
    const named = fieldOf(fieldOf(schema, 'properties'), String(step)) ?? fieldOf(schema, 'additionalProperties')
    schema = typeof step === 'number' ? fieldOf(schema, 'items') : named
    const alternatives = fieldOf(schema, 'anyOf')
    if (Array.isArray(alternatives)) schema = alternatives.findLast((one) => fieldOf(one, 'type') === 'object')
  }
  return Object.keys(fieldOf(schema, 'properties') ?? {})
}

/** Of the deepest part of the path that is in the file. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return 0
  const parent = path.length === 1 ? document.contents : document.getIn(path.slice(0, -1), true)
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true)
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1))
}
