// Follows the calls that give textures, renderbuffers and buffers their sizes, or move their bytes.
import { PassKind, SpanKind, Tally } from '../core/facts';
import { GL } from './constants';
import { dataBytes, layerBytes, nameOf, pixelBytes, sized } from './formats';
import { Wrapping, type Step, type Values } from './hooks';
import type { Passes } from './passes';
import type { Resources } from './resources';
import type { Followed, State } from './state';
import { Kind } from './tracked';

/** Above any browser's limits. A page can ask for more and get an error, which we do not see. */
const MOST_LEVELS = 17;
const MOST_SIDE = 65536;

const faceOf = (target: number): number => {
  const face = Number(target) - GL.TEXTURE_CUBE_MAP_POSITIVE_X;
  return face >= 0 && face < 6 ? face : -1;
};

const isPossible = (sides: number[]): boolean => sides.every((side) => side >= 0 && side <= MOST_SIDE);

/** An image's, video's, video frame's or canvas's size. */
const sizeOf = (source: Values[0]): number[] => [
  source.videoWidth ?? source.displayWidth ?? source.naturalWidth ?? source.width,
  source.videoHeight ?? source.displayHeight ?? source.naturalHeight ?? source.height,
];

export function followStorage(state: State, { define }: Resources, passes: Passes, block: () => void): void {
  const { raw, on, bound } = state;
  const name = (constant: number): string => nameOf(raw, constant);
  const count = (tally: Tally, amount: number): unknown => amount > 0 && (state.tallies[tally] += amount);

  const textureAt = (target: number): Followed | undefined => {
    const type = faceOf(target) < 0 ? target : GL.TEXTURE_CUBE_MAP;
    const texture = bound(type, Kind.Texture);
    if (texture) texture.type = type;
    return texture;
  };

  const setImage = (resource: Followed, index: number, format: string, sides: number[], bytes = 0): void => {
    const [width, height, depth = 1] = sides.map((side) => side | 0);
    if (resource.immutable || !isPossible(sides) || !(index >= 0 && index < 6 * MOST_LEVELS)) return;
    const size = layerBytes(format, width, height) * depth * resource.samples;
    define(resource, index, format, [width, height, depth, size || bytes]);
  };

  const setLevel = (
    [target, level, internal]: Values,
    type: number,
    sides: number[],
    bytes?: number,
  ): void => {
    const texture = textureAt(target);
    const index = 6 * level + Math.max(faceOf(target), 0);
    if (texture) setImage(texture, index, sized(name(internal), type), sides, bytes);
  };

  /** Gives every face its levels, down to one texel at most. */
  const setLevels = (texture: Followed, format: string, sides: number[], levels = MOST_LEVELS): void => {
    const halved = texture.type === GL.TEXTURE_3D ? 3 : 2;
    for (let level = 0; level < levels && Math.max(...sides.slice(0, halved)) >> level > 0; level++) {
      const smaller = sides.map((side, axis) => (axis < halved ? side >> level || 1 : side));
      for (let face = texture.type === GL.TEXTURE_CUBE_MAP ? 6 : 1; face--;) {
        setImage(texture, 6 * level + face, format, smaller);
      }
    }
  };

  const endPassOn: Step = ([target]) => {
    const resource =
      bound(target, target === GL.RENDERBUFFER ? Kind.Renderbuffer : Kind.Texture) ?? textureAt(target);
    if (!resource) return;
    state.endPass(resource);
    resource.invalid = {};
  };

  const upload: Step = (values, call) => {
    const part = /Sub/.test(call);
    const deep = +/3D/.test(call);
    const compressed = /^c/.test(call);
    const rest = values.slice(part ? 4 + deep : 3);
    // The short forms take their size from an image.
    const sides = compressed || values.length > 7 ? rest.splice(0, 2 + deep) : sizeOf(rest[2]);
    // A border, or a compressed part's format.
    if (compressed || (!part && values.length > 7)) rest.shift();
    const [format, type, source] = rest;
    const bytes = compressed
      ? dataBytes(format, type, source)
      : source && typeof source === 'object'
        ? sides.reduce((product, side) => product * side, pixelBytes(name(format), type))
        : 0;
    if (isPossible(sides)) count(Tally.TextureUploadBytes, bytes);
    if (!part) setLevel(values, type, sides, compressed ? bytes : 0);
  };
  on(/^(compressedT|t)ex(Sub)?Image/, upload, endPassOn);

  on(
    /^texStorage/,
    ([target, levels, internal, ...sides], call) => {
      const texture = textureAt(target);
      if (!texture || texture.immutable || !isPossible(sides) || !(levels > 0)) return;
      setLevels(texture, name(internal), sides.slice(0, +call[10]), levels);
      texture.immutable = true;
    },
    endPassOn,
  );

  on(
    /^renderbufferStorage/,
    ([target, ...rest], call) => {
      const renderbuffer = bound(target, Kind.Renderbuffer);
      const samples = /Multi/.test(call) ? rest.shift() : 1;
      const [internal, width, height] = rest;
      if (!renderbuffer) return;
      renderbuffer.samples = Math.max(samples | 0, 1);
      setImage(renderbuffer, 0, sized(name(internal)), [width, height]);
    },
    endPassOn,
  );

  on(/^generateMipmap/, passes.end, ([target]) => {
    const texture = textureAt(target);
    if (!texture) return;
    state.endPass();
    setLevels(texture, texture.format, texture.images[0]?.slice(0, 3) ?? []);
    passes.transfer(PassKind.Mipmaps, texture, texture);
  });

  on(/^copyTex/, passes.end, (given, call) => {
    const values = given.map(Number);
    const [target, level, , , layer, width, height] = values;
    const texture = textureAt(target);
    if (!texture) return;
    state.endPass();
    if (!/Sub/.test(call)) setLevel(values, 0, [width, height]);
    passes.transfer(
      PassKind.Copy,
      texture,
      undefined,
      level | 0,
      /3D/.test(call) ? layer | 0 : Math.max(faceOf(target), 0),
    );
  });

  on(/^texParameter/, ([target, parameter, value]) => {
    const texture = bound(target, Kind.Texture);
    if (texture) texture.parameters[parameter] = value;
  });

  on(/^copyBuffer/, passes.end, (targets) => {
    const [from, to] = [0, 1].map((at) => bound(targets[at], Kind.Buffer));
    if (from && to) passes.transfer(PassKind.Copy, to, from);
  });

  on(/^bufferData/, ([target, data, , offset, length]) => {
    const buffer = bound(target, Kind.Buffer);
    const bytes = dataBytes(data, offset, length);
    const size = typeof data === 'number' ? Math.floor(data) : bytes;
    if (!buffer || !(size >= 0 && size < 2 ** 32)) return;
    count(Tally.BufferUploadBytes, bytes);
    define(buffer, 0, '', [0, 0, 1, size]);
  });

  // Engines with uniform buffers call this for every draw.
  state.wrap(
    /^bufferSubData/,
    (original) =>
      function (_target, _at, data, offset, length) {
        // eslint-disable-next-line prefer-rest-params -- it passes on exactly what it was given, with no array
        original.apply(this, arguments as unknown as Values);
        state.tallies[Tally.BufferUploadBytes] += dataBytes(data, offset, length);
      },
    Wrapping.Full,
  );

  on(
    /^(readPixels|getBufferSub)/,
    ([, , width, height, format, type, into], call) => {
      if (/^r/.test(call)) passes.readBack();
      // A read into a pixel buffer counts when the page fetches that buffer.
      if (typeof into === 'number') return;
      state.context?.waited(SpanKind.Readback, call, state.blockedAt);
      count(Tally.Readbacks, 1);
      count(
        Tally.ReadbackBytes,
        /^r/.test(call) ? width * height * pixelBytes(name(format), type) : dataBytes(width, height, format),
      );
    },
    block,
  );
}
