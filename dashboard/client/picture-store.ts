// Fetches a capture's pictures. They are kept by their content, so a draw that changed nothing costs no request.
import { getPicture } from './capture-api';
import type { CaptureModel } from './capture-model';
import type { Ref } from './capture-types';
import { SharedCache } from './picture-cache';
import { Texels } from './picture-texels';

const MIB = 2 ** 20;
const sizeOf = (texels: Texels) => texels.bytes.byteLength;
/** Apart, so that a few large pictures do not push out every small one. */
const whole = new SharedCache(320 * MIB, sizeOf);
const small = new SharedCache(64 * MIB, sizeOf);

/** A picture larger than this is not fetched on the chance that it will be wanted. */
const MOST_PREFETCHED_BYTES = 40 * MIB;

export function contentKey(model: CaptureModel, picture: Ref): string {
  const { blob = 0, component, channels, width, height, bottom_up } = model.item('pictures', picture) ?? {};
  return [model.item('blobs', blob)?.hash, component, channels, width, height, bottom_up].join();
}

/** With `side`, reduced until neither side is longer. */
export function loadPicture(
  model: CaptureModel,
  picture: Ref,
  signal?: AbortSignal,
  side?: number,
): Promise<Texels> {
  const load = async (cancel: AbortSignal) => {
    const { layout, bytes } = await getPicture(model.id, picture, side, cancel);
    return new Texels(layout, bytes);
  };
  const key = contentKey(model, picture);
  return side ? small.get(`${key},${side}`, load, signal) : whole.get(key, load, signal);
}

/** One after another, so that a picture that is wanted now never waits behind several. */
export async function prefetch(model: CaptureModel, pictures: Ref[], signal: AbortSignal): Promise<void> {
  for (const picture of pictures) {
    const blob = model.item('blobs', model.item('pictures', picture)?.blob ?? 0);
    if (!blob?.hash || blob.size > MOST_PREFETCHED_BYTES) continue;
    // If it fails, it is asked for again when it is wanted, and the failure is shown then.
    await loadPicture(model, picture, signal).catch(() => null);
  }
}
