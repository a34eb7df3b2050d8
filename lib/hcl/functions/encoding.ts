import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import { parse as parseCsv } from 'csv-parse/sync'
import { parseDocument, type ScalarTag, stringify as stringifyYaml, YAMLError } from 'yaml'
import { LIMITS } from '../limits'
import { nestsTooDeeply } from '../parse-json'
import { type Budget, type HclFunction, LimitError } from '../scope'
import { fromPlain, identityOf, toPlain, Unknown, unread, type Value } from '../values'
import { expandYaml } from '../yaml'
import { type FunctionTable, ofText, reject, strict, text } from './arguments'

const HASHES: [name: string, algorithm: string, encoding: 'hex' | 'base64'][] = [
  ['md5', 'md5', 'hex'],
  ['sha1', 'sha1', 'hex'],
  ['sha256', 'sha256', 'hex'],
  ['sha512', 'sha512', 'hex'],
  ['base64sha256', 'sha256', 'base64'],
  ['base64sha512', 'sha512', 'base64'],
]

function plainScalar(type: string, test: RegExp, resolve: (source: string) => Value): ScalarTag {
  return { tag: `tag:yaml.org,2002:${type}`, default: true, test, resolve }
}

/** The parts of YAML 1.1 that Terraform still reads, so that `enabled: no` is false. */
const OLD_YAML_SCALARS = [
  plainScalar('bool', /^(y|Y|yes|Yes|YES|on|On|ON)$/, () => true),
  plainScalar('bool', /^(n|N|no|No|NO|off|Off|OFF)$/, () => false),
  plainScalar('int', /^[-+]?[1-9][\d_]*$/, (digits) => Number(digits.replaceAll('_', ''))),
  plainScalar('timestamp', /^\d{4}-\d\d-\d\d$/, (date) => `${date}T00:00:00Z`),
]

/** Text that is refused is a fault, of its file if it came from one. The libraries' messages quote it, so none is kept. */
function decoder(format: string, decode: (encoded: string, budget: Budget) => unknown): HclFunction {
  return strict((args, { budget }) => {
    const encoded = args.length === 1 ? text(args[0]) : reject('wrong number of arguments')
    try {
      return fromPlain(decode(encoded, budget))
    } catch (error) {
      const file = budget.filesByText.get(encoded)
      const line = error instanceof YAMLError ? encoded.slice(0, error.pos[0]).split('\n').length : 1
      const place = file === undefined ? undefined : { file, line }
      if (error instanceof LimitError) return unread({ message: error.message, place })
      return unread({ message: `${format.toLowerCase()}decode(): the text is not ${format}`, place }, true)
    }
  })
}

function decodeJson(json: string): unknown {
  if (nestsTooDeeply(json)) throw new LimitError(`JSON nests deeper than the limit of ${LIMITS.nesting} levels`)
  return JSON.parse(json)
}

function decodeYaml(yaml: string, budget: Budget): unknown {
  const options = { merge: true, uniqueKeys: false, logLevel: 'error', customTags: OLD_YAML_SCALARS } as const
  const document = parseDocument(yaml, options)
  const [error] = document.errors
  if (error && error.code !== 'RESOURCE_EXHAUSTION') throw error
  if (error) throw new LimitError(`YAML nests deeper than the limit of ${LIMITS.nesting} levels`)
  const { data, size } = expandYaml(document)
  // The text already counts against the budget, but the expansion of its aliases does not.
  budget.spend(Math.max(0, size - yaml.length))
  return data
}

/** Go escapes the characters that matter in HTML. */
function encodeJson([value = null]: Value[]): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return identityOf(value).replace(/[<>&\u2028\u2029]/g, escape)
}

function bytesOf(base64: string): Buffer {
  const compact = base64.replace(/[\r\n]/g, '')
  if (compact.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(compact)) reject('the text is not Base64')
  return Buffer.from(compact, 'base64')
}

/** Of the IANA encodings that Terraform takes, the two that code asks for. */
function withEncoding(convert: (text: string, encoding: BufferEncoding) => Value): HclFunction {
  return ofText((subject, name) => {
    const encoding = (['utf-8', 'utf-16le'] as const).find((known) => known === name.toLowerCase())
    return encoding ? convert(subject, encoding) : new Unknown('only UTF-8 and UTF-16LE are evaluated')
  })
}

function decodeBase64(encoded: string): string {
  const bytes = bytesOf(encoded)
  return isUtf8(bytes) ? bytes.toString() : reject('the result is not UTF-8')
}

export const ENCODING_FUNCTIONS: FunctionTable = {
  base64decode: ofText(decodeBase64),
  base64encode: ofText((plain) => Buffer.from(plain).toString('base64')),
  csvdecode: decoder('CSV', (csv) => parseCsv(csv, { columns: true, skip_empty_lines: true })),
  jsondecode: decoder('JSON', decodeJson),
  jsonencode: strict(encodeJson),
  textdecodebase64: withEncoding((encoded, encoding) =>
    encoding === 'utf-8' ? decodeBase64(encoded) : bytesOf(encoded).toString(encoding),
  ),
  textencodebase64: withEncoding((plain, encoding) => Buffer.from(plain, encoding).toString('base64')),
  urlencode: ofText((plain) =>
    new URLSearchParams({ q: plain }).toString().slice(2).replaceAll('%7E', '~').replaceAll('*', '%2A'),
  ),
  yamldecode: decoder('YAML', decodeYaml),
  yamlencode: strict(([value = null]) =>
    stringifyYaml(toPlain(value), {
      defaultStringType: 'QUOTE_DOUBLE',
      defaultKeyType: 'QUOTE_DOUBLE',
      indentSeq: false,
      lineWidth: 0,
    }),
  ),
  ...Object.fromEntries(
    HASHES.map(([name, algorithm, encoding]) => [
      name,
      ofText((plain) => createHash(algorithm).update(plain).digest(encoding)),
    ]),
  ),
}
