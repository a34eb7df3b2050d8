import { cached } from '@/lib/common/collections'
import { matchesAny } from './globs'

interface Use {
  glob: string
  /** The place of its entry in the list. */
  position: number
}

/** A tree of characters. A glob lies at the end of its key. */
interface Branch {
  uses: Use[]
  next: Map<string, Branch>
}

/** Past any of these, a slash may be part of a choice or be quoted. */
const GROUPING = /[[{\\"].*/s
const LITERAL_FROM_SEGMENT_START = /(?<=^|\/)[\p{L}\p{N}_][\p{L}\p{N}_ .:/-]*/gu
/** Separators that a match may lack, since `a/**` matches `a`, and the dots and slashes that picomatch tidies. */
const OPTIONAL_END = /(\/[./].*|\/)$/s

/** Text that every match of the glob has at the start of a path segment. It is empty if there is none. */
function keyOf(glob: string): string {
  const literals = glob.replace(GROUPING, '').match(LITERAL_FROM_SEGMENT_START) ?? []
  return literals
    .map((literal) => literal.replace(OPTIONAL_END, ''))
    .reduce((longest, literal) => (literal.length > longest.length ? literal : longest), '')
}

function newBranch(): Branch {
  return { uses: [], next: new Map() }
}

/** Finds the entries whose globs match a text, without trying them all. tfleet.yaml may have an entry for each stack. */
export class GlobIndex<Entry> {
  private readonly root = newBranch()

  constructor(
    private readonly entries: readonly Entry[],
    globsOf: (entry: Entry) => readonly string[],
  ) {
    for (const [position, entry] of entries.entries()) {
      for (const glob of globsOf(entry)) {
        const end = keyOf(glob)
          .split('')
          .reduce((branch, character) => cached(branch.next, character, newBranch), this.root)
        end.uses.push({ glob, position })
      }
    }
  }

  static of(globs: readonly string[]): GlobIndex<string> {
    return new GlobIndex(globs, (glob) => [glob])
  }

  get isEmpty(): boolean {
    return this.entries.length === 0
  }

  /** The entries that match any of the texts, in the order of the list. */
  matching(texts: readonly string[]): Entry[] {
    if (this.isEmpty) return []
    const positions = new Set<number>()
    for (const text of texts) {
      for (const { glob, position } of this.candidatesFor(text))
        if (!positions.has(position) && matchesAny([glob], text)) positions.add(position)
    }
    return [...positions].sort((a, b) => a - b).flatMap((position) => this.entries.slice(position, position + 1))
  }

  private *candidatesFor(text: string): Generator<Use> {
    yield* this.root.uses
    for (let start = 0; start < text.length; start++) {
      if (start > 0 && text[start - 1] !== '/') continue
      let branch: Branch | undefined = this.root
      for (let at = start; (branch = branch.next.get(text.charAt(at))); at++) yield* branch.uses
    }
  }
}
