// Which of WebGL's formats holds a captured texture or target, and how a picture's texels are handed to it.
import type { Component, PictureLayout } from '../../client/capture-types';
import { componentKind, isSigned, normScale } from '../../client/components';
import type { Texels } from '../../client/picture-texels';
import { Refusal } from '../backend';
import type { Gpu } from './gpu';

/** By component: the end of its formats' names, GL's type, its array, and the bits that stand for 1. */
const COMPONENTS = {
  Unorm8: ['8', 'UNSIGNED_BYTE', Uint8Array, 0xff],
  Snorm8: ['8_SNORM', 'BYTE', Int8Array, 0x7f],
  Uint8: ['8UI', 'UNSIGNED_BYTE', Uint8Array, 1],
  Sint8: ['8I', 'BYTE', Int8Array, 1],
  Unorm16: ['16', 'UNSIGNED_SHORT', Uint16Array, 0xffff],
  Snorm16: ['16_SNORM', 'SHORT', Int16Array, 0x7fff],
  Uint16: ['16UI', 'UNSIGNED_SHORT', Uint16Array, 1],
  Sint16: ['16I', 'SHORT', Int16Array, 1],
  Uint32: ['32UI', 'UNSIGNED_INT', Uint32Array, 1],
  Sint32: ['32I', 'INT', Int32Array, 1],
  Float16: ['16F', 'HALF_FLOAT', Uint16Array, 0x3c00],
  Float32: ['32F', 'FLOAT', Float32Array, 1],
} as const;

type TexelArray = InstanceType<(typeof COMPONENTS)[keyof typeof COMPONENTS][2]>;

/** A picture widens these, so only their names tell them. */
const NARROW = /^(RGB565|RGBA4|RGB5_A1|RGB10_A2(UI)?|R11F_G11F_B10F|RGB9_E5|RGBA?16F)$/;
const CHANNELS = ['R', 'RG', 'RGB', 'RGBA'];

export type Kind = Pick<PictureLayout, 'component' | 'channels'>;

export interface Format {
  /** GL's, without "GL_". */
  name: string;
  channels: number;
  /** What GLSL puts before "vec4" and "sampler" for it. */
  prefix: '' | 'i' | 'u';
}

function rowOf(component: Component) {
  if (!(component in COMPONENTS)) throw new Refusal(`WebGL has no texels of ${component}.`);
  return COMPONENTS[component as keyof typeof COMPONENTS];
}

export function arrayOf(component: Component, from: ArrayBuffer | number): TexelArray {
  const List = rowOf(component)[2];
  return new List(from as ArrayBuffer);
}

/** A compressed or luminance texture's picture holds what a shader saw, so its format follows the picture. */
export function colourFormat(captured: string, { component, channels }: Kind): Format {
  const prefix = componentKind(component) !== 'integer' ? '' : isSigned(component) ? 'i' : 'u';
  if (NARROW.test(captured)) return { name: captured, channels, prefix };
  if (/^S(R|LUM)|SRGB/.test(captured) && component === 'Unorm8')
    return { name: channels === 4 ? 'SRGB8_ALPHA8' : 'SRGB8', channels: Math.max(channels, 3), prefix };
  return { name: CHANNELS[channels - 1] + rowOf(component)[0], channels, prefix };
}

/** WebGL draws to few formats of three channels. The others get a fourth, which stays 1. */
export function targetFormat(captured: string, kind: Kind): Format {
  const format = colourFormat(captured, kind);
  if (format.channels !== 3 || /^(RGB8|RGB565|R11F_G11F_B10F|RGB9_E5)$/.test(format.name)) return format;
  const wider = { RGB10: 'RGB10_A2', RGB16F: 'RGBA16F' }[captured] ?? captured;
  return colourFormat(wider, { ...kind, channels: 4 });
}

export function depthFormat(captured: string, stencil: boolean): Format {
  const bits = /DEPTH(16|32F)/.exec(captured)?.[1] ?? '24';
  const name = stencil ? `DEPTH${bits === '32F' ? bits : 24}_STENCIL8` : `DEPTH_COMPONENT${bits}`;
  return { name, channels: 1, prefix: '' };
}

export const isDepth = ({ name }: Format): boolean => name.startsWith('DEPTH');

/** For what the capture has no picture of. */
export function kindOf(captured: string): Kind {
  const [, letters = 'RGBA', ending] = /^(RGBA|RGB|RG|R)(.*)$/.exec(captured) ?? [];
  const component = Object.entries(COMPONENTS).find(([, row]) => row[0] === ending)?.[0] ?? 'Unorm8';
  return { component: component as Component, channels: letters.length };
}

export function internalFormat(gpu: Gpu, { name }: Format): number {
  if (/^(R|RG|RGB|RGBA)16(_SNORM)?$/.test(name))
    gpu.require('EXT_texture_norm16', `has a texture of ${name}`);
  return gpu.constant(name);
}

/**
 * Each channel takes the one of the picture's that `from` names. What a shader would see fills in: 0 for a
 * missing colour and for 4, and 1 for a missing alpha and for 5.
 */
function rearranged({ component, channels, bytes }: Texels, from: readonly number[]): TexelArray {
  const given = arrayOf(component, bytes);
  if (from.length === channels && from.every((channel, at) => channel === at)) return given;
  const made = arrayOf(component, (given.length / channels) * from.length);
  from.forEach((channel, first) => {
    const filler = channel === 3 || channel === 5 ? rowOf(component)[3] : 0;
    for (let to = first, at = channel; to < made.length; to += from.length, at += channels)
      made[to] = channel < channels ? given[at]! : filler;
  });
  return made;
}

/** The last three arguments of `texSubImage2D`. */
export function transferOf(
  gpu: Gpu,
  { name, channels, prefix }: Format,
  texels: Texels,
  swizzle: readonly number[] = [0, 1, 2, 3],
): [layout: number, type: number, values: TexelArray] {
  const layout = gpu.constant((channels === 1 ? 'RED' : CHANNELS[channels - 1]) + (prefix && '_INTEGER'));
  const values = rearranged(texels, swizzle.slice(0, channels));
  if (!name.startsWith('RGB10_A2')) return [layout, gpu.constant(rowOf(texels.component)[1]), values];
  const narrowed = (at: number, most: number): number =>
    prefix ? values[at]! : Math.round((values[at]! * most) / normScale(texels.component));
  const packed = new Uint32Array(values.length / 4).map((_, texel) =>
    [1023, 1023, 1023, 3].reduce((word, most, at) => word | (narrowed(4 * texel + at, most) << (10 * at)), 0),
  );
  return [layout, gpu.gl.UNSIGNED_INT_2_10_10_10_REV, packed];
}
