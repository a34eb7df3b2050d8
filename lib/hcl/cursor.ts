import { LIMITS } from './limits'

export class ParseError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message)
  }
}

const IDENTIFIER = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy
const STARTS_NAME = asciiTable(/[A-Za-z_]/)
const CONTINUES_NAME = asciiTable(/[\w-]/)
const TAB = 9
const NEWLINE = 10
const RETURN = 13
const SPACE = 32
const HASH = 35
const SLASH = 47

function asciiTable(characters: RegExp): boolean[] {
  return Array.from({ length: 128 }, (_, code) => characters.test(String.fromCharCode(code)))
}

/** A position in source text. HCL's tokens depend on their context, so the parsers read characters, not tokens. */
export class Cursor {
  offset = 0
  /** Inside brackets and interpolations a newline is white space; elsewhere it ends an expression. */
  newlinesAreSpace = false
  readonly legacyLines: number[] = []
  depth = 0
  private line = 1
  private lineStart = 0
  private lineEnd: number

  constructor(readonly text: string) {
    this.lineEnd = this.endOfLine(0)
  }

  get atEnd(): boolean {
    return this.offset >= this.text.length
  }

  /** The next character, or '' at the end. */
  peek(ahead = 0): string {
    const offset = this.offset + ahead
    return offset < this.text.length ? this.text.charAt(offset) : ''
  }

  sees(token: string): boolean {
    if (this.codeAt(this.offset) !== token.charCodeAt(0)) return false
    return token.length === 1 || this.text.startsWith(token, this.offset)
  }

  /** Zero at the end. Reading past it would give NaN, which makes V8 deoptimise every caller. */
  private codeAt(offset: number): number {
    return offset < this.text.length ? this.text.charCodeAt(offset) : 0
  }

  /** Skips white space, then takes the token if it is next. */
  take(token: string): boolean {
    this.skipSpace()
    if (!this.sees(token)) return false
    this.offset += token.length
    return true
  }

  expect(token: string): void {
    if (!this.take(token)) this.fail(`expected "${token}"`)
  }

  /** Takes what a sticky pattern matches here. */
  match(pattern: RegExp): string | null {
    pattern.lastIndex = this.offset
    if (!pattern.test(this.text)) return null
    const matched = this.text.slice(this.offset, pattern.lastIndex)
    this.offset = pattern.lastIndex
    return matched
  }

  identifier(): string | null {
    const start = this.offset
    let end = start
    let code = this.codeAt(end)
    if (code < 128 && !STARTS_NAME[code]) return null
    while (code < 128 && CONTINUES_NAME[code]) code = this.codeAt(++end)
    if (code >= 128) return this.match(IDENTIFIER)
    this.offset = end
    return this.text.slice(start, end)
  }

  expectIdentifier(): string {
    this.skipSpace()
    return this.identifier() ?? this.fail('expected a name')
  }

  takeKeyword(keyword: string): boolean {
    this.skipSpace()
    if (!this.sees(keyword)) return false
    const start = this.offset
    if (this.identifier() === keyword) return true
    this.offset = start
    return false
  }

  /** Skips blanks and comments, and says whether a line ended among them. */
  skipSpace(newlines = this.newlinesAreSpace): boolean {
    let sawNewline = false
    for (;;) {
      const code = this.codeAt(this.offset)
      if (code > SLASH) return sawNewline
      if (code === NEWLINE && newlines) sawNewline = true
      if (code === SPACE || code === TAB || code === RETURN || (code === NEWLINE && newlines)) this.offset++
      else if ((code !== HASH && code !== SLASH) || !this.skipComment()) return sawNewline
    }
  }

  private skipComment(): boolean {
    if (this.sees('#') || this.sees('//')) this.offset = this.endOfLine(this.offset)
    else if (this.sees('/*')) {
      const end = this.text.indexOf('*/', this.offset + 2)
      if (end < 0) this.fail('a comment is never closed')
      this.offset = end + 2
    } else return false
    return true
  }

  /** Starts a nested construct. Pass the result to `leave`. */
  enter(newlinesAreSpace: boolean): boolean {
    if (++this.depth > LIMITS.nesting) this.fail(`nested deeper than the limit of ${LIMITS.nesting} levels`)
    const outer = this.newlinesAreSpace
    this.newlinesAreSpace = newlinesAreSpace
    return outer
  }

  leave(outer: boolean): void {
    this.depth--
    this.newlinesAreSpace = outer
  }

  endOfLine(offset: number): number {
    const end = this.text.indexOf('\n', offset)
    return end < 0 ? this.text.length : end
  }

  /** Walks from the last answer, which is nearly always on the same line or just before it. */
  lineAt(offset: number): number {
    while (offset < this.lineStart) {
      this.lineEnd = this.lineStart - 1
      this.lineStart = this.lineEnd === 0 ? 0 : this.text.lastIndexOf('\n', this.lineEnd - 1) + 1
      this.line--
    }
    while (offset > this.lineEnd && this.lineEnd < this.text.length) {
      this.lineStart = this.lineEnd + 1
      this.lineEnd = this.endOfLine(this.lineStart)
      this.line++
    }
    return this.line
  }

  noteLegacyForm(): void {
    const line = this.lineAt(this.offset)
    if (this.legacyLines.at(-1) !== line) this.legacyLines.push(line)
  }

  fail(message: string): never {
    throw new ParseError(message, this.offset)
  }
}
