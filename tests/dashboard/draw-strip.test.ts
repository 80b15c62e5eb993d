// Draws share their pass's width by size, and any number of them is painted in few slices.
import { expect, test } from 'vitest';
import { drawEdges, sliceDraws } from '../../dashboard/timeline/draw-strip';
import { between, draws, fc } from './frames';

test('draws are sized by vertices times instances', () => {
  expect([...drawEdges(draws([100, [30, 10]]))]).toEqual([0, 0.25, 1]);
});

test('a draw of unknown size is as wide as the mean of the others, not zero', () => {
  expect([...drawEdges(draws([10, null, 30, null]))]).toEqual([0, 0.125, 0.375, 0.75, 1]);
  expect([...drawEdges(draws([null, null]))]).toEqual([0, 0.5, 1]);
});

test('a clear is narrow beside draws, and fills a pass that has nothing else', () => {
  const [, clearEnds] = drawEdges(draws(['clear', 1e6]));
  expect(clearEnds).toBeGreaterThan(0.01);
  expect(clearEnds).toBeLessThan(0.1);
  expect([...drawEdges(draws(['clear']))]).toEqual([0, 1]);
});

test('10,000 draws take no more slices than there are pixels, and a big one among them keeps its own', () => {
  const sizes = Array(10_000).fill(36);
  sizes[5000] = 36_000;
  const slices = sliceDraws(draws(sizes), 0, 1000, 0, 1000);
  expect(slices.length).toBeLessThanOrEqual(500);
  expect(slices.filter(({ draw }) => draw === 5000)).toMatchObject([{ count: 1 }]);
});

test('zoomed in, only the draws on view are sliced, each by itself', () => {
  const slices = sliceDraws(draws(Array(10_000).fill(3)), -500_050, 499_950, 0, 1000);
  expect(slices.map(({ draw }) => draw)).toEqual(Array.from({ length: 11 }, (_, index) => 5000 + index));
});

test('slices cover the pass with no hole, and count every draw once', () => {
  const entry = fc.oneof(fc.nat(1e6), fc.constantFrom(null, 'clear'), fc.tuple(fc.nat(1e4), fc.nat(1e3)));
  fc.assert(
    fc.property(
      fc.array(entry, { minLength: 1, maxLength: 300, size: 'max' }),
      between(1, 3000),
      (entries, width) => {
        const slices = sliceDraws(draws(entries), 0, width, 0, Infinity);
        expect(slices.reduce((sum, { count }) => sum + count, 0)).toBe(entries.length);
        expect([0, ...slices.map(({ right }) => right)]).toEqual([...slices.map(({ left }) => left), width]);
      },
    ),
  );
});
