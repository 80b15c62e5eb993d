// A stored capture as backends read it, with its bytes fetched from the server on first use.
import { getBlob, getCaptureDocument } from '../client/capture-api';
import { CaptureModel } from '../client/capture-model';
import { SharedCache } from '../client/picture-cache';
import { loadPicture } from '../client/picture-store';
import { Refusal, type Recipe } from './backend';

const MOST_KEPT_BYTES = 256 * 2 ** 20;

export function recipeOf(model: CaptureModel): Recipe {
  const blobs = new SharedCache<ArrayBuffer>(MOST_KEPT_BYTES, (bytes) => bytes.byteLength);
  return {
    model,
    async blob(blob) {
      if (!model.hasBlob(blob)) throw new Refusal('The capture did not keep some of the data that it reads.');
      return blobs.get(String(blob), (signal) => getBlob(model.id, blob, signal));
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
