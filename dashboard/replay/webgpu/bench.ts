// What every part of the backend works with.
import type { CaptureBuffer, Ref } from '../../client/capture-types';
import { Refusal, type Recipe } from '../backend';
import type { Gpu } from './gpu';
import type { Shaders } from './shaders';
import type { Store } from './store';

export interface Bench {
  recipe: Recipe;
  gpu: Gpu;
  store: Store;
  shaders: Shaders;
  /** A multisampled target as a pass found it, if the frame's earlier passes can draw its samples again. */
  samplesBefore(target: number, pass: number): Promise<GPUTexture | undefined>;
}

/** Refuses if its bytes were not kept. `what` starts the sentence, and `why` is the capture's own reason. */
export function keptBuffer(
  { recipe: { model } }: Bench,
  ref: Ref,
  what: string,
  why?: string,
): CaptureBuffer {
  const buffer = model.item('buffers', ref);
  if (buffer && model.hasBlob(buffer.blob)) return buffer;
  const noted = model.capture.notes.find((note) => /^Some (uniforms|indirect).* were not kept\. /.test(note));
  const budget = buffer?.blob ? "It did not fit in the capture's budget." : undefined;
  throw new Refusal(`${what} was not kept. ${why ?? budget ?? noted?.replace(/^.*?\. /, '') ?? ''}`.trim());
}

/** Waits for all of them, so that none is still at work when the first failure is thrown. */
export async function allOf<Items extends readonly unknown[] | []>(
  promises: Items,
): Promise<{ -readonly [Index in keyof Items]: Awaited<Items[Index]> }> {
  const outcomes = await Promise.allSettled(promises as readonly unknown[]);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  return Promise.all(promises);
}
