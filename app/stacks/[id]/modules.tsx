import type { ReactNode } from 'react'
import { EvidenceLink } from '@/components/evidence'
import { Link } from '@/components/link'
import { TagEffects } from '@/components/tag-effects'
import { Card } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import type { FleetView } from '@/lib/analysis'
import { listOf } from '@/lib/common/text'
import { refOf } from '@/lib/dashboard/module-usage'
import { paginate } from '@/lib/dashboard/paging'
import { adviceOn, usesOf } from '@/lib/dashboard/stack-modules'
import { compareHref, tagsHref } from '@/lib/dashboard/urls'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { formatRelease } from '@/lib/terraform/version'
import type { StackAssessment } from '@/lib/upgrades'
import type { SectionProps } from './section-props'

export function Modules({ assessment: { view }, stack, params }: SectionProps): ReactNode {
  const paged = paginate(usesOf(stack), params.get('modules'), 8)
  if (paged.total === 0) return null
  return (
    <Card id="modules" title="Modules" count={paged.total}>
      <Rows>
        {paged.items.map((use) => (
          <Use key={use.address} view={view} stack={stack} use={use} />
        ))}
      </Rows>
      <Pagination paged={paged} params={params} of="modules" name="modules" anchor="modules" />
    </Card>
  )
}

function Use({ view, stack, use }: { view: FleetView; stack: StackAssessment; use: ModuleUse }): ReactNode {
  const { repo, url, subdir, tag, problem } = use.link
  const { admitsAlready, candidateTags, hasNoTag, bridging } = adviceOn(view, stack, use)
  const destination = formatRelease(stack.destination)
  const name = [repo ?? url, subdir].filter(Boolean).join('//')
  const admission = admitsAlready ? (
    <Pill tone="success">Allows {destination}</Pill>
  ) : (
    <Pill tone="warning">Does not allow {destination}</Pill>
  )
  return (
    <Row aside={admitsAlready === null ? <Pill>Not read</Pill> : admission}>
      <h3 className="font-medium">
        {repo ? (
          <Link href={tagsHref(repo, subdir ?? '')} className="link">
            {name}
          </Link>
        ) : (
          name
        )}{' '}
        <code className="code">{refOf(use)}</code>
      </h3>
      <div className="text-xs text-muted">
        <span className="mr-3 font-mono">{use.kind === 'module-call' ? use.address : 'terraform.source'}</span>{' '}
        <EvidenceLink view={view} evidence={use.evidence} />
      </div>
      {problem && (
        <p>
          <Prose text={`It could not be read: ${problem}`} />
        </p>
      )}
      {hasNoTag && <p>No later tag that was read allows {destination}.</p>}
      {candidateTags.map(({ tag: candidate, role, effects }) => (
        <div key={candidate} className="mt-1 grid grid-cols-[9rem_minmax(0,1fr)] gap-3">
          <div>
            <Link
              href={compareHref(repo ?? '', subdir ?? '', tag, candidate)}
              title="Compare the tags"
              className="link font-mono text-xs"
            >
              {candidate}
            </Link>{' '}
            <span className="block text-xs text-muted">{role}</span>
          </div>
          <TagEffects effects={effects} />
        </div>
      ))}
      {admitsAlready === false && !hasNoTag && stack.facts.versions.effective !== stack.destination && (
        <p className="mt-1 text-muted">
          {bridging.length > 0
            ? `Tags that allow both its version and ${destination}: ${listOf(bridging)}.`
            : `No tag allows both its version and ${destination}.`}
        </p>
      )}
    </Row>
  )
}
