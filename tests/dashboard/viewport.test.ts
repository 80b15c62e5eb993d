// The one zoom-and-pan behaviour.
import { expect, test } from 'vitest';
import { Viewport } from '../../dashboard/timeline/viewport';
import { between, fc } from './frames';

function viewport(home = { from: 0, to: 100 }, bounds = home) {
  const made = new Viewport(0.01);
  made.setExtent(home, bounds);
  return made;
}

test('zooming in keeps the point under the pointer where it is', () => {
  fc.assert(
    fc.property(between(1, 1000), between(0, 1), (factor, anchor) => {
      const zoomed = viewport();
      zoomed.zoomBy(factor, anchor);
      const { from, to } = zoomed.state.view;
      expect(from + anchor * (to - from)).toBeCloseTo(anchor * 100, 6);
      expect(to - from).toBeCloseTo(100 / factor, 6);
    }),
  );
});

test('no run of zooms and pans leaves the bounds or passes the deepest zoom', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(between(0.01, 100), between(0, 1), between(-5, 5))), (moves) => {
      const moved = viewport();
      for (const [factor, anchor, pan] of moves) {
        moved.zoomBy(factor, anchor);
        moved.panBy(pan);
        const { from, to } = moved.state.view;
        expect(from).toBeGreaterThanOrEqual(0);
        expect(to).toBeLessThanOrEqual(100 + 1e-9);
        expect(to - from).toBeGreaterThan(0.00999);
      }
    }),
  );
});

test('a zoom stays put as the graph grows, and zooming right out follows the graph again', () => {
  const growing = viewport();
  growing.zoomBy(2);
  growing.setExtent({ from: 0, to: 200 });
  expect(growing.state.view).toEqual({ from: 25, to: 75 });
  growing.zoomBy(0.01);
  growing.setExtent({ from: 0, to: 300 });
  expect(growing.state).toMatchObject({ zoom: null, view: { from: 0, to: 300 } });
});

test('a frame that runs off the axis can be panned to', () => {
  const overrun = viewport({ from: 0, to: 8 }, { from: 0, to: 30 });
  overrun.panBy(10);
  expect(overrun.state.view).toEqual({ from: 22, to: 30 });
});

test("only the user's moves are reported for the URL, and a link's zoom survives data that comes later", () => {
  const linked = new Viewport(0.01);
  const reported = [];
  linked.moved.subscribe((zoom) => reported.push(zoom));
  linked.restore({ from: 40, to: 50 });
  linked.setExtent({ from: 0, to: 100 });
  linked.panBy(1);
  expect(reported).toEqual([{ from: 50, to: 60 }]);
});
