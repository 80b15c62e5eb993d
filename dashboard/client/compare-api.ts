// The routes of comparisons and trends as typed functions, and the commands that would add to a comparison.
import { get, send } from './api';
import { serverUrl } from './base';
import type { Asked, TrendsState } from './compare-address';
import type { Acceptance, Comparison, Rename, Trends, TrendSubjects } from './compare-types';
import { formatCommand } from './format';
import type { Recording } from './types';

export const getComparison = (asked: Asked, signal: AbortSignal): Promise<Comparison> =>
  get('compare', { ...asked, detail: 'true' }, signal);

export const accept = (wanted: Omit<Acceptance, 'id' | 'by' | 'at'>): Promise<Acceptance> =>
  send(
    'POST',
    'acceptances',
    Object.fromEntries(Object.entries(wanted).filter(([, value]) => value !== null)),
  );

export const withdrawAcceptance = (id: string): Promise<unknown> => send('DELETE', `acceptances/${id}`);

export const getRenames = (app: string, signal: AbortSignal): Promise<Rename[]> =>
  get('renames', { app }, signal);

export const declareRename = (wanted: Pick<Rename, 'app' | 'from' | 'to'>): Promise<Rename> =>
  send('POST', 'renames', wanted);

export const withdrawRename = (id: string): Promise<unknown> => send('DELETE', `renames/${id}`);

export const getTrendSubjects = (app: string, signal: AbortSignal): Promise<TrendSubjects> =>
  get('trends/subjects', { app }, signal);

export type TrendQuery = Omit<TrendsState, 'series' | 'build' | 'zoom'>;

export const getTrends = (query: TrendQuery, signal: AbortSignal): Promise<Trends> =>
  get('trends', { ...query }, signal);

const LABELS = ['app', 'build', 'branch', 'scenario', 'device'] as const;

/** Records a program with these labels. PROGRAM stands for a command line that is not known. */
export function runCommand(
  like: Partial<Pick<Recording, (typeof LABELS)[number] | 'command_line'>>,
  flags: (string | number)[],
): string {
  return formatCommand([
    ...['framescope', 'run', '--server', serverUrl()],
    ...LABELS.flatMap((label) => (like[label] ? [`--${label}`, like[label]] : [])),
    ...flags.map(String),
    '--',
    ...(like.command_line?.length ? like.command_line : ['PROGRAM']),
  ]);
}

/** The same comparison as a gate. Rules come from a file there, so a link's own are left out. */
export function compareCommand(asked: Asked): string {
  const { base, head, app, scenario, device, region, warmup, threshold, from_frame, to_frame, floor_ms } =
    asked;
  const frames = (from_frame ?? to_frame) && `${from_frame ?? ''}-${to_frame ?? ''}`;
  const given = {
    app,
    scenario,
    device,
    frames,
    region,
    warmup,
    threshold,
    floor: floor_ms && `${floor_ms}ms`,
  };
  return formatCommand([
    ...['framescope', 'compare', base ?? 'BASE', head ?? 'HEAD', '--check', '--server', serverUrl()],
    ...Object.entries(given).flatMap(([name, value]) => (value === null ? [] : [`--${name}`, value])),
  ]);
}
