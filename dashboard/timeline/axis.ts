// The scope's time axis, which holds still: it moves between round spans, and only for a lasting change.

/** Frames in a row that must overrun the axis before it steps up. */
export const LONG_FRAMES = 3;
export const CALM_MS = 2000;
/** To step down, frames must fit in this share of the shorter span, so that the axis cannot flap. */
const HEADROOM = 0.85;

/** In the middle, the budgets of 60, 30, 20 and 15 frames a second. */
const SPANS_MS = [
  0.02,
  0.05,
  0.1,
  0.25,
  0.5,
  1,
  2,
  4,
  8,
  1000 / 60,
  1000 / 30,
  50,
  1000 / 15,
  100,
  150,
  250,
  500,
];

/** The shortest round span that holds `ms`. */
export function roundSpan(ms: number): number {
  return SPANS_MS.find((span) => span >= ms) ?? 1000 * 2 ** Math.ceil(Math.log2(ms / 1000));
}

export interface SteppedAxis {
  spanMs: number;
  /** The lengths of the last few frames. */
  recent: number[];
  /** Since when frames have fitted a shorter span, and the longest that they have lastingly been. */
  calm: { sinceMs: number; peakMs: number } | null;
}

export function startAxis(lengthMs: number): SteppedAxis {
  return { spanMs: roundSpan(lengthMs), recent: [lengthMs], calm: null };
}

/** The axis after one more live frame, which came at `atMs`. */
export function stepAxis(axis: SteppedAxis, lengthMs: number, atMs: number): SteppedAxis {
  const recent = [...axis.recent, lengthMs].slice(-LONG_FRAMES);
  // A spike among shorter frames neither raises the axis nor ends a calm.
  const lasting = Math.min(...recent);
  if (lasting > axis.spanMs) return { spanMs: roundSpan(lasting), recent, calm: null };
  if (roundSpan(lasting / HEADROOM) >= axis.spanMs) return { spanMs: axis.spanMs, recent, calm: null };
  const calm = { sinceMs: axis.calm?.sinceMs ?? atMs, peakMs: Math.max(axis.calm?.peakMs ?? 0, lasting) };
  return atMs - calm.sinceMs >= CALM_MS
    ? { spanMs: roundSpan(calm.peakMs / HEADROOM), recent, calm: null }
    : { spanMs: axis.spanMs, recent, calm };
}

/** The axis for a stored frame: unchanged while stepping through frames that are alike. */
export function settleAxis(axis: SteppedAxis | null, lengthMs: number): SteppedAxis {
  return axis && lengthMs <= axis.spanMs && lengthMs > axis.spanMs / 3 ? axis : startAxis(lengthMs);
}
