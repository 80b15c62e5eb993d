// Passes and draws in words, for the tooltip and the tables alike.
import {
  DRAW_FLAGS,
  DRAW_KINDS,
  MODES,
  type Draws,
  type Frame,
  type Lane,
  type Pass,
  type PassTarget,
  type Timed,
} from './types';

export const UNTIMED_REASONS: Record<NonNullable<Pass['untimed']>, string> = {
  disjoint: 'The driver reported a disjoint period, so this reading was dropped.',
  impossible: 'The reading was longer than the time that passed, so it was dropped.',
  held: "The program's own query holds the timer.",
  'no-query': 'Every timer query was in flight.',
  failed: 'Its command buffer failed, so it never ran. Events has the error.',
  'below-noise': 'Its GPU time is too small to tell from the noise between two runs of passes.',
};

export const INTERRUPTION = 'A suspend, resume, rotation or lost surface';
export const BELOW_NOISE = 'below noise';

/** The one figure that a view calls typical. With smoothing, it is the one that sizes and labels the blocks. */
export const typicalTime = (timed: Timed, smooth: number): number | null =>
  smooth > 0 ? timed.smoothed : timed.typical;

/** Each pass's number, from 1. Mipmap work is not counted as a pass, so it has none. */
export function numberPasses(passes: Pick<Pass, 'kind'>[]): (number | null)[] {
  let count = 0;
  return passes.map(({ kind }) => (kind === 'mipmaps' ? null : ++count));
}

/** Draws, clears and dispatches are each counted apart: each one's number from 1, and each kind's total. */
export function numberDraws({ kind }: Pick<Draws, 'kind'>): { numbers: number[]; totals: number[] } {
  const totals: number[] = [];
  return { numbers: kind.map((own) => (totals[own] = (totals[own] ?? 0) + 1)), totals };
}

/** Whether the server named it by its size and format, or as the screen, for want of a label. */
export function isUnlabelled({ kind, name, format }: Lane): boolean {
  return kind === 'screen' || (format !== null && name.includes(format));
}

export function targetName(frame: Frame, { lane, level, layer }: PassTarget): string {
  const name = frame.lanes.find(({ id }) => id === lane)?.name ?? lane;
  return name + (level ? ` mip ${level}` : '') + (layer ? ` layer ${layer}` : '');
}

export function readNames(pass: Pass): string[] {
  return pass.reads_unknown ? [...pass.reads, pass.reads.length ? 'perhaps more' : 'unknown'] : pass.reads;
}

export interface Draw {
  kind: (typeof DRAW_KINDS)[number];
  label: string;
  program: string;
  /** Such as "triangles, indexed". Empty for a clear or a dispatch. */
  mode: string;
  /** Of one instance, or a dispatch's work groups. */
  vertices: number | null;
  instances: number;
  reads: string[];
}

export function readDraw(frame: Frame, draws: Draws, index: number): Draw {
  const kind = DRAW_KINDS[draws.kind[index]!] ?? 'draw';
  const name = (id: number | undefined) => frame.names[id ?? 0] ?? '';
  const flags = Object.entries(DRAW_FLAGS).flatMap(([flag, bit]) => (draws.flags[index]! & bit ? flag : []));
  return {
    kind,
    label: name(draws.label[index]),
    program: name(draws.program[index]),
    mode: kind === 'draw' ? [MODES[draws.mode[index]!] ?? 'other', ...flags].join(', ') : '',
    vertices: draws.vertices[index] ?? null,
    instances: draws.instances[index]!,
    reads: (frame.read_sets[draws.reads[index]!] ?? []).map(name),
  };
}
