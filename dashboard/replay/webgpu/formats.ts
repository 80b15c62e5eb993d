// How the texels of WebGPU's formats lie in GPU memory, against how a capture's pictures hold them.
import type { Aspect, Component, PictureLayout } from '../../client/capture-types';

export interface Storage {
  component: Component;
  channels: number;
  /** Of one texel in GPU memory. */
  bytes: number;
  /** Each leaves its argument as it is. */
  toPicture(stored: ArrayBuffer): ArrayBuffer;
  fromPicture(picture: ArrayBuffer): ArrayBuffer;
}

const same = (bytes: ArrayBuffer): ArrayBuffer => bytes;

const turnBgra = (bytes: ArrayBuffer): ArrayBuffer =>
  new Uint32Array(bytes).map((word) => (word & 0xff00ff00) | ((word >>> 16) & 255) | ((word & 255) << 16))
    .buffer;

/** Bit fields of a word, the lowest first. A picture has each in 16 bits, multiplied by `scale(width)`. */
function fields(component: Component, widths: number[], scale: (width: number) => number): Storage {
  const channels = widths.length;
  const shifts = widths.map((_, index) => index * widths[0]!);
  const scales = widths.map(scale);
  return {
    component,
    channels,
    bytes: 4,
    toPicture(stored) {
      const words = new Uint32Array(stored);
      return new Uint16Array(words.length * channels).map((_, at) => {
        const index = at % channels;
        const field = (words[(at - index) / channels]! >>> shifts[index]!) & ((1 << widths[index]!) - 1);
        return Math.round(field * scales[index]!);
      }).buffer;
    },
    fromPicture(picture) {
      const values = new Uint16Array(picture);
      return new Uint32Array(values.length / channels).map((word, texel) => {
        for (let index = 0; index < channels; index++)
          word |= Math.round(values[texel * channels + index]! / scales[index]!) << shifts[index]!;
        return word;
      }).buffer;
    },
  };
}

const SHARED_EXPONENT: Storage = {
  component: 'Float32',
  channels: 3,
  bytes: 4,
  toPicture(stored) {
    const words = new Uint32Array(stored);
    return new Float32Array(words.length * 3).map((_, at) => {
      const word = words[Math.floor(at / 3)]!;
      return ((word >>> (9 * (at % 3))) & 511) * 2 ** ((word >>> 27) - 24);
    }).buffer;
  },
  fromPicture(picture) {
    const values = new Float32Array(picture);
    return new Uint32Array(values.length / 3).map((_, texel) => {
      const [red = 0, green = 0, blue = 0] = values.subarray(3 * texel, 3 * texel + 3);
      let exponent = 0;
      while (exponent < 31 && Math.max(red, green, blue) > 511 * 2 ** (exponent - 24)) exponent++;
      const step = 2 ** (exponent - 24);
      return (red / step) | ((green / step) << 9) | ((blue / step) << 18) | (exponent << 27);
    }).buffer;
  },
};

const PACKED = new Map([
  ['rgb10a2uint', fields('Uint16', [10, 10, 10, 2], () => 1)],
  ['rgb10a2unorm', fields('Unorm16', [10, 10, 10, 2], (width) => 65535 / (2 ** width - 1))],
  ['rg11b10ufloat', fields('Float16', [11, 11, 10], (width) => 2 ** (15 - width))],
  ['rgb9e5ufloat', SHARED_EXPONENT],
]);

/** Undefined if WebGPU cannot copy its texels out, as with `depth24plus` and compressed formats. */
export function storageOf(format: string, aspect: Aspect = 'Color'): Storage | undefined {
  const name = aspect === 'Stencil' ? 'r8uint' : format.replace(/^depth/, 'r');
  const [, order, bits, kind] = /^(r|rg|rgba|bgra)(8|16|32)([us]norm|[us]int|float)/.exec(name) ?? [];
  if (!order || !kind) return PACKED.get(name);
  const turn = order === 'bgra' ? turnBgra : same;
  return {
    component: `${kind[0]!.toUpperCase()}${kind.slice(1)}${bits}` as Component,
    channels: order.length,
    bytes: (order.length * Number(bits)) / 8,
    toPicture: turn,
    fromPicture: turn,
  };
}

export const holds = (storage: Storage | undefined, { component, channels }: PictureLayout): boolean =>
  storage?.component === component && storage.channels === channels;

/** The plain format with a picture's own texels, for a texture that was kept only as a shader reads it. */
export const formatOfPicture = ({ component, channels }: PictureLayout, srgb: boolean): GPUTextureFormat =>
  component
    .toLowerCase()
    .replace(/(\D+)(\d+)/, `${'rgba'.slice(0, channels)}$2$1${srgb ? '-srgb' : ''}`) as GPUTextureFormat;

/** Undefined unless it is compressed. */
export function blockOf(format: string): { width: number; height: number; bytes: number } | undefined {
  const match = /^(?:bc\d|etc2|eac|astc-(\d+)x(\d+))/.exec(format);
  if (!match) return undefined;
  const bytes = /^(bc1|bc4|etc2-rgb8|eac-r11)/.test(format) ? 8 : 16;
  return { width: Number(match[1] ?? 4), height: Number(match[2] ?? 4), bytes };
}

/** The feature without which no texture can have the format. */
export function featureOf(format: string): string | undefined {
  const family = /^(bc|etc2|eac|astc)/.exec(format)?.[0];
  if (family) return `texture-compression-${family === 'eac' ? 'etc2' : family}`;
  if (/^r(g|gba)?16[us]norm/.test(format)) return 'texture-formats-tier1';
  return format === 'depth32float-stencil8' ? format : undefined;
}

export const hasDepth = (format: string): boolean => format.startsWith('depth');
export const hasStencil = (format: string): boolean => format.endsWith('stencil8');
export const isColour = (format: string): boolean => !hasDepth(format) && !hasStencil(format);

export const GPU_ASPECTS = { Color: 'all', Depth: 'depth-only', Stencil: 'stencil-only' } as const;

export type Scalar = 'f32' | 'i32' | 'u32';

/** What a shader reads from it, or writes to it. */
export const scalarOf = (format: string, aspect: Aspect = 'Color'): Scalar =>
  aspect === 'Stencil' || format.includes('uint') ? 'u32' : format.includes('sint') ? 'i32' : 'f32';

export const ARRAYS = { f32: Float32Array, i32: Int32Array, u32: Uint32Array };
export const SAMPLE_TYPES = { f32: 'unfilterable-float', i32: 'sint', u32: 'uint' } as const;

/** About how much GPU memory it takes. */
export function bytesOf(texture: GPUTexture): number {
  const { format, width, height, depthOrArrayLayers, sampleCount, mipLevelCount } = texture;
  const block = blockOf(format);
  const texel = block ? block.bytes / block.width / block.height : (storageOf(format)?.bytes ?? 4);
  return texel * width * height * depthOrArrayLayers * sampleCount * (mipLevelCount > 1 ? 4 / 3 : 1);
}
