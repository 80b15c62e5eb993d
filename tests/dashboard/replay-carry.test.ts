// Which passes an edit reaches, and what is carried into them.
import { expect, test } from 'vitest';
import { CaptureModel } from '../../dashboard/client/capture-model';
import { Texels } from '../../dashboard/client/picture-texels';
import { laidOver } from '../../dashboard/replay/carry';
import { editsReach } from '../../dashboard/replay/reach';

/** Each pass is its target, whether it clears it, and the target that each of its draws reads, or 0. */
function modelOf(passes) {
  const [size, place] = [
    { width: 4, height: 4, layers: 1 },
    { aspect: 'Color', level: 0, layer: 0 },
  ];
  const ids = [1, 2, 3];
  const frame = {
    targets: ids.map((id) => ({ id, ...size })),
    textures: ids.map((target) => ({ target, ...size, planes: [place] })),
    passes: passes.map(([target, clears, reads]) => ({
      outputs: [{ target, ...place, cleared_to: clears ? '0' : undefined }],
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
