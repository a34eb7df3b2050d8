import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Age } from '@/components/ui/age'
import { Card } from '@/components/ui/card'
import { Prose } from '@/components/ui/prose'
import { formatNumber } from '@/lib/common/text'
import { matchingStacks } from '@/lib/dashboard/stack-list'
import { stacksHref } from '@/lib/dashboard/urls'
import { STACK_SET_NAMES, STACK_SETS } from '@/lib/reports/stack-sets'
import type { Assessment } from '@/lib/upgrades'

export function EvidenceCard({ assessment, scannedAt }: { assessment: Assessment; scannedAt: string }): ReactNode {
  const { sources, problems } = assessment.view.fleet
  const read = sources.filter(({ error, readAt }) => readAt && !error).length
  const figures = [
    { label: 'Sources read', href: '/sources', value: `${formatNumber(read)} of ${formatNumber(sources.length)}` },
    { label: 'Scan problems', href: '/sources#problems', value: formatNumber(problems.length) },
    ...STACK_SET_NAMES.filter((name) => name !== 'behind').map((name) => ({
      label: STACK_SETS[name].label,
      href: stacksHref({ only: name }),
      value: formatNumber(matchingStacks(assessment, { only: [name] }).length),
    })),
  ]
  return (
    <Card
      title="Evidence"
      action={
        <Link href="/sources" className="link">
          Scanned <Age of={scannedAt} />
        </Link>
      }
    >
      <ul className="p-2">
        {figures.map(({ label, href, value }) => (
          <li key={label}>
            <Link href={href} className="flex h-6 items-center justify-between rounded-md px-2 hover:bg-raised">
              {label} <span className="text-muted tabular-nums">{value}</span>
            </Link>
          </li>
        ))}
      </ul>
      {assessment.notices.map((notice) => (
        <p key={notice} className="border-t px-4 py-2 text-xs wrap-anywhere text-muted">
          <Prose text={notice} />
        </p>
      ))}
    </Card>
  )
}
