// Reads a surface as the capture's pictures hold it. WebGL hands over only 8-bit colour as it is. A shader writes
// the bits of any other colour, and of depth, to an integer target, and stencil is found by testing each bit.
import type { Aspect, Component } from '../../client/capture-types';
import { componentBytes } from '../../client/components';
import { Texels } from '../../client/picture-texels';
import { colourFormat, type Kind } from './formats';
import type { Gpu } from './gpu';
import { borrowing, Framebuffer, Surface, type Box } from './surface';

export const RGBA8 = colourFormat('', { component: 'Unorm8', channels: 4 });
const WORDS = colourFormat('', { component: 'Uint32', channels: 4 });

const READ_AS_IT_IS = /^(RGBA8|RGB8|SRGB8_ALPHA8)$/;
const ENCODINGS: Partial<Record<Component, string>> = {
  Unorm8: 'round(clamp(v, 0., 1.) * 255.)',
  Unorm16: 'round(clamp(v, 0., 1.) * 65535.)',
  Snorm8: 'ivec4(round(v * 127.))',
  Snorm16: 'ivec4(round(v * 32767.))',
  Float16: 'halfOf(v.r), halfOf(v.g), halfOf(v.b), halfOf(v.a)',
  Float32: 'floatBitsToUint(v)',
};

/**
 * With `single`, it writes the first channel's four bytes, which is a quarter as much to read. Halves are packed by
 * hand where packHalf2x16 may flush them to zero.
 */
const bitsShader = (prefix: string, component: Component, single: boolean): string => `
  uniform highp ${prefix}sampler2D source;
  uniform ivec2 corner;
  out ${single ? 'vec4' : 'uvec4'} result;
  uint halfOf(float v) {
    if (abs(v) < 1. / 16384.) return (floatBitsToUint(v) >> 16 & 0x8000u) | uint(abs(v) * 16777216.);
    return packHalf2x16(vec2(v, 0));
  }
  void main() {
    ${prefix}vec4 v = texelFetch(source, corner + ivec2(gl_FragCoord.xy), 0);
    uvec4 bits = uvec4(${ENCODINGS[component] ?? 'v'});
    result = ${single ? 'vec4(bits.rrrr >> uvec4(0, 8, 16, 24) & 255u) / 255.' : 'bits'};
  }`;

/** Four numbers for each texel of the bound framebuffer. */
function readBound({ gl }: Gpu, box: Box, words = false): Uint8Array | Uint32Array {
  const values = new (words ? Uint32Array : Uint8Array)(4 * box[2] * box[3]);
  gl.readPixels(
    ...box,
    words ? gl.RGBA_INTEGER : gl.RGBA,
    words ? gl.UNSIGNED_INT : gl.UNSIGNED_BYTE,
    values,
  );
  return values;
}

function readBits(gpu: Gpu, surface: Surface, { component, channels }: Kind, [x, y, width, height]: Box) {
  const single = channels === 1;
  return borrowing((borrow) => {
    const target = borrow(new Surface(gpu, single ? RGBA8 : WORDS, { width, height }));
    target.framebuffer.bind();
    gpu.plain();
    gpu.gl.viewport(...target.whole);
    gpu.gl.uniform2i(gpu.use(bitsShader(surface.format.prefix, component, single))('corner'), x, y);
    gpu.sample(surface.texture);
    gpu.cover();
    return new Uint32Array(readBound(gpu, target.whole, !single).buffer);
  });
}

function readStencil(gpu: Gpu, surface: Surface, box: Box) {
  const { gl } = gpu;
  return borrowing((borrow) => {
    borrow(new Framebuffer(gpu, [borrow(new Surface(gpu, RGBA8, surface))], surface));
    gpu.plain();
    gl.viewport(...box);
    const uniform = gpu.use('uniform float bit; out vec4 sum; void main() { sum = vec4(bit / 255.); }');
    gl.enable(gl.BLEND);
    gl.blendEquation(gl.FUNC_ADD);
    gl.blendFunc(gl.ONE, gl.ONE);
    gl.enable(gl.STENCIL_TEST);
    gl.stencilOp(gl.KEEP, gl.KEEP, gl.KEEP);
    for (let bit = 1; bit < 256; bit *= 2) {
      gl.stencilFunc(gl.EQUAL, bit, bit);
      gl.uniform1f(uniform('bit'), bit);
      gpu.cover();
    }
    return readBound(gpu, box);
  });
}

/** One number for each texel, or four. */
function readNumbers(gpu: Gpu, surface: Surface, aspect: Aspect, kind: Kind, box: Box) {
  if (aspect === 'Stencil') return readStencil(gpu, surface, box);
  if (kind.component !== 'Unorm8' || !READ_AS_IT_IS.test(surface.format.name))
    return readBits(gpu, surface, kind, box);
  surface.framebuffer.bind();
  return readBound(gpu, box);
}

export function read(gpu: Gpu, surface: Surface, aspect: Aspect, kind: Kind, box = surface.whole): Texels {
  const { component, channels } = kind;
  const numbers = borrowing((borrow) => {
    const resolved = surface.texture ? surface : borrow(new Surface(gpu, surface.format, surface));
    if (resolved !== surface) surface.copyTo(resolved, box);
    return readNumbers(gpu, resolved, aspect, kind, box);
  });
  gpu.check('the reading of a picture');
  const [, , width, height] = box;
  const List = { 1: Uint8Array, 2: Uint16Array }[componentBytes(component)] ?? Uint32Array;
  const kept = new List(width * height * channels);
  if (numbers.length === kept.length) kept.set(numbers);
  else {
    for (let channel = 0; channel < channels; channel++)
      for (let from = channel, to = channel; to < kept.length; from += 4, to += channels)
        kept[to] = numbers[from]!;
  }
  return new Texels({ component, channels, width, height, bottom_up: true }, kept.buffer);
}
