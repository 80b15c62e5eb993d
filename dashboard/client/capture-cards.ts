// The rows of the list of draws: a heading for each pass, then a card for each of its draws.
import type { CaptureModel } from './capture-model';

export interface CardRow {
  pass: number;
  /** Null for the pass's heading. */
  draw: number | null;
}

export interface CardRows {
  rows: CardRow[];
  /** The row of each draw and of each pass's heading, or -1 if the search left it out. */
  rowOfDraw: Int32Array;
  rowOfPass: Int32Array;
}

/** With `found`, only those draws and their passes. */
export function cardRows(model: CaptureModel, found: readonly number[] | null): CardRows {
  const { draws, passes } = model.frame;
  const [rowOfDraw, rowOfPass] = [
    new Int32Array(draws.length).fill(-1),
    new Int32Array(passes.length).fill(-1),
  ];
  const rows: CardRow[] = [];
  for (const draw of found ?? draws.keys()) {
    const pass = model.passOf(draw);
    if (rowOfPass[pass] === -1) rowOfPass[pass] = rows.push({ pass, draw: null }) - 1;
    rowOfDraw[draw] = rows.push({ pass, draw }) - 1;
  }
  return { rows, rowOfDraw, rowOfPass };
}
