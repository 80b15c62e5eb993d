// Takes readings for the cost map: finds how often to repeat a draw, and divides out the drift of the GPU's clock.
//
// Every batch of timings is flanked by the same reference tile. What that takes, over what it took at first, is how
// much slower the GPU runs now. Whatever else disturbs a reading only lengthens it, so the least is the truest.
import { Refusal, type Area, type PassRun, type Timer, type Timing } from './backend';
import { commonDivisor } from './common-divisor';

/** What a reading should measure, in nanoseconds and in the timer's steps. A longer one is more often interrupted. */
const ENOUGH_NS = { gpu: 0.15e6, clock: 4e6 };
const ENOUGH_STEPS = 20;
/** With fewer steps than this, a reading is rough. */
const LEAST_STEPS = 10;
const MOST_REPEATS = 2048;
/** Repeating does not lift a tile out of the vertex cost, so it stops once a reading is this many times enough. */
const MOST_WASTE = 4;
const TRIES = 4;
/** How often a GPU must be seen to skip repeats. */
const SKIP_TRIALS = 3;
const LEAST_REFERENCE_SIDE = 8;
const READINGS_FOR_STEP = 6;
/** Two readings agree within this share of their length, and one step. */
const TOLERANCE = 0.08;

/** Steps that wait for the GPU. Each `yield` is a moment at which the work can pause or stop. */
export type Work<Result> = AsyncGenerator<void, Result, void>;

export const quantile = (values: readonly number[], share: number): number | undefined =>
  [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1) + 0.5)];

/** Of many readings, the one that the lesser of two usually is. So it compares with a tile's. */
export const usualLeast = (readings: readonly number[]): number | undefined => quantile(readings, 0.3);

/**
 * The least reading that is borne out, or undefined. One more bears out the least of all. To overrule that takes most
 * of them, since among many disturbed readings some two agree by chance.
 */
export function leastAgreeing(readings: readonly number[], stepNs: number): number | undefined {
  const sorted = [...readings].sort((a, b) => a - b);
  const others = (at: number) => (at ? sorted.length >> 1 : 1);
  return sorted.find(
    (ns, at) => (sorted[at + others(at)] ?? Infinity) - ns <= TOLERANCE * ns + 1.01 * stepNs,
  );
}

export interface Calibration {
  repeats: number;
  /** About what a reading then takes. */
  ns: number;
}

export class Stopwatch {
  /** What a timing takes with no repeats. */
  overheadNs = 0;
  /** Whether draws must blend for their repeats to be shaded. */
  blended = false;
  private reference: Timing | null = null;
  private readonly references: number[] = [];
  private readonly seen = { readings: 0, divisor: 0 };

  constructor(
    private readonly timeRun: PassRun['time'],
    private readonly timer: Timer,
  ) {}

  /** Where the backend does not know it, it is what every reading so far is a multiple of. */
  get stepNs(): number {
    return this.timer.stepNs ?? (this.seen.readings < READINGS_FOR_STEP ? 0 : this.seen.divisor);
  }

  get enoughNs(): number {
    return Math.max(ENOUGH_NS[this.timer.kind], ENOUGH_STEPS * this.stepNs, 2 * this.overheadNs);
  }

  /** From the clock of the first batch, which `read` gives its readings in, to the GPU's usual one. */
  get scale(): number {
    const [first] = this.references;
    return first ? usualLeast(this.references)! / first : 1;
  }

  tooQuick(ns: number): boolean {
    return ns < LEAST_STEPS * this.stepNs;
  }

  /** Finds `overheadNs` and `blended`. `pixel` is one of `tile`'s own. */
  async *examine(tile: Area, pixel: Area): Work<void> {
    // The first two also compile and upload.
    const once = (what: Timing['what']) => ({ what, repeats: 1, scissor: pixel });
    const first = yield* this.least([once('draw'), once('uniform'), { ...once('draw'), repeats: 0 }]);
    this.overheadNs = first[2]!;
    this.blended = yield* this.skipsRepeats(tile, pixel);
  }

  /** `tile`, or a corner of it, becomes the reference. */
  async *start(tile: Area, pixel: Area): Work<void> {
    yield* this.examine(tile, pixel);
    let scissor = tile;
    let { repeats, ns } = yield* this.calibrate('draw', scissor, null, { enoughs: 2 });
    while (
      repeats === 1 &&
      ns > 4 * this.enoughNs &&
      Math.max(scissor.width, scissor.height) >= 2 * LEAST_REFERENCE_SIDE
    ) {
      scissor = { ...scissor, width: Math.ceil(scissor.width / 2), height: Math.ceil(scissor.height / 2) };
      ({ repeats, ns } = yield* this.calibrate('draw', scissor, null, { enoughs: 2 }));
    }
    if (ns === 0) throw new Refusal('This GPU’s timer reads zero for it, however often it is repeated.');
    // One that is lost in the timer's steps would add more error than it takes out.
    this.reference = ns < ENOUGH_STEPS * this.stepNs ? null : { what: 'draw', repeats, scissor };
  }

  /** Finds the repeats with which `tile` takes enough longer than `pixel`, or than nothing. */
  async *calibrate(
    what: Timing['what'],
    tile: Area,
    pixel: Area | null,
    { least = 1, most = MOST_REPEATS, enoughs = 1, blended = this.blended } = {},
  ): Work<Calibration> {
    const limit = Math.max(least, Math.min(MOST_REPEATS, Math.floor(most)));
    for (let repeats = least; ;) {
      const timings = [tile, ...(pixel ? [pixel] : [])].map((scissor) => ({
        what,
        repeats,
        scissor,
        blended,
      }));
      const [ns = 0, idle = this.overheadNs] = yield* this.least(timings);
      const enoughNs = enoughs * this.enoughNs;
      const got = Math.max(ns - idle, (ns - this.overheadNs) / MOST_WASTE);
      if (got >= enoughNs || repeats === limit) return { repeats, ns };
      const more = Math.min(16, (1.2 * enoughNs) / Math.max(1, got));
      repeats = Math.min(limit, Math.ceil(repeats * more));
    }
  }

  /** Readings with the drift divided out. Null where the timer disowned one, or every reference. */
  async read(timings: readonly Timing[]): Promise<(number | null)[]> {
    const { reference, references, blended } = this;
    const time = (all: readonly Timing[]) => this.time(all.map((timing) => ({ ...timing, blended })));
    if (!reference) return time(timings);
    // The first also wakes a GPU that has idled.
    const readings = await time([reference, reference, ...timings, reference, reference]);
    const ends = [readings.splice(0, 2), readings.splice(-2)].map((pair) =>
      Math.min(...pair.map((ns) => ns || Infinity)),
    );
    // A reference that was itself interrupted would make every reading too short, so both ends must show a slowing.
    const now = leastAgreeing(ends, this.stepNs) ?? Math.min(...ends, references.at(-1) ?? Infinity);
    if (now === Infinity) return readings.map(() => null);
    references.push(now);
    return readings.map((ns) => ns && (ns * references[0]!) / now);
  }

  /** A tile GPU may shade only the last of several opaque layers, and then repeats cost next to nothing. */
  private async *skipsRepeats(tile: Area, pixel: Area): Work<boolean> {
    const { repeats } = yield* this.calibrate('uniform', tile, pixel, { least: 16, blended: true });
    const both = (blended: boolean) =>
      [tile, pixel].map((scissor): Timing => ({ what: 'uniform', repeats, scissor, blended }));
    for (let trial = 0; trial < SKIP_TRIALS; trial++) {
      const [layered = 0, layeredIdle = 0, opaque = 0, opaqueIdle = 0] = yield* this.least([
        ...both(true),
        ...both(false),
      ]);
      const shaded = layered - layeredIdle;
      if (shaded < Math.max(this.enoughNs, layeredIdle) / 2 || opaque - opaqueIdle > shaded / 5) return false;
    }
    return true;
  }

  private async time(timings: readonly Timing[]): Promise<(number | null)[]> {
    const { seen } = this;
    const readings = await this.timeRun(timings);
    for (const ns of readings) {
      if (!ns) continue;
      seen.readings++;
      seen.divisor = commonDivisor(Math.round(ns), seen.divisor);
    }
    return readings;
  }

  /** Each timing's least of a few readings, as the timer gave them. */
  private async *least(timings: readonly Timing[]): Work<number[]> {
    const least = timings.map(() => Infinity);
    for (let tries = 0; tries < TRIES || least.includes(Infinity); tries++) {
      if (tries === 3 * TRIES) throw new Refusal('This GPU’s timer disowns its readings.');
      (await this.time(timings)).forEach((ns, at) => (least[at] = Math.min(least[at]!, ns ?? Infinity)));
      yield;
    }
    return least;
  }
}
