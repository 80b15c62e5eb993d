// Gets a draw or dispatch ready to encode: as the page made it, or as a tool varies it.
import { Refusal } from '../backend';
import { blockBlob, type Edits } from '../edits';
import { allOf, keptBuffer, type Bench } from './bench';
import { bindingsOf, type Bindings } from './bindings';
import type { Borrow } from './gpu';
import type { Outputs } from './outputs';
import { ProgramRefusal, type Pipeline, type Stages } from './shaders';
import type { FixedState, StepState } from './step-state';
import type { Storage } from './storage';
import { loadCall, loadSlots, slotsOf, type Slot } from './vertex-input';

export interface Variant {
  stages?: Stages;
  fixed?: FixedState;
  /** The binding, in group 0, of the uniform that a rewritten shader has. */
  asked?: number;
}

/** What `submit` gives a step to encode with. */
export interface Means {
  storage: Storage;
  borrow: Borrow;
  /** The four numbers of a rewritten shader's uniform. */
  asked?: number[];
}

interface Linked {
  pipeline: Promise<Pipeline>;
  bindings: Bindings;
  slots: Slot[];
}

/** Starts on the step's pipeline. It fetches nothing but shaders. */
export async function link(
  bench: Bench,
  state: StepState,
  edits: Edits,
  variant: Variant = {},
): Promise<Linked> {
  const stages = variant.stages ?? (await bench.shaders.stagesOf(state, edits));
  const bindings = bindingsOf(bench, state, edits, stages, variant.asked);
  const slots = stages.compute ? [] : slotsOf(bench, state);
  const groups: GPUBindGroupLayoutEntry[][] = [];
  for (const { number, visibility, layout } of bindings.list)
    (groups[Math.floor(number / 1000)] ??= []).push({ ...layout, binding: number % 1000, visibility });
  if (variant.asked !== undefined) {
    const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT;
    (groups[0] ??= []).push({ binding: variant.asked, visibility, buffer: {} });
  }
  const pipeline = bench.shaders.pipeline({
    stages,
    fixed: stages.compute ? undefined : (variant.fixed ?? state.fixed()),
    buffers: slots.map(({ layout }) => layout),
    groups: Array.from(groups, (group) => group ?? []),
    immediateSize: state.draw.blocks[bindings.immediates]?.size ?? 0,
  });
  const explained = pipeline.catch((error: unknown) => {
    if (!bindings.unbound.length || !(error instanceof ProgramRefusal) || error.errors[0]?.line) throw error;
    const message =
      `The capture has nothing bound to ${bindings.unbound.join(' or ')}. Either the page's own shaders did ` +
      'not use it, or its bind group was made before the agent was attached.';
    throw new ProgramRefusal([{ shader: null, line: null, message }], message);
  });
  return { pipeline: explained, bindings, slots };
}

export type PassEncoder = GPURenderPassEncoder | GPUComputePassEncoder;

/** Resolves with what sets the pipeline, bind groups, immediates and vertex buffers on a pass. */
export async function loadProgram(
  bench: Bench,
  outputs: Outputs,
  state: StepState,
  edits: Edits,
  variant: Variant = {},
): Promise<(pass: PassEncoder, means: Means) => void> {
  const { gpu, recipe } = bench;
  const { pipeline: linking, bindings, slots } = await link(bench, state, edits, variant);
  const loadImmediates = async (): Promise<ArrayBuffer | undefined> => {
    const block = state.draw.blocks[bindings.immediates];
    if (block) keptBuffer(bench, block.buffer, 'Its immediate data');
    return block && blockBlob(recipe, edits, state.step, bindings.immediates);
  };
  const [{ pipeline, groups }, binders, setSlots, immediates] = await allOf([
    linking,
    allOf(bindings.list.map(({ load }) => load(outputs))),
    loadSlots(bench, slots),
    loadImmediates(),
  ]);
  return (pass, { storage, borrow, asked }) => {
    const entries = groups.map((): GPUBindGroupEntry[] => []);
    bindings.list.forEach(({ number }, index) =>
      entries[Math.floor(number / 1000)]!.push({
        binding: number % 1000,
        resource: binders[index]!(storage, borrow),
      }),
    );
    if (asked) {
      const buffer = borrow(gpu.buffer(GPUBufferUsage.UNIFORM, Uint32Array.from(asked).buffer));
      entries[0]!.push({ binding: variant.asked!, resource: { buffer } });
    }
    pass.setPipeline(pipeline as GPURenderPipeline & GPUComputePipeline);
    groups.forEach((layout, index) =>
      pass.setBindGroup(index, gpu.device.createBindGroup({ layout, entries: entries[index]! })),
    );
    if (immediates) pass.setImmediates(0, immediates);
    setSlots(pass as GPURenderPassEncoder);
  };
}

/** Sets all but the scissor on a pass, and gives what draws. */
export type Drawer = (pass: GPURenderPassEncoder, means: Means) => () => void;

export async function loadDraw(
  bench: Bench,
  outputs: Outputs,
  state: StepState,
  edits: Edits,
  variant: Variant = {},
): Promise<Drawer> {
  const [set, caller] = await allOf([
    loadProgram(bench, outputs, state, edits, variant),
    loadCall(bench, state),
  ]);
  return (pass, means) => {
    set(pass, means);
    state.setOn(pass, outputs.size);
    return caller(pass, means.borrow);
  };
}

/** For the tools, which work on draws alone. */
export function requireDraw({ draw }: StepState): void {
  if (draw?.kind !== 'Draw') throw new Refusal('This step is not a draw.');
}
