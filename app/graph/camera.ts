import { type D3ZoomEvent, select, zoom, zoomIdentity, type ZoomTransform, zoomTransform } from 'd3'
import { centreOf, contains, grown, type Point, type Rect, type Size } from '@/lib/graph/layout/geometry'

/** Below this scale names are too small to read. */
const LEGIBLE = 0.65
const COMFORTABLE = 0.95
const LARGEST_FIT = 1.15
const LARGEST = 2.5
const MOVE_MS = 250

/** Pans and zooms `world` inside `viewport` with a CSS transform, which the compositor applies without React or a repaint. */
export class Camera {
  private readonly behaviour = zoom<HTMLElement, unknown>().clickDistance(4)
  private whole: Rect = { x: 0, y: 0, width: 1, height: 1 }

  constructor(
    private readonly viewport: HTMLElement,
    world: HTMLElement,
    onMove: (camera: Camera, hasSettled: boolean) => void,
  ) {
    this.behaviour
      .on('zoom', ({ transform: { x, y, k } }: D3ZoomEvent<HTMLElement, unknown>) => {
        world.style.willChange = 'transform'
        world.style.transform = `translate(${x}px, ${y}px) scale(${k})`
        onMove(this, false)
      })
      .on('end', () => {
        // A promoted layer is scaled as a bitmap. Letting go of it makes the text sharp again.
        world.style.willChange = ''
        onMove(this, true)
      })
    select(viewport).call(this.behaviour).on('dblclick.zoom', null)
  }

  dispose(): void {
    select(this.viewport).interrupt().on('.zoom', null)
  }

  get scale(): number {
    return zoomTransform(this.viewport).k
  }

  /** The part of the world that is in view. */
  get visible(): Rect {
    const { x, y, k } = zoomTransform(this.viewport)
    return { x: -x / k, y: -y / k, width: this.viewport.clientWidth / k, height: this.viewport.clientHeight / k }
  }

  setWorld({ width, height }: Size): void {
    this.whole = { x: 0, y: 0, width: width || 1, height: height || 1 }
    this.behaviour.scaleExtent([Math.min(this.scaleToFit(this.whole), LEGIBLE) / 2, LARGEST])
  }

  fit(isAnimated = true): void {
    this.centreOn(centreOf(this.whole), this.scaleToFit(this.whole), isAnimated)
  }

  /** Shows the whole world if it can be read that way, and else this part of it. */
  show(part: Rect, isAnimated = true): void {
    const scale = Math.min(COMFORTABLE, this.scaleToFit(grown(part, 32)))
    if (this.scaleToFit(this.whole) >= Math.min(LEGIBLE, scale)) this.fit(isAnimated)
    else this.centreOn(this.withinWorld(centreOf(part), scale), scale, isAnimated)
  }

  /** Moves only if the part is out of view or too small to read. */
  reveal(part: Rect): void {
    if (this.scale < LEGIBLE) this.show(part)
    else if (!contains(this.visible, part)) {
      const scale = Math.min(this.scale, this.scaleToFit(grown(part, 32)))
      this.centreOn(this.withinWorld(centreOf(part), scale), scale, true)
    }
  }

  zoomBy(factor: number): void {
    this.centreOn(
      centreOf(this.visible),
      Math.max(this.behaviour.scaleExtent()[0], Math.min(LARGEST, this.scale * factor)),
      true,
    )
  }

  /** `at` is a place on the screen, as a mouse event gives it. */
  zoomInAt(at: Point): void {
    const { left, top } = this.viewport.getBoundingClientRect()
    const [x, y] = zoomTransform(this.viewport).invert([at.x - left, at.y - top])
    this.centreOn({ x, y }, COMFORTABLE, true)
  }

  /** By a distance in the world, at once. */
  shift({ x, y }: Point): void {
    this.moveTo(zoomTransform(this.viewport).translate(-x, -y), false)
  }

  private scaleToFit({ width, height }: Size): number {
    return Math.min(LARGEST_FIT, this.viewport.clientWidth / width, this.viewport.clientHeight / height)
  }

  /** The nearest centre from which the view wastes no room beyond the world's edges. */
  private withinWorld({ x, y }: Point, scale: number): Point {
    const clamp = (value: number, seen: number, length: number): number =>
      seen >= length ? length / 2 : Math.max(seen / 2, Math.min(length - seen / 2, value))
    return {
      x: clamp(x, this.viewport.clientWidth / scale, this.whole.width),
      y: clamp(y, this.viewport.clientHeight / scale, this.whole.height),
    }
  }

  private centreOn({ x, y }: Point, scale: number, isAnimated: boolean): void {
    const { clientWidth, clientHeight } = this.viewport
    this.moveTo(
      zoomIdentity
        .translate(clientWidth / 2, clientHeight / 2)
        .scale(scale)
        .translate(-x, -y),
      isAnimated,
    )
  }

  private moveTo(transform: ZoomTransform, isAnimated: boolean): void {
    const element = select(this.viewport)
    const glides = isAnimated && !matchMedia('(prefers-reduced-motion: reduce)').matches
    this.behaviour.transform(glides ? element.transition().duration(MOVE_MS) : element, transform)
  }
}
