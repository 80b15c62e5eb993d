// The server's capture routes as typed functions.
import { apiPath, get, request, streamRoute, type StreamKey } from './api';
import type {
  Aspect,
  CaptureDocument,
  CaptureSettings,
  CaptureSummary,
  PassChanges,
  PictureLayout,
  Ref,
  TexelHistory,
  When,
} from './capture-types';

export interface Texels {
  layout: PictureLayout;
  bytes: ArrayBuffer;
}

export type CaptureRequest = {
  when: When;
  stream: string;
  /** In ms, as are `within` and `time`. */
  over: number | null;
  within: number;
  /** In bytes. Null takes the last one asked for on this device. */
  budget: number | null;
  /** Null leaves the time for draws' pictures to the agent. */
  time: number | null;
};

export type LivePlane = { level?: number; layer?: number; aspect?: Aspect; side?: number };

async function post(route: string, query: Parameters<typeof apiPath>[1] = {}): Promise<CaptureSummary> {
  return (await request(apiPath(route, query), { method: 'POST' })).json() as Promise<CaptureSummary>;
}

async function getTexels(path: string, signal?: AbortSignal): Promise<Texels> {
  const response = await request(path, { signal });
  const layout = JSON.parse(response.headers.get('Framescope-Picture') ?? '') as PictureLayout;
  return { layout, bytes: await response.arrayBuffer() };
}

export const getCaptures = (
  query: { recording?: string; offset?: number; limit?: number },
  signal: AbortSignal,
): Promise<CaptureSummary[]> => get('captures', query, signal);

export const getCapture = (id: string, signal: AbortSignal): Promise<CaptureSummary> =>
  get(`captures/${id}`, {}, signal);

export const getCaptureDocument = (id: string, signal: AbortSignal): Promise<CaptureDocument> =>
  get(`captures/${id}/document`, {}, signal);

export const getCaptureSettings = (recording: string, signal?: AbortSignal): Promise<CaptureSettings> =>
  get(`recordings/${recording}/capture-settings`, {}, signal);

export const requestCapture = (recording: string, wanted: CaptureRequest): Promise<CaptureSummary> =>
  post(`recordings/${recording}/captures`, wanted);

export const cancelCapture = (id: string): Promise<CaptureSummary> => post(`captures/${id}/cancel`);

export const captureFilePath = (id: string): string => apiPath(`captures/${id}/file`);

export async function getBlob(id: string, blob: Ref, signal?: AbortSignal): Promise<ArrayBuffer> {
  return (await request(apiPath(`captures/${id}/blobs/${blob}`), { signal })).arrayBuffer();
}

/** End to end. */
export async function getBlobs(id: string, blobs: Ref[]): Promise<ArrayBuffer> {
  return (await request(apiPath(`captures/${id}/blobs`, { refs: blobs.join() }), {})).arrayBuffer();
}

/** With `side`, reduced until neither side is longer. */
export const getPicture = (id: string, picture: Ref, side?: number, signal?: AbortSignal): Promise<Texels> =>
  getTexels(apiPath(`captures/${id}/pictures/${picture}`, { side }), signal);

export const getLivePicture = (
  key: StreamKey,
  lane: string,
  plane: LivePlane,
  signal?: AbortSignal,
): Promise<Texels> =>
  getTexels(
    apiPath(`${streamRoute(key)}/lanes/${encodeURIComponent(lane)}/picture`, {
      ...plane,
      aspect: plane.aspect?.toLowerCase(),
    }),
    signal,
  );

export const getPassChanges = (
  id: string,
  pass: number,
  output: number,
  signal?: AbortSignal,
): Promise<PassChanges> => get(`captures/${id}/passes/${pass}/outputs/${output}/changes`, {}, signal);

export const getTexelHistory = (
  id: string,
  pass: number,
  output: number,
  texel: { x: number; y: number },
  signal?: AbortSignal,
): Promise<TexelHistory> => get(`captures/${id}/passes/${pass}/outputs/${output}/history`, texel, signal);
