// The demo under the interposer: its picture, and its passes' GPU times by each method.
import { beforeAll, expect, test } from 'vitest';
import { DEMO, run, startDisplay, startServer } from './harness';

let server;
beforeAll(async () => {
  server = await startServer();
});

const SMALL = [DEMO, '--fps', 0, '--size', '160x90', '--draws', 8];

/** The last frame of a recording's only stream that is sure to have its readings. */
async function lateFrame(id) {
  const [stream] = (await server.get(`recordings/${id}`)).streams;
  return server.get(`recordings/${id}/streams/${stream.id}/frames/${stream.frames - 2}`);
}

test.each(['auto', 'elapsed', 'differenced'])(
  "the demo's pixels are the same with the agent, timing by %s",
  async (method) => {
    const command = [...SMALL, '--frames', 4, '--hash'];
    const alone = await run(command[0], command.slice(1));
    const recorded = await server.record(command, { env: { FRAMESCOPE_GPU_TIMING: method } });
    expect(alone.stdout.match(/hash/g)).toHaveLength(4);
    expect(recorded.stdout).toBe(alone.stdout);
    expect(recorded.summary.streams[0].per_frame).toMatchObject({ passes: 13, draws: 24, clears: 3 });
  },
);

test.each([
  ['auto', 'timestamps', 24],
  ['elapsed', 'elapsed', 24],
  ['differenced', 'differenced', 205],
])('a dearer pass reads so and its neighbours do not, timing by %s', async (setting, method, frames) => {
  const timesOf = async (...flags) => {
    const { id } = await server.record([...SMALL, '--frames', frames, ...flags], {
      env: { FRAMESCOPE_GPU_TIMING: setting },
    });
    const frame = await lateFrame(id);
    expect(frame.timer).toMatchObject({ method, passes_left: 0 });
    return Object.fromEntries(frame.passes.map((pass) => [pass.name, pass.gpu_ms.typical]));
  };
  const base = await timesOf();
  const heavy = await timesOf('--heavy', 'lighting=16');
  expect(heavy.Lighting).toBeGreaterThan(3 * base.Lighting);
  for (const neighbour of ['G-buffer', 'Glow']) {
    expect(heavy[neighbour] - base[neighbour]).toBeLessThan((heavy.Lighting - base.Lighting) / 2);
  }
});

test("a frame's only pass reads its own time, though it shares its framebuffer with the last", async () => {
  const env = await startDisplay();
  const scene = 'loop:fragment-steps=200:fragment-uniform=true:nframes=12:duration=1000';
  const { id } = await server.record(['glmark2-es2', '-s', '512x512', '-b', scene], { env });
  const frame = await lateFrame(id);
  // The shader is all that such a frame waits for.
  expect(frame.gpu_ms.typical).toBeGreaterThan(frame.frame_ms.typical / 4);
  expect(frame.gpu_ms.now).toBeLessThanOrEqual(frame.frame_ms.now);
});

test.each([
  [{ FRAMESCOPE_GPU_TIMING: 'off' }, 'switched off'],
  [{ MESA_EXTENSION_OVERRIDE: '-GL_EXT_disjoint_timer_query' }, 'no timer queries'],
])('with %o, GPU time is unavailable and says why, and CPU time is there', async (env, reason) => {
  const { id } = await server.record([...SMALL, '--frames', 5], { env });
  const frame = await lateFrame(id);
  expect(frame.timer.method).toBe('unavailable');
  expect(frame.timer.reason).toContain(reason);
  expect(frame.passes.map((pass) => pass.gpu_ms.now)).toEqual(Array(13).fill(null));
  for (const pass of frame.passes) expect(pass.cpu_ms.now).toBeGreaterThan(0);
});

test("the demo's sleep before its frame-begin marker is frame time and not CPU time", async () => {
  const { summary } = await server.record([DEMO, '--fps', 2, '--size', '64x36', '--draws', 8, '--frames', 6]);
  const [{ frame_ms, cpu_ms }] = summary.streams;
  expect(frame_ms.p50).toBeGreaterThan(250);
  expect(cpu_ms.p50).toBeLessThan(frame_ms.p50 / 2);
});
