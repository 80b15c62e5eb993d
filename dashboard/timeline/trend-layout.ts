// A trend's value axis, and the stretches of it that a line may join.
import type { TrendPoint, TrendUnit } from '../client/compare-types';
import type { Interval } from '../client/parameters';
import { padded } from './compare-layout';
import { decimalStep, ticks } from './ticks';
import { lengthOf } from './viewport';

/** The axis spans at least this share of the values, so that noise looks as small as it is. */
const LEAST_SPAN = 0.2;
/** A stray run may stretch the axis by this share of it. Beyond that it is drawn at the edge. */
const RUN_STRETCH = 0.5;

export function valueRange(points: TrendPoint[]): Interval {
  const values = points.flatMap(({ value }) => value ?? []);
  if (values.length === 0) return { from: 0, to: 1 };
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const spare = Math.max(0, most * LEAST_SPAN - (most - least)) / 2;
  let [low, high] = [Math.max(0, least - spare), most + spare];
  const stretch = (high - low) * RUN_STRETCH;
  const [floor, ceiling] = [low - stretch, high + stretch];
  for (const run of points.flatMap(({ runs }) => runs)) {
    if (run !== null)
      [low, high] = [Math.min(low, Math.max(run, floor)), Math.max(high, Math.min(run, ceiling))];
  }
  return padded(low, high, 0.08);
}

/** About `count` round values. Counts are whole, and bytes are round in KiB, MiB or GiB. */
export function valueTicks(range: Interval, unit: TrendUnit, count: number): number[] {
  const power = unit === 'bytes' ? 1024 ** Math.floor(Math.log2(Math.max(1, range.to)) / 10) : 1;
  const step = decimalStep(lengthOf(range) / count / power) * power;
  return ticks(range, unit === 'ms' ? step : Math.max(1, step));
}

/** Runs of indexes with values. An unknown value leaves a gap, and a break begins anew. */
export function stretches(points: TrendPoint[]): number[][] {
  const found: number[][] = [];
  points.forEach((point, index) => {
    if (point.value === null) return;
    const last = found.at(-1);
    if (last?.at(-1) === index - 1 && !point.break) last.push(index);
    else found.push([index]);
  });
  return found;
}
