// What the canvases of comparisons and trends share: a surface, one zoomable axis, and the pointer.
import type { Interval } from '../client/parameters';
import { attachGestures, type Point } from './gestures';
import { Surface } from './surface';
import { decimalsFor, decimalStep, ticks } from './ticks';
import { clamp, lengthOf, Viewport } from './viewport';

const TICK_SPACING_PX = 72;
const RIGHT_MARGIN_PX = 12;
/** Canvases draw badly, or slowly, far outside themselves. */
const OVERHANG_PX = 1e5;

export interface ChartListener<Hit> {
  /** `at` is in the window's coordinates. */
  hover(hover: { at: Point; hit: Hit } | null): void;
  tap?(hit: Hit, touch: boolean): void;
}

/** `Content` is what it shows, and `Hit` what can be pointed at in that. */
export abstract class Chart<Content, Hit> {
  readonly viewport: Viewport;
  protected readonly surface: Surface;
  /** What this paint shows, on its way to the viewport's view. */
  protected view: Interval = { from: 0, to: 1 };
  private content: Content | null = null;
  private pointer: Point | null = null;
  private readonly lifetime = new AbortController();

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly listener: ChartListener<Hit>,
    deepestZoom: number,
  ) {
    const { signal } = this.lifetime;
    this.viewport = new Viewport(deepestZoom);
    this.surface = new Surface(canvas, canvas.parentElement!, () => this.repaint(), signal);
    this.viewport.changed.subscribe((direct) => this.surface.invalidate(direct));
    const withHit = (point: Point, act: (hit: Hit) => void) => {
      const hit = this.content && this.hitAt(this.content, point);
      if (hit !== null) act(hit);
    };
    const hover = (point: Point | null) => {
      this.pointer = point;
      this.surface.invalidate();
    };
    attachGestures(
      canvas,
      {
        viewport: this.viewport,
        axisPixels: () => ({ left: this.left, width: this.right - this.left }),
        hover,
        tap: (point, touch) => {
          hover(point);
          withHit(point, (hit) => listener.tap?.(hit, touch));
        },
        doubleTap: (point) => withHit(point, (hit) => this.zoomTo?.(hit)),
      },
      signal,
    );
  }

  dispose(): void {
    this.lifetime.abort();
  }

  show(content: Content): void {
    this.content = content;
    const [home, bounds] = this.extent(content);
    this.viewport.setExtent(home, bounds);
    this.surface.invalidate(true);
  }

  /** Where the axis begins on the canvas. */
  protected abstract get left(): number;
  protected abstract extent(content: Content): [home: Interval, bounds?: Interval];
  protected abstract hitAt(content: Content, point: Point): Hit | null;
  protected abstract paint(content: Content, hit: Hit | null): void;
  protected zoomTo?(hit: Hit): void;

  protected get right(): number {
    return this.surface.width - RIGHT_MARGIN_PX;
  }

  /** Pixels to one of the axis's units. */
  protected get scale(): number {
    return (this.right - this.left) / lengthOf(this.view);
  }

  protected xOf(value: number): number {
    return clamp(this.left + (value - this.view.from) * this.scale, -OVERHANG_PX, OVERHANG_PX);
  }

  protected valueAt(x: number): number {
    return this.view.from + (x - this.left) / this.scale;
  }

  protected stroke(path: Path2D, colour: string, width = 1, dash: number[] = []): void {
    const { context } = this.surface;
    [context.strokeStyle, context.lineWidth] = [colour, width];
    context.setLineDash(dash);
    context.stroke(path);
    context.setLineDash([]);
  }

  protected dot(x: number, y: number, radius: number, colour: string, hollow = false): void {
    const { context, theme } = this.surface;
    const path = new Path2D();
    path.arc(x, y, radius, 0, 2 * Math.PI);
    context.fillStyle = hollow ? theme.surface : colour;
    context.fill(path);
    if (hollow) this.stroke(path, colour, 1.5);
  }

  /** Grid lines at round times from `top` to `bottom`, with their labels at `y`. */
  protected paintTimes(top: number, bottom: number, y: number): void {
    const { surface } = this;
    const step = decimalStep(TICK_SPACING_PX / this.scale);
    surface.setFont(10.5);
    for (const ms of ticks(this.view, step)) {
      const [x, label] = [Math.round(this.xOf(ms)), ms === 0 ? '0' : `${ms.toFixed(decimalsFor(step))} ms`];
      surface.fill(surface.theme.grid, x, top, 1, bottom - top);
      if (x + 5 + surface.measure(label) < surface.width) surface.write(label, x + 5, y, surface.theme.muted);
    }
  }

  private repaint(): void {
    if (!this.content) return;
    const { view } = this.viewport.state;
    const ease = (end: keyof Interval) => this.surface.motion.ease(end, view[end], lengthOf(view) / 2000);
    this.view = { from: ease('from'), to: ease('to') };
    const hit = this.pointer && this.hitAt(this.content, this.pointer);
    this.paint(this.content, hit);
    this.canvas.style.cursor = hit !== null && this.listener.tap ? 'pointer' : '';
    const box = this.canvas.getBoundingClientRect();
    const at = this.pointer && { x: box.left + this.pointer.x, y: box.top + this.pointer.y };
    this.listener.hover(at && hit !== null ? { at, hit } : null);
  }
}

export function polyline(points: [x: number, y: number][]): Path2D {
  const path = new Path2D();
  for (const [x, y] of points) path.lineTo(x, y);
  return path;
}
