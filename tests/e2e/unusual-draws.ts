// A capture's document and blobs, with draws of kinds that neither the demo nor glmark2 makes.

const NO_STEP = {
  kind: 'Draw',
  mode: 'Triangles',
  vertices: -1,
  instances: 1,
  indexed: false,
  calls_before: [],
  calls_left_out: 0,
  program: 0,
  state: [],
  blocks: [],
  inputs: [],
  geometry: 0,
  ranges: [],
  indirect: 0,
  indirect_offset: 0,
  pictures: [],
};
const FLOATS = {
  offset: 0,
  stride: 12,
  component: 'Float32',
  components: 3,
  divisor: 0,
  integer: false,
  bgra: false,
};
const FIELD = {
  component: 'Float32',
  rows: 4,
  columns: 1,
  count: 1,
  offset: 0,
  array_stride: 0,
  matrix_stride: 0,
  row_major: false,
};
const RANGE = { first: 0, base_vertex: 0, instances: 1, base_instance: 0 };

export const MARKUP = '<img src=x onerror=alert(1)>';
export const TORUS_VERTICES = 480_000;

/** Unindexed triangles, each vertex a position, a UV and four bytes that nothing reads. */
function torus() {
  const [around, through] = [400, 200];
  const floats = new Float32Array(TORUS_VERTICES * 6);
  for (let vertex = 0; vertex < TORUS_VERTICES; vertex++) {
    const [quad, corner] = [Math.floor(vertex / 6), vertex % 6];
    const u = ((quad % around) + [0, 1, 1, 0, 1, 0][corner]) / around;
    const v = (Math.floor(quad / around) + [0, 0, 1, 0, 1, 1][corner]) / through;
    const [a, b] = [2 * Math.PI * u, 2 * Math.PI * v];
    const radius = 2 + Math.cos(b);
    floats.set([radius * Math.cos(a), Math.sin(b), radius * Math.sin(a), u, v / 2], vertex * 6);
  }
  return floats;
}

/** `blobs` goes by reference, less 1. */
export function unusualDraws(id) {
  const blobs = [];
  const frame = {
    blobs: [],
    pictures: [],
    textures: [],
    buffers: [],
    state_groups: [],
    programs: [],
    layouts: [],
    geometries: [],
    calls_after: [],
    device: [],
  };
  const add = (list, item) => frame[list].push(item);
  const blob = (bytes, kept = true) => {
    blobs.push(Buffer.from(bytes.buffer ?? bytes));
    return add('blobs', { hash: kept ? '0'.repeat(32) : undefined, size: blobs.at(-1).length });
  };
  const buffer = (array, kept = true) =>
    add('buffers', { size: array.byteLength, offset: 0, blob: blob(array, kept) });
  const geometry = (attributes, rest = {}) =>
    add('geometries', {
      attributes: attributes.map((attribute, location) => ({ ...FLOATS, location, ...attribute })),
      index_buffer: 0,
      index_bytes: 0,
      restart_index: -1,
      ...rest,
    });

  const mesh = buffer(torus());
  const ladder = buffer(
    Float32Array.from({ length: 30 }, (_, at) => [Math.floor(at / 6), Math.floor(at / 3) % 2, 0][at % 3]),
  );
  const bones = add('layouts', {
    name: 'Skin',
    storage: true,
    fields: [
      { ...FIELD, name: 'Skin.tint', type: 'vec4' },
      {
        ...FIELD,
        name: 'Skin.bones[0]',
        type: 'mat4',
        columns: 4,
        count: 0,
        offset: 16,
        array_stride: 64,
        matrix_stride: 16,
      },
    ],
  });
  const skin = (kept) => {
    const floats = Float32Array.from({ length: 4 + 16 * 1000 }, (_, at) => (at < 4 ? 0.5 : at - 4));
    return [{ layout: bones, binding: 2, buffer: buffer(floats, kept), offset: 0, size: floats.byteLength }];
  };
  const code = `#version 450\r\n#line 40 2\r\nvoid main() { gl_Position = skin.tint; } // ${MARKUP}`;
  const shaders = [
    { stage: 'vertex', language: 'glsl', blob: blob(code) },
    { stage: 'fragment', language: 'binary', blob: blob(new Uint8Array(2048)) },
  ];
  const program = add('programs', { name: MARKUP, shaders });

  const steps = {
    torus: {
      vertices: TORUS_VERTICES,
      call: MARKUP,
      program,
      blocks: skin(true),
      ranges: [{ ...RANGE, count: TORUS_VERTICES }],
      geometry: geometry([
        { name: 'position', buffer: mesh, stride: 24 },
        { name: 'uv', buffer: mesh, stride: 24, offset: 12, components: 2 },
      ]),
    },
    strips: {
      mode: 'TriangleStrip',
      indexed: true,
      vertices: 12,
      ranges: [
        { ...RANGE, count: 3 },
        { first: 3, count: 9, base_vertex: 2, instances: 3, base_instance: 1 },
      ],
      geometry: geometry(
        [
          { name: 'position', buffer: ladder },
          {
            name: 'offset',
            buffer: buffer(Float32Array.of(0, 0, 10, 1, 20, 4, 30, 9)),
            components: 2,
            stride: 8,
            divisor: 1,
          },
        ],
        {
          index_buffer: buffer(Uint8Array.of(0, 1, 2, 0, 1, 2, 3, 255, 4, 5, 6, 7)),
          index_bytes: 1,
          restart_index: 255,
        },
      ),
    },
    'over budget': {
      vertices: 3,
      call: 'draw(3)',
      calls_left_out: 70,
      blocks: skin(false),
      ranges: [{ ...RANGE, count: 3 }],
      geometry: geometry([{ name: 'position', buffer: buffer(new Float32Array(9), false) }]),
      inputs: [
        {
          name: 'sky',
          binding: 0,
          sampler: 0,
          texture: add('textures', {
            target: 0,
            shape: 'Cube',
            width: 64,
            height: 64,
            layers: 6,
            levels: 1,
            samples: 1,
            planes: [],
            missing: 'The budget left it out.',
          }),
        },
      ],
    },
    bare: {},
    dispatch: { kind: 'Dispatch', vertices: 4096, program, blocks: skin(true) },
    blit: {
      kind: 'Transfer',
      transfer: {
        source: 2,
        color: true,
        depth: false,
        stencil: false,
        filter: 'linear',
        from: { x0: 0, y0: 0, x1: 64, y1: 32 },
        to: { x0: 0, y0: 16, x1: 32, y1: 0 },
      },
    },
    mipmaps: { kind: 'Mipmaps' },
  };
  const names = Object.keys(steps);
  const target = {
    kind: 'Texture',
    format: 'RGBA8',
    width: 64,
    height: 32,
    layers: 1,
    levels: 7,
    samples: 1,
  };
  const output = { target: 1, slot: 0, aspect: 'Color', level: 0, layer: 0, before: 0, after: 0 };
  Object.assign(frame, {
    targets: [1, 2].map((id) => ({ ...target, id })),
    passes: [
      {
        kind: 'Render',
        groups: [],
        resumed: false,
        outputs: [output],
        reads: [],
        reads_unknown: false,
        draw_count: names.length,
      },
    ],
    draws: Object.values(steps).map((step) => ({ ...NO_STEP, ...step })),
  });
  const document = {
    capture: {
      version: 1,
      id,
      stream: 1,
      frame_number: 1,
      pause_ns: -1,
      usual_ns: -1,
      budget_bytes: 0,
      notes: [],
      history: [],
      frame,
    },
    reading: {
      target_names: ['Atlas', 'Source'],
      passes: [{ name: 'Odds', first_draw: 0, reads: [], unread: false }],
      draw_names: names,
      draw_findings: names.map(() => null),
      findings: [[]],
      draw_primitives: names.map(() => null),
    },
  };
  return { document, blobs };
}
