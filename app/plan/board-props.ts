import type { Board } from '@/lib/dashboard/plan-board'
import type { Assessment } from '@/lib/upgrades'

export interface BoardProps {
  assessment: Assessment
  board: Board
  params: URLSearchParams
}
