// Everything that the capture viewer shows, as a value, and that value's place in a URL.
import { ACROSS, type Across } from './cost-grid';
import {
  AXES,
  formatInterval,
  oneOf,
  parseIndex,
  parseInterval,
  type Axis,
  type Interval,
} from './parameters';
import { inspectorEntries, parseInspector, type InspectorState } from './picture-address';

/** What replay shows: the picture alone, or a tool's view of it. `fragments` is overdraw that counts those. */
export const REPLAY_VIEWS = ['picture', 'wire', 'overdraw', 'fragments', 'cost', 'difference'] as const;
export type ReplayView = (typeof REPLAY_VIEWS)[number];

export interface CaptureState {
  /** An index into the frame's draws. Null shows the frame as a whole, with its last picture. */
  draw: number | null;
  axis: Axis;
  /** The timeline's zoom, in the axis's units. */
  zoom: Interval | null;
  search: string;
  inspector: InspectorState;
  /** Null while replay is off. */
  replay: ReplayView | null;
  /** The cost map's tiles, and the id of a saved map to show in place of this GPU's. */
  across: Across;
  costMap: string | null;
  /** The details' tab, and a place in it, in their own words. */
  detail: string | null;
  at: string | null;
}

export interface CaptureAddress {
  page: 'capture';
  capture: string;
  state: CaptureState;
}

/** A parameter that makes no sense takes its default. */
export function parseCaptureState(query: URLSearchParams): CaptureState {
  return {
    draw: parseIndex(query.get('draw')),
    axis: oneOf(AXES, query.get('axis'), 'order'),
    zoom: parseInterval(query.get('zoom')),
    search: query.get('find') ?? '',
    inspector: parseInspector(query),
    replay: REPLAY_VIEWS.find((view) => view === query.get('replay')) ?? null,
    across: ACROSS.find((tiles) => String(tiles) === query.get('across')) ?? ACROSS[0],
    costMap: query.get('map'),
    detail: query.get('detail'),
    at: query.get('at'),
  };
}

export const DEFAULT_CAPTURE_STATE: CaptureState = parseCaptureState(new URLSearchParams());

export function formatCaptureState(state: CaptureState): [string, string | number | null][] {
  return [
    ['draw', state.draw],
    ['axis', state.axis === 'order' ? null : state.axis],
    ['zoom', formatInterval(state.zoom)],
    ['find', state.search || null],
    ...inspectorEntries(state.inspector),
    ['replay', state.replay],
    ['across', state.replay === 'cost' && state.across !== ACROSS[0] ? state.across : null],
    ['map', state.replay === 'cost' ? state.costMap : null],
    ['detail', state.detail],
    ['at', state.at],
  ];
}

export function captureAddress(capture: string, state: Partial<CaptureState> = {}): CaptureAddress {
  return { page: 'capture', capture, state: { ...DEFAULT_CAPTURE_STATE, ...state } };
}
