// Tries a draw at one texel. An occlusion query, on the real outputs with every write off, tells whether it gets
// through. It is then drawn to 32-bit targets, over a copy of that texel's depth and stencil, for what it brings.
import type { Component } from '../../client/capture-types';
import type { Texel } from '../../client/picture-address';
import type { Probed, Tests } from '../backend';
import type { Edits } from '../edits';
import type { Bench } from './bench';
import { loadDraw, writtenRoutes, type Draw } from './draw';
import { colourFormat } from './formats';
import { renamed } from './glsl';
import type { Outputs, Routes } from './outputs';
import type { Variant } from './programs';
import { read, RGBA8 } from './read';
import { scissorOf, setRasterizer, setScissor, setTests } from './state';
import { borrowing, boxOf, Framebuffer, overlap, Surface, type Box } from './surface';

const KEEPING: Variant = {
  key: 'keeping',
  change: ({ vertex, fragment }) => ({ vertex, fragment: renamed(fragment, 'discard', '0') }),
};
const WIDE: Record<string, Component> = { '': 'Float32', i: 'Sint32', u: 'Uint32' };
const FIRST = { x: 0, y: 0 };

interface Trial {
  bench: Bench;
  outputs: Outputs;
  draw: Draw;
  box: Box;
  tests: Tests;
}

/** Gives a query of whether any sample passed. `change` has the last word on the state. */
function attempt(
  { bench: { gpu }, outputs, draw, box, tests }: Trial,
  target: Framebuffer,
  change: () => void,
) {
  const { gl } = gpu;
  target.bind();
  setRasterizer(gpu, draw, outputs);
  setTests(gpu, draw.settings, outputs);
  setScissor(gpu, overlap(box, (tests.scissor && scissorOf(draw.settings)) || box));
  if (!tests.culling) gl.disable(gl.CULL_FACE);
  if (!tests.stencil) gl.disable(gl.STENCIL_TEST);
  if (!tests.depth) gl.depthFunc(gl.ALWAYS);
  change();
  const query = gl.createQuery();
  gl.beginQuery(gl.ANY_SAMPLES_PASSED, query);
  try {
    draw.issue();
  } finally {
    gl.endQuery(gl.ANY_SAMPLES_PASSED);
  }
  return query;
}

/** The values count only if the query says that a fragment passed at the texel's centre. */
function bring(trial: Trial, routes: Routes): { query: WebGLQuery; values: Probed['values'] } {
  const { bench, outputs, draw, box } = trial;
  const { gpu } = bench;
  const { gl } = gpu;
  // gl_FragCoord must stay as it was, so the targets reach from the origin to the texel.
  const size = { width: box[0] + 1, height: box[1] + 1 };
  return borrowing((borrow) => {
    const kinds = routes.map(
      (plane) => plane && { component: WIDE[plane.surface.format.prefix]!, channels: 4 },
    );
    const colours = kinds.map((kind) =>
      kind && (kind.component !== 'Float32' || gpu.has('EXT_color_buffer_float'))
        ? borrow(new Surface(gpu, colourFormat('', kind), size))
        : undefined,
    );
    const depth = outputs.depth && borrow(new Surface(gpu, outputs.depth.format, size));
    const empty = !depth && !colours.some(Boolean);
    const target = borrow(
      new Framebuffer(gpu, empty ? [borrow(new Surface(gpu, RGBA8, size))] : colours, depth),
    );
    const run = (change: () => void) => {
      if (depth) outputs.depth!.copyTo(depth, box);
      return attempt(trial, target, change);
    };
    const query = run(() => empty && gl.colorMask(false, false, false, false));
    const values: Probed['values'] = Array.from(outputs.planes, (plane) => {
      const at = plane ? routes.indexOf(plane) : -1;
      if (!colours[at]) return null;
      return read(gpu, colours[at], 'Color', kinds[at]!, box).values(FIRST).slice(0, plane!.kind.channels);
    });
    const index = outputs.planes.findIndex((plane) => plane?.output.aspect === 'Depth');
    if (index < 0) return { query, values };
    // Only a depth that is written can be read.
    const writeDepth = () => {
      if (!draw.settings.on('DEPTH_TEST')) gl.depthFunc(gl.ALWAYS);
      gl.enable(gl.DEPTH_TEST);
      gl.depthMask(true);
    };
    gl.deleteQuery(run(writeDepth));
    values[index] = read(gpu, depth!, 'Depth', { component: 'Float32', channels: 1 }, box).values(FIRST);
    return { query, values };
  });
}

export async function probe(
  bench: Bench,
  outputs: Outputs,
  step: number,
  edits: Edits,
  texel: Texel,
  tests: Tests,
): Promise<Probed> {
  const { gpu } = bench;
  const { gl } = gpu;
  const draw = await loadDraw(bench, step, edits, tests.discard ? undefined : KEEPING);
  const trial = { bench, outputs, draw, tests, box: boxOf({ ...texel, width: 1, height: 1 }, outputs.size) };
  const routes = writtenRoutes(outputs, draw);
  const query = attempt(trial, outputs.framebuffer(routes), () => {
    gl.colorMask(false, false, false, false);
    gl.depthMask(false);
    gl.stencilMask(0);
  });
  const passed = await gpu.resultOf(query);
  gpu.check('the trial of a draw');
  const none = Array.from(outputs.planes, () => null);
  if (!passed) return { passed: false, values: none };
  // With several samples, one may pass a test that the centre fails against the resolved depth.
  for (const each of [tests, { ...tests, depth: false, stencil: false }]) {
    const { query, values } = bring({ ...trial, tests: each }, routes);
    if (await gpu.resultOf(query)) return { passed: true, values };
  }
  return { passed: true, values: none };
}
