// Passes are placed along each axis, fold into their groups, and are found again under the pointer.
import { describe, expect, test } from 'vitest';
import { findGroups, foldableKeys, groupKey } from '../../dashboard/timeline/folding';
import { layOut } from '../../dashboard/timeline/layout';
import { Motion } from '../../dashboard/timeline/motion';
import { buildScene, hiddenLanes, hitTest } from '../../dashboard/timeline/scope-scene';
import { between, draws, fc, frame, pass, timed } from './frames';

const lay = (shown, { axis = 'gpu', smoothed = true, folded = [] } = {}) =>
  layOut(shown, { axis, smoothed, folded: new Set(folded) });
const places = (layout) => layout.blocks.map(({ from, to }) => [from, to]);

describe('placing', () => {
  test('smoothed GPU times lie end to end, and raw timestamps where they were, overlaps and all', () => {
    const shown = frame([pass('a', { gpu: 2, gpu_offset_ms: 0 }), pass('b', { gpu: 3, gpu_offset_ms: 1.5 })]);
    expect(places(lay(shown))).toEqual([
      [0, 2],
      [2, 5],
    ]);
    expect(places(lay(shown, { smoothed: false }))).toEqual([
      [0, 2],
      [1.5, 4.5],
    ]);
  });

  test('CPU time keeps the pauses between passes', () => {
    const shown = frame([pass('a', { at: 1, cpu: 2 }), pass('b', { at: 7, cpu: 1 })]);
    expect(places(lay(shown, { axis: 'cpu' }))).toEqual([
      [1, 3],
      [7, 8],
    ]);
  });

  test("interruptions in smoothed starts do not push passes past the frame's CPU time", () => {
    const passes = [pass('a', { at: 2, cpu: 2 }), pass('b', { at: 6, cpu: 1 })];
    expect(places(lay(frame(passes, { cpu_ms: timed(5) }), { axis: 'cpu' }))).toEqual([
      [1, 3],
      [4, 5],
    ]);
  });

  test('with no timers, the GPU axis gives way to CPU time', () => {
    const layout = lay(frame([pass('a', { gpu: null, cpu: 4 })], { method: 'unavailable' }));
    expect(layout).toMatchObject({ axis: 'cpu', extent: 4 });
  });

  test('a pass with no reading has an unknown size, not a size of zero', () => {
    const { blocks } = lay(frame([pass('a', { gpu: null }), pass('b', { gpu: 0 })]));
    expect(blocks.map(({ size }) => size)).toEqual([null, 0]);
  });

  test('pipeline order fills the axis, is wider for more draws, and hides no pass', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(20_000), { minLength: 1, maxLength: 30 }), (counts) => {
        const layout = lay(frame(counts.map((draw_count, index) => pass(`p${index}`, { draw_count }))), {
          axis: 'order',
        });
        const widths = layout.blocks.map(({ from, to }) => to - from);
        expect(layout.extent).toBeCloseTo(1);
        expect(Math.min(...widths)).toBeGreaterThan(0.01);
        counts.forEach((count, index) => {
          if (count > counts[0]) expect(widths[index]).toBeGreaterThan(widths[0]);
        });
      }),
    );
  });
});

describe('folding', () => {
  const passes = [
    pass('Shadow', { groups: ['Shadow'], lanes: ['depth'] }),
    pass('Blur X', { groups: ['Post', 'Bloom'], lanes: ['ping'], gpu: 2 }),
    pass('Blur Y', { groups: ['Post', 'Bloom'], lanes: ['pong'], gpu: 3 }),
    pass('Tone map', { groups: ['Post'] }),
  ];
  const edges = [
    { lane: 'ping', from: 1, to: 2, earlier_frame: false },
    { lane: 'pong', from: 2, to: 3, earlier_frame: false },
    { lane: 'pong', from: 2, to: 1, earlier_frame: true },
  ];

  test('a folded group is one block on all its lanes, and keeps only the curves that leave it or its frame', () => {
    const layout = lay(frame(passes, { edges }), { folded: ['Post/Bloom'] });
    expect(layout.blocks[1]).toMatchObject({
      name: 'Bloom',
      lanes: ['ping', 'pong'],
      size: 5,
      from: 1,
      to: 6,
    });
    expect(layout.links).toEqual([
      { lane: 'pong', from: 1, to: 2, earlierFrame: false },
      { lane: 'pong', from: 1, to: 1, earlierFrame: true },
    ]);
  });

  test('a group that only names its one pass gets no bracket, and a folded one hides those inside it', () => {
    const names = (folded) => findGroups(passes, new Set(folded)).map(({ name }) => name);
    expect(names([])).toEqual(['Post', 'Bloom']);
    expect(names(['Post'])).toEqual(['Post']);
  });

  test('folding all leaves open a group around the whole frame', () => {
    const wrapped = passes.map((one) => ({ ...one, groups: ['Frame', ...one.groups] }));
    expect(foldableKeys(wrapped)).toEqual(['Frame/Post']);
  });

  test('a slash in a name does not make it two groups', () => {
    expect(groupKey(['a/b'], 0)).not.toBe(groupKey(['a', 'b'], 1));
  });

  test('any folding keeps every pass once, in order, and the frame as long as it was', () => {
    const paths = fc.array(fc.constantFrom('a', 'b'), { maxLength: 3 });
    fc.assert(
      fc.property(fc.array(fc.tuple(paths, between(0, 9))), fc.array(paths), (entries, folds) => {
        const all = entries.map(([groups, gpu], index) => pass(`p${index}`, { groups, gpu }));
        const layout = lay(frame(all), { folded: folds.map((path) => path.join('/')) });
        expect(layout.blocks.flatMap((block) => block.passes)).toEqual(all);
        expect(layout.extent).toBeCloseTo(entries.reduce((sum, [, gpu]) => sum + gpu, 0));
      }),
    );
  });
});

describe('the scene', () => {
  function scene(shown, height = 400) {
    const motion = new Motion();
    motion.begin(0, true);
    const input = { frame: shown, layout: lay(shown), view: { from: 0, to: 8 }, width: 1000, height };
    return buildScene({ ...input, scroll: 0, bracketRows: 0, spanRows: new Map(), spike: null }, motion);
  }
  const at = (built, ms, lane) => {
    const row = built.rowOfLane.get(lane);
    return hitTest(built, {
      x: built.left + ((built.right - built.left) * ms) / 8,
      y: (row.top + row.bottom) / 2,
    });
  };

  test('a pass with several targets is found on each of their lanes, with the draw under the pointer', () => {
    const built = scene(
      frame([
        pass('G-buffer', { gpu: 4, lanes: ['albedo', 'normal'], draws: draws([300, 100]) }),
        pass('Light'),
      ]),
    );
    expect(at(built, 2.9, 'albedo')).toMatchObject({ block: { name: 'G-buffer' }, draw: 0 });
    expect(at(built, 3.1, 'normal')).toMatchObject({ block: { name: 'G-buffer' }, draw: 1 });
    expect(at(built, 2, 'screen')).toBeNull();
  });

  test('a pass far thinner than a pixel can still be pointed at', () => {
    const built = scene(frame([pass('a', { gpu: 4, lanes: ['other'] }), pass('tiny', { gpu: 1e-5 })]));
    expect(at(built, 3.98, 'screen').block.name).toBe('tiny');
  });

  test('a pass below the noise is thinner than an untimed one, and takes no time', () => {
    const { blocks, layout } = scene(
      frame([
        pass('faint', { gpu: null, untimed: 'below-noise' }),
        pass('held', { gpu: null, untimed: 'held' }),
      ]),
    );
    const [faint, held] = blocks.map(({ left, right }) => right - left);
    expect(blocks.map(({ block }) => block.belowNoise)).toEqual([true, false]);
    expect([faint > 0, faint < held, layout.extent]).toEqual([true, true, 0]);
  });

  test('lanes that do not fit are counted, for the hint to scroll', () => {
    const shown = frame(
      Array.from({ length: 12 }, (_, index) => pass(`p${index}`, { lanes: [`l${index}`] })),
    );
    // The ruler takes 24 pixels, and the thinnest lane 18.
    expect(hiddenLanes(scene(shown, 24 + 12 * 18))).toEqual({ above: 0, below: 0 });
    expect(hiddenLanes(scene(shown, 24 + 9 * 18))).toEqual({ above: 0, below: 3 });
  });

  test('many lanes scroll rather than shrink past reading, and an unused one fades', () => {
    const shown = frame(
      Array.from({ length: 60 }, (_, index) => pass(`p${index}`, { lanes: [`l${index}`] })),
    );
    shown.lanes[1].idle_ms = 2500;
    const { rows, contentHeight } = scene(shown);
    expect(rows[0].bottom - rows[0].top).toBeGreaterThanOrEqual(18);
    expect(contentHeight).toBe(rows.at(-1).bottom);
    expect(rows.slice(0, 2).map(({ alpha }) => alpha)).toEqual([1, 0.5]);
  });
});

test('an eased value approaches its target without overshooting, and then asks for no more paints', () => {
  const motion = new Motion();
  motion.begin(0, false);
  const values = [motion.ease('x', 0)];
  for (let ms = 16; values.length === 1 || motion.moving; ms += 16) {
    motion.begin(ms, false);
    values.push(motion.ease('x', 1000));
  }
  expect(values).toEqual([...values].sort((a, b) => a - b));
  expect(values.at(-1)).toBe(1000);
  expect(values.length).toBeGreaterThan(5);
  expect(values.length).toBeLessThan(60);
});
