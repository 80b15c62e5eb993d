// Everything that the capture viewer shows, as a value, and that value's place in a URL.
import type { Ref } from './capture-types';
import {
  AXES,
  formatInterval,
  oneOf,
  parseIndex,
  parseInterval,
  type Axis,
  type Interval,
} from './parameters';

export const DRAW_TABS = ['call', 'state', 'uniforms', 'inputs', 'shaders', 'geometry', 'vertices'] as const;
export type DrawTab = (typeof DRAW_TABS)[number];

/** What the inspector shows: an output of the chosen draw's pass, by its index, or a texture that a draw read. */
export type Subject = { kind: 'output'; output: number } | { kind: 'texture'; texture: Ref };

export interface CaptureState {
  /** An index into the frame's draws. Null shows the frame as a whole, with its last picture. */
  draw: number | null;
  tab: DrawTab;
  /** Null takes GPU time if there is any, and pipeline order if not. */
  axis: Axis | null;
  /** The timeline's zoom, in the axis's units. */
  zoom: Interval | null;
  search: string;

  /** Null is the pass's first output. */
  subject: Subject | null;
  level: number | null;
  layer: number | null;
  /** From the top left of the full-size picture. */
  texel: { x: number; y: number } | null;
  /** The inspector's overlay, and its zoom, in its own words. */
  overlay: string | null;
  view: string | null;

  /** A place in the chosen draw's vertices, as a `Finding` gives one. */
  range: number | null;
  element: number | null;
  instance: number | null;
  attribute: number | null;
  /** The shader on view, by its index in the program. */
  shader: number | null;
}

export interface CaptureAddress {
  page: 'capture';
  capture: string;
  state: CaptureState;
}

const INDICES = ['level', 'layer', 'range', 'element', 'instance', 'attribute', 'shader'] as const;

/** A parameter that makes no sense takes its default. */
export function parseCaptureState(query: URLSearchParams): CaptureState {
  const index = (name: string) => parseIndex(query.get(name));
  const [output, texture] = [index('output'), index('texture')];
  const [x = null, y = null] = (query.get('texel') ?? '').split('_').map(parseIndex);
  let subject: Subject | null = null;
  if (texture) subject = { kind: 'texture', texture };
  else if (output !== null) subject = { kind: 'output', output };
  return {
    draw: index('draw'),
    tab: oneOf(DRAW_TABS, query.get('tab'), 'call'),
    axis: oneOf<Axis | null>(AXES, query.get('axis'), null),
    zoom: parseInterval(query.get('zoom')),
    search: query.get('find') ?? '',
    subject,
    texel: x === null || y === null ? null : { x, y },
    overlay: query.get('overlay'),
    view: query.get('view'),
    ...(Object.fromEntries(INDICES.map((name) => [name, index(name)])) as Pick<
      CaptureState,
      (typeof INDICES)[number]
    >),
  };
}

export const DEFAULT_CAPTURE_STATE: CaptureState = parseCaptureState(new URLSearchParams());

export function formatCaptureState(state: CaptureState): [string, string | number | null][] {
  const { subject, texel } = state;
  return [
    ['draw', state.draw],
    ['tab', state.tab === 'call' ? null : state.tab],
    ['axis', state.axis],
    ['zoom', formatInterval(state.zoom)],
    ['find', state.search || null],
    ['output', subject?.kind === 'output' ? subject.output : null],
    ['texture', subject?.kind === 'texture' ? subject.texture : null],
    ['texel', texel && `${texel.x}_${texel.y}`],
    ['overlay', state.overlay],
    ['view', state.view],
    ...INDICES.map((name): [string, number | null] => [name, state[name]]),
  ];
}

export function captureAddress(capture: string, state: Partial<CaptureState> = {}): CaptureAddress {
  return { page: 'capture', capture, state: { ...DEFAULT_CAPTURE_STATE, ...state } };
}
