// Paints both sides' histograms, percentile curves and runs, one above the other on one time axis.
import { SIDES, type SideName } from '../client/compare-describe';
import type { TimeStats } from '../client/compare-types';
import type { Interval } from '../client/parameters';
import { Chart, polyline, type ChartListener } from './compare-chart';
import { histogram, padded } from './compare-layout';
import type { Point } from './gestures';
import { ticks } from './ticks';
import { lengthOf } from './viewport';

const DEEPEST_ZOOM_MS = 0.0001;
const BINS = 40;
const TITLE_PX = 20;
const RUN_ROW_PX = 18;
const RULER_PX = 20;
/** The view ends here until it is zoomed out, so that one hitch does not flatten the rest. */
const HOME_PERCENTILE = 97;

export type Distributions = Record<SideName, TimeStats | null>;

const known = (stats: TimeStats | null) => stats?.runs.filter((run) => run !== null) ?? [];

/** What is pointed at is a time in ms. */
export class DistributionChart extends Chart<Distributions, number> {
  constructor(canvas: HTMLCanvasElement, listener: ChartListener<number>) {
    super(canvas, listener, DEEPEST_ZOOM_MS);
  }

  protected get left(): number {
    return 46;
  }

  protected extent(content: Distributions): [Interval, Interval] {
    const reach = (last: number) => {
      const times = SIDES.flatMap((side) => [
        ...known(content[side]),
        ...(content[side]?.distribution?.slice(0, last + 1) ?? []),
      ]);
      return times.length ? padded(Math.min(...times), Math.max(...times), 0.06) : { from: 0, to: 1 };
    };
    return [reach(HOME_PERCENTILE), reach(100)];
  }

  protected hitAt(_: Distributions, { x }: Point): number | null {
    return x >= this.left && x <= this.right ? this.valueAt(x) : null;
  }

  protected paint(content: Distributions, pointedMs: number | null): void {
    const { surface, left } = this;
    const { theme, width, height } = surface;
    const runsTop = height - RULER_PX - 2 * RUN_ROW_PX;
    const half = Math.round((runsTop - TITLE_PX) / 2);
    const [bars, curves] = [
      { from: TITLE_PX, to: half },
      { from: half + TITLE_PX + 4, to: runsTop - TITLE_PX - 4 },
    ];
    const label = (text: string, y: number) =>
      surface.write(text, left - 6 - surface.measure(text), y, theme.muted);

    this.paintTimes(TITLE_PX, height - 4, height - RULER_PX / 2);
    const step = lengthOf(this.view) / BINS;
    const edges = ticks({ from: this.view.from - step, to: this.view.to + step }, step);
    const shares = SIDES.map(
      (side) => content[side]?.distribution && histogram(content[side].distribution, edges),
    );
    const tallest = Math.ceil(Math.max(0.01, ...shares.flatMap((own) => own ?? [])) * 100 - 1e-6) / 100;
    const along = (band: Interval, share: number) => band.to - share * lengthOf(band);

    label(`${Math.round(tallest * 100)}%`, bars.from + 4);
    surface.fill(theme.border, left, bars.to, this.right - left, 1);
    for (const percentile of [0, 50, 95]) {
      const y = Math.round(along(curves, percentile / 100));
      surface.fill(percentile ? theme.grid : theme.border, left, y, this.right - left, 1);
      if (percentile) label(`p${percentile}`, y);
    }
    SIDES.forEach((side, row) => {
      const [colour, dash] = side === 'base' ? [theme.frame, [4, 3]] : [theme.accent, []];
      const y = runsTop + (row + 0.5) * RUN_ROW_PX;
      label(side, y);
      surface.clipped(left, 0, this.right - left, height, () => {
        const steps = shares[row]?.flatMap((share, bin): [number, number][] => [
          [this.xOf(edges[bin]!), along(bars, share / tallest)],
          [this.xOf(edges[bin + 1]!), along(bars, share / tallest)],
        ]);
        if (steps) {
          surface.context.globalAlpha = 0.28;
          surface.context.fillStyle = colour;
          surface.context.fill(polyline([[0, bars.to], ...steps, [width + 50, bars.to]]));
          surface.context.globalAlpha = 1;
          // Empty bins have no outline, which would run over the other side's bars.
          surface.clipped(left, 0, width, bars.to - 1, () =>
            this.stroke(polyline(steps), colour, 1.25, dash),
          );
        }
        const percentiles = content[side]?.distribution ?? [];
        const curve = polyline(
          percentiles.map((ms, index) => [this.xOf(ms), along(curves, index / (percentiles.length - 1))]),
        );
        this.stroke(curve, colour, 1.75, dash);
        // Staggered, so that runs that agree can still be counted.
        known(content[side]).forEach((ms, run) =>
          this.dot(this.xOf(ms), y + [0, -4, 4][run % 3]!, 3, colour, side === 'base'),
        );
      });
    });
    if (pointedMs !== null)
      surface.fill(
        theme.text,
        Math.round(this.xOf(pointedMs)),
        TITLE_PX,
        1,
        height - TITLE_PX - RULER_PX,
        0.4,
      );

    surface.setFont(10.5, 600);
    for (const [title, bottom] of [
      ['Share of frames', bars.from],
      ['Percentiles', curves.from],
      ['Each run', runsTop + 2],
    ] as const) {
      surface.fill(theme.surface, left, bottom - TITLE_PX + 2, surface.measure(title) - left + 16, 15);
      surface.write(title, 12, bottom - TITLE_PX / 2, theme.muted);
    }
  }
}
