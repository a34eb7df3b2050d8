import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Card } from '@/components/ui/card'
import { CodeBlock } from '@/components/ui/code-block'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import { problemsOf } from '@/lib/dashboard/stack-details'
import { hrefOf } from '@/lib/dashboard/urls'
import type { SectionProps } from './section-props'

const SHOWN = 3

export function ScanProblems({ assessment: { view }, stack: { facts } }: SectionProps): ReactNode {
  const problems = problemsOf(view, facts)
  if (problems.length === 0) return null
  return (
    <Card
      title="Scan problems"
      count={problems.length}
      action={
        <Link href={`${hrefOf('/sources', { stack: facts.id })}#problems`} className="link">
          With remedies
        </Link>
      }
    >
      <Rows>
        {problems.slice(0, SHOWN).map(({ message, snippet }, index) => (
          <Row key={index}>
            <p>
              <Prose text={message} />
            </p>
            {snippet && <CodeBlock text={snippet.trimEnd()} />}
          </Row>
        ))}
      </Rows>
    </Card>
  )
}
