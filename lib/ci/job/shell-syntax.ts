import { Text } from '../text'

const CLOSERS: Record<string, string> = { '$(': ')', '${': '}', '"': '"', "'": "'", '`': '`' }
const MAX_NESTING = 20
const HEREDOC = /^<<-?\s*["']?(\w+)["']?/

export interface Expander {
  variable(name: string): Text | undefined
  /** What a command prints. */
  output(script: Text): Text
}

function openerAt(source: string, index: number): string | undefined {
  return [source.slice(index, index + 2), source.charAt(index)].find((start) => Object.hasOwn(CLOSERS, start))
}

/** Just past the quotes or the substitution that open at `start`. */
function endOfGroup(source: string, start: number, opener: string, depth = 0): number {
  let index = start + opener.length
  while (index < source.length && source[index] !== CLOSERS[opener]) {
    const inner = opener === "'" || depth > MAX_NESTING ? undefined : openerAt(source, index)
    if (inner && !(opener === '"' && inner === "'")) index = endOfGroup(source, index, inner, depth + 1)
    else index += source[index] === '\\' && opener !== "'" ? 2 : 1
  }
  return index + 1
}

/** The simple commands of a script, as words that still have their quotes. A bracket is a command of its own. */
export function commandsOf(script: Text): Text[][] {
  const source = script.value
  const commands: Text[][] = [[]]
  let heredoc: string | undefined
  for (let index = 0; index < source.length;) {
    const character = source.charAt(index)
    if (character === '#') {
      index = source.includes('\n', index) ? source.indexOf('\n', index) : source.length
    } else if (character === '\n' && heredoc) {
      const end = source.slice(index).search(new RegExp(`^[ \\t]*${heredoc}$`, 'm'))
      index = end < 0 ? source.length : index + end
      heredoc = undefined
      commands.push([])
    } else if (/[\n;&|()]/.test(character)) {
      commands.push(/[()]/.test(character) ? [new Text(character)] : [], [])
      index++
    } else if (/\s/.test(character) || source.startsWith('\\\n', index)) {
      index += character === '\\' ? 2 : 1
    } else {
      const start = index
      while (index < source.length && !/[\s;&|()]/.test(source.charAt(index)) && !source.startsWith('\\\n', index)) {
        const opener = openerAt(source, index)
        index = opener ? endOfGroup(source, index, opener) : index + (source[index] === '\\' ? 2 : 1)
      }
      heredoc ??= HEREDOC.exec(source.slice(start, start + 80))?.[1]
      commands.at(-1)?.push(script.slice(start, index))
    }
  }
  return commands.filter((words) => words.length > 0)
}

/** A word without its quotes, and with its variables and command substitutions filled in. */
export function expandWord(word: Text, expander: Expander, isQuoted = false, depth = 0): Text {
  const source = word.value
  if (!/["'`$]/.test(source)) return word
  if (depth > MAX_NESTING) return Text.UNKNOWN
  const pieces: Text[] = []
  for (let index = 0; index < source.length;) {
    const opener = openerAt(source, index)
    if (opener && !(isQuoted && opener === "'")) {
      const end = endOfGroup(source, index, opener)
      const inner = word.slice(index + opener.length, end - 1)
      if (opener === "'") pieces.push(inner)
      else if (opener === '"') pieces.push(expandWord(inner, expander, true, depth + 1))
      else pieces.push(opener === '${' ? expandParameter(inner, expander, depth) : expander.output(inner))
      index = end
    } else {
      const [piece = '', name] = /^(?:\$([A-Za-z_]\w*|[\d@*])|.[^"'`$]*)/s.exec(source.slice(index)) ?? []
      pieces.push(name ? (expander.variable(name) ?? Text.UNKNOWN) : word.slice(index, index + piece.length))
      index += piece.length
    }
  }
  return Text.join(pieces)
}

/** `${NAME}`, `${NAME:-default}`, `${NAME:?message}` and `${NAME#v}`. */
function expandParameter(inner: Text, expander: Expander, depth: number): Text {
  const [, name = '', operator] = /^(\w+)(:?[-=?]|#v$|$)/.exec(inner.value) ?? []
  if (operator === undefined) return Text.UNKNOWN
  const value = expander.variable(name)
  if (!/[-=]/.test(operator) || value?.value) return value ?? Text.UNKNOWN
  return expandWord(inner.slice(name.length + operator.length), expander, false, depth + 1)
}
