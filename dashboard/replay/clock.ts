// The page's clock, which times replay where the GPU has no timer.

/** Browsers round it and do not say by how much, so its step is measured. */
export function clockStepNs(): number {
  const steps = [0, 1, 2].map(() => {
    const start = performance.now();
    let now = start;
    while (now === start) now = performance.now();
    return now - start;
  });
  return Math.round(1e6 * Math.min(...steps));
}
