// How long replay takes to step to a draw of a 1,000-draw capture, beside the time that the page took to draw them
// all. docs/performance.md has the method.
import { beforeAll, expect, test } from 'vitest';
import { startServer } from '../e2e/harness';
import { inSession, openWithGpu } from '../e2e/replay-scene';
import { inPage, openWebPage } from '../e2e/web';

const DRAWS = 1000;
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

let server;
beforeAll(async () => void (server = await startServer()));

/** Gives the capture's id, and the milliseconds of some ordinary frames. */
async function captureDraws(api) {
  const { page } = await openWebPage(server);
  const taken = await inPage(
    page,
    async ({ attach, watch, server }, { api, draws }) => {
      const scenes = await import('/pages/many-draws.js');
      const prepare = (gl) => (gl ? { handles: [attach(gl, { server })] } : watch({ server }));
      const scene = await scenes[`${api}Scene`]({ draws, size: { width: 640, height: 360 }, prepare });
      const frames = [];
      while (frames.length < 15) frames.push((await scenes.timeFrame(scene)).whole);
      let stored;
      void scene.prepared.handles[0].capture().then((result) => (stored = result));
      while (!stored) await scenes.timeFrame(scene);
      return { id: stored.id, frames };
    },
    { api, draws: DRAWS },
  );
  await page.close();
  return taken;
}

test.each(['webgl', 'webgpu'])('stepping through a replay: %s', async (api) => {
  const { id, frames } = await captureDraws(api);
  const page = await openWithGpu(server, '/captures');
  const { first, back, forward } = await inSession(page, id, async ({ session }) => {
    const last = session.model.frame.draws.length - 1;
    // No step is asked for twice, so none comes from the session's kept pictures.
    const time = async (step) => {
      const begin = performance.now();
      await session.picture(step, 0);
      return performance.now() - begin;
    };
    const times = { first: await time(last), back: [], forward: [] };
    for (let by = 1; by <= 9; by++) times.back.push(await time(last - by));
    await time(last >> 1);
    for (let by = 1; by <= 25; by++) times.forward.push(await time((last >> 1) + by));
    return times;
  });
  const frame = median(frames);
  const figure = (ms) => `${ms.toFixed(1)} ms (${(ms / frame).toFixed(2)} frames)`;
  console.log(
    `${api}, ${DRAWS} draws at 640×360: the page's frame ${frame.toFixed(1)} ms; to the last draw, with fetching` +
      ` and compiling, ${figure(first)}; one back from the end ${figure(median(back))}; one forward ${figure(median(forward))}`,
  );
  expect(median(forward)).toBeLessThan(median(back));
});
