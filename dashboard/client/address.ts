// Everything that a view shows, as a value, and that value's URL.
import {
  formatArchiveAddress,
  isArchiveAddress,
  parseArchiveAddress,
  type ArchiveAddress,
} from './archive-address';
import { formatCaptureState, parseCaptureState, type CaptureAddress } from './capture-address';
import {
  formatCompareState,
  formatTrendsState,
  parseCompareState,
  parseTrendsState,
  type CompareAddress,
  type TrendsAddress,
} from './compare-address';
import { formatDiffState, parseDiffState, type DiffAddress } from './diff-address';
import {
  AXES,
  formatInterval,
  oneOf,
  parseIndex,
  parseInterval,
  withQuery,
  type Axis,
  type Interval,
} from './parameters';
import { DEFAULT_INSPECTOR, inspectorEntries, parseInspector, type InspectorState } from './picture-address';
import { formatTimelineAddress, parseTimelineAddress, type TimelineAddress } from './timeline-address';

export { AXES, type Axis, type Interval };

/** In seconds. 0 is the frame's own readings. */
export const SMOOTHINGS = [0, 0.25, 1, 3, 10] as const;
export type Smoothing = (typeof SMOOTHINGS)[number];

export const TABS = [
  'passes',
  'draws',
  'targets',
  'tiles',
  'spans',
  'events',
  'statistics',
  'budgets',
  'captures',
  'notes',
  'recording',
] as const;
export type Tab = (typeof TABS)[number];

export interface StreamState {
  /** Null follows the newest frame. */
  frame: number | null;
  smooth: Smoothing;
  /** Sets `smooth` aside while a frame is open, since smoothing would hide the spike it was opened for. */
  exact: boolean;
  axis: Axis;
  /** The scope's zoom, in the axis's units. */
  zoom: Interval | null;
  pass: string | null;
  /** An index into the selected pass's draws. */
  draw: number | null;
  /** Keys of folded debug groups. */
  folded: string[];
  /** The time plot's zoom, and the range selected in it, in ms from the recording's start. */
  plot: Interval | null;
  range: Interval | null;
  tab: Tab;
  /** The id of the lane whose target is open in the inspector. */
  inspect: string | null;
  inspector: InspectorState;
}

export const DEFAULT_STATE: StreamState = {
  frame: null,
  smooth: 3,
  exact: false,
  axis: 'gpu',
  zoom: null,
  pass: null,
  draw: null,
  folded: [],
  plot: null,
  range: null,
  tab: 'passes',
  inspect: null,
  inspector: DEFAULT_INSPECTOR,
};

export interface RecordingAddress {
  page: 'recording';
  recording: string;
  stream: string | null;
  /** The scope by itself, as in its own window. Needs a stream. */
  scopeOnly: boolean;
  state: StreamState;
}

export type Address =
  | ArchiveAddress
  | RecordingAddress
  | TimelineAddress
  | CaptureAddress
  | DiffAddress
  | CompareAddress
  | TrendsAddress;

export function recordingAddress(recording: string, stream: string | null = null): RecordingAddress {
  return { page: 'recording', recording, stream, scopeOnly: false, state: DEFAULT_STATE };
}

export function smoothingInEffect(state: StreamState): Smoothing {
  return state.exact && state.frame !== null ? 0 : state.smooth;
}

function parseState(query: URLSearchParams): StreamState {
  return {
    frame: parseIndex(query.get('frame')),
    smooth: oneOf(SMOOTHINGS, query.get('smooth'), DEFAULT_STATE.smooth),
    exact: query.has('exact'),
    axis: oneOf(AXES, query.get('axis'), DEFAULT_STATE.axis),
    zoom: parseInterval(query.get('zoom')),
    pass: query.get('pass'),
    draw: parseIndex(query.get('draw')),
    folded: query.getAll('fold'),
    plot: parseInterval(query.get('plot')),
    range: parseInterval(query.get('range')),
    tab: oneOf(TABS, query.get('tab'), DEFAULT_STATE.tab),
    inspect: query.get('inspect'),
    inspector: parseInspector(query),
  };
}

/** Null when the path names no view. A parameter that makes no sense takes its default. */
export function parseAddress(path: string, search: string): Address | null {
  const query = new URLSearchParams(search);
  const archive = parseArchiveAddress(path, query);
  if (archive) return archive;
  const timeline = parseTimelineAddress(path, query);
  if (timeline) return timeline;
  if (/^\/compare\/?$/.test(path)) return { page: 'compare', state: parseCompareState(query) };
  if (/^\/trends\/?$/.test(path)) return { page: 'trends', state: parseTrendsState(query) };
  const [, base, head] = /^\/diff\/([\w-]+)\/([\w-]+)\/?$/.exec(path) ?? [];
  if (base && head) return { page: 'diff', base, head, state: parseDiffState(query) };
  const capture = /^\/captures\/([\w-]+)\/?$/.exec(path)?.[1];
  if (capture) return { page: 'capture', capture, state: parseCaptureState(query) };
  const [, recording, stream, scope] =
    /^\/recordings\/([\w-]+)(?:\/streams\/([\w-]+)(\/scope)?)?\/?$/.exec(path) ?? [];
  if (!recording) return null;
  return {
    page: 'recording',
    recording,
    stream: stream ?? null,
    scopeOnly: !!scope,
    state: parseState(query),
  };
}

/** Leaves out whatever has its default value. */
export function formatAddress(address: Address): string {
  if (isArchiveAddress(address)) return formatArchiveAddress(address);
  if (address.page === 'timeline') return formatTimelineAddress(address);
  if (address.page === 'compare') return withQuery('/compare', formatCompareState(address.state));
  if (address.page === 'trends') return withQuery('/trends', formatTrendsState(address.state));
  if (address.page === 'diff')
    return withQuery(`/diff/${address.base}/${address.head}`, formatDiffState(address.state));
  if (address.page === 'capture')
    return withQuery(`/captures/${address.capture}`, formatCaptureState(address.state));
  const { recording, stream, scopeOnly, state } = address;
  const changed = (name: 'smooth' | 'axis' | 'tab') =>
    state[name] === DEFAULT_STATE[name] ? null : state[name];
  const rest = stream === null ? '' : `/streams/${stream}${scopeOnly ? '/scope' : ''}`;
  return withQuery(`/recordings/${recording}${rest}`, [
    ['frame', state.frame],
    ['exact', state.exact ? 1 : null],
    ['smooth', changed('smooth')],
    ['axis', changed('axis')],
    ['zoom', formatInterval(state.zoom)],
    ['pass', state.pass],
    ['draw', state.draw],
    ...state.folded.map((key): [string, string] => ['fold', key]),
    ['plot', formatInterval(state.plot)],
    ['range', formatInterval(state.range)],
    ['tab', changed('tab')],
    ['inspect', state.inspect],
    ...inspectorEntries(state.inspector),
  ]);
}
