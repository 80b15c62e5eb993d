// A capture's timeline: the scope's lanes, frozen, with ticks, pictures and a playhead. It paints outside React's render loop.
import type { CaptureModel } from '../client/capture-model';
import { nearestFound } from '../client/capture-steps';
import { reachabilityChanged } from '../client/connection';
import type { Axis } from '../client/parameters';
import { thumbnailsChanged } from '../client/picture-thumbnails';
import type { Frame } from '../client/types';
import { Backdrop } from './backdrop';
import { laneAt, layOutCapture, outputOnLane } from './capture-lanes';
import { TimelinePictures } from './capture-pictures';
import {
  cellIn,
  drawInBlock,
  drawNear,
  faultyDraws,
  paintLit,
  paintPlayhead,
  paintTicks,
  TICKS_PX,
  tilesIn,
  type Tile,
} from './capture-ticks';
import { attachGestures, type Point } from './gestures';
import type { Layout } from './layout';
import { paintScope, paintScrollHints } from './paint-scope';
import {
  axisPixels,
  blockBands,
  buildScene,
  hitTest,
  RULER_PX,
  type LaneRow,
  type PlacedBlock,
  type Scene,
} from './scope-scene';
import { Surface } from './surface';
import { clamp, lengthOf, Viewport } from './viewport';

const DEEPEST_ZOOM = 1e-6;
export const HEADER_PX = RULER_PX + TICKS_PX;
const NARROWEST_PICTURE_PX = 10;

/** A draw that is pointed at or picked. */
export interface Spot {
  draw: number;
  /** It was a pass that was pointed at, and this is its last draw. */
  wholePass?: boolean;
  /** The output on the lane that was pointed at. */
  output?: number;
  /** It was a lane that this draw is the first to write. */
  unwritten?: boolean;
}

export interface TimelineSettings {
  axis: Axis;
  /** Null has no playhead, and shows the frame's end. */
  draw: number | null;
  found: readonly number[] | null;
}

export interface TimelineListener {
  /** `at` is in the window's coordinates. */
  hover(spot: (Spot & { at: Point }) | null): void;
  pick(spot: Spot, scrubbing: boolean): void;
}

export class CaptureTimeline {
  readonly viewport = new Viewport(DEEPEST_ZOOM);
  private readonly surface: Surface;
  private readonly pictures: TimelinePictures;
  private readonly backdrop: Backdrop;
  private readonly lifetime = new AbortController();
  private readonly faults: number[];
  private settings: TimelineSettings = { axis: 'order', draw: null, found: null };
  private layout: Layout | null = null;
  private scene: Scene | null = null;
  private lit: Spot | null = null;
  private scrubbing = false;
  /** The playhead has moved, and the next paint should bring its lane into view. */
  private revealing = false;

  /** `scroller` holds `content`, which is made as tall as the lanes and holds the sticky canvas. */
  constructor(
    private readonly model: CaptureModel,
    private readonly frame: Frame,
    private readonly scroller: HTMLElement,
    private readonly content: HTMLElement,
    canvas: HTMLCanvasElement,
    listener: TimelineListener,
  ) {
    const { signal } = this.lifetime;
    this.surface = new Surface(canvas, scroller, () => this.paint(), signal);
    this.pictures = new TimelinePictures(model, this.surface);
    this.backdrop = new Backdrop(this.surface);
    this.faults = faultyDraws(model);
    this.viewport.changed.subscribe((direct) => this.surface.invalidate(direct));
    scroller.addEventListener('scroll', () => this.surface.invalidate(), { signal });
    signal.addEventListener(
      'abort',
      thumbnailsChanged.subscribe(() => this.backdrop.forget()),
    );
    signal.addEventListener(
      'abort',
      reachabilityChanged.subscribe(() => {
        this.pictures.forgetFailures();
        this.backdrop.forget();
      }),
    );
    attachGestures(
      canvas,
      {
        viewport: this.viewport,
        axisPixels: () => axisPixels(this.surface.width, this.picturePx()),
        hover: (point) => {
          const [spot, box] = [point && this.spotAt(point), canvas.getBoundingClientRect()];
          canvas.style.cursor = point && point.y < HEADER_PX && spot ? 'col-resize' : spot ? 'pointer' : '';
          listener.hover(point && spot && { ...spot, at: { x: box.left + point.x, y: box.top + point.y } });
        },
        tap: (point) => {
          const spot = this.spotAt(point);
          if (spot) listener.pick(spot, false);
        },
        doubleTap: (point) => {
          const spot = point.x >= (this.scene?.left ?? 0) && this.spotAt(point);
          if (spot) this.zoomToPass(model.passOf(spot.draw));
          else this.viewport.show(null);
        },
        select: (start, end, finished) => {
          const { scene } = this;
          // The browser took the drag to scroll with.
          const cancelled = finished && start === end;
          const draw =
            scene && !cancelled ? drawNear(model, scene, clamp(end.x, scene.left, scene.width)) : null;
          this.scrubbing = !finished;
          listener.hover(null);
          if (draw !== null) listener.pick({ draw: nearestFound(this.settings.found, draw) }, true);
        },
        scrollBy: (pixels) => scroller.scrollBy(0, pixels),
      },
      signal,
    );
  }

  dispose(): void {
    this.lifetime.abort();
  }

  configure(settings: TimelineSettings): void {
    const moved = settings.draw !== this.settings.draw;
    this.settings = settings;
    if (settings.axis !== this.layout?.axis) {
      this.layout = layOutCapture(this.model, this.frame, settings.axis);
      this.viewport.setExtent({ from: 0, to: this.layout.extent });
    }
    this.revealing ||= moved;
    if (moved && !this.scrubbing) this.followPlayhead();
    this.surface.invalidate();
  }

  light(spot: Spot | null): void {
    if (spot?.draw === this.lit?.draw && spot?.wholePass === this.lit?.wholePass) return;
    this.lit = spot;
    this.surface.invalidate();
  }

  zoomToPass(pass: number): void {
    const block = this.layout?.blocks[pass];
    const margin = block ? lengthOf(block) * 0.05 : 0;
    if (block && margin > 0) this.viewport.show({ from: block.from - margin, to: block.to + margin });
  }

  /** Pans a zoomed view to a playhead that has left it. This is not the user's own zoom, so it is no step in the history. */
  private followPlayhead(): void {
    const [{ draw }, { zoom, bounds }] = [this.settings, this.viewport.state];
    if (draw === null || !zoom) return;
    const block = this.layout!.blocks[this.model.passOf(draw)]!;
    const at = cellIn(this.model, { block, left: block.from, right: block.to }, draw).to;
    if (at > zoom.from && at <= zoom.to) return;
    const from = clamp(at - lengthOf(zoom) / 2, bounds.from, bounds.to - lengthOf(zoom));
    this.viewport.restore({ from, to: from + lengthOf(zoom) });
  }

  private drawOnView(): number {
    return this.settings.draw ?? this.model.frame.draws.length - 1;
  }

  private picturePx(): number {
    const lanePx = (this.surface.height - HEADER_PX) / this.frame.lanes.length;
    return Math.round(clamp(lanePx * 1.5, 32, Math.min(150, this.surface.width * 0.1)));
  }

  private spotAt(point: Point): Spot | null {
    const { scene, model } = this;
    if (!scene) return null;
    if (point.y < scene.top) {
      const draw = point.x < scene.left ? null : drawNear(model, scene, point.x);
      return draw === null ? null : { draw };
    }
    const hit = hitTest(scene, point);
    if (hit?.what === 'lane') {
      const held = laneAt(model, hit.lane.id, this.drawOnView());
      return held && { draw: held.draw, output: held.output, unwritten: held.unwritten };
    }
    if (hit?.what !== 'block' || !model.frame.passes[hit.block.first]!.draw_count) return null;
    const [pass, row] = [hit.block.first, scene.rows.find(({ bottom }) => point.y < bottom)!];
    const placed = scene.blocks[pass]!;
    const output = Math.max(0, outputOnLane(model, pass, row.lane.id));
    const tile = this.tilesOf(placed, row).find(({ left, right }) => point.x >= left && point.x < right + 1);
    if (tile && tile.draw !== model.lastDraw(pass)) return { draw: tile.draw, output };
    if (!tile && hit.draw !== null && point.y >= blockBands(row).strip)
      return { draw: drawInBlock(model, placed, point.x), output };
    return { draw: model.lastDraw(pass), wholePass: true, output };
  }

  /** Only pipeline order has pictures on the lanes. */
  private tilesOf(placed: PlacedBlock, row: LaneRow): (Tile & { output: number })[] {
    const { model } = this;
    const pass = placed.block.first;
    const [output, room] = [outputOnLane(model, pass, row.lane.id), placed.right - placed.left - 1];
    const { draw_count, outputs } = model.frame.passes[pass]!;
    const after = outputs[output]?.after ?? 0;
    if (
      this.layout?.axis !== 'order' ||
      !draw_count ||
      !model.hasPicture(after) ||
      room < NARROWEST_PICTURE_PX
    )
      return [];
    const { top, bottom } = blockBands(row);
    const width = Math.round(Math.min(room, (bottom - top) * clamp(this.pictures.shapeOf(after), 1, 2)));
    return tilesIn(model, placed, width, this.surface.width).map((tile) => ({ ...tile, output }));
  }

  private adorn(placed: PlacedBlock, rows: LaneRow[]): void {
    const { surface, model } = this;
    for (const row of rows) {
      const { top, bottom } = blockBands(row);
      for (const { left, right, draw, output } of this.tilesOf(placed, row)) {
        const { picture } = model.pictureAfter(draw, output);
        const rank = model.lastDraw(placed.block.first) + 1 - draw;
        this.pictures.paint(
          {
            place: `${placed.block.id} ${row.lane.id}`,
            target: Number(row.lane.id),
            picture,
            rank,
            crop: true,
          },
          { left, right, top, bottom },
        );
        placed.coveredPx = Math.max(placed.coveredPx ?? 0, placed.right - left);
      }
      if (!placed.block.unread) continue;
      const left = Math.max(0, placed.left - 1);
      surface.fill(
        surface.theme.surface,
        left,
        top,
        Math.min(placed.right, surface.width) - left,
        bottom - top,
        0.65,
      );
    }
  }

  private paintLanePictures(scene: Scene): void {
    const draw = this.drawOnView();
    for (const { lane, top, bottom } of scene.rows) {
      const held = bottom > scene.top && top < scene.height && laneAt(this.model, lane.id, draw);
      if (!held) continue;
      const box = {
        left: 6,
        right: 6 + scene.picturePx!,
        top: Math.round(top) + 1,
        bottom: Math.round(bottom) - 1,
      };
      this.pictures.paint(
        {
          place: lane.id,
          target: Number(lane.id),
          picture: held.picture,
          rank: 0,
          alpha: held.unwritten ? 0.3 : 1,
        },
        box,
      );
    }
  }

  private paint(): void {
    const { surface, layout, model, lit } = this;
    if (!layout) return;
    const { draw, found } = this.settings;
    const scene = buildScene(
      {
        frame: this.frame,
        layout,
        view: this.viewport.state.view,
        width: surface.width,
        height: surface.height,
        scroll: this.scroller.scrollTop,
        bracketRows: 0,
        spanRows: new Map(),
        spike: null,
        ticksPx: TICKS_PX,
        firstStep: (pass) => model.firstDraw(pass) + 1,
        picturePx: this.picturePx(),
      },
      surface.motion,
    );
    this.scene = scene;
    const markOf = (at: number) => ({ block: layout.blocks[model.passOf(at)]!, draw: null });
    const hit = lit?.wholePass ? ({ what: 'block', ...markOf(lit.draw) } as const) : null;
    const [left, top, width, height] = [scene.left, scene.top + 1, scene.width, scene.height];
    const chosen = draw === null ? null : markOf(draw);
    // A step within a pass moves only the playhead and the lanes' pictures.
    this.backdrop.show([layout, scene.view, scene.scroll, found, chosen?.block, hit?.block], () => {
      paintScope(surface, scene, hit, chosen, (placed, rows) => this.adorn(placed, rows));
      surface.setFont(10.5);
      surface.write('Steps', 12, RULER_PX + TICKS_PX / 2 + 1, surface.theme.muted);
      surface.clipped(left, 0, width - left, height, () =>
        paintTicks(surface, scene, model, { found, faults: this.faults }),
      );
      return this.pictures.complete;
    });
    surface.clipped(0, top, left, height, () => this.paintLanePictures(scene));
    this.pictures.fetchWanted();
    paintScrollHints(surface, scene);
    surface.clipped(left, 0, width - left, height, () => {
      if (lit) paintLit(surface, scene, model, lit.draw, !!lit.wholePass);
      if (draw !== null) paintPlayhead(surface, scene, model, draw);
    });
    this.content.style.height = `${scene.contentHeight}px`;

    const rows = this.revealing && draw !== null ? scene.blocks[model.passOf(draw)]!.rows : [];
    this.revealing = false;
    if (rows[0] && !rows.some((row) => row.top >= scene.top && row.bottom <= height)) {
      this.scroller.scrollBy(0, (rows[0].top + rows[0].bottom - scene.top - height) / 2);
    }
  }
}
