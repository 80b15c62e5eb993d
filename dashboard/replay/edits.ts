// The user's changes to shaders and uniforms. They lie over a capture's bytes, which never change.
import type { Ref } from '../client/capture-types';
import type { Recipe } from './backend';

/** It holds for every draw with the program. */
export interface ShaderEdit {
  program: Ref;
  /** An index into the program's `shaders`. */
  shader: number;
  source: string;
}

/** It holds for one step, even if others read the same buffer. */
export interface UniformEdit {
  step: number;
  /** An index into the step's `blocks`. */
  block: number;
  /** From the start of the whole buffer, as the block's own `offset` is. */
  offset: number;
  bytes: Uint8Array;
}

export interface Edits {
  readonly shaders: readonly ShaderEdit[];
  readonly uniforms: readonly UniformEdit[];
}

export const NO_EDITS: Edits = { shaders: [], uniforms: [] };

const keys = new WeakMap<Edits, number>();
let lastKey = 0;

/** A number that stands for this very object. */
export function editsKey(edits: Edits): number {
  if (!keys.has(edits)) keys.set(edits, ++lastKey);
  return keys.get(edits)!;
}

export const editsProgram = (edits: Edits, program: Ref): boolean =>
  edits.shaders.some((edit) => edit.program === program);

export const editsBlock = (edits: Edits, step: number, block: number): boolean =>
  edits.uniforms.some((edit) => edit.step === step && edit.block === block);

export async function shaderSource(
  recipe: Recipe,
  edits: Edits,
  program: Ref,
  shader: number,
): Promise<string> {
  const edit = edits.shaders.find((each) => each.program === program && each.shader === shader);
  const blob = recipe.model.item('programs', program)?.shaders[shader]?.blob ?? 0;
  return edit?.source ?? new TextDecoder().decode(await recipe.blob(blob));
}

/** The blob of a block's buffer, which starts at the buffer's `offset`. It is a copy only if it is edited. */
export async function blockBlob(
  recipe: Recipe,
  edits: Edits,
  step: number,
  block: number,
): Promise<ArrayBuffer> {
  const { model } = recipe;
  const buffer = model.item('buffers', model.frame.draws[step]?.blocks[block]?.buffer ?? 0);
  const stored = await recipe.blob(buffer?.blob ?? 0);
  if (!editsBlock(edits, step, block)) return stored;
  const bytes = new Uint8Array(stored.slice(0));
  for (const edit of edits.uniforms) {
    if (edit.step === step && edit.block === block) bytes.set(edit.bytes, edit.offset - buffer!.offset);
  }
  return bytes.buffer;
}
