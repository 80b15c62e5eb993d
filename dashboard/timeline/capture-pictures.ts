// The timeline's pictures. Each place keeps its last one until the next has come, so scrubbing never flickers.
import type { CaptureModel } from '../client/capture-model';
import type { Ref } from '../client/capture-types';
import { cachedThumbnail, thumbnail } from '../client/picture-thumbnails';
import type { Box } from './scope-scene';
import type { Surface } from './surface';

/** In device pixels. */
const SIDES = [48, 96, 256];
/** The inspector's own requests must not queue behind a fast scrub's. */
const MOST_IN_FLIGHT = 3;
/** How visible a picture is while it stands in for one that has not come. */
const STAND_IN_ALPHA = 0.75;

interface Placed {
  place: string;
  target: number;
  picture: Ref;
  /** Lower is fetched sooner. */
  rank: number;
  alpha?: number;
  /** It fills its box. Otherwise it is as large as fits in it. */
  crop?: boolean;
}

export class TimelinePictures {
  private readonly last = new Map<string, HTMLCanvasElement>();
  private readonly inFlight = new Set<Ref>();
  private readonly wanted: { picture: Ref; side: number; target: number; rank: number }[] = [];
  private readonly failed = new Set<Ref>();

  constructor(
    private readonly model: CaptureModel,
    private readonly surface: Surface,
  ) {}

  /** Whether every picture painted since `fetchWanted` was its place's own. */
  get complete(): boolean {
    return this.wanted.length === 0;
  }

  /** Width over height. */
  shapeOf(picture: Ref): number {
    const { width = 1, height = 1 } = this.model.item('pictures', picture) ?? {};
    return width / Math.max(1, height);
  }

  paint({ place, target, picture, rank, alpha = 1, crop }: Placed, box: Box): void {
    const { context, theme } = this.surface;
    const [boxWidth, boxHeight] = [box.right - box.left, box.bottom - box.top];
    if (!picture || this.failed.has(picture)) {
      this.surface.fill(this.surface.texture('hatch', theme.border), box.left, box.top, boxWidth, boxHeight);
      return;
    }
    const side =
      SIDES.find((one) => one >= Math.max(boxWidth, boxHeight) * devicePixelRatio) ?? SIDES.at(-1)!;
    const own = cachedThumbnail(this.model, picture, side, target);
    if (own) this.last.set(place, own);
    else this.wanted.push({ picture, side, target, rank });
    const image = this.last.get(place);
    if (!image) return;
    const scale = (crop ? Math.max : Math.min)(boxWidth / image.width, boxHeight / image.height);
    const [width, height] = [
      Math.min(boxWidth, image.width * scale),
      Math.min(boxHeight, image.height * scale),
    ].map((length) => Math.max(1, Math.round(length))) as [number, number];
    const [left, top] = [
      Math.round(box.left + (boxWidth - width) / 2),
      Math.round(box.top + (boxHeight - height) / 2),
    ];
    const [sourceWidth, sourceHeight] = [
      Math.min(image.width, width / scale),
      Math.min(image.height, height / scale),
    ];
    context.globalAlpha = own ? alpha : alpha * STAND_IN_ALPHA;
    context.imageSmoothingEnabled = scale < 1;
    context.drawImage(
      image,
      (image.width - sourceWidth) / 2,
      (image.height - sourceHeight) / 2,
      sourceWidth,
      sourceHeight,
      left,
      top,
      width,
      height,
    );
    context.globalAlpha = 1;
    context.strokeStyle = theme.border;
    context.strokeRect(left + 0.5, top + 0.5, width - 1, height - 1);
  }

  /** Tries again for those that did not come, as when the server is back. */
  forgetFailures(): void {
    this.failed.clear();
  }

  /** Asks for the pictures that the last paint lacked, the most urgent first. Each that comes causes another paint. */
  fetchWanted(): void {
    for (const { picture, side, target } of this.wanted.splice(0).sort((a, b) => a.rank - b.rank)) {
      if (this.inFlight.size >= MOST_IN_FLIGHT) return;
      if (this.inFlight.has(picture)) continue;
      this.inFlight.add(picture);
      void thumbnail(this.model, picture, side, { target })
        .catch(() => this.failed.add(picture))
        .then(() => {
          this.inFlight.delete(picture);
          this.surface.invalidate();
        });
    }
  }
}
