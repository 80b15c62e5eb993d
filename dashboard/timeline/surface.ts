// A canvas that keeps to its size, pixel density and theme, and paints only when told that something changed.
import { Motion } from './motion';
import { readTheme, type Theme } from './theme';

export type Texture = 'hatch' | 'dots' | 'ribs';

const ELLIPSIS = '…';
/** No label on a canvas has room for more, and measuring a longer one would only cost time. */
const LONGEST_LABEL = 160;
const WIDTHS_KEPT = 4000;

export class Surface {
  readonly context: CanvasRenderingContext2D;
  readonly motion = new Motion();
  theme: Theme = readTheme();
  /** In CSS pixels. */
  width = 0;
  height = 0;

  private request = 0;
  private jump = true;
  private font = '';
  private readonly textWidths = new Map<string, number>();
  private readonly textures = new Map<string, CanvasPattern>();
  private readonly reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

  /** The canvas fills `frame`, the element around it, less any scroll bar. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    frame: HTMLElement,
    private readonly paint: () => void,
    private readonly signal: AbortSignal,
  ) {
    this.context = canvas.getContext('2d', { alpha: false })!;
    const restyle = () => {
      this.theme = readTheme();
      this.textWidths.clear();
      this.invalidate();
    };
    const sizes = new ResizeObserver(() => {
      [this.width, this.height] = [frame.clientWidth, frame.clientHeight];
      this.invalidate(true);
    });
    const themes = new MutationObserver(restyle);
    sizes.observe(frame);
    themes.observe(document.documentElement, { attributeFilter: ['data-theme'] });
    document.fonts.addEventListener('loadingdone', restyle, { signal });
    window.addEventListener('resize', () => this.invalidate(true), { signal });
    signal.addEventListener('abort', () => {
      sizes.disconnect();
      themes.disconnect();
      cancelAnimationFrame(this.request);
    });
  }

  /** Asks for a paint. With `jump`, nothing eases in it. */
  invalidate(jump = false): void {
    this.jump ||= jump;
    if (!this.signal.aborted) this.request ||= requestAnimationFrame((nowMs) => this.repaint(nowMs));
  }

  setFont(pixels: number, weight = 400): void {
    const font = `${weight} ${pixels}px ${this.theme.font}`;
    if (font !== this.font) this.context.font = this.font = font;
  }

  measure(text: string): number {
    const key = this.font + text;
    let width = this.textWidths.get(key);
    if (width === undefined) {
      if (this.textWidths.size > WIDTHS_KEPT) this.textWidths.clear();
      this.textWidths.set(key, (width = this.context.measureText(text.slice(0, LONGEST_LABEL)).width));
    }
    return width;
  }

  /** Writes as much of `text` as fits in `room`, and returns the width used. */
  write(text: string, x: number, y: number, colour: string, room = Infinity): number {
    let shown = text.slice(0, LONGEST_LABEL);
    if (this.measure(shown) > room) {
      const letters = [...shown];
      let keep = Math.floor((letters.length * room) / this.measure(shown));
      do shown = letters.slice(0, --keep).join('').trimEnd() + ELLIPSIS;
      while (keep >= 2 && this.measure(shown) > room);
      if (keep < 2) return 0;
    }
    this.context.fillStyle = colour;
    this.context.fillText(shown, Math.round(x), Math.round(y));
    return this.measure(shown);
  }

  fill(
    colour: string | CanvasPattern,
    left: number,
    top: number,
    width: number,
    height: number,
    alpha = 1,
  ): void {
    const { context } = this;
    if (alpha < 1) context.globalAlpha = alpha;
    context.fillStyle = colour;
    context.fillRect(left, top, width, height);
    if (alpha < 1) context.globalAlpha = 1;
  }

  /** Paints within a rectangle only. */
  clipped(left: number, top: number, width: number, height: number, paint: () => void): void {
    const { context, font } = this;
    context.save();
    context.beginPath();
    context.rect(left, top, width, height);
    context.clip();
    paint();
    context.restore();
    this.font = font;
  }

  texture(kind: Texture, colour: string): CanvasPattern {
    let pattern = this.textures.get(kind + colour);
    if (!pattern) {
      const tile = document.createElement('canvas');
      tile.width = tile.height = { hatch: 6, dots: 4, ribs: 2 }[kind];
      const ink = tile.getContext('2d')!;
      ink.fillStyle = colour;
      if (kind === 'dots') ink.fillRect(1, 1, 2, 2);
      else if (kind === 'ribs') ink.fillRect(0, 0, 1, 2);
      else for (let x = 0; x < 12; x++) ink.fillRect(x >> 1, (11 - (x >> 1) + (x & 1)) % 6, 1, 1);
      this.textures.set(kind + colour, (pattern = this.context.createPattern(tile, 'repeat')!));
    }
    return pattern;
  }

  private repaint(nowMs: number): void {
    this.request = 0;
    const { canvas, context, width, height } = this;
    if (width === 0 || height === 0) return;
    const [columns, rows] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== columns || canvas.height !== rows) {
      [canvas.width, canvas.height] = [columns, rows];
      [canvas.style.width, canvas.style.height] = [`${width}px`, `${height}px`];
    }
    context.setTransform(columns / width, 0, 0, rows / height, 0, 0);
    context.textBaseline = 'middle';
    // Resizing a canvas resets its font.
    this.font = '';
    this.fill(this.theme.surface, 0, 0, width, height);
    this.motion.begin(nowMs, this.jump || this.reducedMotion.matches);
    this.jump = false;
    this.paint();
    if (this.motion.moving) this.invalidate();
  }
}
