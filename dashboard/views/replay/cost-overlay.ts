// A cost map as heat: over the picture, with each tile's figure where there is room, and as a thumbnail.
import { Grid } from '../../client/cost-grid';
import type { CostMap } from '../../client/cost-types';
import { formatCount } from '../../client/format';
import type { Texel } from '../../client/picture-address';
import type { Size } from '../../client/picture-texels';
import type { Surface } from '../../timeline/surface';
import type { Overlay, Spot } from '../inspector/stage-paint';
import { formatNs } from './describe';
import { heatPixel } from './heat';

const UNKNOWN_PIXEL = new Uint32Array(Uint8Array.of(128, 128, 128, 230).buffer)[0]!;
const FIGURES_FROM_PX = 34;
/** Above this share of the scale, the heat is light enough for dark text. */
const LIGHT_FROM = 0.62;

export class CostOverlay implements Overlay {
  readonly grid: Grid;
  /** The top of the scale, in nanoseconds a pixel. */
  readonly most: number;
  readonly exceeded: boolean;
  readonly hidesValues = true;
  private readonly canvas: HTMLCanvasElement;

  /** Until it is `finished`, or with noise, a tile's reading may be far too long, so the hottest few do not set the scale. */
  constructor(
    readonly map: CostMap,
    finished = true,
  ) {
    const costs = map.ns_per_pixel;
    const sorted = costs.flatMap((ns) => ns || []).sort((a, b) => b - a);
    this.most = sorted[finished && !map.rough.includes('noise') ? 0 : Math.floor(sorted.length / 25)] ?? 0;
    this.exceeded = (sorted[0] ?? 0) > this.most;
    this.grid = new Grid({ width: map.width, height: map.height }, map.tile);
    const [width, height] = [this.grid.columns, this.grid.length / this.grid.columns];
    const pixels = Uint32Array.from(costs, (ns) =>
      ns === null ? UNKNOWN_PIXEL : heatPixel(ns ? ns / this.most : null),
    );
    this.canvas = Object.assign(document.createElement('canvas'), { width, height });
    this.canvas
      .getContext('2d')!
      .putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width, height), 0, 0);
  }

  readonly describe = (texel: Texel): string => {
    const ns = this.map.ns_per_pixel[this.grid.at(texel)];
    return ns ? `${formatNs(ns)} a pixel` : ns === 0 ? 'No measurable cost' : 'Cost unknown';
  };

  paintTiles(context: CanvasRenderingContext2D, { width, height }: Size, left = 0, top = 0): void {
    const { map } = this;
    context.imageSmoothingEnabled = false;
    context.drawImage(
      this.canvas,
      0,
      0,
      map.width / map.tile,
      map.height / map.tile,
      left,
      top,
      width,
      height,
    );
  }

  paint(surface: Surface, spot: Spot): void {
    const { context } = surface;
    context.save();
    if (spot.flip) context.transform(1, 0, 0, -1, 0, 2 * spot.top + spot.height);
    this.paintTiles(context, spot, spot.left, spot.top);
    context.restore();

    const scale = spot.width / this.map.width;
    if (this.map.tile * scale < FIGURES_FROM_PX) return;
    surface.setFont(10);
    this.map.ns_per_pixel.forEach((ns, tile) => {
      const { x, y, width, height } = this.grid.area(tile);
      const down = (y + height / 2) * scale;
      const [across, at] = [
        spot.left + (x + width / 2) * scale,
        spot.top + (spot.flip ? spot.height - down : down),
      ];
      if (!ns || across < 0 || at < 0 || across > surface.width || at > surface.height) return;
      const text = formatCount(ns);
      const room = surface.measure(text);
      if (room > width * scale || height * scale < 12) return;
      surface.write(text, across - room / 2, at, ns > LIGHT_FROM * this.most ? '#000' : '#fff');
    });
  }
}
