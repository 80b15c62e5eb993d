// Which frame, if any, the scope marks as having run off the edge of its axis.
import type { Frame, Skipped } from '../client/types';
import { timeOn } from './layout';
import type { Spike } from './scope-scene';

/** Long enough to notice the mark and point at it. */
export const SPIKE_SHOWN_MS = 3000;

export interface SeenSpike extends Spike {
  seenAtMs: number;
}

/** The worst overrun among this frame, the frames skipped before it, and the mark already on show. */
export function trackSpike(
  shown: SeenSpike | null,
  frame: Frame,
  skipped: Skipped | null,
  axis: 'gpu' | 'cpu',
  spanMs: number,
): SeenSpike | null {
  const seenAtMs = frame.begin_at_ms;
  const passedOver = axis === 'gpu' ? skipped?.longest_gpu : skipped?.longest_cpu;
  const candidates = [
    shown && seenAtMs - shown.seenAtMs < SPIKE_SHOWN_MS ? shown : null,
    passedOver ? { ...passedOver, seenAtMs } : null,
    { frame: frame.number, ms: timeOn(axis, frame).now ?? 0, seenAtMs },
  ];
  return candidates.reduce(
    (worst, next) => (next && next.ms > Math.max(spanMs, worst?.ms ?? 0) ? next : worst),
    null,
  );
}
