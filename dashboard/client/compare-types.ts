// The JSON of comparisons and trends. docs/comparing.md has the method, and docs/api.md the routes.
// Times are milliseconds, a `change` is a fraction of the base (0.12 is 12% slower), and null is unknown.
import type { Pass, TimerMethod } from './types';

export type Verdict = 'regression' | 'improvement' | 'no-change' | 'inconclusive';
export type Bounds = [low: number, high: number];

/**
 * GET compare takes these as parameters, with `rules` as JSON text. POST compare takes them as its body.
 * Both give a `Comparison`, need the read role, and change nothing.
 */
export interface CompareRequest {
  /**
   * A recording's id, `latest`, `build:NAME`, `branch:NAME` for its newest build, `baseline`, or
   * `commit:ID[,ID…]` for the first of these commits that has recordings. For `base`, `branch:` leaves out
   * the head's own build. A side that names nothing is a 404 if it is an id, and else inconclusive.
   */
  base: string;
  head: string;
  /** These narrow both sides. */
  app?: string;
  scenario?: string;
  device?: string;
  /** Frame numbers, inclusive, on both sides. */
  from_frame?: number;
  to_frame?: number;
  /** A region that the program named. */
  region?: string;
  /** Frames to leave out at the start. By default the server finds where each run settles. */
  warmup?: number;
  /** These two replace the rules' own. */
  threshold?: number;
  floor_ms?: number;
  rules?: Rules;
  /** Adds `distribution`, which the dashboard draws. */
  detail?: boolean;
}

/** What a rules file says. In `pass`, `scenario` and `device`, * is any text; one not given matches all. */
export interface Rules {
  /** The smallest change that matters: both this fraction, 0.05 by default, and this time, 0.05 ms. */
  threshold?: number;
  floor_ms?: number;
  /** The same for exact counts. Without it they are gated, at 0.05, only where times cannot be. */
  count_threshold?: number;
  /** Of the frames, the most that may be lost: 0.1 by default. */
  max_lost?: number;
  /** The first that matches a pass applies. */
  passes?: {
    pass: string;
    scenario?: string;
    device?: string;
    threshold?: number;
    floor_ms?: number;
    ignore?: boolean;
  }[];
  budgets?: BudgetRule[];
  /** As well as those that the archive holds. */
  renames?: { from: string; to: string }[];
}

/** A ceiling for the head, whatever the base. Without `pass` it is the frame's. */
export interface BudgetRule {
  /** The `id` of a `FrameFigure` or a `Count`. */
  metric: string;
  max: number;
  pass?: string;
  scenario?: string;
  device?: string;
}

export interface Comparison {
  /** A regression anywhere; else inconclusive anywhere; else an improvement anywhere; else no change. */
  verdict: Verdict;
  /** One sentence, such as "bloom is 31% slower". */
  summary: string;
  /** What would settle an inconclusive verdict, as sentences. */
  needs: string[];
  /** The dashboard's path for this comparison, from its root and with both sides resolved. */
  link: string;
  base: Side;
  head: Side;
  threshold: number;
  floor_ms: number;
  /** Of each interval. The correction for the number of passes is in the verdicts. */
  confidence: number;
  /** Those that concern no one case, such as a scenario that only one side has. */
  warnings: Warning[];
  /** Of the cases with both sides: the regressions, and then the rest, each the largest slowdown first. */
  passes: PassChange[];
  /** The worst first. */
  cases: Case[];
}

export interface Side {
  /** As it was given. */
  asked: string;
  build: string | null;
  branch: string | null;
  commit: string | null;
  recordings: string[];
}

export interface Warning {
  kind:
    | 'gpu'
    | 'driver'
    | 'api'
    | 'resolution'
    | 'software'
    | 'timer'
    | 'lost'
    | 'unmatched'
    | 'throttled'
    | 'other';
  text: string;
}

/** One app's scenario on one device. */
export interface Case {
  app: string;
  scenario: string | null;
  device: string | null;
  /** The stream's name. A program with several streams has a case for each. */
  stream: string;
  verdict: Verdict;
  needs: string[];
  warnings: Warning[];
  /** Where the noise between runs was taken from. With `none`, only counts and budgets are gated. */
  noise: 'runs' | 'history' | 'none';
  base: Run[];
  head: Run[];
  /** The regions that both sides have. */
  regions: string[];
  frame: FrameFigure[];
  /** The frame's exact counts and memory. */
  counts: Count[];
  budgets: BudgetResult[];
  /** In the head's order, with removed ones where they were. */
  passes: PassChange[];
}

export interface Run {
  recording: string;
  stream: string;
  /** The frames that were used, the first and last of them, and those left out as warm-up or lost. */
  frames: number;
  first_frame: number | null;
  last_frame: number | null;
  warmup_frames: number;
  lost_frames: number;
  timer: TimerMethod;
  /** Its stored captures, oldest first. */
  captures: string[];
}

/** One time on both sides. */
export interface TimeChange {
  verdict: Verdict;
  /** Why, as a sentence. */
  reason: string;
  /** Whether the verdict counts towards the comparison's. */
  gated: boolean;
  /** Of each run's frames. The median stands in only to name a slowdown that the means leave open. */
  statistic: 'mean' | 'median';
  /** Set if someone accepted this regression, which then does not count. */
  accepted: Acceptance | null;
  base_ms: number | null;
  head_ms: number | null;
  /** For an added or removed pass, both are fractions of the base's frame, on the pass's clock. */
  change: number | null;
  interval: Bounds | null;
  change_ms: number | null;
  interval_ms: Bounds | null;
  /** The fraction that it was held to: its rule's threshold, or the floor if that is more. */
  threshold: number | null;
  /** For an inconclusive one, an estimate of the runs a side that would settle it. */
  runs_needed: number | null;
  base_stats: TimeStats | null;
  head_stats: TimeStats | null;
}

export interface TimeStats {
  /** Each run's own figure, in the order of the case's runs. */
  runs: (number | null)[];
  /** Of the frames of all its runs. */
  p50: number;
  p95: number;
  p99: number;
  /** With `detail`: the percentiles 0, 1, … 100. */
  distribution?: number[];
}

export interface FrameFigure extends TimeChange {
  id: 'frame_ms' | 'cpu_ms' | 'gpu_ms' | 'frame_p95_ms' | 'frame_p99_ms';
  name: string;
}

export interface PassChange extends TimeChange {
  /** The same in every comparison and trend of this app and scenario. */
  key: string;
  name: string;
  /** The base's name for it, if that is another. */
  base_name: string | null;
  status: 'matched' | 'added' | 'removed';
  /** Indexes into `Comparison.cases`, with that case's labels. */
  case: number;
  scenario: string | null;
  device: string | null;
  /** Which time is compared: the CPU's only where neither side has the GPU's. */
  clock: 'gpu' | 'cpu';
  base_shape: PassShape | null;
  head_shape: PassShape | null;
  counts: Count[];
  programs: ProgramChange[];
}

export interface PassShape {
  kind: Pass['kind'];
  target: string | null;
  width: number | null;
  height: number | null;
  /** Above 1 for passes that cannot be told apart, whose times and counts are summed. */
  members: number;
  /** Its members' places in that side's usual frame, from 0. */
  places: number[];
  /** The share of frames that have it. */
  share: number;
  /** One frame that has it, with its first member's id there. */
  sample: { recording: string; stream: string; frame: number; pass: string } | null;
}

export interface Count {
  /** Such as "draws", "vertices", "target_pixels", "upload_bytes" or "memory_bytes". */
  id: string;
  name: string;
  unit: 'count' | 'bytes';
  /** Medians over frames, and then over runs. */
  base: number | null;
  head: number | null;
  /** Worked out from formats and sizes, as memory is. */
  estimate: boolean;
  /** Null unless it is gated. */
  verdict: Verdict | null;
  accepted: Acceptance | null;
}

export interface ProgramChange {
  name: string;
  status: 'edited' | 'added' | 'removed';
}

export interface BudgetResult {
  metric: string;
  /** A pass's name, or null for the frame. */
  pass: string | null;
  unit: 'ms' | 'count' | 'bytes';
  max: number;
  value: number | null;
  /** Unknown makes the comparison inconclusive. */
  state: 'met' | 'exceeded' | 'unknown';
}

/**
 * An intended regression. POST acceptances takes app, build, reason and perhaps pass, scenario and device.
 * GET acceptances?app=&build= lists them, and DELETE acceptances/{id} withdraws one.
 */
export interface Acceptance {
  id: string;
  app: string;
  /** The head's build, or the id of a recording that has none. */
  build: string;
  /** A pass's name or key, or null for all of the build's regressions. Budgets still hold. */
  pass: string | null;
  scenario: string | null;
  device: string | null;
  reason: string;
  by: string;
  /** ISO 8601, UTC. */
  at: string;
}

/** POST renames takes app, from and to. GET renames?app= lists them, and DELETE renames/{id} removes one. */
export interface Rename {
  id: string;
  app: string;
  from: string;
  to: string;
  by: string;
  at: string;
}

/** GET trends/subjects?app=: what there are trends of. */
export interface TrendSubjects {
  /** The one that grew last comes first. `builds` stops counting at 1,000. */
  series: {
    branch: string | null;
    scenario: string | null;
    device: string | null;
    stream: string;
    builds: number;
  }[];
  /** Whether the frame has it, and whether a pass has. A program's counters are "counter:NAME". */
  metrics: { id: string; name: string; unit: TrendUnit; of_frame: boolean; of_pass: boolean }[];
  /** In the order of each scenario's frame. */
  passes: { scenario: string | null; key: string; name: string }[];
  more_series: boolean;
  caught_up: boolean;
}

export type TrendUnit = 'ms' | 'count' | 'bytes';

/**
 * GET trends?app=&metric=&pass=&branch=&scenario=&device=&builds=. `pass` is a key or a name, and makes
 * `metric` the pass's own. `builds` is how many of the newest to give: 200 by default.
 */
export interface Trends {
  metric: string;
  name: string;
  unit: TrendUnit;
  pass: { key: string; name: string } | null;
  /** The one that grew last comes first. With `pass`, only those that have it. */
  series: TrendSeries[];
  /** There are more series than were given: narrow them by branch, scenario or device. */
  more_series: boolean;
  /** False while the server is still reading older recordings, which are then missing here. */
  caught_up: boolean;
}

export interface TrendSeries {
  branch: string | null;
  scenario: string | null;
  device: string | null;
  /** The stream's name. A program with several streams has a series for each. */
  stream: string;
  /** In commit order, oldest first; builds with no commit go by their first recording. */
  points: TrendPoint[];
}

export interface TrendPoint {
  /** A recording with no build is a point of its own, with its id here. */
  build: string;
  commit: string | null;
  /** The commit's time, or else the first recording's. ISO 8601, UTC. */
  at: string;
  value: number | null;
  runs: (number | null)[];
  recordings: string[];
  /** Set on the first build at a new level. `link` is the dashboard's path to the comparison. */
  step: { change: number | null; before: number; after: number; base_build: string; link: string } | null;
  /** Why values before and from here cannot be compared, such as another driver or timer. */
  break: string | null;
}
