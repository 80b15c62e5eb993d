// Pictures a mesh without the GPU: an orthographic camera, a depth buffer, and which primitive each pixel shows.
import type { Mesh, Values } from './geometry-mesh';
import { WORK_PER_YIELD, type Work } from './geometry-work';

/** Angles are in degrees. The pan is in radii of the mesh, and a zoom of 1 fits it. */
export interface Orbit {
  yaw: number;
  pitch: number;
  zoom: number;
  x: number;
  y: number;
}

/** The box that a picture is fitted to. */
export interface Bounds {
  least: number[];
  most: number[];
}

/** Values as colours: each channel runs from `least` to `most`. One channel alone gets a ramp. */
export interface Colouring extends Bounds {
  values: Values;
}

export interface Figure {
  mesh: Mesh;
  positions: Values;
  bounds: Bounds;
  colouring?: Colouring;
  /** See-through, so that primitives that lie on one another show, as UV islands do. */
  wire?: boolean;
  /** Pairs of points, joined by lines over the picture. */
  guides?: Values;
}

/** Three rows of four numbers, which take a position to x and y in pixels and to nearness. */
export type Projection = Float64Array;

export interface Raster {
  width: number;
  height: number;
  rgba: Uint8ClampedArray<ArrayBuffer>;
  /** The primitive at each pixel, counted from 1. */
  shown: Uint32Array;
  projection: Projection;
  /** Primitives left out because a corner has no finite position. */
  broken: number;
}

const AXES = [0, 1, 2];
/** These read on both the dark and the light theme, so a picture need not be drawn again for either. */
const PLAIN = [118, 168, 222];
const RAMP = [
  [48, 62, 140],
  [42, 160, 150],
  [248, 226, 70],
];
const NO_VALUE = [255, 0, 255];
/** An axis shorter than this share of the longest counts as flat. */
const FLAT = 1e-4;
const FILLED = 0.9;

/** Null if no position is finite. A component that the attribute lacks is 0. */
export function boundsOf({ least, most, read, notFinite }: Values): Bounds | null {
  if (read === notFinite) return null;
  return { least: AXES.map((axis) => least[axis] ?? 0), most: AXES.map((axis) => most[axis] ?? 0) };
}

const extentsOf = ({ least, most }: Bounds) => AXES.map((axis) => most[axis]! - least[axis]!);

/** Square on to a flat mesh, and from above one corner of any other. */
export function restingOrbit(bounds: Bounds): Orbit {
  const extents = extentsOf(bounds);
  const [x, y, z] = extents.map((extent) => extent <= Math.max(...extents) * FLAT);
  const [yaw, pitch] = z ? [0, 0] : y ? [0, 90] : x ? [90, 0] : [30, 22];
  return { yaw, pitch, zoom: 1, x: 0, y: 0 };
}

/** The directions, in the mesh's space, of right, up and towards the eye. */
export function basisOf({ yaw, pitch }: Orbit): number[][] {
  const [around, above] = [(yaw * Math.PI) / 180, (pitch * Math.PI) / 180];
  const [sin, cos, rise, run] = [Math.sin(around), Math.cos(around), Math.sin(above), Math.cos(above)];
  return [
    [cos, 0, -sin],
    [-sin * rise, run, -cos * rise],
    [sin * run, rise, cos * run],
  ];
}

const dot = (a: number[], b: number[]) => a[0]! * b[0]! + a[1]! * b[1]! + a[2]! * b[2]!;
const radiusOf = (bounds: Bounds) => Math.hypot(...extentsOf(bounds)) / 2 || 1;

/** Fitted at the resting orbit, so that the mesh keeps its size as it turns. */
export function pixelsPerRadius(bounds: Bounds, zoom: number, width: number, height: number): number {
  const [across, down] = basisOf(restingOrbit(bounds)).map((axis) =>
    dot(axis.map(Math.abs), extentsOf(bounds)),
  );
  const fit = Math.min(width / across!, height / down!) * radiusOf(bounds);
  return (Number.isFinite(fit) ? fit : 1) * FILLED * zoom;
}

export function projectionOf(bounds: Bounds, orbit: Orbit, width: number, height: number): Projection {
  const radiusPx = pixelsPerRadius(bounds, orbit.zoom, width, height);
  const scale = radiusPx / radiusOf(bounds);
  const centre = AXES.map((axis) => (bounds.least[axis]! + bounds.most[axis]!) / 2);
  const origin = [width / 2 + orbit.x * radiusPx, height / 2 - orbit.y * radiusPx, 0];
  return Float64Array.from(
    basisOf(orbit).flatMap((direction, axis) => {
      const row = direction.map((part) => part * (axis === 1 ? -scale : scale));
      return [...row, origin[axis]! - dot(row, centre)];
    }),
  );
}

/** Writes a row's x, y and nearness into `into` at `at`. False if its position is not finite. */
export function project(m: Projection, positions: Values, row: number, into: Float64Array, at = 0): boolean {
  const { numbers, width } = positions;
  const x = numbers[row * width]!;
  const y = width > 1 ? numbers[row * width + 1]! : 0;
  const z = width > 2 ? numbers[row * width + 2]! : 0;
  into[at] = m[0]! * x + m[1]! * y + m[2]! * z + m[3]!;
  into[at + 1] = m[4]! * x + m[5]! * y + m[6]! * z + m[7]!;
  into[at + 2] = m[8]! * x + m[9]! * y + m[10]! * z + m[11]!;
  return Number.isFinite(into[at]! + into[at + 1]! + into[at + 2]!);
}

/** The resting orbit, closed in on the vertices themselves, since a round mesh fills little of its box. */
export function* closestOrbit({ mesh, positions, bounds, wire }: Figure): Work<Orbit> {
  const orbit = restingOrbit(bounds);
  if (wire) return orbit;
  const projection = projectionOf(bounds, orbit, 1, 1);
  const at = new Float64Array(3);
  let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
  for (let row = 0; row < mesh.ids.length; row++) {
    if (row % WORK_PER_YIELD === 0) yield;
    if (!project(projection, positions, row, at)) continue;
    left = Math.min(left, at[0]!);
    right = Math.max(right, at[0]!);
    top = Math.min(top, at[1]!);
    bottom = Math.max(bottom, at[1]!);
  }
  const span = Math.max(right - left, bottom - top);
  if (!(span > 0)) return orbit;
  const radiusPx = pixelsPerRadius(bounds, 1, 1, 1);
  return {
    ...orbit,
    zoom: FILLED / span,
    x: (1 - left - right) / 2 / radiusPx,
    y: (top + bottom - 1) / 2 / radiusPx,
  };
}

function tint({ values, least, most }: Colouring, row: number, into: Float64Array, at: number): void {
  const { numbers, width } = values;
  for (let channel = 0; channel < 3; channel++) {
    const component = width === 1 ? 0 : channel;
    if (component >= width) {
      into[at + channel] = 96;
      continue;
    }
    const value = numbers[row * width + component]!;
    if (!Number.isFinite(value)) return into.set(NO_VALUE, at);
    const span = most[component]! - least[component]!;
    const share = span > 0 ? Math.min(1, Math.max(0, (value - least[component]!) / span)) : 0.5;
    const stop = share < 0.5 ? 0 : 1;
    const [low, high] = [RAMP[stop]![channel]!, RAMP[stop + 1]![channel]!];
    into[at + channel] = width === 1 ? low + (high - low) * (share * 2 - stop) : share * 255;
  }
}

/** Fills primitives whose corners are in `at` (x, y, nearness) and `colour` (r, g, b). Each returns its work. */
class Painter {
  readonly at = new Float64Array(9);
  readonly colour = Float64Array.from([...PLAIN, ...PLAIN, ...PLAIN]);
  primitive = 0;
  private readonly nearness: Float32Array;

  constructor(
    private readonly raster: Raster,
    private readonly density: number,
  ) {
    this.nearness = new Float32Array(raster.shown.length).fill(-Infinity);
  }

  /** Blends the second and third corners' colours into the first's by `u` and `v`. */
  private plot(pixel: number, u: number, v: number, light: number): void {
    const { at, colour, nearness } = this;
    const w = 1 - u - v;
    const near = at[2]! * w + at[5]! * u + at[8]! * v;
    if (near < nearness[pixel]!) return;
    const { rgba, shown } = this.raster;
    nearness[pixel] = near;
    shown[pixel] = this.primitive;
    rgba[pixel * 4] = (colour[0]! * w + colour[3]! * u + colour[6]! * v) * light;
    rgba[pixel * 4 + 1] = (colour[1]! * w + colour[4]! * u + colour[7]! * v) * light;
    rgba[pixel * 4 + 2] = (colour[2]! * w + colour[5]! * u + colour[8]! * v) * light;
    rgba[pixel * 4 + 3] = 255;
  }

  private disc(x: number, y: number, radius: number, u: number, light: number): void {
    const { width, height } = this.raster;
    const right = Math.min(width - 1, x + radius);
    const bottom = Math.min(height - 1, y + radius);
    for (let row = Math.max(0, Math.floor(y - radius)); row <= bottom; row++) {
      for (let column = Math.max(0, Math.floor(x - radius)); column <= right; column++) {
        const within = (column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2 <= radius ** 2;
        if (within) this.plot(row * width + column, u, 0, light);
      }
    }
  }

  /** It dims with distance, by up to `fade` for each pixel of depth. */
  point(radiusPx: number, fade: number): number {
    const { at, density } = this;
    this.disc(at[0]!, at[1]!, Math.max(0.75, radiusPx * density), 0, 0.9 + at[2]! * fade);
    return 4;
  }

  line(): number {
    const { at, raster } = this;
    let [from, to] = [0, 1];
    for (let axis = 0; axis < 2; axis++) {
      const run = at[3 + axis]! - at[axis]! || Number.MIN_VALUE;
      const [enters, leaves] = [-at[axis]! / run, ((axis ? raster.height : raster.width) - at[axis]!) / run];
      from = Math.max(from, Math.min(enters, leaves));
      to = Math.min(to, Math.max(enters, leaves));
    }
    if (!(from <= to)) return 0;
    const [across, down] = [at[3]! - at[0]!, at[4]! - at[1]!];
    const length = Math.max(Math.abs(across), Math.abs(down)) * (to - from);
    const steps = Math.ceil(Math.min(length, raster.width + raster.height)) || 1;
    for (let step = 0; step <= steps; step++) {
      const along = from + ((to - from) * step) / steps;
      this.disc(
        at[0]! + across * along,
        at[1]! + down * along,
        Math.max(0.75, this.density / 2),
        along,
        0.95,
      );
    }
    return steps;
  }

  /** A triangle thinner than a pixel would slip between their centres, so it is traced from its first corner. */
  private sliver(light: number): number {
    const { at, raster } = this;
    let work = 0;
    for (let corner = 3; corner < 9; corner += 3) {
      const across = at[corner]! - at[0]!;
      const down = at[corner + 1]! - at[1]!;
      const steps = Math.ceil(
        Math.min(Math.max(Math.abs(across), Math.abs(down)), raster.width + raster.height),
      );
      for (let step = 0; step < steps; step++, work++) {
        const along = (step + 0.5) / steps;
        const column = Math.floor(at[0]! + across * along);
        const row = Math.floor(at[1]! + down * along);
        if (column < 0 || row < 0 || column >= raster.width || row >= raster.height) continue;
        this.plot(row * raster.width + column, corner === 3 ? along : 0, corner === 6 ? along : 0, light);
      }
    }
    return work;
  }

  /** `shading` is how much of its light depends on which way it faces. Both its sides are lit. */
  triangle(shading: number, wire: boolean): number {
    const { at, raster, density } = this;
    // Nudged, or a regular grid's edges would run through pixels' centres, and cover those twice.
    const x = at[0]! + 0.00137;
    const y = at[1]! + 0.00071;
    const ax = at[3]! - at[0]!;
    const ay = at[4]! - at[1]!;
    const az = at[5]! - at[2]!;
    const bx = at[6]! - at[0]!;
    const by = at[7]! - at[1]!;
    const bz = at[8]! - at[2]!;
    const area = ax * by - ay * bx;
    const top = Math.max(0, Math.ceil(y + Math.min(0, ay, by) - 0.5));
    const bottom = Math.min(raster.height - 1, Math.floor(y + Math.max(0, ay, by) - 0.5));
    if (area === 0) return 0;

    const nx = ay * bz - az * by;
    const ny = az * bx - ax * bz;
    const facing = Math.abs(-0.35 * nx - 0.5 * ny + 0.79 * area) / Math.sqrt(nx * nx + ny * ny + area * area);
    const light = 1 - shading * (1 - (facing || 0));
    // Each corner's height over the side opposite turns its weight into pixels from that side.
    const heightU = Math.abs(area) / Math.sqrt(bx * bx + by * by);
    const heightV = Math.abs(area) / Math.sqrt(ax * ax + ay * ay);
    const heightW = Math.abs(area) / Math.sqrt((ax - bx) ** 2 + (ay - by) ** 2);
    if (!wire && Math.min(heightU, heightV, heightW) < 0.75) return this.sliver(light);
    // Edges fade out as triangles shrink, or a fine mesh would be all edge.
    const edges = Math.min(1, Math.max(0, (Math.sqrt(Math.abs(area)) / density - 2) / 8));
    const du = by / area;
    const dv = -ay / area;
    const dw = -du - dv;

    let work = 0;
    for (let row = top; row <= bottom; row++) {
      // The weights at the centre of the row's first pixel, and the columns where none is negative.
      const u0 = ((0.5 - x) * by - (row + 0.5 - y) * bx) / area;
      const v0 = ((row + 0.5 - y) * ax - (0.5 - x) * ay) / area;
      const w0 = 1 - u0 - v0;
      const left = Math.max(0, du > 0 ? -u0 / du : 0, dv > 0 ? -v0 / dv : 0, dw > 0 ? -w0 / dw : 0);
      const last = raster.width - 1;
      const right = Math.min(
        last,
        du < 0 ? -u0 / du : last,
        dv < 0 ? -v0 / dv : last,
        dw < 0 ? -w0 / dw : last,
      );
      for (let column = Math.max(0, Math.ceil(left - 1e-6)); column <= right + 1e-6; column++, work++) {
        const u = u0 + du * column;
        const v = v0 + dv * column;
        const inside = Math.min(u * heightU, v * heightV, (1 - u - v) * heightW);
        const edge = edges * Math.min(1, Math.max(0, 0.5 + density / 2 - inside));
        const pixel = row * raster.width + column;
        const covered = raster.rgba[pixel * 4 + 3]!;
        this.plot(pixel, u, v, wire ? 0.9 : light * (1 - 0.4 * edge));
        if (wire) raster.rgba[pixel * 4 + 3] = covered + (255 - covered) * (0.3 + 0.6 * edge);
      }
    }
    return work + Math.max(0, bottom - top);
  }
}

export interface Frame {
  width: number;
  height: number;
  /** Pixels to a CSS pixel. */
  density: number;
  /** A draft has about this many primitives, as dots spread through the mesh. */
  most?: number;
}

export function* rasterize(figure: Figure, orbit: Orbit, frame: Frame): Work<Raster> {
  const { mesh, positions, colouring, wire = false } = figure;
  const { width, height, density, most = Infinity } = frame;
  const projection = projectionOf(figure.bounds, orbit, width, height);
  const [rgba, shown] = [new Uint8ClampedArray(width * height * 4), new Uint32Array(width * height)];
  const raster: Raster = { width, height, rgba, shown, projection, broken: 0 };
  const painter = new Painter(raster, density);
  const { corners, primitives } = mesh;
  const count = primitives.length / corners;
  const step = Math.max(1, Math.ceil(count / most));
  const dotPx = Math.min(3, Math.min(width, height) / density / (5 * Math.sqrt(count / step)));
  const fade = colouring ? 0 : 0.35 / pixelsPerRadius(figure.bounds, orbit.zoom, width, height);
  let work = 0;
  for (let primitive = 0; primitive < count; primitive += step) {
    let whole = true;
    for (let corner = 0; corner < corners; corner++) {
      const row = primitives[primitive * corners + corner]!;
      whole &&= project(projection, positions, row, painter.at, corner * 3);
      if (colouring) tint(colouring, row, painter.colour, corner * 3);
    }
    painter.primitive = primitive + 1;
    if (!whole) {
      raster.broken++;
      painter.at.fill(0);
    } else if (corners === 1 || step > 1) work += painter.point(dotPx, fade);
    else if (corners === 2) work += painter.line();
    else work += painter.triangle(colouring ? 0.25 : 0.6, wire);
    if ((work += corners) > WORK_PER_YIELD) {
      work = 0;
      yield;
    }
  }
  return raster;
}

/** The row of the corner nearest a pixel, of the primitives shown within `reach` of it. */
export function pick(
  { mesh, positions }: Figure,
  raster: Raster,
  x: number,
  y: number,
  reach: number,
): number | null {
  const at = new Float64Array(3);
  let [best, bestDistance]: [number | null, number] = [null, Infinity];
  const [right, bottom] = [Math.min(raster.width - 1, x + reach), Math.min(raster.height - 1, y + reach)];
  for (let row = Math.max(0, Math.floor(y - reach)); row <= bottom; row++) {
    for (let column = Math.max(0, Math.floor(x - reach)); column <= right; column++) {
      const primitive = raster.shown[row * raster.width + column]!;
      for (let corner = 0; primitive && corner < mesh.corners; corner++) {
        const candidate = mesh.primitives[(primitive - 1) * mesh.corners + corner]!;
        project(raster.projection, positions, candidate, at);
        // Among corners at one spot, that of the primitive under the pointer wins.
        const distance = Math.hypot(at[0]! - x, at[1]! - y) + Math.hypot(column - x, row - y) / 100;
        if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
      }
    }
  }
  return best;
}
