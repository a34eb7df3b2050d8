import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import { parse as parseCsv } from 'csv-parse/sync'
import { parse as parseYaml, type ScalarTag, stringify as stringifyYaml } from 'yaml'
import { LIMITS } from '../limits'
import { nestsTooDeeply } from '../parse-json'
import { type HclFunction, LimitError } from '../scope'
import { fromPlain, identityOf, toPlain, Unknown, type Value } from '../values'
import { type FunctionTable, ofText, orReject, reject, strict } from './arguments'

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

function decodeJson(json: string): Value {
  if (nestsTooDeeply(json)) throw new LimitError(`JSON nests deeper than the limit of ${LIMITS.nesting} levels`)
  return orReject('the text is not JSON', () => fromPlain(JSON.parse(json)))
}

function decodeYaml(yaml: string): Value {
  const options = { merge: true, uniqueKeys: false, logLevel: 'error', customTags: OLD_YAML_SCALARS } as const
  return orReject('the text is not YAML', () => fromPlain(parseYaml(yaml, options)))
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
  return ofText((text, name) => {
    const encoding = (['utf-8', 'utf-16le'] as const).find((known) => known === name.toLowerCase())
    return encoding ? convert(text, encoding) : new Unknown('only UTF-8 and UTF-16LE are evaluated')
  })
}

function decodeBase64(encoded: string): string {
  const bytes = bytesOf(encoded)
  return isUtf8(bytes) ? bytes.toString() : reject('the result is not UTF-8')
}

export const ENCODING_FUNCTIONS: FunctionTable = {
  base64decode: ofText(decodeBase64),
  base64encode: ofText((plain) => Buffer.from(plain).toString('base64')),
  csvdecode: ofText((csv) =>
    orReject('the text is not CSV', () => fromPlain(parseCsv(csv, { columns: true, skip_empty_lines: true }))),
  ),
  jsondecode: ofText(decodeJson),
  jsonencode: strict(encodeJson),
  textdecodebase64: withEncoding((encoded, encoding) =>
    encoding === 'utf-8' ? decodeBase64(encoded) : bytesOf(encoded).toString(encoding),
  ),
  textencodebase64: withEncoding((plain, encoding) => Buffer.from(plain, encoding).toString('base64')),
  urlencode: ofText((plain) =>
    new URLSearchParams({ q: plain }).toString().slice(2).replaceAll('%7E', '~').replaceAll('*', '%2A'),
  ),
  yamldecode: ofText(decodeYaml),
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
