// Whether the server can be reached. Once it cannot, this asks every second until it can.
import { withBase } from './base';
import { Signal } from './signal';

const RETRY_MS = 1000;
const PROBE_TIMEOUT_MS = 5000;

let reachable = true;
let probing = false;

export const reachabilityChanged = new Signal<[reachable: boolean]>();
export const isReachable = (): boolean => reachable;

/** Call when a request or socket fails. One failure may be its own, so the server is asked first. */
export async function checkConnection(): Promise<void> {
  if (probing) return;
  probing = true;
  for (;;) {
    const answered = await fetch(withBase('/healthz'), {
      signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
    }).then(
      (response) => response.ok,
      () => false,
    );
    if (answered !== reachable) reachabilityChanged.emit((reachable = answered));
    if (answered) break;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  probing = false;
}
