// Which passes an edit reaches, and what is carried into them.
import { expect, test } from 'vitest';
import { CaptureModel } from '../../dashboard/client/capture-model';
import { Texels } from '../../dashboard/client/picture-texels';
import { Carrier, laidOver } from '../../dashboard/replay/carry';
import { NO_EDITS } from '../../dashboard/replay/edits';
import { editsReach } from '../../dashboard/replay/reach';

/** Each pass is its target, whether it clears it, and the target that each of its draws reads, or 0. */
function modelOf(passes, aspect = 'Color') {
  const [size, place] = [
    { width: 4, height: 4, layers: 1 },
    { aspect, level: 0, layer: 0 },
  ];
  const ids = [1, 2, 3];
  const frame = {
    blobs: [],
    pictures: [],
    targets: ids.map((id) => ({ id, ...size })),
    textures: ids.map((target) => ({ target, ...size, planes: [place] })),
    passes: passes.map(([target, clears, reads]) => ({
      outputs: [{ target, ...place, cleared_to: clears ? '0' : undefined }],
      kind: 'Render',
      draw_count: reads.length,
    })),
    draws: passes.flatMap(([, , reads]) => reads.map((texture) => ({ inputs: [{ texture }] }))),
  };
  const firsts = passes.map((_, at) => ({
    first_draw: passes.slice(0, at).flatMap((pass) => pass[2]).length,
  }));
  return new CaptureModel({ capture: { frame }, reading: { passes: firsts } });
}

test('an edit reaches what reads or draws over its result, until that is cleared', () => {
  const model = modelOf([
    [1, true, [0, 0, 0]],
    [2, true, [0, 1, 0]],
    [3, true, [0]],
    [2, false, [0]],
    [1, true, [0]],
    [3, true, [1, 2]],
  ]);
  const edits = { shaders: [], uniforms: [{ step: 1 }] };
  const reached = [...model.frame.draws.keys()].filter((step) => editsReach(model, edits, step));
  expect(reached).toEqual([1, 2, 4, 5, 7, 10]);
});

test('only the texels that an edit changed replace the captured ones', () => {
  const row = (...values) =>
    new Texels(
      { component: 'Uint8', channels: 2, width: values.length / 2, height: 1, bottom_up: false },
      Uint8Array.from(values).buffer,
    );
  const [captured, plain, edited] = [row(1, 2, 3, 4), row(2, 3, 4, 5), row(2, 3, 4, 9)];
  expect([...new Uint8Array(laidOver(captured, plain, edited).bytes)]).toEqual([1, 2, 4, 9]);
  expect([...new Uint8Array(captured.bytes)]).toEqual([1, 2, 3, 4]);
  expect(laidOver(captured, plain, plain)).toBeNull();
  expect(laidOver(row(1, 2), plain, edited)).toBe(edited);
});

test.each([true, false])(
  'a pass starts from this GPU’s own depth only on another driver: %s',
  async (other) => {
    const layout = { component: 'Float32', channels: 1, width: 1, height: 1, bottom_up: false };
    const own = new Texels(layout, Float32Array.of(0.5).buffer);
    const carrier = new Carrier({
      model: modelOf(
        [
          [1, true, [0]],
          [2, true, [0]],
          [1, false, [0]],
        ],
        'Depth',
      ),
    });
    carrier.onAnotherDriver = other;
    const finished = [];
    const finish = async ({ pass }) => (finished.push(pass), own);
    const starts = [];
    for (const pass of [0, 1, 2, 2]) {
      const [picture] = (await carrier.into(pass, NO_EDITS, finish)).before;
      starts.push(picture ? await carrier.recipe.picture(picture) : null);
    }
    expect([starts, finished]).toEqual(
      other ? [[null, null, own, own], [0]] : [[null, null, null, null], []],
    );
  },
);

test('only so many depths are kept, and one that was dropped is drawn again', async () => {
  const layout = { component: 'Float32', channels: 1, width: 1, height: 1, bottom_up: false };
  const passes = [0, 1, 2, 3, 4].map((pass) => [1, pass === 0, [0]]);
  const carrier = new Carrier({ model: modelOf(passes, 'Depth') }, 8);
  carrier.onAnotherDriver = true;
  const finished = [];
  const finish = async ({ pass }) => (finished.push(pass), new Texels(layout, Float32Array.of(pass).buffer));
  for (const pass of [1, 2, 3, 4, 3, 1, 4]) {
    const [picture] = (await carrier.into(pass, NO_EDITS, finish)).before;
    expect((await carrier.recipe.picture(picture)).values({ x: 0, y: 0 })).toEqual([pass - 1]);
  }
  expect(finished).toEqual([0, 1, 2, 3, 0]);
});
