// The known answers of agent/examples/timestamps.cpp, on whatever system it ran.
import { expect } from 'vitest';

/** `get` gives the JSON of a route under /api/v1. The example was run for 40 frames. */
export async function expectKnownTimes(get, id) {
  const [stream] = (await get(`recordings/${id}/summary`)).streams;
  expect(stream).toMatchObject({ frames: 40, lost_frames: 0, per_frame: { passes: 3, draws: 51 } });
  const times = (values) => values.map((value) => expect.closeTo(value, 3));
  // The disjoint frame's readings are three times too long, and must be in no mean.
  expect(stream.passes.map((pass) => pass.name)).toEqual(['Shadows', 'Scene', 'Tone map']);
  expect(stream.passes.map((pass) => pass.gpu_ms)).toEqual(times([1.25, 6, 0.5]));
  expect(stream.gpu_ms.mean).toBeCloseTo(7.75, 3);

  const frame = (number) => get(`recordings/${id}/streams/${stream.id}/frames/${number}`);
  for (const number of [1, 19, 21, 40]) {
    const { timer, gpu_ms } = await frame(number);
    expect([timer.method, gpu_ms.now]).toEqual(['timestamps', ...times([7.75])]);
  }
  const disjoint = await frame(20);
  expect(disjoint.gpu_ms.now).toBeNull();
  expect(JSON.stringify(disjoint.passes)).toContain('disjoint');
}
