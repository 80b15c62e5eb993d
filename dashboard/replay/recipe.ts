// A stored capture as backends read it, with its bytes fetched from the server on first use.
import { getBlob, getBlobs, getCaptureDocument } from '../client/capture-api';
import { CaptureModel } from '../client/capture-model';
import type { Ref } from '../client/capture-types';
import { SharedCache } from '../client/picture-cache';
import { loadPicture } from '../client/picture-store';
import { Refusal, type Recipe } from './backend';

const MOST_KEPT_BYTES = 256 * 2 ** 20;
/** A frame has a small blob of uniforms for each draw, so those are fetched with their neighbours. */
const SMALL_BYTES = 16 * 2 ** 10;
const NEIGHBOURS = 256;

const isSmall = (model: CaptureModel, blob: Ref) =>
  model.hasBlob(blob) && model.item('blobs', blob)!.size <= SMALL_BYTES;

async function getSmallFrom(model: CaptureModel, first: Ref): Promise<Map<Ref, ArrayBuffer>> {
  const refs = Array.from({ length: NEIGHBOURS }, (_, at) => first + at).filter((ref) => isSmall(model, ref));
  const bytes = await getBlobs(model.id, refs);
  let end = 0;
  return new Map(refs.map((ref) => [ref, bytes.slice(end, (end += model.item('blobs', ref)!.size))]));
}

export function recipeOf(model: CaptureModel): Recipe {
  const blobs = new SharedCache<ArrayBuffer>(MOST_KEPT_BYTES, (bytes) => bytes.byteLength);
  const small = new SharedCache<Map<Ref, ArrayBuffer>>(MOST_KEPT_BYTES, (group) =>
    [...group.values()].reduce((sum, bytes) => sum + bytes.byteLength, 0),
  );
  return {
    model,
    async blob(blob) {
      if (!model.hasBlob(blob)) throw new Refusal('The capture did not keep some of the data that it reads.');
      if (!isSmall(model, blob)) return blobs.get(String(blob), (signal) => getBlob(model.id, blob, signal));
      const first = blob - (blob % NEIGHBOURS);
      return (await small.get(String(first), () => getSmallFrom(model, first))).get(blob)!;
    },
    async picture(picture) {
      if (!model.hasPicture(picture)) throw new Refusal('The capture did not keep a picture that it reads.');
      return loadPicture(model, picture);
    },
  };
}

export async function loadRecipe(id: string, signal = new AbortController().signal): Promise<Recipe> {
  return recipeOf(new CaptureModel(await getCaptureDocument(id, signal), id));
}
