// Places a frame's passes along an axis, in that axis's units: milliseconds, or 0 to 1 for pipeline order.
import type { Axis, Interval } from '../client/address';
import type { Frame, Pass, Timed } from '../client/types';
import { findGroups, foldPasses, type Group, type Run } from './folding';
import { clamp } from './viewport';

export interface LayoutOptions {
  axis: Axis;
  /** Whether the frame's times were smoothed, or are its own. */
  smoothed: boolean;
  folded: ReadonlySet<string>;
  /** In place of `EVEN_SHARE`. */
  evenShare?: number;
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
  /** The size that its label gives. A live view lets this lag, so that it can be read. */
  figure: number | null;
  /** The recent longest time, for a pass on a time axis. */
  longest: number | null;
  stale: boolean;
  /** It was timed, and is too short to have a size. */
  belowNoise: boolean;
  /** Nothing reads what it writes. Only a capture knows. */
  unread?: boolean;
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

/** Passes lie end to end, but for raw timestamps, which say where each began. */
function placeOnGpu(passes: Pass[], smoothed: boolean): Interval[] {
  let end = 0;
  return passes.map((pass) => {
    const from = smoothed ? end : (pass.gpu_offset_ms ?? end);
    const to = from + (pass.gpu_ms.smoothed ?? 0);
    end = Math.max(end, to);
    return { from, to };
  });
}

/**
 * Smoothed starts still hold the interruptions that smoothed lengths leave out. So the pauses between
 * passes shrink until the passes fit the frame's own CPU time, and no two of one context overlap.
 */
function placeOnCpu({ passes, cpu_ms }: Frame, smoothed: boolean): Interval[] {
  let [end, busy] = [0, 0];
  const places = passes.map((pass) => {
    const length = pass.cpu_ms.smoothed ?? 0;
    const start = smoothed ? pass.cpu_offset_ms.smoothed : pass.cpu_offset_ms.now;
    if (!smoothed || pass.shared) return { from: start, length, paused: 0 };
    const from = Math.max(start, end);
    const paused = from - busy;
    [end, busy] = [from + length, busy + length];
    return { from, length, paused };
  });
  const excess = end > busy ? clamp((end - (cpu_ms.smoothed ?? end)) / (end - busy), 0, 1) : 0;
  return places.map(({ from, length, paused }) => ({
    from: from - excess * paused,
    to: from - excess * paused + length,
  }));
}

function placeInOrder(blocks: Block[], evenShare = EVEN_SHARE): void {
  const total = sumKnown(blocks.map((block) => block.size)) ?? 0;
  let end = 0;
  for (const block of blocks) {
    const share = total > 0 ? (block.size ?? 0) / total : 1 / blocks.length;
    block.from = end;
    block.to = end += evenShare / blocks.length + (1 - evenShare) * share;
  }
}

const sizeOn = (axis: Axis, passes: Pass[]): number | null =>
  sumKnown(
    passes.map((pass) =>
      axis === 'order' ? pass.draw_count + pass.dispatches : timeOn(axis, pass).smoothed,
    ),
  );

/** Labels the blocks with the figures that their passes had in another frame, where they had any. */
export function labelFrom({ axis, blocks }: Layout, other: Frame): void {
  const then = new Map(other.passes.map((pass) => [pass.id, pass]));
  for (const block of blocks) {
    const passes = block.passes.map((pass) => then.get(pass.id) ?? pass);
    if (block.size !== null) block.figure = sizeOn(axis, passes) ?? block.size;
  }
}

function makeBlock(frame: Frame, { first, last, group }: Run, axis: Axis, places: Interval[]): Block {
  const passes = frame.passes.slice(first, last + 1);
  const lead = passes[0]!;
  const own = places.slice(first, last + 1);
  const size = sizeOn(axis, passes);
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
    size,
    figure: size,
    longest: group || axis === 'order' ? null : timeOn(axis, lead).longest,
    stale: axis === 'gpu' && passes.some((pass) => pass.stale),
    belowNoise: axis === 'gpu' && passes.every((pass) => pass.untimed === 'below-noise'),
  };
}

function linkBlocks(frame: Frame, blocks: Block[], blockOf: number[]): Link[] {
  const links = new Map<string, Link>();
  for (const edge of frame.edges) {
    const from = edge.from === null ? null : (blockOf[edge.from] ?? null);
    const to = blockOf[edge.to];
    if (to === undefined || (from === to && blocks[to]?.group && !edge.earlier_frame)) continue;
    // Mipmap work reads the texture that it writes, as its lane already shows.
    if (blocks[to]?.kind === 'mipmaps' && blocks[to].lanes.includes(edge.lane)) continue;
    const link = { lane: edge.lane, from, to, earlierFrame: edge.earlier_frame };
    links.set(`${from} ${to} ${link.earlierFrame} ${link.lane}`, link);
  }
  return [...links.values()];
}

export function layOut(frame: Frame, options: LayoutOptions): Layout {
  const axis = axisInEffect(options.axis, frame);
  const groups = findGroups(frame.passes, options.folded);
  const places =
    axis === 'cpu' ? placeOnCpu(frame, options.smoothed) : placeOnGpu(frame.passes, options.smoothed);
  const blocks = foldPasses(frame.passes.length, groups).map((run) => makeBlock(frame, run, axis, places));
  if (axis === 'order') placeInOrder(blocks, options.evenShare);
  const blockOf = blocks.flatMap((block, index) => block.passes.map(() => index));
  return {
    axis,
    blocks,
    brackets: groups.map((group) => ({ ...group, first: blockOf[group.first]!, last: blockOf[group.last]! })),
    links: linkBlocks(frame, blocks, blockOf),
    extent: blocks.reduce((most, block) => Math.max(most, block.to), 0),
  };
}
