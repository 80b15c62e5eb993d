// Gets a step of any kind ready to run into its pass's outputs.
import { Refusal } from '../backend';
import { blockBlob, type Edits } from '../edits';
import { keptBuffer, type Bench } from './bench';
import type { Outputs } from './outputs';
import { loadDraw, loadProgram, type Means } from './program';
import { numbersOf, setScissor, within, type StepState } from './step-state';
import { place } from './store';
import { sourceOf, textureOf } from './textures';

/** One command buffer's worth of steps, which share a render pass. */
export class Encoding {
  private pass?: GPURenderPassEncoder;

  constructor(
    readonly encoder: GPUCommandEncoder,
    readonly means: Means,
    private readonly outputs: Outputs,
  ) {}

  /** Only a pass's first step clears. */
  render(clear = false): GPURenderPassEncoder {
    return (this.pass ??= this.outputs.begin(this.encoder, { clear, resolve: true }));
  }

  end(): void {
    this.pass?.end();
  }
}

export type Encode = (encoding: Encoding) => void;

async function loadDispatch(bench: Bench, outputs: Outputs, state: StepState, edits: Edits): Promise<Encode> {
  const set = await loadProgram(bench, outputs, state, edits);
  const counts = numbersOf(state.group('Dispatch').workgroupCount);
  const { indirect } = state.draw;
  if (!counts.length) {
    keptBuffer(bench, indirect, 'The buffer of its indirect arguments');
    throw new Refusal('The capture does not say how many workgroups it has.');
  }
  return ({ encoder, means }) => {
    const pass = encoder.beginComputePass();
    set(pass, means);
    const given = indirect && bench.gpu.buffer(GPUBufferUsage.INDIRECT, Uint32Array.from(counts).buffer);
    if (given) pass.dispatchWorkgroupsIndirect(means.borrow(given), 0);
    else pass.dispatchWorkgroups(counts[0]!, counts[1], counts[2]);
    pass.end();
  };
}

async function loadCopy(bench: Bench, outputs: Outputs, state: StepState, edits: Edits): Promise<Encode> {
  const texture = outputs.planes[0]?.texture;
  // A buffer has no picture, and each later step has its own copy of the bytes.
  if (!texture) return () => {};
  const copy = state.group('Copy');
  const [from, to] = [within(copy, 'source.'), within(copy, 'destination.')];
  // Both textures start at the first level and layer that are copied.
  const side = (its: GPUTexture, { origin, aspect }: typeof from): GPUTexelCopyTextureInfo => ({
    texture: its,
    origin: numbersOf(origin).slice(0, 2),
    aspect: aspect as GPUTextureAspect,
  });
  const size = [...numbersOf(copy.size).slice(0, 2), texture.depthOrArrayLayers];
  const [input, block] = [state.draw.inputs[0], state.draw.blocks[0]];
  if (input) {
    const source = { ...sourceOf(bench, input), dimension: '2d' as const };
    const found = await textureOf(bench, source, state.model.passOf(state.step));
    return ({ encoder }) => encoder.copyTextureToTexture(side(found, from), side(texture, to), size);
  }
  const part = keptBuffer(bench, block?.buffer ?? 0, 'The buffer that it copies from');
  const bytes = await blockBlob(bench.recipe, edits, state.step, 0);
  const [bytesPerRow, rowsPerImage] = [from.bytesPerRow, from.rowsPerImage].map((text) => numbersOf(text)[0]);
  return ({ encoder, means }) => {
    const { buffer, origin } = place(bench.gpu, part, bytes);
    const source = {
      buffer: means.borrow(buffer),
      offset: block!.offset - origin,
      bytesPerRow,
      rowsPerImage,
    };
    encoder.copyBufferToTexture(source, side(texture, to), size);
  };
}

export async function loadStep(
  bench: Bench,
  outputs: Outputs,
  state: StepState,
  edits: Edits,
): Promise<Encode> {
  const { kind } = state.draw;
  if (state.group('Copy').size) return loadCopy(bench, outputs, state, edits);
  if (kind === 'Dispatch') return loadDispatch(bench, outputs, state, edits);
  // A pass that does nothing but resolve has that as its one step.
  if (kind !== 'Draw') return (encoding) => void encoding.render(kind === 'Clear');
  const drawer = await loadDraw(bench, outputs, state, edits);
  return (encoding) => {
    const pass = encoding.render();
    setScissor(pass, state.area('scissor', outputs.size));
    drawer(pass, encoding.means)();
  };
}
