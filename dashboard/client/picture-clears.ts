// What a pass's clear left in an output, and which steps a change in a texel's history is due to.
import type { CaptureModel } from './capture-model';
import type { Output, PictureLayout, TexelValue } from './capture-types';
import { componentKind, isSigned, normScale } from './components';
import { encodeSrgb } from './picture-paint';

/** How an output's texels are stored, if the capture has a picture of it. */
export const layoutOf = (model: CaptureModel, { after, before }: Output): PictureLayout | undefined =>
  model.item('pictures', after) ?? model.item('pictures', before);

/** The numbers that the program gave, for the channels that the output has. Null if it was not cleared. */
export function clearTexts(model: CaptureModel, output: Output): string[] | null {
  return output.cleared_to ? output.cleared_to.split(' ').slice(0, layoutOf(model, output)?.channels) : null;
}

/** The texel that the clear left, before rounding: a norm is clamped, and an sRGB one is encoded. */
export function clearedTexel(model: CaptureModel, output: Output): number[] | null {
  const [layout, given] = [layoutOf(model, output), clearTexts(model, output)?.map(Number)];
  if (!layout || !given) return null;
  if (componentKind(layout.component) !== 'norm') return given;
  const srgb = /srgb/i.test(model.target(output.target)?.format ?? '');
  return given.map((value, channel) => {
    const clamped = Math.min(1, Math.max(isSigned(layout.component) ? -1 : 0, value));
    return srgb && channel < 3 ? encodeSrgb(clamped) : clamped;
  });
}

function isClearValue(model: CaptureModel, output: Output, value: TexelValue): boolean {
  const cleared = clearedTexel(model, output);
  if (cleared?.length !== value.length) return false;
  const { component } = layoutOf(model, output)!;
  const kind = componentKind(component);
  const precision = kind === 'integer' ? 0 : component === 'Float16' ? 2 ** -10 : 2 ** -23;
  return cleared.every((wanted, channel) => {
    const step = kind === 'norm' ? 1 / normScale(component, channel) : Math.abs(wanted) * precision;
    return Number(value[channel]) === wanted || Math.abs(Number(value[channel]) - wanted) < step;
  });
}

/**
 * A change that is seen across steps with no pictures could be due to any of them. If one is a clear, and the
 * texel has the clear's value, this gives the first such step. Otherwise null.
 */
export function likelyClear(
  model: CaptureModel,
  output: Output,
  { since, draw, value }: { since: number; draw: number; value: TexelValue },
): number | null {
  if (since === draw || !isClearValue(model, output, value)) return null;
  for (let step = since; step <= draw; step++) if (model.frame.draws[step]?.kind === 'Clear') return step;
  return null;
}
