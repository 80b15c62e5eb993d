// The JSON of two captures compared. Indexes count from 0, and `base` and `head` index that capture's own lists.
import type { Aspect, CaptureDraw, CapturePass, Component, TexelValue } from './capture-types';

/** What is compared of two draws. A clear's, blit's or dispatch's arguments count as its state. */
export const FACETS = ['picture', 'state', 'uniforms', 'inputs', 'geometry', 'shaders'] as const;
export type Facet = (typeof FACETS)[number];

/** Unknown: a side did not keep it, its pictures were reduced differently, or a limit was reached. */
export type Likeness = 'same' | 'differs' | 'unknown';

/** "same" means that no difference is known: see `unknown`. A move alone is a change. */
export type DiffStatus = 'same' | 'changed' | 'added' | 'removed';

/**
 * Why a picture differs. "here": this draw made it so. "inherited": its target or an input differed already, and
 * nothing shows that it added to that. "unknown": it may be either.
 */
export type Origin = 'here' | 'inherited' | 'unknown';

export interface DiffDraw {
  /** Into each side's `frame.draws`. Null on the side that lacks it. */
  base: number | null;
  head: number | null;
  /** The head's, if it has the draw. */
  name: string;
  kind: CaptureDraw['kind'];
  status: DiffStatus;
  /** A moved draw is listed twice: "from" where the base has it, and "to" where the head does. */
  moved: 'from' | 'to' | null;
  /** A facet in neither list is the same. An added or removed draw has only "picture" in them. */
  differs: Facet[];
  unknown: Facet[];
  /** It is added, removed or moved, or differs in more than its picture and what earlier passes gave it. */
  own: boolean;
  /** Null unless its picture differs. */
  origin: Origin | null;
  /** Its pictures were compared at fewer texels than the target has. */
  reduced: boolean;
  /** The pictures compared are those after these draws. Null is before the pass, or a side that lacks the pass. */
  base_after: number | null;
  head_after: number | null;
}

/** Where pictures first differ. `draw`, `from`, `to` and `seen` index the pass's `draws`. */
export interface FirstDifference {
  /** Into `CaptureDiff.passes`. */
  pass: number;
  /** The likeliest draw. Null, as are the next three, if the pass has no draws. */
  draw: number | null;
  /** It is between these two, inclusive. They are `draw` unless pictures are missing or reduced. */
  from: number | null;
  to: number | null;
  /** The first draw whose pictures show it. */
  seen: number | null;
  /** Into the pass's `outputs`. */
  output: number;
  origin: Origin;
  /** False if the pictures agree again by the end of the pass. */
  lasts: boolean;
  /** All this as a sentence or two, with names. */
  text: string;
}

export interface DiffOutput {
  /** Into each side's pass's `outputs`. */
  base: number | null;
  head: number | null;
  name: string;
  aspect: Aspect;
  /** Such as "1280×720 RGBA8". */
  base_format: string | null;
  head_format: string | null;
  /** As the pass left it. */
  picture: Likeness;
}

export interface DiffPass {
  /** Into each side's `frame.passes`. */
  base: number | null;
  head: number | null;
  /** The head's, if it has the pass. */
  name: string;
  base_name: string | null;
  kind: CapturePass['kind'];
  status: DiffStatus;
  moved: boolean;
  /** As the pass left its outputs. */
  picture: Likeness;
  outputs: DiffOutput[];
  /** The first that is not inherited or, if all are, the first of those. Null if no picture is known to differ. */
  first: FirstDifference | null;
  /** Every step of both sides, in order. */
  draws: DiffDraw[];
}

export interface DiffSide {
  id: string;
  app: string | null;
  build: string | null;
  scenario: string | null;
  device: string | null;
  frame: number;
}

/** A moved one counts once, in `changed` and in `moved`. Draws are steps of every kind. */
export type DiffCounts = Record<DiffStatus | 'moved', number>;

/** GET captures/{base}/diff/{head}. */
export interface CaptureDiff {
  base: DiffSide;
  head: DiffSide;
  /** Why differences may not be the build's doing, or may be missed. `text` is a sentence. */
  warnings: {
    kind: 'app' | 'scenario' | 'frame' | 'device' | 'driver' | 'api' | 'unknown';
    text: string;
  }[];
  counts: { passes: DiffCounts; draws: DiffCounts };
  /** Chosen among the passes' as each of those is among its draws. */
  first: FirstDifference | null;
  /** In the head's order, with removed ones where they were. */
  passes: DiffPass[];
}

/** The values of a uniform, an attribute or the indices. An element is `columns` vectors of `rows` numbers. */
export interface DiffValues {
  component: Component;
  rows: number;
  columns: number;
  count: number;
  /** The numbers, column by column, of each of the entry's `elements`; null past this side's last. */
  numbers: (TexelValue | null)[];
}

export interface DiffEntrySide {
  /** The value or, where there are `values`, their type. */
  text: string;
  /** Null for what is only text, or was not kept. */
  values: DiffValues | null;
  /** For a texture, an attribute or a shader: an index into the draw's inputs, attributes or stages. */
  index: number | null;
}

export interface DiffEntry {
  group: string;
  name: string;
  likeness: Likeness;
  /** It has no effect on either side, so it counts as the same whatever its values. */
  unused: boolean;
  base: DiffEntrySide | null;
  head: DiffEntrySide | null;
  /** How many elements differ, where both sides have values. */
  differing: number | null;
  /** The first 16 that differ, or else the first. An attribute's count among the vertices that the draw reads. */
  elements: number[];
}

/** GET captures/{base}/diff/{head}/draws?base=&head=, which are any two draws. Either may be left out. */
export type DrawDiff = Record<
  Exclude<Facet, 'picture'>,
  {
    likeness: Likeness;
    entries: DiffEntry[];
    /** Past 4,096 entries, those that are the same go first. */
    left_out: number;
  }
>;
