// The time plot: takes buckets and input, and paints outside React's render loop.
import type { Interval } from '../client/address';
import type { CapturedFrames, Gap, Plot, RecordedEvent, SensorSeries } from '../client/types';
import { attachGestures, type Point } from './gestures';
import { FLAG_BOTTOM_PX, paintPlot, plotPixels } from './paint-plot';
import {
  bucketNear,
  bucketsIn,
  placeNotes,
  plotCeiling,
  worstOf,
  type CaptureMark,
  type NoteMark,
} from './plot-reading';
import { Surface } from './surface';
import { clamp, lengthOf, Viewport } from './viewport';

const DEEPEST_ZOOM_MS = 5;
const REACH_PX = 3;

export interface PlotContent {
  whole: Plot | null;
  /** Finer buckets for the zoom. Until they come, `whole` is stretched. */
  detail: Plot | null;
  range: Interval | null;
  cursor: Interval | null;
  captures: CaptureMark[];
  notes: NoteMark[];
  /** Those of the device's sensors that get a row. */
  sensors: SensorSeries['kind'][];
}

export interface PlotHover {
  /** In the window's coordinates. */
  at: Point;
  plot: Plot;
  bucket: number | null;
  gap: Gap | null;
  events: RecordedEvent[];
  /** Frames there that a capture or a live picture slowed, and the capture whose flag is pointed at. */
  slowed: CapturedFrames | null;
  capture: CaptureMark | null;
  interrupted: CapturedFrames | null;
  /** The notes whose marks are pointed at. */
  notes: NoteMark[];
}

export interface PlotListener {
  hover(hover: PlotHover | null): void;
  openFrame(frame: number): void;
  openCapture(id: string): void;
  openNote(note: NoteMark): void;
  selectRange(range: Interval): void;
}

export class TimePlot {
  readonly viewport = new Viewport(DEEPEST_ZOOM_MS);
  private readonly surface: Surface;
  private readonly lifetime = new AbortController();
  private content: PlotContent = {
    whole: null,
    detail: null,
    range: null,
    cursor: null,
    captures: [],
    notes: [],
    sensors: [],
  };
  private pointer: Point | null = null;
  /** The scale of the whole stream, which holds still as that grows. */
  private wholeCeiling: number | null = null;
  private drag: { anchorMs: number; range: Interval } | null = null;

  constructor(
    frame: HTMLElement,
    private readonly canvas: HTMLCanvasElement,
    private readonly listener: PlotListener,
  ) {
    const { signal } = this.lifetime;
    this.surface = new Surface(canvas, frame, () => this.paint(), signal);
    this.viewport.changed.subscribe((direct) => this.surface.invalidate(direct));
    attachGestures(
      canvas,
      {
        viewport: this.viewport,
        axisPixels: () => plotPixels(this.surface.width),
        hover: (point) => this.point(point),
        tap: (point) => {
          const { plot, bucket = null, slowed, interrupted, capture, notes } = this.read(point) ?? {};
          const worst =
            plot && bucket !== null
              ? worstOf(plot, bucket).frame
              : ((slowed ?? interrupted)?.first_frame ?? null);
          if (capture) listener.openCapture(capture.id);
          else if (notes?.[0]) listener.openNote(notes[0]);
          else if (worst !== null) listener.openFrame(worst);
        },
        select: (start, end, finished) => {
          // The anchor is kept as a time, since a live plot moves under the pointer.
          const anchorMs = this.drag?.anchorMs ?? this.timeAt(start.x);
          const endMs = this.timeAt(end.x);
          const range = { from: Math.min(anchorMs, endMs), to: Math.max(anchorMs, endMs) };
          this.drag = finished ? null : { anchorMs, range };
          this.point(null);
          if (finished && start.x !== end.x && lengthOf(range) > 0) listener.selectRange(range);
        },
      },
      signal,
    );
  }

  dispose(): void {
    this.lifetime.abort();
  }

  show(content: PlotContent): void {
    const { whole } = content;
    // A plot that grows takes one step: easing it would repaint for half of every second.
    const grew = whole !== this.content.whole;
    this.content = content;
    if (whole && whole.to_at_ms > whole.from_at_ms) {
      this.viewport.setExtent({ from: whole.from_at_ms, to: whole.to_at_ms });
      if (grew) this.wholeCeiling = plotCeiling(whole, [...whole.at_ms.keys()], this.wholeCeiling);
    }
    this.surface.invalidate(grew);
  }

  private point(point: Point | null): void {
    this.pointer = point;
    if (!point) this.listener.hover(null);
    this.surface.invalidate();
  }

  private timeAt(x: number): number {
    const { left, width } = plotPixels(this.surface.width);
    const { view } = this.viewport.state;
    return view.from + clamp((x - left) / width, 0, 1) * lengthOf(view);
  }

  private finestPlot(): Plot | null {
    const { whole, detail } = this.content;
    const { zoom } = this.viewport.state;
    return zoom && detail && detail.from_at_ms <= zoom.from && detail.to_at_ms >= zoom.to ? detail : whole;
  }

  private read(point: Point): PlotHover | null {
    const plot = this.finestPlot();
    if (!plot) return null;
    const atMs = this.timeAt(point.x);
    const reachMs = (lengthOf(this.viewport.state.view) * REACH_PX) / plotPixels(this.surface.width).width;
    const isNear = (run: CapturedFrames) =>
      atMs > run.begin_at_ms - reachMs && atMs < run.end_at_ms + reachMs;
    const box = this.canvas.getBoundingClientRect();
    const interrupted = plot.interrupted.find(isNear) ?? null;
    // An interruption's events say what it was, wherever in it they fell.
    const [from, to] = [
      Math.min(atMs - 2 * reachMs, interrupted?.begin_at_ms ?? Infinity),
      Math.max(atMs + 2 * reachMs, interrupted?.end_at_ms ?? 0),
    ];
    return {
      at: { x: box.left + point.x, y: box.bottom - 12 },
      plot,
      bucket: bucketNear(plot, atMs, reachMs),
      gap: plot.gaps.find(isNear) ?? null,
      events: plot.events.filter(({ at_ms }) => at_ms >= from && at_ms <= to),
      slowed: plot.captured.find(isNear) ?? null,
      interrupted,
      capture:
        (point.y < FLAG_BOTTOM_PX &&
          this.content.captures.findLast((mark) => Math.abs(mark.atMs - atMs) <= 3 * reachMs)) ||
        null,
      notes: placeNotes(point.y < FLAG_BOTTOM_PX ? this.content.notes : [], plot).filter(
        (mark) => Math.abs(mark.atMs - atMs) <= 3 * reachMs,
      ),
    };
  }

  private paint(): void {
    const plot = this.finestPlot();
    if (!plot) return;
    const hover = this.pointer && this.read(this.pointer);
    const { view, zoom } = this.viewport.state;
    paintPlot(this.surface, {
      plot,
      view,
      ceiling: (zoom ? null : this.wholeCeiling) ?? plotCeiling(plot, bucketsIn(plot, view)),
      range: this.drag?.range ?? this.content.range,
      cursor: this.content.cursor,
      captures: this.content.captures,
      notesAtMs: placeNotes(this.content.notes, plot).map(({ atMs }) => atMs),
      sensors: this.content.sensors,
      hoveredBucket: hover?.bucket ?? null,
    });
    if (hover) this.listener.hover(hover);
  }
}
