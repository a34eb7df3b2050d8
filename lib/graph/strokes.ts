import type { EdgeHealth, EdgeKind } from './types'

// How links look, on the page and in an exported image alike. The dash tells the kind. Colour, weight and a mark
// each tell the health, so that it survives colour blindness and a monochrome printer.

export const DASHES: Record<EdgeKind, string | undefined> = {
  'remote-state': undefined,
  dependency: '4 3',
  probable: '1 4',
}

export const WEIGHTS: Record<EdgeHealth, number> = { ok: 1.2, unknown: 1.2, blocking: 2, broken: 2.5 }

export const MARK_RADIUS = 6.5

/** Path data relative to the centre of a disc of `MARK_RADIUS`, so that one path can hold many marks. */
export const MARKS: Record<Exclude<EdgeHealth, 'ok'>, string> = {
  unknown: 'm-1.9,-1.6a1.9,1.9 0 1 1 2.6,1.8q-.7,.3 -.7,.8m0,2.4v.01',
  blocking: 'm0,-3.4v4m0,2.7v.01',
  broken: 'm1.2,-3.8l-3.2,4.1h4l-3.2,3.7',
}
