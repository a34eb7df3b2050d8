import type { Flow, Graph, WhatIf } from '@/lib/graph/types'

/** GET /api/v1/graph */
export interface GraphAnswer extends Graph {
  /** The filter in words; '' for the whole fleet. */
  filter: string
  scan: number
}

/** GET /api/v1/graph/stacks/ID. In its texts, code and names may stand between backticks. */
export interface StackAnswer {
  nextAction: string
  /** A problem that exists today, which is shown whatever the verdict. */
  hazard: string | null
  whatIf: WhatIf
  flows: Flow[]
}
