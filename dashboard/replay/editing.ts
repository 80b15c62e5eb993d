// Makes new sets of edits from old ones, and tells which steps they bear on.
import type { CaptureModel } from '../client/capture-model';
import type { Component, Ref } from '../client/capture-types';
import { NO_EDITS, type Edits, type ShaderEdit, type UniformEdit } from './edits';

/** No edits are always the same object, so that what was replayed without any is found again. */
const settled = (edits: Edits) => (edits.shaders.length + edits.uniforms.length ? edits : NO_EDITS);

export const shaderEdit = (edits: Edits, program: Ref, shader: number): ShaderEdit | undefined =>
  edits.shaders.find((edit) => edit.program === program && edit.shader === shader);

/** A null source takes the edit back. */
export function withShader(edits: Edits, program: Ref, shader: number, source: string | null): Edits {
  const old = shaderEdit(edits, program, shader);
  const shaders = edits.shaders.filter((edit) => edit !== old);
  if (source !== null) shaders.push({ program, shader, source });
  return settled({ ...edits, shaders });
}

export type UniformPlace = Omit<UniformEdit, 'bytes'>;

export const uniformEdit = (edits: Edits, { step, block, offset }: UniformPlace): UniformEdit | undefined =>
  edits.uniforms.find((edit) => edit.step === step && edit.block === block && edit.offset === offset);

/** Null bytes take the edit back. */
export function withUniform(edits: Edits, place: UniformPlace, bytes: Uint8Array | null): Edits {
  const old = uniformEdit(edits, place);
  const uniforms = edits.uniforms.filter((edit) => edit !== old);
  if (bytes) uniforms.push({ ...place, bytes });
  return settled({ ...edits, uniforms });
}

export const withoutUniforms = (edits: Edits, step: number): Edits =>
  settled({ ...edits, uniforms: edits.uniforms.filter((edit) => edit.step !== step) });

export const editsStep = (model: CaptureModel, edits: Edits, step: number): boolean =>
  edits.uniforms.some((edit) => edit.step === step) ||
  edits.shaders.some((edit) => edit.program === model.frame.draws[step]!.program);

const ARRAYS = { Float32: Float32Array, Sint32: Int32Array, Uint32: Uint32Array, Bool32: Uint32Array };

export const isEditable = (component: Component): boolean => component in ARRAYS;

/** The bytes of a number that the user typed, or else what is wrong with it. The component must be editable. */
export function encodeComponent(text: string, component: Component): Uint8Array | string {
  const word = text.trim().toLowerCase();
  const named = new Map(
    component === 'Bool32'
      ? Object.entries({ true: 1, false: 0 })
      : Object.entries({ nan: NaN, inf: Infinity, '+inf': Infinity, '-inf': -Infinity }),
  );
  const value = named.get(word) ?? (word ? Number(word) : NaN);
  const stored = ARRAYS[component as keyof typeof ARRAYS].of(value);
  if (component === 'Float32') {
    if (!named.has(word) && !Number.isFinite(stored[0]))
      return 'Type a number that a float holds, such as 0.5.';
  } else if (component === 'Bool32') {
    if (value !== 0 && value !== 1) return 'Type true or false.';
  } else if (stored[0] !== value) {
    return `Type a whole number from ${component === 'Uint32' ? '0 to 4294967295' : '-2147483648 to 2147483647'}.`;
  }
  return new Uint8Array(stored.buffer);
}
