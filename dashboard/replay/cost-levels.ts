// Measures a draw's cost on finer and finer grids. docs/cost-map.md explains the method.
//
// The first grid is one tile: the whole draw, and the whole uniform draw. On each later one, every tile that the draw
// reaches is read in sweeps until two readings agree. The uniform draw's cost there, over its cost as a whole, is how
// much the GPU itself favours or slights that tile, and is divided out. A tile that has no reading yet shows the
// coarser grid's value.
import { Grid } from '../client/cost-grid';
import type { CostMap, Roughness } from '../client/cost-types';
import type { Size } from '../client/picture-texels';
import { Refusal, type Area, type Counts, type PassRun, type Timer } from './backend';
import { Series } from './cost-series';
import { quantile, Stopwatch, type Work } from './cost-stopwatch';

const GRIDS = [1, 4, 16, 32, 64];
const REFERENCE_GRID = 16;
const MOST_SWEEPS = 12;
/** The hottest tile's repeats stay within this, far below what makes a browser reset the GPU. */
const MOST_READING_NS = 100e6;
/** A batch is short, so that the clock is steady within it and leaving is quick. */
const BATCH = { ns: 80e6, enoughs: 24, timings: 96, repeats: 40_000 };
/** Against the median tile. More is taken for a wrong reading. */
const MOST_UNEVEN = 4;

export type Measured = Omit<CostMap, 'step' | 'gpu'>;

/** For each tile, how many of its pixels the draw reaches, and the first of them. */
function reachOf(grid: Grid, { width, height, values }: Counts): { pixels: number[]; first: Area[] } {
  const [pixels, first] = [new Array<number>(grid.length).fill(0), new Array<Area>(grid.length)];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (!values[y * width + x]) continue;
      const tile = grid.at({ x, y });
      if (pixels[tile]!++ === 0) first[tile] = { x, y, width: 1, height: 1 };
    }
  }
  return { pixels, first };
}

class Level {
  /** Those that the draw reaches. */
  readonly tiles: number[];
  readonly reach: ReturnType<typeof reachOf>;
  draw: Series | undefined;
  uniform: Series | undefined;
  /** From 0 to 1. */
  done = 0;
  /** As `update` left them: for each tile its cost, and the uniform draw's against its cost as a whole. */
  costs: (number | null)[] = [];
  private evenness: number[] = [];

  constructor(
    private readonly watch: Stopwatch,
    readonly grid: Grid,
    counts: Counts,
    private readonly coarser: Level | undefined,
  ) {
    this.reach = reachOf(grid, counts);
    this.tiles = this.reach.pixels.flatMap((pixels, tile) => (pixels ? [tile] : []));
  }

  get whole(): Level {
    return this.coarser?.whole ?? this;
  }

  async *measure(): Work<void> {
    const { watch, grid, reach } = this;
    // A reached pixel of a tile, at what the coarser grid says of it.
    const guess = (tile: number) => (this.coarser?.costs[this.above(tile)] ?? 0) * reach.pixels[tile]!;
    const byCost = [...this.tiles].sort((a, b) => guess(a) - guess(b));
    const typical = grid.area(byCost[byCost.length >> 1]!);
    const pixel = reach.first[byCost[0]!]!;
    const most = MOST_READING_NS / Math.max(1, guess(byCost.at(-1)!));
    const draw = new Series(
      watch,
      grid,
      'draw',
      yield* watch.calibrate('draw', typical, pixel, { most }),
      pixel,
    );
    const uniform = new Series(
      watch,
      grid,
      'uniform',
      yield* watch.calibrate('uniform', grid.area(0), pixel),
      pixel,
    );
    [this.draw, this.uniform] = [draw, uniform];

    let due = this.tiles.flatMap((tile) => [draw, uniform].map((series) => ({ series, tile })));
    for (let sweep = 0; sweep < MOST_SWEEPS && due.length; sweep++) {
      for (let at = 0; at < due.length;) {
        at += await this.readBatch([draw, uniform], due.slice(at, at + BATCH.timings));
        // Most tiles need two sweeps.
        const swept = sweep + at / due.length;
        this.done = swept < 2 ? 0.45 * swept : 0.9 + (0.1 * (swept - 2)) / (MOST_SWEEPS - 2);
        this.update(draw, uniform);
        yield;
      }
      // The way back, so that no tile is always early or late.
      due = due.filter(({ series, tile }) => !series.isSettled(tile)).reverse();
    }
    this.done = 1;
  }

  rough(): Roughness[] {
    const { steps, fixed, noise } = this.draw!.hiddenBy();
    const causes: [Roughness, boolean][] = [
      ['timer-steps', steps],
      ['vertex-cost', fixed],
      ['noise', noise],
      ['skipped-repeats', this.watch.blended],
    ];
    return causes.flatMap(([cause, holds]) => (holds ? [cause] : []));
  }

  /** The coarser grid's tile that has this one's first reached pixel. */
  private above(tile: number): number {
    return this.coarser?.grid.at(this.reach.first[tile]!) ?? 0;
  }

  /** Reads as many of them as make a batch, and says how many that was. */
  private async readBatch(all: Series[], due: { series: Series; tile: number }[]): Promise<number> {
    let ns = Math.max(BATCH.ns, BATCH.enoughs * this.watch.enoughNs);
    let { repeats } = BATCH;
    const batch = due.filter(({ series, tile }, at) => {
      ns -= series.expectedNs(tile);
      repeats -= series.idleTiming.repeats;
      return at < 4 || (ns >= 0 && repeats >= 0);
    });
    const readings = await this.watch.read([
      ...batch.map(({ series, tile }) => series.timing(tile)),
      ...all.map(({ idleTiming }) => idleTiming),
    ]);
    readings.forEach((reading, at) => {
      if (reading === null) return;
      if (batch[at]) batch[at].series.add(batch[at].tile, reading);
      else all[at - batch.length]!.addIdle(reading);
    });
    return batch.length;
  }

  private update(draw: Series, uniform: Series): void {
    const { coarser, tiles, grid } = this;
    const { steps, fixed } = uniform.hiddenBy();
    const whole = this.whole.uniform!.nsPerPixel(0);
    // Where the uniform draw is too quick to be read in these tiles, the coarser grid's readings of it serve.
    const legible = whole && !steps && !fixed;
    const own = tiles.map((tile) =>
      legible && uniform.agrees(tile) ? (uniform.nsPerPixel(tile) ?? 0) / whole : 0,
    );
    const median = quantile(own.filter(Boolean), 0.5);
    this.costs = new Array<number>(grid.length).fill(0);
    tiles.forEach((tile, at) => {
      const above = this.above(tile);
      // Tiles are no quicker than the whole. If they seem so, its long reading was interrupted.
      const even = median
        ? Math.max(median / MOST_UNEVEN, Math.min(median * MOST_UNEVEN, own[at] || median)) /
          Math.min(1, median)
        : (coarser?.evenness[above] ?? 1);
      this.evenness[tile] = even;
      const cost = draw.nsPerPixel(tile);
      // After the first sweep, a tile with no reading is one that the timer disowned.
      const standIn = this.done < 0.45 ? coarser?.costs[above] : null;
      this.costs[tile] = cost === undefined ? (standIn ?? null) : cost / even;
    });
  }
}

const rounded = (ns: number) => Number(ns.toPrecision(4));

/** One measurement of a draw. `work` takes it on, and `map` is what it has found so far. */
export class Measurement {
  readonly work: Work<void>;
  private readonly watch: Stopwatch;
  private readonly levels: Level[] = [];

  /** `counts` says which pixels the draw reaches. */
  constructor(
    time: PassRun['time'],
    private readonly timer: Timer,
    counts: Counts,
    across: number,
  ) {
    this.watch = new Stopwatch(time, timer);
    const size: Size = { width: counts.width, height: counts.height };
    for (const tiles of GRIDS.filter((tiles) => tiles <= across)) {
      const [grid, coarser] = [Grid.across(size, tiles), this.levels.at(-1)];
      if (grid.tile !== coarser?.grid.tile) this.levels.push(new Level(this.watch, grid, counts, coarser));
    }
    if (!this.levels[0]!.tiles.length)
      throw new Refusal('It reaches no pixel, so only its vertices take time.');
    this.work = this.measure(Grid.across(size, REFERENCE_GRID), counts);
  }

  /** From 0 to 1. */
  get done(): number {
    // Calibrating costs about what a few tiles do.
    const weigh = (share: (level: Level) => number) =>
      this.levels.reduce((sum, level) => sum + share(level) * (level.tiles.length + 4), 0);
    return weigh(({ done }) => done) / weigh(() => 1);
  }

  /** Null until the first readings are in. */
  get map(): Measured | null {
    const level = this.levels.findLast(({ costs }) => costs.length);
    if (!level) return null;
    const { grid, costs, whole } = level;
    const { scale } = this.watch;
    const scaled = (ns: number | null | undefined) => (ns == null ? null : rounded(ns * scale));
    const [shading, fixed] = [whole.draw!.nsPerPixel(0), whole.draw!.fixedNs];
    // While a grid's readings are still coming, few of them agree.
    const rough = level.rough().filter((cause) => cause !== 'noise' || level.done === 1);
    return {
      timer: this.timer.kind,
      ...grid.size,
      tile: grid.tile,
      ns_per_pixel: costs.map(scaled),
      draw_ns: scaled(shading === undefined ? null : shading * whole.grid.pixels(0) + fixed!),
      vertex_ns: scaled(level.draw!.fixedNs),
      rough,
    };
  }

  private async *measure(grid: Grid, counts: Counts): Work<void> {
    const { pixels, first } = reachOf(grid, counts);
    const fullest = pixels.indexOf(Math.max(...pixels));
    yield* this.watch.start(grid.area(fullest), first[fullest]!);
    for (const level of this.levels) yield* level.measure();
  }
}
