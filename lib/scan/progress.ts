export interface Progress {
  source: string
  activity: 'listing' | 'reading states' | 'fetching' | 'reading code' | 'reading tags' | 'linking'
  done: number
  total: number
}

export type ProgressListener = (progress: Progress) => void

export function describeProgress({
  source,
  activity,
  done,
  total,
}: Omit<Progress, 'activity'> & { activity: string }): string {
  return `${source}: ${activity}${total > 0 ? ` ${done} of ${total}` : ''}`
}
