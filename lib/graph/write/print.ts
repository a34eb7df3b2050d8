import type { EdgeHealth } from '../types'

/** The light theme's colours. A file has no stylesheet to take them from. */
export const PRINT = {
  surface: '#ffffff',
  frame: '#f7f7f9',
  line: '#c9cdd6',
  ink: '#1a1c23',
  muted: '#5b6170',
  accent: '#4a4fcf',
  danger: '#b9232f',
  warning: '#8f5400',
  success: '#146c43',
}

export const HEALTH_COLOURS: Record<EdgeHealth, string> = {
  ok: '#8d93a1',
  unknown: PRINT.muted,
  blocking: '#c26a00',
  broken: PRINT.danger,
}

/** A name may hold anything that an S3 key can. XML forbids most control characters, and a line break ends a label. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu, '\ufffd')
}
