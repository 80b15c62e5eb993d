// Reads a step's state groups back into WebGPU's descriptors. docs/webgpu-captures.md lists their entries.
import type { CaptureModel } from '../../client/capture-model';
import type { CaptureDraw, Input, Ref, StateGroup } from '../../client/capture-types';
import type { Size } from '../../client/picture-texels';
import type { Area } from '../backend';

export type Entries = Partial<Record<string, string>>;

export const READ_ONLY_ATTACHMENT = 'read-only attachment';

const read = new WeakMap<StateGroup, Entries>();

/** Empty if none of the groups has the name. */
export function entriesNamed(model: CaptureModel, groups: readonly Ref[], name: string): Entries {
  for (const ref of groups) {
    const group = model.item('state_groups', ref);
    if (group?.name !== name) continue;
    if (!read.has(group))
      read.set(group, Object.fromEntries(group.entries.map((one) => [one.name, one.value])));
    return read.get(group)!;
  }
  return {};
}

export const numbersOf = (text = ''): number[] => (text ? text.split(' ').map(Number) : []);

/** Those whose names start with `prefix`, by the rest of their names. */
export const within = (entries: Entries, prefix: string): Entries =>
  Object.fromEntries(
    Object.entries(entries).flatMap(([name, value]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
    ),
  );

/** The members of `list[0]`, `list[1]` and so on, with null for each gap. */
export function listed(entries: Entries, list: string): (Entries | null)[] {
  const items: Entries[] = [];
  for (const [name, value] of Object.entries(entries)) {
    const [, its, index, member] = /^(\w+)\[(\d\d?)\]\.(.*)/.exec(name) ?? [];
    if (its === list) (items[Number(index)] ??= {})[member!] = value;
  }
  return Array.from(items, (item) => item ?? null);
}

/** What a render pipeline has besides its shaders and vertex buffers. */
export interface FixedState {
  primitive: GPUPrimitiveState;
  depthStencil?: GPUDepthStencilState;
  multisample: GPUMultisampleState;
  targets: (GPUColorTargetState | null)[];
}

export function overlap(one: Area, other: Area): Area {
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  const width = Math.min(one.x + one.width, other.x + other.width) - x;
  const height = Math.min(one.y + one.height, other.y + other.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : { x: 0, y: 0, width: 0, height: 0 };
}

export const whole = ({ width, height }: Size): Area => ({ x: 0, y: 0, width, height });

export class StepState {
  readonly draw: CaptureDraw;

  constructor(
    readonly model: CaptureModel,
    readonly step: number,
  ) {
    this.draw = model.frame.draws[step]!;
  }

  group(name: string): Entries {
    return entriesNamed(this.model, this.draw.state, name);
  }

  /** What the bind group says of a binding, which is numbered as blocks and inputs are. */
  bound(binding: number, what: 'view' | 'sampler' | 'storage'): string | undefined {
    return this.group(`Bind group ${Math.floor(binding / 1000)}`)[`${binding % 1000}.${what}`];
  }

  view(input: Input): GPUTextureViewDescriptor {
    return JSON.parse(this.bound(input.binding, 'view') ?? '{}') as GPUTextureViewDescriptor;
  }

  area(name: 'viewport' | 'scissor', size: Size): Area {
    const text = this.group('Viewport and scissor')[name] ?? 'whole';
    const [x = 0, y = 0, width = 0, height = 0] = numbersOf(text);
    return text === 'whole' ? whole(size) : { x, y, width, height };
  }

  fixed(): FixedState {
    const primitive = this.group('Primitive');
    const multisample = this.group('Multisample');
    const blends = listed(this.group('Blend'), 'targets');
    return {
      primitive: { ...primitive, unclippedDepth: primitive.unclippedDepth === 'true' },
      depthStencil: this.depthStencil(),
      multisample: {
        count: Number(multisample.count ?? 1),
        mask: Number(multisample.mask ?? 0xffffffff),
        alphaToCoverageEnabled: multisample.alphaToCoverageEnabled === 'true',
      },
      targets: listed(this.group('Colour targets'), 'targets').map((target, slot) => {
        const blend = blends[slot];
        return (
          target && {
            format: target.format as GPUTextureFormat,
            writeMask: Number(target.writeMask),
            blend: blend ? { color: within(blend, 'color.'), alpha: within(blend, 'alpha.') } : undefined,
          }
        );
      }),
    };
  }

  private depthStencil(): GPUDepthStencilState | undefined {
    const [depth, stencil] = [this.group('Depth'), this.group('Stencil')];
    if (!depth.format) return undefined;
    return {
      format: depth.format as GPUTextureFormat,
      depthWriteEnabled: depth.depthWriteEnabled === 'true',
      depthCompare: depth.depthCompare as GPUCompareFunction,
      depthBias: Number(depth.depthBias),
      depthBiasSlopeScale: Number(depth.depthBiasSlopeScale),
      depthBiasClamp: Number(depth.depthBiasClamp),
      stencilFront: within(stencil, 'stencilFront.'),
      stencilBack: within(stencil, 'stencilBack.'),
      stencilReadMask: Number(stencil.stencilReadMask),
      stencilWriteMask: Number(stencil.stencilWriteMask),
    };
  }

  /** Sets the viewport, blend constant and stencil reference. */
  setOn(pass: GPURenderPassEncoder, size: Size): void {
    const { x, y, width, height } = this.area('viewport', size);
    const [near = 0, far = 1] = numbersOf(this.group('Viewport and scissor').depthRange);
    pass.setViewport(x, y, width, height, near, far);
    pass.setBlendConstant(numbersOf(this.group('Blend').blendConstant ?? '0 0 0 0'));
    pass.setStencilReference(Number(this.group('Stencil').stencilReference ?? 0));
  }
}

export const setScissor = (pass: GPURenderPassEncoder, { x, y, width, height }: Area): void =>
  pass.setScissorRect(x, y, width, height);
