// What can be inspected at a draw, and which of the capture's pictures show it.
import type { CaptureModel } from './capture-model';
import type { Aspect, Ref, Texture } from './capture-types';
import { inputSubject, outputSubject, SOURCE_SUBJECT, type InspectorState } from './picture-address';
import { levelSize, type Size } from './picture-texels';

export type Subject = { id: string; name: string; target: number } & (
  | { kind: 'output'; pass: number; output: number }
  | { kind: 'input'; texture: Texture | undefined }
  | { kind: 'source' }
);

export function subjectsOf(model: CaptureModel, draw: number): Subject[] {
  const pass = model.passOf(draw);
  const [written, step] = [model.frame.passes[pass], model.frame.draws[draw]];
  if (!written || !step) return [];
  const subjects = written.outputs.map(({ target, aspect, level, layer }, output): Subject => {
    const others = written.outputs.filter((other, at) => at !== output && other.target === target);
    const name = model.targetName(target);
    const parts = [
      name,
      aspect !== 'Color' && (aspect === 'Stencil' || !/depth/i.test(name)) && aspect.toLowerCase(),
      others.some((other) => other.level !== level) && `mip ${level}`,
      others.some((other) => other.layer !== layer) && `layer ${layer}`,
    ];
    const id = outputSubject(written, output);
    return { kind: 'output', id, name: parts.filter(Boolean).join(' · '), target, pass, output };
  });
  step.inputs.forEach((input, index) => {
    const texture = model.item('textures', input.texture);
    const target = texture?.target ?? 0;
    const name = input.name || (texture ? model.targetName(target) : `Unit ${input.binding}`);
    subjects.push({ kind: 'input', id: inputSubject(index), name, target, texture });
  });
  const target = step.transfer?.source;
  if (target && !subjects.some((subject) => subject.kind === 'input' && subject.target === target)) {
    subjects.push({ kind: 'source', id: SOURCE_SUBJECT, name: model.targetName(target), target });
  }
  return subjects;
}

/** The one that the state names, or else the first that has a picture. */
export function chosenSubject(
  model: CaptureModel,
  subjects: Subject[],
  id: string | null,
): Subject | undefined {
  const source = subjects.find(({ kind }) => kind !== 'output');
  const pictured = (subject: Subject) =>
    subject.kind === 'output' &&
    model.hasPicture(model.frame.passes[subject.pass]!.outputs[subject.output]!.after);
  return (
    subjects.find((subject) => subject.id === id) ??
    (id === SOURCE_SUBJECT ? source : undefined) ??
    subjects.find(pictured) ??
    subjects[0]
  );
}

/** A kept picture of an output, and the draw that it follows: one before the pass's first, for its `before`. */
export interface Moment {
  picture: Ref;
  draw: number;
}

/** The first that was kept, from `draw` on, going one way within the pass. */
export function seek(
  model: CaptureModel,
  pass: number,
  output: number,
  draw: number,
  by: 1 | -1,
): Moment | null {
  const { before = 0, after = 0 } = model.frame.passes[pass]?.outputs[output] ?? {};
  const [first, last] = [model.firstDraw(pass), model.lastDraw(pass)];
  for (let at = draw; at >= first - 1 && at <= last; at += by) {
    if (at === last && model.hasPicture(after)) return { picture: after, draw: at };
    const picture = at < first ? before : (model.frame.draws[at]?.pictures[output] ?? 0);
    if (picture && model.hasPicture(picture)) return { picture, draw: at };
  }
  return null;
}

export interface Plan {
  /** 0 if there is none, and `missing` then says why. */
  picture: Ref;
  /** What it is compared with: the picture before the draw, or before the pass. */
  before: Ref;
  /** The picture whose drawn depth is framed. It is the pass's last, so that the view holds still while stepping. */
  framing: Ref;
  aspect: Aspect;
  level: number;
  layer: number;
  /** Of the picture before any reduction. */
  full: Size;
  /** The draws that `picture` and `before` follow, if they are of an output. */
  shown: number | null;
  since: number | null;
  missing: string | null;
}

const NO_PLAN: Plan = {
  picture: 0,
  before: 0,
  framing: 0,
  aspect: 'Color',
  level: 0,
  layer: 0,
  full: { width: 1, height: 1 },
  shown: null,
  since: null,
  missing: null,
};

/** The size of the first of these pictures that is not reduced, or else `fallback`. */
function fullSize(model: CaptureModel, pictures: Ref[], fallback: Size): Size {
  const { width, height } =
    pictures.map((ref) => model.item('pictures', ref)).find((picture) => picture && !picture.reduced) ??
    fallback;
  return { width, height };
}

function planOutput(model: CaptureModel, pass: number, index: number, draw: number, mode: string): Plan {
  const { target, aspect, level, layer, before, after } = model.frame.passes[pass]!.outputs[index]!;
  const find = (from: number, by: 1 | -1) => seek(model, pass, index, from, by);
  const [earlier, later] = [find(draw, -1), find(draw, 1)];
  let moment = earlier && later && later.draw - draw < draw - earlier.draw ? later : (earlier ?? later);
  let since: Moment | null = null;
  if (mode === 'change' && later) [moment, since] = [later, find(draw - 1, -1)];
  if (mode === 'wipe' && model.hasPicture(before) && model.hasPicture(after)) {
    moment = { picture: after, draw: model.lastDraw(pass) };
    since = { picture: before, draw: model.firstDraw(pass) - 1 };
  }
  const picture = moment?.picture ?? 0;
  const size = model.target(target);
  const unread =
    size?.kind === 'Buffer' ? 'It is a buffer.' : 'The capture has no picture of it in this pass.';
  return {
    picture,
    before: since?.picture ?? 0,
    framing: aspect === 'Depth' && model.hasPicture(after) ? after : 0,
    aspect,
    level,
    layer,
    full: fullSize(model, [picture, after, before], levelSize(size ?? NO_PLAN.full, level)),
    shown: moment?.draw ?? null,
    since: since?.draw ?? null,
    missing: moment ? null : after ? 'The capture’s budget left its pictures out.' : unread,
  };
}

/** How many layers a level has. A volume's slices halve with each level. */
export function layersAt({ shape, layers, planes }: Texture, level: number): number {
  const stated = shape === 'Volume' ? Math.max(1, layers >> level) : layers;
  return planes.reduce(
    (most, plane) => (plane.level === level ? Math.max(most, plane.layer + 1) : most),
    stated,
  );
}

function planTexture(model: CaptureModel, texture: Texture | undefined, state: InspectorState): Plan {
  if (!texture) return { ...NO_PLAN, missing: 'No texture was bound here.' };
  const { planes } = texture;
  const aspect =
    (state.stencil ? planes.find((plane) => plane.aspect === 'Stencil') : undefined)?.aspect ??
    (planes.find((plane) => plane.aspect !== 'Stencil') ?? planes[0])?.aspect ??
    'Color';
  const level = Math.max(0, Math.min(state.level, texture.levels - 1));
  const layer = Math.max(0, Math.min(state.layer, layersAt(texture, level) - 1));
  const plane = planes.find((one) => one.aspect === aspect && one.level === level && one.layer === layer);
  const picture = plane && model.hasPicture(plane.picture) ? plane.picture : 0;
  const why = plane?.picture ? 'The capture’s budget left it out.' : 'The capture has no picture of it.';
  const full = fullSize(model, [picture], levelSize(texture, level));
  return {
    ...NO_PLAN,
    picture,
    aspect,
    level,
    layer,
    full,
    missing: picture ? null : (texture.missing ?? why),
  };
}

/** A blit's source is known from the pass that last wrote it. */
function planSource(model: CaptureModel, target: number, draw: number): Plan {
  const pass = model.lastWriter(target, model.passOf(draw) - 1);
  if (pass === null) return { ...NO_PLAN, missing: 'No earlier pass of this frame wrote it.' };
  const { color = true, depth = false } = model.frame.draws[draw]?.transfer ?? {};
  const aspect = color ? 'Color' : depth ? 'Depth' : 'Stencil';
  const { outputs } = model.frame.passes[pass]!;
  const exact = outputs.findIndex((output) => output.target === target && output.aspect === aspect);
  const index = exact >= 0 ? exact : outputs.findIndex((output) => output.target === target);
  return { ...planOutput(model, pass, index, model.lastDraw(pass), 'picture'), shown: null };
}

export function planFor(model: CaptureModel, subject: Subject, draw: number, state: InspectorState): Plan {
  if (subject.kind === 'input') return planTexture(model, subject.texture, state);
  if (subject.kind === 'source') return planSource(model, subject.target, draw);
  return planOutput(model, subject.pass, subject.output, draw, state.mode);
}
