// Everything that the comparison of two captures shows, as a value, and that value's place in a URL.
import { oneOf, parseIndex } from './parameters';
import { inspectorEntries, parseInspector, type InspectorState } from './picture-address';

export type SideName = 'base' | 'head';

export const DIFF_VIEWS = ['wipe', 'flicker', 'difference', 'base', 'head'] as const;
export type DiffView = (typeof DIFF_VIEWS)[number];

/** Which rows are listed. "own" leaves out those that only inherit a difference. */
export const DIFF_FILTERS = ['all', 'differences', 'own'] as const;
export type DiffFilter = (typeof DIFF_FILTERS)[number];

export const DIFF_TABS = ['state', 'uniforms', 'inputs', 'geometry', 'shaders'] as const;
export type DiffTab = (typeof DIFF_TABS)[number];

export interface DiffState {
  /** A pass's name on either side, and which of the passes with that name, from 1. `draw` overrides both. */
  pass: string | null;
  nth: number | null;
  /** An index into that side's draws. */
  draw: { side: SideName; index: number } | null;
  only: DiffFilter;
  view: DiffView;
  /** A share of the picture pane's width. */
  wipe: number;
  /** Null is the first that differs. */
  tab: DiffTab | null;
  /** The tabs also list what is the same. */
  everything: boolean;
  /** The name of the shader stage on view. */
  stage: string | null;
  /** Its mode is not used: `view` stands for it. */
  inspector: InspectorState;
}

export interface DiffAddress {
  page: 'diff';
  base: string;
  head: string;
  state: DiffState;
}

/** A parameter that makes no sense takes its default. */
export function parseDiffState(query: URLSearchParams): DiffState {
  const [, side, index] = /^(base|head)(\d{1,9})$/.exec(query.get('draw') ?? '') ?? [];
  const wipe = parseFloat(query.get('wipe') ?? '');
  return {
    pass: query.get('pass'),
    nth: parseIndex(query.get('nth')),
    draw: side ? { side: side as SideName, index: Number(index) } : null,
    only: oneOf(DIFF_FILTERS, query.get('only'), 'all'),
    view: oneOf(DIFF_VIEWS, query.get('view'), 'wipe'),
    wipe: wipe >= 0 && wipe <= 1 ? wipe : 0.5,
    tab: oneOf<DiffTab | null>(DIFF_TABS, query.get('tab'), null),
    everything: query.has('everything'),
    stage: query.get('stage'),
    inspector: { ...parseInspector(query), mode: 'picture' },
  };
}

export function formatDiffState(state: DiffState): [string, string | number | null][] {
  return [
    ['pass', state.pass],
    ['nth', state.nth],
    ['draw', state.draw && state.draw.side + state.draw.index],
    ['only', state.only === 'all' ? null : state.only],
    ['view', state.view === 'wipe' ? null : state.view],
    ['wipe', state.wipe === 0.5 ? null : Number(state.wipe.toFixed(3))],
    ['tab', state.tab],
    ['everything', state.everything ? 1 : null],
    ['stage', state.stage],
    ...inspectorEntries(state.inspector),
  ];
}

export function diffAddress(base: string, head: string, state: Partial<DiffState> = {}): DiffAddress {
  return { page: 'diff', base, head, state: { ...parseDiffState(new URLSearchParams()), ...state } };
}

/** The same view, with each capture in the other's place. */
export function swapped({ base, head, state }: DiffAddress): DiffAddress {
  const { draw } = state;
  return diffAddress(head, base, {
    ...state,
    draw: draw && { side: draw.side === 'base' ? 'head' : 'base', index: draw.index },
  });
}
