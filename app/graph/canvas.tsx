import clsx from 'clsx'
import { Maximize, Minus, Plus } from 'lucide-react'
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type SyntheticEvent,
  useId,
  useMemo,
  useState,
} from 'react'
import { flushSync } from 'react-dom'
import { required } from '@/lib/common/collections'
import type { VersionScale } from '@/lib/graph/colours'
import { type Direction, nextInDirection, type Rect } from '@/lib/graph/layout/geometry'
import type { Box } from '@/lib/graph/scene'
import type { WhatIf } from '@/lib/graph/types'
import { handleOf } from './boxes'
import { emphasisOf } from './emphasis'
import { isSeenFromAfar, Picture } from './picture'
import { useCamera } from './use-camera'
import type { Drawing } from './use-drawing'
import { useFraming } from './use-framing'

const ZOOM_STEP = 1.5
const PAN_STEP = 120
const ARROWS: Record<string, { direction: Direction; x: number; y: number }> = {
  ArrowLeft: { direction: 'left', x: -1, y: 0 },
  ArrowRight: { direction: 'right', x: 1, y: 0 },
  ArrowUp: { direction: 'up', x: 0, y: -1 },
  ArrowDown: { direction: 'down', x: 0, y: 1 },
}

interface CanvasProps {
  drawing: Drawing
  scale: VersionScale
  stack: string | null
  whatIf: WhatIf | null
  search: string
  onSelect(id: string | null): void
  onToggle(group: Box): void
}

function boxUnder({ target }: SyntheticEvent): number | null {
  const button = target instanceof Element ? target.closest('[data-box]') : null
  return button && Number(button.getAttribute('data-box'))
}

/** The picture, and all that the mouse and the keyboard can do to it. */
export function Canvas({ drawing, scale, stack, whatIf, search, onSelect, onToggle }: CanvasProps): ReactNode {
  const { scene, layout } = drawing
  const { viewport, world, camera, sight } = useCamera()
  const emphasis = useMemo(() => emphasisOf(drawing, stack, whatIf, search), [drawing, stack, whatIf, search])
  const holdInPlace = useFraming(camera, drawing, emphasis, JSON.stringify([stack, whatIf?.to, search]))
  const helpId = useId()
  const [hovered, setHovered] = useState<number | null>(null)
  const [visited, setVisited] = useState<string | null>(null)
  const visitedBox = scene.boxes.findIndex(({ key }) => key === visited)
  const tabStop = visitedBox < 0 ? (emphasis.selected ?? 0) : visitedBox
  const isFar = isSeenFromAfar(drawing, sight)
  const handleAt = (index: number): Rect => handleOf(required(scene.boxes[index]), required(layout.rects[index]))

  function onClick(event: MouseEvent): void {
    const index = boxUnder(event)
    const box = index === null ? undefined : scene.boxes[index]
    if (index === null || !box)
      return isFar ? camera.current?.zoomInAt({ x: event.clientX, y: event.clientY }) : onSelect(null)
    if (box.kind === 'stack') return onSelect(box.key)
    holdInPlace(box, handleAt(index))
    onToggle(box)
  }

  function onFocus(event: SyntheticEvent): void {
    const index = boxUnder(event)
    if (index === null) return
    setVisited(required(scene.boxes[index]).key)
    if (event.target instanceof Element && event.target.matches(':focus-visible'))
      camera.current?.reveal(handleAt(index))
  }

  function step(direction: Direction): void {
    const next = nextInDirection([...scene.boxes.keys()].map(handleAt), handleAt(tabStop), direction)
    if (next === null) return
    // Of a large scene, a box out of sight is in the document only once it is the tab stop.
    flushSync(() => setVisited(required(scene.boxes[next]).key))
    world.current?.querySelector<HTMLElement>(`[data-box="${next}"]`)?.focus({ preventScroll: true })
  }

  const controls = [
    { label: 'Zoom in', keys: ['+', '='], Icon: Plus, factor: ZOOM_STEP },
    { label: 'Zoom out', keys: ['-'], Icon: Minus, factor: 1 / ZOOM_STEP },
    { label: 'Fit to view', keys: ['0'], Icon: Maximize, factor: null },
  ]
  const zoom = (factor: number | null): void => (factor ? camera.current?.zoomBy(factor) : camera.current?.fit())

  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return
    const arrow = ARROWS[event.key]
    const control = controls.find(({ keys }) => keys.includes(event.key))
    const distance = PAN_STEP / (camera.current?.scale ?? 1)
    if (arrow && event.shiftKey) camera.current?.shift({ x: arrow.x * distance, y: arrow.y * distance })
    else if (arrow) step(arrow.direction)
    else if (control) zoom(control.factor)
    else return
    event.preventDefault()
  }

  return (
    <div className="absolute inset-0" onKeyDown={onKeyDown}>
      <div
        ref={viewport}
        role="group"
        aria-label="Dependency graph"
        aria-describedby={helpId}
        tabIndex={-1}
        className={clsx(
          'absolute inset-0 contain-strict outline-none select-none active:cursor-grabbing',
          isFar ? 'cursor-zoom-in' : 'cursor-grab',
        )}
        onClick={onClick}
        onFocus={onFocus}
        onPointerOver={(event) => event.buttons === 0 && setHovered(boxUnder(event))}
        onPointerLeave={() => setHovered(null)}
      >
        <div ref={world} className="absolute origin-top-left" style={{ width: layout.width, height: layout.height }}>
          <Picture {...{ drawing, scale, emphasis, sight, tabStop, hovered }} />
        </div>
      </div>
      <p id={helpId} hidden>
        Arrow keys move between boxes, and Enter selects a stack or opens a group.
      </p>
      <div role="group" aria-label="Zoom" className="absolute right-3 bottom-3 flex rounded-md border bg-surface p-0.5">
        {controls.map(({ label, keys: [key], Icon, factor }) => (
          <button
            key={label}
            type="button"
            aria-label={label}
            title={`${label} (${key})`}
            className="rounded-sm p-1.5 text-muted hover:bg-raised hover:text-ink"
            onClick={() => zoom(factor)}
          >
            <Icon size={14} aria-hidden />
          </button>
        ))}
      </div>
    </div>
  )
}
