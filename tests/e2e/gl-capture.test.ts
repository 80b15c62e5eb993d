// Captures of real GL programs, checked against apitrace, the X server and runs without a capture.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { json } from './cli-support';
import { watchScreen } from './gl-capture-screen';
import { DEMO, run, scratch, startDisplay, startServer } from './harness';

const [WIDTH, HEIGHT] = [200, 150];
let server;
let env;
let screen;
beforeAll(async () => {
  [server, env] = await Promise.all([startServer(), startDisplay()]);
  screen = await watchScreen(env.DISPLAY, WIDTH, HEIGHT);
});
afterAll(() => screen.close());

const capturing = (...frames) => frames.flatMap((frame) => ['--capture-frame', frame]);

async function captureOf(command, frame, options = {}) {
  const { summary } = await server.record(command, { flags: capturing(frame), ...options });
  expect(summary.captures).toHaveLength(1);
  return (await server.get(`captures/${summary.captures[0]}/document`)).capture;
}

/** For each frame, for each pass, the vertices of each draw. */
async function traced(api, command) {
  const file = join(scratch(), 'program.trace');
  await run('apitrace', ['trace', '--api', api, '--output', file, ...command], { env });
  const { stdout } = await run('apitrace', ['dump', '--multiline=false', file]);
  return stdout.split(/^\d+ \w+SwapBuffers\(/m).map((frame) => {
    const passes = [];
    let [bound, worked] = ['0', null];
    for (const [, call, args] of frame.matchAll(/^\d+ (\w+)\((.*)$/gm)) {
      if (call.startsWith('glBindFramebuffer')) bound = /framebuffer = (\d+)/.exec(args)[1];
      if (!/^gl(Clear|DrawArrays|DrawElements)$/.test(call)) continue;
      if (worked !== bound) passes.push([]);
      worked = bound;
      if (call !== 'glClear') passes.at(-1).push(Number(/count = (\d+)/.exec(args)[1]));
    }
    return passes;
  });
}

/** The screen as the frame's last step left it, laid out as `screen.pixels` is. */
async function lastPicture({ id, frame }) {
  const { outputs } = frame.passes.at(-1);
  const index = outputs.findIndex((output) => output.aspect === 'Color');
  expect(frame.targets.find((target) => target.id === outputs[index].target).kind).toBe('Screen');
  expect(frame.draws.at(-1).pictures[index]).toBe(outputs[index].after);
  const { channels, ...layout } = frame.pictures[outputs[index].after - 1];
  expect(layout).toMatchObject({ component: 'Unorm8', width: WIDTH, height: HEIGHT, bottom_up: true });
  const response = await fetch(`${server.url}/api/v1/captures/${id}/pictures/${outputs[index].after}`);
  const texels = new Uint8Array(await response.arrayBuffer());
  return Buffer.alloc(WIDTH * HEIGHT * 3).map((_, i) => {
    const [x, y] = [Math.floor(i / 3) % WIDTH, Math.floor(i / 3 / WIDTH)];
    return texels[((HEIGHT - 1 - y) * WIDTH + x) * channels + (i % 3)];
  });
}

describe.each([
  [
    'glmark2-es2',
    'egl',
    ['build', 'texture', 'shading', 'bump', 'pulsar', 'buffer', 'shadow', 'terrain', 'desktop'],
  ],
  ['glmark2', 'gl', ['build', 'shadow', 'terrain']],
])('a capture of %s', (program, api, scenes) => {
  // A scene's first frame has extra work. But pulsar's second is often blank, even with nothing attached.
  const framesIn = (scene) => (scene === 'pulsar' ? 1 : 2);
  const command = (names) => [
    program,
    '-s',
    `${WIDTH}x${HEIGHT}`,
    ...names.flatMap((scene) => ['-b', `${scene}:nframes=${framesIn(scene)}:duration=1000`]),
  ];
  let trace;
  beforeAll(async () => {
    trace = await traced(api, command(scenes));
  });

  test.each(scenes)("has apitrace's draws of the %s scene, and ends as the screen did", async (scene) => {
    const capture = await captureOf(command([scene]), framesIn(scene), { env });
    const presented = await screen.pixels();

    const shown = scenes
      .slice(0, scenes.indexOf(scene) + 1)
      .flatMap((name) => Array(framesIn(name)).fill(name));
    const { passes, notes } = await json(['inspect', '--server', server.url, capture.id]);
    expect(passes.map((pass) => pass.draws.map((draw) => draw.vertices))).toEqual(trace[shown.length - 1]);
    expect(notes).toEqual([]);
    for (const draw of passes.flatMap((pass) => pass.draws)) {
      expect(draw).toMatchObject({ has_picture: true, checked: true });
    }
    expect(capture.frame.textures.filter((texture) => texture.missing)).toEqual([]);

    expect(new Set(presented).size).toBeGreaterThan(10);
    const picture = await lastPicture(capture);
    expect(picture.filter((byte, i) => byte !== presented[i]).length).toBe(0);
  });
});

const SMALL_DEMO = [DEMO, '--size', '160x90', '--fps', 0];

test("the demo's frames are the same with captures as without", async () => {
  const command = [...SMALL_DEMO, '--frames', 6, '--hash'];
  const plain = await run(command[0], command.slice(1));
  expect(new Set(plain.stdout.match(/[0-9a-f]{16}/g)).size).toBe(6);
  const { stdout, summary } = await server.record(command, { flags: capturing(1, 3, 4) });
  expect(summary.captures).toHaveLength(3);
  expect(stdout).toBe(plain.stdout);
});

const sizeOf = (path) =>
  statSync(path).isDirectory()
    ? readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0)
    : statSync(path).size;

test("capturing a still frame again adds under 5% of the first capture's bytes to the archive", async () => {
  const archiveBytes = async (...frames) => {
    const own = await startServer();
    const command = [...SMALL_DEMO, '--frames', 6, '--still'];
    const { summary } = await own.record(command, { flags: capturing(...frames) });
    expect(summary.captures).toHaveLength(frames.length);
    await own.stop();
    return sizeOf(own.data);
  };
  const [none, one, two] = await Promise.all([archiveBytes(), archiveBytes(3), archiveBytes(3, 5)]);
  expect(one - none).toBeGreaterThan(200_000);
  expect(two - one).toBeLessThan(0.05 * (one - none));
});

test("a small budget keeps the passes' pictures, spreads the draws', and says so", async () => {
  const BUDGET = 8 << 20;
  const { id, frame, notes } = await captureOf([...SMALL_DEMO, '--frames', 3, '--draws', 200], 3, {
    env: { FRAMESCOPE_CAPTURE_BYTES: String(BUDGET) },
  });
  const isKept = (ref) => ref > 0 && frame.blobs[frame.pictures[ref - 1].blob - 1].hash !== undefined;
  const outputs = frame.passes.flatMap((pass) => (pass.kind === 'Render' ? pass.outputs : []));
  expect(outputs.length).toBeGreaterThan(10);
  expect(outputs.filter((output) => !isKept(output.before) || !isKept(output.after))).toEqual([]);

  const { bytes, draws, pictured_draws, passes } = await json(['inspect', '--server', server.url, id]);
  expect(bytes).toBeLessThanOrEqual(BUDGET);
  expect(pictured_draws).toBeLessThan(draws);
  expect(notes.join(' ')).toMatch(new RegExp(`8 MiB .*, ${pictured_draws} of ${draws} draws were pictured`));
  const pictured = passes.flatMap((pass) => pass.draws.map((draw) => draw.has_picture));
  for (const quarter of [0, 1, 2, 3]) {
    expect(pictured.slice((quarter * draws) / 4, ((quarter + 1) * draws) / 4)).toContain(true);
  }
});
