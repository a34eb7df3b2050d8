import { visible } from './model'

/** The controls that JSON lets stand as they are, and that a terminal would obey. */
const UNESCAPED_CONTROLS = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g

export function printJson(data: unknown, indent: number): string {
  return `${JSON.stringify(data, null, indent).replace(UNESCAPED_CONTROLS, visible)}\n`
}
