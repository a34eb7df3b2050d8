// Just enough reading of Go to find the names in upstream's schema literals.
import { execFileSync } from 'node:child_process'
import { cached } from '@/lib/common/collections'

const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|`[^`]*`|'(?:\\.|[^'\\])'|\/\/.*|\/\*[^]*?\*\//g
const SCHEMA_MAP = /map\[string\]\*?(?:schema\.Schema|configschema\.(?:Attribute|NestedBlock)|schemaAttribute)\{/g

/** A git clone of Terraform or OpenTofu. */
export class Clone {
  private readonly blobs = new Map<string, string>()

  constructor(private readonly folder: string) {}

  tags(): string[] {
    return this.git('tag').split('\n')
  }

  /** Gives the code of the Go files at a tag whose paths fit a pattern. Paths leave out `internal/`. */
  at(tag: string): (paths: RegExp) => string {
    const files = [...this.git('ls-tree', '-r', tag).matchAll(/blob (\w+)\t(?:internal\/)?(.*(?<!_test)\.go)$/gm)]
    return (paths) =>
      files
        .filter(([, , path = '']) => paths.test(path))
        .map(([, id = '']) => cached(this.blobs, id, () => withoutProse(this.git('cat-file', 'blob', id))))
        .join('\n')
  }

  private git(...args: string[]): string {
    return execFileSync('git', ['-C', this.folder, ...args], { encoding: 'utf8', maxBuffer: 2 ** 28 })
  }
}

/** Drops comments, and empties every string that is not a name, so that all remaining brackets are code. */
function withoutProse(code: string): string {
  return code.replace(STRING_OR_COMMENT, (text) => (text.startsWith('/') ? '' : /^"[\w-]+"$/.test(text) ? text : '""'))
}

export function captures(code: string, pattern: RegExp): string[] {
  return [...code.matchAll(pattern)].flatMap(([, name]) => name ?? [])
}

/** The body of the top-level variable or function whose name fits a pattern. Empty if there is none. */
export function declaration(code: string, name: string): string {
  const start = new RegExp(`^(?:var (?:${name}) = |func (?:\\([^)]*\\) )?(?:${name})\\().*\\{$`, 'm').exec(code)
  return start ? bracedFrom(code, start.index + start[0].length).inner : ''
}

/** @param start the offset after an opening brace */
function bracedFrom(code: string, start: number): { inner: string; items: string[]; end: number } {
  const items: string[] = []
  let [end, depth, itemStart] = [start, 0, start]
  for (; end < code.length && depth >= 0; end++) {
    const character = code.charAt(end)
    if ('{(['.includes(character)) depth++
    else if ('})]'.includes(character)) depth--
    else if (character === ',' && depth === 0) {
      items.push(code.slice(itemStart, end))
      itemStart = end + 1
    }
  }
  return { inner: code.slice(start, end - 1), items, end }
}

/** A quoted name, or the value of a constant. */
function nameOf(token: string, code: string): string[] {
  if (token.startsWith('"')) return [token.slice(1, -1)]
  return captures(code, new RegExp(`^\\s*(?:const )?${token}(?: string)?\\s+= "([\\w-]+)"`, 'gm')).slice(0, 1)
}

/** The arguments and block types of an `hcl.BodySchema`. */
export function bodySchemaNames(code: string, name: string): string[] {
  const body = declaration(code, name)
  return [
    ...captures(body, /\b(?:Name|Type):\s+("\w+"|\w+)/g).flatMap((token) => nameOf(token, code)),
    ...captures(body, /Attributes:\s+(\w+),/g).flatMap((shared) => bodySchemaNames(code, shared)),
  ]
}

/** The paths of the arguments in the schema maps of `body`, such as `assume_role.role_arn`. */
export function schemaPaths(body: string, code: string): string[] {
  const paths: string[] = []
  let end = 0
  for (const map of body.matchAll(SCHEMA_MAP)) {
    if (map.index < end) continue
    const literal = bracedFrom(body, map.index + map[0].length)
    end = literal.end
    for (const item of literal.items) {
      const [, key, value = ''] = /^\s*("\w+"|\w+):\s*([^]*)/.exec(item) ?? []
      const helper = /^(\w+)(?:\(\)|\.SchemaAttribute\(\))?$/.exec(value)?.[1]
      const inner = schemaPaths(helper ? declaration(code, helper) : value, code)
      for (const name of key ? nameOf(key, code) : []) paths.push(name, ...inner.map((path) => `${name}.${path}`))
    }
  }
  return paths
}
