// Comparing settings of glmark2, which labels nothing, as if they were builds.
import { beforeAll, expect, test } from 'vitest';
import { startDisplay, startServer } from './harness';

let server;
let env;
beforeAll(async () => {
  [server, env] = await Promise.all([startServer(), startDisplay()]);
});

const record = (build, scene, frames, size = '400x300') =>
  server.record(['glmark2-es2', '-s', size, '-b', `${scene}:nframes=${frames}:duration=1000`], {
    env,
    flags: ['--build', build, '--scenario', scene.split(':')[0]],
  });
const compare = async (base, head) =>
  (await server.get(`compare?base=build:${base}&head=build:${head}`)).cases[0].passes;
const places = (passes) => passes.map((pass) => pass.head_shape.places[0]);

// The frame: a clear, the background, then a blur across and a blur down for each window, and the screen.
const desktop = (windows, radius) => `desktop:effect=blur:windows=${windows}:blur-radius=${radius}`;

test('a larger blur radius blames the blur passes, and no other', async () => {
  for (let run = 0; run < 3; ++run) {
    await record('narrow', desktop(2, 1), 30);
    await record('wide', desktop(2, 40), 30);
  }
  const passes = await compare('narrow', 'wide');
  expect(passes.map((pass) => pass.status)).toEqual(Array(7).fill('matched'));
  expect(places(passes.filter((pass) => pass.verdict === 'regression'))).toEqual([2, 3, 4, 5]);
  const edited = passes.filter((pass) => pass.programs.length > 0);
  expect(places(edited)).toEqual([2, 3, 4, 5]);
  expect(edited.flatMap((pass) => pass.programs.map((each) => each.status))).toEqual(Array(4).fill('edited'));
});

test('more windows show as added passes, and shift nothing', async () => {
  await record('two', desktop(2, 1), 4);
  await record('four', desktop(4, 1), 4);
  const passes = await compare('two', 'four');
  expect(passes).toHaveLength(11);
  expect(passes.filter((pass) => pass.status === 'added')).toHaveLength(4);
  expect(passes.flatMap((pass) => pass.programs)).toEqual([]);
  for (const place of [0, 1, 2, 3]) expect(passes[place].base_shape.places).toEqual([place]);
  expect(passes[10].base_shape.places).toEqual([6]);
});

test('terrain at another size and without bloom keeps its other passes', async () => {
  await record('bloom', 'terrain', 2, '64x48');
  await record('plain', 'terrain:bloom=false', 2, '96x72');
  const passes = await compare('bloom', 'plain');
  const removed = passes.filter((pass) => pass.status !== 'matched');
  expect(removed.map((pass) => [pass.status, pass.base_shape.places[0]])).toEqual([
    ['removed', 4],
    ['removed', 5],
    ['removed', 6],
  ]);
});
