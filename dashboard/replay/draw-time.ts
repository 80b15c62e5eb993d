// Times a whole draw, with and without the user's edits.
//
// It is repeated until the timer's steps are small beside it, and the same timing with no repeats is taken off. The
// two sides take turns, so that a change of the GPU's clock falls on both. Each side's least reading is its time.
import { Refusal, type Area, type PassRun, type Timer } from './backend';
import { Stopwatch } from './cost-stopwatch';
import { NO_EDITS, type Edits } from './edits';
import type { Asking, Session } from './session';
import { outputSize } from './steps';

const ROUNDS = 2;
const READINGS = 3;
const MOST_REPEATS = 1024;
const LEAST_NS = { gpu: 2e6, clock: 20e6 };
const STEPS_IN_READING = 50;
/** Of the square in which a GPU is tried for skipping repeats. */
const TRIAL_SIDE = 128;

export interface DrawTime {
  /** The least and the median of the readings, for one run of the draw. */
  ns: number;
  medianNs: number;
  /** Even repeated, it is too quick for this timer. */
  rough: boolean;
}

export interface TimeChange {
  before: DrawTime;
  after: DrawTime;
  /** The readings of the two overlap, so the difference may be noise. */
  unclear: boolean;
  /** This GPU skips repeats of an opaque draw, so both were timed with blending on. */
  blended: boolean;
}

type Timed = Pick<PassRun, 'time'>;

interface Sample {
  /** Of one run of the draw, by each reading. */
  ns: number[];
  rough: boolean;
}

async function readings(run: Timed, scissor: Area, repeats: number, count: number): Promise<number[]> {
  const times = await run.time(Array.from({ length: count }, () => ({ what: 'draw', repeats, scissor })));
  return times.filter((ns) => ns !== null);
}

export async function sample(run: Timed, timer: Timer, scissor: Area, signal: AbortSignal): Promise<Sample> {
  const enough = Math.max(LEAST_NS[timer.kind], STEPS_IN_READING * (timer.stepNs ?? 0));
  // The first also compiles and uploads.
  await readings(run, scissor, 1, 1);
  const idle = timer.kind === 'clock' ? Math.min(...(await readings(run, scissor, 0, READINGS))) : 0;
  let repeats = 1;
  while (repeats < MOST_REPEATS) {
    signal.throwIfAborted();
    const ns = Math.min(...(await readings(run, scissor, repeats, 2))) - idle;
    if (!(ns < enough)) break;
    repeats = Math.min(MOST_REPEATS, Math.ceil(repeats * Math.min(16, (1.3 * enough) / Math.max(1, ns))));
  }
  signal.throwIfAborted();
  const times = (await readings(run, scissor, repeats, READINGS)).map((ns) => Math.max(0, ns - idle));
  return { ns: times.map((ns) => ns / repeats), rough: Math.min(...times) < enough / 4 };
}

async function skipsRepeats(run: Timed, timer: Timer, whole: Area, signal: AbortSignal): Promise<boolean> {
  const watch = new Stopwatch((timings) => run.time(timings), timer);
  const corner = (side: number) => ({
    ...whole,
    width: Math.min(side, whole.width),
    height: Math.min(side, whole.height),
  });
  const work = watch.examine(corner(TRIAL_SIDE), corner(1));
  while (!(await work.next()).done) signal.throwIfAborted();
  return watch.blended;
}

function summarise(samples: Sample[]): DrawTime {
  const sorted = samples.flatMap(({ ns }) => ns).sort((a, b) => a - b);
  if (!sorted[0]) throw new Refusal('This GPU’s timer gave no reading for it.');
  return { ns: sorted[0], medianNs: sorted[sorted.length >> 1]!, rough: samples.some(({ rough }) => rough) };
}

export async function timeChange(
  session: Session,
  step: number,
  { edits = NO_EDITS, signal }: Asking,
): Promise<TimeChange> {
  const { model, timer } = session;
  if (model.frame.draws[step]!.kind !== 'Draw') throw new Refusal('Only a draw can be timed.');
  const scissor = { x: 0, y: 0, ...outputSize(model, model.passOf(step)) };
  const inTurn = <Result>(side: Edits, work: (run: Timed, stop: AbortSignal) => Promise<Result>) =>
    session.turn(async (cursor, stop) => {
      const run = await cursor.before(step, side, stop);
      return work(run, stop).finally(() => cursor.drop());
    }, signal);
  const blended = await inTurn(NO_EDITS, (run, stop) => skipsRepeats(run, timer, scissor, stop));
  const take = (side: Edits) =>
    inTurn(side, (run, stop) => {
      const time: Timed['time'] = (timings) => run.time(timings.map((timing) => ({ ...timing, blended })));
      return sample({ time }, timer, scissor, stop);
    });
  const [plain, edited]: [Sample[], Sample[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    plain.push(await take(NO_EDITS));
    edited.push(await take(edits));
  }
  const [before, after] = [summarise(plain), summarise(edited)];
  return { before, after, blended, unclear: before.ns <= after.medianNs && after.ns <= before.medianNs };
}
