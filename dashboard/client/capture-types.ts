// The JSON of the capture routes. `Capture` and what it holds follow schema/capture.fbs, which
// describes each field. Every list and number is present; an absent text or table is left out.

/** A place in one of `CaptureFrame`'s lists, counted from 1. 0 is none. */
export type Ref = number;

export type Component =
  | 'Unorm8'
  | 'Snorm8'
  | 'Uint8'
  | 'Sint8'
  | 'Unorm16'
  | 'Snorm16'
  | 'Uint16'
  | 'Sint16'
  | 'Uint32'
  | 'Sint32'
  | 'Float16'
  | 'Float32'
  | 'Float64'
  | 'Unorm32'
  | 'Snorm32'
  | 'Fixed32'
  | 'Bool32'
  | 'Unorm1010102'
  | 'Snorm1010102'
  | 'Uint1010102'
  | 'Sint1010102'
  | 'Float111110';

export type Aspect = 'Color' | 'Depth' | 'Stencil';

/** GET captures/{id}/blobs/{ref} gives its bytes. It has no hash if the budget left them out. */
export interface CaptureBlob {
  hash?: string;
  size: number;
}

/** How texels are laid out: no padding, channels in the order R, G, B, A. */
export interface PictureLayout {
  component: Component;
  channels: number;
  width: number;
  height: number;
  bottom_up: boolean;
}

/**
 * GET captures/{id}/pictures/{ref}?side=N gives its texels, with their `PictureLayout` as JSON in the
 * Framescope-Picture header. With `side`, it is reduced by nearest texel until neither side is longer.
 */
export interface Picture extends PictureLayout {
  blob: Ref;
  reduced: boolean;
}

export interface CaptureTarget {
  id: number;
  kind: 'Texture' | 'Renderbuffer' | 'Screen' | 'Buffer';
  label?: string;
  format?: string;
  width: number;
  height: number;
  layers: number;
  levels: number;
  samples: number;
}

export interface Plane {
  level: number;
  layer: number;
  aspect: Aspect;
  picture: Ref;
  original: Ref;
}

export interface Texture {
  /** A `CaptureTarget`'s id, as are all fields named `target`, `source` and `reads`. */
  target: number;
  label?: string;
  format?: string;
  shape: 'Flat' | 'Array' | 'Cube' | 'CubeArray' | 'Volume' | 'Line' | 'LineArray' | 'Buffer';
  width: number;
  height: number;
  layers: number;
  levels: number;
  samples: number;
  planes: Plane[];
  missing?: string;
}

export interface CaptureBuffer {
  label?: string;
  size: number;
  offset: number;
  blob: Ref;
}

export interface StateGroup {
  name?: string;
  unused: boolean;
  entries: { name?: string; value?: string }[];
}

export interface Shader {
  stage?: string;
  language?: string;
  blob: Ref;
}

export interface Program {
  name?: string;
  shaders: Shader[];
}

export interface Field {
  name?: string;
  type?: string;
  component: Component;
  rows: number;
  columns: number;
  count: number;
  offset: number;
  array_stride: number;
  matrix_stride: number;
  row_major: boolean;
}

export interface Layout {
  name?: string;
  fields: Field[];
  storage: boolean;
}

export interface Block {
  layout: Ref;
  binding: number;
  buffer: Ref;
  offset: number;
  size: number;
}

export interface Input {
  name?: string;
  binding: number;
  texture: Ref;
  sampler: Ref;
}

export interface Attribute {
  name?: string;
  location: number;
  buffer: Ref;
  offset: number;
  stride: number;
  component: Component;
  components: number;
  divisor: number;
  integer: boolean;
  bgra: boolean;
  constant?: string;
}

export interface Geometry {
  attributes: Attribute[];
  index_buffer: Ref;
  index_bytes: number;
  restart_index: number;
  missing?: string;
}

export interface VertexRange {
  first: number;
  count: number;
  base_vertex: number;
  instances: number;
  base_instance: number;
}

export interface Rectangle {
  x0: number;
  y0: number;
  x1: number;
  y1: number;
}

export interface Transfer {
  source: number;
  color: boolean;
  depth: boolean;
  stencil: boolean;
  from?: Rectangle;
  to?: Rectangle;
  filter?: string;
}

export type Mode =
  | 'Unknown'
  | 'Points'
  | 'Lines'
  | 'LineStrip'
  | 'LineLoop'
  | 'Triangles'
  | 'TriangleStrip'
  | 'TriangleFan'
  | 'Quads'
  | 'Patches'
  | 'Other';

export interface CaptureDraw {
  kind: 'Draw' | 'Clear' | 'Dispatch' | 'Transfer' | 'Mipmaps';
  mode: Mode;
  label?: string;
  program_name?: string;
  /** -1 if unknown. */
  vertices: number;
  instances: number;
  indexed: boolean;
  call?: string;
  calls_before: string[];
  calls_left_out: number;
  program: Ref;
  state: Ref[];
  blocks: Block[];
  inputs: Input[];
  geometry: Ref;
  ranges: VertexRange[];
  indirect: Ref;
  indirect_offset: number;
  transfer?: Transfer;
  /** By the place of the output in its pass. Short, or 0, where there is none. */
  pictures: Ref[];
}

export interface Output {
  target: number;
  slot: number;
  aspect: Aspect;
  level: number;
  layer: number;
  before: Ref;
  after: Ref;
  cleared_to?: string;
}

export interface CapturePass {
  kind: 'Render' | 'Blit' | 'Resolve' | 'Copy' | 'Compute' | 'Mipmaps';
  label?: string;
  key?: string;
  groups: string[];
  resumed: boolean;
  outputs: Output[];
  reads: number[];
  reads_unknown: boolean;
  draw_count: number;
}

export interface CaptureFrame {
  blobs: CaptureBlob[];
  pictures: Picture[];
  targets: CaptureTarget[];
  textures: Texture[];
  buffers: CaptureBuffer[];
  state_groups: StateGroup[];
  programs: Program[];
  layouts: Layout[];
  geometries: Geometry[];
  passes: CapturePass[];
  draws: CaptureDraw[];
  calls_after: string[];
  device: Ref[];
}

/** Nanoseconds; -1 is unknown. */
export interface PassHistory {
  name?: string;
  gpu_ns: number;
  cpu_ns: number;
  cpu_offset_ns: number;
}

export interface Capture {
  version: number;
  id: string;
  recording?: string;
  app?: string;
  build?: string;
  branch?: string;
  scenario?: string;
  device?: string;
  gpu?: string;
  driver?: string;
  stream: number;
  api?: string;
  frame_number: number;
  taken?: string;
  pause_ns: number;
  usual_ns: number;
  budget_bytes: number;
  notes: string[];
  history: PassHistory[];
  frame: CaptureFrame;
}

/** Something wrong with a draw's vertices. Each kind is given once for an attribute, at its first place. */
export interface Finding {
  kind: 'nan' | 'index-past-buffer' | 'read-past-end' | 'overlap' | 'constant' | 'degenerate';
  /** The last two kinds are hints; the others are faults. */
  fault: boolean;
  /** A sentence. */
  text: string;
  /** An index into the geometry's attributes. */
  attribute: number | null;
  /** An index into the draw's ranges, and the place in that range's run of vertices or indices, from 0. */
  range: number | null;
  element: number | null;
  instance: number | null;
  /** How many places have it. */
  count: number;
}

export interface PassReading {
  name: string;
  /** An index into `frame.draws`. */
  first_draw: number;
  /** `writer` indexes `frame.passes`: the last before this one to write the target or, with `earlier_frame`, the frame's last. */
  reads: { target: number; writer: number | null; earlier_frame: boolean }[];
  /** Nothing that it writes is read or presented, in this frame or, by the same passes, the next. */
  unread: boolean;
}

/** What the server works out from a capture, each time it is opened. Lists follow `frame`'s. */
export interface CaptureReading {
  target_names: string[];
  passes: PassReading[];
  /** Its label, else its program, then its number in its pass: such as "rock #3" or "clear #1". */
  draw_names: string[];
  /** Null if its vertices were not checked, as when they were not kept. Otherwise an index into `findings`. */
  draw_findings: (number | null)[];
  /** The first is the empty list. */
  findings: Finding[][];
  /** Null if unknown. */
  draw_primitives: (number | null)[];
}

/** GET captures/{id}/document. */
export interface CaptureDocument {
  capture: Capture;
  reading: CaptureReading;
}

/** GET captures/{id}/passes/{index}/outputs/{index}/changes. Both count from 0. */
export interface PassChanges {
  /** The share of texels, from 0 to 1, that the pass's draws changed, leaving out its clears. Null without pictures. */
  covered: number | null;
  /** Each pictured step against the picture before. `draw` and `since` index `frame.draws`: `since` is the first step that the change can be due to. */
  steps: { draw: number; since: number; changed: number }[];
  /** The `draw` of the step, other than a clear, that changed the most texels. */
  most: number | null;
  /** Some pictures are reduced or missing. */
  approximate: boolean;
}

/** A texel's channels, with norms as fractions. What is not finite is "NaN", "Infinity" or "-Infinity". */
export type TexelValue = (number | string)[];

/** GET captures/{id}/passes/{index}/outputs/{index}/history?x=&y=, from the top left of the full-size picture. */
export interface TexelHistory {
  /** Every pass, in the whole frame, that writes this level and layer of the target. */
  passes: {
    pass: number;
    output: number;
    before: TexelValue | null;
    after: TexelValue | null;
    /** The steps that changed it. `since` is as in `PassChanges`. */
    changes: { draw: number; since: number; value: TexelValue; approximate: boolean }[];
    approximate: boolean;
  }[];
}

export const WHENS = ['next', 'work', 'input', 'slow'] as const;
export type When = (typeof WHENS)[number];

/**
 * GET captures/{id}; GET captures?recording=&limit=&offset= (newest first; with `recording`, also those
 * that are not stored); and the answer to these:
 * - POST recordings/{id}/captures?when=&stream=&over=MS&within=MS&budget=BYTES&time=MS
 * - POST captures/{id}/cancel
 * - POST captures, whose body is a capture file. GET captures/{id}/file gives one.
 */
export interface CaptureSummary {
  id: string;
  /** An imported capture's recording may not be in this archive. */
  recording: string | null;
  app: string | null;
  build: string | null;
  device: string | null;
  stream: string | null;
  frame: number | null;
  /** Null if it was imported. */
  when: When | 'numbered' | null;
  state: 'waiting' | 'capturing' | 'sending' | 'stored' | 'expired' | 'cancelled' | 'failed';
  /** Why it expired or failed, or what it is held up by, as a sentence. */
  reason: string | null;
  /** Waiting: ms of its time. Capturing: steps. Sending: uncompressed bytes that the server lacked. */
  progress: { done: number; total: number | null } | null;
  /** ISO 8601, UTC: when it was taken or, until then, asked for. */
  taken: string | null;
  passes: number | null;
  draws: number | null;
  pictured_draws: number | null;
  /** Uncompressed, counting each blob once. */
  bytes: number | null;
  pause_ms: number | null;
  usual_ms: number | null;
  notes: string[];
  pinned: boolean;
  /** When it went to the trash. ISO 8601, UTC. */
  trashed: string | null;
}

/** GET recordings/{id}/capture-settings. */
export interface CaptureSettings {
  /** Why it cannot be captured now, as a sentence; null if it can. */
  unavailable: string | null;
  /** The last budget asked for on this device, or else the default. */
  budget_bytes: number;
  most_bytes: number;
}

/*
 * GET recordings/{id}/streams/{stream}/lanes/{lane}/picture?level=&layer=&aspect=color|depth|stencil&side=N
 * waits for the program's next frame, and gives the lane's target as captures/{id}/pictures/{ref} does. A 409
 * says why there is none, and a 504 that the program drew no frame within 5 s.
 */
