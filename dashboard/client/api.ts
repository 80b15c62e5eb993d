// The server's routes as typed functions.
import type { Interval } from './address';
import { withBase } from './base';
import { checkConnection } from './connection';
import { Signal } from './signal';
import type { ApiError, Frame, Metrics, Plot, Recording, Statistics } from './types';

export interface StreamKey {
  recording: string;
  stream: string;
}

/** The server answered, and said no. Asking again will not help. */
export class Refusal extends Error {}

/** The server no longer knows the user, or ended a socket as it does when a token is revoked. */
export const sessionDoubted = new Signal();

type Query = Record<string, string | number | null | undefined>;

export function apiPath(route: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value == null ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  return withBase(`/api/v1/${route}${given.length ? '?' : ''}${given.join('&')}`);
}

export const streamRoute = (key: StreamKey): string => `recordings/${key.recording}/streams/${key.stream}`;

export async function request(path: string, options: RequestInit): Promise<Response> {
  const response = await fetch(path, options).catch((error: unknown) => {
    if (!options.signal?.aborted) void checkConnection();
    throw error;
  });
  if (response.ok) return response;
  if (response.status === 401) sessionDoubted.emit();
  const body = (await response.json().catch(() => null)) as ApiError | null;
  const message = body?.error ?? `The server answered ${response.status} ${response.statusText}.`;
  // A proxy in front of a stopped server answers for it.
  if (response.status >= 502) void checkConnection();
  throw response.status >= 502 ? new Error(message, { cause: response.status }) : new Refusal(message);
}

export async function get<Body>(route: string, query: Query, signal?: AbortSignal): Promise<Body> {
  return (await request(apiPath(route, query), { signal })).json() as Promise<Body>;
}

/** Sends a change, with any body as JSON. An answer with no body gives undefined. */
export async function send<Answer = unknown>(
  method: 'POST' | 'PUT' | 'PATCH' | 'DELETE',
  route: string,
  body?: object,
): Promise<Answer> {
  const json = body && { body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } };
  const text = await (await request(apiPath(route), { method, ...json })).text();
  return (text ? JSON.parse(text) : undefined) as Answer;
}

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
  await send('POST', `recordings/${recording}/retime`);
}
