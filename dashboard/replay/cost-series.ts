// The readings of one draw, the user's or the uniform one, in the tiles of one grid.
import type { Grid } from '../client/cost-grid';
import type { Area, Timing } from './backend';
import { leastAgreeing, quantile, usualLeast, type Calibration, type Stopwatch } from './cost-stopwatch';

/** Past this many times a tile's own cost, the noise of what is taken off drowns it. */
const MOST_IDLE = 4;
/** Two disturbed readings can agree by chance, so a tile this far above its neighbours is read more often. */
const STANDS_OUT = 1.25;
const READINGS_IN_DOUBT = 4;

interface Tile {
  readings: number[];
  least: number;
  /** Undefined while no two agree. */
  agreed: number | undefined;
}

export class Series {
  /** The same repeats under a scissor of one pixel. Some drivers skip a draw whose scissor is empty. */
  readonly idleTiming: Timing;
  private readonly idles: number[] = [];
  private idleNs = 0;
  private readonly tiles = new Map<number, Tile>();

  constructor(
    private readonly watch: Stopwatch,
    private readonly grid: Grid,
    what: Timing['what'],
    private readonly calibration: Calibration,
    pixel: Area,
  ) {
    this.idleTiming = { what, repeats: calibration.repeats, scissor: pixel };
  }

  timing(tile: number): Timing {
    return { ...this.idleTiming, scissor: this.grid.area(tile) };
  }

  add(tile: number, ns: number): void {
    const readings = [...(this.tiles.get(tile)?.readings ?? []), ns];
    const agreed = leastAgreeing(readings, this.watch.stepNs);
    this.tiles.set(tile, { readings, least: Math.min(...readings), agreed });
  }

  addIdle(ns: number): void {
    this.idles.push(ns);
    this.idleNs = usualLeast(this.idles)!;
  }

  agrees(tile: number): boolean {
    return this.tiles.get(tile)?.agreed !== undefined;
  }

  /** Whether it needs no more readings. */
  isSettled(tile: number): boolean {
    const found = this.tiles.get(tile);
    if (!found || found.agreed !== found.least) return false;
    if (found.readings.length >= READINGS_IN_DOUBT) return true;
    const { columns } = this.grid;
    const around = [-columns, -1, 1, columns].flatMap((by) => this.nsPerPixel(tile + by) ?? []);
    return this.nsPerPixel(tile)! <= STANDS_OUT * (quantile(around, 0.4) ?? 0);
  }

  /** How long its next reading should take. */
  expectedNs(tile: number): number {
    return this.tiles.get(tile)?.least ?? this.calibration.ns;
  }

  /** What one run of the draw takes whatever its scissor. */
  get fixedNs(): number | undefined {
    const { overheadNs } = this.watch;
    return this.idles.length ? Math.max(0, this.idleNs - overheadNs) / this.calibration.repeats : undefined;
  }

  /** What one run takes in the tile besides that, for each of its pixels. */
  nsPerPixel(tile: number): number | undefined {
    const net = this.net(tile);
    return net && net / this.calibration.repeats / this.grid.pixels(tile);
  }

  /** What hides the cost of the mean tile, if anything does. */
  hiddenBy(): { steps: boolean; fixed: boolean; noise: boolean } {
    const tiles = [...this.tiles.keys()];
    const mean = tiles.reduce((sum, tile) => sum + (this.net(tile) ?? 0), 0) / Math.max(1, tiles.length);
    const scatter = (quantile(this.idles, 0.5) ?? 0) - (quantile(this.idles, 0.1) ?? 0) - this.watch.stepNs;
    const steps = this.watch.tooQuick(mean);
    const fixed = (this.fixedNs ?? 0) * this.calibration.repeats > MOST_IDLE * mean;
    const unsettled = [...this.tiles.values()].filter(({ agreed, least }) => agreed !== least).length;
    return { steps, fixed, noise: unsettled > tiles.length / 20 || (!fixed && scatter > mean / 4) };
  }

  /** Where no two readings agree, the least stands in. */
  private net(tile: number): number | undefined {
    const found = this.tiles.get(tile);
    return found && this.idles.length ? Math.max(0, (found.agreed ?? found.least) - this.idleNs) : undefined;
  }
}
