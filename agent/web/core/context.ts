// Takes what an adapter reports of one context, and makes frames of it.
import type { CaptureSource, EndedFrame } from '../capture/host';
import type { Adapter } from './adapter';
import { guarded } from './console';
import { countPass, type Primitives } from './counts';
import { DrawList, type DrawListener } from './draw-list';
import {
  MarkKind,
  OpsFlags,
  Pacing,
  SpanKind,
  Sync,
  Tally,
  type PassFact,
  type Presentation,
  type StreamFact,
} from './facts';
import { addReading, statsOf, type PastFrame } from './history';
import type { Options } from './options';
import type { Recording } from './recording';

/** After a longer wait, in milliseconds, a page that had not asked for an animation frame was idle. */
const LONGEST_WAIT = 100;
/** Readings come up to this many frames late. */
const LEAST_HISTORY = 300;
const SPARE_LISTS = 64;
const DEEPEST_SPAN = 32;
const MOST_PARAMETERS = 16;
/** From `Tally.MemoryTextures` on. */
const HEAPS = ['Textures', 'Buffers', 'Renderbuffers', 'Screen'];

/** A handle, or an engine's wrappers. */
export interface Observer {
  /** The frame has ended, or has now got its GPU time. */
  frame?(frame: PastFrame, gpu: boolean): void;
  setDetail?(detailed: boolean): void;
  name?(object: object, label: string): boolean;
  dispose(): void;
}

export interface OpenContext extends CaptureSource {
  readonly recent: PastFrame[];
  readonly observers: Set<Observer>;
  listener?: DrawListener;
  /** Calls `listener` for each draw, until the function that it returns is called. */
  listen(listener: DrawListener): () => void;
  /** Turns detail on or off as it is wanted, unless a frame is open. */
  updateDetail(): void;
  /** How many spans and phases are open. */
  spanDepth: number;
  /** Adds a span that ends now, inside those that are open. */
  span(kind: SpanKind, name: number, begin: number): void;
  /** Ends the open phase, and begins this one unless it is 0. */
  phase(name: number): void;
  /** Changes the members that are given. */
  presentation(change: Presentation): void;
  /** The task is over. */
  endFrame(): void;
  /** The list's pass has been sent. */
  recycle(list: DrawList): void;
  dispose(): void;
}

export function openContext(recording: Recording, adapter: Adapter, options: Options): OpenContext {
  const { definitions, tasks, add } = recording;
  const { api, renderer } = adapter;
  const id = definitions.streams.length + 1;
  const stream: StreamFact = { id, name: options.name ?? adapter.title, api, renderer, frames: 0 };
  const tallies = new Float64Array(Tally.Count);
  // Adding it to the tallies makes those that are not measured NaN.
  const unmeasured = new Float64Array(Tally.Count).fill(NaN, Tally.ProgramSwitches);
  const recent: PastFrame[] = [];
  const observers = new Set<Observer>();
  const spareLists: DrawList[] = [];
  const passes: PassFact[] = [];
  const listeners = new Set<DrawListener>();
  let nextPass = 1;
  let packets = 0;
  /** The first pass that is in no packet yet. */
  let unsubmitted = 1;
  let phase: [name: number, begin: number] | undefined;
  let holds = +(options.detail !== 'watched');
  let unsettled = false;
  let disposed = false;
  let workEnd = 0;
  let lastTask = -1;

  const settle = guarded(() => {
    if (!unsettled) return;
    guarded(() => adapter.settle())();

    context.phase(0);
    unsettled = false;
    workEnd = performance.now();
    recording.capturer?.settled(context);
  });

  const setDetail = guarded((detailed: boolean) => {
    context.detailed = detailed;
    tallies.fill(0, 0, Tally.MemoryTextures);
    adapter.setDetail(detailed);
    for (const observer of observers) observer.setDetail?.(detailed);
  });

  const present = (): PastFrame => {
    const cpuBegin = tasks.begin;
    const before = recent.at(-1)?.end ?? -Infinity;
    const longestWait = stream.presentation?.pacing === Pacing.OnDemand ? 0 : LONGEST_WAIT;
    const continues =
      before > recording.shownAt && (cpuBegin - before < longestWait || tasks.askedIn <= lastTask);
    const frameBegin = continues ? before : cpuBegin;
    const primitives: Primitives = [0, 0, 0];
    const ended: EndedFrame = {
      number: ++stream.frames,
      firstPass: nextPass - passes.length,
      passes: passes.length,
      steps: 0,
      frameMs: workEnd - frameBegin,
      cpuMs: workEnd - cpuBegin,
      end: workEnd,
      captured: context.capturing,
    };
    for (const pass of passes.splice(0)) {
      countPass(pass, tallies, primitives);
      ended.steps += pass.drawCount + pass.clears + pass.dispatches || 1;
      add('passes', pass);
    }
    const known = context.detailed ? tallies.map((value, tally) => value + unmeasured[tally]) : undefined;
    if (known?.[Tally.ModeUnknown]) known[Tally.Primitives] = NaN;
    tallies.fill(0, 0, Tally.MemoryTextures).fill(0, Tally.AgentDraws);
    add('presents', { ...ended, context: id, frameBegin, cpuBegin, nextPass, tallies: known });
    lastTask = tasks.serial;
    unsubmitted = nextPass;
    if (tasks.askedIn < Infinity) {
      add('vsyncs', { stream: id, time: tasks.refresh });
      if (!stream.presentation?.sync) context.presentation({ sync: Sync.Vsync });
    }
    return { ...ended, stats: statsOf(ended, known, primitives), readings: [] };
  };

  const context = {
    id,
    adapter,
    gpuTiming: options.gpuTiming ?? 'auto',
    detailed: false as boolean,
    capturing: false,
    inFrame: false as boolean,
    passCount: 0,
    drawLabel: 0,
    passLabel: 0,
    spanDepth: 0,
    listener: undefined,
    tallies,
    recent,
    observers,
    name: recording.name,
    target: recording.target,

    property(key, value) {
      if (key === 'gpu') stream.renderer = value;
      recording.property(key, value);
    },

    measures(...measured) {
      for (const tally of measured) unmeasured[tally] = 0;
    },
    program(name, sources) {
      // FNV-1a.
      let hash = 0x811c9dc5;
      for (let at = 0; at < sources.length; at++) hash = Math.imul(hash ^ sources.charCodeAt(at), 0x1000193);
      definitions.codes.set(name, hash >>> 0 || 1);
    },
    deleteTarget(target) {
      // A pass that is still open has the next number, and may have used it.
      if (target) add('deletions', { target, context: id, nextPass: nextPass + +unsettled });
    },
    work() {
      if (unsettled || disposed) return;
      unsettled = context.inFrame = true;
      tasks.enter();
      recording.drawing.add(context);
      queueMicrotask(settle);
    },
    drawList: (): DrawList => spareLists.shift() ?? new DrawList(context),
    recycle(list) {
      list.clear();
      if (spareLists.length < SPARE_LISTS) spareLists.push(list);
    },
    pass(pass) {
      context.work();
      if (!pass.draws?.opensWithQuad())
        for (const attachment of pass.attachments) attachment.flags! &= ~OpsFlags.OpaqueQuad;
      context.passCount = passes.push({
        ...pass,
        flags: pass.flags ?? 0,
        reads: pass.reads ?? [],
        context: id,
        number: nextPass,
        drawCount: 0,
        unknownDraws: 0,
        clears: 0,
        dispatches: 0,
        vertices: 0,
      });
      return nextPass++;
    },
    submit(call) {
      if (!context.detailed) return;
      const packet = { number: ++packets, label: recording.name(call), passes: nextPass - unsubmitted };
      tallies[Tally.Submits]++;
      add('submits', { ...packet, context: id, time: performance.now(), nextPass });
      unsubmitted = nextPass;
    },
    mark(kind, name, values) {
      if (!name || !context.detailed || disposed) return;
      const given = Object.entries(values ?? {}).slice(0, MOST_PARAMETERS);
      add('marks', {
        kind,
        name: recording.name(name),
        time: performance.now(),
        parameters: given.map(([key, value]) => [recording.name(key), value]),
      });
    },
    allocated(tally, bytes) {
      const heap = HEAPS[tally - Tally.MemoryTextures];
      if (bytes)
        context.mark(bytes > 0 ? MarkKind.Allocation : MarkKind.Release, heap, {
          size: Math.abs(bytes),
          heap,
        });
    },
    waited: (kind, call, begin) => context.span(kind, recording.name(call), begin),
    span(kind, name, begin) {
      const depth = context.spanDepth;
      if (name && context.detailed && !disposed && depth < DEEPEST_SPAN)
        add('spans', { context: id, name, kind, begin, end: performance.now(), depth });
    },
    phase(name) {
      if (phase) {
        context.spanDepth--;
        context.span(SpanKind.Phase, ...phase);
      }
      phase = name ? [name, performance.now()] : undefined;
      if (phase) context.spanDepth++;
    },
    presentation(change) {
      const changed = { ...stream.presentation, ...change } as StreamFact['presentation'];
      if (JSON.stringify(changed) === JSON.stringify(stream.presentation)) return;
      stream.presentation = { ...changed, time: performance.now() };
      recording.changed();
    },
    timing(pass, method, reading, durationNs = 0, gpuBeginNs = 0) {
      const timing = { context: id, pass, method, reading, durationNs, gpuBeginNs };
      const frame = recent.findLast((each) => each.firstPass <= pass);
      add('timings', timing);
      if (frame && pass < frame.firstPass + frame.passes && addReading(frame, timing)) {
        for (const observer of observers) observer.frame?.(frame, true);
      }
    },
    timerStatus(status) {
      if (JSON.stringify({ ...status, time: stream.timer?.time }) === JSON.stringify(stream.timer)) return;
      stream.timer = { ...status, time: performance.now() };
      recording.changed();
    },
    event: (severity, name, text = '', time = performance.now()) =>
      add('events', { context: id, time, severity, name, text }),

    listen(listener) {
      listeners.add(listener);
      context.listener = (...draw) => listeners.forEach((each) => each(...draw));
      return () => {
        listeners.delete(listener);
        if (!listeners.size) context.listener = undefined;
      };
    },
    hold() {
      let held = 1;
      holds++;
      context.updateDetail();
      return () => {
        holds -= held;
        held = 0;
        context.updateDetail();
      };
    },
    updateDetail() {
      const wanted = holds > 0 || recording.watched;
      if (!context.inFrame && !disposed && wanted !== context.detailed) setDetail(wanted);
    },
    endFrame: guarded(() => {
      settle();
      recording.drawing.delete(context);
      guarded(() => adapter.endFrame())();
      context.inFrame = false;
      context.passCount = 0;
      // A task that made no pass is no frame, and its tallies go to the next.
      if (passes.length || !context.detailed) {
        const frame = present();
        if (recent.push(frame) > Math.max(LEAST_HISTORY, options.history ?? 0)) recent.shift();
        recording.capturer?.frameEnded(context, frame);
        for (const observer of observers) observer.frame?.(frame, false);
      }
      context.updateDetail();
    }),
    dispose: guarded(() => {
      if (disposed) return;
      if (context.inFrame) context.endFrame();
      disposed = true;
      recording.capturer?.removed(context);
      for (const observer of observers) observer.dispose();
      adapter.dispose();
      recording.remove(context);
    }),
  } as OpenContext & { detailed: boolean; inFrame: boolean; passCount: number };

  definitions.streams.push(stream);
  recording.open(context);
  guarded(() => adapter.start(context))();
  setDetail(holds > 0 || recording.watched);
  return context;
}
