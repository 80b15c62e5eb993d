// Replays a blit or a copy, from the capture's picture of its source.
import type { Aspect, CaptureDraw } from '../../client/capture-types';
import type { Texels } from '../../client/picture-texels';
import { Refusal } from '../backend';
import { settingsOf, type Bench } from './bench';
import { targetFormat } from './formats';
import { load } from './load';
import type { Outputs } from './outputs';
import { scissorOf, setScissor } from './state';
import { borrowing, Surface } from './surface';
import { keptPlanes } from './textures';

const ASPECTS = { color: 'Color', depth: 'Depth', stencil: 'Stencil' } as const;
/** It gives its source's level and layer itself. */
const IMAGE_COPY = /^glCopyImageSubData.*?GL_\w+, (\d+), -?\d+, -?\d+, (\d+)/;

interface Source {
  aspect: Aspect;
  format: string;
  texels: Texels;
}

async function sourceOf(
  bench: Bench,
  { inputs, state, call = '' }: CaptureDraw,
  aspect: Aspect,
): Promise<Source> {
  const { recipe } = bench;
  const textures = inputs.flatMap(({ texture }) => recipe.model.item('textures', texture) ?? []);
  const texture =
    textures.find(({ planes }) => planes.some((plane) => plane.aspect === aspect)) ?? textures[0];
  if (!texture) throw new Refusal('The capture does not have what it copies from.');
  const planes = keptPlanes(bench, texture, aspect, 'what it copies from');
  const entry = `${aspect === 'Color' ? 'colour' : aspect.toLowerCase()} level and layer`;
  const [level = 0, layer = 0] =
    IMAGE_COPY.exec(call)?.slice(1).map(Number) ?? settingsOf(recipe, state).numbers(entry) ?? [];
  const plane = planes.find((each) => each.level === level && each.layer === layer);
  if (!plane) throw new Refusal(`The capture lacks level ${level}, layer ${layer} of what it copies from.`);
  return { aspect, format: texture.format ?? '', texels: await recipe.picture(plane.picture) };
}

/** Gives the function that does it. A multisampled source was kept resolved, which is what a blit makes of it. */
export async function loadTransfer(bench: Bench, outputs: Outputs, step: number): Promise<() => void> {
  const { gpu, recipe } = bench;
  const { gl } = gpu;
  const draw = recipe.model.frame.draws[step]!;
  const { transfer, call = '' } = draw;
  if (!outputs.planes.length) return () => {};
  if (!transfer?.from || !transfer.to)
    throw new Refusal(`The capture has only its call: ${call.split('(')[0]}.`);
  const aspects = Object.entries(ASPECTS).flatMap(([key, aspect]) =>
    transfer[key as keyof typeof ASPECTS] && outputs.has(aspect) ? aspect : [],
  );
  const sources = await Promise.all(aspects.map((aspect) => sourceOf(bench, draw, aspect)));
  const written = recipe.model.target(outputs.planes.find(Boolean)!.output.target)?.format ?? '';
  if (/^(LUMINANCE|INTENSITY|ALPHA)/.test(written))
    throw new Refusal(`It copies into a texture of ${written}, which WebGL cannot draw to.`);
  if (call.includes('CopyImageSubData') && sources.some(({ format }) => format !== written))
    throw new Refusal('It copies raw bits between two formats, which WebGL cannot.');
  if (outputs.planes.some((plane) => plane && !plane.surface.texture))
    throw new Refusal('It copies into a multisampled target, which WebGL cannot.');
  const settings = settingsOf(recipe, draw.state);
  const routes = transfer.filter
    ? outputs.routes(settings)
    : outputs.planes.filter((plane) => plane?.output.aspect === 'Color');
  const [from, to] = [transfer.from, transfer.to].map(({ x0, y0, x1, y1 }) => [x0, y0, x1, y1] as const);
  const masks = { Color: gl.COLOR_BUFFER_BIT, Depth: gl.DEPTH_BUFFER_BIT, Stencil: gl.STENCIL_BUFFER_BIT };
  const raw = settings.text('FRAMEBUFFER_SRGB') === 'GL_FALSE';
  return () =>
    borrowing((borrow) => {
      for (const { aspect, format, texels } of sources) {
        const held =
          aspect === 'Color'
            ? targetFormat(raw ? format.replace(/^S/, '') : format, texels)
            : outputs.depth!.format;
        const source = borrow(new Surface(gpu, held, texels));
        load(gpu, source, aspect, texels);
        const { framebuffer } = source;
        outputs.framebuffer(routes).bind();
        framebuffer.bind(gl.READ_FRAMEBUFFER);
        gpu.plain();
        setScissor(gpu, scissorOf(settings));
        gl.blitFramebuffer(
          ...from!,
          ...to!,
          masks[aspect],
          transfer.filter === 'linear' ? gl.LINEAR : gl.NEAREST,
        );
      }
    });
}
