// The archive's searches as typed functions, and changes to many of its items at once.
import { apiPath, get, request } from './api';
import { LABELS, MARKS, PAGE_ROWS, type CaptureListAddress, type ListAddress } from './archive-address';
import type { LabelValues, RecordingQuery } from './archive-types';
import type { Recording } from './types';

export interface Page<Row> {
  rows: Row[];
  /** Of all pages. Null if the server does not say. */
  total: number | null;
}

export type CaptureQuery = Pick<RecordingQuery, 'q' | 'app' | 'pinned' | 'trash' | 'limit' | 'offset'>;

export async function getPage<Row>(
  route: string,
  query: CaptureQuery,
  signal: AbortSignal,
): Promise<Page<Row>> {
  const response = await request(apiPath(route, query), { signal });
  const total = response.headers.get('Framescope-Total');
  return { rows: (await response.json()) as Row[], total: total === null ? null : Number(total) };
}

export const searchRecordings = (query: RecordingQuery, signal: AbortSignal): Promise<Page<Recording>> =>
  getPage('recordings', query, signal);

export const getLabels = (app: string | null | undefined, signal: AbortSignal): Promise<LabelValues> =>
  get('labels', { app: app || null }, signal);

export const pageQuery = (pageNumber: number): CaptureQuery => ({
  limit: PAGE_ROWS,
  offset: (pageNumber - 1) * PAGE_ROWS,
});

export const captureQuery = (address: ListAddress | CaptureListAddress): CaptureQuery => ({
  q: address.filter.trim() || undefined,
  pinned: address.pinned ? 1 : undefined,
  trash: address.trash ? 1 : undefined,
  ...pageQuery(address.pageNumber),
});

export function recordingQuery(address: ListAddress): RecordingQuery {
  const query: RecordingQuery = captureQuery(address);
  for (const label of LABELS) if (address[label]) query[label] = address[label];
  for (const mark of MARKS) if (address[mark]) query[mark] = 1;
  // A time with no zone is the viewer's own.
  if (address.since) query.since = new Date(`${address.since}T00:00:00.000`).toISOString();
  if (address.until) query.until = new Date(`${address.until}T23:59:59.999`).toISOString();
  return query;
}

export interface Outcome {
  done: string[];
  /** The first. */
  failure: Error | null;
}

/** One at a time, to stay under the server's limit on requests. One that is refused does not stop the rest. */
export async function changeEach(ids: string[], change: (id: string) => Promise<unknown>): Promise<Outcome> {
  const outcome: Outcome = { done: [], failure: null };
  for (const id of ids) {
    await change(id).then(
      () => outcome.done.push(id),
      (error: Error) => (outcome.failure ??= error),
    );
  }
  return outcome;
}
