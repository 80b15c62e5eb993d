// A grid of numbers as colours over the picture, on a ramp that grows lighter all the way.
import type { Texel } from '../../client/picture-address';
import type { Size } from '../../client/picture-texels';
import type { Surface } from '../../timeline/surface';
import { paintCells, type Overlay, type Spot } from '../inspector/stage-paint';

const STOPS = [
  [38, 52, 140],
  [122, 40, 150],
  [208, 62, 96],
  [246, 140, 40],
  [252, 246, 168],
];
/** The picture shows through, so that the heat can be placed. */
const OPACITY = 0.9;
const UNREACHED = [0, 0, 0, 190];

export const HEAT_GRADIENT = `linear-gradient(90deg,${STOPS.map((stop) => `rgb(${stop.join()})`).join()})`;

/** `share` is from 0 to 1. */
export function heatColour(share: number): number[] {
  const along = Math.max(0, Math.min(0.9999, share)) * (STOPS.length - 1);
  const [from, to] = [STOPS[Math.floor(along)]!, STOPS[Math.floor(along) + 1]!];
  return from.map((part, channel) => Math.round(part + (to[channel]! - part) * (along % 1)));
}

const pack = (bytes: number[]) => new Uint32Array(Uint8Array.from(bytes).buffer)[0]!;

/** As a pixel of ImageData. Null darkens the picture, for a place that nothing reached. */
export const heatPixel = (share: number | null): number =>
  pack(share === null ? UNREACHED : [...heatColour(share), 255 * OPACITY]);

/** A value for each texel of the full-size picture. */
export class HeatOverlay implements Overlay {
  private readonly canvas: HTMLCanvasElement;

  constructor(
    private readonly size: Size,
    pixels: Uint32Array<ArrayBuffer>,
    private readonly text: (texel: Texel) => string,
    readonly describe: (texel: Texel) => string,
  ) {
    const { width, height } = size;
    this.canvas = Object.assign(document.createElement('canvas'), { width, height });
    const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width, height);
    this.canvas.getContext('2d')!.putImageData(image, 0, 0);
  }

  readonly hidesValues = true;

  paint(surface: Surface, spot: Spot): void {
    const { context } = surface;
    context.save();
    context.imageSmoothingEnabled = spot.width * devicePixelRatio < this.size.width;
    if (spot.flip) context.transform(1, 0, 0, -1, 0, 2 * spot.top + spot.height);
    context.drawImage(this.canvas, spot.left, spot.top, spot.width, spot.height);
    context.restore();
    const { width, height } = this.size;
    paintCells(surface, { width, height, texts: (texel) => [this.text(texel)] }, spot);
  }
}
