// Turns command encoders' calls into passes, and hands those to the frame that submits them.
import { guarded } from '../core/console';
import {
  DrawKind,
  LoadOp,
  OpsFlags,
  PassFlags,
  PassKind,
  Reading,
  Slot,
  StoreOp,
  Tally,
  type Attachment,
  type NameId,
  type Pass,
  type PassNumber,
  type TargetId,
} from '../core/facts';
import { amend, keep } from './descriptors';
import { foldGroups, forgetLast, newRun } from './draws';
import { quietly, recordOf, remember, type Follow, type Known } from './objects';
import { attachmentOf, resourceOf, targetOf } from './resources';

export interface EncodedPass {
  pass: Pass;
  /** `Good` if it writes the timestamps from `query` on, or else why it does not. Absent if none is due. */
  reading?: Reading;
  query: number;
  /** Tallies from `ProgramSwitches` on. */
  counts: number[];
  resolves: number;
  /** Once it is submitted. */
  number?: PassNumber;
}

/** One command encoder's work. */
export interface Encoding {
  passes: EncodedPass[];
  groups: string[];
  /** How many timestamps its passes write. */
  queries: number;
  /** A pass is open, or it has finished: a call of the agent's would be an error. */
  locked?: boolean;
  /** Where it leaves its results, in bytes since the first command buffer's. */
  place?: number;
  label?: string;
}

/** What the wire can hold for one pass. */
const MOST_ATTACHMENTS = 255;

/** Starts a pass, if the encoder's device is recording them. It counts once `commit` is called. */
function begin(encoder: Known, kind: PassKind, held?: boolean) {
  const { device } = encoder;
  const encoding = encoder.encoding!;
  const context = device.work();
  device.midFrame = true;
  if (!context?.detailed || encoding.locked) return;
  const attachments: Attachment[] = [];
  const reads: TargetId[] = [];
  const now = performance.now();
  const pass: Pass = {
    kind,
    label: context.passLabel,
    groups: encoding.groups.map((group): NameId => context.name(group)),
    attachments,
    reads,
    begin: now,
    end: now,
    draws: context.drawList(),
  };
  const query = encoding.queries;
  const reading = device.readings.claim(query, held);
  const encoded: EncodedPass = { pass, reading, query, counts: [], resolves: 0 };
  return {
    encoded,
    /** For the pass's `timestampWrites`. */
    querySet: reading === Reading.Good && device.readings.querySet,
    write(attachment: Attachment): void {
      const { target, layer, level } = attachment;
      const same = (other: Attachment): boolean =>
        other.target === target && other.layer === layer && other.level === level;
      if (target && attachments.length < MOST_ATTACHMENTS && !attachments.some(same)) {
        attachments.push(attachment);
      }
    },
    read(object: object): void {
      const target = targetOf(device, object);
      if (target) reads.push(target);
    },
    clear: (): void => pass.draws!.add(DrawKind.Clear, 0, 0, 0, 1),
    commit(): void {
      if (reading === Reading.Good) encoding.queries += 2;
      encoding.passes.push(encoded);
      guarded(() => device.observer?.encoded(pass, encoder.object))();
    },
  };
}

export function followPasses(follow: Follow): void {
  // Encoders are followed even while detail is off: an engine may make one a frame before its use.
  follow('Device', 'createCommandEncoder', ({ device }, _, method) => (encoder) => {
    remember(device, encoder, method).encoding = { passes: [], groups: [], queries: 0 };
  });
  follow('CommandEncoder', 'pushDebugGroup', ({ encoding }, [label]) => () => {
    encoding!.groups.push(`${label}`);
  });
  follow('CommandEncoder', 'popDebugGroup', ({ encoding }) => void encoding!.groups.pop());

  follow('CommandEncoder', 'beginRenderPass beginComputePass', (encoder, values, method) => {
    const { device } = encoder;
    const encoding = encoder.encoding!;
    const kind = method === 'beginRenderPass' ? PassKind.Render : PassKind.Compute;
    const begun = begin(encoder, kind, !!values[0]?.timestampWrites);
    const descriptor = begun && keep<Partial<GPURenderPassDescriptor> | undefined>(values);
    if (begun?.querySet) {
      const { querySet, encoded } = begun;
      amend(values, {
        timestampWrites: {
          querySet,
          beginningOfPassWriteIndex: encoded.query,
          endOfPassWriteIndex: encoded.query + 1,
        },
      });
    }
    return (passEncoder) => {
      const record = remember(device, passEncoder, method);
      const wasLocked = encoding.locked;
      encoding.locked = true;
      record.ended = () => (encoding.locked = wasLocked);
      if (!begun) return;
      const { encoded, write } = begun;
      const { pass } = encoded;
      const context = device.context!;
      let clears = false;
      /** Depth with stencil is loaded or stored if either is. */
      const attach = (view: object, slot: number, ops: unknown[], slice?: number, flags = 0): void => {
        const { by, memory } = resourceOf(device, view);
        // A view that is older than the agent stands for itself, and the page can copy from its canvas.
        if (!by || memory?.shape) flags |= OpsFlags.Shared;
        clears ||= ops.includes('clear');
        write({
          ...attachmentOf(device, view, slot, slice),
          load: ops.includes('load') ? LoadOp.Load : ops.includes('clear') ? LoadOp.Clear : LoadOp.Discard,
          store: ops.includes('store') ? StoreOp.Store : StoreOp.Discard,
          flags,
        });
      };
      (descriptor?.colorAttachments as GPURenderPassColorAttachment[] | undefined)?.forEach(
        (colour, slot) => {
          if (!colour) return;
          // The resolved picture comes first: it is the one that is read later, and that names the pass.
          if (colour.resolveTarget) {
            attach(colour.resolveTarget, slot, ['store'], undefined, OpsFlags.Resolved);
            encoded.resolves++;
          }
          attach(colour.view, slot, [colour.loadOp, colour.storeOp], colour.depthSlice);
        },
      );
      const depth = descriptor?.depthStencilAttachment;
      if (depth) {
        // An aspect has a load operation exactly if it exists and is not read-only.
        const { view, depthLoadOp, stencilLoadOp } = depth;
        const slot = stencilLoadOp ? (depthLoadOp ? Slot.DepthStencil : Slot.Stencil) : Slot.Depth;
        if (depthLoadOp || stencilLoadOp)
          attach(view, slot, [depthLoadOp, stencilLoadOp, depth.depthStoreOp, depth.stencilStoreOp]);
        if (depth.depthReadOnly || depth.stencilReadOnly) begun.read(view);
      }
      if (clears) begun.clear();
      const run = (record.run = newRun(device, pass.draws!, context, pass.groups));
      encoded.counts = run.counts;
      record.ended = () => {
        encoding.locked = false;
        pass.end = performance.now();
        pass.label ||= context.name(passEncoder.label);
        pass.groups = foldGroups(run);
        if (run.readsUnknown) pass.flags = PassFlags.ReadsUnknown;
        // With a depth buffer or several colours, a draw may leave texels as they were. Read-only depth is not listed.
        if (run.opaque && !depth && pass.attachments.length === 1)
          pass.attachments[0].flags! |= OpsFlags.OpaqueQuad;
        run.writes.forEach(write);
      };
      begun.commit();
    };
  });

  for (const type of ['RenderPassEncoder', 'ComputePassEncoder']) {
    follow(type, 'end', (record) => {
      record.ended?.();
      record.ended = record.run = undefined;
      forgetLast();
    });
  }

  follow(
    'CommandEncoder',
    'copyBufferToBuffer copyBufferToTexture copyTextureToBuffer copyTextureToTexture clearBuffer',
    (encoder, values, method) => {
      const { device, object } = encoder;
      const begun = begin(encoder, PassKind.Copy);
      if (!begun) return;
      const { querySet, encoded } = begun;
      // A copy can write no timestamps, so it is timed between two empty passes that do.
      const mark = (index: string, query: number): void =>
        querySet &&
        quietly(() => object.beginComputePass({ timestampWrites: { querySet, [index]: query } }).end());
      mark('endOfPassWriteIndex', encoded.query);
      return () => {
        mark('beginningOfPassWriteIndex', encoded.query + 1);
        const [source, destination = source] = values
          .slice(0, 3)
          .filter((value) => value?.texture ?? value?.buffer ?? value?.mapAsync);
        const resource = (side: GPUTexelCopyTextureInfo & GPUTexelCopyBufferInfo): object =>
          side.texture ?? side.buffer ?? side;
        const { origin, mipLevel } = destination;
        begun.write({
          target: targetOf(device, resource(destination)),
          layer: origin?.z ?? origin?.[2] ?? 0,
          level: mipLevel ?? 0,
          slot: destination.texture ? 0 : Slot.Storage,
        });
        if (method === 'clearBuffer') begun.clear();
        else begun.read(resource(source));
        encoded.pass.end = performance.now();
        begun.commit();
      };
    },
  );

  follow('CommandEncoder', 'finish', ({ device, object, encoding }, _, method) => {
    const passes = encoding!.passes.splice(0);
    const finished = { ...encoding!, passes };
    if (passes.length) device.readings.seal(object, finished);
    encoding!.locked = true;
    return (commands) => {
      finished.label = commands.label || object.label;
      remember(device, commands, method).encoding = finished;
    };
  });

  follow('Queue', 'submit', ({ device }, values) => {
    const buffers = keep<object[]>(values);
    if (!Array.isArray(buffers)) return;
    const context = device.context && device.work();
    if (!context?.detailed) return;
    const encodings = buffers.flatMap((commands) => {
      const record = recordOf(commands);
      const encoding = record?.device === device && record.encoding;
      if (!record) device.missed();
      if (!encoding) return [];
      device.readings.arm(encoding);
      return { record, encoding };
    });
    return () => {
      for (const { record, encoding } of encodings) {
        // A command buffer runs only once.
        if (!record.encoding) continue;
        record.encoding = undefined;
        for (const encoded of encoding.passes) {
          const number = (encoded.number = context.pass(encoded.pass));
          encoded.counts.forEach((count, at) => (device.tallies[Tally.ProgramSwitches + at] += count));
          device.tallies[Tally.Resolves] += encoded.resolves;
          device.tallies[Tally.Blits] += encoded.resolves;
          guarded(() => device.observer?.submitted(encoded.pass, number))();
        }
        device.readings.expect(encoding);
      }
      context.submit('submit');
    };
  });
}
