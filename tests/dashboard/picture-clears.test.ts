// What a clear is said to have left, which changes it is credited with, and the words for a draw's outputs and shape.
import { expect, test } from 'vitest';
import { whyNoShape } from '../../dashboard/client/geometry-figures';
import { clearedTexel, clearTexts, likelyClear } from '../../dashboard/client/picture-clears';
import { profileOf } from '../../dashboard/client/picture-profiles';
import { smallCapture } from './capture-frame';

/** The first pass, which is a clear and then three draws, with its output stored as given. */
function cleared(cleared_to, component, channels, format = '') {
  const model = smallCapture();
  const output = { ...model.frame.passes[0].outputs[0], cleared_to };
  Object.assign(model.item('pictures', output.after), { component, channels });
  model.target(output.target).format = format;
  return [model, output];
}

test('a clear has only its target’s channels, and is clamped and encoded as the target stores it', () => {
  expect(clearTexts(...cleared('7 0 0 0', 'Uint32', 1))).toEqual(['7']);
  expect(clearedTexel(...cleared('2 -1 0.5 1', 'Float16', 4))).toEqual([2, -1, 0.5, 1]);
  expect(clearedTexel(...cleared('2 -1 0.5 1', 'Unorm8', 3))).toEqual([1, 0, 0.5]);
  const srgb = clearedTexel(...cleared('0.5 0 1 0.5', 'Unorm8', 4, 'SRGB8_ALPHA8'));
  expect(srgb.map((value) => Math.round(value * 255))).toEqual([188, 0, 255, 128]);
});

test('a run of steps with no pictures is credited to its clear only if the texel has the clear’s value', () => {
  const credit = (since, draw, value) =>
    likelyClear(...cleared('0.3 0 0 1', 'Unorm8', 1), { since, draw, value });
  expect(credit(0, 2, [77 / 255])).toBe(0);
  expect(credit(0, 2, [78 / 255])).toBeNull();
  expect(credit(1, 2, [77 / 255])).toBeNull();
  expect(credit(0, 0, [77 / 255])).toBeNull();

  const ids = cleared('4000000003', 'Uint32', 1);
  expect(likelyClear(...ids, { since: 0, draw: 2, value: [4000000003] })).toBe(0);
  expect(likelyClear(...ids, { since: 0, draw: 2, value: [4000000002] })).toBeNull();
});

test('the screen’s depth is not labelled with its colour’s format', () => {
  const model = smallCapture();
  model.frame.textures = [];
  model.target(10).format = 'RGB8';
  model.frame.passes[3].outputs.push({ target: 10, aspect: 'Depth', before: 0, after: 4 });
  for (const draw of model.frame.draws) draw.state = [];
  model.item('pictures', 4).component = 'Unorm16';
  expect(['Color', 'Depth'].map((aspect) => profileOf(model, 10, aspect).format)).toEqual([
    'RGB8',
    'read as Unorm16',
  ]);
});

test('a display list has no shape for that reason, and not for the budget’s', () => {
  const model = smallCapture();
  const missing = 'It calls a display list, whose vertices GL does not give back.';
  model.frame.geometries = [{ attributes: [], missing }];
  model.frame.draws[1].geometry = 1;
  expect(whyNoShape(model, 1)).toBe('display list');
});
