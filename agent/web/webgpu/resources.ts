// Follows textures, buffers, canvases and pipelines: their making, memory, targets and names.
import { guarded } from '../core/console';
import {
  MarkKind,
  Mode,
  Tally,
  TargetKind,
  type Attachment,
  type NameId,
  type TargetId,
} from '../core/facts';
import type { Patches } from '../core/patches';
import { Binding } from './bindings';
import { amend, keep } from './descriptors';
import { imageBytes } from './formats';
import { prototypeOf, recordOf, remember, type Device, type Follow, type Known } from './objects';

export const enum TextureUsage {
  CopySource = 1,
  Sampled = 4,
  Storage = 8,
  Attachment = 16,
  /** No flag may be added to this one, nor perhaps to those above it. */
  Transient = 32,
}
export const enum BufferUsage {
  MapRead = 1,
  MapWrite = 2,
  CopySource = 4,
  CopyDestination = 8,
  Storage = 128,
  QueryResolve = 512,
}

/** A texture's, buffer's or canvas's share of the figures. It outlives its object, so it has no link to it. */
export interface Memory {
  device: Device;
  tally: Tally;
  bytes: number;
  target?: TargetId;
  replaces?: TargetId;
  /** A canvas's format and size. */
  shape?: string;
  released?: boolean;
}

const TOPOLOGIES: Record<string, Mode> = {
  'point-list': Mode.Points,
  'line-list': Mode.Lines,
  'line-strip': Mode.LineStrip,
  'triangle-strip': Mode.TriangleStrip,
};

function release(memory?: Memory): void {
  if (!memory || memory.released || memory.device.disposed) return;
  const { device, target } = memory;
  memory.released = true;
  device.tallies[memory.tally] -= memory.bytes;
  device.context?.allocated(memory.tally, -memory.bytes);
  if (memory.tally !== Tally.MemoryScreen) device.tallies[Tally.ResourcesDeleted]++;
  if (device.targets.delete(target!)) device.context!.deleteTarget(target!);
}

let collected: FinalizationRegistry<Memory> | undefined;

/** Counts a texture or buffer until it is destroyed, or its record's object is collected. */
function allocate(record: Known, object = record.object, screen?: boolean): Memory {
  const { device } = record;
  const { format, depthOrArrayLayers: depth } = object;
  let bytes = object.size ?? 0;
  // An invalid texture can claim any number of levels.
  for (let level = Math.min(object.mipLevelCount, 32); level--;) {
    const reduced = (size: number): number => size >> level || 1;
    const images = object.sampleCount * (object.dimension === '3d' ? reduced(depth) : depth);
    bytes += images * imageBytes(format, reduced(object.width), reduced(object.height));
  }
  const tally = screen ? Tally.MemoryScreen : format ? Tally.MemoryTextures : Tally.MemoryBuffers;
  const memory = (record.memory = { device, tally, bytes });
  device.tallies[tally] += bytes;
  device.context?.allocated(tally, bytes);
  (collected ??= new FinalizationRegistry(guarded(release))).register(record.object, memory);
  return memory;
}

/** An object's record. One that was made before the agent came gets one now, from its attributes. */
export function learn(device: Device, object: object): Known {
  let record = recordOf(object);
  if (!record) {
    device.missed();
    record = remember(device, object);
    record.usage = (object as GPUBuffer).usage;
    if (record.usage) allocate(record);
  }
  record.device ??= device;
  return record;
}

function describe({ object, device, label, lane, parent, memory }: Known): TargetId {
  const { tally, bytes, target } = memory!;
  const context = device.context!;
  const screen = tally === Tally.MemoryScreen;
  // A device can have several screens.
  const canvasId = (parent as { canvas: Element } | undefined)?.canvas.id;
  const last = device.lanes.get(lane!);
  if (last && last !== target) memory!.replaces = last;
  const id = (memory!.target = context.target(
    {
      kind: screen ? TargetKind.Screen : object.size >= 0 ? TargetKind.Buffer : TargetKind.Texture,
      label: label || (screen ? canvasId && `screen #${canvasId}` : object.label) || undefined,
      format: object.format ?? (object.size >= 0 ? 'buffer' : 'unknown'),
      width: object.width ?? object.size ?? 0,
      height: object.height ?? +(object.size >= 0),
      layers: object.depthOrArrayLayers,
      levels: object.mipLevelCount,
      samples: object.sampleCount,
      bytes,
      stream: screen ? context.id : 0,
      replaces: memory!.replaces,
    },
    target,
  ));
  if (lane) device.lanes.set(lane, id);
  device.targets.set(id, new WeakRef(object));
  return id;
}

/** The record of a view's texture. Any other object stands for itself, and so does an unknown view. */
export function resourceOf(device: Device, object: object): Known {
  const record = learn(device, object);
  return record.by === 'createView' ? learn(device, record.parent!) : record;
}

export function targetOf(device: Device, object: object): TargetId {
  const record = resourceOf(device, object);
  const memory = record.memory ?? allocate(record);
  return memory.released ? 0 : (memory.target ?? describe(record));
}

/** Where a view, texture or buffer is written. */
export function attachmentOf(device: Device, object: object, slot: number, slice?: number): Attachment {
  const view = learn(device, object).descriptor;
  return {
    target: targetOf(device, object),
    layer: slice ?? view?.baseArrayLayer ?? 0,
    level: view?.baseMipLevel ?? 0,
    slot,
  };
}

export function rename(record: Known): void {
  if (record.program) programOf(record);
  if (record.memory?.target && !record.memory.released) describe(record);
}

export const stagesOf = (pipeline?: Known): GPUProgrammableStage[] =>
  ['vertex', 'fragment', 'compute'].flatMap((stage) => pipeline?.descriptor?.[stage] ?? []);

/** Names a pipeline, and works out what its draws need to know. */
export function programOf(record: Known): NameId {
  const { device, descriptor } = record;
  const context = device.context!;
  const layouts =
    descriptor?.layout === 'auto' ? [] : recordOf(descriptor?.layout)?.descriptor?.bindGroupLayouts;
  let mask = layouts ? 1 << Binding.Indirect : ~(1 << Binding.Index);
  layouts?.forEach((layout: object, index: number) => {
    if (layout && recordOf(layout)?.descriptor?.entries?.length !== 0) mask |= 1 << index;
  });
  descriptor?.vertex?.buffers?.forEach((buffer: object, slot: number) => {
    if (buffer) mask |= 1 << (Binding.Vertex + slot);
  });
  record.mask = mask;
  record.mode = descriptor?.vertex
    ? (TOPOLOGIES[descriptor.primitive?.topology] ?? Mode.Triangles)
    : Mode.Unknown;
  const name = context.name(
    record.label || record.object.label || `pipeline ${(record.ordinal ??= ++device.pipelines)}`,
  );
  const sources = stagesOf(record).map(
    (stage) => JSON.stringify([stage.entryPoint, stage.constants]) + recordOf(stage.module)?.descriptor?.code,
  );
  if (descriptor) context.program(name, sources.join());
  const target = descriptor?.fragment?.targets?.[0];
  record.opaque = !!target && !target.blend && (target.writeMask ?? 15) === 15 && !/discard/.test(sources[1]);
  return (record.program = name);
}

/** Adds the flags that let a capture read a texture. Returns the usage that it will have. */
function readable(values: unknown[], usage: number): number {
  if (usage > 0 && usage < TextureUsage.Transient) {
    amend(values, { usage: (usage |= TextureUsage.CopySource | TextureUsage.Sampled) });
  }
  return usage;
}

/** An own member, which lasts as the added flags do, even after the agent has gone. */
function hideUsage(record: Known, asked: number): void {
  record.usage = record.object.usage;
  if (record.usage !== +asked) Object.defineProperty(record.object, 'usage', { value: +asked });
}

export function followResources(follow: Follow, patches: Patches): void {
  follow('Device', 'createTexture createBuffer', ({ device }, values, method) => {
    const descriptor = keep<GPUBufferDescriptor>(values);
    const usage = values[0]?.usage;
    if (method === 'createTexture') readable(values, usage);
    else if (usage > 0 && usage < 2 * BufferUsage.QueryResolve && !(usage & 3)) {
      amend(values, { usage: usage | BufferUsage.CopySource });
    }
    return (object) => {
      const record = remember(device, object, method, descriptor);
      hideUsage(record, usage);
      allocate(record);
      device.tallies[Tally.ResourcesMade]++;
    };
  });
  follow(
    'Device',
    'createSampler createBindGroup createBindGroupLayout createPipelineLayout importExternalTexture ' +
      'createShaderModule createRenderPipeline createComputePipeline ' +
      'createRenderPipelineAsync createComputePipelineAsync',
    ({ device }, values, method) => {
      const descriptor = keep<GPUSamplerDescriptor>(values);
      const later = method.endsWith('Async');
      const made = <Subject extends object>(object: Subject): Subject => {
        const record = remember(device, object, method, descriptor);
        if (/Pipeline(A|$)/.test(method)) record.ordinal = ++device.pipelines;
        return object;
      };
      // PixiJS has this behind a getter, which a copy does not see.
      if (descriptor && method === 'createSampler') descriptor.maxAnisotropy = values[0].maxAnisotropy;
      return (result) => {
        if (/Module|Pipeline(A|$)/.test(method)) {
          device.tallies[Tally.Compiles]++;
          device.context?.mark(MarkKind.Compile, method);
          if (device.midFrame && !later) device.tallies[Tally.MidFrameCompiles]++;
        }
        return later ? result.then(made) : made(result);
      };
    },
  );
  follow(
    'Texture',
    'createView',
    ({ object, device, usage }, values, method) => {
      const descriptor = keep<GPUTextureViewDescriptor | undefined>(values);
      // So that sampling a texture that was not made for it stays an error.
      if (usage! & ~object.usage & TextureUsage.Sampled && !values[0]?.usage && !values[0]?.format) {
        amend(values, { usage: object.usage });
      }
      return (view) => void remember(device, view, method, descriptor, object);
    },
    true,
  );

  for (const type of ['Texture', 'Buffer', 'RenderPipeline', 'ComputePipeline']) {
    follow(type, 'destroy', (record) => {
      record.destroyed = true;
      if (!record.parent) release(record.memory);
    });
    follow(type, 'getBindGroupLayout', ({ device, object }, [index], method) => (layout) => {
      remember(device, layout, method, index, object);
    });
    // A label can be set at any time, and asking for it at each draw would cost too much.
    const prototype = prototypeOf(type);
    const labelOf = () => Object.getOwnPropertyDescriptor(prototype, 'label');
    const label = labelOf();
    if (!label?.set) continue;
    const set = function (this: object, text: string): void {
      label.set!.call(this, text);
      const record = recordOf(this);
      if (record) guarded(rename)(record);
    };
    Object.defineProperty(prototype, 'label', { set });
    patches.onRemove(() => labelOf()?.set === set && Object.defineProperty(prototype, 'label', label));
  }

  follow(
    'CanvasContext',
    'configure',
    ({ object, memory }, values, method) => {
      const device = recordOf(values[0]?.device)?.device;
      const descriptor = keep<GPUCanvasConfiguration>(values);
      const usage = values[0]?.usage ?? TextureUsage.Attachment;
      if (device) readable(values, usage);
      return () => {
        const record = remember(device!, object, method, descriptor);
        if (device) record.usage = usage;
        if (memory?.device === device) record.memory = memory;
        else release(memory);
      };
    },
    true,
  );
  follow('CanvasContext', 'unconfigure', ({ memory }) => release(memory));
  follow('CanvasContext', 'getConfiguration', ({ usage }) => (configuration) => {
    if (configuration && usage) configuration.usage = usage;
  });
  // Each frame's texture shares its canvas's memory and target, until the size or format changes.
  follow(
    'CanvasContext',
    'getCurrentTexture',
    (canvas, _, method) => (texture) => {
      if (recordOf(texture)) return;
      const { object } = canvas;
      if (!canvas.device) {
        const configuration = object.getConfiguration?.();
        const device = recordOf(configuration?.device)?.device;
        if (!device) return;
        canvas = remember(device, object, undefined, configuration);
      }
      const { device } = canvas;
      const shape = [texture.format, texture.width, texture.height].join();
      let { memory } = canvas;
      if (memory?.shape !== shape || memory.released) {
        release(memory);
        memory = Object.assign(allocate(canvas, texture, true), { shape, replaces: memory?.target });
      }
      const record = remember(device, texture, method, undefined, object);
      record.memory = memory;
      hideUsage(record, canvas.usage ?? texture.usage);
      if (memory.target) device.targets.set(memory.target, new WeakRef(texture));
    },
    true,
  );

  follow('Queue', 'writeTexture copyExternalImageToTexture', ({ device }, values) => () => {
    const size = values.at(3) ?? values[2];
    const [width = 0, height = 1, depth = 1] = size[Symbol.iterator]
      ? size
      : [size.width, size.height, size.depthOrArrayLayers];
    const { format } = values[0].texture ?? values[1].texture;
    device.tallies[Tally.TextureUploadBytes] += depth * imageBytes(format, width, height);
  });
  follow('Buffer', 'mapAsync', ({ device, object }, [mode, offset = 0, size = object.size - offset]) => {
    if (mode !== BufferUsage.MapRead) return;
    device.tallies[Tally.Readbacks]++;
    if (size > 0) device.tallies[Tally.ReadbackBytes] += +size;
  });
  follow('Buffer', 'getMappedRange', ({ device, usage }) => (range) => {
    if (!(usage! & BufferUsage.MapRead)) device.tallies[Tally.BufferUploadBytes] += range.byteLength;
  });
}
