// Places a frame's passes along an axis, in that axis's units: milliseconds, or 0 to 1 for pipeline order.
import type { Axis, Interval } from '../client/address';
import type { Frame, Pass, Timed } from '../client/types';
import { findGroups, foldPasses, type Group, type Run } from './folding';

export interface LayoutOptions {
  axis: Axis;
  /** Whether the frame's times were smoothed, or are its own. */
  smoothed: boolean;
  folded: ReadonlySet<string>;
}

/** A pass, or a folded group of them. */
export interface Block extends Interval {
  id: string;
  name: string;
  kind: Pass['kind'] | 'group';
  passes: Pass[];
  /** The index in the frame of the first of them. */
  first: number;
  group: Group | null;
  lanes: string[];
  /** Its time, or in pipeline order its draws. Null when it has no reading. */
  size: number | null;
  /** The recent longest time, for a pass on a time axis. */
  longest: number | null;
  stale: boolean;
}

/** A write that a later block reads. Blocks are given by index. */
export interface Link {
  lane: string;
  from: number | null;
  to: number;
  earlierFrame: boolean;
}

export interface Layout {
  axis: Axis;
  blocks: Block[];
  /** Here `first` and `last` are indexes of blocks. */
  brackets: Group[];
  links: Link[];
  /** Where the last block ends. */
  extent: number;
}

/** In pipeline order, this share of the axis is split evenly, so a one-draw pass shows beside a huge one. */
const EVEN_SHARE = 0.4;

export function axisInEffect(axis: Axis, frame: Frame | null): Axis {
  return axis === 'gpu' && frame?.timer.method === 'unavailable' ? 'cpu' : axis;
}

export const timeOn = (axis: Axis, timed: Pass | Frame): Timed =>
  axis === 'cpu' ? timed.cpu_ms : timed.gpu_ms;

/** Null when none of the values is known. */
export function sumKnown(values: (number | null)[]): number | null {
  return values.reduce((sum, value) => (value === null ? sum : (sum ?? 0) + value), null);
}

function placeInTime(passes: Pass[], axis: Axis, smoothed: boolean): Interval[] {
  let end = 0;
  return passes.map((pass) => {
    let from = end;
    if (axis === 'gpu' && !smoothed) from = pass.gpu_offset_ms ?? end;
    else if (axis === 'cpu' && !smoothed) from = pass.cpu_offset_ms.now;
    // Starts and lengths are smoothed apart, which can make neighbours overlap that never did.
    else if (axis === 'cpu') from = Math.max(pass.cpu_offset_ms.smoothed, pass.shared ? -Infinity : end);
    const to = from + (timeOn(axis, pass).smoothed ?? 0);
    if (axis === 'gpu' || !pass.shared) end = Math.max(end, to);
    return { from, to };
  });
}

function placeInOrder(blocks: Block[]): void {
  const total = sumKnown(blocks.map((block) => block.size)) ?? 0;
  let end = 0;
  for (const block of blocks) {
    const share = total > 0 ? (block.size ?? 0) / total : 1 / blocks.length;
    block.from = end;
    block.to = end += EVEN_SHARE / blocks.length + (1 - EVEN_SHARE) * share;
  }
}

function makeBlock(frame: Frame, { first, last, group }: Run, axis: Axis, places: Interval[]): Block {
  const passes = frame.passes.slice(first, last + 1);
  const lead = passes[0]!;
  const own = places.slice(first, last + 1);
  return {
    id: lead.id,
    name: group?.name ?? lead.name,
    kind: group ? 'group' : lead.kind,
    passes,
    first,
    group,
    lanes: [...new Set(passes.flatMap((pass) => pass.targets.map((target) => target.lane)))],
    from: own.reduce((least, place) => Math.min(least, place.from), Infinity),
    to: own.reduce((most, place) => Math.max(most, place.to), -Infinity),
    size: sumKnown(
      passes.map((pass) =>
        axis === 'order' ? pass.draw_count + pass.dispatches : timeOn(axis, pass).smoothed,
      ),
    ),
    longest: group || axis === 'order' ? null : timeOn(axis, lead).longest,
    stale: axis === 'gpu' && passes.some((pass) => pass.stale),
  };
}

function linkBlocks(frame: Frame, blocks: Block[], blockOf: number[]): Link[] {
  const links = new Map<string, Link>();
  for (const edge of frame.edges) {
    const from = edge.from === null ? null : (blockOf[edge.from] ?? null);
    const to = blockOf[edge.to];
    if (to === undefined || (from === to && blocks[to]?.group && !edge.earlier_frame)) continue;
    const link = { lane: edge.lane, from, to, earlierFrame: edge.earlier_frame };
    links.set(`${from} ${to} ${link.earlierFrame} ${link.lane}`, link);
  }
  return [...links.values()];
}

export function layOut(frame: Frame, options: LayoutOptions): Layout {
  const axis = axisInEffect(options.axis, frame);
  const groups = findGroups(frame.passes, options.folded);
  const places = placeInTime(frame.passes, axis, options.smoothed);
  const blocks = foldPasses(frame.passes.length, groups).map((run) => makeBlock(frame, run, axis, places));
  if (axis === 'order') placeInOrder(blocks);
  const blockOf = blocks.flatMap((block, index) => block.passes.map(() => index));
  return {
    axis,
    blocks,
    brackets: groups.map((group) => ({ ...group, first: blockOf[group.first]!, last: blockOf[group.last]! })),
    links: linkBlocks(frame, blocks, blockOf),
    extent: blocks.reduce((most, block) => Math.max(most, block.to), 0),
  };
}
