// Runs work on a large picture a few milliseconds at a time, so that it never holds up a key or the pointer.

/** Yields wherever it may be paused. */
export type Work<Result> = Generator<void, Result>;

const SLICE_MS = 10;

export function atOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Starts after `delayMs`. Returns the function that cancels it. */
export function inSlices<Result>(
  work: Work<Result>,
  done: (result: Result) => void,
  delayMs = 0,
): () => void {
  const slice = () => {
    for (const untilMs = performance.now() + SLICE_MS; performance.now() < untilMs;) {
      const step = work.next();
      if (step.done) return done(step.value);
    }
    timer = setTimeout(slice);
  };
  let timer = setTimeout(slice, delayMs);
  return () => clearTimeout(timer);
}
