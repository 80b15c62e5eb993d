// Frames, passes and draws for the dashboard's unit tests, and the seed that their properties share.
import fc from 'fast-check';

fc.configureGlobal({ seed: 2, numRuns: 200 });
export { fc };

export const between = (min, max) => fc.double({ min, max, noNaN: true });

export const timed = (ms) => ({ now: ms, typical: ms, smoothed: ms, longest: ms });

export function pass(name, { gpu = 1, cpu = 1, at = 0, lanes = ['screen'], ...rest } = {}) {
  return {
    id: name,
    name,
    kind: 'render',
    groups: [],
    targets: lanes.map((lane) => ({ lane, slot: 'color0', level: 0, layer: 0 })),
    reads: [],
    shared: false,
    draw_count: 1,
    dispatches: 0,
    draws: null,
    gpu_ms: timed(gpu),
    cpu_ms: timed(cpu),
    gpu_offset_ms: null,
    cpu_offset_ms: { now: at, smoothed: at },
    stale: false,
    ...rest,
  };
}

export function frame(passes, { method = 'elapsed', ...rest } = {}) {
  const lanes = [...new Set(passes.flatMap(({ targets }) => targets.map(({ lane }) => lane)))];
  return {
    number: 1,
    begin_at_ms: 0,
    gpu_ms: timed(null),
    cpu_ms: timed(null),
    timer: { method },
    lanes: lanes.map((id) => ({ id, name: id, idle_ms: 0 })),
    passes,
    edges: [],
    spans: [],
    ...rest,
  };
}

/** Each entry is a number of vertices, null for an unknown size, 'clear', or [vertices, instances]. */
export function draws(entries) {
  return {
    kind: entries.map((entry) => (entry === 'clear' ? 1 : 0)),
    program: entries.map((_, index) => index % 3),
    vertices: entries.map((entry) => (entry === 'clear' ? 0 : Array.isArray(entry) ? entry[0] : entry)),
    instances: entries.map((entry) => (Array.isArray(entry) ? entry[1] : 1)),
  };
}
