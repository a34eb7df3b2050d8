import type { Assessment, StackAssessment } from '@/lib/upgrades'

export interface SectionProps {
  assessment: Assessment
  stack: StackAssessment
  params: URLSearchParams
}
