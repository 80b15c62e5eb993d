// The cost map's estimator, against a simulated GPU whose true costs are known and whose timer misleads.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Grid } from '../../dashboard/client/cost-grid';
import type { Area, Timer, Timing } from '../../dashboard/replay/backend';
import { Measurement, type Measured } from '../../dashboard/replay/cost-levels';
import { leastAgreeing } from '../../dashboard/replay/cost-stopwatch';

const SIZE = { width: 500, height: 280 };
const UNIFORM_NS = 3;

const QUIET = {
  seed: 1,
  timer: { kind: 'gpu', stepNs: 1 } as Timer,
  /** Whether the backend can say how large the timer's steps are. */
  stepKnown: true,
  /** Of a pixel, in nanoseconds. */
  cost: (x: number, y: number): number => (x >= 256 && y < 128 ? 20 : 2),
  evenness: (() => 1) as (x: number, y: number) => number,
  /** How much slower the GPU is, by the seconds that it has worked. */
  slowness: (() => 1) as (seconds: number) => number,
  vertexNs: 500,
  overheadNs: 20_000,
  jitter: 0,
  /** The shares of readings that something else lengthens, and that the timer disowns. */
  spikes: 0,
  disowned: 0,
  /** How often another program takes the GPU for some milliseconds, for each millisecond of work. */
  interruptions: 0,
  skipsRepeats: false,
};
type Gpu = typeof QUIET;

function randomFrom(seed: number): () => number {
  let state = seed * 7919 + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** Sums `value` over any area, from a table of sums. */
function summer(value: (x: number, y: number) => number): (area: Area) => number {
  const pitch = SIZE.width + 1;
  const sums = new Float64Array(pitch * (SIZE.height + 1));
  const at = (x: number, y: number) => sums[y * pitch + x]!;
  for (let y = 0; y < SIZE.height; y++)
    for (let x = 0; x < SIZE.width; x++)
      sums[(y + 1) * pitch + x + 1] = value(x, y) + at(x, y + 1) + at(x + 1, y) - at(x, y);
  return ({ x, y, width, height }) =>
    at(x + width, y + height) - at(x, y + height) - at(x + width, y) + at(x, y);
}

async function measure(changes: Partial<Gpu>, across = 16) {
  const gpu = { ...QUIET, ...changes };
  const random = randomFrom(gpu.seed);
  const shading = {
    draw: summer((x, y) => gpu.cost(x, y) * gpu.evenness(x, y)),
    uniform: summer((x, y) => UNIFORM_NS * gpu.evenness(x, y)),
  };
  const asked: Timing[] = [];
  let [now, longest] = [0, 0];
  const read = (timing: Timing) => {
    const { what, repeats, scissor, blended } = timing;
    asked.push(timing);
    const shaded = gpu.skipsRepeats && !blended ? Math.min(1, repeats) : repeats;
    const work = repeats * (what === 'draw' ? gpu.vertexNs : 50) + shaded * shading[what](scissor);
    let ns = (gpu.overheadNs + work * gpu.slowness(now / 1e9)) * (1 + gpu.jitter * random());
    if (random() < gpu.spikes) ns *= 1.3 + 5 * random();
    if (random() > Math.exp((-gpu.interruptions * ns) / 1e6)) ns += (1 + 6 * random()) * 1e6;
    const step = gpu.timer.stepNs!;
    const steps = Math.floor((now + ns) / step) - Math.floor(now / step);
    [now, longest] = [now + ns, Math.max(longest, ns)];
    return random() < gpu.disowned ? null : steps * step;
  };
  const values = new Uint32Array(SIZE.width * SIZE.height).map((_, at) =>
    Math.sign(gpu.cost(at % SIZE.width, Math.floor(at / SIZE.width))),
  );
  const measurement = new Measurement(
    async (timings) => timings.map(read),
    gpu.stepKnown ? gpu.timer : { ...gpu.timer, stepNs: null },
    { ...SIZE, values },
    across,
  );
  const stages: { map: Measured | null; done: number }[] = [];
  while (!(await measurement.work.next()).done) stages.push({ map: measurement.map, done: measurement.done });
  const map = measurement.map!;
  const [grid, truth] = [new Grid(SIZE, map.tile), summer(gpu.cost)];
  /** Each reached tile's estimate over its true cost, from the least. */
  const ratios = map.ns_per_pixel
    .map((ns, tile) => (ns! * grid.pixels(tile)) / truth(grid.area(tile)))
    .filter((ratio) => !Number.isNaN(ratio))
    .sort((a, b) => a - b);
  return { map, grid, ratios, stages, asked, longest, done: measurement.done };
}

/** How far all but `spared` of the tiles at each end are from the median one. */
function spread(ratios: number[], spared = 0): number {
  const [cut, median] = [Math.floor(spared * ratios.length), ratios[ratios.length >> 1]!];
  return Math.max(ratios.at(-1 - cut)! / median - 1, 1 - ratios[cut]! / median);
}

test.each([
  [[100, 101, 300], 100],
  [[40, 100, 103, 104], 100],
  [[100, 150, 300, 301], undefined],
  [[100, 150, 300], undefined],
  [[100], undefined],
])('of the readings %j, the least that is borne out is %s', (readings, least) => {
  expect(leastAgreeing(readings, 0)).toBe(least);
});

test('tiles cover every pixel once, and never pass the number asked for', () => {
  const side = fc.integer({ min: 1, max: 5000 });
  fc.assert(
    fc.property(side, side, fc.constantFrom(1, 4, 16, 32, 64), (width, height, across) => {
      const grid = Grid.across({ width, height }, across);
      const tiles = Array.from({ length: grid.length }, (_, tile) => tile);
      expect(tiles.reduce((sum, tile) => sum + grid.pixels(tile), 0)).toBe(width * height);
      expect(tiles.every((tile) => grid.at(grid.centre(tile)) === tile)).toBe(true);
      expect(Math.max(grid.columns, grid.length / grid.columns)).toBeLessThanOrEqual(across);
    }),
    { seed: 8, numRuns: 60 },
  );
});

test.each([16, 32, 64])(
  'a quiet GPU gives its true costs at %i across, less the vertices',
  async (across) => {
    const { map, grid, ratios } = await measure({ vertexNs: 700 }, across);
    expect(grid.columns).toBe({ 16: 16, 32: 32, 64: 63 }[across]);
    expect([ratios[0], ratios.at(-1)]).toEqual([expect.closeTo(1, 1), expect.closeTo(1, 1)]);
    expect(map.vertex_ns).toBeCloseTo(700, -1);
    expect(map.draw_ns! / (700 + 2 * 500 * 280 + 18 * 244 * 128)).toBeCloseTo(1, 2);
    expect(map.rough).toEqual([]);
  },
);

test('coarse tiles come first, every stage is a whole map, and progress never goes back', async () => {
  const { stages, done } = await measure({}, 32);
  const maps = stages.flatMap(({ map }) => map ?? []);
  expect([...new Set(maps.map(({ tile }) => tile))]).toEqual([500, 126, 32, 16]);
  expect(maps.filter(({ tile }) => tile === 16).length).toBeGreaterThan(10);
  expect(maps.every(({ ns_per_pixel }) => ns_per_pixel.every((ns) => ns! > 1))).toBe(true);
  const progress = [...stages.map((stage) => stage.done), done];
  expect(progress).toEqual([...progress].sort((a, b) => a - b));
  expect(done).toBe(1);
});

test('a clock that drifts by half is divided out', async () => {
  const { ratios, map } = await measure({ slowness: (seconds) => 1 + Math.min(1, seconds / 3) / 2 }, 32);
  expect(spread(ratios, 0.02)).toBeLessThan(0.04);
  expect(map.rough).toEqual([]);
});

test('a GPU that is three times as slow on the left is divided out', async () => {
  const { ratios } = await measure({ evenness: (x) => (x < 128 ? 3 : 1) });
  expect(spread(ratios)).toBeLessThan(0.02);
});

test.each([1, 2, 3, 4, 5, 6])('with every fault at once, seed %i finds the hot quadrant', async (seed) => {
  const { ratios, map, grid } = await measure({
    seed,
    timer: seed % 2 ? { kind: 'gpu', stepNs: 65_536 } : { kind: 'clock', stepNs: 100_000 },
    overheadNs: seed % 2 ? 50_000 : 1_000_000,
    slowness: (seconds) => 1.3 + 0.3 * Math.sin(seconds + seed),
    evenness: (x, y) => 1 + ((x >> 5) % 2) / 2 + y / 1000,
    jitter: 0.04,
    spikes: 0.2,
    disowned: 0.03,
  });
  expect(spread(ratios, 0.05)).toBeLessThan(0.2);
  const where = (hot: boolean) =>
    map.ns_per_pixel.filter(
      (_, tile) => QUIET.cost(grid.area(tile).x, grid.area(tile).y) > 2 === hot,
    ) as number[];
  expect(Math.min(...where(true))).toBeGreaterThan(Math.max(...where(false)));
});

test.each([1, 2, 3])(
  'a GPU that is shared with a busy program gives the same map, with seed %i',
  async (seed) => {
    const { ratios, map } = await measure({ seed, interruptions: 0.5, jitter: 0.04 });
    expect(spread(ratios, 0.05)).toBeLessThan(0.1);
    expect(ratios[ratios.length >> 1]).toBeLessThan(1.2);
    expect(map.rough).not.toContain('skipped-repeats');
  },
);

test('tiles that the draw does not reach are not timed', async () => {
  const { map, grid, asked } = await measure({ cost: (x, y) => (x < 40 && y < 30 ? 5 : 0) });
  expect(map.ns_per_pixel.flatMap((ns, tile) => (ns ? [tile] : []))).toEqual([0, 1]);
  expect(map.ns_per_pixel.slice(0, 3)).toEqual([expect.closeTo(4.69, 1), expect.closeTo(1.17, 1), 0]);
  expect(asked.filter(({ scissor }) => scissor.x >= 2 * grid.tile || scissor.y >= grid.tile)).toEqual([]);
  await expect(measure({ cost: () => 0 })).rejects.toThrow('reaches no pixel');
});

test('one very hot tile does not hold the GPU for long', async () => {
  const { longest } = await measure({
    timer: { kind: 'clock', stepNs: 1e6 },
    cost: (x, y) => (x < 126 && y < 126 ? 1000 : 1),
  });
  expect(longest).toBeLessThan(0.3e9);
});

test('a GPU that skips repeats of an opaque draw is timed with blending, and the map says so', async () => {
  const { map, ratios } = await measure({ skipsRepeats: true });
  expect([ratios[0], ratios.at(-1)]).toEqual([expect.closeTo(1, 1), expect.closeTo(1, 1)]);
  expect(map.rough).toEqual(['skipped-repeats']);
});

test.each<[string, Partial<Gpu>]>([
  ['timer-steps', { timer: { kind: 'clock', stepNs: 1e6 }, cost: () => 0.5, vertexNs: 10 }],
  ['timer-steps', { timer: { kind: 'gpu', stepNs: 1e6 }, stepKnown: false, cost: () => 0.5, vertexNs: 10 }],
  ['vertex-cost', { vertexNs: 400_000 }],
  ['noise', { interruptions: 10 }],
])('it says when it is rough by %s', async (cause, gpu) => {
  expect((await measure(gpu)).map.rough).toEqual([cause]);
});

test('what the timer disowns is unknown, never zero', async () => {
  const { map } = await measure({ disowned: 0.7 });
  expect(map.ns_per_pixel).toContain(null);
  expect(map.ns_per_pixel).not.toContain(0);
  await expect(measure({ disowned: 1 })).rejects.toThrow('disowns its readings');
  await expect(measure({ timer: { kind: 'gpu', stepNs: 1e15 } })).rejects.toThrow('reads zero');
});
