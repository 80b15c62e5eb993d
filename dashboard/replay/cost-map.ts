// Measures a draw's cost map in a session, a slice of time a turn, so that other tools get theirs meanwhile.
import type { Across } from '../client/cost-grid';
import type { CostMap } from '../client/cost-types';
import { Refusal, type PassRun } from './backend';
import { Measurement } from './cost-levels';
import type { Cursor } from './cursor';
import { NO_EDITS } from './edits';
import type { Asking, Session } from './session';

/** Timing spoils the run, so each turn replays the pass up to the draw. It lasts several times as long as that. */
const LEAST_TURN_MS = 400;
const TURN_PER_REPLAY = 4;
/** In characters. The server takes 256 bytes. */
const MOST_GPU_NAME = 160;

export interface CostProgress {
  /** Null until the first readings are in. */
  map: CostMap | null;
  /** From 0 to 1. */
  done: number;
}

export async function costMap(
  session: Session,
  step: number,
  across: Across,
  { edits = NO_EDITS, signal, onProgress }: Asking & { onProgress?(progress: CostProgress): void } = {},
): Promise<CostMap> {
  if (session.model.frame.draws[step]?.kind !== 'Draw') throw new Refusal('Only a draw has a cost map.');
  const counts = await session.turn(
    async (cursor, stop) =>
      (await cursor.before(step, edits, stop)).count([step], { each: 'draw', culling: true, scissor: true }),
    signal,
  );
  let run: PassRun;
  const measurement = new Measurement((timings) => run.time(timings), session.timer, counts, across);
  const gpu = session.gpu.trim().slice(0, MOST_GPU_NAME) || 'An unnamed GPU';
  const found = (): CostMap | null => {
    const { map } = measurement;
    return map && { step, gpu, ...map };
  };

  /** True once it is finished. */
  const slice = async (cursor: Cursor, stop: AbortSignal): Promise<boolean> => {
    const began = performance.now();
    run = await cursor.before(step, edits, stop);
    const until = began + Math.max(LEAST_TURN_MS, TURN_PER_REPLAY * (performance.now() - began));
    try {
      do {
        stop.throwIfAborted();
        if ((await measurement.work.next()).done) return true;
        if (!stop.aborted) onProgress?.({ map: found(), done: measurement.done });
      } while (performance.now() < until);
      return false;
    } finally {
      cursor.drop();
    }
  };
  while (!(await session.turn(slice, signal)));
  return found()!;
}
