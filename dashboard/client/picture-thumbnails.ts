// Small pictures for the timeline and for lists, shown with their target's remembered settings.
import type { CaptureModel } from './capture-model';
import type { Ref } from './capture-types';
import { SharedCache } from './picture-cache';
import { choicesChanged, choicesFor, displayFor, type Profile } from './picture-display';
import { lookOf, paint } from './picture-paint';
import { profileOfPicture } from './picture-profiles';
import { contentKey, loadPicture } from './picture-store';
import type { Texels } from './picture-texels';

/** Display settings changed, so thumbnails should be asked for again. */
export const thumbnailsChanged = choicesChanged;

const canvases = new SharedCache<HTMLCanvasElement>(48 * 2 ** 20, ({ width, height }) => width * height * 4);

/** A browser has six connections to a server, and the inspector's own picture must always find one free. */
const queues: Promise<unknown>[] = Array.from({ length: 3 }, () => Promise.resolve());

function inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
  const result = queues.shift()!.then(work);
  queues.push(result.catch(() => null));
  return result;
}

function newCanvas(width: number, height: number): CanvasRenderingContext2D {
  return Object.assign(document.createElement('canvas'), { width, height }).getContext('2d')!;
}

function render(texels: Texels, profile: Profile, side: number): HTMLCanvasElement {
  const { width, height } = texels;
  const display = displayFor(profile, texels.layout);
  const large = newCanvas(width, height);
  large.putImageData(new ImageData(paint(texels, lookOf(texels, display, profile)), width, height), 0, 0);
  const scale = side / Math.max(width, height);
  const [columns, rows] = [Math.max(1, Math.round(width * scale)), Math.max(1, Math.round(height * scale))];
  const small = newCanvas(columns, rows);
  small.imageSmoothingEnabled = scale < 1;
  small.imageSmoothingQuality = 'high';
  if (display.flip) small.setTransform(1, 0, 0, -1, 0, rows);
  small.drawImage(large.canvas, 0, 0, columns, rows);
  return small.canvas;
}

const keyOf = (model: CaptureModel, picture: Ref, side: number, profile: Profile) =>
  JSON.stringify([contentKey(model, picture), side, profile, choicesFor(profile)]);

/**
 * A canvas whose longer side is `side` device pixels. It is shared, so draw it and do not change or mount it.
 * `target` says whose settings apply, which matters when two targets hold the same picture.
 */
export function thumbnail(
  model: CaptureModel,
  picture: Ref,
  side: number,
  { target, signal }: { target?: number; signal?: AbortSignal } = {},
): Promise<HTMLCanvasElement> {
  if (!model.hasPicture(picture)) return Promise.reject(new Error('This picture was not kept.'));
  const profile = profileOfPicture(model, picture, target);
  // The server reduces by nearest texel. Fetching more, and blending here, keeps fine detail from turning to noise.
  const fetched = Math.min(512, Math.max(128, 2 ** Math.ceil(Math.log2(side * 1.5))));
  const load = async (cancel: AbortSignal) =>
    render(await inTurn(() => loadPicture(model, picture, cancel, fetched)), profile, side);
  return canvases.get(keyOf(model, picture, side, profile), load, signal);
}

export function cachedThumbnail(
  model: CaptureModel,
  picture: Ref,
  side: number,
  target?: number,
): HTMLCanvasElement | undefined {
  return canvases.peek(keyOf(model, picture, side, profileOfPicture(model, picture, target)));
}
