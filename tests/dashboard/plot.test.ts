// The time plot hides no spike and joins no line across a gap.
import { expect, test } from 'vitest';
import {
  bucketNear,
  bucketsIn,
  plotCeiling,
  unbrokenRuns,
  worstOf,
} from '../../dashboard/timeline/plot-reading';
import { sensorKinds, sensorRows } from '../../dashboard/timeline/sensor-rows';

/** One frame in each bucket, back to back. */
function plot(lengths, rest = {}) {
  let end = 0;
  const series = (values) => ({
    min: values,
    mean: values,
    max: values,
    max_frame: values.map((_, index) => index + 1),
  });
  const unknown = series(lengths.map(() => null));
  const at_ms = lengths.map((ms) => (end += ms));
  return {
    at_ms,
    frames: lengths.map(() => 1),
    frame_ms: series(lengths),
    cpu_ms: unknown,
    gpu_ms: unknown,
    gaps: [],
    interrupted: [],
    ...rest,
  };
}
const steady = (spike) => plot([...Array(50).fill(10), spike, ...Array(49).fill(10)]);
const all = (shown) => [...shown.at_ms.keys()];

test('a click beside a spike opens the spike', () => {
  const shown = steady(40);
  expect(worstOf(shown, bucketNear(shown, 485, 20))).toEqual({ ms: 40, frame: 51 });
  expect(bucketNear(shown, 5000, 20)).toBeNull();
});

test('a modest spike is drawn to scale, and a huge one does not flatten the rest', () => {
  expect(plotCeiling(steady(25), all(steady(25)))).toBeCloseTo(33.33, 1);
  expect(plotCeiling(steady(5000), all(steady(5000)))).toBeCloseTo(16.67, 1);
});

test('a slow scene is drawn to scale however many fast frames follow, but a lone stall is not', () => {
  const shown = plot([2000, ...Array(15).fill(320), ...Array(600).fill(20)]);
  expect(plotCeiling(shown, all(shown))).toBe(500);
});

test('as a plot grows through several scenes, its scale settles and holds still', () => {
  const lengths = [1077, 222, 175, 228, 313, 371, 356, 378, 338, 305, 289, 635];
  lengths.push(...Array(250).fill(25), 1167, ...Array(25).fill(130), ...Array(200).fill(15));
  let held = null;
  const ceilings = lengths.map((_, index) => {
    const shown = plot(lengths.slice(0, index + 1));
    return (held = plotCeiling(shown, all(shown), held));
  });
  expect(new Set(ceilings.slice(5)).size).toBe(1);
  expect(held).toBeGreaterThan(378);
  expect(held).toBeLessThanOrEqual(1000);
});

test('a held scale rises for a slower scene', () => {
  const shown = plot([...Array(500).fill(10), ...Array(10).fill(80)]);
  expect(plotCeiling(shown, all(shown), 1000 / 60)).toBe(100);
});

test('a long frame is on view even when it ends beyond the view', () => {
  expect(bucketsIn(steady(5000), { from: 1000, to: 2000 })).toEqual([50]);
});

test('lines break at an interruption', () => {
  const shown = plot([10, 10, 10], {
    at_ms: [10, 20, 5030],
    interrupted: [{ begin_at_ms: 20, end_at_ms: 5020 }],
  });
  expect(unbrokenRuns(shown, all(shown), shown.frame_ms.max)).toEqual([[0, 1], [2]]);
});

test("a row of the device's readings spans its sensors' known values on view", () => {
  const sensor = (kind, unit, values) => ({ kind, unit, min: values, max: values });
  const shown = plot([10, 10, 10], {
    sensors: [
      sensor('thermal_state', '', [0, 3, null]),
      sensor('cpu_clock', 'MHz', [1800, 600, null]),
      sensor('cpu_clock', 'MHz', [2400, null, null]),
      sensor('battery', '%', [80, 80, 79]),
      sensor('charging', '', [0, 0, 0]),
    ],
  });
  const rows = (buckets) => sensorRows(sensorKinds(shown), shown, buckets);
  expect(rows([0, 1])).toMatchObject([
    { title: 'Thermal', range: 'none to severe', scale: [0, 3] },
    { title: 'CPU clk', range: '600 to 2,400 MHz', scale: [0, 2400] },
    { title: 'Battery', range: '80%', scale: [75, 85] },
  ]);
  expect(rows([2]).map(({ range }) => range)).toEqual(['unknown', 'unknown', '79%']);
});

test('lines break at lost frames and at unknown readings', () => {
  const shown = plot([10, 10, 10, 10, 10], {
    at_ms: [10, 20, 130, 140, 150],
    gaps: [{ begin_at_ms: 20, end_at_ms: 120 }],
  });
  expect(unbrokenRuns(shown, all(shown), shown.frame_ms.max)).toEqual([
    [0, 1],
    [2, 3, 4],
  ]);
  expect(unbrokenRuns(shown, all(shown), [1, 1, 1, null, 1])).toEqual([[0, 1], [2], [4]]);
});
