// A picture's texels in memory, read by rows or one at a time. Rows count from the top, however they are stored.
import type { Component, PictureLayout } from './capture-types';
import {
  componentBytes,
  componentKind,
  formatComponent,
  isComponent,
  isPacked,
  readComponent,
  readStored,
} from './components';
import type { Texel } from './picture-address';

export interface Size {
  width: number;
  height: number;
}

const WIDE_ARRAYS = { Float32: Float32Array, Uint32: Uint32Array, Sint32: Int32Array };
const tables = new Map<Component, Float64Array>();

/** The value of each pattern of bits of an 8-bit or 16-bit component. */
export function valueTable(component: Component): Float64Array {
  let table = tables.get(component);
  if (!table) {
    const view = new DataView(new ArrayBuffer(2));
    table = Float64Array.from({ length: 256 ** componentBytes(component) }, (_, code) => {
      view.setUint16(0, code, true);
      return readComponent(view, 0, component);
    });
    tables.set(component, table);
  }
  return table;
}

/** Where a texel of one size of a picture lies in another, along one axis. It is how pictures are reduced. */
export const rescale = (at: number, from: number, to: number): number => Math.floor(((at + 0.5) * to) / from);

export class Texels {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly component: Component;
  /** The patterns of bits, if they are narrow enough to look up in a table. */
  readonly codes: Uint8Array | Uint16Array | null;
  private readonly wide: Float32Array | Uint32Array | Int32Array | null;
  private readonly view: DataView;

  constructor(
    readonly layout: PictureLayout,
    readonly bytes: ArrayBuffer,
  ) {
    const { width, height, channels, component } = layout;
    if (!isComponent(component) || isPacked(component) || !(channels >= 1 && channels <= 4)) {
      throw new Error(`This dashboard cannot show a picture of ${channels} channels of ${component}.`);
    }
    const size = componentBytes(component);
    if (bytes.byteLength === 0 || bytes.byteLength !== width * height * channels * size) {
      throw new Error(`${bytes.byteLength} bytes came for a picture of ${width}×${height} texels.`);
    }
    [this.width, this.height, this.channels, this.component] = [width, height, channels, component];
    this.view = new DataView(bytes);
    this.codes = size === 1 ? new Uint8Array(bytes) : size === 2 ? new Uint16Array(bytes) : null;
    this.wide =
      component in WIDE_ARRAYS ? new WIDE_ARRAYS[component as keyof typeof WIDE_ARRAYS](bytes) : null;
  }

  /** Turns a row from the top into a stored row, and back. */
  storedRow(y: number): number {
    return this.layout.bottom_up ? this.height - 1 - y : y;
  }

  /** The place of a row's first value among all the values. */
  rowStart(y: number): number {
    return this.storedRow(y) * this.width * this.channels;
  }

  newRow(columns = this.width): Float64Array {
    return new Float64Array(columns * this.channels);
  }

  /** Fills `row` with the values of the texels from column `left` on, `step` apart. */
  readRow(y: number, row: Float64Array, left = 0, step = 1): Float64Array {
    const { codes, wide, component, channels } = this;
    const start = this.rowStart(y) + left * channels;
    if (wide && step === 1) {
      row.set(wide.subarray(start, start + row.length));
      return row;
    }
    const table = codes && valueTable(component);
    for (let at = 0, from = start; at < row.length; from += (step - 1) * channels) {
      for (const end = at + channels; at < end; at++, from++) {
        if (wide) row[at] = wide[from]!;
        else row[at] = codes ? table![codes[from]!]! : readComponent(this.view, 0, component, from);
      }
    }
    return row;
  }

  /** A quick test, on the bits, for a picture of the same size. False does not mean that a value differs. */
  sharesRow(other: Texels, y: number): boolean {
    const bytes = this.bytes.byteLength / this.height;
    if (other.component !== this.component || other.channels !== this.channels || bytes % 4) return false;
    const mine = new Int32Array(this.bytes, this.storedRow(y) * bytes, bytes / 4);
    const theirs = new Int32Array(other.bytes, other.storedRow(y) * bytes, bytes / 4);
    for (let at = 0; at < mine.length; at++) if (mine[at] !== theirs[at]) return false;
    return true;
  }

  /** With norms as fractions. */
  values(texel: Texel): number[] {
    return this.read(texel, readComponent);
  }

  /** The integers that hold a norm's values; null for other components. */
  integers(texel: Texel): number[] | null {
    return componentKind(this.component) === 'norm' ? this.read(texel, readStored) : null;
  }

  texts(texel: Texel): string[] {
    return this.values(texel).map((value) => formatComponent(value, this.component));
  }

  /** The texel of the full-size picture whose value one of these holds. */
  origin({ x, y }: Texel, full: Size): Texel {
    const row = rescale(this.storedRow(y), this.height, full.height);
    return { x: rescale(x, this.width, full.width), y: this.layout.bottom_up ? full.height - 1 - row : row };
  }

  /** The one of these that stands for a texel of the full-size picture. */
  covering({ x, y }: Texel, full: Size): Texel {
    const row = this.layout.bottom_up ? full.height - 1 - y : y;
    return {
      x: rescale(x, full.width, this.width),
      y: this.storedRow(rescale(row, full.height, this.height)),
    };
  }

  /** As the agent reduces a picture. */
  reducedTo({ width, height }: Size): Texels {
    if (width === this.width && height === this.height) return this;
    const size = this.channels * componentBytes(this.component);
    const [from, to] = [new Uint8Array(this.bytes), new Uint8Array(width * height * size)];
    for (let y = 0, at = 0; y < height; y++) {
      const row = rescale(y, height, this.height) * this.width;
      for (let x = 0; x < width; x++) {
        const start = (row + rescale(x, width, this.width)) * size;
        for (let byte = 0; byte < size; byte++) to[at++] = from[start + byte]!;
      }
    }
    return new Texels({ ...this.layout, width, height }, to.buffer);
  }

  private read({ x, y }: Texel, read: typeof readComponent): number[] {
    const start = this.rowStart(y) + x * this.channels;
    return Array.from({ length: this.channels }, (_, at) => read(this.view, 0, this.component, start + at));
  }
}

export const contains = (size: Size, { x, y }: Texel): boolean =>
  x >= 0 && y >= 0 && x < size.width && y < size.height;

export const levelSize = ({ width, height }: Size, level: number): Size => ({
  width: Math.max(1, Math.floor(width / 2 ** level)),
  height: Math.max(1, Math.floor(height / 2 ** level)),
});
