// Everything that a comparison or a trend shows, as a value, and that value's place in a URL.
import { formatInterval, oneOf, parseIndex, parseInterval, type Interval } from './parameters';

type Entries = [string, string | number | null][];

/** What the server is asked. These keep the names of `CompareRequest`, and the text that was given. */
const ASKED = [
  'base',
  'head',
  'app',
  'scenario',
  'device',
  'region',
  'from_frame',
  'to_frame',
  'warmup',
  'threshold',
  'floor_ms',
  'rules',
] as const;
export type Asked = Record<(typeof ASKED)[number], string | null>;

export const COMPARE_TABS = ['passes', 'counts', 'budgets', 'runs'] as const;
export type CompareTab = (typeof COMPARE_TABS)[number];

export interface CompareState extends Asked {
  /** A case's index, or its `caseKey`. Null is the worst. */
  case: string | null;
  /** A pass's key or name, or a frame figure's id. With neither, the guilty one is selected. */
  pass: string | null;
  figure: string | null;
  tab: CompareTab;
  /** The scopes' zoom and the distributions', in ms. */
  zoom: Interval | null;
  plot: Interval | null;
}

export interface CompareAddress {
  page: 'compare';
  state: CompareState;
}

const TREND_TEXTS = ['app', 'metric', 'pass', 'branch', 'scenario', 'device', 'series', 'build'] as const;

/** `series` is the `seriesKey` of the chart that `build` is selected in and `zoom` applies to. */
export interface TrendsState extends Record<(typeof TREND_TEXTS)[number], string | null> {
  /** How many of the newest builds. */
  builds: number | null;
  /** In builds from the oldest on the chart. */
  zoom: Interval | null;
}

export interface TrendsAddress {
  page: 'trends';
  state: TrendsState;
}

const texts = <Name extends string>(names: readonly Name[], read: (name: Name) => string | null) =>
  Object.fromEntries(names.map((name) => [name, read(name) || null])) as Record<Name, string | null>;

export const askedOf = (state: CompareState): Asked => texts(ASKED, (name) => state[name]);

/** A bad number is kept, for the server to name: dropping it would answer another question. */
export function parseCompareState(query: URLSearchParams): CompareState {
  return {
    ...texts([...ASKED, 'case', 'pass', 'figure'], (name) => query.get(name)),
    tab: oneOf(COMPARE_TABS, query.get('tab'), 'passes'),
    zoom: parseInterval(query.get('zoom')),
    plot: parseInterval(query.get('plot')),
  };
}

export function formatCompareState(state: CompareState): Entries {
  return [
    ...Object.entries(askedOf(state)),
    ['case', state.case],
    ['pass', state.pass],
    ['figure', state.figure],
    ['tab', state.tab === 'passes' ? null : state.tab],
    ['zoom', formatInterval(state.zoom)],
    ['plot', formatInterval(state.plot)],
  ];
}

export function compareAddress(state: Partial<CompareState> = {}): CompareAddress {
  return { page: 'compare', state: { ...parseCompareState(new URLSearchParams()), ...state } };
}

export function parseTrendsState(query: URLSearchParams): TrendsState {
  return {
    ...texts(TREND_TEXTS, (name) => query.get(name)),
    builds: parseIndex(query.get('builds')) || null,
    zoom: parseInterval(query.get('zoom')),
  };
}

export function formatTrendsState(state: TrendsState): Entries {
  return [
    ...Object.entries(texts(TREND_TEXTS, (name) => state[name])),
    ['builds', state.builds],
    ['zoom', formatInterval(state.zoom)],
  ];
}

export function trendsAddress(state: Partial<TrendsState> = {}): TrendsAddress {
  return { page: 'trends', state: { ...parseTrendsState(new URLSearchParams()), ...state } };
}
