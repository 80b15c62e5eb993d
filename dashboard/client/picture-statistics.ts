// What is worked out from all of a picture's texels: ranges, values that are not finite, histograms and differences.
import type { Interval } from './address';
import type { Component } from './capture-types';
import { componentKind, normScale } from './components';
import type { Texel } from './picture-address';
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

/** Keeps the last answer for each picture. `key` tells one question about it from another. */
function remembered<Answer>() {
  const answers = new WeakMap<Texels, { key: unknown; answer: Answer }>();
  return (texels: Texels, key: unknown, work: () => Answer): Answer => {
    const known = answers.get(texels);
    if (known && known.key === key) return known.answer;
    const answer = work();
    answers.set(texels, { key, answer });
    return answer;
  };
}

function surveyAnew(texels: Texels): Survey {
  const { width, height, channels } = texels;
  const row = texels.newRow();
  const lows = new Float64Array(channels).fill(Infinity);
  const highs = new Float64Array(channels).fill(-Infinity);
  const cell = Math.ceil(Math.max(width, height) / GRID_CELLS);
  const kinds = UNUSUAL.map(() => ({
    count: 0,
    places: [] as Texel[],
    seen: new Uint8Array(GRID_CELLS ** 2),
  }));
  const found = new Uint8Array(width);
  for (let y = 0; y < height; y++) {
    texels.readRow(y, row);
    let any = false;
    for (let channel = 0; channel < channels; channel++) {
      let low = lows[channel]!;
      let high = highs[channel]!;
      for (let x = 0, at = channel; x < width; x++, at += channels) {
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
      lows[channel] = low;
      highs[channel] = high;
    }
    if (!any) continue;
    kinds.forEach((kind, bit) => {
      for (let x = 0; x < width; x++) {
        if (!(found[x]! & (1 << bit))) continue;
        kind.count++;
        const place = Math.floor(y / cell) * GRID_CELLS + Math.floor(x / cell);
        if (!kind.seen[place]) kind.places.push({ x, y });
        kind.seen[place] = 1;
      }
    });
    found.fill(0);
  }
  return {
    ranges: Array.from(lows, (from, at) => (from <= highs[at]! ? { from, to: highs[at]! } : null)),
    unusual: Object.fromEntries(
      kinds.map(({ count, places }, bit) => [UNUSUAL[bit], { count, places }]),
    ) as Survey['unusual'],
  };
}

const surveys = remembered<Survey>();
export const survey = (texels: Texels): Survey => surveys(texels, null, () => surveyAnew(texels));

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
  const range = survey(texels).ranges[0];
  if (!range || given === 0 || given === 1) return given;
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

const drawings = remembered<Drawn>();

/** What was drawn into a depth buffer. With no clear value given, it is the commoner of 0 and 1. */
export const drawnDepth = (texels: Texels, clear: number | null): Drawn =>
  drawings(texels, clear, () => drawnAnew(texels, clear));

/** Counts each channel's values in equal bins over `span`, both of whose ends are included. */
export function histogram(
  texels: Texels,
  channels: number[],
  span: Interval,
  bins: number,
  skip: number | null,
): Uint32Array[] {
  const counts = channels.map(() => new Uint32Array(bins));
  const row = texels.newRow();
  const { from, to } = span;
  const [scale, skipped, stride] = [bins / (to - from || 1), skip ?? NaN, texels.channels];
  for (let y = 0; y < texels.height; y++) {
    texels.readRow(y, row);
    for (let index = 0; index < channels.length; index++) {
      const count = counts[index]!;
      for (let at = channels[index]!; at < row.length; at += stride) {
        const value = row[at]!;
        if (value >= from && value <= to && value !== skipped) {
          count[Math.min(bins - 1, ((value - from) * scale) | 0)]!++;
        }
      }
    }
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
