// Paints the time plot. Each line follows the longest frame of each bucket, so no spike is averaged away.
import type { Interval } from '../client/address';
import { formatClock, formatMs, plural } from '../client/format';
import type { Plot, PlotSeries, SensorSeries } from '../client/types';
import { bucketInterval, bucketsIn, unbrokenRuns, worstOf, type CaptureMark } from './plot-reading';
import { SENSOR_ROW_PX, sensorRows } from './sensor-rows';
import type { Surface } from './surface';
import { clockStep, decimalsFor, ticks } from './ticks';
import { clamp, lengthOf } from './viewport';

const TOP_PX = 14;
export const FLAG_BOTTOM_PX = TOP_PX + 16;
const RULER_PX = 18;
const TICK_SPACING_PX = 80;

export function plotPixels(width: number): { left: number; width: number } {
  return { left: 56, width: Math.max(1, width - 56 - 12) };
}

export interface PlotPicture {
  plot: Plot;
  view: Interval;
  /** The milliseconds at the top. */
  ceiling: number;
  range: Interval | null;
  /** The time of the frame that the scope has open. */
  cursor: Interval | null;
  captures: CaptureMark[];
  notesAtMs: number[];
  hoveredBucket: number | null;
  /** Those of the device's sensors that get a row beneath the times. */
  sensors: SensorSeries['kind'][];
}

interface Space {
  x(atMs: number): number;
  y(ms: number): number;
  left: number;
  right: number;
  bottom: number;
  /** Of the device's rows, where the ruler begins. */
  floor: number;
  ceilingMs: number;
}

/** Traces steps: a frame is as wide as it is long, so a stall shows as a block and not as a slope. */
function traceRun(plot: Plot, run: number[], values: (number | null)[], space: Space): Path2D {
  const path = new Path2D();
  let left = space.x(bucketInterval(plot, run[0]!).from);
  for (const bucket of run) {
    const [right, y] = [space.x(plot.at_ms[bucket]!), space.y(values[bucket] ?? 0)];
    if (right - left > 4 || run.length === 1) {
      path.lineTo(Math.min(left, right - 1), y);
      path.lineTo(right, y);
    } else path.lineTo((left + right) / 2, y);
    left = right;
  }
  return path;
}

function paintSeries(surface: Surface, plot: Plot, buckets: number[], space: Space): void {
  const { context, theme } = surface;
  const fill = (values: (number | null)[], alpha: number) => {
    context.globalAlpha = alpha;
    context.fillStyle = theme.frame;
    for (const run of unbrokenRuns(plot, buckets, values)) {
      const area = traceRun(plot, run, values, space);
      area.lineTo(space.x(plot.at_ms[run.at(-1)!]!), space.bottom);
      area.lineTo(space.x(bucketInterval(plot, run[0]!).from), space.bottom);
      context.fill(area);
    }
    context.globalAlpha = 1;
  };
  const stroke = ({ max }: PlotSeries, colour: string, width: number, dash: number[] = []) => {
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.setLineDash(dash);
    for (const run of unbrokenRuns(plot, buckets, max)) context.stroke(traceRun(plot, run, max, space));
  };
  // Where a bucket has many frames, the stronger shade shows the usual one beneath the longest.
  fill(plot.frame_ms.max, 0.08);
  fill(plot.frame_ms.mean, 0.14);
  context.lineJoin = 'round';
  stroke(plot.frame_ms, theme.frame, 1);
  stroke(plot.gpu_ms, theme.gpu, 1.25);
  stroke(plot.cpu_ms, theme.cpu, 1, [3, 1.5]);
  context.setLineDash([]);
}

function paintGaps(surface: Surface, plot: Plot, space: Space): void {
  const { theme } = surface;
  const height = space.bottom - TOP_PX;
  for (const gap of plot.gaps) {
    const left = space.x(gap.begin_at_ms);
    const width = Math.max(2, space.x(gap.end_at_ms) - left);
    surface.fill(surface.texture('hatch', theme.error), left, TOP_PX, width, height, 0.3);
    surface.fill(theme.error, left, space.bottom - 2, width, 2);
    const label = `${plural(gap.frames, 'frame')} lost`;
    const labelWidth = surface.measure(label);
    if (labelWidth + 16 > width) continue;
    const [x, y] = [left + (width - labelWidth) / 2, TOP_PX + height / 2];
    surface.fill(theme.surface, x - 4, y - 8, labelWidth + 8, 16);
    surface.write(label, x, y, theme.text);
  }
}

/** A quiet band, unlike that of lost frames: nothing went wrong. */
function paintInterruptions(surface: Surface, plot: Plot, space: Space): void {
  const { theme } = surface;
  for (const { begin_at_ms, end_at_ms } of plot.interrupted) {
    const left = space.x(begin_at_ms);
    const width = Math.max(2, space.x(end_at_ms) - left);
    surface.fill(surface.texture('hatch', theme.muted), left, TOP_PX, width, space.floor - TOP_PX, 0.3);
    const labelWidth = surface.measure('Interrupted');
    if (labelWidth + 16 > width) continue;
    const [x, y] = [left + (width - labelWidth) / 2, (TOP_PX + space.bottom) / 2];
    surface.fill(theme.surface, x - 4, y - 8, labelWidth + 8, 16);
    surface.write('Interrupted', x, y, theme.muted);
  }
}

/** Each line follows the worst reading of its bucket, and is dotted over where that means throttling. */
function paintSensor(
  surface: Surface,
  plot: Plot,
  buckets: number[],
  series: SensorSeries,
  row: Space,
): void {
  const { context, theme } = surface;
  const { kind, min, max, throttled } = series;
  const values = ['thermal_state', 'temperature', 'power'].includes(kind) ? max : min;
  const held = values.map((value, bucket) => (throttled[bucket] ? value : null));
  for (const run of unbrokenRuns(plot, buckets, held)) {
    const left = row.x(bucketInterval(plot, run[0]!).from);
    const width = Math.max(1, row.x(plot.at_ms[run.at(-1)!]!) - left);
    surface.fill(
      surface.texture('dots', theme.trouble),
      left,
      row.bottom - SENSOR_ROW_PX + 1,
      width,
      SENSOR_ROW_PX - 1,
      0.4,
    );
  }
  context.strokeStyle = kind.startsWith('cpu') ? theme.cpu : kind.startsWith('gpu') ? theme.gpu : theme.frame;
  context.lineWidth = 1;
  for (const run of unbrokenRuns(plot, buckets, values)) context.stroke(traceRun(plot, run, values, row));
}

function paintSensors(
  surface: Surface,
  { plot, sensors }: PlotPicture,
  buckets: number[],
  space: Space,
): void {
  const { theme } = surface;
  const { left, right } = space;
  for (const [index, { title, series, scale, range }] of sensorRows(sensors, plot, buckets).entries()) {
    const bottom = space.bottom + (index + 1) * SENSOR_ROW_PX;
    const y = (value: number) =>
      bottom - 2.5 - ((value - scale[0]) / (scale[1] - scale[0])) * (SENSOR_ROW_PX - 6);
    const middle = bottom - SENSOR_ROW_PX / 2;
    surface.fill(theme.border, left, bottom, right - left, 1);
    surface.write(title, left - 6 - surface.measure(title), middle, theme.muted);
    surface.clipped(left, 0, right - left, bottom, () => {
      for (const each of series) paintSensor(surface, plot, buckets, each, { ...space, y, bottom });
    });
    surface.fill(theme.surface, left + 2, middle - 6, surface.measure(range) + 6, 12, 0.85);
    surface.write(range, left + 5, middle, theme.text);
  }
}

/** Marks each frame that is too long for the scale, and labels the longest that have room. */
function paintOverruns(surface: Surface, plot: Plot, buckets: number[], space: Space): void {
  const { context, theme } = surface;
  const overruns = buckets
    .map((bucket) => {
      const { from, to } = bucketInterval(plot, bucket);
      return {
        x: clamp(space.x((from + to) / 2), space.left + 4, space.right),
        ms: worstOf(plot, bucket).ms,
      };
    })
    .filter(({ ms }) => ms > space.ceilingMs)
    .sort((a, b) => b.ms - a.ms);
  const taken: Interval[] = overruns.map(({ x }) => ({ from: x - 4, to: x + 4 }));
  for (const [rank, { x, ms }] of overruns.entries()) {
    context.fillStyle = theme.trouble;
    context.fill(new Path2D(`M${x} ${TOP_PX - 10}l4 7h-8Z`));
    const width = surface.measure(formatMs(ms));
    const sides = [x + 7, x - 7 - width].filter((left) => left >= space.left && left + width <= space.right);
    const free = sides.find((left) => taken.every(({ from, to }) => left >= to || left + width <= from));
    const left = free ?? (rank === 0 ? sides[0] : undefined);
    if (left === undefined) continue;
    taken.push({ from: left - 8, to: left + width + 8 });
    surface.write(formatMs(ms), left, TOP_PX - 6, theme.trouble);
  }
}

/** A dotted band over frames that taking pictures slowed, and a flag with a camera's lens for each capture. */
function paintCaptures(surface: Surface, plot: Plot, captures: CaptureMark[], space: Space): void {
  const { context, theme } = surface;
  const height = space.bottom - TOP_PX;
  for (const { begin_at_ms, end_at_ms } of plot.captured) {
    const left = space.x(begin_at_ms);
    surface.fill(
      surface.texture('dots', theme.accent),
      left,
      TOP_PX,
      Math.max(1, space.x(end_at_ms) - left),
      height,
      0.25,
    );
  }
  for (const { atMs } of captures) {
    const x = Math.round(space.x(atMs));
    surface.fill(theme.accent, x, TOP_PX, 1, height);
    context.fill(new Path2D(`M${x - 7} ${TOP_PX + 2}h3l1.5 -2h6l1.5 2h3v10h-15Z`));
    context.fillStyle = theme.surface;
    context.fill(new Path2D(`M${x + 0.5} ${TOP_PX + 3.7}a3 3 0 1 0 0.01 0`));
  }
}

function paintRulers(surface: Surface, view: Interval, space: Space): void {
  const { theme } = surface;
  const { left, right, floor, ceilingMs } = space;
  for (const ms of [0, ceilingMs / 2, ceilingMs]) {
    const label = ms ? formatMs(ms).replace(/\.0+ /, ' ') : '0';
    surface.fill(ms ? theme.grid : theme.border, left, Math.round(space.y(ms)), right - left, 1);
    // The first of the device's rows has its title there.
    if (!ms && floor > space.bottom) continue;
    surface.write(label, left - 6 - surface.measure(label), space.y(ms), theme.muted);
  }
  const step = clockStep((lengthOf(view) * TICK_SPACING_PX) / (right - left));
  for (const atMs of ticks(view, step)) {
    const [x, label] = [Math.round(space.x(atMs)), formatClock(atMs, decimalsFor(step / 1000))];
    surface.fill(theme.grid, x, TOP_PX, 1, floor - TOP_PX + 4);
    if (x + surface.measure(label) / 2 < surface.width) {
      surface.write(label, x - surface.measure(label) / 2, floor + 11, theme.muted);
    }
  }
}

export function paintPlot(surface: Surface, picture: PlotPicture): void {
  const { plot, view: target, ceiling, range, cursor, captures, notesAtMs, hoveredBucket } = picture;
  const { context, motion, theme } = surface;
  const { left, width } = plotPixels(surface.width);
  const floor = surface.height - RULER_PX;
  const bottom = floor - picture.sensors.length * SENSOR_ROW_PX;
  const nearMs = lengthOf(target) / width / 2;
  const view = { from: motion.ease('from', target.from, nearMs), to: motion.ease('to', target.to, nearMs) };
  const buckets = bucketsIn(plot, view);
  const ceilingMs = motion.ease('ceiling', ceiling, ceiling / 100);
  const space: Space = {
    x: (atMs) => left + clamp((atMs - view.from) / lengthOf(view), -0.1, 1.1) * width,
    y: (ms) => bottom - Math.min(ms / ceilingMs, 1) * (bottom - TOP_PX),
    left,
    right: left + width,
    bottom,
    floor,
    ceilingMs,
  };
  const column = (interval: Interval, colour: string, alpha: number, edges: boolean) => {
    const from = Math.round(space.x(interval.from));
    const across = Math.max(2, Math.round(space.x(interval.to)) - from);
    surface.fill(colour, from, TOP_PX, across, floor - TOP_PX, alpha);
    if (edges) for (const x of [from, from + across - 1]) surface.fill(colour, x, TOP_PX, 1, floor - TOP_PX);
  };

  surface.setFont(10);
  paintRulers(surface, view, space);
  paintSensors(surface, picture, buckets, space);
  surface.clipped(left, 0, width + 4, floor + 1, () => {
    if (range) column(range, theme.accent, 0.16, true);
    paintSeries(surface, plot, buckets, space);
    paintGaps(surface, plot, space);
    paintInterruptions(surface, plot, space);
    paintOverruns(surface, plot, buckets, space);
    for (const atMs of notesAtMs) {
      const x = Math.round(space.x(atMs));
      surface.fill(theme.good, x, TOP_PX + 8, 1, bottom - TOP_PX - 8, 0.6);
      context.fillStyle = theme.good;
      context.fill(new Path2D(`M${x - 5} ${TOP_PX}h11v8h-3l-2.5 4l-2.5 -4h-3Z`));
    }
    paintCaptures(surface, plot, captures, space);
    for (const { at_ms, severity } of plot.events) {
      context.fillStyle = { note: theme.text, warning: theme.trouble, error: theme.error }[severity];
      context.fill(new Path2D(`M${space.x(at_ms)} ${bottom - 8}l4 4l-4 4l-4 -4Z`));
    }
    if (hoveredBucket !== null) column(bucketInterval(plot, hoveredBucket), theme.text, 0.3, false);
    if (cursor) column(cursor, theme.text, 0.2, true);
  });
}
