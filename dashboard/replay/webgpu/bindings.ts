// Joins the variables that a step's shaders use to what the capture has bound there.
//
// Layouts are always worked out here, whatever the page's were. An automatic one would change with each edit or
// rewrite of a shader, and this way a binding that no shader uses is never fetched, nor missed.
import type { Input } from '../../client/capture-types';
import { Refusal } from '../backend';
import { blockBlob, editsBlock, type Edits } from '../edits';
import { keptBuffer, type Bench } from './bench';
import { isColour, SAMPLE_TYPES, scalarOf } from './formats';
import type { Borrow } from './gpu';
import type { Outputs } from './outputs';
import { copyWhole, textureLike } from './planes';
import type { Stages } from './shaders';
import { READ_ONLY_ATTACHMENT, type StepState } from './step-state';
import type { Storage } from './storage';
import { place } from './store';
import { sourceOf, textureOf } from './textures';
import { attributeOf, type Declaration, type Outline } from './wgsl';

/** Gives a resource, within `submit`. */
export type Binder = (storage: Storage, borrow: Borrow) => GPUBindingResource;

export interface Binding {
  /** As blocks and inputs are numbered. */
  number: number;
  layout: Omit<GPUBindGroupLayoutEntry, 'binding' | 'visibility'>;
  visibility: number;
  load(outputs: Outputs): Promise<Binder>;
}

export interface Bindings {
  list: Binding[];
  /** The index of the block that holds the immediates, or -1. */
  immediates: number;
  /** The variables for which the capture has nothing. */
  unbound: string[];
}

type Found = Pick<Binding, 'layout' | 'load'> | undefined;

interface Used {
  number: number;
  name: string;
  space: string[];
  type: string;
}

const VISIBILITIES = { vertex: 1, fragment: 2, compute: 4 };
const ACCESSES = { read: 'read-only', write: 'write-only', read_write: 'read-write' } as const;
const variables = new WeakMap<Declaration, Used[]>();

function usedBy(outline: Outline, entry: Declaration): Used[] {
  if (!variables.has(entry)) {
    const used = outline.variablesOf(entry).flatMap((variable) => {
      const { name, space, rest } = variable;
      if (!attributeOf(variable, 'binding') && space[0] !== 'immediate') return [];
      return { number: outline.bindingOf(variable), name, space, type: outline.typeText(rest.slice(1)) };
    });
    variables.set(entry, used);
  }
  return variables.get(entry)!;
}

function bufferBinding(bench: Bench, state: StepState, edits: Edits, { number, name, space }: Used): Found {
  const { recipe, gpu, store } = bench;
  const index = state.draw.blocks.findIndex(({ binding }) => binding === number);
  const block = state.draw.blocks[index];
  if (!block) return undefined;
  const writable = space[1] === 'read_write';
  const type = space[0] === 'uniform' ? 'uniform' : writable ? 'storage' : 'read-only-storage';
  return {
    layout: { buffer: { type } },
    async load() {
      const part = keptBuffer(bench, block.buffer, `The buffer of "${name}"`);
      const bytes = await blockBlob(recipe, edits, state.step, index);
      const identity = state.bound(number, 'storage') ?? `step ${state.step} ${number}`;
      const edited = editsBlock(edits, state.step, index);
      return (storage, borrow) => {
        const written =
          edited || type === 'uniform' ? undefined : storage.buffer({ identity, part, bytes, writable });
        const { buffer, origin } = edited ? place(gpu, part, bytes) : (written ?? store.buffer(part, bytes));
        return { buffer: edited ? borrow(buffer) : buffer, offset: block.offset - origin, size: block.size };
      };
    },
  };
}

function samplerBinding({ gpu }: Bench, state: StepState, { number, name }: Used): Found {
  const text = state.bound(number, 'sampler');
  if (!text) return undefined;
  if (text === 'unknown')
    throw new Refusal(
      `The sampler "${name}" was made before the agent was attached, so its settings are unknown.`,
    );
  const type = text.includes('"compare"')
    ? 'comparison'
    : text.includes('"linear"')
      ? 'filtering'
      : 'non-filtering';
  const sampler = (): GPUSampler => gpu.device.createSampler(JSON.parse(text) as GPUSamplerDescriptor);
  return { layout: { sampler: { type } }, load: async () => () => gpu.once(text, sampler) };
}

function sampleTypeOf(
  { gpu }: Bench,
  type: string,
  format: string,
  view: GPUTextureViewDescriptor,
): GPUTextureSampleType {
  if (type.startsWith('texture_depth')) return 'depth';
  const scalar = scalarOf(
    format,
    view.aspect === 'stencil-only' || format === 'stencil8' ? 'Stencil' : 'Color',
  );
  const coarse = /16[us]norm/.test(format) || (format.endsWith('32float') && !gpu.has('float32-filterable'));
  const filterable = scalar === 'f32' && isColour(format) && !coarse && !type.includes('multisampled');
  return filterable ? 'float' : SAMPLE_TYPES[scalar];
}

function textureBinding(bench: Bench, state: StepState, input: Input, { type }: Used): Found {
  const { gpu, recipe } = bench;
  const source = sourceOf(bench, input);
  const { format, kept } = source;
  const given = state.view(input);
  const { dimension: viewDimension, aspect, swizzle, baseArrayLayer, arrayLayerCount } = given;
  const view = { dimension: viewDimension, aspect, swizzle };
  const [, stored, declared] = /^texture_storage_\w+<(\w+),(\w+)>/.exec(type) ?? [];
  const access = ACCESSES[declared as keyof typeof ACCESSES];
  const multisampled = type.includes('multisampled');
  return {
    layout: stored
      ? { storageTexture: { access, format: stored as GPUTextureFormat, viewDimension } }
      : { texture: { sampleType: sampleTypeOf(bench, type, format, given), viewDimension, multisampled } },
    async load(outputs) {
      const output = outputs.storageSeenBy(kept, given);
      if (output)
        return (storage) => storage.texture(output).createView({ ...view, baseArrayLayer, arrayLayerCount });
      const usage = stored ? GPUTextureUsage.STORAGE_BINDING : 0;
      const texture = await textureOf(bench, source, recipe.model.passOf(state.step), usage);
      if (!stored || access === 'read-only') return () => texture.createView(view);
      return (_, borrow) => {
        const copy = borrow(textureLike(gpu, texture));
        gpu.submitNow((encoder) => copyWhole(encoder, texture, copy));
        return copy.createView(view);
      };
    },
  };
}

function bindingOf(bench: Bench, state: StepState, edits: Edits, used: Used): Found {
  if (used.space.length) return bufferBinding(bench, state, edits, used);
  if (used.type.startsWith('sampler')) return samplerBinding(bench, state, used);
  const input = state.draw.inputs.find(
    ({ binding, name }) => binding === used.number && name !== READ_ONLY_ATTACHMENT,
  );
  return input && textureBinding(bench, state, input, used);
}

/** `own` is the number of a uniform of replay's, which the caller binds. */
export function bindingsOf(
  bench: Bench,
  state: StepState,
  edits: Edits,
  stages: Stages,
  own?: number,
): Bindings {
  const found = new Map<number, Binding>();
  const unbound = new Set<string>();
  const { blocks } = state.draw;
  let immediates = -1;
  for (const [stage, { outline, entryPoint }] of Object.entries(stages)) {
    const entry = outline.entryPoint(stage, entryPoint);
    for (const used of entry ? usedBy(outline, entry) : []) {
      const { number, name } = used;
      if (used.space[0] === 'immediate') {
        if (state.model.item('buffers', blocks.at(-1)?.buffer ?? 0)?.label === 'immediates')
          immediates = blocks.length - 1;
        else unbound.add(`"${name}"`);
        continue;
      }
      if (number === own) continue;
      if (Number.isNaN(number))
        throw new Refusal(
          `The @group or @binding of "${name}" is an expression that replay cannot work out.`,
        );
      const binding = found.get(number) ?? bindingOf(bench, state, edits, used);
      const visibility = (found.get(number)?.visibility ?? 0) | VISIBILITIES[stage as keyof Stages];
      if (binding) found.set(number, { ...binding, number, visibility });
      else unbound.add(`"${name}"`);
    }
  }
  return { list: [...found.values()], immediates, unbound: [...unbound] };
}
