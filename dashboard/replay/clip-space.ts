// Pictures clip-space positions inside the frustum.
//
// Where w varies, a vertex is placed at (x, y, -w), in which the frustum is a pyramid with the eye at its tip, and a
// perspective projection's shapes are only stretched. Such a projection makes z a linear function of w, and that
// line tells where the near and far planes are. Where w does not vary, it is placed at (x, y, -z) / w, in a box.
import type { Values } from '../client/geometry-mesh';
import type { Figure } from '../client/geometry-raster';
import type { Shaded } from './shaded';

/** The far plane is often thousands of times as far as the mesh. Past this many times, the frustum is cut short. */
const MOST_REACH = 1.5;
/** Relative differences under this are rounding. */
const TOLERANCE = 1e-4;

export interface Frustum {
  shape: 'pyramid' | 'box';
  /** The w of the planes, for a pyramid. Null if z does not tell; the far one may be infinite. */
  near: number | null;
  far: number | null;
}

export interface ClipSpace extends Frustum {
  figure: Figure;
  /** The w at which the pyramid's picture ends, if that is short of its far plane. */
  cut: number | null;
  /** Rows whose position is outside the frustum, or not finite. */
  outside: number;
}

/** Four numbers for each row of the mesh; NaN where it has no vertex. */
function rowPositions({ mesh, outputs }: Shaded): Float32Array {
  const rows = new Float32Array(mesh.ids.length * 4).fill(NaN);
  const positions = outputs[0]!.values;
  mesh.ids.forEach((id, row) => {
    for (let axis = 0; axis < 4 && id >= mesh.least; axis++)
      rows[row * 4 + axis] = positions[(id - mesh.least) * 4 + axis]!;
  });
  return rows;
}

const isFiniteAt = (rows: Float32Array, at: number) =>
  Number.isFinite(rows[at]! + rows[at + 1]! + rows[at + 2]! + rows[at + 3]!);

export function frustumOf(rows: Float32Array, nearZ: number): Frustum {
  let [low, high] = [-1, -1];
  for (let at = 0; at < rows.length; at += 4) {
    if (!isFiniteAt(rows, at)) continue;
    if (low < 0 || rows[at + 3]! < rows[low + 3]!) low = at;
    if (high < 0 || rows[at + 3]! > rows[high + 3]!) high = at;
  }
  const unknown = { near: null, far: null };
  const [least = 1, most = 1] = [rows[low + 3], rows[high + 3]];
  const size = Math.max(Math.abs(least), Math.abs(most));
  if (most - least <= size * TOLERANCE) return { shape: least > 0 ? 'box' : 'pyramid', ...unknown };
  const slope = (rows[high + 2]! - rows[low + 2]!) / (most - least);
  const start = rows[low + 2]! - slope * least;
  for (let at = 0; at < rows.length; at += 4) {
    if (Math.abs(rows[at + 2]! - start - slope * rows[at + 3]!) > size * TOLERANCE)
      return { shape: 'pyramid', ...unknown };
  }
  // With reversed depth the planes change places, and with no far plane one of them is never met.
  const [near, far] = [start / (nearZ - slope), start / (1 - slope)]
    .map((w) => (w > 0 ? w : Infinity))
    .sort((a, b) => a - b) as [number, number];
  return near < Infinity ? { shape: 'pyramid', near, far } : { shape: 'pyramid', ...unknown };
}

/** The edges between two squares about the z axis, each given as half its side and its z. */
function edgesBetween(near: [number, number], far: [number, number]): number[] {
  const corner = ([half, z]: [number, number], index: number) => [
    (index + 1) & 2 ? half : -half,
    index & 2 ? half : -half,
    z,
  ];
  return [0, 1, 2, 3].flatMap((index) => [
    ...[index, index + 1].flatMap((end) => corner(near, end)),
    ...[near, far].flatMap((square) => corner(square, index)),
    ...[index, index + 1].flatMap((end) => corner(far, end)),
  ]);
}

function valuesOf(numbers: Float32Array): Values {
  const [least, most] = [Array<number>(3).fill(Infinity), Array<number>(3).fill(-Infinity)];
  let notFinite = 0;
  for (let at = 0; at < numbers.length; at += 3) {
    if (!Number.isFinite(numbers[at]! + numbers[at + 1]! + numbers[at + 2]!)) notFinite++;
    else {
      for (let axis = 0; axis < 3; axis++) {
        least[axis] = Math.min(least[axis]!, numbers[at + axis]!);
        most[axis] = Math.max(most[axis]!, numbers[at + axis]!);
      }
    }
  }
  return { width: 3, numbers, least, most, read: numbers.length / 3, notFinite, pastEnd: 0, notKept: 0 };
}

export function clipSpace(shaded: Shaded): ClipSpace {
  const { mesh, nearZ } = shaded;
  const rows = rowPositions(shaded);
  const frustum = frustumOf(rows, nearZ);
  const box = frustum.shape === 'box';
  const numbers = new Float32Array(mesh.ids.length * 3);
  let outside = 0;
  for (let row = 0; row < mesh.ids.length; row++) {
    const [x, y, z, w] = [rows[row * 4]!, rows[row * 4 + 1]!, rows[row * 4 + 2]!, rows[row * 4 + 3]!];
    numbers.set(box ? [x / w, y / w, -z / w] : [x, y, -w], row * 3);
    const within = Math.abs(x) <= w && Math.abs(y) <= w && z >= nearZ * w && z <= w;
    if (!within && !Number.isNaN(mesh.ids[row])) outside++;
  }
  const positions = valuesOf(numbers);
  const near = frustum.near ?? 0;
  const reach = MOST_REACH * Math.max(near, -positions.least[2]!, positions.most[2]!) || 1;
  const far = Math.min(frustum.far ?? Infinity, reach);
  const guides = valuesOf(
    Float32Array.from(box ? edgesBetween([1, -nearZ], [1, -1]) : edgesBetween([near, -near], [far, -far])),
  );
  const bounds = {
    least: guides.least.map((least, axis) => Math.min(least, positions.least[axis]!)),
    most: guides.most.map((most, axis) => Math.max(most, positions.most[axis]!)),
  };
  const cut = box || far === frustum.far ? null : far;
  return { ...frustum, outside, cut, figure: { mesh, positions, bounds, guides } };
}
