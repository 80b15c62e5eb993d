// Turns what a step had bound into a capture's programs, blocks, inputs and geometry.
import { Purpose, type FrameCapture } from '../frame-capture';
import {
  Component,
  Shape,
  type Attribute,
  type Block,
  type Id,
  type Input,
  type Layout,
  type Step,
} from '../items';
import {
  variableOf,
  type Bindings,
  type Entry,
  type Group,
  type PipelineDescriptor,
  type Shader,
  type View,
} from './bindings';
import type { Values } from './commands';
import type { Contents } from './contents';
import { vertexFormatOf } from './formats';
import { bindGroupState, fixedState, pipelineState, samplerState } from './pipeline-state';
import { sizeAt } from './planes';
import type { Unit } from './units';
import { bindingNumber, type Variable } from './wgsl';
import type { Workshop } from './workshop';

export const LATE =
  'Some pipelines, shaders, bind groups, views or bundles were made before the agent was attached, so ' +
  'what they hold is not in the capture. Call watch() at start-up, or use the script tag.';
const EXTERNAL = "It is an external texture: a video's frame, whose content is not kept.";

const SHAPES = new Map([
  ['1d', Shape.Line],
  ['2d-array', Shape.Array],
  ['cube', Shape.Cube],
  ['cube-array', Shape.CubeArray],
  ['3d', Shape.Volume],
]);

export interface Pipeline {
  object: object;
  /** Undefined if it was made before the agent came. */
  descriptor?: PipelineDescriptor;
  shaders: Shader[];
  /** Undefined if its layout is automatic or unknown. */
  groupLayouts?: (object | null)[];
  program: Id;
  state: Id[];
}

export interface BoundGroup {
  group?: Group;
  offsets?: ArrayLike<number>;
}

/** Bytes whose meaning is unknown are shown as words. */
const wordsLayout = (name: string): Layout => ({
  name,
  fields: [
    {
      name: 'words',
      type: 'u32',
      component: Component.Uint32,
      rows: 1,
      columns: 1,
      count: 0,
      offset: 0,
      array_stride: 4,
      matrix_stride: 0,
    },
  ],
});

function remembered<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key)!;
}

export class Resources {
  private readonly pipelines = new Map<object, Pipeline>();
  private readonly sources = new Map<object, Id>();
  private readonly layouts = new Map<Variable, Id>();
  private readonly samplers = new Map<object, Id>();
  private readonly storageNumbers = new Map<GPUBuffer, number>();
  /** By the index that they are bound at. */
  private readonly groupStates: Map<Group, Id>[] = [];
  /** Of one unit. */
  private readonly textures = new Map<View, Id>();
  private unit!: Unit;

  constructor(
    private readonly workshop: Workshop,
    private readonly bindings: Bindings,
    private readonly contents: Contents,
    private readonly capture: FrameCapture,
  ) {}

  /** The unit that the steps from now on belong to. */
  enter(unit: Unit): void {
    if (unit !== this.unit) this.textures.clear();
    this.unit = unit;
  }

  pipeline(object: object, name: string): Pipeline {
    return remembered(this.pipelines, object, () => {
      const { workshop, bindings, capture } = this;
      const descriptor = workshop.descriptorOf<PipelineDescriptor>(object);
      const shaders = bindings.shadersOf(object);
      const kept = shaders.map(({ stage, given }) => ({
        stage,
        language: 'wgsl',
        blob: this.source(given.module),
      }));
      if (!descriptor || kept.some(({ blob }) => !blob)) capture.note(LATE);
      for (const { problem } of shaders) {
        if (problem)
          capture.note(`The WGSL of ${name} could not be read, so its bindings have no names: ${problem}`);
      }
      const groups = descriptor
        ? [pipelineState(workshop, descriptor, shaders), ...(descriptor.vertex ? fixedState(descriptor) : [])]
        : [];
      return {
        object,
        descriptor,
        shaders,
        groupLayouts: bindings.groupLayoutsOf(object),
        program: capture.program({ name, shaders: kept.filter(({ blob }) => blob) }),
        state: groups.filter(({ entries }) => entries.length).map((group) => capture.state(group)),
      };
    });
  }

  /** Adds the blocks, inputs and state of the groups that the pipeline uses. */
  bind(step: Step, pipeline: Pipeline, bound: (BoundGroup | undefined)[]): void {
    const { shaders, groupLayouts, descriptor } = pipeline;
    const used = bound.map((each, index) => {
      if (!each || (groupLayouts && !groupLayouts[index])) return;
      if (!each.group) this.capture.note(LATE);
      return descriptor?.layout !== 'auto' || each.group?.pipeline === pipeline.object
        ? each.group
        : undefined;
    });
    const samplerAt = (number: number): Entry | undefined =>
      used[Math.floor(number / 1000)]?.entries.find(
        ({ binding, type }) => binding === number % 1000 && type === 'GPUSampler',
      );
    used.forEach((group, index) => {
      if (!group) return;
      const state = remembered((this.groupStates[index] ??= new Map()), group, () => {
        const described = bindGroupState(this.workshop, index, group, (buffer) =>
          remembered(this.storageNumbers, buffer, () => this.storageNumbers.size + 1),
        );
        return described.entries.length && this.capture.state(described);
      });
      if (state) step.state!.push(state);
      for (const entry of group.entries) {
        if (entry.type === 'GPUSampler') continue;
        const binding = bindingNumber(index, entry.binding);
        const variable = variableOf(shaders, binding);
        const name = variable?.name ?? `@group(${index}) @binding(${entry.binding})`;
        if (entry.buffer) {
          const offset = entry.offset + (bound[index]!.offsets?.[entry.dynamic] ?? 0);
          step.blocks!.push(this.block(name, binding, entry.buffer, offset, entry.size, variable));
          continue;
        }
        const sampler = variable?.samplers.map(samplerAt).find(Boolean)?.resource;
        step.inputs!.push({
          name,
          binding,
          texture: entry.view ? this.texture(entry.view) : this.unknownTexture(entry),
          sampler:
            sampler &&
            remembered(this.samplers, sampler, () =>
              this.capture.state(samplerState(this.workshop, sampler)),
            ),
        });
      }
    });
  }

  block(
    name: string,
    binding: number,
    buffer: GPUBuffer,
    offset: number,
    size: number,
    variable?: Variable,
  ): Block {
    const { id, missing } = this.bytes(buffer, offset, size);
    if (missing) this.capture.note(`Some uniforms or storage were not kept. ${missing}`);
    return { layout: this.layout(name, variable), binding, buffer: id, offset, size };
  }

  immediates({ shaders }: Pipeline, bytes: Uint8Array): Block {
    const { capture } = this;
    const variable = shaders.find(({ entry }) => entry?.immediates)?.entry!.immediates;
    const size = bytes.length;
    const buffer = capture.buffer({
      label: 'immediates',
      size,
      offset: 0,
      blob: capture.blob(bytes, size, Purpose.Pass),
    });
    return { layout: this.layout('immediates', variable), binding: 0, buffer, offset: 0, size };
  }

  bytes(buffer: GPUBuffer, offset: number, size: number): ReturnType<Contents['bufferAt']> {
    return this.contents.bufferAt(this.unit.number, buffer, offset, size);
  }

  input(name: string, view: View): Input {
    return { name, binding: 0, texture: this.texture(view) };
  }

  /** `vertices` and `indices` are the arguments of the calls that set the buffers. */
  geometry({ descriptor, shaders }: Pipeline, vertices: (Values | undefined)[], indices?: Values): Id {
    const attributes: Attribute[] = [];
    const names = shaders[0]?.entry?.inputs;
    let missing = descriptor
      ? undefined
      : 'Its pipeline was made before the agent was attached, so its vertex layout is unknown.';
    const keep = (buffer: GPUBuffer, offset = 0, size = Infinity): Id => {
      const kept = this.bytes(buffer, offset, size);
      missing ??= kept.missing;
      return kept.id;
    };
    [...(descriptor?.vertex?.buffers ?? [])].forEach((layout, slot) => {
      const [, buffer, start = 0, size] = vertices[slot] ?? [];
      for (const { shaderLocation: location, format, offset } of layout?.attributes ?? []) {
        if (names && !names.has(location)) continue;
        if (!buffer) missing ??= `No vertex buffer is set at slot ${slot}.`;
        else {
          attributes.push({
            name: names?.get(location) ?? `@location(${location})`,
            location,
            buffer: keep(buffer, start, size),
            offset: start + offset,
            stride: layout!.arrayStride,
            divisor: +(layout!.stepMode === 'instance'),
            ...vertexFormatOf(format),
          });
        }
      }
    });
    const index_bytes = indices ? (indices[1] === 'uint16' ? 2 : 4) : 0;
    const index_buffer = indices && keep(indices[0], indices[2], indices[3]);
    const restarts = indices && descriptor?.primitive?.topology?.endsWith('strip');
    if (missing && descriptor) this.capture.note(`Some vertices were not kept. ${missing}`);
    return this.capture.geometry({
      attributes: attributes.sort((one, other) => one.location - other.location),
      index_buffer,
      index_bytes,
      restart_index: restarts ? 2 ** (8 * index_bytes) - 1 : undefined,
      missing,
    });
  }

  private source(module: GPUShaderModule): Id {
    return remembered(this.sources, module, () => {
      const bytes = new TextEncoder().encode(
        this.workshop.descriptorOf<GPUShaderModuleDescriptor>(module)?.code,
      );
      return this.capture.blob(bytes, bytes.length, Purpose.Pass);
    });
  }

  private layout(name: string, variable?: Variable): Id {
    const { capture } = this;
    if (!variable) return capture.layout(wordsLayout(name));
    return remembered(this.layouts, variable, () => {
      const laid = variable.layout();
      const { storage } = variable;
      if (typeof laid !== 'string') {
        if (laid.cut)
          capture.note(`Only the first ${laid.fields.length} fields of ${variable.name} are named.`);
        return capture.layout({ name: variable.name, fields: laid.fields, storage });
      }
      capture.note(`The fields of ${variable.name} have no names: ${laid}.`);
      return capture.layout({ ...wordsLayout(variable.name), storage });
    });
  }

  /** It is described as the shader sees it: its first level and layer are the view's. */
  private texture(view: View): Id {
    return remembered(this.textures, view, () => {
      const { texture, format, dimension, level, levels, layer, layers } = view;
      const sampled = this.unit.views.get(view);
      const versions = sampled?.versions ?? [];
      const missing = versions.find((version) => version.missing)?.missing;
      const [width, height] = sizeAt(texture, level);
      if (missing) this.capture.note(`A texture was not kept whole. ${missing}`);
      return this.capture.texture({
        target: sampled?.target ?? 0,
        label: this.workshop.labelOf(texture),
        format,
        shape: SHAPES.get(dimension) ?? Shape.Flat,
        width,
        height,
        layers: Math.max(layers, 0),
        levels: Math.max(levels, 0),
        samples: texture.sampleCount,
        planes: versions.flatMap(({ plane, picture, original }) =>
          picture
            ? {
                level: plane.level - level,
                layer: plane.layer - layer,
                aspect: plane.aspect,
                picture,
                original,
              }
            : [],
        ),
        missing,
      });
    });
  }

  private unknownTexture({ type, resource }: Entry): Id {
    const external = type === 'GPUExternalTexture';
    this.capture.note(external ? `A texture was not kept. ${EXTERNAL}` : LATE);
    return this.capture.texture({
      target: 0,
      label: this.workshop.labelOf(resource),
      format: external ? 'external' : 'unknown',
      shape: Shape.Flat,
      width: 0,
      height: 0,
      layers: 1,
      levels: 1,
      samples: 1,
      planes: [],
      missing: external ? EXTERNAL : 'Its view was made before the agent was attached.',
    });
  }
}
