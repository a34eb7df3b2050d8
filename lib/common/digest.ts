import { hash } from 'node:crypto'

/** Identifies content. 96 bits keep stored ids short, and collisions out of reach. */
export function digest(content: string): string {
  return hash('sha256', content, 'hex').slice(0, 24)
}
