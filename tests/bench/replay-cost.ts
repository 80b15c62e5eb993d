// The cost map of a shader that loops ten times longer in one quadrant. docs/cost-map.md has the results.
import { beforeAll, expect, test } from 'vitest';
import { Grid } from '../../dashboard/client/cost-grid';
import { startServer } from '../e2e/harness';
import { captureLooping, LOOPING_STEP } from '../e2e/replay-cost-scene';
import { inSession, openWithGpu } from '../e2e/replay-scene';

const SCENE = { width: 512, height: 512, turns: 20, margin: 0 };
const QUADRANTS = ['top left', 'top right', 'bottom left', 'bottom right'];
const HOT = 1;
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

let server;
beforeAll(async () => void (server = await startServer()));

test.each(['webgl2', 'webgpu'])('the cost map finds the hot quadrant: %s', async (api) => {
  const id = await captureLooping(server, api, SCENE);
  const page = await openWithGpu(server, '/captures');
  const { map, firstMs, allMs } = await inSession(
    page,
    id,
    async ({ session, costMap }, step) => {
      const began = performance.now();
      let firstMs;
      const onProgress = ({ map }) => map?.ns_per_pixel.length > 1 && (firstMs ??= performance.now() - began);
      const map = await costMap(session, step, 16, { onProgress });
      return { map, firstMs, allMs: performance.now() - began };
    },
    LOOPING_STEP,
  );
  const grid = new Grid(SCENE, map.tile);
  const quadrants = QUADRANTS.map(() => []);
  map.ns_per_pixel.forEach((ns, tile) => {
    const { x, y } = grid.area(tile);
    quadrants[(x >= SCENE.width / 2) + 2 * (y >= SCENE.height / 2)].push(ns);
  });
  const others = quadrants.filter((_, at) => at !== HOT).flat();
  const edge = [...map.ns_per_pixel].sort((a, b) => b - a)[quadrants[HOT].length - 1];
  const ratio = median(quadrants[HOT]) / median(others);
  const sum = map.ns_per_pixel.reduce((total, ns, tile) => total + ns * grid.pixels(tile), map.vertex_ns);
  console.log(
    `${api} on ${map.gpu}, by the ${map.timer} timer, ${grid.columns} across: ` +
      QUADRANTS.map((name, at) => `${name} ${median(quadrants[at]).toFixed(0)}`).join(', ') +
      ` ns a pixel; hot over the rest ${ratio.toFixed(1)}×; ${quadrants[HOT].filter((ns) => ns >= edge).length}` +
      ` of the ${quadrants[HOT].length} hottest tiles are in it; the tiles sum to ${(sum / map.draw_ns).toFixed(2)}×` +
      ` the whole draw; first tiles in ${(firstMs / 1000).toFixed(1)} s, all in ${(allMs / 1000).toFixed(1)} s;` +
      ` rough: ${map.rough.join(', ') || 'no'}`,
  );
  for (const [at, costs] of quadrants.entries())
    if (at !== HOT) expect(median(quadrants[HOT]) / median(costs), QUADRANTS[at]).toBeGreaterThan(4);
});
