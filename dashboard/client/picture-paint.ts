// Turns texels into the colours of a screen, on the CPU, through lookup tables.
//
// A value is placed in the range, then goes through a curve: decoding, exposure, tone map and encoding. The curve
// is tabulated over t / (1 + t), which folds all brightnesses into 0 to 1. An 8-bit or 16-bit picture has a second
// table, straight from its patterns of bits, so that each of its values costs one look-up.
import type { Interval } from './address';
import { componentKind } from './components';
import { shownChannels, type Display, type Profile, type Space, type ToneMap } from './picture-display';
import { atOnce, type Work } from './picture-slices';
import { drawnDepth, rangeOf, type Difference } from './picture-statistics';
import { valueTable, type Texels } from './picture-texels';

/** A display's settings, worked out for one picture. */
export interface Look {
  /** One is shown as grey; more as red, green and blue. */
  channels: number[];
  /** The fourth channel is opacity. */
  blend: boolean;
  range: Interval;
  /** The low end of the range is the bright one. */
  invert: boolean;
  /** A value that is left black, below the darkest of the others. */
  clear: number | null;
  space: Space;
  tone: ToneMap;
  exposure: number;
  marks: boolean;
}

/** Which texels to paint: `columns` by `rows` of them, `step` apart. */
export interface Patch {
  left: number;
  top: number;
  columns: number;
  rows: number;
  step: number;
}

export const wholeOf = ({ width, height }: Texels): Patch => ({
  left: 0,
  top: 0,
  columns: width,
  rows: height,
  step: 1,
});

export const MARK_COLOURS = { NaN: [255, 0, 255], '+Inf': [0, 229, 255], '-Inf': [255, 214, 0] } as const;

/** The brightness of the farthest depth drawn, which must differ from the black of nothing drawn. */
const FARTHEST = 0.16;
const CURVE_STEPS = 65535;
/** Bits above a shade's byte. */
const [NAN, ABOVE, BELOW] = [256, 512, 1024];

/** The part of a look that does not depend on a picture's values. `count` is how many channels it has. */
export function unfittedLook(count: number, display: Display, profile: Profile): Look {
  const channels = shownChannels(display.channels, count);
  const space = display.channels === 'a' || profile.aspect !== 'Color' ? 'data' : display.space;
  return {
    channels,
    blend: display.channels === 'rgba',
    range: { from: display.low, to: display.high },
    invert: false,
    clear: null,
    space,
    tone: space === 'data' ? 'none' : display.tone,
    exposure: profile.aspect === 'Color' ? display.exposure : 0,
    marks: display.marks,
  };
}

export function lookOf(texels: Texels, display: Display, profile: Profile): Look {
  const look = unfittedLook(texels.channels, display, profile);
  if (profile.aspect === 'Depth') {
    const { clear, range } = drawnDepth(texels, profile.clear);
    look.invert = !(display.reversed ?? profile.reversed ?? (clear !== null && clear < 0.5));
    if (display.fit) Object.assign(look, { clear, range: range ?? { from: 0, to: 1 } });
  } else if (display.fit) {
    const { from, to } = rangeOf(texels, look.channels) ?? { from: 0, to: 1 };
    // One value alone is placed against zero, so that a picture of zeros is black and any other is not.
    if (from < to) look.range = { from, to };
    else look.range = to > 0 ? { from: 0, to } : { from, to: to < 0 ? 0 : 1 };
    if (componentKind(texels.component) === 'integer') look.range.from = Math.min(0, from);
  }
  return look;
}

const decode = (value: number) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
export const encodeSrgb = (light: number): number =>
  light <= 0.0031308 ? light * 12.92 : 1.055 * light ** (1 / 2.4) - 0.055;

const TONES: Record<ToneMap, (light: number) => number> = {
  none: (light) => light,
  reinhard: (light) => light / (1 + light),
  // Krzysztof Narkowicz's fit of the ACES curve.
  aces: (light) => (light * (2.51 * light + 0.03)) / (light * (2.43 * light + 0.59) + 0.14),
};

const TABLES_KEPT = 16;

function cached<Table>(kept: Map<string, Table>, key: unknown[], make: () => Table): Table {
  const name = key.join();
  if (!kept.has(name)) {
    if (kept.size >= TABLES_KEPT) kept.delete(kept.keys().next().value!);
    kept.set(name, make());
  }
  return kept.get(name)!;
}

const curves = new Map<string, Uint8ClampedArray>();
const codeTables = new Map<string, Uint16Array>();

function curveOf({ space, tone, exposure }: Look): Uint8ClampedArray {
  // Any other exposure is a plain factor, which is applied before the table, where it loses no precision.
  const gain = space === 'srgb' ? 2 ** exposure : 1;
  return cached(curves, [space, tone, gain], () => {
    const curve = new Uint8ClampedArray(CURVE_STEPS + 1);
    for (let step = 0; step <= CURVE_STEPS; step++) {
      const placed = step / Math.max(0.5, CURVE_STEPS - step);
      const light = (space === 'srgb' ? decode(placed) : placed) * gain;
      curve[step] = 255 * (space === 'data' ? placed : encodeSrgb(TONES[tone](light)));
    }
    return curve;
  });
}

/** Gives each value's byte, and above it a bit if it is not finite. */
export function shade(values: Float64Array, look: Look, shades: Uint16Array): Uint16Array {
  const curve = curveOf(look);
  const { from, to } = look.range;
  const [dark, bright] = look.invert ? [to, from] : [from, to];
  const floor = look.clear === null ? 0 : FARTHEST;
  const gain = look.space === 'srgb' ? 1 : 2 ** look.exposure;
  // A range of no length, as with one flat quad in a depth buffer, puts its value at the bright end.
  const scale = from === to ? (look.invert ? -1e30 : 1e30) : (gain * (1 - floor)) / (bright - dark);
  const base = from === to ? 1 : floor;
  const clear = look.clear ?? NaN;
  for (let at = 0; at < values.length; at++) {
    const value = values[at]!;
    const placed = (value - dark) * scale + base;
    if (value === clear) shades[at] = 0;
    else if (placed > floor && placed < 1e9)
      shades[at] = curve[((placed / (1 + placed)) * CURVE_STEPS + 0.5) | 0]!;
    else if (Number.isNaN(value)) shades[at] = NAN;
    else {
      const byte = placed > floor ? 255 : Math.round(floor * 255);
      shades[at] = byte | (value === Infinity ? ABOVE : value === -Infinity ? BELOW : 0);
    }
  }
  return shades;
}

const pack = (red: number, green: number, blue: number) => red | (green << 8) | (blue << 16) | (255 << 24);
const [NAN_PIXEL, ABOVE_PIXEL, BELOW_PIXEL] = Object.values(MARK_COLOURS).map(([red, green, blue]) =>
  pack(red, green, blue),
) as [number, number, number];

/** Returns the function that shades a patch's part of a row. */
function rowShader(texels: Texels, look: Look, { left, columns, step }: Patch): (y: number) => Uint16Array {
  const { codes, component, channels } = texels;
  const shades = new Uint16Array(columns * channels);
  // A table of 65,536 entries is not worth making for fewer values than that.
  if (!codes || codes.length < valueTable(component).length) {
    const row = texels.newRow(columns);
    return (y) => shade(texels.readRow(y, row, left, step), look, shades);
  }
  const values = valueTable(component);
  const table = cached(codeTables, [component, JSON.stringify(look)], () =>
    shade(values, look, new Uint16Array(values.length)),
  );
  return (y) => {
    for (
      let at = 0, from = texels.rowStart(y) + left * channels;
      at < shades.length;
      from += (step - 1) * channels
    ) {
      for (const end = at + channels; at < end; at++, from++) shades[at] = table[codes[from]!]!;
    }
    return shades;
  };
}

function composeRow(shades: Uint16Array, { channels, marks }: Look, pixels: Int32Array): void {
  const stride = shades.length / pixels.length;
  const [first = 0, second = first, third = first] = channels;
  const blueMask = channels.length === 2 ? 0 : 0xffff;
  // With the colours on view, a bad alpha is marked too.
  const watched = channels.length > 1 ? stride - 1 : first;
  for (let x = 0, at = 0; x < pixels.length; x++, at += stride) {
    const red = shades[at + first]!;
    const green = shades[at + second]!;
    const blue = shades[at + third]! & blueMask;
    const flags = red | green | blue | shades[at + watched]!;
    if (flags < NAN || !marks) pixels[x] = pack(red & 255, green & 255, blue & 255);
    else pixels[x] = flags & NAN ? NAN_PIXEL : flags & ABOVE ? ABOVE_PIXEL : BELOW_PIXEL;
  }
}

function blendRow(values: Float64Array, bytes: Uint8ClampedArray): void {
  for (let at = 3; at < values.length; at += 4)
    if (Number.isFinite(values[at])) bytes[at] = values[at]! * 255;
}

/**
 * Gives RGBA bytes, top row first, as ImageData takes them. With `change`, whose `after` is `texels`, it paints
 * what changed, in a ramp that is stretched to the largest change, over a dim grey of the rest.
 */
export function* painting(
  texels: Texels,
  look: Look,
  patch = wholeOf(texels),
  change?: Difference,
): Work<Uint8ClampedArray<ArrayBuffer>> {
  const { left, top, columns, rows, step } = patch;
  const bytes = new Uint8ClampedArray(columns * rows * 4);
  const shadeRow = rowShader(texels, look, patch);
  const values = look.blend ? texels.newRow(columns) : null;
  for (let row = 0, y = top; row < rows; row++, y += step) {
    const pixels = new Int32Array(bytes.buffer, row * columns * 4, columns);
    composeRow(shadeRow(y), look, pixels);
    if (change) changeRow(change, y * texels.width + left, step, pixels);
    else if (values) blendRow(texels.readRow(y, values, left, step), bytes.subarray(row * columns * 4));
    yield;
  }
  return bytes;
}

export const paint = (...what: Parameters<typeof painting>): Uint8ClampedArray<ArrayBuffer> =>
  atOnce(painting(...what));

/** From the least change to the largest. Each is brighter than any texel that did not change. */
export const CHANGE_COLOURS = [
  [214, 78, 18],
  [255, 176, 32],
  [255, 255, 214],
] as const;

const CHANGE_RAMP = Int32Array.from({ length: 256 }, (_, index) => {
  const along = (index / 256) * 2;
  const [from, to] = [CHANGE_COLOURS[Math.floor(along)]!, CHANGE_COLOURS[Math.floor(along) + 1]!];
  const mix = (part: 0 | 1 | 2) => Math.round(from[part] + (to[part] - from[part]) * (along % 1));
  return pack(mix(0), mix(1), mix(2));
});

function changeRow({ amounts, largest }: Difference, start: number, step: number, pixels: Int32Array): void {
  for (let x = 0; x < pixels.length; x++) {
    const amount = amounts[start + x * step]!;
    const pixel = pixels[x]!;
    const grey = ((pixel & 255) * 2 + ((pixel >> 8) & 255) * 5 + ((pixel >> 16) & 255)) >> 5;
    pixels[x] =
      amount > 0
        ? CHANGE_RAMP[(Math.min(1, Math.sqrt(amount / largest)) * 255) | 0]!
        : pack(grey, grey, grey);
  }
}

/** The CSS colour that a texel with these values is shown in. */
export function swatch(values: number[], look: Look): string {
  const shades = shade(Float64Array.from(values), look, new Uint16Array(values.length));
  const pixel = new Int32Array(1);
  composeRow(shades, look, pixel);
  return `rgb(${new Uint8Array(pixel.buffer, 0, 3).join()})`;
}
