import { filterStacks, type StackFilter } from '@/lib/reports/filter'
import type { Assessment } from '@/lib/upgrades'
import { memoize } from './memo'

export const matchingStacks = memoize((assessment: Assessment, filter: StackFilter) => filterStacks(assessment, filter))
