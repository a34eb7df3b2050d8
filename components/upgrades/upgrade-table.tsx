import type { ReactNode } from 'react'
import type { FleetView } from '@/lib/analysis'
import { paginate } from '@/lib/dashboard/paging'
import { outdatedRow } from '@/lib/reports/outdated'
import type { Upgradable } from '@/lib/upgrades'
import { Pagination } from '../ui/pagination'
import { UpgradeRows } from './upgrade-rows'

interface UpgradeTableProps {
  view: FleetView
  upgradables: readonly Upgradable[]
  params: URLSearchParams
  rowsPerPage?: number
}

export function UpgradeTable({ view, upgradables, params, rowsPerPage = 25 }: UpgradeTableProps): ReactNode {
  const paged = paginate(upgradables, params.get('upgrades'), rowsPerPage)
  return (
    <div className="overflow-clip rounded-lg border bg-surface">
      <table aria-label="Upgrades" className="data-table table-fixed">
        <thead>
          <tr>
            <th scope="col" className="w-[18%]">
              Name
            </th>
            <th scope="col" className="w-[22%]">
              Versions in use, oldest first
            </th>
            <th scope="col" className="w-36">
              Newest
            </th>
            <th scope="col" className="w-26">
              Behind
            </th>
            <th scope="col" className="w-30">
              {view.hasBucket ? 'Could go today' : 'Code is ready'}
            </th>
            <th scope="col">Main obstacle</th>
          </tr>
        </thead>
        <tbody>
          <UpgradeRows
            rows={paged.items.map((upgradable) => outdatedRow(upgradable, null))}
            hasBucket={view.hasBucket}
          />
        </tbody>
      </table>
      <Pagination paged={paged} params={params} of="upgrades" name="upgrades" />
    </div>
  )
}
