// A mesh on a canvas, turned, panned and zoomed by mouse, touch and keys, with a vertex marked on it.
import { primitiveWith } from '../../client/geometry-mesh';
import {
  basisOf,
  pick,
  pixelsPerRadius,
  project,
  rasterize,
  restingOrbit,
  type Figure,
  type Orbit,
  type Raster,
} from '../../client/geometry-raster';
import { inSlices } from '../../client/geometry-work';
import type { Point } from '../../timeline/gestures';
import { Surface } from '../../timeline/surface';
import { clamp } from '../../timeline/viewport';
import { attachInput, type InputTarget } from '../inspector/stage-input';

const DEGREES_PER_PX = 0.45;
const REACH_PX = 10;
const ZOOMS = { least: 0.1, most: 10_000 };
/** While it moves it is drawn coarsely; after this long at rest, in full. */
const REST_MS = 140;
const DRAFT_PRIMITIVES = 150_000;

export interface OrbitEvents {
  /** With null when it is back at rest. */
  moved(orbit: Orbit | null): void;
  hover(row: number | null, at: Point): void;
  choose(row: number): void;
  /** How many primitives could not be drawn. */
  drawn(broken: number): void;
}

export class OrbitingMesh {
  private readonly surface: Surface;
  private readonly picture = document.createElement('canvas');
  private figure: Figure | null = null;
  /** Null is the figure's resting orbit. */
  private turned: Orbit | null = null;
  private shown: { figure: Figure; orbit: Orbit; raster: Raster; key: string } | null = null;
  private job: { stop: AbortController; draft: boolean } | null = null;
  private resting = 0;
  private chosen: number[] = [];
  private hovered: number | null = null;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly events: OrbitEvents,
    signal: AbortSignal,
  ) {
    this.surface = new Surface(canvas, canvas.parentElement!, () => this.paint(), signal);
    this.listen(signal);
    signal.addEventListener('abort', () => {
      clearTimeout(this.resting);
      this.job?.stop.abort();
    });
  }

  /** `row` is the one to mark. While the user is moving it, it is ahead of `orbit`. */
  show(figure: Figure, orbit: Orbit | null, row: number | null): void {
    if (figure !== this.figure) {
      this.hovered = null;
      this.stopJob();
    }
    this.figure = figure;
    if (!this.resting) this.turned = orbit && this.limit(orbit);
    this.chosen = row === null ? [] : [row, ...primitiveWith(figure.mesh, row)];
    this.surface.invalidate();
  }

  /** In degrees. */
  turn(yaw: number, pitch: number): void {
    this.move((orbit) => ({ ...orbit, yaw: orbit.yaw + yaw, pitch: orbit.pitch + pitch }));
  }

  pan(acrossPx: number, downPx: number): void {
    this.move((orbit, radiusPx) => ({
      ...orbit,
      x: orbit.x + acrossPx / radiusPx,
      y: orbit.y - downPx / radiusPx,
    }));
  }

  /** What is at `about`, or else in the middle, stays there. */
  zoom(times: number, about?: Point): void {
    const { width, height } = this.surface;
    const [across, down] = about ? [about.x - width / 2, about.y - height / 2] : [0, 0];
    this.move((orbit, radiusPx) => {
      const { zoom } = this.limit({ ...orbit, zoom: orbit.zoom * times });
      const shift = (orbit.zoom / zoom - 1) / radiusPx;
      return { ...orbit, zoom, x: orbit.x + across * shift, y: orbit.y - down * shift };
    });
  }

  fit(): void {
    this.move(() => null);
  }

  private limit({ yaw, pitch, zoom, x, y }: Orbit): Orbit {
    return { yaw: yaw % 360, pitch: clamp(pitch, -90, 90), zoom: clamp(zoom, ZOOMS.least, ZOOMS.most), x, y };
  }

  private move(change: (orbit: Orbit, radiusPx: number) => Orbit | null): void {
    if (!this.figure) return;
    const { bounds } = this.figure;
    const orbit = this.turned ?? restingOrbit(bounds);
    const next = change(orbit, pixelsPerRadius(bounds, orbit.zoom, this.surface.width, this.surface.height));
    this.turned = next && this.limit(next);
    this.hover(null);
    if (!this.job?.draft) this.stopJob();
    clearTimeout(this.resting);
    this.resting = window.setTimeout(() => {
      this.resting = 0;
      this.events.moved(this.turned);
      this.surface.invalidate();
    }, REST_MS);
    this.surface.invalidate();
  }

  private stopJob(): void {
    this.job?.stop.abort();
    this.job = null;
  }

  /** Starts on a new picture if the one on view is out of date. */
  private refresh(figure: Figure): void {
    const orbit = this.turned ?? restingOrbit(figure.bounds);
    const draft = this.resting !== 0;
    const density = draft ? 1 : 2;
    const frame = { width: this.surface.width * density, height: this.surface.height * density, density };
    const key = JSON.stringify([orbit, frame]);
    if (this.job || (this.shown?.figure === figure && this.shown.key === key)) return;
    const { signal } = (this.job = { stop: new AbortController(), draft }).stop;
    inSlices(rasterize(figure, orbit, { ...frame, most: draft ? DRAFT_PRIMITIVES : undefined }), signal).then(
      (raster) => {
        if (signal.aborted) return;
        [this.job, this.shown] = [null, { figure, orbit, raster, key }];
        [this.picture.width, this.picture.height] = [raster.width, raster.height];
        this.picture.getContext('2d')!.putImageData(new ImageData(raster.rgba, raster.width), 0, 0);
        if (!draft) this.events.drawn(raster.broken);
        this.surface.invalidate();
      },
      (error: unknown) => signal.aborted || reportError(error),
    );
  }

  private rowAt({ x, y }: Point): number | null {
    if (this.shown?.figure !== this.figure) return null;
    const density = this.shown.raster.width / this.surface.width;
    return pick(this.shown.figure, this.shown.raster, x * density, y * density, REACH_PX * density);
  }

  private paint(): void {
    if (!this.figure) return;
    this.refresh(this.figure);
    if (!this.shown) return;
    const { context, theme, width, height } = this.surface;
    const { figure, orbit, raster } = this.shown;
    const scale = width / raster.width;
    context.drawImage(this.picture, 0, 0, width, height);
    this.paintAxes(orbit, figure.wire ? 'uv' : figure.guides ? 'xy' : 'xyz');
    if (figure !== this.figure) return;

    const at = new Float64Array(3);
    const pointOf = (row: number, positions = figure.positions): Point[] =>
      project(raster.projection, positions, row, at) ? [{ x: at[0]! * scale, y: at[1]! * scale }] : [];
    const outline = (points: Point[], colour: string, lineWidth: number) => {
      context.beginPath();
      for (const { x, y } of points) context.lineTo(x, y);
      context.closePath();
      Object.assign(context, { strokeStyle: colour, lineWidth, lineJoin: 'round' }).stroke();
    };
    const ring = ({ x, y }: Point, radius: number, colour: string) => {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      Object.assign(context, { fillStyle: colour, strokeStyle: theme.surface, lineWidth: 1.5 }).fill();
      context.stroke();
    };

    if (figure.wire) {
      const square = { ...figure.positions, width: 2, numbers: Float32Array.of(0, 0, 1, 0, 1, 1, 0, 1) };
      outline(
        [0, 1, 2, 3].flatMap((corner) => pointOf(corner, square)),
        theme.muted,
        1,
      );
    }
    for (let end = 0; figure.guides && end < figure.guides.read; end += 2) {
      outline([...pointOf(end, figure.guides), ...pointOf(end + 1, figure.guides)], theme.muted, 1);
    }
    const [row, ...corners] = this.chosen;
    const points = corners.flatMap((corner) => pointOf(corner));
    // What is left of a primitive with a corner that is nowhere shows where that corner belongs.
    const colour = points.length < corners.length ? theme.error : theme.gpu;
    outline(points, theme.surface, 4);
    outline(points, colour, 2);
    for (const point of points) ring(point, 3, colour);
    if (row !== undefined) for (const point of pointOf(row)) ring(point, 5.5, colour);
    if (this.hovered !== null) for (const point of pointOf(this.hovered)) ring(point, 4, theme.text);
  }

  private paintAxes(orbit: Orbit, names: string): void {
    const { surface } = this;
    const { context, theme } = surface;
    const [right, up] = basisOf(orbit);
    const [x, y] = [32, surface.height - 32];
    surface.setFont(10, 600);
    [...names].forEach((name, axis) => {
      const [across, down] = [right![axis]!, -up![axis]!];
      if (Math.hypot(across, down) < 0.1) return;
      context.beginPath();
      context.moveTo(x, y);
      context.lineTo(x + across * 17, y + down * 17);
      Object.assign(context, { strokeStyle: theme.programs[[5, 2, 0][axis]!], lineWidth: 1.5 }).stroke();
      surface.write(name, x + across * 24 - 3, y + down * 24, theme.muted);
    });
  }

  /** It takes the picture's gestures, but a plain drag turns it. UVs lie in a plane, so there a drag pans. */
  private listen(signal: AbortSignal): void {
    const { canvas } = this;
    let turning = false;
    // Only the first finger is primary, so a second one ends the turn.
    const press = (event: PointerEvent) =>
      (turning = event.isPrimary && event.button === 0 && !event.shiftKey);
    canvas.addEventListener('pointerdown', press, { signal });
    canvas.addEventListener('lostpointercapture', () => (turning = false), { signal });
    canvas.addEventListener('dblclick', () => this.fit(), { signal });
    const target: InputTarget = {
      zoomBy: (times, about) => this.zoom(times, about),
      panBy: (right, down) => {
        if (turning && !this.figure?.wire) this.turn(-right * DEGREES_PER_PX, down * DEGREES_PER_PX);
        else this.pan(right, down);
      },
      hover: (point) => this.hover(this.resting ? null : point),
      tap: (point) => {
        const row = this.rowAt(point);
        if (row !== null) this.events.choose(row);
      },
    };
    attachInput(canvas, target, signal);
  }

  private hover(point: Point | null): void {
    const row = point && this.rowAt(point);
    if (row !== this.hovered) this.surface.invalidate();
    const { left, top } = this.canvas.getBoundingClientRect();
    this.events.hover((this.hovered = row), { x: left + (point?.x ?? 0), y: top + (point?.y ?? 0) });
  }
}
