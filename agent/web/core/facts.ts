// What the agent reports, as the adapters write it and the wire encodes it. The enums have the
// values of schema/facts.fbs. Times are milliseconds of performance.now(); durations are too,
// unless their names say otherwise. Id 0 always means "none".
import type { DrawList } from './draw-list';

export type NameId = number;
export type TargetId = number;
/** Counts from 1 in each context. */
export type PassNumber = number;

export const enum TargetKind {
  Texture,
  Renderbuffer,
  Screen,
  Buffer,
}
export const enum PassKind {
  Render,
  Blit,
  Resolve,
  Copy,
  Compute,
  Mipmaps,
}
export const enum PassFlags {
  Resumed = 1,
  DrawsShed = 2,
  ReadsUnknown = 4,
}
/** Colour outputs take slots 0 to 15. */
export const enum Slot {
  Depth = 16,
  Stencil,
  DepthStencil,
  Storage,
}
export const enum LoadOp {
  Load = 1,
  Clear,
  Discard,
}
export const enum StoreOp {
  Store = 1,
  Discard,
}
export const enum OpsFlags {
  Overwritten = 1,
  /** An adapter sets it if the first draw is opaque. The core takes it back unless that is a quad. */
  OpaqueQuad = 2,
  Shared = 8,
  Resolved = 16,
}
export const enum DrawKind {
  Draw,
  Clear,
  Dispatch,
}
export const enum Mode {
  Unknown,
  Points,
  Lines,
  LineStrip,
  LineLoop,
  Triangles,
  TriangleStrip,
  TriangleFan,
  Quads,
  Patches,
  Other,
}
export const enum DrawFlags {
  Indexed = 1,
  Instanced = 2,
  Multi = 4,
  Indirect = 8,
  SizeUnknown = 16,
}
export const enum TimerMethod {
  Unavailable,
  Timestamps,
  Elapsed,
  Differenced,
}
export const enum Reading {
  Good,
  Disjoint,
  Impossible,
  Held,
  NoQuery,
  Failed,
}
export const enum Severity {
  Note,
  Warning,
  Error,
}
export const enum LossCause {
  BufferFull,
  SpoolFilling,
}

export const enum SpanKind {
  Work,
  Phase,
  Fence,
  Acquire,
  Finish,
  Readback,
}
export const enum MarkKind {
  Program,
  Allocation,
  Release,
  Compile,
}
export const enum Pacing {
  Unknown,
  Continuous,
  OnDemand,
}
export const enum Sync {
  Unknown,
  Vsync,
}

export const enum Tally {
  Passes,
  Draws,
  Clears,
  Blits,
  Resolves,
  Copies,
  Dispatches,
  Submits,
  IndexedDraws,
  InstancedDraws,
  Instances,
  MultiDraws,
  IndirectDraws,
  UnknownDraws,
  Primitives,
  Vertices,
  ModeUnknown,
  ModePoints,
  ModeLines,
  ModeLineStrip,
  ModeLineLoop,
  ModeTriangles,
  ModeTriangleStrip,
  ModeTriangleFan,
  ModeQuads,
  ModePatches,
  ModeOther,
  // The core counts those above, and adapters those below.
  ProgramSwitches,
  TextureBinds,
  SamplerBinds,
  BufferBinds,
  FramebufferBinds,
  VertexArrayBinds,
  ImageBinds,
  UniformCalls,
  FixedFunctionChanges,
  AttributeSetups,
  BufferUploadBytes,
  TextureUploadBytes,
  Readbacks,
  ReadbackBytes,
  StallingQueries,
  Compiles,
  MidFrameCompiles,
  ResourcesMade,
  ResourcesDeleted,
  // These four are levels in bytes, which last from frame to frame.
  MemoryTextures,
  MemoryBuffers,
  MemoryRenderbuffers,
  MemoryScreen,
  AgentDraws,
  AgentQueries,
  AgentGpuNanoseconds,
  Count,
}

/** Something that passes write or draws read. A new size needs a new target. */
export interface Target {
  kind: TargetKind;
  label?: string;
  /** Such as "RGBA16F". */
  format: string;
  width: number;
  height: number;
  layers?: number;
  levels?: number;
  samples?: number;
  /** An estimate; 0 is unknown. */
  bytes?: number;
  /** For a screen. */
  stream?: number;
  /** The target whose lane it keeps, as after a resize. */
  replaces?: TargetId;
}

export interface Attachment {
  target: TargetId;
  layer: number;
  level: number;
  slot: number;
  /** What a tile GPU moves for it. Each is unknown if absent, and `bytes` then follows from the target. */
  load?: LoadOp;
  store?: StoreOp;
  flags?: number;
  bytes?: number;
}

/** A finished pass, as an adapter hands it over. */
export interface Pass {
  kind: PassKind;
  flags?: number;
  label?: NameId;
  /** The debug groups around all of its work, outermost first. */
  groups?: readonly NameId[];
  attachments: readonly Attachment[];
  /** Besides those of its draws. A blit's source goes here. */
  reads?: readonly TargetId[];
  begin: number;
  end: number;
  draws?: DrawList;
}

/** A pass once its frame has ended and been counted. */
export interface PassFact extends Pass {
  context: number;
  number: PassNumber;
  flags: number;
  /** Each target that it or its draws read, once. */
  reads: readonly TargetId[];
  drawCount: number;
  unknownDraws: number;
  clears: number;
  dispatches: number;
  vertices: number;
}

/** Ends a frame of the stream that has the context's id: in a page, each context is one stream. */
export interface PresentFact {
  context: number;
  number: number;
  frameBegin: number;
  cpuBegin: number;
  /** The browser presents after the task, so the CPU's work and the frame end together. */
  end: number;
  nextPass: PassNumber;
  passes: number;
  /** By `Tally`, with NaN for unknown. Absent from a frame of which only the times were recorded. */
  tallies?: Float64Array;
  captured: boolean;
}

export interface TimingFact {
  context: number;
  pass: PassNumber;
  method: TimerMethod;
  reading: Reading;
  /** Timestamps only: on the GPU's clock, less any origin that the context keeps to. */
  gpuBeginNs: number;
  durationNs: number;
}

export interface TimerStatus {
  method: TimerMethod;
  /** A sentence for the user. */
  reason: string;
  sweep?: number;
  passesLeft?: number;
}

export interface StreamFact {
  /** Its context's too. */
  id: number;
  name: string;
  api: string;
  renderer: string;
  /** Presented so far. */
  frames: number;
  timer?: TimerStatus & { time: number };
  presentation?: Presentation & { time: number };
}

export interface Presentation {
  /** 1 for the GPU, and 2 for the CPU. */
  path?: number;
  reason?: string;
  pacing?: Pacing;
  sync?: Sync;
}

/** It holds the `passes` before `nextPass`. */
export interface SubmitFact {
  context: number;
  number: number;
  label: NameId;
  time: number;
  nextPass: PassNumber;
  passes: number;
}

/** What has happened since the last batch. */
export interface Facts {
  presents: PresentFact[];
  /** In each context's order. */
  passes: PassFact[];
  timings: TimingFact[];
  submits: SubmitFact[];
  spans: { context: number; name: NameId; begin: number; end: number; depth: number; kind: SpanKind }[];
  vsyncs: { stream: number; time: number }[];
  marks: {
    kind: MarkKind;
    name: NameId;
    time: number;
    parameters: [key: NameId, value: number | boolean | string][];
  }[];
  /** NaN is no ceiling, and an unknown amount dropped. */
  budgets: { name: NameId; time: number; unit: number; asked: number; ceiling: number; dropped: number }[];
  counters: { name: NameId; time: number; value: number }[];
  events: { context: number; time: number; severity: Severity; name: string; text: string }[];
  deletions: { target: TargetId; context: number; nextPass: PassNumber }[];
  /** What the recording shed before the wire saw it. */
  losses: { context: number; time: number; draws: number; passes: number; others: number }[];
}

/**
 * What facts refer to. The wire sends each part when a segment first needs it, and again when it
 * differs: a changed target, timer status or property is a new object or value.
 */
export interface Definitions {
  /** By id. An id's text never changes. */
  names: readonly string[];
  /** For a program's name, a 32-bit hash of its shaders. */
  codes: ReadonlyMap<NameId, number>;
  /** A deleted target stays until the batch with its deletion has been taken. */
  targets: ReadonlyMap<TargetId, Target>;
  streams: readonly StreamFact[];
  properties: ReadonlyMap<string, string>;
}
