import { formatRelease } from '@/lib/terraform/version'
import type { Draft } from '../rule'
import { failureOf } from '../traits'
import { causeOf, moveReader, readEvidence, whoRuns } from './read-findings'
import type { BinaryRule } from './rule'

export const readerMayBreak: BinaryRule = {
  id: 'reader-may-break',
  title: 'Unread code could break a reader',
  findsGaps: true,
  check: ({ view, profile, to, writes, mayWrite }) =>
    (mayWrite === writes ? [] : profile.readers).flatMap((read): Draft[] => {
      const { reader, method } = read
      const { assumed } = reader.versions
      const rule = assumed && !failureOf(assumed, writes, method) && failureOf(assumed, mayWrite, method)
      if (!assumed || !rule) return []
      const { remedy, fix } = moveReader(read, assumed, mayWrite)
      return [
        {
          severity: 'gap',
          message: `${whoRuns(reader, assumed)} and reads this stack’s state. Not all of this stack’s code was read, and ${formatRelease(to)} may write ${causeOf(rule)}.`,
          remedy: `${remedy} Or let tfleet read all of the code.`,
          related: [reader.id],
          evidence: readEvidence(view, read),
          fix,
        },
      ]
    }),
}
