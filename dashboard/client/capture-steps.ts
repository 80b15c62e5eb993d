// Moving through a capture: what choosing a draw does to the rest of the view.
import type { CaptureState } from './capture-address';
import type { CaptureModel } from './capture-model';

/** The draw whose picture is on view: the chosen one, or else the frame's last. -1 in a frame with none. */
export function drawOnView(model: CaptureModel, state: Pick<CaptureState, 'draw'>): number {
  return Math.min(state.draw ?? Infinity, model.frame.draws.length - 1);
}

/** The state with another draw chosen. The inspector stays on its target where it can, and forgets places that belong to the last draw. */
export function withDraw(model: CaptureModel, state: CaptureState, draw: number | null): CaptureState {
  if (draw === state.draw) return state;
  const outputsAt = (at: number | null) =>
    model.frame.passes[model.passOf(drawOnView(model, { draw: at }))]?.outputs ?? [];
  const [before, after] = [outputsAt(state.draw), outputsAt(draw)];
  const next = { ...state, draw, range: null, element: null, instance: null, attribute: null };
  const subject = state.subject ?? { kind: 'output', output: 0 };
  if (subject.kind === 'output' && before === after) return next;

  const shown = subject.kind === 'output' ? before[subject.output] : undefined;
  const output = after.findIndex(({ target, aspect }) => target === shown?.target && aspect === shown.aspect);
  if (output === 0 || (output > 0 && state.subject))
    return { ...next, subject: output ? { kind: 'output', output } : null };
  return { ...next, subject: null, level: null, layer: null, texel: null, view: null };
}
