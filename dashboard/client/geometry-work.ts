// Runs long jobs over vertices a slice at a time, so that the page goes on answering.

/** A job that yields about every `WORK_PER_YIELD` vertices or pixels. */
export type Work<Result> = Generator<void, Result>;
export const WORK_PER_YIELD = 4096;

const SLICE_MS = 8;
/** Each does one step of its job, and says whether that was the last. */
const jobs: (() => boolean)[] = [];
let scheduled = false;

/** A message comes back at once, where a chain of timers is held to 4 ms a link. */
function schedule(): void {
  if (scheduled || jobs.length === 0) return;
  scheduled = true;
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    const endMs = performance.now() + SLICE_MS;
    // Jobs take turns, so that a small mesh never waits for a large one.
    do {
      const step = jobs.shift()!;
      if (!step()) jobs.push(step);
    } while (jobs.length > 0 && performance.now() < endMs);
    scheduled = false;
    schedule();
  };
  port2.postMessage(null);
}

export function inSlices<Result>(work: Work<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    jobs.push(() => {
      try {
        signal.throwIfAborted();
        const step = work.next();
        if (step.done) resolve(step.value);
        return !!step.done;
      } catch (error) {
        reject(error);
        return true;
      }
    });
    schedule();
  });
}
