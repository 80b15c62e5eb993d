// The pure parts of replay's tools: comparing pictures, clipping edges, finding the frustum, timing and edits.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Texels } from '../../dashboard/client/picture-texels';
import { frustumOf } from '../../dashboard/replay/clip-space';
import { sample } from '../../dashboard/replay/draw-time';
import { encodeComponent, withShader, withUniform } from '../../dashboard/replay/editing';
import { blockBlob, NO_EDITS } from '../../dashboard/replay/edits';
import { distance, match } from '../../dashboard/replay/match';
import { clipEdge } from '../../dashboard/replay/wire';

const SEEDED = { seed: 8 };
const near = (numbers, digits = 4) => numbers.map((number) => expect.closeTo(number, digits));
const picture = (width, height, values, bottom_up = false) =>
  new Texels(
    { component: 'Float32', channels: 1, width, height, bottom_up },
    Float32Array.from(values).buffer,
  );

test('differences of up to two 8-bit steps are told from larger ones', () => {
  const found = match(picture(4, 1, [0, 1 / 255, 2 / 255, 3 / 255]), picture(4, 1, [0, 0, 0, 0]));
  expect(found).toMatchObject({ differing: 3, beyond_rounding: 1 });
});

test('a difference is placed from the top left, however the rows are stored', () => {
  expect(
    match(picture(3, 2, [0, 0.5, 0, 0, 0, 0.25], true), picture(3, 2, [0, 0, 0, 0, 0, 0], true)),
  ).toEqual({
    compared: 6,
    differing: 2,
    beyond_rounding: 2,
    reduced: false,
    largest: 0.5,
    worst: { x: 1, y: 1 },
    area: { x: 1, y: 0, width: 2, height: 2 },
  });
});

test('a picture matches any reduction of itself, and a changed texel of that is traced to its origin', () => {
  const side = fc.integer({ min: 1, max: 12 });
  fc.assert(
    fc.property(side, side, side, side, fc.boolean(), fc.nat(), (width, height, across, down, up, at) => {
      const whole = picture(width, height, Array(width * height).keys(), up);
      const kept = whole.reducedTo({ width: Math.min(width, across), height: Math.min(height, down) });
      expect(match(whole, kept).differing).toBe(0);
      const values = new Float32Array(kept.bytes.slice(0));
      const [was] = values.slice(at % values.length);
      values[at % values.length] = -1;
      const { differing, worst } = match(whole, picture(kept.width, kept.height, values, up));
      expect([differing, whole.values(worst)]).toEqual([1, [was]]);
    }),
    SEEDED,
  );
});

test('a distance is from 0 to 1 for any two values, and a NaN is identical only to a NaN', () => {
  fc.assert(
    fc.property(fc.float(), fc.float(), (one, other) => {
      const found = distance(one, other);
      return (
        found >= 0 &&
        found <= 1 &&
        found === distance(other, one) &&
        (found > 0 || one === other || Object.is(one, other))
      );
    }),
    SEEDED,
  );
  expect([distance(NaN, NaN), distance(NaN, 0), distance(0.25, 0.5), distance(100, 75)]).toEqual([
    0, 1, 0.25, 0.25,
  ]);
  expect(match(picture(1, 1, [-0]), picture(1, 1, [0]))).toMatchObject({ differing: 1, largest: 0 });
});

const VIEWPORT = { x: 10, y: 20, width: 200, height: 100 };
function clipped(from, to, nearZ = -1) {
  const edges = [];
  clipEdge({ outputs: [{ values: [...from, ...to] }], nearZ, viewport: VIEWPORT }, 0, 1, edges);
  return edges;
}

test('an edge is cut where it leaves the frustum, by each API’s near plane', () => {
  expect(clipped([0, 0, 0, 1], [4, 2, 0, 1])).toEqual([110, 70, 210, 45]);
  expect(clipped([0, 0, 0.5, 1], [1, 0, -0.5, 1], -1)).toEqual([110, 70, 210, 70]);
  expect(clipped([0, 0, 0.5, 1], [1, 0, -0.5, 1], 0)).toEqual([110, 70, 160, 70]);
  expect(clipped([0, 0, 0, -1], [1, 0, 0, -2])).toEqual([]);
  expect(clipped([0, 0, 0, 1], [NaN, 0, 0, 1])).toEqual([]);
});

test('no edge is drawn outside the viewport', () => {
  const position = fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(position, position, (from, to) =>
      clipped(from, to).every(
        (at, index) => Math.abs(at - (index % 2 ? 70 : 110)) <= (index % 2 ? 50 : 100) + 1e-6,
      ),
    ),
    { ...SEEDED, numRuns: 2000 },
  );
});

test.each([
  ['OpenGL’s', -1, (w) => (101 * w - 200) / 99, 100],
  ['WebGPU’s', 0, (w) => (100 * w - 100) / 99, 100],
  ['a reversed, endless', 0, () => 1, Infinity],
])('the planes of %s perspective are found from its vertices', (_, nearZ, zAt, far) => {
  const found = frustumOf(Float32Array.from([3, 5, 11].flatMap((w) => [0, 0, zAt(w), w])), nearZ);
  expect([found.shape, found.near, 1 / found.far]).toEqual(['pyramid', ...near([1, 1 / far])]);
});

test('planes are not guessed where z does not follow w', () => {
  expect(frustumOf(Float32Array.of(0, 0, 0, 1, 1, 1, 0.5, 1), -1).shape).toBe('box');
  expect(frustumOf(Float32Array.of(0, 0, 0, 1, 0, 0, 5, 2, 0, 0, 1, 3), -1)).toEqual({
    shape: 'pyramid',
    near: null,
    far: null,
  });
});

test('a draw’s time is found through a coarse clock and the cost of waiting', async () => {
  const timed = (ns) => ({
    time: async (timings) => timings.map(({ repeats }) => Math.round((3e6 + repeats * ns) / 1e5) * 1e5),
  });
  const timeOf = (ns) =>
    sample(timed(ns), { kind: 'clock', stepNs: 1e5 }, VIEWPORT, new AbortController().signal);
  const { ns, rough } = await timeOf(47_000);
  expect([Math.min(...ns) / 47_000, rough]).toEqual([expect.closeTo(1, 1), false]);
  expect((await timeOf(300)).rough).toBe(true);
});

test('a typed number is stored as its uniform is, or refused with what would do', () => {
  const bytes = (text, component) => [...encodeComponent(text, component)];
  expect(bytes(' 1 ', 'Float32')).toEqual([0, 0, 0x80, 0x3f]);
  expect(bytes('-Inf', 'Float32')).toEqual([0, 0, 0x80, 0xff]);
  expect(bytes('-2', 'Sint32')).toEqual([254, 255, 255, 255]);
  expect(bytes('true', 'Bool32')).toEqual([1, 0, 0, 0]);
  for (const [text, component] of [
    ['0,5', 'Float32'],
    ['1e39', 'Float32'],
    ['', 'Float32'],
    ['1.5', 'Sint32'],
    ['-1', 'Uint32'],
    ['nan', 'Uint32'],
    ['2', 'Bool32'],
  ])
    expect(encodeComponent(text, component)).toMatch(/^Type /);
});

test('an edit lies over the capture’s bytes for its own step, and taking all back gives no edits', async () => {
  const stored = Uint8Array.of(1, 2, 3, 4).buffer;
  const draws = [0, 1].map(() => ({ blocks: [{ buffer: 1 }] }));
  const recipe = { model: { frame: { draws }, item: () => ({ offset: 16 }) }, blob: async () => stored };
  const place = { step: 1, block: 0, offset: 18 };
  const edits = withUniform(
    withUniform(withShader(NO_EDITS, 1, 0, 'new'), place, Uint8Array.of(8)),
    place,
    Uint8Array.of(9),
  );
  expect([...new Uint8Array(await blockBlob(recipe, edits, 1, 0))]).toEqual([1, 2, 9, 4]);
  expect([...new Uint8Array(await blockBlob(recipe, edits, 0, 0))]).toEqual([1, 2, 3, 4]);
  expect(withShader(withUniform(edits, place, null), 1, 0, null)).toBe(NO_EDITS);
});
