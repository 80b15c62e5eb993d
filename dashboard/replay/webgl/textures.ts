// Puts the textures that a draw samples on the GPU, from the capture's pictures of them.
import type { Input, Plane, Texture } from '../../client/capture-types';
import { levelSize, type Texels } from '../../client/picture-texels';
import { Refusal, type CarriedTexture } from '../backend';
import type { Stored } from '../store';
import { settingsOf, type Bench } from './bench';
import { colourFormat, depthFormat, internalFormat, isDepth, transferOf, type Format } from './formats';
import type { Gpu } from './gpu';
import { asFloats, loadDepth } from './load';
import type { Settings } from './settings';
import { pointOf } from './surface';

const TARGETS = new Map([
  ['Flat', 'TEXTURE_2D'],
  ['Array', 'TEXTURE_2D_ARRAY'],
  ['Cube', 'TEXTURE_CUBE_MAP'],
  ['Volume', 'TEXTURE_3D'],
]);
const SWIZZLES = ['GL_RED', 'GL_GREEN', 'GL_BLUE', 'GL_ALPHA', 'GL_ZERO', 'GL_ONE'];
const PLAIN = [0, 1, 2, 3];

/** How a texture is to be held, where the way that it is sampled bears on that. */
interface Holding {
  /** Indices into SWIZZLES. WebGL has no swizzle, so it is done to the texels. */
  swizzle: number[];
  /** WebGL 2 does not filter depth unless it compares it, and other APIs do. */
  depthAsColour: boolean;
  skipsDecoding: boolean;
}

interface Held extends Stored {
  object: WebGLTexture;
  /** The base and the last level that it is set to. */
  levels: string;
}

/** The planes of one aspect, or a refusal that says why some are not there. `name` is the texture's, for the user. */
export function keptPlanes(bench: Bench, texture: Texture, aspect: Plane['aspect'], name: string): Plane[] {
  const { model } = bench.recipe;
  const planes = texture.planes.filter((plane) => plane.aspect === aspect);
  const { missing = '' } = texture;
  const ofAnother = aspect !== 'Stencil' && missing.startsWith('The stencil');
  if ((missing.includes('could not be read') && !ofAnother) || !planes.length)
    throw new Refusal(`The capture lacks ${name}. ${missing}`.trim());
  if (!planes.every(({ picture }) => model.hasPicture(picture) && !model.item('pictures', picture)!.reduced))
    throw new Refusal(`The capture did not keep ${name}: it was over the budget.`);
  return planes;
}

function formatOf(texture: Texture, first: Texels, depth: boolean, holding: Holding): Format {
  const captured = holding.skipsDecoding ? '' : (texture.format ?? '');
  if (depth && !holding.depthAsColour) return depthFormat(captured, false);
  if (holding.swizzle.join() === PLAIN.join()) return colourFormat(captured, first);
  return colourFormat(/^S|SRGB/.test(captured) ? captured : '', { component: first.component, channels: 4 });
}

function fill(
  gpu: Gpu,
  held: Held,
  target: number,
  format: Format,
  plane: Plane,
  texels: Texels,
  from: number[],
) {
  const { gl } = gpu;
  const { level, layer } = plane;
  const layered = target === gl.TEXTURE_3D || target === gl.TEXTURE_2D_ARRAY;
  const face = target === gl.TEXTURE_CUBE_MAP ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + layer : target;
  if (isDepth(format)) {
    const framebuffer = gl.createFramebuffer();
    loadDepth(gpu, texels, () => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      if (layered)
        gl.framebufferTextureLayer(gl.FRAMEBUFFER, pointOf(gpu, format), held.object, level, layer);
      else gl.framebufferTexture2D(gl.FRAMEBUFFER, pointOf(gpu, format), face, held.object, level);
    });
    return gl.deleteFramebuffer(framebuffer);
  }
  const transfer = transferOf(gpu, format, texels, from);
  if (layered) gl.texSubImage3D(target, level, 0, 0, layer, texels.width, texels.height, 1, ...transfer);
  else gl.texSubImage2D(face, level, 0, 0, texels.width, texels.height, ...transfer);
}

async function hold(bench: Bench, texture: CarriedTexture, target: number, holding: Holding, name: string) {
  const { gpu, recipe } = bench;
  const { gl } = gpu;
  const depth = !texture.planes.some(({ aspect }) => aspect === 'Color') && texture.planes.length > 0;
  const all = keptPlanes(bench, texture, depth ? 'Depth' : 'Color', name);
  // A level of another size is left over from earlier storage, and cannot be sampled.
  const planes = all.filter(({ level, picture }) => {
    const [{ width, height }, due] = [recipe.model.item('pictures', picture)!, levelSize(texture, level)];
    return (
      width === due.width &&
      height === due.height &&
      2 ** level <= Math.max(texture.width, texture.height, texture.layers)
    );
  });
  if (!planes.length) throw new Refusal(`The pictures of ${name} are not of its size.`);
  const { width, height, layers } = texture;
  const most = gpu.limit(target === gl.TEXTURE_3D ? 'MAX_3D_TEXTURE_SIZE' : 'MAX_TEXTURE_SIZE');
  if (Math.max(width, height) > most)
    throw new Refusal(
      `It samples ${name} of ${width}×${height}, and this GPU’s are at most ${most} each way.`,
    );
  const pictures = await Promise.all(planes.map(({ picture }) => recipe.picture(picture)));
  const texels = depth ? pictures.map(asFloats) : pictures;
  const format = formatOf(texture, texels[0]!, depth, holding);
  const internal = internalFormat(gpu, format);
  const levels = Math.max(...planes.map(({ level }) => level)) + 1;
  const object = gl.createTexture();
  const bytes = texels.reduce((sum, each) => sum + each.bytes.byteLength, 0);
  const held: Held = { object, levels: '0,1000', bytes, destroy: () => gl.deleteTexture(object) };
  try {
    gl.bindTexture(target, object);
    if (target === gl.TEXTURE_2D || target === gl.TEXTURE_CUBE_MAP)
      gl.texStorage2D(target, levels, internal, width, height);
    else gl.texStorage3D(target, levels, internal, width, height, layers);
    planes.forEach((plane, at) => fill(gpu, held, target, format, plane, texels[at]!, holding.swizzle));
    if (texture.staleLevels && levels > 1) gl.generateMipmap(target);
    gpu.check(name);
  } catch (error) {
    held.destroy();
    throw error;
  }
  return held;
}

function samplerOf(gpu: Gpu, settings: Settings, name: string): WebGLSampler {
  const { gl } = gpu;
  if (settings.number('TEXTURE_LOD_BIAS', 0))
    throw new Refusal(`It samples ${name} with GL_TEXTURE_LOD_BIAS, which WebGL lacks.`);
  const choices = [
    'MIN_FILTER',
    'MAG_FILTER',
    'WRAP_S',
    'WRAP_T',
    'WRAP_R',
    'COMPARE_MODE',
    'COMPARE_FUNC',
  ].flatMap((part) => {
    const text = settings.text(`TEXTURE_${part}`)?.replace(/^GL_CLAMP$/, 'GL_CLAMP_TO_EDGE');
    if (!text) return [];
    const value = /^(0|GL_ZERO)$/.test(text) ? gl.NONE : gpu.find(text.replace('_R_TO', '_REF_TO'));
    if (value === undefined)
      throw new Refusal(`It samples ${name} with ${text}, which this browser’s WebGL lacks.`);
    return [[gpu.constant(`TEXTURE_${part}`), value] as const];
  });
  const anisotropy = settings.number('TEXTURE_MAX_ANISOTROPY', 1);
  if (anisotropy > 1) gpu.require('EXT_texture_filter_anisotropic', `filters ${name} anisotropically`);
  const sampler = gl.createSampler();
  for (const [parameter, value] of choices) gl.samplerParameteri(sampler, parameter, value);
  gl.samplerParameterf(sampler, gl.TEXTURE_MIN_LOD, settings.number('TEXTURE_MIN_LOD', -1000));
  gl.samplerParameterf(sampler, gl.TEXTURE_MAX_LOD, settings.number('TEXTURE_MAX_LOD', 1000));
  if (anisotropy > 1) gl.samplerParameterf(sampler, gpu.constant('TEXTURE_MAX_ANISOTROPY'), anisotropy);
  return sampler;
}

/** Such a texture reads as black. Replay's own storage is immutable, which would make it whole. */
function isIncomplete(api: string | undefined, texture: Texture, settings: Settings): boolean {
  const { width, height, levels, layers, shape } = texture;
  const mipmapped = !!settings.text('TEXTURE_MIN_FILTER')?.includes('MIPMAP');
  const repeats = ['S', 'T'].some((axis) => settings.text(`TEXTURE_WRAP_${axis}`) !== 'GL_CLAMP_TO_EDGE');
  if (api === 'webgl' && (width & (width - 1) || height & (height - 1)) && (mipmapped || repeats))
    return true;
  const mutable = api === 'webgl' || settings.text('TEXTURE_IMMUTABLE_FORMAT') === 'GL_FALSE';
  const chain = 32 - Math.clz32(Math.max(width, height, shape === 'Volume' ? layers : 1));
  return mutable && mipmapped && levels < Math.min(chain, settings.number('TEXTURE_MAX_LEVEL', 1000) + 1);
}

/** Gives the function that binds it to a unit, or null if the draw sampled nothing there. */
export async function loadInput(bench: Bench, input: Input): Promise<((unit: number) => void) | null> {
  const { gpu, recipe, store } = bench;
  const { gl } = gpu;
  const { api } = recipe.model.capture;
  const texture = recipe.model.item('textures', input.texture);
  if (!texture || texture.missing === 'It has no storage.') return null;
  const name = `the texture “${texture.label ?? input.name}”`;
  if (!TARGETS.has(texture.shape) || texture.samples > 1) {
    const what = texture.samples > 1 ? 'multisampled' : `of the shape ${texture.shape}`;
    throw new Refusal(`It samples ${name}, which is ${what}. WebGL has no such textures.`);
  }
  const settings = settingsOf(recipe, [input.sampler]);
  if (settings.text('DEPTH_STENCIL_TEXTURE_MODE') === 'GL_STENCIL_INDEX')
    throw new Refusal(`It samples the stencil of ${name}, which WebGL cannot.`);
  if (texture.planes.length && isIncomplete(api, texture, settings)) return null;
  const target = gpu.constant(TARGETS.get(texture.shape)!);
  const filters = ['MIN', 'MAG'].some((way) => settings.text(`TEXTURE_${way}_FILTER`)?.includes('LINEAR'));
  const compares = !!settings.text('TEXTURE_COMPARE_MODE')?.includes('COMPARE');
  const swizzle = [...'RGBA'].map((channel, at) =>
    SWIZZLES.indexOf(settings.text(`TEXTURE_SWIZZLE_${channel}`) ?? SWIZZLES[at]!),
  );
  const isOfDepth = !!texture.format?.startsWith('DEPTH');
  const holding: Holding = {
    swizzle,
    depthAsColour: isOfDepth && !compares && api !== 'webgl2' && (filters || swizzle.join() !== PLAIN.join()),
    skipsDecoding: !!settings.text('TEXTURE_SRGB_DECODE_EXT')?.includes('SKIP'),
  };
  if (filters && (holding.depthAsColour || (!isOfDepth && texture.format?.endsWith('32F'))))
    gpu.require('OES_texture_float_linear', `filters the 32-bit floats of ${name}`);
  const sampler = gpu.once(`sampler ${input.sampler}`, () => samplerOf(gpu, settings, name));
  const key = `texture ${input.texture} ${Object.values(holding).join()}`;
  const held = await store.get(key, () => hold(bench, texture, target, holding, name));
  const levels = [
    settings.number('TEXTURE_BASE_LEVEL', 0),
    settings.number('TEXTURE_MAX_LEVEL', 1000),
  ] as const;
  return (unit) => {
    gl.bindTexture(target, held.object);
    gl.bindSampler(unit, sampler);
    if (held.levels === levels.join()) return;
    held.levels = levels.join();
    gl.texParameteri(target, gl.TEXTURE_BASE_LEVEL, levels[0]);
    gl.texParameteri(target, gl.TEXTURE_MAX_LEVEL, levels[1]);
  };
}
