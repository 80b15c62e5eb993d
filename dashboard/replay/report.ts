// Replays every step of a capture, and compares each output with the capture's picture of it, where it has one.
import { Refusal, type Recipe } from './backend';
import type { Cursor } from './cursor';
import type { DeviceOptions } from './device';
import { NO_EDITS } from './edits';
import { capturedPicture, match, type Match } from './match';
import { Ended, Session } from './session';

export interface Refused {
  reason: string;
  /** Indices into `frame.draws`. */
  steps: number[];
}

/** Of the step's output that differs most. */
export interface Differing extends Match {
  step: number;
  name: string;
  output: number;
}

export interface Tally {
  replayed: number;
  /** Of those replayed, the ones with a captured picture of their own to compare with. */
  compared: number;
  /** Of those compared, the ones whose every such picture has the same values. */
  identical: number;
  /** Replayed with no picture of their own, where the next picture of their pass is identical. */
  identical_later: number;
}

/** Its own counts are of draws. Its differences and refusals are of all steps. */
export interface Report extends Tally {
  api: string | null;
  captured_on: string | null;
  /** Null if no device could be opened. */
  replayed_on: string | null;
  draws: number;
  /** Clears, copies, dispatches and mipmap work. */
  other_steps: Tally & { steps: number };
  /** From 0 to 1, by `distance`. Null if nothing was compared. */
  largest_difference: number | null;
  differences: Differing[];
  refusals: Refused[];
}

export interface Reporting {
  signal?: AbortSignal;
  /** Gets how many steps are done. */
  onProgress?(steps: number): void;
}

function emptyReport({ model }: Recipe, gpu: string | null): Report {
  const draws = model.frame.draws.filter(({ kind }) => kind === 'Draw').length;
  const none = { replayed: 0, compared: 0, identical: 0, identical_later: 0 };
  return {
    api: model.capture.api ?? null,
    captured_on: model.capture.gpu ?? null,
    replayed_on: gpu,
    draws,
    ...none,
    largest_difference: null,
    other_steps: { steps: model.frame.draws.length - draws, ...none },
    differences: [],
    refusals: [],
  };
}

function refuse({ refusals }: Report, reason: string, first: number, last = first): void {
  let same = refusals.find((refusal) => refusal.reason === reason);
  if (!same) refusals.push((same = { reason, steps: [] }));
  for (let step = first; step <= last; step++) same.steps.push(step);
}

/** Null if the step has no picture. */
async function compareStep({ recipe, model }: Session, cursor: Cursor, step: number, signal: AbortSignal) {
  const run = await cursor.after(step, NO_EDITS, signal);
  let worst: Differing | null = null;
  for (const output of model.frame.passes[model.passOf(step)]!.outputs.keys()) {
    const picture = capturedPicture(model, step, output);
    if (!picture) continue;
    const [texels, captured] = await Promise.all([run.read(output), recipe.picture(picture)]);
    if (!texels) continue;
    const found = { step, name: model.drawName(step), output, ...match(texels, captured) };
    if (!worst?.differing || found.largest > worst.largest) worst = found;
  }
  return worst;
}

export async function report(session: Session, { signal, onProgress }: Reporting = {}): Promise<Report> {
  const { model } = session;
  const made = emptyReport(session.recipe, session.gpu);
  for (const pass of model.frame.passes.keys()) {
    const last = model.lastDraw(pass);
    let unpictured: Tally[] = [];
    for (let step = model.firstDraw(pass); step <= last; step++) {
      onProgress?.(step);
      let found: Differing | null;
      try {
        found = await session.turn((cursor, stop) => compareStep(session, cursor, step, stop), signal);
      } catch (error) {
        signal?.throwIfAborted();
        unpictured = [];
        if (error instanceof Refusal && !(error instanceof Ended)) refuse(made, error.message, step);
        else {
          refuse(
            made,
            error instanceof Ended ? error.message : `Replay failed: ${String(error)}`,
            step,
            last,
          );
          break;
        }
        continue;
      }
      const tally = model.frame.draws[step]!.kind === 'Draw' ? made : made.other_steps;
      tally.replayed++;
      if (!found) {
        unpictured.push(tally);
        continue;
      }
      tally.compared++;
      made.largest_difference = Math.max(made.largest_difference ?? 0, found.largest);
      if (found.differing) made.differences.push(found);
      else {
        tally.identical++;
        for (const earlier of unpictured) earlier.identical_later++;
      }
      unpictured = [];
    }
  }
  return made;
}

/** On a session of its own. If there can be none, every step is refused with the reason. */
export async function reportOn(recipe: Recipe, options: Reporting & DeviceOptions = {}): Promise<Report> {
  let session: Session;
  try {
    session = await Session.open(recipe, options);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const made = emptyReport(recipe, null);
    refuse(made, error.message, 0, recipe.model.frame.draws.length - 1);
    return made;
  }
  return report(session, options).finally(() => session.close());
}
