// Paints one series across its builds: each build's figure and runs, the steps, and the breaks.
import { formatChange } from '../client/compare-describe';
import type { TrendPoint, TrendUnit } from '../client/compare-types';
import { formatMetric } from '../client/format';
import type { Interval } from '../client/parameters';
import { Chart, polyline, type ChartListener } from './compare-chart';
import type { Point } from './gestures';
import { decimalStep } from './ticks';
import { stretches, valueRange, valueTicks } from './trend-layout';
import { clamp, lengthOf } from './viewport';

const FEWEST_BUILDS = 1;
const FLAGS_PX = 24;
const RULER_PX = 22;
const LONGEST_NAME_PX = 110;
/** Among builds closer together than this, the pointer takes a step. */
const STEP_REACH_PX = 6;

export interface TrendContent {
  points: TrendPoint[];
  unit: TrendUnit;
  /** An index, or -1. */
  selected: number;
}

/** Build `n` has the axis from n to n + 1, and what is pointed at is that index. */
export class TrendChart extends Chart<TrendContent, number> {
  constructor(canvas: HTMLCanvasElement, listener: ChartListener<number>) {
    super(canvas, listener, FEWEST_BUILDS);
  }

  /** Pans as little as brings a build into view. */
  reveal(index: number): void {
    const { view } = this.viewport.state;
    const distance = Math.min(0, index - view.from) + Math.max(0, index + 1 - view.to);
    if (distance !== 0) this.viewport.panBy(distance / lengthOf(view));
  }

  protected get left(): number {
    return 68;
  }

  protected extent({ points }: TrendContent): [Interval] {
    return [{ from: 0, to: Math.max(1, points.length) }];
  }

  protected hitAt({ points }: TrendContent, { x }: Point): number | null {
    if (x < this.left) return null;
    const step = points.findIndex(
      (point, at) => point.step && Math.abs(this.xOf(at + 0.5) - x) <= STEP_REACH_PX,
    );
    const index = step >= 0 ? step : Math.floor(this.valueAt(x));
    return points[index] ? index : null;
  }

  protected paint({ points, unit, selected }: TrendContent, hovered: number | null): void {
    const { surface, left, scale } = this;
    const { context, theme, width, height } = surface;
    const bottom = height - RULER_PX;
    const [first, end] = [Math.max(0, Math.floor(this.view.from)), Math.ceil(this.view.to)];
    const shown = points.slice(first, end);
    const wanted = valueRange(shown);
    const ease = (name: keyof Interval) =>
      surface.motion.ease(`value ${name}`, wanted[name], lengthOf(wanted) / 500);
    const range = { from: ease('from'), to: ease('to') };
    const yOf = (value: number) => bottom - ((value - range.from) / lengthOf(range)) * (bottom - FLAGS_PX);
    const middle = (index: number) => this.xOf(index + 0.5);

    surface.setFont(10.5);
    if (shown.some(({ value }) => value !== null)) {
      for (const value of valueTicks(range, unit, (bottom - FLAGS_PX) / 30)) {
        const [y, label] = [Math.round(yOf(value)), formatMetric(value, unit)];
        surface.fill(theme.grid, left, y, this.right - left, 1);
        surface.write(label, left - 6 - surface.measure(label), y, theme.muted);
      }
    }
    surface.fill(theme.border, left, bottom, this.right - left, 1);

    surface.clipped(left, 0, width - left, height, () => {
      const column = (index: number, colour: string | CanvasPattern, alpha: number) => {
        const room = clamp(scale, 2, 40);
        surface.fill(colour, middle(index) - room / 2, FLAGS_PX, room, bottom - FLAGS_PX, alpha);
      };
      if (selected >= 0) column(selected, theme.accent, 0.2);
      if (hovered !== null) column(hovered, theme.text, 0.08);
      this.paintNames(shown, first, bottom);
      shown.forEach(({ value, runs }, at) => {
        if (value === null) column(first + at, surface.texture('hatch', theme.muted), 0.35);
        context.globalAlpha = 0.6;
        for (const run of runs) {
          if (run === null) continue;
          const y = clamp(yOf(run), FLAGS_PX, bottom);
          this.dot(middle(first + at), y, scale < 5 ? 1.25 : 2, theme.frame, y !== yOf(run));
        }
        context.globalAlpha = 1;
      });
      surface.clipped(left, FLAGS_PX, width, bottom - FLAGS_PX + 4, () => {
        for (const stretch of stretches(points)) {
          const line = stretch.map((index): [number, number] => [middle(index), yOf(points[index]!.value!)]);
          this.stroke(polyline(line), theme.accent, 1.5);
          if (scale >= 12 || line.length === 1) for (const [x, y] of line) this.dot(x, y, 3, theme.accent);
        }
      });
      this.paintMarks(shown, first, bottom, yOf);
    });
  }

  private paintNames(shown: TrendPoint[], first: number, bottom: number): void {
    const { surface } = this;
    const widths = shown.map(({ build }) => Math.min(LONGEST_NAME_PX, surface.measure(build)));
    const every = Math.max(1, decimalStep((Math.max(0, ...widths) + 16) / this.scale));
    shown.forEach(({ build }, at) => {
      const x = this.xOf(first + at + 0.5);
      const start = x - widths[at]! / 2;
      if ((first + at) % every !== 0 || start < this.left || start + widths[at]! > surface.width) return;
      surface.fill(surface.theme.border, Math.round(x), bottom, 1, 4);
      surface.write(build, start, bottom + 13, surface.theme.muted, LONGEST_NAME_PX);
    });
  }

  /** Steps have the first claim on the room for labels. */
  private paintMarks(
    shown: TrendPoint[],
    first: number,
    bottom: number,
    yOf: (value: number) => number,
  ): void {
    const { surface } = this;
    const { theme } = surface;
    const taken: Interval[] = [];
    const flag = (text: string, x: number, colour: string) => {
      const room = surface.measure(text);
      const from = clamp(x - room / 2, this.left, surface.width - room - 2);
      if (taken.some((other) => from < other.to + 8 && from + room + 8 > other.from)) return;
      taken.push({ from, to: from + room });
      surface.write(text, from, FLAGS_PX / 2, colour);
    };
    const upright = (x: number) => new Path2D(`M${Math.round(x) + 0.5} ${FLAGS_PX - 3}V${bottom}`);
    surface.setFont(11, 600);
    shown.forEach(({ step, value }, at) => {
      if (!step) return;
      const [x, up] = [this.xOf(first + at + 0.5), step.after > step.before];
      const [colour, tip] = up ? [theme.error, -7] : [theme.good, 7];
      this.stroke(upright(x), colour);
      surface.context.fillStyle = colour;
      surface.context.fill(new Path2D(`M${x + 0.5} ${yOf(value ?? step.after) + tip}l7 ${-1.7 * tip}h-14Z`));
      flag(`${up ? '▲' : '▼'} ${step.change === null ? 'from zero' : formatChange(step.change)}`, x, colour);
    });
    shown.forEach((point, at) => {
      if (!point.break) return;
      this.stroke(upright(this.xOf(first + at)), theme.trouble, 1.5, [3, 4]);
      flag('break', this.xOf(first + at), theme.trouble);
    });
  }
}
