import ms from 'ms'

const MINUTE = 60_000

/** "3 hours ago" */
export function describeAge(moment: Date | string, now: Date): string {
  const age = now.getTime() - new Date(moment).getTime()
  return age < MINUTE ? 'just now' : `${ms(age, { long: true })} ago`
}

/** "2026-03-09 14:05 UTC": the server renders it, for readers in any zone. */
export function formatMoment(moment: Date | string): string {
  return `${new Date(moment).toISOString().slice(0, 16).replace('T', ' ')} UTC`
}
