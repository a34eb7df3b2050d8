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
const ASCII_IDENTIFIER = /[A-Za-z_][\w-]*/y
const [TAB, NEWLINE, RETURN, SPACE, HASH, STAR, SLASH] = [9, 10, 13, 32, 35, 42, 47]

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
    return this.text.charAt(this.offset + ahead)
  }

  sees(token: string): boolean {
    return this.text.startsWith(token, this.offset)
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
    const ascii = this.match(ASCII_IDENTIFIER)
    if (!(this.text.charCodeAt(this.offset) > 127)) return ascii
    this.offset = start
    return this.match(IDENTIFIER)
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
    const { text } = this
    let sawNewline = false
    for (;;) {
      const code = text.charCodeAt(this.offset)
      if (code === SPACE || code === TAB || code === RETURN) this.offset++
      else if (code === NEWLINE && newlines) {
        this.offset++
        sawNewline = true
      } else if (code === HASH || (code === SLASH && text.charCodeAt(this.offset + 1) === SLASH)) {
        this.offset = this.endOfLine(this.offset)
      } else if (code === SLASH && text.charCodeAt(this.offset + 1) === STAR) {
        const end = text.indexOf('*/', this.offset + 2)
        if (end < 0) this.fail('a comment is never closed')
        this.offset = end + 2
      } else return sawNewline
    }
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
