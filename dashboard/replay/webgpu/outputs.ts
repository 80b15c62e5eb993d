// The textures that stand for a pass's outputs, and the render passes that write them.
import type { Output, Ref, Texture } from '../../client/capture-types';
import { levelSize, type Size } from '../../client/picture-texels';
import { Refusal } from '../backend';
import { allOf, type Bench } from './bench';
import { blockOf, bytesOf, featureOf } from './formats';
import { copyWhole, keeping, writePlane, type PlaneOf } from './planes';
import { listed, numbersOf, READ_ONLY_ATTACHMENT, StepState, type Entries } from './step-state';
import { DIMENSIONS, fill, sourceOf, textureOf, usageFor, type Source } from './textures';

/** As in facts.fbs. Those below are the colour attachments' own. */
const DEPTH_SLOT = 16;
const STORAGE_SLOT = 19;

export interface Attached {
  texture: GPUTexture;
  /** Of the view, which may differ in being sRGB. */
  format: GPUTextureFormat;
  view: GPUTextureView;
}

/** How a render pass starts and ends. By default it keeps what the outputs hold, and resolves nothing. */
export interface Doing {
  /** As the page's pass did. */
  clear?: boolean;
  discard?: boolean;
  resolve?: boolean;
  timestampWrites?: GPURenderPassTimestampWrites;
}

export class Outputs {
  /** Of the attachments. */
  size: Size = { width: 0, height: 0 };
  samples = 1;
  /** For each output. Null for a buffer. */
  readonly planes: (PlaneOf | null)[] = [];
  colours: (Attached | null)[] = [];
  depth?: Attached;
  private readonly resolves: Attached[] = [];
  private readonly list: Output[];
  private readonly steps: StepState[];
  private readonly attachments: Entries;
  private readonly textures = new Map<string, GPUTexture>();
  /** What goes into a texture before its outputs' own pictures. */
  private readonly fillings: (() => Promise<void>)[] = [];

  private constructor(
    private readonly bench: Bench,
    private readonly pass: number,
  ) {
    const { model } = bench.recipe;
    const { outputs, draw_count } = model.frame.passes[pass]!;
    this.list = outputs;
    this.steps = Array.from(
      { length: draw_count },
      (_, at) => new StepState(model, model.firstDraw(pass) + at),
    );
    this.attachments = this.steps[0]?.group('Attachments') ?? {};
  }

  /** They hold zeros. */
  static async make(bench: Bench, pass: number): Promise<Outputs> {
    const outputs = new Outputs(bench, pass);
    try {
      await bench.gpu.checked("the pass's targets", () => outputs.create());
      await allOf(outputs.fillings.map((filling) => filling()));
    } catch (error) {
      outputs.destroy();
      throw error;
    }
    return outputs;
  }

  get bytes(): number {
    return [...this.textures.values()].reduce((sum, texture) => sum + bytesOf(texture), 0);
  }

  /** Whether the pass's first step, if it is the clear, leaves nothing of what the output held. */
  isReplaced(output: number): boolean {
    const texture = this.planes[output]?.texture;
    const resolved = this.resolves.some((each) => each.texture === texture);
    return this.steps[0]?.draw.kind === 'Clear' && (resolved || !!this.list[output]?.cleared_to);
  }

  /**
   * Puts pictures into those outputs that are `wanted`. A picture of several samples has only one value for a
   * texel, so where the pass found them as an earlier one left them, they are taken from a replay of that.
   */
  async load(pictures: Ref[], wanted: (output: number) => boolean, atStart: boolean): Promise<void> {
    const { recipe, gpu } = this.bench;
    await allOf(
      this.list.map(async ({ target, before }, output) => {
        const [plane, picture] = [this.planes[output], pictures[output]];
        if (!plane || !picture || !wanted(output)) return;
        const several =
          plane.texture.sampleCount > 1 && atStart && picture === before && !this.isReplaced(output);
        const drawn = several && (await this.bench.samplesBefore(target, this.pass));
        if (drawn)
          return gpu.submit("the pass's samples", (encoder) => copyWhole(encoder, drawn, plane.texture));
        const texels = await recipe.picture(picture);
        return gpu.checked("the pass's first pictures", (borrow) => writePlane(gpu, borrow, plane, texels));
      }),
    );
  }

  textureOf(target: number): GPUTexture | undefined {
    return this.planes[this.list.findIndex((output) => output.target === target)]?.texture;
  }

  /** The storage texture that has all of a view, if the pass writes it. Its layers have the page's numbers. */
  storageSeenBy(
    kept: Texture,
    { baseMipLevel, baseArrayLayer }: GPUTextureViewDescriptor,
  ): GPUTexture | undefined {
    const texture = this.textures.get(`storage ${kept.target} ${baseMipLevel}`);
    const seen = kept.levels === 1 && kept.format === texture?.format && baseArrayLayer !== undefined;
    return seen ? texture : undefined;
  }

  begin(
    encoder: GPUCommandEncoder,
    { clear, discard, resolve, timestampWrites }: Doing,
  ): GPURenderPassEncoder {
    const { attachments, depth } = this;
    const given = listed(attachments, 'color');
    const load = (op?: string): GPULoadOp => (clear && op === 'clear' ? op : 'load');
    const store = (op?: string): GPUStoreOp => (discard && op === 'discard' ? op : 'store');
    const tests = depth && keeping(depth.view, depth.format);
    for (const aspect of ['depth', 'stencil'] as const) {
      if (!tests?.[`${aspect}LoadOp`]) continue;
      tests[`${aspect}LoadOp`] = load(attachments[`${aspect}LoadOp`]);
      tests[`${aspect}StoreOp`] = store(attachments[`${aspect}StoreOp`]);
      tests[`${aspect}ClearValue`] = Number(attachments[`${aspect}ClearValue`] ?? 0);
    }
    return encoder.beginRenderPass({
      colorAttachments: this.colours.map(
        (colour, slot) =>
          colour && {
            view: colour.view,
            resolveTarget: resolve ? this.resolves[slot]?.view : undefined,
            loadOp: load(given[slot]!.loadOp),
            storeOp: store(given[slot]!.storeOp),
            clearValue: numbersOf(given[slot]!.clearValue ?? '0 0 0 0'),
          },
      ),
      depthStencilAttachment: tests,
      timestampWrites,
    });
  }

  destroy(): void {
    for (const texture of this.textures.values()) texture.destroy();
  }

  private create(): void {
    if (Object.values(this.attachments).includes('unknown'))
      throw new Refusal(
        'The pass draws into a view that was made before the agent was attached, so its texture is unknown.',
      );
    const { model } = this.bench.recipe;
    const given = listed(this.attachments, 'color');
    const depthFormat = this.attachments['depthStencil.format'];
    this.colours = given.map(() => null);
    this.list.forEach((output, index) => {
      const { target, slot, aspect } = output;
      const colour = given[slot];
      if (model.target(target)?.kind === 'Buffer') this.planes[index] = null;
      else if (colour || (depthFormat && slot >= DEPTH_SLOT && slot < STORAGE_SLOT)) {
        // A resolve target comes just before its attachment.
        const resolved = !!colour?.resolveTarget && !this.resolves[slot];
        const attached = this.attach(
          output,
          (resolved ? colour.resolveTarget : colour?.format) ?? depthFormat!,
        );
        if (resolved) this.resolves[slot] = attached;
        else if (colour) this.colours[slot] = attached;
        else this.depth = attached;
        this.planes[index] = { texture: attached.texture, level: 0, layer: 0, aspect };
      } else
        this.planes[index] = slot === STORAGE_SLOT ? this.storagePlane(output) : this.copiedPlane(output);
    });
    this.attachReadOnly();
    const { texture } = this.colours.find(Boolean) ?? this.depth ?? {};
    if (texture)
      [this.size, this.samples] = [{ width: texture.width, height: texture.height }, texture.sampleCount];
  }

  private texture(key: string, name: string, descriptor: GPUTextureDescriptor): GPUTexture {
    const { gpu } = this.bench;
    const { format, sampleCount = 1 } = descriptor;
    gpu.require(featureOf(format), `The target "${name}", which is ${format},`);
    if (!this.textures.has(key)) {
      const usage = descriptor.usage | usageFor(format, sampleCount);
      this.textures.set(key, gpu.device.createTexture({ ...descriptor, usage }));
    }
    return this.textures.get(key)!;
  }

  /** With one level, which is the output's. */
  private textureFor(
    key: string,
    output: Output,
    layers: number,
    more: Omit<Partial<GPUTextureDescriptor>, 'size'>,
  ): GPUTexture {
    const { model } = this.bench.recipe;
    const [target, name] = [model.target(output.target), model.targetName(output.target)];
    if (!target?.width || target.format === 'unknown')
      throw new Refusal(`The capture lacks the size or format of "${name}".`);
    const format = target.format as GPUTextureFormat;
    if (blockOf(format))
      throw new Refusal(`It writes the compressed texture "${name}", whose earlier blocks were not kept.`);
    const { width, height } = levelSize(target, output.level);
    return this.texture(key, name, {
      size: [width, height, layers],
      format,
      sampleCount: target.samples || 1,
      usage: 0,
      ...more,
    });
  }

  private attach(output: Output, viewed: string): Attached {
    const isColour = output.aspect === 'Color';
    const viewFormats = isColour ? [viewed as GPUTextureFormat] : [];
    const key = `attachment ${output.target} ${output.level} ${output.layer}`;
    const texture = this.textureFor(key, output, 1, {
      viewFormats,
      usage: GPUTextureUsage.RENDER_ATTACHMENT,
    });
    const format = viewFormats[0] ?? texture.format;
    return { texture, format, view: texture.createView({ format }) };
  }

  /** It is attached as any other, since shaders that also sample it get a texture of their own. */
  private attachReadOnly(): void {
    const { bench, pass } = this;
    const input = this.steps
      .map(({ draw }) => draw.inputs.at(-1))
      .find((last) => last?.name === READ_ONLY_ATTACHMENT);
    if (!input) return;
    const source = sourceOf(bench, input);
    const { format, kept } = source;
    const descriptor = { size: [kept.width, kept.height], format, sampleCount: kept.samples, usage: 0 };
    const texture = this.depth?.texture ?? this.texture('read-only', kept.label ?? '', descriptor);
    this.depth ??= { texture, format, view: texture.createView() };
    this.fillings.push(async () => {
      const found = await textureOf(bench, source, pass);
      await bench.gpu.submit('the read-only attachment', (encoder) => copyWhole(encoder, found, texture));
    });
  }

  /** Layers that are no outputs start as the first step to see them found them. */
  private storagePlane(output: Output): PlaneOf {
    const { bench } = this;
    const { model } = bench.recipe;
    const { target, level, layer, aspect } = output;
    const key = `storage ${target} ${level}`;
    let texture = this.textures.get(key);
    if (texture) return { texture, level: 0, layer, aspect };
    const views = this.steps.flatMap((state) =>
      state.draw.inputs.flatMap((input) => {
        const kept = model.item('textures', input.texture);
        const { baseMipLevel, baseArrayLayer = 0 } = kept?.target === target ? state.view(input) : {};
        return baseMipLevel === level && kept?.levels === 1 ? { input, kept, first: baseArrayLayer } : [];
      }),
    );
    const own = this.list
      .filter((each) => each.target === target && each.level === level)
      .map((each) => each.layer);
    const layers = views.reduce(
      (most, { kept, first }) => Math.max(most, first + kept.layers),
      Math.max(...own) + 1,
    );
    const dimension = views[0] && DIMENSIONS[views[0].kept.shape];
    texture = this.textureFor(key, output, layers, { dimension, usage: GPUTextureUsage.STORAGE_BINDING });
    const filled = new Set(own);
    for (const { input, kept, first } of views) {
      const planes = kept.planes.filter(
        (plane) => !filled.has(first + plane.layer) && filled.add(first + plane.layer),
      );
      const source: Source | false = planes.length > 0 && {
        ...sourceOf(bench, input),
        kept: { ...kept, planes },
      };
      if (source) this.fillings.push(() => fill(bench, texture, source, first));
    }
    return { texture, level: 0, layer, aspect };
  }

  /** The destination of a copy, from the first layer that it writes. */
  private copiedPlane(output: Output): PlaneOf {
    const layers = this.list.filter(({ target }) => target === output.target).map(({ layer }) => layer);
    const first = Math.min(...layers);
    const texture = this.textureFor(`copy ${output.target}`, output, Math.max(...layers) - first + 1, {});
    return { texture, level: 0, layer: output.layer - first, aspect: output.aspect };
  }
}
