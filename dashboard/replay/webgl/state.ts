// Sets a step's fixed state from its groups, and refuses what WebGL has no way to do.
import type { Mode } from '../../client/capture-types';
import { Refusal } from '../backend';
import type { Gpu } from './gpu';
import type { Outputs, Routes } from './outputs';
import type { Linked } from './programs';
import type { Settings } from './settings';
import type { Box } from './surface';

interface Drawn {
  settings: Settings;
  linked: Linked;
}

type Four<Value> = [Value, Value, Value, Value];

/** Switches of native GL, with what they do. */
const LACKING = Object.entries({
  COLOR_LOGIC_OP: 'a logic operation',
  POLYGON_STIPPLE: 'a polygon stipple',
  SAMPLE_MASK: 'a sample mask',
  SAMPLE_SHADING: 'shading for each sample',
  SAMPLE_ALPHA_TO_ONE: 'alpha to one',
});

const lacks = (what: string): Refusal => new Refusal(`It uses ${what}, which WebGL lacks.`);

/** Null if the test is off. */
export const scissorOf = (settings: Settings): Box | null =>
  settings.on('SCISSOR_TEST') ? (settings.numbers('SCISSOR_BOX') as Box) : null;

export const viewportOf = (settings: Settings, { size }: Outputs): Box =>
  (settings.numbers('VIEWPORT') as Box | undefined) ?? [0, 0, size.width, size.height];

export function setScissor({ gl }: Gpu, box: Box | null): void {
  if (!box) return gl.disable(gl.SCISSOR_TEST);
  gl.enable(gl.SCISSOR_TEST);
  gl.scissor(...box);
}

export function requireDrawable(settings: Settings, mode: Mode): void {
  for (const [name, what] of LACKING) if (settings.on(name)) throw lacks(`${what} (GL_${name})`);
  if (settings.on('ALPHA_TEST') && settings.text('ALPHA_TEST_FUNC') !== 'GL_ALWAYS')
    throw lacks('the fixed alpha test (GL_ALPHA_TEST)');
  if (settings.text('query')) throw lacks('conditional rendering');
  if (settings.indices('VIEWPORT').length) throw lacks('several viewports');
  if (settings.text('MULTISAMPLE') === 'GL_FALSE' && settings.number('SAMPLES', 0) > 1)
    throw lacks('a multisampled target with GL_MULTISAMPLE off');
  if (mode === 'Points' && settings.on('POINT_SMOOTH')) throw lacks('smooth points');
  if (!mode.startsWith('Line')) return;
  for (const name of ['LINE_SMOOTH', 'LINE_STIPPLE']) if (settings.on(name)) throw lacks(`GL_${name}`);
}

/** `widest` is the captured device's limit, which it clamped the width to. */
export function requireLineWidth(gpu: Gpu, settings: Settings, widest: number): void {
  const width = Math.min(settings.number('LINE_WIDTH', 1), widest);
  const most = gpu.once(
    'widest line',
    () => gpu.gl.getParameter(gpu.gl.ALIASED_LINE_WIDTH_RANGE)[1] as number,
  );
  if (Math.round(width) > most)
    throw new Refusal(
      `Its lines are ${width} pixels wide, and this browser draws them ${most} wide at most.`,
    );
}

/** Those that extensions bring. Each is set only where it is not the default, and `plain` puts that back. */
function setExtended(gpu: Gpu, { settings, linked }: Drawn): void {
  const choose = (extension: string, method: string, use: string, chosen: unknown[], usual: unknown[]) => {
    if (chosen.join() === usual.join()) return;
    const call = gpu.method(extension, method, use);
    const valuesOf = (words: unknown[]) => words.map((word) => gpu.constant(String(word)));
    call(...valuesOf(chosen));
    gpu.undo.set(method, () => call(...valuesOf(usual)));
  };
  const enable = (extension: string, name: string, use: string) => {
    gpu.require(extension, use);
    gpu.gl.enable(gpu.constant(name));
    gpu.undo.set(name, () => gpu.gl.disable(gpu.constant(name)));
  };
  const clip = ['GL_LOWER_LEFT', 'GL_NEGATIVE_ONE_TO_ONE'];
  const chosenClip = ['CLIP_ORIGIN', 'CLIP_DEPTH_MODE'].map((name, at) => settings.text(name) ?? clip[at]);
  choose('EXT_clip_control', 'clipControlEXT', 'changes clip space', chosenClip, clip);
  const last = 'GL_LAST_VERTEX_CONVENTION';
  const provoking = (linked.hasFlatOutputs && settings.text('PROVOKING_VERTEX')) || last;
  const use = 'takes flat outputs from each primitive’s first vertex';
  choose('WEBGL_provoking_vertex', 'provokingVertexWEBGL', use, [provoking], [last]);
  const fill = settings.text('POLYGON_MODE')?.split(' ')[0] ?? 'GL_FILL';
  const faces = 'GL_FRONT_AND_BACK';
  choose(
    'WEBGL_polygon_mode',
    'polygonModeWEBGL',
    'draws polygons unfilled',
    [faces, fill],
    [faces, 'GL_FILL'],
  );
  if (fill !== 'GL_FILL' && settings.on('POLYGON_OFFSET_LINE'))
    enable('WEBGL_polygon_mode', 'POLYGON_OFFSET_LINE', 'offsets lines');
  if (settings.on('DEPTH_CLAMP')) enable('EXT_depth_clamp', 'DEPTH_CLAMP', 'clamps depth');
  for (const index of settings.indices('CLIP_DISTANCE'))
    enable('WEBGL_clip_cull_distance', `CLIP_DISTANCE${index}`, 'clips by distances');
}

/** What decides where fragments are made. It starts from plain state. */
export function setRasterizer(gpu: Gpu, drawn: Drawn, outputs: Outputs): void {
  const { settings } = drawn;
  const { gl } = gpu;
  gpu.plain();
  gl.viewport(...viewportOf(settings, outputs));
  const [near = 0, far = 1] = settings.numbers('DEPTH_RANGE') ?? [];
  if (near > far) throw lacks('a depth range that runs backwards');
  gl.depthRange(near, far);
  setScissor(gpu, scissorOf(settings));
  for (const name of ['RASTERIZER_DISCARD', 'CULL_FACE', 'POLYGON_OFFSET_FILL'] as const)
    if (settings.on(name)) gl.enable(gl[name]);
  gl.cullFace(gpu.constant(settings.text('CULL_FACE_MODE') ?? 'BACK'));
  gl.frontFace(gpu.constant(settings.text('FRONT_FACE') ?? 'CCW'));
  gl.lineWidth(settings.number('LINE_WIDTH', 1));
  const offset = ['FACTOR', 'UNITS', 'CLAMP'].map((part) => settings.number(`POLYGON_OFFSET_${part}`, 0));
  if (!offset[2]) gl.polygonOffset(offset[0]!, offset[1]!);
  else
    gpu.method('EXT_polygon_offset_clamp', 'polygonOffsetClampEXT', 'clamps its polygon offset')(...offset);
  const hint = settings.text('FRAGMENT_SHADER_DERIVATIVE_HINT') ?? 'DONT_CARE';
  gl.hint(gl.FRAGMENT_SHADER_DERIVATIVE_HINT, gpu.constant(hint));
  setExtended(gpu, drawn);
}

/** WebGL wants one reference and one pair of masks for both faces. A culled face can take the other's. */
function setStencil(gpu: Gpu, settings: Settings): void {
  const { gl } = gpu;
  const of = (face: string, name: string) =>
    settings.text(`STENCIL_${face}${name}`) ?? settings.text(`STENCIL_${name}`) ?? '';
  const numbersOf = (face: string) =>
    ['REF', 'VALUE_MASK', 'WRITEMASK'].map((name) => Number(of(face, name)));
  const culled = settings.on('CULL_FACE') ? settings.text('CULL_FACE_MODE') : undefined;
  if (!culled && numbersOf('').join() !== numbersOf('BACK_').join())
    throw lacks('a stencil reference or mask of its own for each face');
  const [reference = 0, mask = 0, writes = 0] = numbersOf(culled === 'GL_FRONT' ? 'BACK_' : '');
  gl.enable(gl.STENCIL_TEST);
  gl.stencilMask(writes);
  for (const [side, face] of [
    [gl.FRONT, ''],
    [gl.BACK, 'BACK_'],
  ] as const) {
    const choice = (name: string) => gpu.constant(of(face, name));
    gl.stencilFuncSeparate(side, choice('FUNC'), reference, mask);
    gl.stencilOpSeparate(side, choice('FAIL'), choice('PASS_DEPTH_FAIL'), choice('PASS_DEPTH_PASS'));
  }
}

/** A test is off where the pass lacks its aspect, though the surface may have it. */
export function setTests(gpu: Gpu, settings: Settings, outputs: Outputs): void {
  const { gl } = gpu;
  if (settings.on('DEPTH_TEST') && outputs.has('Depth')) {
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gpu.constant(settings.text('DEPTH_FUNC') ?? 'LESS'));
    gl.depthMask(settings.on('DEPTH_WRITEMASK'));
  }
  if (settings.on('STENCIL_TEST') && outputs.has('Stencil')) setStencil(gpu, settings);
  if (settings.on('SAMPLE_ALPHA_TO_COVERAGE')) gl.enable(gl.SAMPLE_ALPHA_TO_COVERAGE);
  if (!settings.on('SAMPLE_COVERAGE')) return;
  gl.enable(gl.SAMPLE_COVERAGE);
  gl.sampleCoverage(settings.number('SAMPLE_COVERAGE_VALUE', 1), settings.on('SAMPLE_COVERAGE_INVERT'));
}

/** Calls `shared` if every routed output has the same values, or else the extension's `own` for each. */
function setEach<Values extends unknown[]>(
  gpu: Gpu,
  routes: Routes,
  valuesOf: (index: number) => Values,
  shared: (...values: Values) => void,
  own: (values: Values) => [method: string, ...values: unknown[]],
): void {
  const used = routes.flatMap((plane, index) => (plane ? [[index, valuesOf(index)] as const] : []));
  if (!used[0]) return;
  if (used.every(([, values]) => values.join() === used[0]![1].join())) return shared(...used[0][1]);
  for (const [index, values] of used) {
    const [method, ...rest] = own(values);
    const call = gpu.method('OES_draw_buffers_indexed', method, 'blends or masks each output in its own way');
    if (/able/.test(method)) call(gpu.gl.BLEND, index);
    else call(index, ...rest);
  }
}

export function setMasks(gpu: Gpu, settings: Settings, routes: Routes): void {
  const maskOf = (index: number) => {
    const words = settings.text('COLOR_WRITEMASK', index)?.split(' ') ?? [];
    const { kind, surface } = routes[index]!;
    const addedAlpha = kind.channels < surface.format.channels;
    return [0, 1, 2, 3].map((at) => words[at] !== 'GL_FALSE' && !(at === 3 && addedAlpha)) as Four<boolean>;
  };
  const shared = (...mask: Four<boolean>) => gpu.gl.colorMask(...mask);
  setEach(gpu, routes, maskOf, shared, (mask) => ['colorMaskiOES', ...mask]);
  gpu.turn(gpu.gl.DITHER, settings.on('DITHER'));
}

export function setBlend(gpu: Gpu, settings: Settings, routes: Routes): void {
  const { gl } = gpu;
  const blends = (index: number) => settings.on('BLEND', index) && !routes[index]?.surface.format.prefix;
  if (!routes.some((plane, index) => plane && blends(index))) return;
  if (routes.some((plane, index) => blends(index) && plane?.surface.format.name.endsWith('32F')))
    gpu.require('EXT_float_blend', 'blends 32-bit floats');
  const choices =
    <Values extends number[]>(...names: string[]) =>
    (index: number) =>
      names.map((name) => gpu.constant(settings.text(`BLEND_${name}`, index) ?? '')) as Values;
  setEach(
    gpu,
    routes,
    (index): [boolean] => [blends(index)],
    (on) => gpu.turn(gl.BLEND, on),
    ([on]) => [on ? 'enableiOES' : 'disableiOES'],
  );
  setEach(
    gpu,
    routes,
    choices<Four<number>>('SRC_RGB', 'DST_RGB', 'SRC_ALPHA', 'DST_ALPHA'),
    (...factors) => gl.blendFuncSeparate(...factors),
    (factors) => ['blendFuncSeparateiOES', ...factors],
  );
  setEach(
    gpu,
    routes,
    choices<[number, number]>('EQUATION_RGB', 'EQUATION_ALPHA'),
    (...equations) => gl.blendEquationSeparate(...equations),
    (equations) => ['blendEquationSeparateiOES', ...equations],
  );
  gl.blendColor(...((settings.numbers('BLEND_COLOR') ?? [0, 0, 0, 0]) as Four<number>));
}
