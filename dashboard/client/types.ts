// The JSON that the server's /api/v1 routes send. docs/api.md lists the routes.
// Times are milliseconds; those named *_at_ms count from the recording's start. Null is unknown.

import type { Curation } from './archive-types';

/** The body of any response with a status of 400 or more. */
export interface ApiError {
  error: string;
}

/** GET recordings?app=&build=&limit=&offset= (newest first), and GET recordings/{id}. */
export interface Recording extends Curation {
  id: string;
  app: string;
  build: string | null;
  branch: string | null;
  scenario: string | null;
  device: string | null;
  gpu: string | null;
  driver: string | null;
  os: string | null;
  command_line: string[];
  backend: string | null;
  backend_reason: string | null;
  quality: string | null;
  render_scale: number | null;
  /** The program's other properties. */
  properties: Record<string, string>;
  /** ISO 8601, UTC. */
  started: string;
  duration_ms: number;
  /** A disconnected recording has not ended, and its agent may come back. */
  state: 'live' | 'ended' | 'disconnected';
  /** Such as "exited with status 0". */
  ending: string | null;
  detail: 'always' | 'watched';
  /** Passes that belong to no stream's frame. */
  never_presented_passes: number;
  /** Batches that the agent's spool could not hold. Their frames count in `lost_frames`. */
  lost_batches?: number;
  /** The ids of its stored captures, oldest first. */
  captures: string[];
  streams: Stream[];
}

export interface Stream {
  id: string;
  name: string;
  api: string;
  renderer: string | null;
  /** Frames stored. */
  frames: number;
  lost_frames: number;
  /** Those of `frames` that a capture or a live picture slowed. No statistic counts them. */
  captured_frames?: number;
  first_frame: number | null;
  last_frame: number | null;
  begin_at_ms: number | null;
  end_at_ms: number | null;
  /** Frames over their time. */
  average_fps: number | null;
}

export type TimerMethod = 'unavailable' | 'timestamps' | 'elapsed' | 'differenced';

export interface Timer {
  method: TimerMethod;
  /** Why this method, or why there are no times, as a sentence. */
  reason: string | null;
  /** Differenced: how many passes are still to be timed. */
  passes_left: number;
  /** Readings dropped as disjoint or impossible in the last 10 s. */
  discarded: number;
  /** Passes in this frame that went untimed because the program's own query held the timer. */
  held: number;
}

/** One quantity, for this frame and the frames leading up to it. */
export interface Timed {
  /** This frame's raw reading. Null for a pass whose time is differenced. */
  now: number | null;
  /** Of the last 15 readings: see docs/timing.md. */
  typical: number | null;
  /** The mean of `typical` over the smoothing window; with none, `now`, or else `typical` if differenced. */
  smoothed: number | null;
  /** The longest raw reading in the smoothing window, or the last second if that is longer. */
  longest: number | null;
}

export interface Lane {
  /** The same for as long as the lane lives, through resizes. */
  id: string;
  /** The target's label, or else its size and format; " #2" and so on follow a name that repeats. */
  name: string;
  /** `none` is the lane of passes that write no known target. */
  kind: 'texture' | 'renderbuffer' | 'screen' | 'buffer' | 'none';
  format: string | null;
  width: number | null;
  height: number | null;
  layers: number;
  levels: number;
  samples: number;
  /** An estimate from the format and size. */
  bytes: number | null;
  /** Time since a pass last wrote or read it; 0 if this frame does. The lane goes after 5 s. */
  idle_ms: number;
}

export interface PassTarget {
  lane: string;
  /** "color0".."color15", "depth", "stencil", "depth-stencil" or "storage". */
  slot: string;
  level: number;
  layer: number;
}

/** A pass's draws, clears and dispatches in order, as columns of equal length. */
export interface Draws {
  /** Index into DRAW_KINDS. */
  kind: number[];
  /** Index into MODES. */
  mode: number[];
  /** DRAW_FLAGS bits. */
  flags: number[];
  /** Indexes into Frame.names, whose first entry is the empty text. */
  label: number[];
  program: number[];
  /** Of one instance. Null when the size is unknown. */
  vertices: (number | null)[];
  instances: number[];
  /** Index into Frame.read_sets, whose first entry is the empty set. */
  reads: number[];
}

export const DRAW_KINDS = ['draw', 'clear', 'dispatch'] as const;
export const MODES = [
  'unknown',
  'points',
  'lines',
  'line strip',
  'line loop',
  'triangles',
  'triangle strip',
  'triangle fan',
  'quads',
  'patches',
  'other',
] as const;
export const DRAW_FLAGS = { indexed: 1, instanced: 2, multi: 4, indirect: 8 } as const;

export interface TrafficMark {
  /** "load-under-quad" is only a hint: the first draw is an opaque quad, which may not cover the target. */
  kind: 'unread-store' | 'overwritten-load' | 'load-under-quad';
  /** What is wrong, and what to change. */
  text: string;
}

/** What a tile GPU would move for one of a pass's attachments. */
export interface Attachment {
  target: string;
  slot: string;
  level: number;
  layer: number;
  /** The pass resolves another attachment into it. */
  resolved: boolean;
  /** "discard" is an invalidate, or "don't care". Null is unknown. */
  load: 'load' | 'clear' | 'discard' | null;
  store: 'store' | 'discard' | 'none' | null;
  /** Estimates from the format and size, before any compression. */
  load_bytes: number | null;
  store_bytes: number | null;
  marks: TrafficMark[];
}

export interface Pass {
  /** Names the same pass from frame to frame, and is unique within one. */
  id: string;
  name: string;
  /** Mipmaps are timed work, and do not count as a pass. */
  kind: 'render' | 'blit' | 'resolve' | 'copy' | 'compute' | 'mipmaps';
  /** Debug groups around it, outermost first. */
  groups: string[];
  /** Never empty. */
  targets: PassTarget[];
  /** Absent if no load or store of it is known. */
  attachments?: Attachment[];
  /** Of its first target, at the level written. */
  width: number | null;
  height: number | null;
  /** The names of all it read, targets or not. A repeated name is given once, as "NAME ×7". */
  reads: string[];
  reads_unknown: boolean;
  /** Done by a context that does not present, for this stream and perhaps others. */
  shared: boolean;
  draw_count: number;
  unknown_draws: number;
  clears: number;
  dispatches: number;
  /** Vertices times instances over the draws of known size; null if no draw's size is known. */
  vertices: number | null;
  /** Null when they were shed. */
  draws: Draws | null;
  gpu_ms: Timed;
  cpu_ms: Timed;
  /** Where it began, from the start of the frame's first pass on the GPU. Timestamps only. */
  gpu_offset_ms: number | null;
  /** Where it began, from the start of the frame's CPU work: this frame's, and smoothed. */
  cpu_offset_ms: { now: number; smoothed: number };
  /** A differenced time from before the passes last changed or a re-time began. */
  stale: boolean;
  /** Why this frame has no GPU reading for it, if that is known. */
  untimed: 'disjoint' | 'impossible' | 'held' | 'no-query' | 'failed' | 'below-noise' | null;
}

/** A write that a pass reads. */
export interface Edge {
  lane: string;
  /** Index into Frame.passes of the writer. Null if it wrote in an earlier frame and is not in this one. */
  from: number | null;
  to: number;
  earlier_frame: boolean;
}

export interface Span {
  name: string;
  context: string;
  depth: number;
  /** From the start of the frame's CPU work. */
  offset_ms: number;
  duration_ms: number;
}

export interface RecordedEvent {
  at_ms: number;
  severity: 'note' | 'warning' | 'error';
  name: string;
  text: string;
}

/**
 * GET recordings/{id}/streams/{stream}/frames/{number or "latest"}?smooth=SECONDS (0 to 10, default 3).
 * A frame that was lost or never existed is a 404 that says which.
 */
export interface Frame {
  number: number;
  /** The stored frames on either side, across any gap. */
  previous: number | null;
  next: number | null;
  /** A capture or a live picture slowed it. Its `now` readings are real, and all other times leave them out. */
  captured: boolean;
  /** It spans a suspend, a resume, a rotation or the loss of its surface, and is left out in the same way. */
  interrupted: boolean;
  begin_at_ms: number;
  frame_ms: Timed;
  cpu_ms: Timed;
  gpu_ms: Timed;
  /** Time inside the present call. */
  present_ms: number;
  totals: {
    passes: number | null;
    draws: number | null;
    unknown_draws: number | null;
    vertices: number | null;
    primitives: number | null;
    clears: number | null;
  };
  /** What is missing from this frame and why, as a sentence; null when it is whole. */
  missing: string | null;
  timer: Timer;
  /** In a stable order, the screen last. */
  lanes: Lane[];
  passes: Pass[];
  edges: Edge[];
  names: string[];
  /** Sets of sampled textures, as indexes into `names`. */
  read_sets: number[][];
  spans: Span[];
  events: RecordedEvent[];
}

export interface Metric {
  id: string;
  label: string;
  /** What it counts, in a sentence. */
  meaning: string;
  unit: 'ms' | 'count' | 'bytes' | 'number';
  /** The mean per frame over the last quarter second; for memory and counters, the latest value. */
  value: number | null;
  /** Of single frames in the last 10 s. */
  min: number | null;
  max: number | null;
  estimate: boolean;
  /** What is wrong, as a sentence, if this has been trouble in the last 2 s; given a frame, in that frame. */
  trouble: string | null;
}

/**
 * GET recordings/{id}/streams/{stream}/metrics?frame=NUMBER, the latest by default. Given a frame,
 * values are that frame's own. A rare metric is left out until the stream has had it.
 */
export interface Metrics {
  frame: number;
  /** frame, draws, modes, geometry, state, traffic, memory, counters, agent. */
  groups: { id: string; label: string; metrics: Metric[] }[];
}

export interface PlotSeries {
  min: (number | null)[];
  mean: (number | null)[];
  max: (number | null)[];
  /** The frame that had `max`. */
  max_frame: (number | null)[];
}

export interface Gap {
  begin_at_ms: number;
  end_at_ms: number;
  first_frame: number;
  frames: number;
  reason: string;
}

/** One of the device's sensors, with an entry for each of the plot's buckets. Null is unknown. */
export interface SensorSeries {
  kind:
    | 'thermal_state'
    | 'temperature'
    | 'cpu_clock'
    | 'gpu_clock'
    | 'cpu_limit'
    | 'gpu_limit'
    | 'battery'
    | 'power'
    | 'charging';
  /** Such as "CPU clock 2". */
  label: string;
  /** Empty for the thermal state, from 0 to 6, and for charging, 0 or 1. */
  unit: string;
  min: (number | null)[];
  max: (number | null)[];
  /** Whether the reading means that the system held the device back. */
  throttled: (boolean | null)[];
}

/** The frames of one bucket that were slowed, or interrupted: from the first's beginning to the last's end. */
export interface CapturedFrames {
  begin_at_ms: number;
  end_at_ms: number;
  first_frame: number;
  frames: number;
}

/**
 * GET recordings/{id}/streams/{stream}/plot?from=MS&to=MS&buckets=N (at most 4096), the whole stream by
 * default. A frame falls in the bucket where it ends. Only buckets that hold frames are sent.
 */
export interface Plot {
  from_at_ms: number;
  to_at_ms: number;
  /** When each bucket's last frame ended. */
  at_ms: number[];
  frames: number[];
  frame_ms: PlotSeries;
  cpu_ms: PlotSeries;
  gpu_ms: PlotSeries;
  gaps: Gap[];
  /** These are in none of the lists above. */
  captured: CapturedFrames[];
  /** Nor are these, which span a suspend, a resume, a rotation or the loss of their surface. */
  interrupted: CapturedFrames[];
  sensors: SensorSeries[];
  /** At most 200, the most severe first. */
  events: RecordedEvent[];
}

/** Percentiles are nearest-rank. */
export interface Distribution {
  /** How many frames had a reading. */
  count: number;
  mean: number | null;
  min: number | null;
  p50: number | null;
  p95: number | null;
  p99: number | null;
  max: number | null;
}

/** GET recordings/{id}/streams/{stream}/statistics?from=MS&to=MS, over the frames that end in the range. */
export interface Statistics {
  frames: number;
  lost_frames: number;
  /** Those of `frames` that the figures below leave out. */
  captured_frames?: number;
  interrupted_frames: number;
  first_frame: number | null;
  last_frame: number | null;
  slowest_frame: number | null;
  /** Frames over their time. */
  average_fps: number | null;
  frame_ms: Distribution;
  cpu_ms: Distribution;
  gpu_ms: Distribution;
}

/**
 * From the WebSocket recordings/{id}/streams/{stream}/live?smooth=SECONDS. While it is open the
 * recording counts as watched. The viewer sends the text "next" each time it has taken a frame, and
 * gets no further frame until then, so a slow viewer skips frames and never falls behind.
 */
export type LiveMessage =
  /** At once, then on a change, at most once a second unless the state changed. */
  | { type: 'recording'; recording: Recording }
  /** The newest frame whose GPU readings are in, at most 30 times a second. It is a captured one only if no other came for a second. */
  | { type: 'frame'; frame: Frame; skipped: Skipped }
  /** Four times a second. */
  | { type: 'metrics'; metrics: Metrics };

/** The frames since the last message that were not sent, so that a spike among them still shows. */
export interface Skipped {
  frames: number;
  longest_gpu: { frame: number; ms: number } | null;
  longest_cpu: { frame: number; ms: number } | null;
}
