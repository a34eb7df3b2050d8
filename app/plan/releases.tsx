import type { ReactNode } from 'react'
import { BackportRecipe } from '@/components/backport'
import { Link } from '@/components/link'
import { Card } from '@/components/ui/card'
import { Disclosure } from '@/components/ui/disclosure'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Row, Rows } from '@/components/ui/rows'
import { pageHolding, paginate } from '@/lib/dashboard/paging'
import type { BoardProps } from './board-props'

const RELEASES_PER_PAGE = 15

export function Releases({ assessment: { view }, board: { plan }, params }: BoardProps): ReactNode {
  const open = plan.releases.find(({ repo, tag }) => `${repo}@${tag}` === params.get('backport'))
  const page = params.get('page') ?? pageHolding(open ? plan.releases.indexOf(open) : -1, RELEASES_PER_PAGE)
  const paged = paginate(plan.releases, page, RELEASES_PER_PAGE)
  return (
    <Card
      title="Module releases"
      count={paged.total}
      hint="Each changes only a constraint. Make them before the first wave; the next scan picks them up."
      action={
        <Link href="/modules#backports" className="link">
          Why not adopt a later tag?
        </Link>
      }
    >
      <Rows>
        {paged.items.map((backport) => (
          <Row key={`${backport.repo} ${backport.tag}`}>
            <p id={backport === open ? 'backport' : undefined}>
              Release <code className="code">{backport.tag}</code> of {backport.repo} from{' '}
              <code className="code">{backport.from}</code>, allowing{' '}
              <code className="code">{backport.constraint}</code>.{' '}
              {view.modules.tagOf(backport.repo, backport.tag) && <Pill tone="success">Released</Pill>}
            </p>
            <Disclosure label="Diff and commands" open={backport === open}>
              <BackportRecipe backport={backport} />
            </Disclosure>
          </Row>
        ))}
      </Rows>
      <Pagination paged={paged} params={params} of="releases" />
    </Card>
  )
}
