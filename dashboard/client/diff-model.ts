// Two captures and their comparison as one list of rows, with the look-ups that its views share.
import { get } from './api';
import type { CaptureModel } from './capture-model';
import type { DiffFilter, DiffState, SideName } from './diff-address';
import type { CaptureDiff, DiffDraw, DiffPass, DrawDiff, FirstDifference } from './diff-types';

export const SIDES: readonly SideName[] = ['base', 'head'];

export const getCaptureDiff = (base: string, head: string, signal: AbortSignal): Promise<CaptureDiff> =>
  get(`captures/${base}/diff/${head}`, {}, signal);

export const getDrawDiff = ({ diff }: DiffModel, draw: DiffDraw, signal: AbortSignal): Promise<DrawDiff> =>
  get(`captures/${diff.base.id}/diff/${diff.head.id}/draws`, { base: draw.base, head: draw.head }, signal);

/** A pass's heading, or one of its draws. */
export interface DiffRow {
  /** Among all the rows. */
  index: number;
  pass: DiffPass;
  draw: DiffDraw | null;
  /** Into the pass's draws; -1 for its heading. */
  at: number;
}

function changesItself({ status, moved, outputs }: DiffPass): boolean {
  const reshaped = outputs.some((output) => output.base_format !== output.head_format);
  return moved || reshaped || status === 'added' || status === 'removed';
}

/** A pass's heading counts only for what none of its draws would show. */
export function differs({ pass, draw }: DiffRow, ownOnly: boolean): boolean {
  if (!draw) return changesItself(pass) || (pass.draws.length === 0 && pass.status !== 'same');
  return ownOnly ? draw.own || draw.origin === 'here' : draw.status !== 'same';
}

export class DiffModel {
  readonly rows: DiffRow[] = [];
  private readonly headings: DiffRow[] = [];
  private readonly rowOfDraw: Record<SideName, DiffRow[]>;

  constructor(
    readonly diff: CaptureDiff,
    readonly base: CaptureModel,
    readonly head: CaptureModel,
  ) {
    this.rowOfDraw = { base: Array(base.frame.draws.length), head: Array(head.frame.draws.length) };
    for (const pass of diff.passes) {
      const heading = { index: this.rows.length, pass, draw: null, at: -1 };
      this.rows.push(heading);
      this.headings.push(heading);
      pass.draws.forEach((draw, at) => {
        const row = { index: this.rows.length, pass, draw, at };
        this.rows.push(row);
        if (draw.base !== null && draw.moved !== 'to') this.rowOfDraw.base[draw.base] = row;
        if (draw.head !== null && draw.moved !== 'from') this.rowOfDraw.head[draw.head] = row;
      });
    }
  }

  /** Undefined if the state names nothing that the captures have. */
  find({ draw, pass, nth }: Pick<DiffState, 'draw' | 'pass' | 'nth'>): DiffRow | undefined {
    if (draw) return this.rowOfDraw[draw.side][draw.index];
    const named = this.named(pass);
    if (nth !== null) return named[nth - 1];
    // A comparison of recordings tells repeats of a name apart as "blur", "blur (2)" and so on.
    const [, plain, repeat] = /^(.*) \((\d+)\)$/.exec(pass ?? '') ?? [];
    if (named.length === 0 && plain) return this.named(plain)[Number(repeat) - 1];
    const changed = named.find((row) => changesItself(row.pass) || row.pass.draws.some(({ own }) => own));
    return changed ?? named.find((row) => row.pass.status !== 'same') ?? named[0];
  }

  /** The part of the state that `find` turns into this row. */
  placeOf(row: DiffRow): Pick<DiffState, 'draw' | 'pass' | 'nth'> {
    const { draw, pass } = row;
    if (draw) {
      const side = draw.head === null || draw.moved === 'from' ? 'base' : 'head';
      return { pass: null, nth: null, draw: { side, index: draw[side]! } };
    }
    const named = this.named(pass.name);
    return { pass: pass.name, nth: named.length > 1 ? named.indexOf(row) + 1 : null, draw: null };
  }

  /** The frame's last pass that both sides have stands for the frame as a whole. */
  get outcome(): DiffRow | undefined {
    const both = this.headings.filter(({ pass }) => pass.base !== null && pass.head !== null);
    return both.at(-1) ?? this.headings.at(-1);
  }

  rowAt({ pass, draw }: Pick<FirstDifference, 'pass' | 'draw'>): DiffRow {
    return this.rows[this.headings[pass]!.index + 1 + (draw ?? -1)]!;
  }

  /** With the heading of each pass that has a row listed. The `chosen` row always is. */
  listed(only: DiffFilter, chosen: DiffRow | undefined): DiffRow[] {
    if (only === 'all') return this.rows;
    const kept = (row: DiffRow) => row === chosen || differs(row, only === 'own');
    return this.headings.flatMap((heading) => {
      const draws = this.drawsOf(heading).filter(kept);
      return draws.length > 0 || kept(heading) ? [heading, ...draws] : [];
    });
  }

  /** Of the row's pass. */
  drawsOf({ index, at, pass }: DiffRow): DiffRow[] {
    return this.rows.slice(index - at, index - at + pass.draws.length);
  }

  /** The nearest row past `from`, going one way, that passes the test. */
  seek(from: DiffRow | undefined, by: 1 | -1, test: (row: DiffRow) => boolean): DiffRow | undefined {
    let at = from?.index ?? (by > 0 ? -1 : this.rows.length);
    for (at += by; this.rows[at]; at += by) if (test(this.rows[at]!)) return this.rows[at];
    return undefined;
  }

  /** By the head's names first, since the two sides may number their targets differently. */
  private named(name: string | null): DiffRow[] {
    const own = this.headings.filter(({ pass }) => pass.name === name);
    return own.length > 0 || name === null
      ? own
      : this.headings.filter(({ pass }) => pass.base_name === name);
  }
}
