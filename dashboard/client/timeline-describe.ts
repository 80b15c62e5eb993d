// The words and figures for what the timeline shows, shared by its canvas, tooltip and details.
import { INTERRUPTION } from './describe';
import { formatBytes, formatClock, formatCount, formatPercent, plural, UNKNOWN } from './format';
import type { Box, BoxKind, EventKind, EventParameter, TimelineVsync } from './timeline-types';

const threeDigits = new Intl.NumberFormat('en-US', {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
}).format;

/** A length of time to three digits, in whichever unit suits it, from nanoseconds to hours. */
export function formatSpan(ms: number | null): string {
  if (ms === null) return UNKNOWN;
  const size = Math.abs(ms);
  if (size < 0.5e-6) return '0 ns';
  if (size < 0.9995e-3) return `${Math.round(ms * 1e6)} ns`;
  if (size < 0.9995) return `${threeDigits(ms * 1000)} µs`;
  if (size < 999.5) return `${threeDigits(ms)} ms`;
  if (size < 99_950) return `${threeDigits(ms / 1000)} s`;
  return size < 6e6 ? `${threeDigits(ms / 60_000)} min` : `${threeDigits(ms / 3.6e6)} h`;
}

/** A time from the recording's start, to the microsecond. */
export const formatInstant = (ms: number): string => (ms < 0 ? '−' : '') + formatClock(Math.abs(ms), 6);

export function formatParameter({ type, value }: EventParameter): string {
  if (value === null) return UNKNOWN;
  return type === 'bytes' ? formatBytes(Number(value)) : String(value);
}

export const EVENT_NAMES: Record<EventKind, string> = {
  allocation: 'Allocation',
  release: 'Release',
  compile: 'Compile',
  upload: 'Upload',
  readback: 'Readback',
  program: 'Program event',
};

export const BOX_NAMES: Record<BoxKind, string> = {
  merged: 'Merged',
  share: 'From counters',
  frame: 'Frame',
  missed: 'Missed vsync',
  packet: 'Packet',
  present: 'Present',
  span: 'Span',
  phase: 'Phase',
  fence: 'Fence wait',
  acquire: 'Acquire wait',
  finish: 'Finish wait',
  readback: 'Readback wait',
  running: 'Running',
  ready: 'Waiting for a core',
  sleeping: 'Sleeping',
  idle: 'Idle',
  other: 'Other processes',
  event: 'Event',
};

/** What a lane holds, which decides what its merged boxes and shares mean. */
export type Role =
  | 'frames'
  | 'vsync'
  | 'gpu'
  | 'context'
  | 'states'
  | 'phases'
  | 'spans'
  | 'events'
  | 'running'
  | 'idle'
  | 'other';

const PARTS: Record<Role, string> = {
  frames: 'frame',
  vsync: 'missed vsync',
  gpu: 'packet',
  context: 'packet',
  states: 'change',
  phases: 'phase',
  spans: 'span',
  events: 'event',
  running: 'run',
  idle: 'idle period',
  other: 'run',
};

export function titleOfBox(box: Box, role: Role): string {
  if (box.kind === 'frame') return `Frame ${box.frame}`;
  if (box.kind !== 'merged' && box.kind !== 'share') return box.name || BOX_NAMES[box.kind];
  const share = formatPercent(box.fill ?? null);
  if (role === 'states') return `${share} running`;
  if (role === 'idle' || role === 'other') return `${share} ${role}`;
  if (box.kind === 'share') return box.name ? `${box.name} ${share}` : `${share} recorded threads`;
  return box.name ? `${box.name} ×${formatCount(box.count ?? null)}` : plural(box.count ?? 0, PARTS[role]);
}

export function describeVsync({ basis, period_ms }: TimelineVsync): string {
  const rate = `${formatCount(1000 / period_ms)} Hz`;
  return basis === 'estimated' ? `estimated, ${rate}` : rate;
}

/** Why a state began or ended, in a few words. */
function causeOf({ kind, preempted }: Box): [string, string] | null {
  if (kind === 'ready') return ['Because', preempted ? 'It was preempted' : 'It was woken'];
  if (kind === 'sleeping')
    return ['Because', 'It chose to wait. A wait for a core after waking may be in here too'];
  if (kind !== 'running' || preempted === undefined) return null;
  return ['Stopped', preempted ? 'Preempted' : 'To wait'];
}

const BASES = { measured: null, estimated: 'Estimated', unknown: 'Unknown: its finish was not timed' };

/** What there is to say of a box besides its title and its times. */
export function factsOfBox(box: Box, role: Role): [string, string | null][] {
  const { kind, fill, ready, core } = box;
  const grouped = kind === 'merged' || kind === 'share';
  const states = grouped && role === 'states' && fill !== undefined;
  const named = box.name && box.name !== BOX_NAMES[kind];
  const cause = causeOf(box);
  return [
    ['Kind', box.event ? EVENT_NAMES[box.event] : named && !grouped ? BOX_NAMES[kind] : null],
    ['Severity', box.severity ?? null],
    ['State', role === 'context' && !grouped ? (box.queued ? 'Queued' : 'Not finished') : null],
    ['GPU time', box.basis ? BASES[box.basis] : null],
    ['Frame', kind !== 'frame' && box.frame !== undefined ? String(box.frame) : null],
    ['Slowed by', box.captured ? 'A capture or a live picture' : null],
    ['Interrupted by', box.interrupted ? INTERRUPTION : null],
    [kind === 'running' ? 'Core' : 'Last core', core === undefined ? null : String(core)],
    ...(cause ? [cause] : []),
    ['Waiting for a core', states ? formatPercent(ready ?? 0) : null],
    ['Sleeping', states ? formatPercent(Math.max(0, 1 - fill - (ready ?? 0))) : null],
    ['Covered', kind === 'merged' && !states && role !== 'events' ? formatPercent(fill ?? null) : null],
    ['From', kind === 'share' ? 'Counters, which give only proportions' : null],
  ];
}
