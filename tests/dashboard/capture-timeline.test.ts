// Where a capture's passes and draws lie, what its lanes hold, and where captures lie on the time plot.
import { expect, test } from 'vitest';
import { axisOnView, freezeFrame, laneAt, layOutCapture } from '../../dashboard/timeline/capture-lanes';
import { cellIn, cellOf, drawNear, tilesIn } from '../../dashboard/timeline/capture-ticks';
import { placeCaptures } from '../../dashboard/timeline/plot-reading';
import { HISTORY, smallCapture } from './capture-frame';

const model = smallCapture();
const frame = freezeFrame(model);
const blocksOn = (axis) => layOutCapture(model, frame, axis).blocks;

test('lanes come in the order they are first written, with the screen last', () => {
  expect(frame.lanes.map(({ name }) => name)).toEqual(['HDR colour', 'Map', 'No known target', 'screen']);
});

test('passes lie end to end along GPU time, and one with no time has no size, not a size of zero', () => {
  expect(blocksOn('gpu').map(({ from, size }) => [from, size])).toEqual([
    [0, 4],
    [4, null],
    [4, 1],
    [5, 2],
  ]);
});

test('along CPU time a pass of unknown start keeps its place in the order', () => {
  expect(blocksOn('cpu').map(({ from }) => from)).toEqual([0, 2, 3, 4]);
});

test('an axis with no times gives way to pipeline order', () => {
  const noGpu = freezeFrame(smallCapture(HISTORY.map((pass) => ({ ...pass, gpu_ns: -1 }))));
  expect(['gpu', 'cpu'].map((axis) => axisOnView(noGpu, axis))).toEqual(['order', 'cpu']);
  expect(axisOnView(freezeFrame(smallCapture([])), 'cpu')).toBe('order');
});

test('only pipeline order dims a pass that nothing reads', () => {
  expect(blocksOn('order').map(({ unread }) => unread)).toEqual([false, true, false, false]);
  expect(blocksOn('gpu').some(({ unread }) => unread)).toBe(false);
});

test('a lane holds what it began with, then what its pass has drawn so far, then that result', () => {
  expect(laneAt(model, '10', 1)).toMatchObject({ picture: 6, draw: 6, unwritten: true });
  expect(laneAt(model, '20', 1)).toMatchObject({ picture: 3, draw: 1, unwritten: false });
  expect(laneAt(model, '20', 6)).toMatchObject({ picture: 2, draw: 3, unwritten: false });
  expect(laneAt(model, 'none', 5)).toBeNull();
});

test('every draw can be scrubbed to, even that of an untimed pass lying over the next', () => {
  const edges = [
    [0, 400],
    [400, 407],
    [400, 500],
    [500, 700],
  ];
  const scene = {
    blocks: edges.map(([left, right], pass) => ({ left, right, block: blocksOn('gpu')[pass] })),
  };
  for (const draw of model.frame.draws.keys()) {
    const { from, to } = cellOf(model, scene, draw);
    expect(drawNear(model, scene, (from + to) / 2)).toBe(draw);
  }
  expect([-50, 900].map((x) => drawNear(model, scene, x))).toEqual([0, 7]);
});

test('along time a clear is a sliver and draws go by size, and in pipeline order all are alike', () => {
  const widths = (axis) =>
    [0, 1, 2]
      .map((draw) => cellIn(model, { block: blocksOn(axis)[0], left: 0, right: 400 }, draw))
      .map(({ from, to }) => to - from);
  const [clear, rock, fourRocks] = widths('gpu');
  expect(clear).toBeLessThan(20);
  expect(fourRocks).toBeCloseTo(4 * rock);
  expect(widths('order')).toEqual([100, 100, 100]);
});

test("each picture on a lane ends where its draw does, and leaves room for the pass's name", () => {
  const ends = (right, width) =>
    tilesIn(model, { block: blocksOn('order')[0], left: 0, right }, width, 2000).map((tile) => [
      tile.draw,
      tile.right + 1,
    ]);
  expect(ends(800, 40)).toEqual([
    [3, 800],
    [2, 600],
    [1, 400],
    [0, 200],
  ]);
  expect(ends(600, 160)).toEqual([
    [3, 600],
    [1, 300],
  ]);
  expect(ends(100, 40)).toEqual([[3, 100]]);
});

test('a capture is marked at its frame, more exactly when the plot is zoomed to it', () => {
  const run = (first_frame, frames, begin_at_ms, end_at_ms) => ({
    first_frame,
    frames,
    begin_at_ms,
    end_at_ms,
  });
  const whole = { captured: [run(10, 2, 100, 300), run(90, 1, 900, 920)] };
  const captures = [
    { id: 'a', frame: 14 },
    { id: 'b', frame: 90 },
    { id: 'lost', frame: 2 },
  ];
  const places = (detail) => placeCaptures(captures, whole, detail).map(({ atMs }) => atMs);
  expect(places(null)).toEqual([200, 910]);
  expect(places({ captured: [run(10, 1, 100, 120), run(14, 1, 280, 300)] })).toEqual([290, 910]);
});
