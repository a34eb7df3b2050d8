import escapeHtml from 'escape-html'
import type { Verdict } from '@/lib/upgrades/verdicts'
import type { Point } from '../layout/geometry'
import { MARK_RADIUS, MARKS } from '../strokes'
import type { EdgeHealth } from '../types'
import { HEALTH_COLOURS, PRINT, printable } from './print'

type Attributes = Record<string, string | number | undefined>

export function escaped(text: string): string {
  return escapeHtml(printable(text))
}

/** `content` is markup. Attribute values are text. */
export function element(name: string, attributes: Attributes, ...content: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) => {
    if (value === undefined) return ''
    return ` ${key}="${typeof value === 'number' ? Math.round(value * 10) / 10 : escaped(value)}"`
  })
  return `<${name}${written.join('')}${content.length > 0 ? `>${content.join('')}</${name}>` : '/>'}`
}

/** `y` is the middle of the line. */
export function text(content: string, { x, y }: Point, attributes: Attributes = {}): string {
  return element('text', { x, y: y + 4, ...attributes }, escaped(content))
}

const RING = 'M-5.5,0a5.5,5.5 0 1 0 11,0a5.5,5.5 0 1 0 -11,0'

/** Outlines around the origin, after the dashboard's icons. */
const VERDICT_SHAPES: Record<Verdict | 'partner', { outline: string; colour: string }> = {
  blocked: {
    outline: 'M-2.3,-5.5h4.6l3.2,3.2v4.6l-3.2,3.2h-4.6l-3.2,-3.2v-4.6zM-1.8,-1.8l3.6,3.6M1.8,-1.8l-3.6,3.6',
    colour: PRINT.danger,
  },
  'needs-work': {
    outline:
      'M3,-5.2a3.4,3.4 0 0 0 -4.3,4.4l-3.9,3.9a1.4,1.4 0 0 0 2.1,2.1l3.9,-3.9a3.4,3.4 0 0 0 4.4,-4.3l-2.1,2l-2.1,-2.1z',
    colour: PRINT.warning,
  },
  unverified: { outline: `${RING}M-1.5,-1.3a1.5,1.5 0 1 1 2,1.4l-.5,.5M0,2.8v.01`, colour: PRINT.muted },
  ready: { outline: `${RING}M-1.3,-2.3l3.6,2.3l-3.6,2.3z`, colour: PRINT.accent },
  done: { outline: 'M-4.5,0l3,3l6,-6.3', colour: PRINT.success },
  partner: { outline: `${RING}h11M0,-5.5q-4.5,5.5 0,11q4.5,-5.5 0,-11`, colour: PRINT.muted },
}

const translated = ({ x, y }: Point): string => `translate(${x.toFixed(1)} ${y.toFixed(1)})`

export function verdictShape(verdict: Verdict | null, centre: Point): string {
  const { outline, colour } = VERDICT_SHAPES[verdict ?? 'partner']
  return element('path', {
    d: outline,
    transform: translated(centre),
    fill: 'none',
    stroke: colour,
    'stroke-width': 1.2,
  })
}

export function healthMark(health: EdgeHealth, centre: Point): string {
  if (health === 'ok') return ''
  return element(
    'g',
    { transform: translated(centre) },
    element('circle', { r: MARK_RADIUS, fill: HEALTH_COLOURS[health] }),
    element('path', { d: MARKS[health], fill: 'none', stroke: PRINT.surface, 'stroke-width': 1.5 }),
  )
}
