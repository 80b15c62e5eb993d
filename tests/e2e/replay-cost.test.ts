// The cost map on real devices and in the viewer. Nothing here depends on what the timer reads: tests/bench does that.
import { beforeAll, expect, test } from 'vitest';
import { startServer } from './harness';
import { captureLooping, LOOPING_STEP } from './replay-cost-scene';
import { inSession, openWithGpu } from './replay-scene';

/** 6 × 3 tiles of 8 pixels, of which the draw misses the first two columns. */
const SCENE = { width: 48, height: 24, turns: 20, margin: 16 };

let server;
const captures = {};
beforeAll(async () => void (server = await startServer()));
const captureOf = (api) => (captures[api] ??= captureLooping(server, api, SCENE));
const costView = (id) => `/captures/${id}?draw=${LOOPING_STEP}&replay=cost`;

test.each(['webgl2', 'webgpu'])('%s is measured coarse to fine, and replays as before', async (api) => {
  const id = await captureOf(api);
  const page = await openWithGpu(server, '/captures');
  const found = await inSession(
    page,
    id,
    async ({ session, costMap, NO_EDITS }, step) => {
      const text = ({ bytes }) => new Uint8Array(bytes).join();
      const depths = await session.turn(async (cursor, signal) => {
        const run = await cursor.before(step, NO_EDITS, signal);
        const before = text(await run.read(1));
        const scissor = { x: 0, y: 0, width: 48, height: 24 };
        await run.time(['draw', 'uniform'].map((what) => ({ what, repeats: 2, scissor, blended: true })));
        const timed = text(await run.read(1));
        cursor.drop();
        return { before, timed, drawn: text(await (await cursor.after(step, NO_EDITS, signal)).read(1)) };
      });

      const leaving = new AbortController();
      let told = 0;
      const left = await costMap(session, step, 64, {
        signal: leaving.signal,
        onProgress: () => ++told === 2 && leaving.abort(),
      }).catch(({ name }) => name);

      const tiles = new Set();
      const map = await costMap(session, step, 16, { onProgress: ({ map }) => map && tiles.add(map.tile) });
      const { model } = session;
      const captured = await session.recipe.picture(model.frame.passes[0].outputs[0].after);
      return {
        writes: [depths.timed, depths.drawn].map((depth) => depth !== depths.before),
        left: [left, told],
        tiles: [...tiles],
        map,
        gpu: session.gpu,
        identical: text((await session.picture(step, 0)).texels) === text(captured),
        ofClear: await costMap(session, 0, 16).catch(({ message }) => message),
      };
    },
    LOOPING_STEP,
  );
  const measured = expect.toSatisfy((ns) => ns >= 0 && ns !== null);
  const row = [0, 0, measured, measured, measured, measured];
  expect(found).toMatchObject({
    writes: [false, true],
    left: ['AbortError', 2],
    tiles: [48, 12, 8],
    map: {
      step: LOOPING_STEP,
      gpu: found.gpu,
      width: 48,
      height: 24,
      ns_per_pixel: [...row, ...row, ...row],
    },
    identical: true,
    ofClear: 'Only a draw has a cost map.',
  });
  expect(found.gpu).toMatch(/swiftshader/i);
});

test('a phone saves its map, and a laptop with no WebGPU then shows and deletes it', async () => {
  const id = await captureOf('webgpu');
  const file = async () => (await fetch(`${server.url}/api/v1/captures/${id}/file`)).arrayBuffer();
  const before = await file();
  const phone = await openWithGpu(server, '/captures', {
    viewport: { width: 390, height: 800 },
    hasTouch: true,
  });
  const name = '<b>Phone</b> GPU';
  await phone.addInitScript((vendor) => {
    Object.defineProperty(globalThis.GPUAdapterInfo.prototype, 'vendor', { get: () => vendor });
  }, name);
  await phone.goto(server.url + costView(id));
  await phone.getByRole('button', { name: 'Save with the capture' }).tap();
  await phone.getByText('Saved with the capture').waitFor();
  expect(await phone.evaluate(() => globalThis.document.documentElement.scrollWidth)).toBe(390);
  await phone.close();
  const [saved, ...more] = await server.get(`captures/${id}/cost-maps`);
  expect([saved.gpu, saved.tile, more]).toEqual([expect.stringContaining(name), 8, []]);
  expect(await file()).toEqual(before);

  const laptop = await openWithGpu(server, '/captures');
  await laptop.addInitScript(() => delete globalThis.Navigator.prototype.gpu);
  await laptop.goto(server.url + costView(id));
  await laptop.getByText('This browser has no WebGPU.').waitFor();
  await laptop.getByRole('button', { name }).click();
  await laptop.reload();
  await laptop.getByText(`Timed on ${name}`).waitFor();
  await laptop.getByRole('table', { name: 'Cost of the draw' }).getByText('8×8').waitFor();
  await laptop.getByRole('button', { name: 'Delete the map' }).click();
  await laptop.getByRole('button', { name: 'Delete for good' }).click();
  await laptop.getByText(`Timed on ${name}`).waitFor({ state: 'detached' });
  expect(await server.get(`captures/${id}/cost-maps`)).toEqual([]);
});

test('leaving the map stops the timing', async () => {
  const page = await openWithGpu(server, '/captures');
  // Each batch of readings has a query set, and waits at a gate that the test opens.
  await page.addInitScript(() => {
    const { GPUDevice, GPUBuffer } = globalThis;
    const [{ createQuerySet }, { mapAsync }] = [GPUDevice.prototype, GPUBuffer.prototype];
    globalThis.batches = 0;
    let gate;
    GPUDevice.prototype.createQuerySet = function (descriptor) {
      if (descriptor.count > 2 && ++globalThis.batches === 5)
        gate = new Promise((open) => (globalThis.go = open));
      return createQuerySet.call(this, descriptor);
    };
    GPUBuffer.prototype.mapAsync = function (...values) {
      return Promise.all([mapAsync.apply(this, values), gate]);
    };
  });
  await page.goto(server.url + costView(await captureOf('webgpu')));
  await page.waitForFunction(() => globalThis.batches === 5);
  await page.getByRole('button', { name: 'Overdraw', exact: true }).click();
  await page.getByText('Counting…').waitFor();
  await page.evaluate(() => globalThis.go());
  await page.getByRole('table', { name: 'Overdraw of the pass' }).waitFor();
  expect(await page.evaluate(() => globalThis.batches)).toBe(5);
});
