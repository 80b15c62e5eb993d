// The square tiles of a cost map, numbered row by row from the top left.
import type { Texel } from './picture-address';
import type { Size } from './picture-texels';

export const ACROSS = [16, 32, 64] as const;
export type Across = (typeof ACROSS)[number];

/** A smaller tile would mostly measure how the GPU rounds it up to its own blocks. */
const LEAST_TILE = 8;

export class Grid {
  readonly columns: number;
  readonly length: number;

  constructor(
    readonly size: Size,
    readonly tile: number,
  ) {
    this.columns = Math.ceil(size.width / tile);
    this.length = this.columns * Math.ceil(size.height / tile);
  }

  /** With at most that many tiles along its longer side. No tile splits a quad of 2×2 pixels. */
  static across(size: Size, tiles: number): Grid {
    return new Grid(size, Math.max(LEAST_TILE, 2 * Math.ceil(Math.max(size.width, size.height) / tiles / 2)));
  }

  area(index: number): Texel & Size {
    const { tile, columns, size } = this;
    const [x, y] = [(index % columns) * tile, Math.floor(index / columns) * tile];
    return { x, y, width: Math.min(tile, size.width - x), height: Math.min(tile, size.height - y) };
  }

  pixels(index: number): number {
    const { width, height } = this.area(index);
    return width * height;
  }

  centre(index: number): Texel {
    const { x, y, width, height } = this.area(index);
    return { x: x + (width >> 1), y: y + (height >> 1) };
  }

  at({ x, y }: Texel): number {
    return Math.floor(y / this.tile) * this.columns + Math.floor(x / this.tile);
  }
}
