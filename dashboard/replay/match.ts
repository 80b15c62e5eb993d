// Compares a replayed picture with another of the same output, which may be reduced.
import type { CaptureModel } from '../client/capture-model';
import type { Ref } from '../client/capture-types';
import type { Texel } from '../client/picture-address';
import type { Texels } from '../client/picture-texels';
import type { Area } from './backend';

const ROUNDING = 2.5 / 255;

export interface Match {
  /** Texels. A reduced picture has only some of them to compare. */
  compared: number;
  differing: number;
  /** Those that differ by more than two steps of an 8-bit colour, which drivers' rounding does not explain. */
  beyond_rounding: number;
  reduced: boolean;
  /** Of any channel, by `distance`. */
  largest: number;
  /** Where that is, and what holds all that differ, in the full-size picture. Null if none does. */
  worst: Texel | null;
  area: Area | null;
}

/** From 0 to 1: the plain difference of values up to 1, and that of larger ones as a share of the larger. */
export function distance(one: number, other: number): number {
  if (Object.is(one, other)) return 0;
  const share = Math.abs(one - other) / Math.max(1, Math.abs(one), Math.abs(other));
  return share < 1 ? share : 1;
}

/** The capture's own picture of an output as this very step left it, or 0. */
export function capturedPicture(model: CaptureModel, step: number, output: number): Ref {
  const { picture, exact } = model.pictureAfter(step, output);
  return exact ? picture : 0;
}

export function match(replayed: Texels, reference: Texels): Match {
  const { width, height } = reference;
  const reduced = width !== replayed.width || height !== replayed.height;
  const columns = Array.from({ length: width }, (_, x) => reference.origin({ x, y: 0 }, replayed).x);
  const channels = Math.min(replayed.channels, reference.channels);
  const [ownRow, otherRow] = [replayed.newRow(), reference.newRow()];
  let [differing, largest, left, right, top, bottom] = [0, 0, Infinity, -1, Infinity, -1];
  let beyond = 0;
  let worst: Texel | null = null;
  for (let row = 0; row < height; row++) {
    if (!reduced && replayed.sharesRow(reference, row)) continue;
    const { y } = reference.origin({ x: 0, y: row }, replayed);
    replayed.readRow(y, ownRow);
    reference.readRow(row, otherRow);
    for (let column = 0; column < width; column++) {
      const x = columns[column]!;
      let amount = -1;
      for (let channel = 0; channel < channels; channel++) {
        const own = ownRow[x * replayed.channels + channel]!;
        const other = otherRow[column * reference.channels + channel]!;
        if (!Object.is(own, other)) amount = Math.max(amount, distance(own, other));
      }
      if (amount < 0) continue;
      differing++;
      if (amount > ROUNDING) beyond++;
      if (!worst || amount > largest) [largest, worst] = [amount, { x, y }];
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < top) top = y;
      bottom = y;
    }
  }
  const area = worst && { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
  return { compared: width * height, differing, beyond_rounding: beyond, reduced, largest, worst, area };
}
