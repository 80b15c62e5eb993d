// Capture files on their way to or from the archive, the user's disk, or an address on this server's origin.
import { apiPath, Refusal, sessionDoubted } from './api';
import type { CaptureSummary } from './capture-types';
import { formatBytes } from './format';
import type { ApiError } from './types';

export const CAPTURE_EXTENSION = '.framescope-capture';
/** The server's limit, which is checked here too so that no one waits for an upload that must fail. */
const MOST_BYTES = 5 * 2 ** 30;

export type OnProgress = (done: number, total: number | null) => void;

function checkSize(bytes: number): void {
  if (bytes > MOST_BYTES)
    throw new Refusal(`It is larger than the ${formatBytes(MOST_BYTES)} that a capture file may be.`);
}

export const fileNameFor = (app: string | undefined, frame: number): string =>
  `${(app || 'capture').replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 64)}-frame-${frame}${CAPTURE_EXTENSION}`;

/** Refuses any other origin, so that a link cannot make the viewer's browser fetch from elsewhere. */
export function sameOriginAddress(text: string, page: string): URL {
  let url: URL;
  try {
    url = new URL(text, page);
  } catch {
    throw new Refusal('That is not an address.');
  }
  const { origin, protocol } = new URL(page);
  if (url.origin === origin && url.protocol === protocol && !url.username) return url;
  throw new Refusal(`Only a file on ${origin} can be opened by link. Download it, and drop it on this page.`);
}

export async function download(url: URL, onProgress: OnProgress, signal: AbortSignal): Promise<Blob> {
  // This mode also refuses a redirect to another origin.
  const response = await fetch(url, { mode: 'same-origin', signal }).catch(() => {
    throw new Refusal('It could not be fetched, or its address leads to another site.');
  });
  // The dashboard's server answers any path that it does not know with the dashboard's own page.
  if (
    response.status === 404 ||
    (response.ok && response.headers.get('Content-Type')?.startsWith('text/html'))
  ) {
    throw new Refusal('There is no file at that address.');
  }
  if (response.status === 401) sessionDoubted.emit();
  if (!response.ok || !response.body) {
    const { error } = (await response.json().catch(() => ({}))) as Partial<ApiError>;
    throw new Refusal(error ?? `Its address answered ${response.status} ${response.statusText}.`);
  }
  const total = Number(response.headers.get('Content-Length')) || null;
  checkSize(total ?? 0);
  const [reader, parts] = [response.body.getReader(), [] as Blob[]];
  let done = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    // A browser can keep blobs on disk.
    parts.push(new Blob([part.value]));
    checkSize((done += part.value.length));
    onProgress(done, total);
  }
  return new Blob(parts);
}

export async function importFile(
  file: Blob,
  onProgress: OnProgress,
  signal: AbortSignal,
): Promise<CaptureSummary> {
  checkSize(file.size);
  const start = await file
    .slice(0, 2)
    .text()
    .catch(() => {
      throw new Refusal('It could not be read. A folder cannot be opened.');
    });
  if (start !== 'PK') throw new Refusal(`It is not a capture file: a ${CAPTURE_EXTENSION} file is a zip.`);
  signal.throwIfAborted();
  // Unlike fetch, this tells how much has been sent.
  const upload = new XMLHttpRequest();
  return new Promise((resolve, reject) => {
    upload.open('POST', apiPath('captures'));
    upload.setRequestHeader('Content-Type', 'application/zip');
    upload.responseType = 'json';
    upload.upload.onprogress = ({ loaded }) => onProgress(loaded, file.size);
    upload.onload = () => {
      if (upload.status === 401) sessionDoubted.emit();
      if (upload.status < 300) resolve(upload.response as CaptureSummary);
      else
        reject(
          new Refusal((upload.response as ApiError | null)?.error ?? `The server answered ${upload.status}.`),
        );
    };
    upload.onerror = upload.onabort = () =>
      reject(new Error('The connection to the server ended before it had the file.'));
    signal.addEventListener('abort', () => upload.abort());
    upload.send(file);
  });
}
