import type { ReactNode } from 'react'
import { docsHref } from '@/lib/dashboard/urls'
import { READ_RULES, type ReadRule, splitAtCause } from '@/lib/terraform/compatibility/state-reads'
import { Link } from './link'
import { Prose } from './ui/prose'

/** The cause of a failed read, as a link to its section of the manual. */
export function CauseLink({ rule }: { rule: ReadRule }): ReactNode {
  return (
    <Link href={docsHref('compatibility', rule)} className="link underline decoration-accent/40 underline-offset-2">
      {READ_RULES[rule].cause}
    </Link>
  )
}

export function FindingMessage({ text }: { text: string }): ReactNode {
  const parts = splitAtCause(text)
  if (!parts) return <Prose text={text} />
  return (
    <>
      <Prose text={parts.before} />
      <CauseLink rule={parts.rule} />
      <Prose text={parts.after} />
    </>
  )
}
