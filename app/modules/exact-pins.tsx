import type { ReactNode } from 'react'
import { EvidenceLink } from '@/components/evidence'
import { Link } from '@/components/link'
import { Card } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import type { FleetView } from '@/lib/analysis'
import { plural } from '@/lib/common/text'
import { paginate } from '@/lib/dashboard/paging'
import { exactPinsOf } from '@/lib/dashboard/tag-advice'
import { tagsHref } from '@/lib/dashboard/urls'
import { EXACT_PIN_ADVICE } from '@/lib/modules'

export function ExactPins({ view, params }: { view: FleetView; params: URLSearchParams }): ReactNode {
  const paged = paginate(exactPinsOf(view), params.get('pins'), 5)
  if (paged.total === 0) return null
  return (
    <Card id="pins" title="Exact pins in shared modules" hint={<Prose text={EXACT_PIN_ADVICE} />}>
      <Rows>
        {paged.items.map(({ repo, version, refs, stacks, example }) => (
          <Row key={`${repo} ${version}`}>
            <p>
              <Link href={tagsHref(repo)} className="link">
                {repo}
              </Link>{' '}
              requires exactly {version} in {plural(refs.length, 'tag')} in use, and so holds{' '}
              {plural(stacks.length, 'stack')}.
            </p>
            <EvidenceLink view={view} evidence={example} />
          </Row>
        ))}
      </Rows>
      <Pagination paged={paged} params={params} of="pins" name="pins" anchor="pins" />
    </Card>
  )
}
