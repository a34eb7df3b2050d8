import type { ReactNode } from 'react'
import { StackLink, StackLinks } from '@/components/stack-link'
import { Card, Nothing } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Version } from '@/components/version'
import { blockingReadersOf } from '@/lib/dashboard/overview'
import { paginate } from '@/lib/dashboard/paging'
import { stackHref } from '@/lib/dashboard/urls'
import type { Assessment } from '@/lib/upgrades'

export function BlockingReaders({
  assessment,
  params,
}: {
  assessment: Assessment
  params: URLSearchParams
}): ReactNode {
  const { view, target } = assessment
  if (!target.binary) return null
  const paged = paginate(blockingReadersOf(assessment), params.get('readers'), 6)
  return (
    <Card
      id="readers"
      title="Readers to upgrade first"
      count={paged.total}
      hint={`They read states that they could fail to parse once ${target.text} writes them.`}
    >
      {paged.total === 0 ? (
        <Nothing>No reader with a known version blocks the upgrade of another stack.</Nothing>
      ) : (
        <table className="data-table">
          <thead>
            <tr>
              <th scope="col">Reader</th>
              <th scope="col">Runs</th>
              <th scope="col">Safe from</th>
              <th scope="col">Reads</th>
            </tr>
          </thead>
          <tbody>
            {paged.items.map(({ reader, release, protectedBy, producers }) => (
              <tr key={reader.id}>
                <th scope="row">
                  <StackLink view={view} id={reader.id} />
                </th>
                <td>
                  <Version assessment={assessment} of={release} />
                </td>
                <td className="font-medium">
                  {protectedBy ? <Version assessment={assessment} of={protectedBy} /> : 'No release'}
                </td>
                <td>
                  <StackLinks
                    view={view}
                    ids={producers.map(({ id }) => id)}
                    limit={1}
                    allHref={reader.facts ? `${stackHref(reader.id)}#reads` : undefined}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Pagination paged={paged} params={params} of="readers" name="readers" anchor="readers" />
    </Card>
  )
}
