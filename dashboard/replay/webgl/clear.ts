// Replays a clear. What it clears is read from the text of its call, and the rest from its state.
import { Refusal } from '../backend';
import { settingsOf, type Bench } from './bench';
import type { Outputs } from './outputs';
import { numberOf } from './settings';
import { scissorOf, setMasks, setScissor } from './state';

const WHOLE = /^gl\.?clear\((.*)\)/i;
const ONE_BUFFER =
  /^gl\.?clear(?:Buffer|NamedFramebuffer)(fv|iv|uiv|fi)\(.*?GL_(COLOR|DEPTH_STENCIL|DEPTH|STENCIL)\b(.*)\)/i;

export function clear({ gpu, recipe }: Bench, outputs: Outputs, step: number): void {
  const { gl } = gpu;
  const { call = '', state } = recipe.model.frame.draws[step]!;
  const [whole, one] = [WHOLE.exec(call), ONE_BUFFER.exec(call)];
  if (!whole && !one) throw new Refusal(`WebGL has no clear like ${call.split('(')[0] || 'this one'}.`);
  const settings = settingsOf(recipe, state);
  const routes = outputs.routes(settings);
  outputs.framebuffer(routes).bind();
  gpu.plain();
  setScissor(gpu, scissorOf(settings));
  setMasks(gpu, settings, routes);
  gpu.turn(gl.RASTERIZER_DISCARD, settings.on('RASTERIZER_DISCARD'));
  gl.depthMask(settings.on('DEPTH_WRITEMASK') && outputs.has('Depth'));
  gl.stencilMask(outputs.has('Stencil') ? settings.number('STENCIL_WRITEMASK', 0xff) : 0);
  if (whole) {
    const [red = 0, green = 0, blue = 0, alpha = 0] = settings.numbers('COLOR_CLEAR_VALUE') ?? [];
    gl.clearColor(red, green, blue, alpha);
    gl.clearDepth(settings.number('DEPTH_CLEAR_VALUE', 1));
    gl.clearStencil(settings.number('STENCIL_CLEAR_VALUE', 0));
    const bits = whole[1]!.split('|').map((word) => gpu.find(word.trim()) ?? Number(word));
    const mask = bits.reduce((all, bit) => all | bit, 0);
    return gl.clear(mask & (gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT));
  }
  const [, kind, name, rest] = one!;
  const [location = 0, ...values] = rest!.match(/[^\s,[\]{}]+/g)?.map(numberOf) ?? [];
  const buffer = gpu.constant(name!);
  if (kind === 'fi') gl.clearBufferfi(buffer, location, values[0]!, values[1]!);
  else gl[`clearBuffer${kind}` as 'clearBufferfv'](buffer, location, values);
}
