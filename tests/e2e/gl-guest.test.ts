// The interposer inside programs with awkward habits, and inside programs that use no GL at all.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { BUILD, freePort, run, scratch, startDisplay, startServer } from './harness';

// Through a link, since LD_PRELOAD cannot name a checkout that has a space in its path.
const LIBRARIES = join(scratch(), 'lib');
symlinkSync(join(BUILD, 'lib'), LIBRARIES);
const INTERPOSER = join(LIBRARIES, 'libframescope-gl.so');
const AWKWARD = join(BUILD, 'tests/bin/gl_awkward_program');

let server;
beforeAll(async () => {
  server = await startServer();
});

const framesAndDraws = ({ streams }) => streams.map((stream) => [stream.frames, stream.per_frame.draws]);

test.each([
  ['exits with its context current', 'plain', [[10, 2]]],
  ['exits from another thread', 'exits-from-another-thread', [[10, 2]]],
  ['forks a child that draws', 'forks', [[20, 2]]],
  [
    'has a window on each of two threads',
    'has-two-windows',
    [
      [10, 2],
      [25, 5],
    ],
  ],
  ['draws in an exit handler', 'draws-while-exiting', [[11, 2]]],
])('a program that %s is recorded whole', async (_, habit, streams) => {
  const { summary } = await server.record([AWKWARD, habit]);
  expect(framesAndDraws(summary)).toEqual(streams);
});

test('of the processes that a script starts, only the one that draws leaves a recording', async () => {
  const { stdout, summary } = await server.record(
    ['sh', '-c', `ls / >/dev/null; "$0" never-draws; "$0" | cat`, AWKWARD],
    { flags: ['--app', 'script'] },
  );
  expect(stdout).toBe('done\n');
  expect(framesAndDraws(summary)).toEqual([[10, 2]]);
  expect(await server.get('recordings?app=script')).toHaveLength(1);
});

test('with no server to reach, a program runs to its end with its stdout as it was', async () => {
  const env = { LD_PRELOAD: INTERPOSER, FRAMESCOPE_SERVER: `http://127.0.0.1:${await freePort()}` };
  expect(await run(AWKWARD, [], { env })).toMatchObject({ status: 0, stdout: 'done\n' });
});

test('with a setting that stops the recording from starting, a program runs unrecorded', async () => {
  const result = await run(AWKWARD, [], {
    env: { LD_PRELOAD: INTERPOSER, FRAMESCOPE_SERVER: server.url, FRAMESCOPE_DETAIL: 'sometimes' },
  });
  expect(result).toMatchObject({ status: 0, stdout: 'done\n' });
  expect(result.stderr).toContain('FRAMESCOPE_DETAIL');
});

test('a program that uses no GL gets no thread, socket or graphics library', async () => {
  const log = join(scratch(), 'calls');
  const variables = ['-E', `LD_PRELOAD=${INTERPOSER}`, '-E', `FRAMESCOPE_SERVER=${server.url}`];
  expect(await run('strace', ['-f', '-o', log, ...variables, 'true'])).toMatchObject({ status: 0 });
  const calls = readFileSync(log, 'utf8');
  expect(calls).toContain('libframescope-gl.so');
  expect(calls).not.toMatch(/clone3?\(|socket\(|sigaction\(|lib(GL|EGL|X11|stdc)/);
});

test('the interposer exports its hooks and nothing else', async () => {
  const { stdout } = await run('nm', ['--dynamic', '--defined-only', '--format=just-symbols', INTERPOSER]);
  const names = stdout.trim().split('\n');
  expect(names).toEqual(expect.arrayContaining(['glDrawArraysInstancedANGLE', 'glBindFramebufferOES']));
  expect(names.filter((name) => !/^e?gl[A-Z]/.test(name))).toEqual([
    'dlsym',
    'xcb_poll_for_event',
    'xcb_poll_for_queued_event',
    'xcb_wait_for_event',
  ]);
});

test('a resized GLX window keeps its stream and its lane', async () => {
  const { id } = await server.record([join(BUILD, 'tests/bin/gl_resizing_program')], {
    env: await startDisplay(),
  });
  const { streams, backend } = await server.get(`recordings/${id}`);
  expect(backend).toBe('OpenGL 4.5 core through GLX');
  expect(streams).toMatchObject([{ frames: 12 }]);
  const lanesAt = async (frame) =>
    (await server.get(`recordings/${id}/streams/${streams[0].id}/frames/${frame}`)).lanes;
  const before = await lanesAt(5);
  expect(before).toMatchObject([{ kind: 'screen', width: 100, height: 80 }]);
  expect(await lanesAt(7)).toMatchObject([{ id: before[0].id, width: 200, height: 120 }]);
});

test('a target that is deleted and made larger keeps its lane, and a short-lived texture its name', async () => {
  const { id, summary } = await server.record([AWKWARD, 'churns']);
  const frameAt = (frame) => server.get(`recordings/${id}/streams/${summary.streams[0].id}/frames/${frame}`);
  const [before, after] = (await Promise.all([frameAt(14), frameAt(18)])).map((frame) => frame.passes[0]);
  expect([before, after]).toMatchObject([
    { width: 16, reads: ['glyph'] },
    { width: 32, reads: ['glyph'] },
  ]);
  expect(after.targets[0].lane).toBe(before.targets[0].lane);
});

test('while nobody watches, detail that is wanted only then is left out and frame times are kept', async () => {
  const { summary } = await server.record([AWKWARD], { env: { FRAMESCOPE_DETAIL: 'watched' } });
  expect(framesAndDraws(summary)).toEqual([[10, null]]);
  expect(summary.streams[0].frame_ms.p50).toBeGreaterThan(0);
});

test('a forked child with a context of its own gets a recording of its own', async () => {
  await server.record([AWKWARD, 'forks-a-renderer'], {
    flags: ['--app', 'forker'],
    env: { LP_NUM_THREADS: '0', MESA_SHADER_CACHE_DISABLE: 'true' },
  });
  const recordings = await server.get('recordings?app=forker');
  const summaries = await Promise.all(recordings.map(({ id }) => server.get(`recordings/${id}/summary`)));
  expect(summaries.flatMap(framesAndDraws).sort()).toEqual([
    [20, 2],
    [7, 3],
  ]);
});
