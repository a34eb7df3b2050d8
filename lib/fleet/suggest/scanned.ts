import type { Outlines } from '@/lib/terraform/module/outline'
import type { RepoCode } from '../code/select-stacks'
import type { SourceStatus, Stack } from '../model'

export interface Scanned {
  repos: readonly RepoCode[]
  stacks: readonly Stack[]
  sources: readonly SourceStatus[]
  outlines: Outlines
}
