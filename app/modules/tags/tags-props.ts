import type { RepoUsage } from '@/lib/dashboard/module-usage'
import type { Assessment } from '@/lib/upgrades'

export interface TagsProps {
  assessment: Assessment
  usage: RepoUsage
  params: URLSearchParams
}
