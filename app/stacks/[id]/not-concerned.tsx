import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Callout } from '@/components/ui/callout'
import { Page } from '@/components/ui/page'
import type { StackFacts } from '@/lib/analysis'
import { hrefOf, stackHref } from '@/lib/dashboard/urls'
import { formatRelease } from '@/lib/terraform/version'
import { type Assessment, defaultRelease } from '@/lib/upgrades'

/** For a stack that does not use the provider or the module that the target names. */
export function NotConcerned({ assessment, facts }: { assessment: Assessment; facts: StackFacts }): ReactNode {
  const binary = formatRelease(defaultRelease(assessment.view, facts.versions.tool ?? undefined))
  return (
    <Page title={facts.name} trail={[{ href: '/stacks', label: 'Stacks' }]}>
      <Callout>
        <p>
          The upgrade to {assessment.target.label} does not concern this stack, which does not use it.{' '}
          <Link href={hrefOf(stackHref(facts.id), { target: binary })} className="link">
            See it judged for {binary}
          </Link>
          .
        </p>
      </Callout>
    </Page>
  )
}
