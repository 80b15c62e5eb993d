// The scope in pixels at one instant: where each lane, block and bracket has eased to, and what is under a point.
import type { Interval } from '../client/address';
import type { Frame, Lane, Span } from '../client/types';
import { drawAt, drawEdges } from './draw-strip';
import type { Group } from './folding';
import type { Point } from './gestures';
import type { Block, Layout } from './layout';
import type { Motion } from './motion';
import { clamp, lengthOf } from './viewport';

export const RULER_PX = 24;
/** The height of a row of brackets or CPU spans. */
export const BAR_PX = 18;
/** Deeper debug groups get no bracket. The tooltip still has the whole path. */
export const BRACKET_ROWS = 4;
export const LANE_PX = { least: 18, most: 60, mostWithPictures: 120 };
const RIGHT_MARGIN_PX = 12;
const OVERHANG_PX = 200;
const THINNEST_BLOCK_PX = 2;
const BELOW_NOISE_BLOCK_PX = 4;
const UNTIMED_BLOCK_PX = 7;
/** How far beside a thin block the pointer still finds it. */
const REACH_PX = 4;
/** The server drops a lane that has been idle this long. */
const LANE_LIFE_MS = 5000;

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export interface LaneRow {
  lane: Lane;
  top: number;
  bottom: number;
  alpha: number;
}

export interface PlacedBlock {
  block: Block;
  left: number;
  right: number;
  /** Where the band out to its recent longest time ends. */
  bandRight: number;
  rows: LaneRow[];
  /** How much of its right end is under pictures, which its label keeps clear of. */
  coveredPx?: number;
}

/** A frame that overran the axis. */
export interface Spike {
  frame: number;
  ms: number;
}

export interface SceneInput {
  frame: Frame;
  layout: Layout;
  view: Interval;
  width: number;
  height: number;
  scroll: number;
  bracketRows: number;
  /** How many rows of CPU spans each context has. */
  spanRows: ReadonlyMap<string, number>;
  spike: Spike | null;
  /** A capture's timeline has a row of ticks above the lanes, and a picture before each lane's name. */
  ticksPx?: number;
  picturePx?: number;
  /** With this, the ruler of pipeline order gives each pass's first step, as the playhead counts, and not its number. */
  firstStep?(pass: number): number;
}

export interface Scene extends SceneInput {
  /** The axis runs from `left` to `right`, and what scrolls lies below `top`. */
  left: number;
  right: number;
  top: number;
  contentHeight: number;
  /** The pixel of the axis's zero, and pixels per unit. */
  origin: number;
  scale: number;
  rows: LaneRow[];
  rowOfLane: Map<string, LaneRow>;
  blocks: PlacedBlock[];
  brackets: (Box & { group: Group })[];
  contexts: { name: string; top: number }[];
  spans: (Box & { span: Span })[];
  spikeBox: Box | null;
}

export type Hit =
  | { what: 'block'; block: Block; draw: number | null }
  | { what: 'group'; group: Group; blocks: Block[] }
  | { what: 'lane'; lane: Lane }
  | { what: 'span'; span: Span }
  | { what: 'spike'; spike: Spike };

export function axisPixels(width: number, picturePx = 0): { left: number; width: number } {
  const left = Math.round(clamp(width * 0.2, picturePx ? 120 : 92, 200) + picturePx * 0.75);
  return { left, width: Math.max(1, width - left - RIGHT_MARGIN_PX) };
}

/** Brings an x to within reach of the view: a canvas is slow and inexact with huge shapes. */
export const nearView = (scene: Scene, x: number): number =>
  clamp(x, scene.left - OVERHANG_PX, scene.width + OVERHANG_PX);

/** The heights in a lane at which a block, its label and its strip of draws lie. */
export function blockBands(row: LaneRow): { top: number; label: number; strip: number; bottom: number } {
  const height = row.bottom - row.top;
  const inset = height > 36 ? 4 : height > 24 ? 2 : 1;
  const [top, bottom] = [Math.round(row.top) + inset, Math.round(row.bottom) - inset];
  const strip = bottom - Math.round(clamp((bottom - top) * 0.55 - 5, 5, 24));
  return { top, label: (top + strip) / 2 + 0.5, strip, bottom };
}

function leastWidth({ size, belowNoise }: Block): number {
  if (belowNoise) return BELOW_NOISE_BLOCK_PX;
  return size === null ? UNTIMED_BLOCK_PX : THINNEST_BLOCK_PX;
}

/** How many lanes are scrolled out of sight, or far enough to cut their names. */
export function hiddenLanes({ rows, top, height }: Pick<Scene, 'rows' | 'top' | 'height'>): {
  above: number;
  below: number;
} {
  const cut = (row: LaneRow) => (row.bottom - row.top) / 4;
  return {
    above: rows.filter((row) => row.top + cut(row) < top).length,
    below: rows.filter((row) => row.bottom - cut(row) > height).length,
  };
}

export function buildScene(input: SceneInput, motion: Motion): Scene {
  const { frame, layout, view, scroll } = input;
  const { left, width } = axisPixels(input.width, input.picturePx);
  const right = left + width;
  const top = RULER_PX + input.bracketRows * BAR_PX + (input.ticksPx ?? 0);
  // Easing pixels, not times, makes one movement of a resize, a zoom and a change of axis.
  const scale = width / lengthOf(view);
  const pixel = (value: number) => left + (value - view.from) * scale;

  let spansPx = 0;
  const contexts = [...input.spanRows].map(([name, depth]) => {
    spansPx += depth * BAR_PX + 4;
    return { name, top: top - scroll + spansPx - depth * BAR_PX - 2 };
  });
  const spans = frame.spans.flatMap((span) => {
    const context = contexts.find(({ name }) => name === span.context);
    if (!context || span.depth >= input.spanRows.get(span.context)!) return [];
    const [from, y] = [pixel(span.offset_ms), context.top + span.depth * BAR_PX];
    return {
      span,
      left: from,
      right: from + Math.max(1, span.duration_ms * scale),
      top: y,
      bottom: y + BAR_PX,
    };
  });

  const lanePx = clamp(
    Math.floor((input.height - top - spansPx) / frame.lanes.length),
    LANE_PX.least,
    input.picturePx ? LANE_PX.mostWithPictures : LANE_PX.most,
  );
  const easedLanePx = motion.ease('lane height', lanePx);
  const rows = frame.lanes.map((lane, index): LaneRow => {
    const y = top - scroll + motion.ease(`y ${lane.id}`, spansPx + index * lanePx);
    const alpha = motion.ease(`alpha ${lane.id}`, clamp(1 - lane.idle_ms / LANE_LIFE_MS, 0.15, 1), 0.02, 0);
    return { lane, top: y, bottom: y + easedLanePx, alpha };
  });
  const rowOfLane = new Map(rows.map((row) => [row.lane.id, row]));

  const blocks = layout.blocks.map((block): PlacedBlock => {
    const from = motion.ease(`from ${block.id}`, pixel(block.from));
    const to = motion.ease(`to ${block.id}`, pixel(block.to));
    return {
      block,
      left: from,
      right: Math.max(to, from + leastWidth(block)),
      bandRight: motion.ease(`band ${block.id}`, pixel(block.from + (block.longest ?? 0))),
      rows: block.lanes.flatMap((lane) => rowOfLane.get(lane) ?? []),
    };
  });

  const brackets = layout.brackets
    .filter((group) => group.depth < input.bracketRows)
    .map((group) => {
      const inside = blocks.slice(group.first, group.last + 1);
      return {
        group,
        left: inside.reduce((least, placed) => Math.min(least, placed.left), Infinity),
        right: inside.reduce((most, placed) => Math.max(most, placed.right), -Infinity),
        top: RULER_PX + group.depth * BAR_PX,
        bottom: RULER_PX + (group.depth + 1) * BAR_PX,
      };
    });

  return {
    ...input,
    left,
    right,
    top,
    contentHeight: top + spansPx + rows.length * lanePx,
    origin: motion.ease('origin', pixel(0)),
    scale: motion.ease('scale', scale, 0.25 / Math.abs(view.to)),
    rows,
    rowOfLane,
    blocks,
    brackets,
    contexts,
    spans,
    spikeBox: input.spike && { left: input.width - 84, right: input.width - 2, top: 3, bottom: RULER_PX - 3 },
  };
}

export function hitTest(scene: Scene, { x, y }: Point): Hit | null {
  const covers = (box: Box) => x >= box.left && x <= box.right && y >= box.top && y < box.bottom;
  if (scene.spike && scene.spikeBox && covers(scene.spikeBox)) return { what: 'spike', spike: scene.spike };
  if (y < scene.top) {
    const group = x >= scene.left ? scene.brackets.find(covers)?.group : undefined;
    return group
      ? { what: 'group', group, blocks: scene.layout.blocks.slice(group.first, group.last + 1) }
      : null;
  }
  const row = scene.rows.find(({ top, bottom }) => y >= top && y < bottom);
  if (x < scene.left) return row ? { what: 'lane', lane: row.lane } : null;
  if (!row) {
    const span = scene.spans.find(covers)?.span;
    return span ? { what: 'span', span } : null;
  }

  let nearest: PlacedBlock | null = null;
  let least = REACH_PX;
  for (const placed of scene.blocks) {
    const distance = Math.max(placed.left - x, x - placed.right, 0);
    if (distance <= least && placed.rows.includes(row)) [nearest, least] = [placed, distance];
  }
  if (!nearest) return null;
  const { block, left, right } = nearest;
  const draws = block.group ? null : block.passes[0]?.draws;
  const draw = draws?.kind.length ? drawAt(drawEdges(draws), (x - left) / (right - left)) : null;
  return { what: 'block', block, draw };
}
