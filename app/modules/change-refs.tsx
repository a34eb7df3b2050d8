import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { CodeBlock } from '@/components/ui/code-block'
import { Prose } from '@/components/ui/prose'
import { patchCommand } from '@/lib/dashboard/patch-command'
import { firstWaveToLeave } from '@/lib/dashboard/tag-advice'
import { hrefOf } from '@/lib/dashboard/urls'
import { type Assessment, describeAdvice, type TagRow } from '@/lib/upgrades'

/** What is left to do once a backport, or another tag with the same code, is released. */
export function ChangeRefs({ assessment, row }: { assessment: Assessment; row: TagRow }): ReactNode {
  const { target } = assessment
  const wave = firstWaveToLeave(assessment, row)
  return (
    <div className="flex flex-col gap-1">
      <p>
        <Prose text={`${describeAdvice(row, target)}.`} />{' '}
        {wave !== null && (
          <>
            The plan starts on that in{' '}
            <Link href={hrefOf('/plan', { wave })} className="link">
              wave {wave}
            </Link>
            :
          </>
        )}
      </p>
      {wave !== null && <CodeBlock text={patchCommand({ target: target.text }, wave)} />}
    </div>
  )
}
