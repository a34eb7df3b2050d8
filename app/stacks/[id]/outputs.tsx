import type { ReactNode } from 'react'
import { StackLink } from '@/components/stack-link'
import { Card, Nothing } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { type FleetView, outputsWithReaders, type OutputWithReaders, type UnknownUse } from '@/lib/analysis'
import { formatNumber } from '@/lib/common/text'
import { paginate } from '@/lib/dashboard/paging'
import type { SectionProps } from './section-props'

const MAX_READERS = 12

const REMARKS: Record<OutputWithReaders['readers'][number]['need'] | UnknownUse, string> = {
  needed: '',
  conditional: 'under a condition',
  optional: 'has a fallback',
  probable: 'probably',
  'passed-on': 'passes all outputs on',
  'no-code': 'its code was not scanned',
  'unread-code': 'its code was not read in full',
}

export function Outputs({ assessment: { view }, stack, params }: SectionProps): ReactNode {
  const { outputs, unknownReaders, isComplete } = outputsWithReaders(view, stack.facts)
  const missingFirst = outputs.toSorted((a, b) => Number(a.isProvided) - Number(b.isProvided))
  const paged = paginate(missingFirst, params.get('outputs'), 15)
  return (
    <Card id="outputs" title="Outputs" count={paged.total}>
      {paged.total === 0 ? (
        <Nothing>{isComplete ? 'It has no outputs.' : 'Its outputs are not known.'}</Nothing>
      ) : (
        <table className="data-table">
          <thead>
            <tr>
              <th scope="col">Output</th>
              <th scope="col">Read by</th>
            </tr>
          </thead>
          <tbody>
            {paged.items.map(({ name, isProvided, readers }) => (
              <tr key={name}>
                <th scope="row">
                  <code className="wrap-anywhere">{name}</code> {!isProvided && <Pill tone="danger">Missing</Pill>}
                </th>
                <td>
                  {readers.length > 0 ? (
                    <Readers view={view} readers={readers.map(({ id, need }) => ({ id, remark: REMARKS[need] }))} />
                  ) : (
                    <Pill>{unknownReaders.length > 0 ? 'No known reader' : 'Not read in the fleet'}</Pill>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Pagination paged={paged} params={params} of="outputs" name="outputs" anchor="outputs" />
      {paged.total > 0 && !isComplete && <Nothing>It may have more, since it was not read in full.</Nothing>}
      {unknownReaders.length > 0 && (
        <div className="flex flex-col gap-1 border-t px-4 py-3">
          <p className="text-muted">These may read any of its outputs:</p>
          <Readers view={view} readers={unknownReaders.map(({ id, because }) => ({ id, remark: REMARKS[because] }))} />
        </div>
      )}
    </Card>
  )
}

function Readers({ view, readers }: { view: FleetView; readers: { id: string; remark: string }[] }): ReactNode {
  return (
    <ul className="flex flex-wrap gap-x-4 gap-y-1">
      {readers.slice(0, MAX_READERS).map(({ id, remark }, index) => (
        <li key={index}>
          <StackLink view={view} id={id} /> {remark && <span className="text-muted">({remark})</span>}
        </li>
      ))}
      {readers.length > MAX_READERS && (
        <li className="text-muted">and {formatNumber(readers.length - MAX_READERS)} more</li>
      )}
    </ul>
  )
}
