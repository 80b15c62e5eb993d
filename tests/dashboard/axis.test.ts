// The scope's axis holds still, and marks what runs off it.
import { expect, test } from 'vitest';
import { roundSpan, settleAxis, startAxis, stepAxis } from '../../dashboard/timeline/axis';
import { trackSpike } from '../../dashboard/timeline/spikes';
import { clockStep, decimalStep, ticks } from '../../dashboard/timeline/ticks';
import { between, fc, frame, timed } from './frames';

/** The span after each of the frames, which come every 100 ms. */
function spans(first, lengths) {
  let axis = startAxis(first);
  return lengths.map((ms, index) => (axis = stepAxis(axis, ms, index * 100)).spanMs);
}
const repeat = (ms, count) => Array(count).fill(ms);

test.each([
  [0.07, 0.1],
  [0.3, 0.5],
  [7.9, 8],
  [8.1, 16.667],
  [17, 33.333],
  [900, 1000],
  [2500, 4000],
])('%f ms gets a span of %f ms', (ms, span) => expect(roundSpan(ms)).toBeCloseTo(span, 2));

test('a span holds its frame and is never more than two and a half times as long', () => {
  fc.assert(fc.property(between(0.01, 1e8), (ms) => roundSpan(ms) >= ms && roundSpan(ms) <= 2.5 * ms));
});

test('the axis steps up on the third long frame in a row, straight to a span that holds them', () => {
  expect(spans(6, [6, 90, 90, 90, 90])).toEqual([8, 8, 8, 100, 100]);
});

test('the axis steps down only after two calm seconds', () => {
  const seen = spans(90, repeat(3, 25));
  expect(seen.slice(0, 20)).toEqual(repeat(100, 20));
  expect(seen.slice(20)).toEqual(repeat(4, 5));
});

test('lone spikes neither raise the axis nor keep it from stepping down', () => {
  fc.assert(
    fc.property(fc.array(between(8, 1e4), { minLength: 10 }), (spikes) => {
      const lengths = spikes.flatMap((spike) => [6, 6, spike]);
      expect(new Set(spans(6, lengths))).toEqual(new Set([8]));
      expect(spans(90, lengths).at(-1)).toBe(8);
    }),
  );
});

test('frames that hover around a span never make the axis flap', () => {
  fc.assert(
    fc.property(fc.array(between(7.2, 8.8), { minLength: 100, maxLength: 200 }), (lengths) => {
      const seen = spans(7.5, lengths);
      expect(seen).toEqual([...seen].sort((a, b) => a - b));
    }),
  );
});

test('stepping through stored frames keeps the axis until one does not suit it', () => {
  const axis = startAxis(7);
  expect([3.5, 9, 1].map((ms) => settleAxis(axis, ms).spanMs)).toEqual([8, 1000 / 60, 1]);
});

test('a spike is marked for three seconds, even one in a frame that was skipped', () => {
  const at = (number, begin_at_ms, ms) => frame([], { number, begin_at_ms, gpu_ms: timed(ms) });
  const skipped = { frames: 3, longest_gpu: { frame: 8, ms: 40 }, longest_cpu: null };
  expect(trackSpike(null, at(10, 0, 7), null, 'gpu', 8)).toBeNull();
  expect(trackSpike(null, at(10, 0, 7), skipped, 'cpu', 8)).toBeNull();
  const spike = trackSpike(null, at(10, 0, 7), skipped, 'gpu', 8);
  expect(spike).toMatchObject({ frame: 8, ms: 40 });
  expect(trackSpike(spike, at(11, 2900, 20), null, 'gpu', 8)).toMatchObject({ frame: 8 });
  expect(trackSpike(spike, at(11, 100, 60), null, 'gpu', 8)).toMatchObject({ frame: 11, ms: 60 });
  expect(trackSpike(spike, at(11, 3100, 7), null, 'gpu', 8)).toBeNull();
  expect(trackSpike(spike, at(11, 100, 7), null, 'gpu', 50)).toBeNull();
});

test('ruler marks are round, in decimals or on a clock', () => {
  expect(ticks({ from: -1, to: 17 }, decimalStep(3))).toEqual([0, 5, 10, 15]);
  expect([40, 11_000, 70_000, 5e6].map(clockStep)).toEqual([50, 15_000, 120_000, 7_200_000]);
});
