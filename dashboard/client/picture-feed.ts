// Asks a running program for a target again and again, at a pace that leaves it most of its time.

/** At most four pictures a second. */
const LEAST_PERIOD_MS = 250;
/** Each picture slows the frame that it is read in, so the program is then left alone this many times as long. */
const REST_FACTOR = 3;
/** A refusal can pass, as when a resize has just replaced the target. */
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 4000;

export const restAfter = (tookMs: number): number => Math.max(LEAST_PERIOD_MS - tookMs, REST_FACTOR * tookMs);

export interface FeedTrouble {
  /** `refused` is the server's no; `idle` is no frame in time; `unreachable` is no answer at all. */
  kind: 'refused' | 'idle' | 'unreachable';
  text: string;
}

function troubleOf(error: unknown): FeedTrouble {
  const text = error instanceof Error ? error.message : String(error);
  const status = error instanceof Error ? error.cause : undefined;
  if (status === 504) return { kind: 'idle', text };
  return { kind: error instanceof TypeError || status === 502 ? 'unreachable' : 'refused', text };
}

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal.addEventListener('abort', wake);
  });
}

/** Keeps its pace from one `run` to the next, so that pausing or changing the level cannot hurry it. */
export class PictureFeed {
  private nextAtMs = 0;

  /** Runs until `signal` is aborted. */
  async run<Picture>(
    fetchOne: (signal: AbortSignal) => Promise<Picture>,
    show: (picture: Picture) => void,
    fail: (trouble: FeedTrouble) => void,
    signal: AbortSignal,
  ): Promise<void> {
    // What was refused before has no bearing on what is asked for now.
    let [retryMs, retryAtMs] = [FIRST_RETRY_MS, 0];
    while (!signal.aborted) {
      await sleep(Math.max(this.nextAtMs, retryAtMs) - performance.now(), signal);
      if (signal.aborted) return;
      const startMs = performance.now();
      this.nextAtMs = startMs + LEAST_PERIOD_MS;
      try {
        const picture = await fetchOne(signal);
        if (signal.aborted) return;
        this.nextAtMs = performance.now() + restAfter(performance.now() - startMs);
        retryMs = FIRST_RETRY_MS;
        show(picture);
      } catch (error) {
        if (signal.aborted) return;
        const trouble = troubleOf(error);
        // Waiting for a frame that never came cost the program nothing, and its next must not be missed.
        if (trouble.kind !== 'idle') {
          retryAtMs = performance.now() + retryMs;
          retryMs = Math.min(LONGEST_RETRY_MS, retryMs * 2);
        }
        fail(trouble);
      }
    }
  }
}
