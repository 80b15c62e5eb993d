// Which two pictures show a row of a comparison: an output at the same moment of both frames, or an input.
import type { CaptureModel } from './capture-model';
import type { Ref } from './capture-types';
import type { SideName } from './diff-address';
import { SIDES, type DiffModel, type DiffRow } from './diff-model';
import type { DiffOutput } from './diff-types';
import { outputSubject, type InspectorState } from './picture-address';
import type { Profile } from './picture-display';
import { profileOf } from './picture-profiles';
import { planFor, subjectsOf, type Plan, type Subject } from './picture-subjects';

export interface PairedSubject {
  /** The head's, if it has one. */
  subject: Subject;
  sides: Record<SideName, Subject | undefined>;
  /** Null for an input. */
  output: DiffOutput | null;
}

export function pairedSubjects(model: DiffModel, { pass, draw }: DiffRow): PairedSubject[] {
  const outputs = pass.outputs.map((output): PairedSubject => {
    const [base, head] = SIDES.map((side): Subject | undefined => {
      const [index, place] = [pass[side], output[side]];
      if (index === null || place === null) return undefined;
      const written = model[side].frame.passes[index]!;
      const aspect = output.aspect.toLowerCase();
      const plain = output.aspect === 'Color' || output.name.toLowerCase().includes(aspect);
      const name = plain ? output.name : `${output.name} · ${aspect}`;
      const { target } = written.outputs[place]!;
      return { kind: 'output', id: outputSubject(written, place), name, target, pass: index, output: place };
    });
    return { subject: (head ?? base)!, sides: { base, head }, output };
  });
  const [base = [], head = []] = SIDES.map((side) =>
    subjectsOf(model[side], draw?.[side] ?? -1).filter(({ kind }) => kind !== 'output'),
  );
  const inputs = (draw?.head === null ? base : head).map((subject): PairedSubject => {
    const alike = ({ kind, name }: Subject) =>
      kind === subject.kind && (kind === 'source' || name === subject.name);
    return { subject, sides: { base: base.find(alike), head: head.find(alike) }, output: null };
  });
  return [...outputs, ...inputs];
}

/** The one that the state names, or else the first that differs. */
export const chosenPair = (pairs: PairedSubject[], id: string | null): PairedSubject | undefined =>
  pairs.find(({ subject }) => subject.id === id) ??
  pairs.find(({ output }) => output?.picture === 'differs') ??
  pairs[0];

export interface SidePicture {
  capture: CaptureModel;
  /** 0 if it was not kept. */
  picture: Ref;
  plan: Plan;
  profile: Profile;
}

export interface PairPlan {
  /** Null on the side that lacks the subject. */
  left: SidePicture | null;
  right: SidePicture | null;
  /** For a pass that one side lacks, they are its own target before it and after the row. */
  names: [string, string];
  /** The later row whose pictures stand in, if the budget left this one's out. */
  standIn: DiffRow | null;
}

/** As it was after exactly that draw: null is before the pass, and undefined after it. */
function pictureAt(capture: CaptureModel, subject: Subject, draw: number | null | undefined): Ref {
  if (subject.kind !== 'output') return 0;
  if (typeof draw === 'number') {
    const { picture, exact } = capture.pictureAfter(draw, subject.output);
    return exact ? picture : 0;
  }
  const { before, after } = capture.frame.passes[subject.pass]!.outputs[subject.output]!;
  const picture = draw === null ? before : after;
  return capture.hasPicture(picture) ? picture : 0;
}

export function planPair(
  model: DiffModel,
  row: DiffRow,
  pair: PairedSubject,
  state: InspectorState,
): PairPlan {
  const [base = null, head = null] = SIDES.map((side): SidePicture | null => {
    const [capture, subject] = [model[side], pair.sides[side]];
    if (!subject) return null;
    const draw = subject.kind === 'output' ? capture.lastDraw(subject.pass) : row.draw![side]!;
    const plan = planFor(capture, subject, draw, state);
    return { capture, picture: plan.picture, plan, profile: profileOf(capture, subject.target, plan.aspect) };
  });
  if (!pair.output) return { left: base, right: head, names: ['Base', 'Head'], standIn: null };

  const picturesAt = ({ draw }: DiffRow) =>
    SIDES.map(
      (side) => pair.sides[side] && pictureAt(model[side], pair.sides[side], draw?.[`${side}_after`]),
    );
  const later = row.draw ? model.drawsOf(row).slice(row.at) : [];
  const shown = later.find((other) => !picturesAt(other).includes(0)) ?? row;
  const [was = 0, is = 0] = picturesAt(shown);
  const [left, right] = [base && { ...base, picture: was }, head && { ...head, picture: is }];
  const standIn = shown === row ? null : shown;
  if (row.pass.base !== null && row.pass.head !== null)
    return { left, right, names: ['Base', 'Head'], standIn };
  const own = (left ?? right)!;
  const before = { ...own, picture: pictureAt(own.capture, pair.subject, null) };
  return { left: before, right: own, names: ['Before', 'After'], standIn };
}
