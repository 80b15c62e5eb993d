// What the scope, the tooltip and the tables must agree on: figures, numbering and colours.
import { expect, test } from 'vitest';
import { numberDraws, numberPasses, typicalTime } from '../../dashboard/client/describe';
import { labelFrom, layOut } from '../../dashboard/timeline/layout';
import { PROGRAM_COLOURS, programSlot } from '../../dashboard/timeline/theme';
import { draws, fc, frame, pass } from './frames';

test("with smoothing, the typical time is the block's figure", () => {
  const gpu_ms = { now: 95.5, typical: 88.5, smoothed: 123, longest: 195 };
  const { blocks } = layOut(frame([pass('a', { gpu_ms })]), {
    axis: 'gpu',
    smoothed: true,
    folded: new Set(),
  });
  expect([blocks[0].figure, typicalTime(gpu_ms, 3), typicalTime(gpu_ms, 0)]).toEqual([123, 123, 88.5]);
});

test("a live block keeps its newest size, and takes its label from the tables' frame", () => {
  const newest = frame([pass('a', { gpu: 6.6 }), pass('new', { gpu: 2 })]);
  const layout = layOut(newest, { axis: 'gpu', smoothed: true, folded: new Set() });
  labelFrom(layout, frame([pass('gone'), pass('a', { gpu: 6.4 })]));
  expect(layout.blocks.flatMap(({ size, figure }) => [size, figure])).toEqual([6.6, 6.4, 2, 2]);
});

test('mipmap work has no number among the passes, and a clear none among the draws', () => {
  const kinds = ['render', 'mipmaps', 'blit', 'render'];
  expect(numberPasses(kinds.map((kind) => ({ kind })))).toEqual([1, null, 2, 3]);
  expect(numberDraws(draws(['clear', 3, 3, 'clear', 3]))).toEqual({
    numbers: [1, 1, 2, 2, 3],
    totals: [3, 2],
  });
});

test('any eight programs numbered in a row have eight colours, in whatever order they are met', () => {
  fc.assert(
    fc.property(fc.string(), fc.nat(1e6), (stem, first) => {
      const names = Array.from({ length: PROGRAM_COLOURS }, (_, step) => `${stem} ${first + step}`);
      expect(names.map(programSlot).sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
    }),
  );
});

test("a program's colour is the top three bits of its name's FNV-1a hash", () => {
  // The published hashes are e40c292c and bf9cf968.
  expect(['foobar', 'a', 'foobar'].map(programSlot)).toEqual([5, 7, 5]);
});
