// Where a comparison's marks go: the passes of two scopes, the bars of a histogram, an interval on its scale.
import { shapeOf, SIDES, type SideName } from '../client/compare-describe';
import type { PassChange } from '../client/compare-types';
import type { Interval } from '../client/parameters';
import { clamp } from './viewport';

/** A pass in one side's frame, in ms from its start. One with no time has no length. */
export interface PassBlock extends Interval {
  pass: PassChange;
  side: SideName;
  /** Which of a group's members it is. */
  member: number;
  /** The same pass on the other side. */
  twin: PassBlock | null;
}

export type Scopes = Record<SideName, PassBlock[]>;

/** Lays each side's passes end to end in its own order. A group's members share its time evenly. */
export function alignScopes(passes: PassChange[]): Scopes {
  const scopes: Scopes = { base: [], head: [] };
  const places = new Map<PassBlock, number>();
  for (const pass of passes) {
    const [base = [], head = []] = SIDES.map((side) => {
      const shape = shapeOf(pass, side);
      // A pass that the usual frame lacks has no place in it, and goes last.
      const own = !shape ? [] : shape.places.length ? shape.places : [Number.MAX_SAFE_INTEGER];
      const length = Math.max(0, pass[`${side}_ms`] ?? 0) / own.length;
      return own.map((place, member) => {
        const block: PassBlock = { pass, side, member, from: 0, to: length, twin: null };
        places.set(block, place);
        scopes[side].push(block);
        return block;
      });
    });
    base.forEach((block, member) => {
      block.twin = head[member] ?? null;
      if (block.twin) block.twin.twin = block;
    });
  }
  for (const side of SIDES) {
    let at = 0;
    for (const block of scopes[side].sort((a, b) => places.get(a)! - places.get(b)!)) {
      block.from = at;
      at = block.to += at;
    }
  }
  return scopes;
}

export const scopeLength = (blocks: PassBlock[]): number => blocks.at(-1)?.to ?? 0;

/** The block at `ms`, or the nearest within `reach`. One too thin to point at wins over its neighbours. */
export function blockAt(blocks: PassBlock[], ms: number, reach: number): PassBlock | null {
  const distance = ({ from, to }: PassBlock) => Math.max(from - ms, ms - to, 0);
  const near = blocks.filter((block) => distance(block) <= reach).sort((a, b) => distance(a) - distance(b));
  return near.find(({ from, to }) => to - from < reach) ?? near[0] ?? null;
}

/** The share of frames shorter than `ms`, from evenly spaced percentiles joined by straight lines. */
export function shareBelow(percentiles: number[], ms: number): number {
  const next = percentiles.findIndex((value) => value >= ms);
  if (next <= 0) return next === 0 ? 0 : 1;
  const [low, high] = [percentiles[next - 1]!, percentiles[next]!];
  return (next - 1 + (ms - low) / (high - low)) / (percentiles.length - 1);
}

/** The share of frames between each edge and the next. */
export function histogram(percentiles: number[], edges: number[]): number[] {
  const shares = edges.map((edge) => shareBelow(percentiles, edge));
  return shares.slice(1).map((share, index) => share - shares[index]!);
}

/** With a margin, and never empty: a series that does not vary still needs an axis. */
export function padded(low: number, high: number, share: number): Interval {
  const margin = Math.max((high - low) * share, Math.abs(high) * 0.01) || 1;
  return { from: low >= 0 ? Math.max(0, low - margin) : low - margin, to: high + margin };
}

/** How many thresholds from zero the interval scale ends. */
const SCALE_REACH = 40;

/**
 * A change's place from 0 to 1, with no change in the middle. The scale is in thresholds, so every row's
 * threshold is at one place. It is linear near zero and logarithmic beyond, so +4% and +200% both show.
 */
export function placeChange(change: number, threshold: number): number {
  const thresholds = change / Math.max(threshold, 1e-4);
  return 0.5 + clamp(Math.asinh(thresholds) / Math.asinh(SCALE_REACH), -1, 1) / 2;
}
