import { formatNumber } from '@/lib/common/text'
import type { Size } from './layout/geometry'
import type { LayoutRequest } from './layout/layout'
import type { Box, Scene } from './scene'
import type { Graph } from './types'

export const FONT_SIZE = 12
export const STACK_HEIGHT = 26
export const GROUP_HEIGHT = 44
const NARROWEST_GROUP = 128
const WIDEST_LABEL = 260
const BOLD = 1.15
/** What a box needs beside its texts, for padding and an icon. */
const TRIM = { stack: 33, group: 42, frame: 50 }

/** An estimate, at `FONT_SIZE` in a system font. Layout runs on servers and in workers, which cannot measure text. */
export function textWidth(text: string): number {
  let width = 0
  for (const character of text) {
    if (/[ijl.,:;'|! ]/.test(character)) width += 3.6
    else if (/[frt/()[\]-]/.test(character)) width += 5.1
    else if (/[mwMW@%…]/.test(character)) width += 11.2
    else if (/[A-Z]/.test(character)) width += 8.6
    else if (/[acekosvxyz]/.test(character)) width += 7.2
    else width += character < '\u2e80' ? 8 : 13
  }
  return Math.ceil(width)
}

/** Cuts from the middle, as names in one fleet tend to differ at both ends. */
export function shorten(label: string): string {
  if (textWidth(label) <= WIDEST_LABEL) return label
  const characters = [...label]
  const cut = (kept: number): string =>
    `${characters.slice(0, Math.floor(kept / 3)).join('')}…${characters.slice(Math.floor(kept / 3) - kept).join('')}`
  let kept = Math.min(characters.length - 1, 60)
  while (textWidth(cut(kept)) > WIDEST_LABEL) kept--
  return cut(kept)
}

/** The width of the coloured part of a stack's box. It fits every release, so that no wave changes the layout. */
export function chipWidth({ releases }: Graph): number {
  return Math.max(30, ...releases.map(textWidth)) + 6
}

function sizeOf({ kind, label, nodes }: Box, chip: number): Size {
  const width = Math.ceil(textWidth(shorten(label)) * (kind === 'frame' ? BOLD : 1)) + TRIM[kind]
  if (kind === 'stack') return { width: width + chip, height: STACK_HEIGHT }
  return { width: Math.max(NARROWEST_GROUP, width + textWidth(formatNumber(nodes.length))), height: GROUP_HEIGHT }
}

/** `aspect` is the width of the space to fill, over its height. */
export function layoutRequest(graph: Graph, { boxes, links, inOrder }: Scene, aspect: number): LayoutRequest {
  const chip = chipWidth(graph)
  return {
    aspect,
    inOrder,
    boxes: boxes.map((box) => ({ parent: box.parent, isGroup: box.kind === 'group', ...sizeOf(box, chip) })),
    links: links.map(({ producer, consumer }) => [producer, consumer]),
  }
}
