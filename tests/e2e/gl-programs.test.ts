// Unmodified GL programs, recorded under Xvfb and checked against apitrace's traces of them.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { run, scratch, startDisplay, startServer, until } from './harness';

let server;
let env;
beforeAll(async () => {
  [server, env] = await Promise.all([startServer(), startDisplay()]);
});

/** Passes, draws, vertices and clears of one steady frame, from apitrace 11.1 on glmark2 2023.01. */
const SCENES = {
  build: [1, 1, 21_516, 1],
  texture: [1, 1, 36, 1],
  shading: [1, 1, 43_044, 1],
  bump: [1, 1, 1_440, 1],
  pulsar: [1, 5, 30, 1],
  buffer: [1, 1, 12_000, 1],
  shadow: [3, 3, 43_036, 2],
  terrain: [9, 8, 393_258, 8],
  desktop: [11, 14, 56, 2],
};

/** Counts each frame of an apitrace dump as SCENES does. A display list makes its vertices null. */
function countFrames(dump) {
  const frames = [];
  let [passes, draws, vertices, clears] = [0, 0, 0, 0];
  let [bound, worked, compiling] = ['0', null, false];
  for (const [, call, args] of dump.matchAll(/^\d+ (\w+)\((.*)$/gm)) {
    if (call === 'glNewList' || call === 'glEndList') compiling = call === 'glNewList';
    if (call.startsWith('glBindFramebuffer')) bound = /framebuffer = (\d+)/.exec(args)[1];
    if (call.endsWith('MakeCurrent')) [bound, worked] = ['0', null];
    if (call.endsWith('SwapBuffers')) {
      frames.push([passes, draws, vertices, clears]);
      [passes, draws, vertices, clears, worked] = [0, 0, 0, 0, null];
    }
    if (compiling || !/^gl(Clear|DrawArrays|DrawElements|CallList)$/.test(call)) continue;
    if (worked !== bound) passes++;
    worked = bound;
    if (call === 'glClear') clears++;
    else draws++;
    if (call === 'glCallList') vertices = null;
    if (call.startsWith('glDraw')) vertices += Number(/count = (\d+)/.exec(args)[1]);
  }
  return frames;
}

async function traced(api, command) {
  const file = join(scratch(), 'program.trace');
  await run('apitrace', ['trace', '--api', api, '--output', file, ...command], { env });
  const dump = await run('apitrace', ['dump', '--multiline=false', file]);
  return countFrames(dump.stdout);
}

async function framesOf(id) {
  const { streams } = await server.get(`recordings/${id}`);
  expect(streams).toHaveLength(1);
  const numbers = Array.from({ length: streams[0].frames }, (_, index) => index + 1);
  return Promise.all(numbers.map((n) => server.get(`recordings/${id}/streams/${streams[0].id}/frames/${n}`)));
}

const counts = ({ totals }) => [totals.passes, totals.draws, totals.vertices, totals.clears];

describe.each([
  ['glmark2-es2', 'egl', Object.keys(SCENES), 'OpenGL ES 3.2 through EGL'],
  ['glmark2', 'gl', ['build', 'shadow', 'terrain'], 'OpenGL 4.5 through GLX'],
])('%s, which opens its driver with dlopen', (program, api, scenes, backend) => {
  const FRAMES = 3;
  const command = [
    program,
    '-s',
    '320x240',
    ...scenes.flatMap((scene) => ['-b', `${scene}:nframes=${FRAMES}:duration=1000`]),
  ];
  let recording;
  let frames;
  beforeAll(async () => {
    const { id } = await server.record(command, { env });
    recording = await server.get(`recordings/${id}`);
    frames = await framesOf(id);
  });
  const steadyFrame = (scene) => frames[scenes.indexOf(scene) * FRAMES + 1];

  test('has the counts of its trace in every frame', async () => {
    expect(frames).toHaveLength(scenes.length * FRAMES);
    expect(frames.map(counts)).toEqual(await traced(api, command));
  });

  test.each(scenes)('has the known counts in the %s scene', (scene) => {
    expect(counts(steadyFrame(scene))).toEqual(SCENES[scene]);
  });

  test('times mipmap generation without counting it as a pass', () => {
    const mipmaps = steadyFrame('terrain').passes.filter((pass) => pass.kind === 'mipmaps');
    expect(mipmaps).toHaveLength(5);
    for (const pass of mipmaps) expect(pass.gpu_ms.now).toBeGreaterThan(0);
  });

  test('joins the shadow map, named by its size and format, to the pass that samples it', () => {
    const { edges, lanes } = steadyFrame('shadow');
    expect(edges).toMatchObject([{ from: 1, to: 2, earlier_frame: false }]);
    expect(lanes.find((lane) => lane.id === edges[0].lane).name).toMatch(/640.480.*DEPTH/);
    expect(lanes.at(-1)).toMatchObject({ kind: 'screen', width: 320, height: 240 });
  });

  test('says what it ran on', () => {
    expect(recording).toMatchObject({ app: program, backend });
    expect(recording.gpu).toMatch(/^llvmpipe/);
    expect(recording.driver).toContain('Mesa');
    expect(recording.backend_reason).toContain('software renderer');
  });
});

test.each([
  ['es2gears_x11', 'egl', [1, 3, 1_914, 1]],
  ['glxgears', 'gl', [1, 3, null, 1]],
])('%s, which links its driver, has the counts of its trace', async (program, api, known) => {
  const { id } = await server.record([program], { env, flags: ['--frames', 5] });
  const frames = (await framesOf(id)).map(counts);
  expect(frames).toEqual(Array(5).fill(known));

  // It never ends by itself, and a busy machine may need longer to reach five frames.
  let seconds = 0.25;
  const trace = await until(async () => {
    // apitrace's handler of SIGTERM sometimes hangs.
    const found = await traced(api, ['timeout', '--kill-after=2', (seconds *= 2), program]);
    return found.length >= 5 && found;
  });
  expect(frames).toEqual(trace.slice(0, 5));
});

test('Neverball, which loads GL through SDL, runs and is recorded', async () => {
  const home = scratch();
  const { id, summary } = await server.record(['/usr/games/neverball'], {
    env: { ...env, HOME: home, XDG_DATA_HOME: home, SDL_AUDIODRIVER: 'dummy' },
    flags: ['--frames', 8],
  });
  expect(summary.streams).toMatchObject([{ api: 'gl', frames: 8 }]);
  const frame = (await framesOf(id)).at(-1);
  expect(frame.totals.draws).toBeGreaterThan(10);
  expect(frame.passes.at(-1).reads.length).toBeGreaterThan(1);
  expect(frame.gpu_ms.now).toBeGreaterThan(0);
  // It fills its buffers through glBufferDataARB, with 368,348 bytes by apitrace's count.
  const { groups } = await server.get(`recordings/${id}/streams/${summary.streams[0].id}/metrics`);
  const memory = groups.find((group) => group.id === 'memory').metrics;
  expect(memory.find((metric) => metric.label === 'Buffers').value).toBeGreaterThan(300_000);
});
