import { formatPatch, structuredPatch } from 'diff'
import type { FileContent } from '@/lib/terraform/file-tree'

/** Replaces a range of a file's `text`. */
export interface Splice {
  file: SourceFile
  start: number
  end: number
  text: string
}

const BOM = '\uFEFF'
const NO_FILE = '/dev/null'
const CONTEXT_LINES = 3

/** A file to edit, which need not exist yet. Edits are made in terms of `text`, and the diff in terms of its bytes. */
export class SourceFile {
  /** As the readers see it: with LF line ends and no byte order mark. */
  readonly text: string
  readonly exists: boolean
  private readonly saved: string
  private readonly mark: string
  private readonly lineStarts: number[]
  /** The offsets in `text` of the line ends that were saved as CRLF. */
  private readonly returns: number[]

  constructor(
    readonly path: string,
    content: Extract<FileContent, { text: string }> | null,
  ) {
    this.exists = content !== null
    this.saved = content?.text ?? ''
    this.mark = content?.hasBom ? BOM : ''
    this.text = this.saved.replaceAll('\r\n', '\n')
    this.lineStarts = [0, ...[...this.text.matchAll(/\n/g)].map(({ index }) => index + 1)]
    this.returns = [...this.saved.matchAll(/\r\n/g)].map(({ index }, earlier) => index - earlier)
  }

  /** Lines count from 1. Past the last line lies the end of the text. */
  startOf(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length
  }

  lineAt(offset: number): number {
    return this.lineStarts.findLastIndex((start) => start <= offset) + 1
  }

  replace(start: number, end: number, text: string): Splice {
    return { file: this, start, end, text }
  }

  /** Replaces the first group of the first match in a range. Null if nothing matches. */
  replaceMatch(pattern: RegExp, start: number, end: number, replacement: (old: string) => string): Splice | null {
    const match = new RegExp(pattern, `${pattern.flags}d`).exec(this.text.slice(start, end))
    const [from, to] = match?.indices?.[1] ?? []
    if (from === undefined || to === undefined) return null
    return this.replace(start + from, start + to, replacement(match?.[1] ?? ''))
  }

  replaceInLine(line: number, pattern: RegExp, replacement: (old: string) => string): Splice | null {
    return this.replaceMatch(pattern, this.startOf(line), this.startOf(line + 1), replacement)
  }

  append(lines: string): Splice {
    const { length } = this.text
    return this.replace(length, length, length === 0 || this.text.endsWith('\n') ? lines : `\n${lines}`)
  }

  /** In git's format. The splices must not overlap. A file that is left with nothing in it is deleted. */
  diff(splices: readonly Splice[], prefix: string): string {
    const after = this.withSplices(splices)
    if (after === this.saved) return ''
    const path = prefix ? `${prefix}/${this.path}` : this.path
    const [isCreate, isDelete] = [!this.exists, after === '']
    const patch = structuredPatch(
      isCreate ? NO_FILE : `a/${path}`,
      isDelete ? NO_FILE : `b/${path}`,
      this.mark + this.saved,
      isDelete ? '' : this.mark + after,
      undefined,
      undefined,
      { context: CONTEXT_LINES },
    )
    return formatPatch({ ...patch, isGit: true, isCreate, isDelete })
  }

  private withSplices(splices: readonly Splice[]): string {
    const lineEnd = this.returns.length * 2 >= this.lineStarts.length ? '\r\n' : '\n'
    let passed = 0
    const savedOffset = (offset: number): number => {
      while ((this.returns[passed] ?? Infinity) < offset) passed++
      return offset + passed
    }
    let [result, copied] = ['', 0]
    for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start)) {
      result += this.saved.slice(copied, savedOffset(start)) + text.replaceAll('\n', lineEnd)
      copied = savedOffset(end)
    }
    return result + this.saved.slice(copied)
  }
}
