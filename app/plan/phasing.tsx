import type { ReactNode } from 'react'
import { Card } from '@/components/ui/card'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import { formatNumber } from '@/lib/common/text'
import { weighPhasing } from '@/lib/dashboard/plan-board'
import type { Effort, Plan } from '@/lib/planner'

const MEASURES: [keyof Effort, string][] = [
  ['applies', 'Applies'],
  ['waves', 'Waves'],
  ['movingTogether', 'Upgraded together'],
  ['largestGroup', 'Largest group'],
]

export function Phasing({ comparison }: Pick<Plan, 'comparison'>): ReactNode {
  return (
    <Card title="All at once or phased?">
      <p className="px-4 pt-3">{weighPhasing(comparison)}</p>
      <table className="data-table whitespace-nowrap tabular-nums **:[th,td]:py-1.5 **:[th,td]:not-first:pl-0">
        <thead className="text-right">
          <tr>
            <td />
            <th scope="col">At once</th>
            <th scope="col">Phased</th>
          </tr>
        </thead>
        <tbody>
          {MEASURES.map(([measure, label]) => (
            <tr key={measure}>
              <th scope="row" className="text-muted">
                {label}
              </th>
              <td className="text-right">{formatNumber(comparison.allAtOnce[measure])}</td>
              <td className="text-right font-medium">{formatNumber(comparison.phased[measure])}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  )
}

export function Notes({ notes }: Pick<Plan, 'notes'>): ReactNode {
  if (notes.length === 0) return null
  return (
    <Card title="Notes">
      <Rows>
        {notes.map((note) => (
          <Row key={note}>
            <p className="text-muted">
              <Prose text={note} />
            </p>
          </Row>
        ))}
      </Rows>
    </Card>
  )
}
