// What the tools need to know of a pass: its draws, and the size of its outputs.
import type { CaptureModel } from '../client/capture-model';
import { layoutOf } from '../client/picture-clears';
import { levelSize, type Size } from '../client/picture-texels';

/** The steps that are draws, from `first` to `last` inclusive. */
export function drawsAmong(model: CaptureModel, first: number, last: number): number[] {
  const draws: number[] = [];
  for (let step = first; step <= last; step++) if (model.frame.draws[step]!.kind === 'Draw') draws.push(step);
  return draws;
}

export const drawsOf = (model: CaptureModel, pass: number): number[] =>
  drawsAmong(model, model.firstDraw(pass), model.lastDraw(pass));

export function outputSize(model: CaptureModel, pass: number, index = 0): Size {
  const output = model.frame.passes[pass]!.outputs[index];
  const target = output && model.target(output.target);
  if (!target) return { width: 1, height: 1 };
  const { width, height } = layoutOf(model, output) ?? levelSize(target, output.level);
  return { width, height };
}
