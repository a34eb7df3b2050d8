import { cached, groupBy } from '@/lib/common/collections'
import { matcherOf } from './state-values'
import { type Choice, standIn } from './types'

/**
 * Guesses the inputs that reads need, for a person to confirm. A guess is never applied, since a read that it resolved
 * wrongly would no longer be a gap on the state that it really names.
 */
export class LikelyValues {
  private readonly matches = new Map<string, Map<number, string>[]>()

  /** @param known the URLs of the known states */
  constructor(private readonly known: string[]) {}

  /** For each known state that a URL with stand-ins could name, what they would be. */
  matching(template: string): Map<number, string>[] {
    return cached(this.matches, template, () => {
      const match = matcherOf(template)
      return this.known.flatMap((url) => match(url) ?? [])
    })
  }

  /** The values of an open input with which the choice's reads name known states, once for each such read. */
  of({ open, reads, states: [own = ''] }: Choice, index: number): string[] {
    const ownBucket = own.split('/')[2]
    return reads.flatMap((read) => {
      const bucketInput = open.findIndex((_, other) => read.startsWith(`s3://${standIn(other)}/`))
      // A bucket that is wholly an input is most often the reader's own.
      const template = bucketInput >= 0 && ownBucket ? read.replace(standIn(bucketInput), ownBucket) : read
      const found = this.matching(template)
      if (found.length === 0) return []
      if (index === bucketInput && ownBucket) return ownBucket
      return (found.length === 1 && found[0]?.get(index)) || []
    })
  }
}

/** The value that more than half of the guesses agree on. */
export function majorityOf(guesses: string[]): string | undefined {
  return [...groupBy(guesses, (guess) => guess)].find(([, same]) => same.length * 2 > guesses.length)?.[0]
}
