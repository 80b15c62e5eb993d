// Follows edits through a frame: to the rest of their pass, and to every pass that reads or draws over what that wrote.
import type { CaptureModel } from '../client/capture-model';
import type { Output, Plane, Ref, Texture } from '../client/capture-types';
import { contentKey } from '../client/picture-store';
import { editsStep } from './editing';
import { NO_EDITS, type Edits } from './edits';

/** An output as its pass left it. */
export interface Written {
  pass: number;
  output: number;
}

/** What a pass gets from earlier ones that the edits reach. */
export interface Reached {
  /** The first of its steps that they bear on. */
  step: number;
  /** By its outputs, what each holds at its start. */
  before: (Written | undefined)[];
  /** By the textures that its steps read, and then by their planes. */
  textures: Map<Ref, (Written | undefined)[]>;
}

const samePlace = (one: Plane | Output, other: Output) =>
  one.aspect === other.aspect && one.level === other.level && one.layer === other.layer;

/** A view of part of a target numbers its planes from its own first, so they are told by their content. */
function isPlaneOf(model: CaptureModel, texture: Texture, plane: Plane, output: Output): boolean {
  const target = model.target(texture.target);
  if (texture.width === target?.width && texture.height === target.height && texture.layers === target.layers)
    return samePlace(plane, output);
  return (
    model.hasPicture(plane.picture) && contentKey(model, plane.picture) === contentKey(model, output.after)
  );
}

function follow(model: CaptureModel, edits: Edits): Map<number, Reached> {
  const { passes, draws } = model.frame;
  const outputOf = ({ pass, output }: Written) => passes[pass]!.outputs[output]!;
  const reached = new Map<number, Reached>();
  /** By target, its planes whose last writer was reached. */
  const changed = new Map<number, Written[]>();
  passes.forEach(({ outputs, draw_count }, pass) => {
    if (draw_count === 0) return;
    const before = outputs.map((output) =>
      output.cleared_to
        ? undefined
        : changed.get(output.target)?.find((written) => samePlace(output, outputOf(written))),
    );
    const textures: Reached['textures'] = new Map();
    let first = before.some(Boolean) ? model.firstDraw(pass) : Infinity;
    for (let step = model.firstDraw(pass); step <= model.lastDraw(pass); step++) {
      for (const { texture: ref } of draws[step]!.inputs) {
        const texture = model.item('textures', ref);
        const writers = texture && changed.get(texture.target);
        if (!writers || textures.has(ref)) continue;
        const planes = texture.planes.map((plane) =>
          writers.find((written) => isPlaneOf(model, texture, plane, outputOf(written))),
        );
        if (planes.some(Boolean)) textures.set(ref, planes);
      }
      if (step < first && (textures.size > 0 || editsStep(model, edits, step))) first = step;
    }
    if (first < Infinity) reached.set(pass, { step: first, before, textures });
    outputs.forEach((own, output) => {
      const others = changed.get(own.target)?.filter((written) => !samePlace(own, outputOf(written))) ?? [];
      changed.set(own.target, first < Infinity ? [...others, { pass, output }] : others);
    });
  });
  return reached;
}

const followed = new WeakMap<Edits, WeakMap<CaptureModel, Map<number, Reached>>>();

/** Undefined if the edits do not bear on the pass. */
export function reachOf(model: CaptureModel, edits: Edits, pass: number): Reached | undefined {
  if (edits === NO_EDITS) return undefined;
  if (!followed.has(edits)) followed.set(edits, new WeakMap());
  const known = followed.get(edits)!;
  if (!known.has(model)) known.set(model, follow(model, edits));
  return known.get(model)!.get(pass);
}

/** Whether they bear on what this step leaves. */
export const editsReach = (model: CaptureModel, edits: Edits, step: number): boolean =>
  (reachOf(model, edits, model.passOf(step))?.step ?? Infinity) <= step;

/** Whether the last that was done to a target before this pass was to generate its mipmaps. */
export const mipmappedBefore = (model: CaptureModel, pass: number, target: number): boolean =>
  model.frame.passes.findLast(
    ({ outputs, draw_count }, earlier) =>
      earlier < pass && draw_count > 0 && outputs.some((one) => one.target === target),
  )?.kind === 'Mipmaps';

/** For a depth output that the pass does not clear: the last earlier pass that changed it, if that drew. */
export function depthWriter(model: CaptureModel, pass: number, own: Output): Written | undefined {
  if (own.aspect !== 'Depth' || own.cleared_to || (model.target(own.target)?.samples ?? 1) > 1)
    return undefined;
  for (let earlier = pass - 1; earlier >= 0; earlier--) {
    const { outputs, kind, draw_count } = model.frame.passes[earlier]!;
    const output = outputs.findIndex((one) => one.target === own.target && samePlace(one, own));
    if (output < 0 || draw_count === 0) continue;
    const { before, after, cleared_to } = outputs[output]!;
    if (!cleared_to && model.hasPicture(before) && contentKey(model, before) === contentKey(model, after))
      continue;
    return kind === 'Render' ? { pass: earlier, output } : undefined;
  }
  return undefined;
}
