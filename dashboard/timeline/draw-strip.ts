// Shares a pass's width among its draws. Draws have no timers, so this is an estimate from their sizes.
import { DRAW_KINDS, type Draws } from '../client/types';

const DRAW = DRAW_KINDS.indexOf('draw');
export const CLEAR = DRAW_KINDS.indexOf('clear');
export const DISPATCH = DRAW_KINDS.indexOf('dispatch');

/** A clear has no size. It gets this share of the rest, and all clears together no more than four times that. */
const CLEAR_SHARE = 0.04;
/** Draws narrower than this are merged with their neighbours. */
export const THINNEST_PX = 2;

const edgesByDraws = new WeakMap<Draws, Float64Array>();

/** Where each draw begins, from 0 to 1, and then where the last one ends. */
export function drawEdges(draws: Draws): Float64Array {
  const cached = edgesByDraws.get(draws);
  if (cached) return cached;

  const count = draws.kind.length;
  // Work groups and vertices do not compare, so in a pass with both, dispatches count as unknown.
  const measured = draws.kind.includes(DRAW) ? DRAW : DISPATCH;
  const sizeOf = (index: number) => {
    const vertices = draws.vertices[index] ?? null;
    return draws.kind[index] === measured && vertices !== null
      ? Math.max(1, vertices * draws.instances[index]!)
      : null;
  };
  let [known, knownTotal, clears] = [0, 0, 0];
  for (let index = 0; index < count; index++) {
    const size = sizeOf(index);
    if (size !== null) known++;
    else if (draws.kind[index] === CLEAR) clears++;
    knownTotal += size ?? 0;
  }
  const usual = known ? knownTotal / known : 1;
  const clearSize = usual * Math.max(1, count - clears) * CLEAR_SHARE * Math.min(1, 4 / clears);

  const edges = new Float64Array(count + 1);
  for (let index = 0; index < count; index++) {
    edges[index + 1] = edges[index]! + (sizeOf(index) ?? (draws.kind[index] === CLEAR ? clearSize : usual));
  }
  const total = edges[count]!;
  for (let index = 1; index <= count; index++) edges[index]! /= total;
  edgesByDraws.set(draws, edges);
  return edges;
}

/** A copy in which each draw has the same width, so that a capture's every one can be scrubbed to. */
export function evenlySpaced(draws: Draws): Draws {
  const [copy, count] = [{ ...draws }, draws.kind.length];
  edgesByDraws.set(
    copy,
    Float64Array.from({ length: count + 1 }, (_, index) => index / count),
  );
  return copy;
}

/** The draw that lies `share` of the way along the pass. */
export function drawAt(edges: Float64Array, share: number): number {
  let [low, high] = [0, edges.length - 2];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (edges[middle]! <= share) low = middle;
    else high = middle - 1;
  }
  return low;
}

export interface Slice {
  left: number;
  right: number;
  /** The draw whose look it takes. */
  draw: number;
  /** How many draws it stands for. */
  count: number;
  /** Whether they are too thin to be drawn apart. */
  dense: boolean;
}

function lookAlike({ kind, program, vertices }: Draws, a: number, b: number): boolean {
  return (
    kind[a] === kind[b] && program[a] === program[b] && (vertices[a] === null) === (vertices[b] === null)
  );
}

/**
 * Cuts the part of a pass between `clipLeft` and `clipRight` into slices to paint. The work grows
 * with the pixels on view, not with the draws.
 */
export function sliceDraws(
  draws: Draws,
  left: number,
  right: number,
  clipLeft: number,
  clipRight: number,
): Slice[] {
  const edges = drawEdges(draws);
  const [count, width] = [draws.kind.length, right - left];
  const slices: Slice[] = [];
  if (width <= 0) return slices;
  const pixel = (index: number) => left + edges[index]! * width;
  const at = (x: number) => drawAt(edges, (x - left) / width);
  for (let first = at(clipLeft); first < count && pixel(first) < clipRight;) {
    const start = pixel(first);
    let end = Math.max(first, at(start + THINNEST_PX)) + 1;
    // A draw that is wide enough to see keeps a slice of its own.
    if (end > first + 1 && pixel(end) - pixel(end - 1) >= THINNEST_PX) end--;
    const draw = end === first + 1 ? first : at((start + pixel(end)) / 2);
    const dense = end > first + 1 || pixel(end) - start < 2 * THINNEST_PX;
    const last = slices.at(-1);
    if (dense && last?.dense && lookAlike(draws, last.draw, draw)) {
      last.right = pixel(end);
      last.count += end - first;
    } else slices.push({ left: start, right: pixel(end), draw, count: end - first, dense });
    first = end;
  }
  return slices;
}
