import type { ReactNode } from 'react'
import { listOf } from '@/lib/common/text'
import type { Flow } from '@/lib/graph/types'

const MAX_NAMES = 6

/** The outputs that flow along one edge, below its row in the panel. */
export function EdgeFlow({ flow }: { flow: Flow | undefined }): ReactNode {
  if (!flow) return null
  const { outputs, missing, isComplete } = flow
  const present = outputs.filter((name) => !missing.includes(name))
  return (
    <p title={outputs.join(', ')} className="pr-2 pb-1 pl-10 text-xs/5 wrap-anywhere text-muted">
      {present.length > 0 && `Outputs: ${listOf(present, MAX_NAMES)}. `}
      {missing.length > 0 && <span className="text-danger">Missing: {listOf(missing, MAX_NAMES)}. </span>}
      {!isComplete && (outputs.length > 0 ? 'It may use others.' : 'Which outputs are used is not known.')}
      {isComplete && outputs.length === 0 && 'No output is used.'}
    </p>
  )
}
