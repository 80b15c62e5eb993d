// The example that times passes with its own timestamps, as a Direct3D engine would.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { BUILD, run, startServer } from './harness';
import { expectKnownTimes } from './timestamps-example';

const EXAMPLE = join(BUILD, 'bin/framescope-example-timestamps');
let server;
let id;
beforeAll(async () => {
  server = await startServer();
  ({ id } = await server.record([EXAMPLE, 40]));
});

test('ticks of 19.2 MHz, read three frames late, give each pass its time, and a disjoint frame none', () =>
  expectKnownTimes(server.get, id));

test("calibration puts a GPU whose clock is three days ahead on the CPU's timeline", async () => {
  const get = (route) => server.get(`recordings/${id}/timeline${route}`);
  const [process] = (await get('?width=8192')).processes;
  const boxes = process.contexts.find(({ name }) => name === 'Direct queue').levels.flat();
  const packets = await Promise.all(
    [...new Set(boxes.flatMap((box) => box.packet ?? []))].map((packet) => get(`/packets/${packet}`)),
  );
  const timed = packets.filter((packet) => packet.passes[0]?.ran);
  expect(timed.length).toBeGreaterThan(30);
  // Calibration errs late by however long the thread was held up in it, and never early.
  const lateness = timed.map((packet) => packet.passes[0].ran.begin - packet.call.begin);
  expect(Math.min(...lateness)).toBeGreaterThan(-0.01);
  expect(Math.min(...lateness)).toBeLessThan(1000);
  for (const { passes } of timed) expect(passes[1].ran.begin - passes[0].ran.begin).toBeCloseTo(1.25, 1);
});

test('with FRAMESCOPE_DISABLE it runs without the agent', async () => {
  expect(await run(`${EXAMPLE}-disabled`, [4])).toMatchObject({ status: 0, stderr: '' });
});
