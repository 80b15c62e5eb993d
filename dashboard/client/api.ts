// The server's routes as typed functions.
import type { Interval } from './address';
import { checkConnection } from './connection';
import type { ApiError, Frame, Metrics, Plot, Recording, Statistics } from './types';

export interface StreamKey {
  recording: string;
  stream: string;
}

/** The server answered, and said no. Asking again will not help. */
export class Refusal extends Error {}

type Query = Record<string, string | number | null | undefined>;

export function apiPath(route: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value == null ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  return `/api/v1/${route}${given.length ? '?' : ''}${given.join('&')}`;
}

export const streamRoute = (key: StreamKey): string => `recordings/${key.recording}/streams/${key.stream}`;

export async function request(path: string, options: RequestInit): Promise<Response> {
  const response = await fetch(path, options).catch((error: unknown) => {
    if (!options.signal?.aborted) void checkConnection();
    throw error;
  });
  if (response.ok) return response;
  const body = (await response.json().catch(() => null)) as ApiError | null;
  const message = body?.error ?? `The server answered ${response.status} ${response.statusText}.`;
  // A proxy in front of a stopped server answers for it.
  if (response.status >= 502) void checkConnection();
  throw response.status >= 502 ? new Error(message, { cause: response.status }) : new Refusal(message);
}

export async function get<Body>(route: string, query: Query, signal?: AbortSignal): Promise<Body> {
  return (await request(apiPath(route, query), { signal })).json() as Promise<Body>;
}

export const getRecordings = (offset: number, limit: number, signal: AbortSignal): Promise<Recording[]> =>
  get('recordings', { offset, limit }, signal);

export const getRecording = (id: string, signal: AbortSignal): Promise<Recording> =>
  get(`recordings/${id}`, {}, signal);

export const getFrame = (
  key: StreamKey,
  frame: number | null,
  smooth: number,
  signal: AbortSignal,
): Promise<Frame> => get(`${streamRoute(key)}/frames/${frame ?? 'latest'}`, { smooth }, signal);

export const getMetrics = (key: StreamKey, frame: number | null, signal: AbortSignal): Promise<Metrics> =>
  get(`${streamRoute(key)}/metrics`, { frame }, signal);

export const getPlot = (
  key: StreamKey,
  range: Interval | null,
  buckets: number,
  signal: AbortSignal,
): Promise<Plot> => get(`${streamRoute(key)}/plot`, { ...range, buckets }, signal);

export const getStatistics = (
  key: StreamKey,
  range: Interval | null,
  signal: AbortSignal,
): Promise<Statistics> => get(`${streamRoute(key)}/statistics`, { ...range }, signal);

export async function retime(recording: string): Promise<void> {
  await request(apiPath(`recordings/${recording}/retime`), { method: 'POST' });
}
