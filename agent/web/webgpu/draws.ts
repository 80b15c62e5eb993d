// The draw path: what the calls on a pass encoder, or those kept in a bundle, add to its draws.
import { guarded } from '../core/console';
import { DrawList, Row } from '../core/draw-list';
import { DrawFlags, DrawKind, Tally, type Attachment, type NameId, type TargetId } from '../core/facts';
import type { Patches } from '../core/patches';
import { Binding, union, usesOf, type Uses } from './bindings';
import { keep } from './descriptors';
import {
  ownCall,
  prototypeOf,
  recordOf,
  records,
  remember,
  type Device,
  type Follow,
  type Known,
} from './objects';
import { learn, programOf } from './resources';

/** Places in `Run.counts`: tallies that wait until their pass is submitted. */
const enum Count {
  Programs,
  Textures = Tally.TextureBinds - Tally.ProgramSwitches,
  Samplers = Tally.SamplerBinds - Tally.ProgramSwitches,
  Buffers = Tally.BufferBinds - Tally.ProgramSwitches,
  Images = Tally.ImageBinds - Tally.ProgramSwitches,
  Uniforms = Tally.UniformCalls - Tally.ProgramSwitches,
  FixedFunction = Tally.FixedFunctionChanges - Tally.ProgramSwitches,
}

/** The work of one pass or bundle so far. */
export interface Run {
  device: Device;
  draws: DrawList;
  /** Where the draws' names come from: the context, or for a bundle, each of its commands in turn. */
  naming: { drawLabel: NameId };
  counts: number[];
  /** Storage that its draws can write. */
  writes: Set<Attachment>;
  readsUnknown: boolean;
  /** Its first draw replaces what it covers, with no viewport or scissor set. Undefined until that is known. */
  opaque: boolean | undefined;
  pipeline: Known | undefined;
  /** By `Binding`, those that read or write a target. */
  bound: (Uses | undefined)[];
  /** The next draw may read other targets than the last. */
  stale: boolean;
  /** The open debug groups, outermost first, and the innermost. */
  groups: readonly NameId[];
  group: NameId;
  /** Each stretch of draws under the same groups, and where the last ended, in words. */
  stretches: [from: number, to: number, groups: readonly NameId[]][];
  marked: number;
}

const NOTHING: readonly TargetId[] = [];

export const newRun = (device: Device, draws: DrawList, naming: Run['naming'], groups = NOTHING): Run => ({
  device,
  draws,
  naming,
  counts: [0, 0, 0, 0, 0, 0, 0, 0, 0],
  writes: new Set(),
  readsUnknown: false,
  opaque: undefined,
  pipeline: undefined,
  bound: [],
  stale: false,
  groups,
  group: 0,
  stretches: [],
  marked: draws.length,
});

const firstUse = guarded(usesOf);
const firstDraw = guarded((device: Device, pipeline: object) => {
  const record = learn(device, pipeline);
  programOf(record);
  return record;
});

function bind(run: Run, place: number, object?: object | null): Uses | undefined {
  const record = records.get(object!);
  const uses =
    (record?.device === run.device && record.uses) || (object ? firstUse(run.device, object) : undefined);
  const linked = uses && uses.reads.length + uses.writes.length ? uses : undefined;
  if (run.bound[place] !== linked) {
    run.bound[place] = linked;
    run.stale = true;
  }
  return uses;
}

function link(run: Run, indexed: number): void {
  const { bound, pipeline } = run;
  const mask = (pipeline?.mask ?? 0) | (indexed << Binding.Index);
  let reads = NOTHING;
  run.opaque ??= !!pipeline?.opaque;
  for (let place = 0; place < bound.length; place++) {
    const uses = bound[place];
    if (!uses || !((mask >> place) & 1 || uses.pipeline === pipeline)) continue;
    let joined = reads === NOTHING ? uses.reads : (uses.joined ??= new WeakMap()).get(reads);
    if (!joined) uses.joined!.set(reads, (joined = union(reads, uses.reads)));
    reads = joined;
    for (let at = 0; at < uses.writes.length; at++) run.writes.add(uses.writes[at]);
  }
  run.draws.setReads(reads);
  // Only indexed draws read the index buffer.
  run.stale = !!bound[Binding.Index];
}

function add(run: Run, kind: DrawKind, flags: number, vertices: number, instances = 1): void {
  const { pipeline } = run;
  if (run.stale) link(run, flags & DrawFlags.Indexed);
  run.draws.add(
    kind | ((pipeline?.mode ?? 0) << 8) | ((instances > 1 ? flags | DrawFlags.Instanced : flags) << 16),
    run.naming.drawLabel || run.group,
    pipeline?.program ?? 0,
    vertices,
    instances,
  );
}

const indirect =
  (kind: DrawKind, flags: number) =>
  (run: Run, buffer: object): void => {
    bind(run, Binding.Indirect, buffer);
    add(run, kind, flags | DrawFlags.Indirect | DrawFlags.SizeUnknown, 0);
    bind(run, Binding.Indirect);
  };

function regroup(run: Run, groups: readonly NameId[]): void {
  const { length } = run.draws;
  if (length > run.marked) run.stretches.push([run.marked, length, run.groups]);
  run.marked = length;
  run.groups = groups;
  run.group = groups.at(-1) ?? 0;
}

/** Returns the groups around all of a run's draws. A group around only some of them names those. */
export function foldGroups(run: Run): readonly NameId[] {
  const { stretches, draws } = run;
  regroup(run, run.groups);
  const first = stretches[0]?.[2] ?? run.groups;
  let depth = 0;
  while (depth < first.length && stretches.every(([, , groups]) => groups[depth] === first[depth])) depth++;
  for (const [from, to, groups] of first.length || stretches[1] ? stretches : []) {
    const innermost = groups.at(-1)!;
    for (let at = from + Row.Label; at < to; at += Row.Size) {
      const label = draws.words[at];
      if (!label || label === innermost) draws.words[at] = groups.length > depth ? innermost : 0;
    }
  }
  return first.slice(0, depth);
}

const changeFixedFunction = (run: Run): unknown => run.counts[Count.FixedFunction]++;

function narrow(run: Run): void {
  changeFixedFunction(run);
  run.opaque ??= false;
}

/** By method. The browser has accepted the arguments' types, but not yet their values. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each method has its own arguments
const STEPS: Record<string, (run: Run, first?: any, second?: any, third?: any) => unknown> = {
  setPipeline(run, pipeline: object) {
    let record = records.get(pipeline);
    if (record?.device !== run.device || !record.program) record = firstDraw(run.device, pipeline);
    if (record === run.pipeline) return;
    run.pipeline = record;
    run.stale = true;
    run.counts[Count.Programs]++;
  },
  setBindGroup(run, index: number, group: object | null) {
    const uses = bind(run, index & 7, group);
    if (!uses) return;
    const { counts } = run;
    counts[Count.Textures] += uses.textures;
    counts[Count.Samplers] += uses.samplers;
    counts[Count.Buffers] += uses.buffers;
    counts[Count.Images] += uses.images;
    if (uses.unknown) run.readsUnknown = true;
  },
  setVertexBuffer(run, slot: number, buffer: object | null) {
    bind(run, Binding.Vertex + (slot & 15), buffer);
    run.counts[Count.Buffers]++;
  },
  setIndexBuffer(run, buffer: object) {
    bind(run, Binding.Index, buffer);
    run.counts[Count.Buffers]++;
  },
  setImmediates: (run) => run.counts[Count.Uniforms]++,
  setViewport: narrow,
  setScissorRect: narrow,
  setBlendConstant: changeFixedFunction,
  setStencilReference: changeFixedFunction,
  draw: (run, vertices, instances) => add(run, DrawKind.Draw, 0, vertices, instances),
  drawIndexed: (run, indices, instances) => add(run, DrawKind.Draw, DrawFlags.Indexed, indices, instances),
  drawIndirect: indirect(DrawKind.Draw, 0),
  drawIndexedIndirect: indirect(DrawKind.Draw, DrawFlags.Indexed),
  dispatchWorkgroups: (run, x, y = 1, z = 1) =>
    add(run, DrawKind.Dispatch, 0, Math.min(x * y * z, 2 ** 32 - 1)),
  dispatchWorkgroupsIndirect: indirect(DrawKind.Dispatch, 0),
  pushDebugGroup: (run, label) => regroup(run, [...run.groups, run.device.context!.name(`${label}`)]),
  popDebugGroup: (run) => regroup(run, run.groups.slice(0, -1)),
};

/** Works out a bundle's draws from its commands. */
function play(bundle: Known): Run {
  const run = newRun(bundle.device, new DrawList({}), { drawLabel: 0 });
  for (const [method, values, label] of bundle.commands ?? []) {
    run.naming.drawLabel = label;
    STEPS[method](run, ...values);
  }
  if (!bundle.commands) {
    run.readsUnknown = true;
    add(run, DrawKind.Draw, DrawFlags.SizeUnknown, 0);
  }
  return run;
}

/** Bundles are followed even while detail is off, since they are recorded once and run for long after. */
export function followBundles(follow: Follow): void {
  follow('Device', 'createRenderBundleEncoder', ({ device }, values, method) => {
    const descriptor = keep(values);
    return (encoder) => void (remember(device, encoder, method, descriptor).commands = []);
  });
  follow(
    'RenderBundleEncoder',
    Object.keys(STEPS).join(' '),
    ({ device, commands }, values, method) =>
      () => {
        // Offsets and immediates are often a few words of a heap that is about to be reused.
        const at = ['', 'setImmediates', 'setBindGroup'].indexOf(method);
        const [data, start = 0, size = Infinity] = at > 0 ? values.slice(at) : [];
        if (data?.slice) values.splice(at, 3, data.slice(start, start + size));
        commands?.push([method, values, device.context?.drawLabel ?? 0]);
      },
  );
  follow('RenderBundleEncoder', 'finish', (encoder) => (bundle) => {
    remember(encoder.device, bundle, encoder.by, encoder.descriptor).commands = encoder.commands;
    encoder.commands = undefined;
  });
}

// Nearly every call is on the same object as the last, which saves a lookup.
let lastEncoder: object | undefined;
let lastRun: Run | undefined;
let lastQueue: object | undefined;
let lastDevice: Device | undefined;

export function forgetLast(): void {
  lastEncoder = lastRun = lastQueue = lastDevice = undefined;
}

export function followDraws(follow: Follow, patches: Patches): void {
  // As in `follower`.
  let live = true;
  patches.onRemove(() => (live = false));
  /* eslint-disable prefer-rest-params, @typescript-eslint/no-this-alias -- overloads and errors go by the number of arguments */
  for (const type of ['RenderPassEncoder', 'ComputePassEncoder']) {
    for (const [method, step] of Object.entries(STEPS)) {
      patches.wrap(
        prototypeOf(type),
        method,
        (original) =>
          function (first, second, third) {
            original.apply(this, arguments as never);
            if (this !== lastEncoder) lastRun = recordOf((lastEncoder = this))?.run;
            if (lastRun && live && !ownCall) step(lastRun, first, second, third);
          },
      );
    }
  }
  patches.wrap(
    prototypeOf('Queue'),
    'writeBuffer',
    (original) =>
      function (_buffer, _offset, data, start, size) {
        original.apply(this, arguments as never);
        if (this !== lastQueue) lastDevice = recordOf((lastQueue = this))?.device;
        if (!lastDevice || !live || ownCall) return;
        const unit = data.BYTES_PER_ELEMENT ?? 1;
        lastDevice.tallies[Tally.BufferUploadBytes] +=
          size === undefined ? data.byteLength - (start ?? 0) * unit : size * unit;
      },
  );
  /* eslint-enable prefer-rest-params, @typescript-eslint/no-this-alias */
  follow('RenderPassEncoder', 'executeBundles', ({ run }, values) => {
    const bundles = keep<object[]>(values);
    return () => {
      if (!run) return;
      for (const bundle of bundles) {
        const record = learn(run.device, bundle);
        const played = (record.run ??= play(record));
        run.draws.append(played.draws);
        run.opaque ??= false;
        played.counts.forEach((count, at) => (run.counts[at] += count));
        played.writes.forEach((write) => run.writes.add(write));
        run.readsUnknown ||= played.readsUnknown;
      }
      run.pipeline = undefined;
      run.bound = [];
    };
  });
}
