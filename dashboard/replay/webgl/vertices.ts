// Runs a draw's vertex shader over a run of vertices, as points, and keeps its outputs by transform feedback.
import { Refusal, type ShadedVertices, type VertexOutput, type WantedVertices } from '../backend';
import { commonDivisor } from '../common-divisor';
import { NO_EDITS, type Edits } from '../edits';
import type { Bench } from './bench';
import { loadShading, type Shading } from './draw';
import { declaredOutputs, declaring, mentions, OWN, renamed, writingOne, type Declared } from './glsl';
import type { Outputs } from './outputs';
import type { Linked, Variant } from './programs';
import { viewportOf } from './state';

const MOST_BYTES = 256 * 2 ** 20;
const TYPE = /^(?:(float|int|uint)|([iu]?)vec([2-4])|mat([2-4])(?:x([2-4]))?)$/;

interface Wanted {
  name: string;
  components: number;
  List: typeof Float32Array | typeof Int32Array | typeof Uint32Array;
}

const POSITION: Wanted = { name: 'gl_Position', components: 4, List: Float32Array };

function wantedOf({ name, type, isArray }: Declared): Wanted | [] {
  const [whole, scalar, letter, rows, columns, matrixRows = columns] = TYPE.exec(type) ?? [];
  if (!whole || isArray) return [];
  const List = { i: Int32Array, u: Uint32Array }[(scalar ?? letter ?? '')[0] as 'i'] ?? Float32Array;
  return { name, components: columns ? Number(columns) * Number(matrixRows) : Number(rows ?? 1), List };
}

const varyings = new WeakMap<Linked, Wanted[]>();

/** WebGL does not list a shader's outputs. An `#error` after each declaration shows which are compiled. */
function varyingsOf({ programs }: Bench, linked: Linked): Wanted[] {
  if (varyings.has(linked)) return varyings.get(linked)!;
  const { vertex } = linked.sources;
  const declared = declaredOutputs(vertex);
  const marked = declared.reduceRight(
    (text, { end }, at) => `${text.slice(0, end)}\n#error ${OWN}${at}_\n${text.slice(end)}`,
    vertex,
  );
  const log = programs.logOf('vertex', marked);
  const found = declared.filter((_, at) => log.includes(`${OWN}${at}_`)).flatMap(wantedOf);
  return varyings.set(linked, found).get(linked)!;
}

/** One range and instance are drawn alone, so their numbers come from uniforms. */
const feedingBack = (names: string[]): Variant => ({
  key: `feeding back ${names.join()}`,
  change({ vertex }) {
    const instanced = renamed(vertex, 'gl_InstanceID', `(gl_InstanceID + ${OWN}first.x)`);
    const numbered = renamed(instanced, 'gl_DrawID', `${OWN}first.y`);
    const source = mentions(numbered, `${OWN}first`)
      ? declaring(numbered, `uniform highp ivec2 ${OWN}first;`)
      : vertex;
    return { vertex: source, fragment: writingOne(vertex), varyings: names };
  },
});

async function capture(
  bench: Bench,
  shading: Shading,
  group: Wanted[],
  wanted: WantedVertices,
  baseInstance: number,
  edits: Edits,
) {
  const { gpu } = bench;
  const { gl } = gpu;
  const { first, count, range } = wanted;
  // An instanced attribute can only be pointed at the start of one of its elements.
  const divisors = shading.geometry.attributes.map(({ divisor }) => divisor || 1);
  const lead = wanted.firstInstance % divisors.reduce((all, one) => (all * one) / commonDivisor(all, one), 1);
  const width = group.reduce((sum, { components }) => sum + components, 0);
  const [bytes, skipped] = [4 * width * count * (lead + wanted.instances), 4 * width * count * lead];
  if (bytes > MOST_BYTES) throw new Refusal('The outputs of its vertices take more than 256 MiB.');
  const words = new Uint32Array((bytes - skipped) / 4);
  const buffer = gl.createBuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gpu.plain();
  gl.enable(gl.RASTERIZER_DISCARD);
  shading.use();
  gl.uniform2i(
    gl.getUniformLocation(shading.linked.program, `${OWN}first`),
    wanted.firstInstance - lead,
    range,
  );
  shading.point(baseInstance, wanted.firstInstance - lead);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
  gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, bytes, gl.STREAM_COPY);
  gl.beginTransformFeedback(gl.POINTS);
  gl.drawArraysInstanced(gl.POINTS, first, count, lead + wanted.instances);
  gl.endTransformFeedback();
  if (edits !== NO_EDITS) await gpu.finished();
  gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, skipped, words);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, null);
  gl.deleteBuffer(buffer);
  gpu.check('the run of its vertex shader');
  let start = 0;
  return group.map(({ name, components, List }): VertexOutput => {
    const own = new Uint32Array((words.length / width) * components);
    for (let to = 0, from = start; to < own.length; from += width - components)
      for (const end = to + components; to < end;) own[to++] = words[from++]!;
    start += components;
    return { name: shading.linked.captured(name), components, values: new List(own.buffer) };
  });
}

export async function shadeVertices(
  bench: Bench,
  outputs: Outputs,
  step: number,
  edits: Edits,
  wanted: WantedVertices,
): Promise<ShadedVertices> {
  const { linked, settings } = await loadShading(bench, step, edits);
  const most = bench.gpu.limit('MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS');
  const groups = [[POSITION]];
  for (const varying of wanted.positionOnly ? [] : varyingsOf(bench, linked)) {
    const taken = groups.at(-1)!.reduce((sum, { components }) => sum + components, 0);
    if (taken + varying.components > most) groups.push([]);
    groups.at(-1)!.push(varying);
  }
  const baseInstance = bench.recipe.model.frame.draws[step]!.ranges[wanted.range]?.base_instance ?? 0;
  const found: VertexOutput[] = [];
  for (const group of groups) {
    const shading = await loadShading(bench, step, edits, feedingBack(group.map(({ name }) => name)));
    found.push(...(await capture(bench, shading, group, wanted, baseInstance, edits)));
  }
  if (settings.text('CLIP_ORIGIN') === 'GL_UPPER_LEFT') {
    const { values } = found[0]!;
    for (let at = 1; at < values.length; at += 4) values[at] = -values[at]!;
  }
  const [x, bottom, width, height] = viewportOf(settings, outputs);
  return {
    outputs: found,
    nearZ: settings.text('CLIP_DEPTH_MODE') === 'GL_ZERO_TO_ONE' ? 0 : -1,
    viewport: { x, y: outputs.size.height - bottom - height, width, height },
  };
}
