// The JSON of the timeline's routes, under recordings/{recording}/timeline. docs/api.md lists them.
// Times are milliseconds from the start of the recording in the path, exact to the nanosecond.

export interface TimelinePeriod {
  begin: number;
  end: number;
}

/** How well a time is known. */
export type Basis = 'measured' | 'estimated' | 'unknown';

export type EventKind = 'program' | 'allocation' | 'release' | 'compile' | 'upload' | 'readback';
export type WaitKind = 'fence' | 'acquire' | 'finish' | 'readback';

/**
 * `merged` stands for several things, each narrower than `resolution_ms`. `share` is a period of which
 * counters give only the proportions. Either can be in any row; each row names its other kinds.
 */
export type BoxKind =
  | 'merged'
  | 'share'
  | 'frame'
  | 'missed'
  | 'packet'
  | 'present'
  | 'span'
  | 'phase'
  | WaitKind
  | 'running'
  | 'ready'
  | 'sleeping'
  | 'idle'
  | 'other'
  | 'event';

/** One thing in a row. It may have no length, and may reach past the range that was asked for. */
export interface Box extends TimelinePeriod {
  kind: BoxKind;
  /** Cut to 120 bytes. A merged box has one if all its parts do. */
  name?: string;
  /** Merged: how many it stands for. */
  count?: number;
  /** Merged and share: how much of it they cover, from 0 to 1. For a thread's states, how much it ran. */
  fill?: number;
  /** Merged and share, for a thread's states: how much it waited for a core. It slept for the rest. */
  ready?: number;
  /** A packet's id, for `PacketDetails`. Its steps in every queue have the same one. */
  packet?: string;
  /** Of a packet's time on the GPU. Absent is measured. A merged box has the worst of its parts'. */
  basis?: Basis;
  /** In a context's queue: the GPU has not begun it yet. */
  queued?: boolean;
  /** An index into `processes`, in the rows that processes share. */
  process?: number;
  /** A frame's number. */
  frame?: number;
  /** A capture or a live picture slowed this frame. */
  captured?: boolean;
  /** This frame spans a suspend, a resume, a rotation or the loss of its surface. */
  interrupted?: boolean;
  /** Where a thread ran, or last ran. */
  core?: number;
  /** Running: it stopped because it was preempted, not to wait. Ready: it began so, not by waking. */
  preempted?: boolean;
  /** In a core's row, an id among its process's `threads`. */
  thread?: string;
  event?: EventKind;
  severity?: 'note' | 'warning' | 'error';
}

/** In order of their beginnings. They do not overlap, but for events. */
export type BoxRow = Box[];

export interface TimelineQueue {
  id: string;
  name: string;
  /**
   * `packet` and `present`. Level 0 is the bottom, and has the oldest. When that one leaves, the rest
   * step down, so a packet is a box in each level that it passes through. At most 16 levels.
   */
  levels: BoxRow[];
}

export interface TimelineContext extends TimelineQueue {
  /** The id of the GPU queue that runs its packets. */
  gpu_queue: string;
}

export interface TimelineVsync {
  basis: 'reported' | 'estimated';
  /** Where the lines come from, as a sentence. */
  reason: string;
  period_ms: number;
  /** Empty when they would be less than 4 pixels apart. */
  lines: number[];
  /** `missed`: refresh intervals that showed no new frame although one was being made. */
  missed: BoxRow;
}

export interface TimelineStream {
  id: string;
  name: string;
  /** `frame`. The idle time between on-demand frames is in none. */
  frames: BoxRow;
  /** Null where nothing suggests a display's rhythm. */
  vsync: TimelineVsync | null;
}

export interface TimelineThread {
  id: string;
  /** Its name, else its entry function, else "Thread" and its number. */
  name: string;
  entry: string | null;
  /** The system's number. Null where a context stands for a thread that the agent did not identify. */
  number: number | null;
  /** In the range it ran for less than 1% of the time, and has no span, phase, call or event. */
  idle: boolean;
  /** In the range. */
  running_ms: number | null;
  ready_ms: number | null;
  /** `phase`. */
  phases: BoxRow;
  /** By depth, outermost first: `span`, a `WaitKind`, and the calls of a `packet` or `present`. At most 32. */
  spans: BoxRow[];
  /** `running`, `ready` and `sleeping`, or `share` from counters. With no box, the state is unknown. */
  states: BoxRow;
  /** `event`. */
  events: BoxRow;
}

export interface TimelineProcess {
  recording: string;
  app: string;
  process_id: number | null;
  live: boolean;
  /** Add it to a time in that recording's own answers to put it on this answer's clock. */
  offset_ms: number;
  /** `approximate` is by wall clocks, which can be off by milliseconds or more. */
  clock: 'same' | 'approximate';
  /** From its start to its latest data. */
  extent: TimelinePeriod;
  /** Counters are coarser than switches. */
  scheduler: 'switches' | 'counters' | 'none';
  scheduler_reason: string | null;
  /** What the agent said of stack sampling. */
  sampling: string | null;
  /** Whether it has stack samples in or near the range. */
  sampled: boolean;
  streams: TimelineStream[];
  /** The CPU-side queues. A packet is there from its submit until it finishes. */
  contexts: TimelineContext[];
  /** Those that present or submit come first. At most 256, the busiest. */
  threads: TimelineThread[];
  threads_left_out: number;
  /** Lost batches: nothing is known there. */
  gaps: TimelinePeriod[];
  /** Passes, spans, marks and thread states were shed, switched off or have expired. */
  without_detail: TimelinePeriod[];
  /** Not read for this answer, so only frames are given there. */
  unread: TimelinePeriod[];
}

export interface TimelineCore {
  core: number;
  /** `running`, or `share` from counters: the recorded threads, with `process` and `thread`. */
  running: BoxRow;
  /** `idle`, or `share` from the system's counters. Null if unknown. */
  idle: BoxRow | null;
  /** `other` or `share`: processes that are not shown. Null if unknown. */
  other: BoxRow | null;
}

/** GET timeline?from=&to=&width=. The range is the whole recording by default; `width` is in pixels. */
export interface Timeline {
  from: number;
  to: number;
  /** What is narrower may be merged. It is a pixel or less, unless that would make too many boxes. */
  resolution_ms: number;
  /** False while a long range is being read. Ask again at once: each answer has less `unread`. */
  complete: boolean;
  /** Sentences for the user, on what this answer lacks and why. */
  notes: string[];
  /** The recording in the path, then up to 7 of its device that overlap it, oldest first. */
  processes: TimelineProcess[];
  /** What the GPU ran, for all processes. Boxes have `process`. */
  gpu_queues: TimelineQueue[];
  cores: TimelineCore[];
  /**
   * `share`: how much of all those cores together went to processes that are not shown, from the system's
   * counters. Null if unknown, and where each core's `other` is exact.
   */
  other: BoxRow | null;
}

export interface PacketPass {
  name: string | null;
  gpu_ms: number | null;
  /** Null unless timestamps placed it. */
  ran: TimelinePeriod | null;
}

export interface PacketLink {
  /** Null, with the rest but `through`, if that packet is not among those stored nearby. */
  packet: string | null;
  name: string | null;
  context: string | null;
  /** What joins them, such as a semaphore. */
  through: string | null;
  submitted_at: number | null;
  finished_at: number | null;
}

/** GET timeline/packets/{packet}, of the recording that the packet's process names. */
export interface PacketDetails {
  id: string;
  kind: 'packet' | 'present';
  name: string;
  /** Ids in the timeline, and their names. */
  context: string;
  context_name: string;
  gpu_queue: string;
  gpu_queue_name: string;
  thread: string;
  thread_name: string;
  /** The frame that it is part of; both are null if it was never presented. */
  stream: string | null;
  frame: number | null;
  /** The call that submitted it. */
  call: TimelinePeriod;
  /** On the GPU. With OpenGL it can begin before `call`. Null if `basis` is unknown. */
  ran: TimelinePeriod | null;
  basis: Basis;
  /** How `ran` was found, or why it was not, as a sentence. */
  basis_reason: string;
  /** When the CPU learnt that it had finished. */
  seen_at: number | null;
  /** When the display first showed its frame, if the platform said. */
  shown_at: number | null;
  /** From the call's beginning to its start on the GPU, and to its finish. */
  queued_ms: number | null;
  latency_ms: number | null;
  /** The time that the GPU spent on it, which leaves out idling between its passes. */
  gpu_ms: number | null;
  /** How many of its context's packets had not finished when it was submitted. */
  ahead: number;
  /** At most 1,000. */
  passes: PacketPass[];
  /** The packets that had to finish first, and those that waited for this one. */
  waits: PacketLink[];
  waited_by: PacketLink[];
  /** Threads' waits that were in progress when it finished. */
  blocked: (TimelinePeriod & { kind: WaitKind; name: string | null; thread: string; thread_name: string })[];
}

export interface EventParameter {
  key: string;
  type: 'integer' | 'real' | 'flag' | 'text' | 'bytes';
  /** Null for a real that is not finite. */
  value: number | boolean | string | null;
}

export interface TimelineEvent extends TimelinePeriod {
  /** For `after` and `before`. */
  id: string;
  kind: EventKind;
  name: string;
  /** Only what `framescope_event` reported has one. Its text is the parameter "text". */
  severity: 'note' | 'warning' | 'error' | null;
  thread: string;
  thread_name: string;
  parameters: EventParameter[];
}

/**
 * GET timeline/events?q=&from=&to=&width=&limit=&after=&before=, for one recording.
 *
 * Every term of `q` must hold, in any case: a word or "a phrase" in the name, kind or a text;
 * `kind:allocation`, `name:`, `thread:` or `severity:`; or a parameter, as in `heap:1`, `size>1MB` and
 * `duration>=2ms`, with one of `: = != < <= > >=`. A minus before a term turns it round. An empty `q`
 * matches every event, and a bad one gets a 400 that says why.
 *
 * `after` or `before` is an event's id or a time, and asks for `found`.
 */
export interface EventSearch {
  /** False while a long recording is being searched. Ask again at once; until then, figures are of part of it. */
  complete: boolean;
  /** How much of the recording has been searched, from 0 to 1. */
  progress: number;
  /** In the whole recording. */
  count: number;
  /** The matches in the range, by thread: `event`, or merged. */
  in_view: { thread: string; boxes: BoxRow }[];
  /** The first `limit` matches in the range: 100 by default, and at most 1,000. */
  events: TimelineEvent[];
  /** The next or previous match, going round at the ends. `place` counts from 1, up to `count`. */
  found: { event: TimelineEvent; place: number; wrapped: boolean } | null;
}
