// The scope: takes frames and input, keeps the axis, and paints outside React's render loop.
import type { Axis } from '../client/address';
import type { Frame, Skipped } from '../client/types';
import { settleAxis, startAxis, stepAxis, type SteppedAxis } from './axis';
import { drawEdges } from './draw-strip';
import { attachGestures, type Point } from './gestures';
import { labelFrom, layOut, timeOn, type Layout } from './layout';
import type { Mark } from './paint-blocks';
import { paintScope } from './paint-scope';
import {
  axisPixels,
  blockBands,
  BRACKET_ROWS,
  buildScene,
  hitTest,
  type Hit,
  type Scene,
} from './scope-scene';
import { trackSpike, type SeenSpike } from './spikes';
import { Surface } from './surface';
import { lengthOf, Viewport } from './viewport';

const DEEPEST_ZOOM = 1e-5;
const SPAN_ROWS = 8;

export interface ScopeSettings {
  axis: Axis;
  folded: readonly string[];
  pass: string | null;
  draw: number | null;
}

export interface ShownFrame {
  frame: Frame;
  /** The smoothing that the server applied, in seconds. */
  smooth: number;
  /** Only a live frame has this. */
  skipped?: Skipped;
}

export interface ScopeHover {
  /** In the window's coordinates. */
  at: Point;
  frame: Frame;
  smooth: number;
  hit: Hit | null;
}

export interface ScopeListener {
  /** Null when the pointer has left. */
  hover(hover: ScopeHover | null): void;
  /** `onDraw` is set when the click was on a block's strip of draws. */
  pick(hit: Hit | null, onDraw: boolean): void;
}

export class Scope {
  readonly viewport = new Viewport(DEEPEST_ZOOM);
  private readonly surface: Surface;
  private readonly lifetime = new AbortController();
  private settings: ScopeSettings = { axis: 'gpu', folded: [], pass: null, draw: null };
  private shown: ShownFrame | null = null;
  private layout: Layout | null = null;
  private axis: SteppedAxis | null = null;
  private spike: SeenSpike | null = null;
  private textFrame: Frame | null = null;
  private scene: Scene | null = null;
  private pointer: Point | null = null;
  // Rows above the lanes only grow, so that a group or span that comes and goes does not shake the lanes.
  private bracketRows = 0;
  private readonly spanRows = new Map<string, number>();

  /** `scroller` holds `content`, which is made as tall as the lanes and holds the sticky canvas. */
  constructor(
    private readonly scroller: HTMLElement,
    private readonly content: HTMLElement,
    private readonly canvas: HTMLCanvasElement,
    private readonly listener: ScopeListener,
  ) {
    const { signal } = this.lifetime;
    this.surface = new Surface(canvas, scroller, () => this.paint(), signal);
    this.viewport.changed.subscribe((direct) => this.surface.invalidate(direct));
    scroller.addEventListener('scroll', () => this.surface.invalidate(), { signal });
    const hitAt = (point: Point) => this.scene && hitTest(this.scene, point);
    attachGestures(
      canvas,
      {
        viewport: this.viewport,
        axisPixels: () => axisPixels(this.surface.width),
        hover: (point) => this.point(point),
        tap: (point, touch) => {
          const hit = hitAt(point);
          if (touch) this.point(hit && point);
          const row = this.scene?.rows.find(({ bottom }) => point.y < bottom);
          listener.pick(hit, !!row && point.y >= blockBands(row).strip);
        },
        doubleTap: (point) => {
          const hit = hitAt(point);
          if (hit?.what === 'block') this.zoomTo({ block: hit.block, draw: null });
          else if (!hit) this.viewport.show(null);
        },
        scrollBy: (pixels) => scroller.scrollBy(0, pixels),
      },
      signal,
    );
  }

  dispose(): void {
    this.lifetime.abort();
  }

  configure(settings: ScopeSettings): void {
    const selectionChanged = settings.pass !== this.settings.pass;
    this.settings = settings;
    this.arrange(false);
    if (selectionChanged) this.revealSelection();
  }

  show(shown: ShownFrame | null): void {
    const sameFrame = shown?.frame === this.shown?.frame;
    // The span of a stored frame, often a spike, says nothing about the live ones.
    if (!sameFrame && shown?.skipped && !this.shown?.skipped) this.axis = null;
    this.shown = shown;
    if (!sameFrame) this.arrange(true);
  }

  /** Takes the frame that the totals and tables show, which lags a live canvas so that it can be read. */
  showText(frame: Frame | null): void {
    this.textFrame = frame;
    this.steadyFigures();
    this.surface.invalidate();
  }

  /** Points at a place on the canvas, or at nothing until the pointer next moves. */
  point(point: Point | null): void {
    this.pointer = point;
    if (!point) this.listener.hover(null);
    this.surface.invalidate();
  }

  /** Fills the view with the frame. */
  fit(): void {
    if (this.layout?.extent)
      this.viewport.show({ from: this.viewport.state.bounds.from, to: this.layout.extent });
  }

  zoomToSelection(): void {
    const selection = this.selection();
    if (selection) this.zoomTo(selection);
  }

  private zoomTo({ block, draw }: Mark): void {
    const draws = block.group ? null : block.passes[0]?.draws;
    const [begin = 0, end = 1] = draws && draw !== null ? drawEdges(draws).subarray(draw, draw + 2) : [];
    const [from, to] = [block.from + begin * lengthOf(block), block.from + end * lengthOf(block)];
    const margin = (to - from) * (draw === null ? 0.05 : 2);
    if (to > from) this.viewport.show({ from: from - margin, to: to + margin });
  }

  private selection(): Mark | null {
    const { pass, draw } = this.settings;
    const block = this.layout?.blocks.find(({ passes }) => passes.some(({ id }) => id === pass));
    return block ? { block, draw } : null;
  }

  private revealSelection(): void {
    const { scene, pointer } = this;
    const row = scene?.rowOfLane.get(this.selection()?.block.lanes[0] ?? '');
    if (!scene || !row || pointer) return;
    this.scroller.scrollBy(0, Math.min(0, row.top - scene.top) + Math.max(0, row.bottom - scene.height));
  }

  private arrange(newFrame: boolean): void {
    this.surface.invalidate();
    if (!this.shown) {
      this.layout = null;
      return;
    }
    const { frame, smooth } = this.shown;
    const layout = layOut(frame, {
      axis: this.settings.axis,
      smoothed: smooth > 0,
      folded: new Set(this.settings.folded),
    });
    const newAxis = layout.axis !== this.layout?.axis;
    this.layout = layout;
    this.steadyFigures();
    if (newAxis) this.axis = this.spike = null;

    for (const { depth } of layout.brackets) {
      this.bracketRows = Math.min(BRACKET_ROWS, Math.max(this.bracketRows, depth + 1));
    }
    for (const { context, depth } of frame.spans) {
      this.spanRows.set(context, Math.min(SPAN_ROWS, Math.max(this.spanRows.get(context) ?? 0, depth + 1)));
    }
    if (layout.axis === 'order') this.viewport.setExtent({ from: 0, to: 1 });
    else if (newFrame || newAxis) this.moveAxis(this.shown, layout.axis, layout);
  }

  /** In a live, smoothed view the labels change with the tables, and so agree with them. */
  private steadyFigures(): void {
    const { layout, shown, textFrame } = this;
    if (layout && textFrame && shown?.skipped && shown.smooth > 0) labelFrom(layout, textFrame);
  }

  private moveAxis({ frame, skipped }: ShownFrame, kind: 'gpu' | 'cpu', layout: Layout): void {
    const total = timeOn(kind, frame);
    const drawn = Math.max(layout.extent, total.smoothed ?? 0);
    if (!skipped) this.axis = settleAxis(this.axis, drawn);
    else if (!this.axis) this.axis = startAxis(drawn);
    else this.axis = stepAxis(this.axis, Math.max(drawn, total.now ?? 0), frame.begin_at_ms);
    const { spanMs } = this.axis;
    this.spike = trackSpike(skipped ? this.spike : null, frame, skipped ?? null, kind, spanMs);
    // Work that another thread did for this frame can begin before the frame's own.
    const from = layout.blocks.reduce((least, block) => Math.min(least, block.from), 0);
    this.viewport.setExtent({ from: 0, to: spanMs }, { from, to: Math.max(spanMs, layout.extent) });
  }

  private paint(): void {
    const { surface, layout, shown, pointer } = this;
    this.scene = null;
    if (!layout || !shown) return;
    const scene = buildScene(
      {
        frame: shown.frame,
        layout,
        view: this.viewport.state.view,
        width: surface.width,
        height: surface.height,
        scroll: this.scroller.scrollTop,
        bracketRows: this.bracketRows,
        spanRows: layout.axis === 'cpu' ? this.spanRows : new Map(),
        spike: this.spike,
      },
      surface.motion,
    );
    this.scene = scene;
    const hit = pointer && hitTest(scene, pointer);
    paintScope(surface, scene, hit, this.selection());
    this.content.style.height = `${scene.contentHeight}px`;
    this.canvas.style.cursor = hit && hit.what !== 'span' ? 'pointer' : '';
    if (pointer) {
      const box = this.canvas.getBoundingClientRect();
      this.listener.hover({
        at: { x: box.left + pointer.x, y: box.top + pointer.y },
        frame: shown.frame,
        smooth: shown.smooth,
        hit,
      });
    }
  }
}
