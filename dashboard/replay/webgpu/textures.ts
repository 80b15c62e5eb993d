// Makes the textures that steps read, from the planes that the capture kept of them.
import type { Input, Texture } from '../../client/capture-types';
import { levelSize } from '../../client/picture-texels';
import { Refusal } from '../backend';
import { allOf, type Bench } from './bench';
import { blockOf, bytesOf, featureOf, formatOfPicture, holds, isColour, storageOf } from './formats';
import { writePlane } from './planes';

export const DIMENSIONS: Partial<Record<Texture['shape'], GPUTextureDimension>> = {
  Line: '1d',
  Volume: '3d',
};

/** A texture that a step reads, known to be whole. */
export interface Source {
  /** For messages. */
  name: string;
  key: string;
  kept: Texture;
  /** Its own, unless only its decoded texels can be used. */
  format: GPUTextureFormat;
  dimension: GPUTextureDimension;
}

function isWhole({ planes, levels, layers, shape }: Texture): boolean {
  let count = 0;
  for (let level = 0; level < levels; level++) count += shape === 'Volume' ? layers >> level || 1 : layers;
  return count > 0 && planes.length === count * Math.max(1, new Set(planes.map(({ aspect }) => aspect)).size);
}

export function sourceOf({ recipe: { model }, gpu }: Bench, input: Input): Source {
  const kept = model.item('textures', input.texture);
  const name = `texture "${input.name}"`;
  const lacking = (): Refusal =>
    new Refusal(`The ${name} was not kept. ${kept?.missing ?? "It did not fit in the capture's budget."}`);
  if (!kept || !isWhole(kept)) throw lacking();
  const format = kept.format as GPUTextureFormat;
  const source = { name, key: `${input.texture}`, kept, format, dimension: DIMENSIONS[kept.shape] ?? '2d' };
  const block = blockOf(format);
  if (
    block &&
    gpu.has(featureOf(format)!) &&
    // A view may start at a level that could not be a texture's first.
    kept.width % block.width === 0 &&
    kept.height % block.height === 0 &&
    kept.planes.every(({ original }) => model.hasBlob(original))
  )
    return source;
  if (!kept.planes.every(({ picture }) => model.hasPicture(picture))) throw lacking();
  const picture = model.item('pictures', kept.planes[0]!.picture)!;
  if (isColour(format) && !holds(storageOf(format), picture))
    source.format = formatOfPicture(picture, format.endsWith('-srgb'));
  gpu.require(featureOf(source.format), `The ${name}, which is ${format},`);
  return source;
}

/** The usage with which a picture can be put into it, and read out of it. */
export function usageFor(format: string, samples: number): number {
  const { TEXTURE_BINDING, COPY_SRC, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
  return TEXTURE_BINDING | COPY_SRC | COPY_DST | (samples > 1 || !isColour(format) ? RENDER_ATTACHMENT : 0);
}

/** Writes the source's planes into a texture whose layer `firstLayer` is the source's first. */
export async function fill(bench: Bench, texture: GPUTexture, source: Source, firstLayer = 0): Promise<void> {
  const { recipe, gpu } = bench;
  const block = blockOf(source.format);
  await allOf(
    source.kept.planes.map(async ({ level, layer, aspect, picture, original }) => {
      const plane = { texture, level, layer: firstLayer + layer, aspect };
      if (!block) {
        const texels = await recipe.picture(picture);
        return gpu.checked(`the ${source.name}`, (borrow) => writePlane(gpu, borrow, plane, texels));
      }
      const blocks = await recipe.blob(original);
      const { width, height } = levelSize(texture, level);
      const [across, down] = [Math.ceil(width / block.width), Math.ceil(height / block.height)];
      return gpu.checked(`the ${source.name}`, () =>
        gpu.device.queue.writeTexture(
          { texture, mipLevel: level, origin: [0, 0, plane.layer] },
          blocks,
          { bytesPerRow: across * block.bytes },
          [across * block.width, down * block.height],
        ),
      );
    }),
  );
}

/** As `pass` found it. Nothing may write to it. */
export async function textureOf(bench: Bench, source: Source, pass: number, usage = 0): Promise<GPUTexture> {
  const { gpu, store } = bench;
  const { kept, format, dimension } = source;
  const drawn = kept.samples > 1 ? await bench.samplesBefore(kept.target, pass) : undefined;
  if (drawn && (drawn.format === format || !isColour(format))) return drawn;
  const { texture } = await store.get(`texture ${source.key} ${dimension} ${usage}`, async () => {
    const texture = await gpu.checked(`the ${source.name}`, () =>
      gpu.device.createTexture({
        size: [kept.width, kept.height, kept.layers],
        format,
        dimension,
        mipLevelCount: kept.levels,
        sampleCount: kept.samples,
        usage: usageFor(format, kept.samples) | usage,
      }),
    );
    await fill(bench, texture, source).catch((error: unknown) => {
      texture.destroy();
      throw error;
    });
    return { texture, bytes: bytesOf(texture), destroy: () => texture.destroy() };
  });
  return texture;
}
