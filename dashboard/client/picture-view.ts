// Where a picture lies on its stage, and how zooming and panning move it. Lengths are CSS pixels.
import type { PictureZoom } from './picture-address';
import type { Box } from './picture-statistics';
import type { Size } from './picture-texels';

export interface Placement extends Size {
  left: number;
  top: number;
}

const MARGIN_PX = 10;
/** Room for four values of ten digits. */
const LARGEST_TEXEL_PX = 256;
const LEAST_TIMES = 0.25;
const FRAMED_SHARE = 0.9;
/** Framing on a speck would leave nothing to tell where it is. */
const MOST_FRAMED_TEXEL_PX = 16;

const within = (value: number, low: number, high: number) => Math.min(high, Math.max(low, value));

export const FITTED: PictureZoom = { x: 0.5, y: 0.5, times: 1 };

/** The stage and the full-size picture. A zoom's `y` is of the picture as stored, whether or not it is flipped. */
export class Lens {
  /** The size of a texel when the picture is fitted. */
  private readonly fittedPx: number;

  constructor(
    private readonly stage: Size,
    private readonly full: Size,
    private readonly flip = false,
  ) {
    const room = (length: number) => Math.max(1, length - 2 * MARGIN_PX);
    this.fittedPx = Math.min(room(stage.width) / full.width, room(stage.height) / full.height);
  }

  texelPx(zoom: PictureZoom): number {
    return this.fittedPx * this.confine(zoom).times;
  }

  place(wanted: PictureZoom): Placement {
    const { x, y } = this.confine(wanted);
    const [width, height] = [this.full.width * this.texelPx(wanted), this.full.height * this.texelPx(wanted)];
    const top = this.stage.height / 2 - (this.flip ? 1 - y : y) * height;
    return { left: this.stage.width / 2 - x * width, top, width, height };
  }

  /** The shares of the picture that lie under a point of the stage. */
  shareAt(zoom: PictureZoom, point: { x: number; y: number }): { x: number; y: number } {
    const { left, top, width, height } = this.place(zoom);
    const down = (point.y - top) / height;
    return { x: (point.x - left) / width, y: this.flip ? 1 - down : down };
  }

  /** What is under `anchor` stays there. */
  zoomBy(zoom: PictureZoom, factor: number, anchor?: { x: number; y: number }): PictureZoom {
    const from = this.confine(zoom);
    const { times } = this.confine({ ...from, times: from.times * factor });
    const held = anchor ? this.shareAt(from, anchor) : from;
    const kept = from.times / times;
    return this.confine({
      x: held.x + (from.x - held.x) * kept,
      y: held.y + (from.y - held.y) * kept,
      times,
    });
  }

  /** Moves the picture itself by this much. */
  panBy(zoom: PictureZoom, right: number, down: number): PictureZoom {
    const { x, y, times } = this.confine(zoom);
    const { width, height } = this.place(zoom);
    return this.confine({ x: x - right / width, y: y - (this.flip ? -down : down) / height, times });
  }

  /** Never further out than the whole picture. */
  frame({ left, top, right, bottom }: Box): PictureZoom {
    const { width, height } = this.place(FITTED);
    const fills = Math.min(
      this.stage.width / (width * (right - left)),
      this.stage.height / (height * (bottom - top)),
    );
    const times = Math.min(fills * FRAMED_SHARE, MOST_FRAMED_TEXEL_PX / this.fittedPx);
    return times > 1 ? { x: (left + right) / 2, y: (top + bottom) / 2, times } : FITTED;
  }

  /** The middle of the stage stays on the picture, so it cannot be lost. */
  private confine({ x, y, times }: PictureZoom): PictureZoom {
    const least = Math.min(LEAST_TIMES, 0.25 / this.fittedPx);
    const most = Math.max(1, LARGEST_TEXEL_PX / this.fittedPx);
    return { x: within(x, 0, 1), y: within(y, 0, 1), times: within(times, least, most) };
  }
}
