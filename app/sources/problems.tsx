import type { ReactNode } from 'react'
import { EvidenceLink } from '@/components/evidence'
import { Link } from '@/components/link'
import { Remedy } from '@/components/remedy'
import { StackLinks } from '@/components/stack-link'
import { Card, Nothing } from '@/components/ui/card'
import { CodeBlock } from '@/components/ui/code-block'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import { Tabs } from '@/components/ui/tabs'
import type { FleetView } from '@/lib/analysis'
import { hasNoCode } from '@/lib/dashboard/overview'
import { paginate } from '@/lib/dashboard/paging'
import { listProblems, PROBLEM_LABELS } from '@/lib/dashboard/problems'
import { hrefOf } from '@/lib/dashboard/urls'
import { wholeFleetHref } from '@/lib/dashboard/whole-fleet'
import type { Problem } from '@/lib/fleet/model'

export function Problems({ view, params }: { view: FleetView; params: URLSearchParams }): ReactNode {
  const stack = params.get('stack')
  const { kinds, kind: chosen, problems } = listProblems(view.fleet.problems, params.get('kind'), stack)
  const paged = paginate(problems, params.get('page'), 15)
  const hrefFor = (kind: string | null): string => hrefOf('', { kind, page: null }, params)
  const tabs = kinds.map(({ kind, count }) => ({
    label: PROBLEM_LABELS[kind],
    count,
    href: hrefFor(kind),
    isCurrent: kind === chosen,
  }))
  return (
    <Card
      id="problems"
      title="Scan problems"
      count={kinds.reduce((sum, { count }) => sum + count, 0)}
      hint={stack && `Only those that affect ${view.nameOf(stack)}.`}
      action={
        stack && (
          <Link href="/sources" className="link">
            Show all
          </Link>
        )
      }
    >
      {problems.length === 0 && (
        <Nothing>
          {hasNoCode(view)
            ? 'Every state was read. No code was, so no stack can be called ready.'
            : 'Everything was read and resolved.'}
        </Nothing>
      )}
      {kinds.length > 1 && (
        <div className="border-b px-3 py-2">
          <Tabs label="Kinds of problem" tabs={[{ label: 'All', href: hrefFor(null), isCurrent: !chosen }, ...tabs]} />
        </div>
      )}
      <Rows>
        {paged.items.map((problem, index) => (
          <Item key={index} view={view} params={params} problem={problem} />
        ))}
      </Rows>
      <Pagination paged={paged} params={params} of="problems" anchor="problems" />
    </Card>
  )
}

function Item({
  view,
  params,
  problem: { kind, subject, message, remedy, snippet, stacks, evidence },
}: {
  view: FleetView
  params: URLSearchParams
  problem: Problem
}): ReactNode {
  return (
    <Row>
      <div className="flex items-start justify-between gap-3">
        <h3 className="font-medium">{subject}</h3>
        <Pill tone={kind === 'suggestion' ? 'accent' : kind === 'source' ? 'danger' : 'neutral'}>
          {PROBLEM_LABELS[kind]}
        </Pill>
      </div>
      <p>
        <Prose text={message} />
      </p>
      <Remedy text={remedy} />
      {snippet && <CodeBlock text={snippet.trimEnd()} />}
      <div className="flex flex-wrap items-baseline gap-x-4 text-xs empty:hidden">
        {stacks.length > 0 && (
          <span>
            <StackLinks view={view} ids={stacks} allHref={wholeFleetHref(view, params, { problem: subject })} />
          </span>
        )}
        {evidence?.kind === 'file' && <EvidenceLink view={view} evidence={evidence} />}
      </div>
    </Row>
  )
}
