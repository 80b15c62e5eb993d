// The edges of a draw's primitives where they lie in its target, clipped as the draw is, for all its instances.
import type { Mesh } from '../client/geometry-mesh';
import { inSlices, WORK_PER_YIELD, type Work } from '../client/geometry-work';
import { Refusal, type ShadedVertices } from './backend';
import type { Asking, Session } from './session';
import { meshOf, shadeMesh } from './shaded';

/** More would only fill the picture. */
const MOST_PRIMITIVES = 500_000;
const MOST_VERTICES_AT_ONCE = 1_000_000;

export interface Wire {
  /** x and y of one end of each edge and then of the other, in texels from the top left. A point's are the same. */
  edges: Float32Array;
  /** Those that were traced, of all that the draw has. `seen` have some edge inside the frustum. */
  traced: number;
  primitives: number;
  seen: number;
  /** A range has more elements than are assembled, so the draw may have more than `primitives`. */
  uncounted: boolean;
}

const PLANES = 6;

/** How far inside one of the frustum's planes the position at `at` is. */
function inside(positions: ArrayLike<number>, at: number, plane: number, nearZ: number): number {
  const [along, w] = [positions[at + (plane >> 1)]!, positions[at + 3]!];
  return plane === 4 ? along - nearZ * w : plane % 2 ? w - along : w + along;
}

/** Adds the part inside the frustum of the edge between two vertices of the outputs. False if there is none. */
export function clipEdge(shaded: ShadedVertices, from: number, to: number, edges: number[]): boolean {
  const { nearZ, viewport } = shaded;
  const positions = shaded.outputs[0]!.values;
  let [start, end] = [0, 1];
  for (let plane = 0; plane < PLANES; plane++) {
    const first = inside(positions, from * 4, plane, nearZ);
    const second = inside(positions, to * 4, plane, nearZ);
    if (!Number.isFinite(first + second) || (first < 0 && second < 0)) return false;
    if (first < 0) start = Math.max(start, first / (first - second));
    if (second < 0) end = Math.min(end, first / (first - second));
  }
  const mix = (share: number, axis: number) =>
    positions[from * 4 + axis]! * (1 - share) + positions[to * 4 + axis]! * share;
  if (start > end || !(mix(start, 3) > 0 && mix(end, 3) > 0)) return false;
  for (const share of [start, end]) {
    const w = mix(share, 3);
    edges.push(
      viewport.x + ((1 + mix(share, 0) / w) * viewport.width) / 2,
      viewport.y + ((1 - mix(share, 1) / w) * viewport.height) / 2,
    );
  }
  return true;
}

/** Traces the first `count` primitives, instance after instance. Returns how many were seen. */
function* trace(mesh: Mesh, shaded: ShadedVertices, count: number, edges: number[]): Work<number> {
  const { ids, primitives, corners, least, most } = mesh;
  const each = primitives.length / corners;
  let seen = 0;
  for (let primitive = 0; primitive < count; primitive++) {
    const base = Math.floor(primitive / each) * (most - least + 1) - least;
    const first = (primitive % each) * corners;
    let any = false;
    for (let edge = 0; edge < (corners === 3 ? 3 : 1); edge++) {
      const from = ids[primitives[first + edge]!]!;
      const to = ids[primitives[first + ((edge + 1) % corners)]!]!;
      if (clipEdge(shaded, base + from, base + to, edges)) any = true;
    }
    if (any) seen++;
    if (primitive % WORK_PER_YIELD === 0) yield;
  }
  return seen;
}

export async function wire(session: Session, step: number, asking: Asking = {}): Promise<Wire> {
  const { signal = new AbortController().signal } = asking;
  const { kind, ranges, vertices } = session.model.frame.draws[step]!;
  if (kind !== 'Draw') throw new Refusal('Only a draw has primitives.');
  if (ranges.length === 0 && vertices !== 0) throw new Refusal('Which vertices it drew is not known.');
  const edges: number[] = [];
  const made = { traced: 0, primitives: 0, seen: 0, uncounted: false };
  for (const [range, { instances: all }] of ranges.entries()) {
    const mesh = await meshOf(session.recipe, step, range, signal);
    const each = mesh.primitives.length / mesh.corners;
    made.primitives += each * all;
    made.uncounted ||= mesh.total > mesh.ids.length;
    if (each === 0 || mesh.least > mesh.most) continue;
    const atOnce = Math.max(1, Math.floor(MOST_VERTICES_AT_ONCE / (mesh.most - mesh.least + 1)));
    for (let first = 0; first < all && made.traced < MOST_PRIMITIVES; first += atOnce) {
      const count = Math.min(Math.min(atOnce, all - first) * each, MOST_PRIMITIVES - made.traced);
      const wanted = { range, firstInstance: first, instances: Math.ceil(count / each), positionOnly: true };
      const shaded = await shadeMesh(session, step, mesh, wanted, asking);
      made.seen += await inSlices(trace(mesh, shaded, count, edges), signal);
      made.traced += count;
    }
  }
  return { ...made, edges: Float32Array.from(edges) };
}
