// What is worked out from all of a picture's texels: ranges, values that are not finite, histograms and differences.
import type { Interval } from './address';
import type { Component } from './capture-types';
import { componentKind, normScale } from './components';
import type { Texel } from './picture-address';
import { atOnce, type Work } from './picture-slices';
import type { Texels } from './picture-texels';

export const UNUSUAL = ['NaN', '+Inf', '-Inf'] as const;
export type Unusual = (typeof UNUSUAL)[number];

/** Shares of a picture, from its top left. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Survey {
  /** Of each channel's finite values; null if it has none. */
  ranges: (Interval | null)[];
  /** How many texels have such a value in any channel, and the first of them in each cell of a coarse grid. */
  unusual: Record<Unusual, { count: number; places: Texel[] }>;
}

const GRID_CELLS = 24;

/** Widens `ends`, a low and a high for each channel, and sets a bit in `found` for each kind in `UNUSUAL`. */
function surveyRow(row: Float64Array, ends: Float64Array, found: Uint8Array): boolean {
  const channels = ends.length / 2;
  let any = false;
  for (let channel = 0; channel < channels; channel++) {
    let low = ends[channel * 2]!;
    let high = ends[channel * 2 + 1]!;
    for (let x = 0, at = channel; x < found.length; x++, at += channels) {
      const value = row[at]!;
      if (value >= low && value <= high) continue;
      if (Number.isFinite(value)) {
        if (value < low) low = value;
        if (value > high) high = value;
      } else {
        found[x]! |= value > 0 ? 2 : value < 0 ? 4 : 1;
        any = true;
      }
    }
    ends[channel * 2] = low;
    ends[channel * 2 + 1] = high;
  }
  return any;
}

const surveys = new WeakMap<Texels, Survey>();

/** Once it has finished, `survey` costs nothing. */
export function* surveying(texels: Texels): Work<Survey> {
  if (surveys.has(texels)) return surveys.get(texels)!;
  const { width, height, channels } = texels;
  const [row, found] = [texels.newRow(), new Uint8Array(width)];
  const ends = Float64Array.from({ length: channels * 2 }, (_, at) => (at % 2 ? -Infinity : Infinity));
  const cell = Math.ceil(Math.max(width, height) / GRID_CELLS);
  const kinds = UNUSUAL.map(() => ({ count: 0, places: new Map<number, Texel>() }));
  for (let y = 0; y < height; y++) {
    yield;
    if (!surveyRow(texels.readRow(y, row), ends, found)) continue;
    kinds.forEach((kind, bit) => {
      for (let x = 0; x < width; x++) {
        if (!(found[x]! & (1 << bit))) continue;
        kind.count++;
        const place = Math.floor(y / cell) * GRID_CELLS + Math.floor(x / cell);
        if (!kind.places.has(place)) kind.places.set(place, { x, y });
      }
    });
    found.fill(0);
  }
  const ranges = Array.from({ length: channels }, (_, at) => ({
    from: ends[at * 2]!,
    to: ends[at * 2 + 1]!,
  }));
  const unusual = kinds.map(({ count, places }, bit) => [
    UNUSUAL[bit],
    { count, places: [...places.values()] },
  ]);
  surveys.set(texels, {
    ranges: ranges.map((range) => (range.from <= range.to ? range : null)),
    unusual: Object.fromEntries(unusual) as Survey['unusual'],
  });
  return surveys.get(texels)!;
}

export const survey = (texels: Texels): Survey => atOnce(surveying(texels));

/** The range of the finite values of some channels. */
export function rangeOf(texels: Texels, channels: number[]): Interval | null {
  const ranges = channels.flatMap((channel) => survey(texels).ranges[channel] ?? []);
  if (!ranges.length) return null;
  return { from: Math.min(...ranges.map(({ from }) => from)), to: Math.max(...ranges.map(({ to }) => to)) };
}

export interface Drawn {
  /** The value that stands for nothing drawn, as it is stored; null if there is no telling. */
  clear: number | null;
  /** Of the other texels; null if there are none. */
  range: Interval | null;
  box: Box | null;
}

/** A clear value comes back from a 16-bit depth buffer within this much. */
const CLEAR_TOLERANCE = 2 ** -16;

function storedClear(texels: Texels, given: number | null): number | null {
  if (given === 0 || given === 1) return given;
  const range = survey(texels).ranges[0];
  if (!range) return given;
  if (given !== null) {
    const nearest = Math.abs(range.from - given) < Math.abs(range.to - given) ? range.from : range.to;
    return Math.abs(nearest - given) <= CLEAR_TOLERANCE ? nearest : given;
  }
  if (range.from !== 0 || range.to !== 1) return range.to === 1 ? 1 : range.from === 0 ? 0 : null;
  const row = texels.newRow();
  let balance = 0;
  for (let y = 0; y < texels.height; y++) {
    for (const value of texels.readRow(y, row)) balance += Number(value === 1) - Number(value === 0);
  }
  return balance >= 0 ? 1 : 0;
}

function drawnAnew(texels: Texels, given: number | null): Drawn {
  const { width, height, channels } = texels;
  const clear = storedClear(texels, given);
  const skipped = clear ?? NaN;
  const row = texels.newRow();
  let [from, to, left, right, top, bottom] = [Infinity, -Infinity, width, -1, height, -1];
  for (let y = 0; y < height; y++) {
    texels.readRow(y, row);
    for (let x = 0; x < width; x++) {
      const value = row[x * channels]!;
      if (value === skipped || !Number.isFinite(value)) continue;
      if (value < from) from = value;
      if (value > to) to = value;
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < top) top = y;
      bottom = y;
    }
  }
  if (bottom < 0) return { clear, range: null, box: null };
  return {
    clear,
    range: { from, to },
    box: { left: left / width, top: top / height, right: (right + 1) / width, bottom: (bottom + 1) / height },
  };
}

const drawings = new WeakMap<Texels, Map<number | null, Drawn>>();

/** What was drawn into a depth buffer. With no clear value given, it is the commoner of 0 and 1. */
export function drawnDepth(texels: Texels, clear: number | null): Drawn {
  const known = drawings.get(texels) ?? new Map<number | null, Drawn>();
  const drawn = known.get(clear) ?? drawnAnew(texels, clear);
  drawings.set(texels, known.set(clear, drawn).set(drawn.clear, drawn));
  return drawn;
}

function countRow(
  row: Float64Array,
  first: number,
  stride: number,
  span: Interval,
  skip: number,
  counts: Uint32Array,
): void {
  const { from, to } = span;
  const [scale, last] = [counts.length / (to - from || 1), counts.length - 1];
  for (let at = first; at < row.length; at += stride) {
    const value = row[at]!;
    if (value >= from && value <= to && value !== skip)
      counts[Math.min(last, ((value - from) * scale) | 0)]!++;
  }
}

/** Counts each channel's values in equal bins over `span`, both of whose ends are included. */
export function* histogram(
  texels: Texels,
  channels: number[],
  span: Interval,
  bins: number,
  skip: number | null,
): Work<Uint32Array[]> {
  const counts = channels.map(() => new Uint32Array(bins));
  const row = texels.newRow();
  for (let y = 0; y < texels.height; y++) {
    texels.readRow(y, row);
    channels.forEach((channel, at) =>
      countRow(row, channel, texels.channels, span, skip ?? NaN, counts[at]!),
    );
    yield;
  }
  return counts;
}

export interface Difference {
  /** Both at the size of the smaller. */
  before: Texels;
  after: Texels;
  /** For each texel, top row first, the most that a channel changed: infinite if either value is not finite. */
  amounts: Float32Array;
  changed: number;
  /** The largest finite amount. */
  largest: number;
  box: Box | null;
}

/** The least that a float holds, so that no change rounds to none. */
const LEAST_AMOUNT = 2 ** -149;

/** Compares those of `channels` that both pictures have. */
export function difference(earlier: Texels, later: Texels, channels: number[]): Difference {
  const size = earlier.width * earlier.height < later.width * later.height ? earlier : later;
  const [before, after] = [earlier.reducedTo(size), later.reducedTo(size)];
  const { width, height } = size;
  const [oldRow, newRow] = [before.newRow(), after.newRow()];
  const [oldStride, newStride] = [before.channels, after.channels];
  const compared = channels.filter((channel) => channel < Math.min(oldStride, newStride));
  const amounts = new Float32Array(width * height);
  let [changed, largest, left, right, top, bottom] = [0, 0, width, -1, height, -1];
  for (let y = 0; y < height; y++) {
    if (before.sharesRow(after, y)) continue;
    before.readRow(y, oldRow);
    after.readRow(y, newRow);
    const start = y * width;
    for (const channel of compared) {
      for (let x = 0; x < width; x++) {
        const was = oldRow[x * oldStride + channel]!;
        const is = newRow[x * newStride + channel]!;
        if (was === is || (Number.isNaN(was) && Number.isNaN(is))) continue;
        const amount = Math.abs(is - was) || Infinity;
        if (amount > largest && amount < Infinity) largest = amount;
        if (amounts[start + x] === 0) changed++;
        amounts[start + x] = Math.max(amounts[start + x]!, amount, LEAST_AMOUNT);
        if (x < left) left = x;
        if (x > right) right = x;
        if (y < top) top = y;
        bottom = y;
      }
    }
  }
  const box = changed
    ? { left: left / width, top: top / height, right: (right + 1) / width, bottom: (bottom + 1) / height }
    : null;
  return { before, after, amounts, changed, largest, box };
}

const BINS = 128;
/** How many lengths of the shown range the axis may reach past it, so that one wild value cannot squash the rest. */
const AXIS_REACH = 3;

/** A histogram's span and bins, for a picture with these `values` of which `range` is shown. */
export function histogramAxis(
  component: Component,
  values: Interval | null,
  range: Interval,
): Interval & { bins: number } {
  const reach = AXIS_REACH * (range.to - range.from) || 1;
  let from = Math.max(range.from - reach, Math.min(range.from, values?.from ?? Infinity));
  let to = Math.min(range.to + reach, Math.max(range.to, values?.to ?? -Infinity));
  const kind = componentKind(component);
  if (kind === 'float')
    return from < to ? { from, to, bins: BINS } : { from: from - 0.5, to: to + 0.5, bins: BINS };
  // Each bin holds the same number of the values that can be stored, or the bars would alternate in height.
  const scale = kind === 'norm' ? normScale(component) : 1;
  [from, to] = [Math.round(from * scale), Math.round(to * scale)];
  const perBin = Math.ceil((to - from + 1) / BINS);
  const bins = Math.ceil((to - from + 1) / perBin);
  return { from: (from - 0.5) / scale, to: (from - 0.5 + bins * perBin) / scale, bins };
}
