// Paints a picture on the stage, and over it the grid, the values, the marks and the outlined texels.
import type { Texel } from '../../client/picture-address';
import { MARK_COLOURS, paint, painting, wholeOf, type Look, type Patch } from '../../client/picture-paint';
import { inSlices } from '../../client/picture-slices';
import { UNUSUAL, type Box, type Difference, type Survey } from '../../client/picture-statistics';
import type { Size, Texels } from '../../client/picture-texels';
import type { Placement } from '../../client/picture-view';
import type { Surface } from '../../timeline/surface';

export interface Layer {
  texels: Texels;
  look: Look;
  /** Painted in the picture's place. Its `after` is `texels`. */
  change?: Difference;
}

/** Where the picture lies. When it is flipped, its first row is at the bottom. */
export interface Spot extends Placement {
  flip: boolean;
}

/** What a replay tool paints over the picture. */
export interface Overlay {
  paint(surface: Surface, spot: Spot, full: Size): void;
  /** Close up, it writes its own values in the texels. */
  readonly hidesValues?: boolean;
  /** A few words on a texel of the full-size picture. */
  describe?(texel: Texel): string;
}

/** A picture beyond this is first painted only where it is on view, and no finer than it is shown. */
const MOST_QUICK_TEXELS = 2 ** 19;
/** Such a patch starts and ends on multiples of this many steps, so that a small pan can reuse it. */
const PATCH_SNAP = 64;
/** After this long on view, every texel is painted, unless that would need too large a canvas. */
const REFINE_AFTER_MS = 120;
const MOST_WHOLE_TEXELS = 2 ** 24;
const LONGEST_WHOLE_SIDE = 8192;
const GRID_FROM_PX = 14;
const VALUES_FROM_PX = 60;
const CHECK_PX = 8;

/** The texels that are on the stage, as the first of each axis and one past the last. */
function visible({ width, height }: Size, spot: Spot, stage: Size) {
  const along = (start: number, end: number, length: number, count: number) =>
    [
      Math.max(0, Math.floor((start / length) * count)),
      Math.min(count, Math.ceil((end / length) * count)),
    ] as const;
  const above = spot.flip ? spot.top + spot.height - stage.height : -spot.top;
  return {
    columns: along(-spot.left, stage.width - spot.left, spot.width, width),
    rows: along(above, above + stage.height, spot.height, height),
  };
}

const fitsWhole = ({ width, height }: Size, most: number) =>
  width * height <= most && Math.max(width, height) <= LONGEST_WHOLE_SIDE;

function patchFor(texels: Texels, spot: Spot, stage: Size): Patch {
  const { width, height } = texels;
  if (fitsWhole(texels, MOST_QUICK_TEXELS)) return wholeOf(texels);
  const step = Math.max(1, Math.floor(width / (spot.width * devicePixelRatio)));
  const snap = step * PATCH_SNAP;
  const cover = ([from, to]: readonly [number, number], count: number) => {
    const start = Math.floor(from / snap) * snap;
    return [
      start,
      Math.max(1, Math.ceil((Math.min(count, Math.ceil(to / snap) * snap) - start) / step)),
    ] as const;
  };
  const seen = visible(texels, spot, stage);
  const [[left, columns], [top, rows]] = [cover(seen.columns, width), cover(seen.rows, height)];
  return { left, top, columns, rows, step };
}

/** The rectangle of some texels on the stage. */
function rectangle(size: Size, spot: Spot, x: number, y: number, columns = 1, rows = 1) {
  const [across, down] = [spot.width / size.width, spot.height / size.height];
  const top = spot.top + (spot.flip ? size.height - y - rows : y) * down;
  return [spot.left + x * across, top, columns * across, rows * down] as const;
}

/** Holds a layer's colours, so that zooming and panning do not work them out again. */
export class Film {
  private readonly context = document.createElement('canvas').getContext('2d')!;
  private made: { content: unknown; look: string; patch: Patch; whole: boolean } | null = null;
  private stopRefining = () => {};

  /** Lets go of the picture, and of any work on it. */
  clear(): void {
    this.stopRefining();
    this.made = null;
  }

  private develop(surface: Surface, { texels, look, change }: Layer, wanted: Patch): Patch {
    const [content, settings] = [change ?? texels, JSON.stringify(look)];
    const keep = (patch: Patch, bytes: Uint8ClampedArray<ArrayBuffer>) => {
      const { columns: width, rows: height } = patch;
      const { canvas } = this.context;
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      this.context.putImageData(new ImageData(bytes, width, height), 0, 0);
      return (this.made = {
        content,
        look: settings,
        patch,
        whole: width === texels.width && height === texels.height,
      });
    };
    const made = this.made?.content === content && this.made.look === settings ? this.made : null;
    if (made && (made.whole || JSON.stringify(made.patch) === JSON.stringify(wanted))) return made.patch;
    if (!made) this.stopRefining();
    if (
      !keep(wanted, paint(texels, look, wanted, change)).whole &&
      !made &&
      fitsWhole(texels, MOST_WHOLE_TEXELS)
    ) {
      const refined = (bytes: Uint8ClampedArray<ArrayBuffer>) => {
        keep(wholeOf(texels), bytes);
        surface.invalidate();
      };
      this.stopRefining = inSlices(painting(texels, look, wholeOf(texels), change), refined, REFINE_AFTER_MS);
    }
    return wanted;
  }

  draw(surface: Surface, layer: Layer, spot: Spot): void {
    const { texels } = layer;
    const { left, top, columns, rows, step } = this.develop(surface, layer, patchFor(texels, spot, surface));
    const { context } = surface;
    const [x, y, width, height] = rectangle(texels, spot, left, top, columns * step, rows * step);
    context.save();
    context.imageSmoothingEnabled = width * devicePixelRatio < columns * 0.999;
    context.imageSmoothingQuality = 'medium';
    if (spot.flip) context.transform(1, 0, 0, -1, 0, 2 * y + height);
    // A buffer texture may be thousands of times as wide as it is high.
    context.drawImage(this.context.canvas, x, y, Math.max(1, width), Math.max(1, height));
    context.restore();
  }
}

export function paintBackdrop(surface: Surface, spot: Spot, chequered: boolean): void {
  const { theme } = surface;
  surface.fill(surface.texture('hatch', theme.grid), 0, 0, surface.width, surface.height);
  surface.fill(theme.muted, spot.left - 1, spot.top - 1, spot.width + 2, spot.height + 2, 0.5);
  if (!chequered) return;
  surface.clipped(spot.left, spot.top, spot.width, spot.height, () => {
    surface.fill('#666', 0, 0, surface.width, surface.height);
    for (let row = 0; row * CHECK_PX < surface.height; row++) {
      for (let x = (row % 2) * CHECK_PX; x < surface.width; x += 2 * CHECK_PX) {
        surface.fill('#999', x, row * CHECK_PX, CHECK_PX, CHECK_PX);
      }
    }
  });
}

/** Close up, a line between texels, and closer still each one's values. */
export function paintCells(surface: Surface, texels: Size & Pick<Texels, 'texts'>, spot: Spot): void {
  const cellPx = Math.min(spot.width / texels.width, spot.height / texels.height);
  if (cellPx < GRID_FROM_PX) return;
  const { columns, rows } = visible(texels, spot, surface);
  const alpha = Math.min(0.35, cellPx / 120);
  for (let x = columns[0] + 1; x < columns[1]; x++) {
    surface.fill('#808080', Math.round(rectangle(texels, spot, x, 0)[0]), spot.top, 1, spot.height, alpha);
  }
  for (let y = rows[0] + 1; y < rows[1]; y++) {
    surface.fill(
      '#808080',
      spot.left,
      Math.round(rectangle(texels, spot, 0, y, 1, 0)[1]),
      spot.width,
      1,
      alpha,
    );
  }
  if (cellPx < VALUES_FROM_PX) return;
  const line = cellPx < 90 ? 11 : 14;
  surface.setFont(line - 2);
  for (let y = rows[0]; y < rows[1]; y++) {
    for (let x = columns[0]; x < columns[1]; x++) {
      const texts = texels.texts({ x, y });
      const [left, top, width, height] = rectangle(texels, spot, x, y);
      const room = Math.min(width - 10, Math.max(...texts.map((text) => surface.measure(text))));
      const [start, first] = [left + (width - room) / 2, top + (height - texts.length * line) / 2];
      surface.fill('#000', start - 3, first - 2, room + 6, texts.length * line + 3, 0.55);
      texts.forEach((text, at) => surface.write(text, start, first + (at + 0.5) * line, '#fff', room + 0.5));
    }
  }
}

/** Strokes the current path so that it shows on any picture. */
function strokeClearly({ context }: Surface, colour: string, width: number): void {
  [context.strokeStyle, context.lineWidth] = ['#000', width + 2];
  context.stroke();
  [context.strokeStyle, context.lineWidth] = [colour, width];
  context.stroke();
}

/** A cross for NaN, and an arrow up or down for infinity, so that one bad texel in millions is found. */
export function paintMarks(surface: Surface, texels: Texels, { unusual }: Survey, spot: Spot): void {
  const { context } = surface;
  const cellPx = spot.width / texels.width;
  if (cellPx >= VALUES_FROM_PX) return;
  const reach = Math.max(6, cellPx * 0.4);
  for (const kind of UNUSUAL) {
    context.beginPath();
    for (const place of unusual[kind].places) {
      const [x, y] = rectangle(texels, spot, place.x + 0.5, place.y + 0.5, 0, 0);
      const up = kind === '-Inf' ? reach : -reach;
      context.moveTo(x - reach, y - up);
      if (kind === 'NaN') {
        context.lineTo(x + reach, y + up);
        context.moveTo(x - reach, y + up);
      } else context.lineTo(x, y + up);
      context.lineTo(x + reach, y - up);
      if (kind !== 'NaN') context.closePath();
    }
    strokeClearly(surface, `rgb(${MARK_COLOURS[kind].join()})`, 1.5);
  }
}

/** A change too small to notice gets a frame. */
export function paintChangeFrame(surface: Surface, box: Box, spot: Spot): void {
  const { left, top, right, bottom } = box;
  const [x, y, width, height] = rectangle(
    { width: 1, height: 1 },
    spot,
    left,
    top,
    right - left,
    bottom - top,
  );
  if (Math.min(width, height) > 12) return;
  surface.context.beginPath();
  surface.context.roundRect(x - 9, y - 9, width + 18, height + 18, 9);
  strokeClearly(surface, '#fff', 1);
}

export function outlineTexel(surface: Surface, size: Size, texel: Texel, spot: Spot, chosen: boolean): void {
  const { context } = surface;
  const [left, top, width, height] = rectangle(size, spot, texel.x, texel.y);
  if (!chosen && width < 6) return;
  const [x, y, half] = [left + width / 2, top + height / 2, Math.max(3, width / 2)];
  context.beginPath();
  if (width >= 6) context.rect(left, top, width, height);
  for (const side of chosen ? [-1, 1] : []) {
    context.moveTo(x + side * half, y);
    context.lineTo(x + side * (half + 8), y);
    context.moveTo(x, y + side * half);
    context.lineTo(x, y + side * (half + 8));
  }
  strokeClearly(surface, chosen ? '#fff' : '#ccc', chosen ? 1.5 : 0.75);
}
