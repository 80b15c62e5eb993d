// Where a ruler's marks go.
import type { Interval } from '../client/address';

/** The smallest of 1, 2 or 5 times a power of ten that is at least `least`. */
export function decimalStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
}

const CLOCK_STEPS_S = [15, 30, 60, 120, 300, 600, 900, 1800, 3600];

/** As `decimalStep`, but in milliseconds that are round on a clock. */
export function clockStep(leastMs: number): number {
  if (leastMs <= 10_000) return decimalStep(leastMs);
  const seconds = CLOCK_STEPS_S.find((step) => step * 1000 >= leastMs);
  return seconds ? seconds * 1000 : decimalStep(leastMs / 3_600_000) * 3_600_000;
}

/** The multiples of `step` in `view`. */
export function ticks(view: Interval, step: number): number[] {
  const first = Math.ceil(view.from / step - 1e-6);
  const count = Math.floor(view.to / step + 1e-6) - first + 1;
  // Far enough from zero, as in a hand-written link, rounding can make the count anything.
  return Array.from({ length: Math.min(count, 500) }, (_, index) => (first + index) * step + 0);
}

/** The decimals that tell apart multiples of `step`. */
export const decimalsFor = (step: number): number =>
  Math.min(9, Math.max(0, -Math.floor(Math.log10(step) + 1e-9)));
