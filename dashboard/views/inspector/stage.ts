// The canvas that a picture is shown on. It holds the zoom and the pointer, outside React's render loop.
import type { PictureZoom, Texel } from '../../client/picture-address';
import type { Box, Survey } from '../../client/picture-statistics';
import { contains, type Size } from '../../client/picture-texels';
import { FITTED, Lens } from '../../client/picture-view';
import { Signal } from '../../client/signal';
import type { Point } from '../../timeline/gestures';
import { Surface } from '../../timeline/surface';
import { attachInput } from './stage-input';
import {
  Film,
  outlineTexel,
  paintBackdrop,
  paintCells,
  paintChangeFrame,
  paintMarks,
  type Layer,
  type Overlay,
} from './stage-paint';

export interface Scene {
  layer: Layer;
  /** Shown left of the wipe, which is a share of the stage's width. */
  before: Layer | null;
  wipe: number;
  full: Size;
  flip: boolean;
  /** What is on view when there is no zoom. Null is the whole picture. */
  home: Box | null;
  /** Of the layer's texels. */
  marks: Survey | null;
  chosen: Texel | null;
  overlay?: Overlay;
}

/** Large enough for a texel's values to be written in it. */
const CLOSE_TEXEL_PX = 72;

export class Stage {
  /** The user changed the zoom. */
  readonly moved = new Signal<[zoom: PictureZoom | null]>();
  readonly tapped = new Signal<[texel: Texel | null]>();
  /** `pointed` or `magnification` changed. */
  readonly changed = new Signal();
  /** The texel of the full-size picture whose value is under the pointer. */
  pointed: Texel | null = null;
  /** Device pixels to a texel of the full-size picture. */
  magnification = 0;

  private readonly surface: Surface;
  private readonly films = [new Film(), new Film()] as const;
  private scene: Scene | null = null;
  private zoom: PictureZoom | null = null;
  private pointer: Point | null = null;

  constructor(canvas: HTMLCanvasElement, frame: HTMLElement, signal: AbortSignal) {
    this.surface = new Surface(canvas, frame, () => this.paint(), signal);
    signal.addEventListener('abort', () => this.show(null));
    const hover = (point: Point | null) => {
      this.pointer = point;
      // Until texels are large enough to be outlined, only the readout changes.
      const { full, layer } = this.scene ?? {};
      this.follow(!!full && !!layer && (this.magnification * full.width) / layer.texels.width >= 6);
    };
    attachInput(
      canvas,
      {
        zoomBy: (factor, anchor) => this.zoomBy(factor, anchor),
        panBy: (right, down) => this.move((lens, zoom) => lens.panBy(zoom, right, down)),
        hover,
        tap: (point) => this.tapped.emit(this.texelAt(point)),
      },
      signal,
    );
  }

  show(scene: Scene | null): void {
    this.scene = scene;
    if (!scene) this.films[0].clear();
    if (!scene?.before) this.films[1].clear();
    this.surface.invalidate();
  }

  /** Takes a zoom from the address. */
  restore(zoom: PictureZoom | null): void {
    this.zoom = zoom;
    this.surface.invalidate();
  }

  fit(): void {
    this.move(() => null);
  }

  zoomBy(factor: number, anchor?: Point): void {
    this.move((lens, zoom) => lens.zoomBy(zoom, factor, anchor));
  }

  /** Moves the view by shares of the stage. */
  panBy(right: number, down: number): void {
    this.move((lens, zoom) => lens.panBy(zoom, -right * this.surface.width, -down * this.surface.height));
  }

  actualSize(): void {
    this.move((lens, zoom) => lens.zoomBy(zoom, 1 / (lens.texelPx(zoom) * devicePixelRatio)));
  }

  frame(box: Box): void {
    this.move((lens) => lens.frame(box));
  }

  /** Brings a texel into view, and with `close`, to the middle and near enough to read. */
  reveal({ x, y }: Texel, close = false): void {
    this.move((lens, zoom, full) => {
      const at = { x: (x + 0.5) / full.width, y: (y + 0.5) / full.height };
      if (close) return { ...at, times: Math.max(zoom.times, CLOSE_TEXEL_PX / lens.texelPx(FITTED)) };
      const { width, height } = lens.place(zoom);
      const seen =
        Math.abs(at.x - zoom.x) * width < this.surface.width / 2 &&
        Math.abs(at.y - zoom.y) * height < this.surface.height / 2;
      return seen ? this.zoom : { ...at, times: zoom.times };
    });
  }

  middle(): Texel | null {
    return this.texelAt({ x: this.surface.width / 2, y: this.surface.height / 2 });
  }

  private view() {
    const { scene, surface } = this;
    if (!scene || surface.width === 0) return null;
    const lens = new Lens(surface, scene.full, scene.flip);
    return { scene, lens, zoom: this.zoom ?? (scene.home ? lens.frame(scene.home) : FITTED) };
  }

  private move(change: (lens: Lens, zoom: PictureZoom, full: Size) => PictureZoom | null): void {
    const view = this.view();
    if (!view) return;
    const zoom = change(view.lens, view.zoom, view.scene.full);
    if (zoom === this.zoom) return;
    this.restore(zoom);
    this.moved.emit(zoom);
  }

  /** In a reduced picture, the texel that was kept, so that its values and its history are exact. */
  private texelAt(point: Point): Texel | null {
    const view = this.view();
    if (!view) return null;
    const { texels } = view.scene.layer;
    const { x, y } = view.lens.shareAt(view.zoom, point);
    const cell = { x: Math.floor(x * texels.width), y: Math.floor(y * texels.height) };
    return contains(texels, cell) ? texels.origin(cell, view.scene.full) : null;
  }

  private follow(repaint: boolean): void {
    const texel = this.pointer && this.texelAt(this.pointer);
    if (texel?.x === this.pointed?.x && texel?.y === this.pointed?.y) return;
    this.pointed = texel;
    this.changed.emit();
    if (repaint) this.surface.invalidate();
  }

  private paint(): void {
    this.follow(false);
    const view = this.view();
    if (!view) return;
    const { surface, films, pointed } = this;
    const { layer, before, wipe, full, flip, marks, chosen, overlay } = view.scene;
    const placed = view.lens.place(view.zoom);
    // On whole device pixels, so that at 100% each texel is one of them.
    const snap = (pixels: number) => Math.round(pixels * devicePixelRatio) / devicePixelRatio;
    const spot = { ...placed, left: snap(placed.left), top: snap(placed.top), flip };

    paintBackdrop(surface, spot, layer.look.blend);
    const split = before ? Math.round(wipe * surface.width) : 0;
    if (before) {
      surface.clipped(0, 0, split, surface.height, () => {
        films[1].draw(surface, before, spot);
        paintCells(surface, before.texels, spot);
      });
    }
    surface.clipped(split, 0, surface.width - split, surface.height, () => {
      films[0].draw(surface, layer, spot);
      if (!overlay?.hidesValues) paintCells(surface, layer.texels, spot);
      if (marks) paintMarks(surface, layer.texels, marks, spot);
    });
    if (overlay)
      surface.clipped(spot.left, spot.top, spot.width, spot.height, () => overlay.paint(surface, spot, full));
    if (layer.change?.box) paintChangeFrame(surface, layer.change.box, spot);
    if (pointed) outlineTexel(surface, layer.texels, layer.texels.covering(pointed, full), spot, false);
    if (chosen) outlineTexel(surface, full, chosen, spot, true);

    const magnification = view.lens.texelPx(view.zoom) * devicePixelRatio;
    if (magnification !== this.magnification) {
      this.magnification = magnification;
      this.changed.emit();
    }
  }
}
