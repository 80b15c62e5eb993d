// Uniforms' values and changes, shaders' line numbers and names, and the words and URLs of a draw's details.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  changedElements,
  earlierValue,
  elementCount,
  isColour,
  readElement,
  swatchColour,
} from '../../dashboard/client/uniforms';
import { identifierOf, lineNumbers, mentions } from '../../dashboard/client/uniforms-shader';
import { stateOf, transferEffects } from '../../dashboard/views/draw/describe';
import { formatSpot, parseDetail, parseSpot, toTab } from '../../dashboard/views/draw/place';

function uniform(array, field = {}, block = {}) {
  return {
    field: {
      component: 'Float32',
      rows: 1,
      columns: 1,
      count: 1,
      offset: 0,
      array_stride: 0,
      matrix_stride: 0,
      row_major: false,
      ...field,
    },
    block: { offset: 0, size: array.byteLength, ...block },
    bytes: { size: array.byteLength, offset: 0, view: new DataView(array.buffer) },
  };
}

describe('uniforms', () => {
  test('arrays of any shape, laid out by std140 in either order, are read back', () => {
    const side = fc.integer({ min: 1, max: 4 });
    const exactly = (item, length) => fc.array(item, { minLength: length, maxLength: length });
    const arrays = fc
      .tuple(side, side)
      .chain(([columns, rows]) => fc.array(exactly(exactly(fc.float(), rows), columns), { minLength: 1 }));
    fc.assert(
      fc.property(arrays, fc.boolean(), fc.nat(8), (elements, row_major, skipped) => {
        const [columns, rows] = [elements[0].length, elements[0][0].length];
        // In std140 every vector of an array or a matrix takes 16 bytes.
        const byRow = row_major && columns > 1;
        const vectors = elements.flatMap((matrix) =>
          byRow ? matrix[0].map((_, row) => matrix.map((column) => column[row])) : matrix,
        );
        const floats = new Float32Array(64 + 4 * (skipped + vectors.length)).fill(77);
        vectors.forEach((vector, index) => floats.set(vector, 64 + 4 * (skipped + index)));
        const strides = { array_stride: 16 * (byRow ? rows : columns), matrix_stride: columns > 1 ? 16 : 0 };
        const field = { rows, columns, row_major, count: elements.length, offset: 16 * skipped, ...strides };
        const read = uniform(floats, field, { offset: 256, size: floats.byteLength - 256 });
        expect(elements.map((_, index) => readElement(read, index))).toEqual(elements);
      }),
      { seed: 3, numRuns: 200 },
    );
  });

  test('a row-major mat2x3 has two columns of three', () => {
    const floats = Float32Array.of(1, 2, 0, 0, 3, 4, 0, 0, 5, 6);
    expect(
      readElement(uniform(floats, { columns: 2, rows: 3, matrix_stride: 16, row_major: true }), 0),
    ).toEqual([
      [1, 3, 5],
      [2, 4, 6],
    ]);
  });

  test('what lies outside the bound range, or was not kept, has no value', () => {
    const floats = Float32Array.of(1, 2, 3, 4);
    expect(readElement(uniform(floats, { rows: 4 }, { size: 12 }), 0)).toBe('past the end');
    expect(readElement({ ...uniform(floats), bytes: { size: 16, offset: 0, view: null } }, 0)).toBe(
      'not kept',
    );
    expect(readElement({ ...uniform(floats), bytes: undefined }, 0)).toBe('not kept');
  });

  test('an array with no length has the elements that fit, the last without its padding', () => {
    expect(
      elementCount(uniform(new Float32Array(15), { count: 0, rows: 3, offset: 16, array_stride: 16 })),
    ).toBe(3);
  });

  test('changes are found by value: padding and a NaN that stays are none', () => {
    const field = { count: 3, array_stride: 8 };
    const now = uniform(Float32Array.of(NaN, 1, 5, 1, 7, 1), field);
    const before = uniform(Float32Array.of(NaN, 2, 5, 2, 6, 2), field);
    expect(changedElements(now, before)).toEqual([2]);
    expect(earlierValue(now, before, 2)).toEqual([[6]]);
    expect(changedElements(now, { ...before, bytes: undefined })).toEqual([]);
  });

  test('only vectors named as colours get a swatch, which keeps the hue of a bright one', () => {
    const named = (name, rows = 3) => isColour({ name, rows, columns: 1, component: 'Float32' });
    expect(['uBaseColor', 'lights[1].colour', 'MaterialDiffuse'].filter((name) => !named(name))).toEqual([]);
    expect([named('diffuseLight.direction'), named('column'), named('colorScale', 1)]).toEqual([
      false,
      false,
      false,
    ]);
    expect([swatchColour([4, 2, -1]), swatchColour([NaN, 0, 0])]).toEqual(['rgb(255 128 0 / 1)', null]);
  });
});

describe('shaders', () => {
  const last = (text, es = false) => lineNumbers(text, 'glsl', es).at(-1);

  test('#line numbers the next line from GLSL 3.30 and in ES, and its own line before that', () => {
    const after = (version, es) => last(`${version}\n#line 10\nvoid main() {}`, es).line;
    expect([
      after('#version 330 core'),
      after('#version 300 es'),
      after('#version 100'),
      after('', true),
    ]).toEqual([10, 10, 10, 10]);
    expect([after('#version 150'), after('', false)]).toEqual([11, 11]);
  });

  test('#line keeps its source number until another sets one, and counts for nothing in a comment', () => {
    expect(last('#version 450\n#line 5 2\n#line 20\n/*\n#line 99\n*/\nx')).toEqual({ source: 2, line: 23 });
  });

  test('a name is marked as a whole word, outside comments, and after a dot only for a block', () => {
    const text = 'time + timer + s.time + b.eye; // time';
    expect(
      mentions(text, new Set(['time', 'eye']), new Set(['eye'])).map(({ from, to }) => [from, to]),
    ).toEqual([
      [0, 4],
      [26, 29],
    ]);
    expect([identifierOf('Lights.spots[2].cone', 'Lights[1]'), identifierOf('sun.colour')]).toEqual([
      'spots',
      'sun',
    ]);
  });
});

describe('words', () => {
  const box = (x0, y0, x1, y1) => ({ x0, y0, x1, y1 });

  test('a blit flips only where its rectangles run opposite ways', () => {
    const effects = (from, to) =>
      transferEffects({ from, to, filter: 'linear' }, { samples: 4 }, { samples: 1 });
    expect(effects(box(0, 0, 8, 4), box(0, 2, 4, 0))).toEqual({
      resolves: 'yes, 4 samples to 1',
      scales: 'yes, 8×4 to 4×2, linear',
      flips: 'yes, vertically',
    });
    expect(effects(box(8, 4, 0, 0), box(9, 5, 1, 1))).toMatchObject({ scales: 'no', flips: 'no' });
    expect(transferEffects({}, undefined, undefined)).toEqual({
      resolves: 'unknown',
      scales: 'unknown',
      flips: 'unknown',
    });
  });

  test('a draw’s state is compared with the last draw’s, past a clear, and what that one lacked is no change', () => {
    const depth = (entries) => ({
      name: 'Depth',
      entries: Object.entries(entries).map(([name, value]) => ({ name, value })),
    });
    const groups = [depth({ test: 'on', write: 'on' }), depth({ test: 'on', write: 'off', range: '0 1' })];
    const draws = [
      { kind: 'Draw', state: [1] },
      { kind: 'Clear', state: [2] },
      { kind: 'Draw', state: [2] },
    ];
    const model = { frame: { draws }, item: (_, ref) => groups[ref - 1] };
    expect(stateOf(model, 2)[0].entries.map(({ was }) => was)).toEqual([undefined, 'on', undefined]);
  });

  test('a tab, its setting and a place survive the URL, and nonsense there is ignored', () => {
    const spot = { range: 2, element: 4e9, yaw: -12.5, x: 0.25, y: 0 };
    expect(parseSpot(formatSpot(spot))).toEqual(spot);
    expect(parseDetail(toTab('uniforms', 'sun.colour').detail)).toEqual({
      tab: 'uniforms',
      setting: 'sun.colour',
    });
    expect([parseDetail('<b>').tab, parseSpot('what7_elementNaN')]).toEqual(['call', {}]);
  });
});
