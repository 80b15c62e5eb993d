// Counts how often a pass's draws, up to one of them, reached each texel. A step counts only the draws in between.
import { Refusal, type Counting, type Counts, type PassRun } from './backend';
import { editsKey, NO_EDITS } from './edits';
import type { Asking, Session } from './session';
import { drawsAmong, drawsOf } from './steps';

/** Under what a backend counts exactly. */
const DRAWS_AT_ONCE = 1024;

export interface OverdrawFigures {
  /** How many texels have each count, from 0 to the largest. */
  texels: number[];
  most: number;
  /** The share of all texels that were reached, and their mean count; null if none was. */
  reached: number;
  mean: number | null;
  total: number;
  /** Some texel is at the backend's ceiling, so `most`, `mean` and `total` may be too low. */
  saturated: boolean;
}

export interface Overdraw {
  pass: number;
  each: Counting['each'];
  /** Of the draws up to the step. */
  counts: Counts;
  figures: OverdrawFigures;
  /** Of all the pass's draws. Its `most` is the top of the scale, whichever step is on view. */
  whole: OverdrawFigures;
  /** The pass's draws that could not be counted, with why. */
  leftOut: ReadonlyMap<number, string>;
}

export function overdrawFigures({ values, ceiling }: Counts): OverdrawFigures {
  let most = 0;
  for (let at = 0; at < values.length; at++) if (values[at]! > most) most = values[at]!;
  const texels = Array<number>(most + 1).fill(0);
  for (let at = 0; at < values.length; at++) texels[values[at]!]!++;
  const total = texels.reduce((sum, number, count) => sum + number * count, 0);
  const reached = values.length - texels[0]!;
  const mean = reached ? total / reached : null;
  return { texels, most, reached: reached / values.length, mean, total, saturated: most === ceiling };
}

function addTo(sum: Counts | null, { width, height, values, ceiling }: Counts, sign = 1): Counts {
  sum ??= { width, height, values: new Uint32Array(values.length), ceiling };
  const top = sum.ceiling ?? Infinity;
  for (let at = 0; at < values.length; at++)
    sum.values[at] = Math.min(top, sum.values[at]! + sign * values[at]!);
  return sum;
}

/** Null if none could be counted. A refused set of draws is halved until the ones at fault are found. */
async function countAll(
  run: PassRun,
  draws: number[],
  each: Counting['each'],
  leftOut: Map<number, string>,
  signal: AbortSignal,
): Promise<Counts | null> {
  let sum: Counts | null = null;
  const waiting = [draws.filter((draw) => !leftOut.has(draw))];
  for (let some; (some = waiting.pop());) {
    signal.throwIfAborted();
    try {
      if (some.length <= DRAWS_AT_ONCE) {
        if (!some.length) continue;
        const counts = await run.count(some, { each, culling: true, scissor: true });
        // So few draws never reach the ceiling, and their sum may pass it.
        sum = addTo(sum, each === 'draw' ? { ...counts, ceiling: undefined } : counts);
        continue;
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (some.length === 1) leftOut.set(some[0]!, error.message);
    }
    if (some.length > 1) waiting.push(some.slice(some.length >> 1), some.slice(0, some.length >> 1));
  }
  return sum;
}

interface Counted extends Pick<Overdraw, 'counts' | 'whole'> {
  key: string;
  step: number;
  leftOut: Map<number, string>;
}

const lastCounted = new WeakMap<Session, Counted>();

export function overdraw(
  session: Session,
  step: number,
  each: Counting['each'],
  { edits = NO_EDITS, signal }: Asking = {},
): Promise<Overdraw> {
  const { model } = session;
  const pass = model.passOf(step);
  const key = [pass, each, editsKey(edits)].join();
  return session.turn(async (cursor, stop) => {
    const run = await cursor.within(pass, edits, stop);
    let known = lastCounted.get(session);
    if (known?.key !== key) {
      const leftOut = new Map<number, string>();
      const counts = await countAll(run, drawsOf(model, pass), each, leftOut, stop);
      if (!counts) throw new Refusal([...leftOut.values()][0] ?? 'This pass has no draws to count.');
      known = { key, step: model.lastDraw(pass), counts, whole: overdrawFigures(counts), leftOut };
      lastCounted.set(session, known);
    }
    const { values, ceiling } = known.counts;
    if (step < known.step && ceiling && values.includes(ceiling)) {
      // Nothing can be taken from a count that stopped short, so counting starts again.
      const counts = { ...known.counts, values: new Uint32Array(values.length) };
      known = { ...known, step: model.firstDraw(pass) - 1, counts };
    }
    const between = drawsAmong(model, Math.min(step, known.step) + 1, Math.max(step, known.step));
    const change = await countAll(run, between, each, known.leftOut, stop);
    const counts = change
      ? addTo(addTo(null, known.counts), change, step > known.step ? 1 : -1)
      : known.counts;
    lastCounted.set(session, { ...known, step, counts });
    const { whole, leftOut } = known;
    return { pass, each, counts, figures: overdrawFigures(counts), whole, leftOut };
  }, signal);
}
