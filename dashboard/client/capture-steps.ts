// Moving through a capture: where each step leads, among all its draws or those that a search found.
import type { CaptureState } from './capture-address';
import type { CaptureModel } from './capture-model';

/** The draw whose picture is on view: the chosen one, or else the frame's last. -1 in a frame with none. */
export function drawOnView(model: CaptureModel, state: Pick<CaptureState, 'draw'>): number {
  return Math.min(state.draw ?? Infinity, model.frame.draws.length - 1);
}

/** Where `value` is in a sorted list, or would go. */
export function placeIn(sorted: readonly number[], value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export type Step = 'previous' | 'next' | 'previous pass' | 'next pass' | 'first' | 'last';

/**
 * The draw that a step leads to, or null if there is none that way. With `found`, only those are
 * visited. A pass stands for its last draw. From no draw, the frame is entered at either end.
 */
export function stepFrom(
  model: CaptureModel,
  found: readonly number[] | null,
  from: number | null,
  step: Step,
): number | null {
  const count = model.frame.draws.length;
  const atOrAfter = (draw: number) =>
    found ? (found[placeIn(found, draw)] ?? null) : draw < count ? draw : null;
  const before = (draw: number) =>
    found ? (found[placeIn(found, draw) - 1] ?? null) : draw > 0 ? draw - 1 : null;
  const at = from === null ? null : Math.min(from, count - 1);
  switch (step) {
    case 'first':
      return atOrAfter(0);
    case 'last':
      return before(count);
    case 'next':
      return atOrAfter((at ?? -1) + 1);
    case 'previous':
      return before(at ?? count);
    case 'previous pass':
      return before(at === null ? count : model.firstDraw(model.passOf(at)));
    case 'next pass': {
      const next = atOrAfter((at ?? -1) + 1);
      return next === null ? null : before(model.lastDraw(model.passOf(next)) + 1);
    }
  }
}

/** The found draw nearest to `draw`, or `draw` itself if nothing is being looked for or nothing was found. */
export function nearestFound(found: readonly number[] | null, draw: number): number {
  if (!found?.length) return draw;
  const place = placeIn(found, draw);
  const [earlier = -Infinity, later = Infinity] = [found[place - 1], found[place]];
  return draw - earlier < later - draw ? earlier : later;
}
