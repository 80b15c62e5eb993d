// Vertex decoding, primitive assembly, buffer layouts and the pictures of meshes.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readAttribute, readVertex, rolesOf } from '../../dashboard/client/geometry';
import { decodeAll, figureOf, plottingOf } from '../../dashboard/client/geometry-figures';
import { layOut } from '../../dashboard/client/geometry-layout';
import { assemble, placeOf, primitiveWith, rowAt } from '../../dashboard/client/geometry-mesh';
import { pick, rasterize, restingOrbit } from '../../dashboard/client/geometry-raster';
import { inSlices } from '../../dashboard/client/geometry-work';

const SEEDED = { seed: 3, numRuns: 200 };

function finish(work) {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

const attribute = (changes = {}) => ({
  name: 'position',
  location: 0,
  buffer: 1,
  offset: 0,
  stride: 12,
  component: 'Float32',
  components: 3,
  divisor: 0,
  integer: false,
  bgra: false,
  ...changes,
});
const range = (changes) => ({
  first: 0,
  count: 0,
  base_vertex: 0,
  instances: 1,
  base_instance: 0,
  ...changes,
});
const whole = (array) => ({ size: array.byteLength, offset: 0, view: new DataView(array.buffer) });

/** Buffer 1 holds `data` and buffer 2 the indices. */
function draw({
  mode = 'Triangles',
  data = new Float32Array(),
  attributes = [attribute()],
  indices = undefined,
  restart = -1,
  ranges,
}) {
  return {
    mode,
    ranges: ranges.map(range),
    geometry: {
      attributes,
      index_buffer: indices ? 2 : 0,
      index_bytes: indices?.BYTES_PER_ELEMENT ?? 0,
      restart_index: restart,
    },
    buffers: new Map([[1, whole(data)], ...(indices ? [[2, whole(indices)]] : [])]),
  };
}

function primitivesOf(vertices) {
  const { primitives, corners, ids } = finish(assemble(vertices));
  return Array.from({ length: primitives.length / corners }, (_, index) =>
    [...primitives.subarray(index * corners, (index + 1) * corners)].map((row) => ids[row]),
  );
}

const at = (element, instance = 0) => ({ range: 0, instance, element });

describe('reading vertices', () => {
  const WRITERS = {
    Float32: ['writeFloatLE', 4, fc.float(), (value) => value],
    Float64: ['writeDoubleLE', 8, fc.double(), (value) => value],
    Uint8: ['writeUInt8', 1, fc.nat(255), (value) => value],
    Unorm16: ['writeUInt16LE', 2, fc.nat(65535), (value) => value / 65535],
    Snorm8: ['writeInt8', 1, fc.integer({ min: -128, max: 127 }), (value) => Math.max(-1, value / 127)],
    Sint32: ['writeInt32LE', 4, fc.integer(), (value) => value],
    Fixed32: ['writeInt32LE', 4, fc.integer(), (value) => value / 65536],
  };

  test('what was written at any offset and stride is read back, when only part of the buffer was kept', () => {
    const cases = fc
      .tuple(fc.constantFrom(...Object.keys(WRITERS)), fc.integer({ min: 1, max: 4 }))
      .chain(([component, components]) =>
        fc.record({
          component: fc.constant(component),
          items: fc.array(fc.array(WRITERS[component][2], { minLength: components, maxLength: components }), {
            minLength: 1,
          }),
          offset: fc.nat(40),
          padding: fc.nat(9),
          first: fc.nat(5),
        }),
      );
    fc.assert(
      fc.property(cases, ({ component, items, offset, padding, first }) => {
        const [write, size, , shaderGets] = WRITERS[component];
        const components = items[0].length;
        const stride = size * components + padding;
        const bytes = Buffer.alloc(stride * items.length - padding);
        items.forEach((item, row) =>
          item.forEach((value, index) => bytes[write](value, row * stride + index * size)),
        );
        const one = attribute({ component, components, offset, stride });
        const vertices = draw({ attributes: [one], ranges: [{ first, count: items.length + 1 }] });
        const kept = offset + first * stride;
        vertices.buffers.set(1, {
          size: kept + bytes.length,
          offset: kept,
          view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
        });
        items.forEach((item, row) =>
          expect(readAttribute(vertices, one, at(row))).toEqual(item.map(shaderGets)),
        );
        expect(readAttribute(vertices, one, at(items.length))).toBe('past the end');
      }),
      SEEDED,
    );
  });

  test('bytes that the buffer has and the capture lacks are not kept, which is no fault and no zero', () => {
    const vertices = draw({ data: Float32Array.of(1, 2, 3), ranges: [{ count: 3 }] });
    vertices.buffers.get(1).size = 24;
    expect([0, 1, 2].map((row) => readAttribute(vertices, attribute(), at(row)))).toEqual([
      [1, 2, 3],
      'not kept',
      'past the end',
    ]);
    expect(finish(decodeAll(vertices)).values[0]).toMatchObject({
      read: 1,
      notKept: 1,
      pastEnd: 1,
      least: [1, 2, 3],
    });
  });

  test('BGRA swaps red and blue, in bytes and when packed', () => {
    const read = (data, component) => {
      const one = attribute({ component, components: 4, stride: 4, bgra: true });
      return readAttribute(draw({ data, attributes: [one], ranges: [{ count: 1 }] }), one, at(0));
    };
    expect(read(Uint8Array.of(1, 2, 3, 4), 'Uint8')).toEqual([3, 2, 1, 4]);
    expect(read(Uint32Array.of(5 | (6 << 10) | (7 << 20) | (1 << 30)), 'Uint1010102')).toEqual([7, 6, 5, 1]);
  });

  test('an index is compared with the restart index before the base vertex is added', () => {
    const vertices = draw({
      indices: Uint8Array.of(9, 250, 255, 0),
      restart: 255,
      ranges: [{ first: 1, count: 4, base_vertex: 5 }],
    });
    expect([0, 1, 2, 3].map((row) => readVertex(vertices, vertices.ranges[0], row))).toEqual([
      255,
      'restart',
      5,
      'past the end',
    ]);
  });

  test('a vertex before the first is out of range, even where the offset leaves bytes there', () => {
    const one = attribute({ offset: 12 });
    const vertices = draw({
      data: new Float32Array(6),
      attributes: [one],
      indices: Uint16Array.of(0),
      ranges: [{ count: 1, base_vertex: -1 }],
    });
    expect(readAttribute(vertices, one, at(0))).toBe('past the end');
  });

  test('the divisor divides the instance and not the base instance', () => {
    const one = attribute({ components: 1, stride: 4, divisor: 2 });
    const vertices = draw({
      data: Float32Array.of(0, 10, 20, 30, 40, 50),
      attributes: [one],
      ranges: [{ count: 3, instances: 5, base_instance: 3 }],
    });
    expect([0, 1, 2, 3, 4].flatMap((instance) => readAttribute(vertices, one, at(2, instance)))).toEqual([
      30, 30, 40, 40, 50,
    ]);
    expect([...finish(decodeAll(vertices)).values[0].numbers]).toEqual([30, 30, 40, 40, 50]);
  });

  test('a range leaves out NaN and infinity, and vertices that no index names', () => {
    const data = Float32Array.of(1, NaN, 3, 100, 100, 100, -4, 5, Infinity);
    const [values] = finish(
      decodeAll(draw({ data, indices: Uint32Array.of(0, 2), ranges: [{ count: 2 }] })),
    ).values;
    expect(values).toMatchObject({ least: [-4, 5, 3], most: [1, 5, 3], notFinite: 2 });
  });
});

describe('assembling primitives', () => {
  test.each([
    ['Points', 2, [[0], [1]]],
    ['Lines', 5, ['01', '23']],
    ['LineStrip', 3, ['01', '12']],
    ['LineLoop', 3, ['01', '12', '20']],
    ['LineLoop', 1, []],
    ['Triangles', 8, ['012', '345']],
    ['TriangleStrip', 5, ['012', '213', '234']],
    ['TriangleStrip', 1, []],
    ['TriangleFan', 5, ['012', '023', '034']],
    ['Quads', 9, ['012', '023', '456', '467']],
  ])('%s of %i vertices follow the OpenGL specification', (mode, count, expected) => {
    expect(primitivesOf(draw({ mode, ranges: [{ count }] }))).toEqual(
      expected.map((corners) => [...corners].map(Number)),
    );
  });

  test('runs joined by the restart index, or drawn as several ranges, make what they make alone', () => {
    const modes = fc.constantFrom(
      'Points',
      'Lines',
      'LineStrip',
      'LineLoop',
      'Triangles',
      'TriangleStrip',
      'TriangleFan',
      'Quads',
    );
    fc.assert(
      fc.property(modes, fc.array(fc.array(fc.nat(99))), (mode, runs) => {
        const alone = runs.flatMap((run) =>
          primitivesOf(draw({ mode, indices: Uint16Array.from(run), ranges: [{ count: run.length }] })),
        );
        const indices = Uint16Array.from(runs.flatMap((run) => [...run, 65535]));
        expect(
          primitivesOf(draw({ mode, indices, restart: 65535, ranges: [{ count: indices.length }] })),
        ).toEqual(alone);
        let next = 0;
        const ranges = runs.map(({ length }) => ({
          first: 2 * ((next += length + 1) - length - 1),
          count: length,
        }));
        expect(primitivesOf(draw({ mode, indices, ranges }))).toEqual(alone);
      }),
      SEEDED,
    );
  });

  test('a row and its place lead to each other, past empty ranges', () => {
    const mesh = finish(
      assemble(draw({ mode: 'TriangleStrip', ranges: [{ count: 3 }, { count: 0 }, { count: 5 }] })),
    );
    expect(placeOf(mesh, 3)).toEqual({ range: 2, element: 0 });
    expect(rowAt(mesh, { range: 2, element: 4, instance: 0 })).toBe(7);
    expect(rowAt(mesh, { range: 1, element: 0, instance: 0 })).toBeNull();
    expect(primitiveWith(mesh, 5)).toEqual([5, 6, 7]);
  });

  test('a count in the billions is assembled only in part, and says so', () => {
    const mesh = finish(assemble(draw({ ranges: [{ count: 4e9 }] })));
    expect([mesh.ids.length, mesh.total]).toEqual([3e6, 4e9]);
  });
});

describe('layouts', () => {
  const layouts = (...attributes) => layOut({ attributes: attributes.map(attribute) });

  test('interleaved attributes share a bar, with what is not read as gaps', () => {
    expect(layouts({ offset: 120, stride: 32, components: 2 }, { offset: 100, stride: 32 })).toMatchObject([
      {
        offset: 100,
        gaps: [
          { from: 12, to: 20 },
          { from: 28, to: 32 },
        ],
        overlaps: [],
      },
    ]);
  });

  test('arrays that follow one another in a buffer get a bar each, and a constant gets none', () => {
    expect(layouts({}, { offset: 1200 }, { buffer: 0 }).map(({ offset }) => offset)).toEqual([0, 1200]);
  });

  test('attributes that share bytes overlap, on rows of their own', () => {
    const [layout] = layouts({ stride: 24 }, { stride: 24, offset: 8 });
    expect(layout.overlaps).toEqual([{ from: 8, to: 12 }]);
    expect(layout.parts.map(({ row }) => row)).toEqual([0, 1]);
  });

  test('an attribute that runs past the stride overlaps the next vertex', () => {
    expect(layouts({ stride: 20 }, { stride: 20, offset: 12 })[0].overlaps).toEqual([
      { from: 0, to: 4 },
      { from: 20, to: 24 },
    ]);
  });
});

describe('pictures', () => {
  const SIDE = { width: 40, height: 40, density: 1 };
  function picture(vertices, orbit = {}) {
    const figure = figureOf(finish(decodeAll(vertices)), { position: 0, colour: null });
    return typeof figure === 'string'
      ? figure
      : { figure, raster: finish(rasterize(figure, { ...restingOrbit(figure.bounds), ...orbit }, SIDE)) };
  }
  const triangles = (...numbers) =>
    draw({ data: Float32Array.from(numbers.flat()), ranges: [{ count: numbers.flat().length / 3 }] });
  const CORNER = [0, 0, 0, 1, 0, 0, 0, 1, 0];

  test('each attribute is pictured as its name suggests', () => {
    const names = ['aNormal', 'a_TexCoord0', 'vertex', 'inColor', 'instanceTint', 'instanceOffset'];
    const geometry = {
      attributes: names.map((name, location) => attribute({ name, location, divisor: Number(location > 3) })),
    };
    expect(rolesOf(geometry)).toEqual(['direction', 'uv', 'position', 'colour', 'instance', 'instance']);
    expect(names.map((_, index) => plottingOf(geometry, index).position)).toEqual([2, 1, 2, 2, 5, 5]);
  });

  test('a square has no seam, and fills nine tenths of each side', () => {
    const { raster } = picture(triangles(CORNER, [1, 0, 0, 1, 1, 0, 0, 1, 0]));
    expect(raster.shown.filter(Boolean)).toHaveLength(36 * 36);
  });

  test('y is up, and a click gives the nearest corner', () => {
    const { figure, raster } = picture(triangles(CORNER));
    expect(
      [
        [4, 36],
        [33, 36],
        [4, 7],
        [36, 4],
      ].map(([x, y]) => pick(figure, raster, x, y, 2)),
    ).toEqual([0, 1, 2, null]);
  });

  test('the nearer triangle hides the farther, from either side', () => {
    const both = triangles([0, 0, 1, 1, 0, 1, 0, 1, 1], CORNER);
    const seen = (yaw) => new Set(picture(both, { yaw, pitch: 0 }).raster.shown.filter(Boolean));
    expect([seen(0), seen(180)]).toEqual([new Set([1]), new Set([2])]);
  });

  test('a triangle with a NaN, or past the end, is left out and the rest is unchanged', () => {
    const vertices = triangles([NaN, 0, 0, 1, 0, 0, 0, 1, 0], CORNER);
    vertices.ranges[0].count = 9;
    const { raster } = picture(vertices);
    expect(raster.broken).toBe(2);
    expect(raster.rgba).toEqual(picture(triangles(CORNER)).raster.rgba);
    expect(picture(triangles(Array(9).fill(NaN)))).toBe('no finite position');
  });

  test('any bytes at all, at any zoom, give a picture of their own primitives or a reason', () => {
    const modes = fc.constantFrom('Points', 'LineLoop', 'TriangleStrip');
    fc.assert(
      fc.property(
        modes,
        fc.float32Array({ maxLength: 60 }),
        fc.nat(25),
        fc.constantFrom(0.1, 1, 1e4),
        (mode, data, count, zoom) => {
          const result = picture(draw({ mode, data, ranges: [{ count }] }), { zoom });
          if (typeof result === 'string') expect(result).toMatch(/^no|too few/);
          else expect(Math.max(...result.raster.shown)).toBeLessThanOrEqual(count);
        },
      ),
      SEEDED,
    );
  });

  test('a small job finishes while an endless one runs, and an abandoned one stops', async () => {
    const endless = new AbortController();
    const long = inSlices(
      (function* () {
        for (;;) yield;
      })(),
      endless.signal,
    );
    expect(
      (await inSlices(assemble(triangles(CORNER)), new AbortController().signal)).primitives,
    ).toHaveLength(3);
    endless.abort();
    await expect(long).rejects.toThrow(/abort/);
  });
});
