// Turns a draw's ranges into WebGL's calls. WebGL has no base vertex and no quads, and always restarts at the
// largest index, so a draw that depends on any of that gets indices of its own.
import type { CaptureDraw, Geometry, Mode, VertexRange } from '../../client/capture-types';
import { Refusal } from '../backend';
import { isFromPage, type Bench } from './bench';
import { storedBuffer } from './buffers';
import type { Gpu } from './gpu';

const MODES: Partial<Record<Mode, string>> = {
  Points: 'POINTS',
  Lines: 'LINES',
  LineStrip: 'LINE_STRIP',
  LineLoop: 'LINE_LOOP',
  Triangles: 'TRIANGLES',
  TriangleStrip: 'TRIANGLE_STRIP',
  TriangleFan: 'TRIANGLE_FAN',
  Quads: 'TRIANGLES',
};
const LISTS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array };
/** Both triangles end on the quad's last corner, which is its provoking vertex. */
const QUAD = [0, 1, 3, 1, 2, 3];
const RESTART = 0xffffffff;
const MOST_OWN_INDICES = 2 ** 26;

interface Calls {
  /** `first` counts bytes of `indices`, if there are any. */
  ranges: VertexRange[];
  indices?: { buffer: WebGLBuffer; bytes: number };
}

/** WebGL's multi-draws give each range its number as gl_DrawID. */
export function drawRanges(gpu: Gpu, mode: number, ranges: VertexRange[], indexBytes = 0): void {
  const { gl } = gpu;
  const type = { 1: gl.UNSIGNED_BYTE, 2: gl.UNSIGNED_SHORT, 4: gl.UNSIGNED_INT }[indexBytes];
  if (ranges.length > 1 && gpu.has('WEBGL_multi_draw')) {
    const [firsts, counts, instances] = (['first', 'count', 'instances'] as const).map((key) => [
      Int32Array.from(ranges, (range) => range[key]),
      0,
    ]) as [unknown[], unknown[], unknown[]];
    const call = gpu.method('WEBGL_multi_draw', `multiDraw${type ? 'Elements' : 'Arrays'}InstancedWEBGL`, '');
    const lists = type ? [...counts, type, ...firsts] : [...firsts, ...counts];
    return call(mode, ...lists, ...instances, ranges.length);
  }
  for (const { first, count, instances } of ranges) {
    if (type) gl.drawElementsInstanced(mode, count, type, first, instances);
    else gl.drawArraysInstanced(mode, first, count, instances);
  }
}

async function indicesOf(
  bench: Bench,
  { index_buffer, index_bytes }: Geometry,
  { first, count }: VertexRange,
) {
  const { blob, offset } = bench.recipe.model.item('buffers', index_buffer)!;
  const bytes = (await bench.recipe.blob(blob)).slice(first - offset, first - offset + count * index_bytes);
  if (first < offset || bytes.byteLength < count * index_bytes)
    throw new Refusal('Its indices run past the end of their buffer.');
  return new LISTS[index_bytes as 1](bytes);
}

async function needsOwnIndices(
  bench: Bench,
  { mode, ranges }: CaptureDraw,
  geometry: Geometry,
): Promise<boolean> {
  const { index_bytes: bytes, restart_index: restart } = geometry;
  if (mode === 'Quads') return true;
  if (!bytes) return false;
  const { blob, offset } = bench.recipe.model.item('buffers', geometry.index_buffer)!;
  if (ranges.some(({ base_vertex, first }) => base_vertex || (first - offset) % bytes)) return true;
  const largest = 2 ** (8 * bytes) - 1;
  if (restart === largest || bytes === 4) return restart >= 0 && restart !== largest;
  if (restart >= 0) return true;
  const all = await bench.recipe.blob(blob);
  return bench.gpu.once(`holds the largest ${blob} ${bytes}`, () =>
    new LISTS[bytes as 1](all, 0, Math.floor(all.byteLength / bytes)).includes(largest),
  );
}

async function ownCalls(bench: Bench, step: number, geometry: Geometry): Promise<Calls> {
  const draw = bench.recipe.model.frame.draws[step]!;
  const quads = draw.mode === 'Quads';
  let total = 0;
  const ranges = draw.ranges.map((range) => {
    const count = quads ? 6 * Math.floor(range.count / 4) : range.count;
    return { ...range, first: 4 * ((total += count) - count), count };
  });
  if (total > MOST_OWN_INDICES) throw new Refusal('It needs over 67 million indices rewritten for WebGL.');
  const buffer = await storedBuffer(bench, bench.gpu.gl.ELEMENT_ARRAY_BUFFER, `of step ${step}`, async () => {
    const own = new Uint32Array(total);
    for (const [index, range] of draw.ranges.entries()) {
      const given = geometry.index_bytes ? await indicesOf(bench, geometry, range) : undefined;
      const { first, count } = ranges[index]!;
      for (let at = 0; at < count; at++) {
        const element = quads ? 4 * Math.floor(at / 6) + QUAD[at % 6]! : at;
        const vertex = given ? given[element]! + range.base_vertex : range.first + element;
        own[first / 4 + at] = given?.[element] === geometry.restart_index ? RESTART : vertex;
      }
    }
    return own;
  });
  return { ranges, indices: { buffer, bytes: 4 } };
}

async function callsOf(bench: Bench, step: number, geometry: Geometry): Promise<Calls> {
  const { recipe, gpu } = bench;
  const draw = recipe.model.frame.draws[step]!;
  const kept = recipe.model.item('buffers', geometry.index_buffer);
  if (geometry.index_bytes && !recipe.model.hasBlob(kept?.blob ?? 0))
    throw new Refusal('The capture did not keep its indices.');
  if (await needsOwnIndices(bench, draw, geometry)) return ownCalls(bench, step, geometry);
  if (!kept || !geometry.index_bytes) return { ranges: draw.ranges };
  const end = kept.offset + recipe.model.item('blobs', kept.blob)!.size;
  if (draw.ranges.some(({ first, count }) => count && first + count * geometry.index_bytes > end))
    throw new Refusal('Its indices run past the end of their buffer.');
  const bytes = async () => new Uint8Array(await recipe.blob(kept.blob));
  const buffer = await storedBuffer(bench, gpu.gl.ELEMENT_ARRAY_BUFFER, String(kept.blob), bytes);
  const ranges = draw.ranges.map((range) => ({ ...range, first: Math.max(0, range.first - kept.offset) }));
  return { ranges, indices: { buffer, bytes: geometry.index_bytes } };
}

/** Gives the function that draws. It calls `point` first, and again for each other base instance. */
export async function loadRanges(bench: Bench, step: number, geometry: Geometry) {
  const { gpu } = bench;
  const { mode, ranges: given } = bench.recipe.model.frame.draws[step]!;
  if (!MODES[mode]) throw new Refusal(`WebGL cannot draw its kind of primitive (${mode.toLowerCase()}).`);
  if (!given.length && !isFromPage(bench.recipe))
    throw new Refusal(
      'The capture does not know which vertices it drew, as when transform feedback counts them.',
    );
  const primitive = gpu.constant(MODES[mode]);
  const { ranges, indices } = await callsOf(bench, step, geometry);
  const together = ranges.every(({ base_instance }) => base_instance === ranges[0]!.base_instance);
  const groups = together ? [ranges] : ranges.map((range) => [range]);
  return (point: (baseInstance: number) => void, repeats = 1): void => {
    for (const group of groups) {
      point(group[0]?.base_instance ?? 0);
      if (indices) gpu.gl.bindBuffer(gpu.gl.ELEMENT_ARRAY_BUFFER, indices.buffer);
      for (let turn = 0; turn < repeats; turn++) drawRanges(gpu, primitive, group, indices?.bytes);
    }
  };
}
