// `capture` on a running program, and `run --capture-frame`, with a server and without one.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { TINY, TINY_SH, absentServer, file, framescope, json, startRun } from './cli-support';
import { FRAMESCOPE, scratch, start, startServer, until } from './harness';

const QUICK = [...TINY, '--fps', 0];
const drawsOf = (inspection) => inspection.passes.flatMap((pass) => pass.draws);

let server, at;
beforeAll(async () => {
  server = await startServer();
  at = ['--server', server.url];
});

/** A demo whose frames have one draw, until a signal makes it draw the scene's 20 once. */
async function startIdleProgram(on) {
  const program = startRun(['--server', on.url], [...TINY, '--on-demand', '--times', '--fps', 60]);
  const id = await program.firstId();
  await until(async () => !(await on.get(`recordings/${id}/capture-settings`)).unavailable);
  await program.presentMore(20);
  /** Starts `capture`, and returns once the program has had time to hear of it. */
  const startCapture = async (...flags) => {
    const capture = start(FRAMESCOPE, ['capture', id, '--json', '--data', on.data, ...flags]);
    await until(() => capture.output.stderr.includes('waiting for'));
    // The agent reads requests on the thread that sends frames, so these prove that it has run.
    const stored = async () => (await on.get(`recordings/${id}`)).streams[0].frames;
    const goal = program.presented() + 20;
    await until(async () => (await stored()) >= goal);
    return capture;
  };
  return { ...program, id, startCapture };
}

async function resultOf(capture) {
  const { status, stdout, stderr } = await capture.done;
  return { status, stderr, ...JSON.parse(stdout || '{}') };
}

describe('capture', () => {
  let program;
  beforeAll(async () => {
    program = await startIdleProgram(server);
    return () => program.stop();
  });

  test('takes the next frame, prints its link, and show lists it', async () => {
    const path = join(scratch(), 'a frame');
    const { status, stdout, stderr } = await framescope(['capture', program.id, '-o', path, ...at]);
    expect(status, stderr).toBe(0);
    const id = /^Capture +([0-9a-f]{16})$/m.exec(stdout)[1];
    expect(stdout).toContain(`${server.url}/captures/${id}`);
    expect(stdout).toMatch(/^Draws +1 /m);
    expect((await json(['inspect', path])).id).toBe(id);
    expect((await json(['show', program.id, ...at])).captures).toEqual([id]);
    expect((await framescope(['show', program.id, ...at])).stdout).toMatch(
      new RegExp(`^${id} .* stored$`, 'm'),
    );
  });

  test('passes its budget on', async () => {
    const { id } = await json(['capture', 'latest', '--budget', '300 MB', '--time', 1, ...at]);
    expect((await server.get(`captures/${id}/document`)).capture.budget_bytes).toBe(300 * 2 ** 20);
  });

  test('--when work passes over idle frames', async () => {
    const capture = await program.startCapture('--when', 'work');
    const before = program.presented();
    program.child.kill('SIGUSR1');
    const result = await resultOf(capture);
    expect(result).toMatchObject({ status: 0, when: 'work', state: 'stored', draws: 20 });
    expect(result.frame).toBeGreaterThan(before);
  });

  test('--when input passes over work that no input caused', async () => {
    const capture = await program.startCapture('--when', 'input');
    program.child.kill('SIGUSR1');
    await program.presentMore(20);
    const before = program.presented();
    program.child.kill('SIGUSR2');
    const result = await resultOf(capture);
    expect(result).toMatchObject({ status: 0, when: 'input', draws: 20 });
    expect(result.frame).toBeGreaterThan(before);
  });

  test('--when slow takes the frame after a slow one, and expires if there is none', async () => {
    // The demo sleeps 16 ms a frame.
    expect(await json(['capture', program.id, '--when', 'slow', '--over', 2, ...at])).toMatchObject({
      when: 'slow',
      state: 'stored',
    });
    const flags = ['--when', 'slow', '--over', 60_000, '--within', 0.2];
    const { status, stdout, stderr } = await framescope(['capture', program.id, ...flags, ...at]);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/capture [0-9a-f]{16} expired: \w+/);
  });

  test('Ctrl-C cancels it, and leaves no file', async () => {
    const folder = scratch();
    const capture = await program.startCapture('--when', 'input', '-o', join(folder, 'frame'));
    capture.child.kill('SIGINT');
    const result = await resultOf(capture);
    expect(result).toMatchObject({ status: 130, state: 'cancelled' });
    expect(await server.get(`captures/${result.id}`)).toMatchObject({ state: 'cancelled' });
    expect(readdirSync(folder)).toEqual([]);
  });

  test('a file that cannot be written is refused before the program is asked', async () => {
    const count = async () => (await server.get(`captures?recording=${program.id}`)).length;
    const before = await count();
    const { status, stderr } = await framescope(['capture', program.id, '-o', '/no/such/folder/a', ...at]);
    expect([status, await count()]).toEqual([2, before]);
    expect(stderr).toContain('cannot write /no/such/folder/a');
  });

  test('ends with the cause when the program does, and is refused afterwards', async () => {
    const capture = await program.startCapture('--when', 'input');
    await program.stop();
    const result = await resultOf(capture);
    expect(result).toMatchObject({ status: 2, reason: expect.stringMatching(/ended/) });
    expect(result.stderr).toContain(result.reason);
    expect(await framescope(['capture', program.id, ...at])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/ended/),
    });
  });
});

test('capture rides out a restart of the server, and what it took outlives the program and another', async () => {
  let own = await startServer();
  const program = await startIdleProgram(own);
  const capture = await program.startCapture('--when', 'input', '--within', 120);
  await own.stop('SIGKILL');
  await until(() => capture.output.stderr.includes('trying again'));
  program.child.kill('SIGUSR2');
  await program.presentMore(3);
  own = await startServer(own);
  const { id, status, stderr } = await resultOf(capture);
  expect(status, stderr).toBe(0);

  // Exporting reads every blob, and inspecting the file checks each against its hash.
  const contents = async () => {
    const path = join(scratch(), 'frame');
    await json(['export', id, '-o', path, '--server', own.url]);
    return [await own.get(`captures/${id}/document`), await json(['inspect', path])];
  };
  const before = await contents();
  expect(drawsOf(before[1])).toHaveLength(20);
  await own.stop('SIGKILL');
  own = await startServer(own);
  // The program has not had time to reconnect.
  expect(await json(['capture', program.id, '--server', own.url])).toMatchObject({ state: 'stored' });
  await program.stop();
  await own.stop('SIGKILL');
  own = await startServer(own);
  expect(await contents()).toEqual(before);
  await own.stop();
});

describe('run --capture-frame', () => {
  const framesOf = (ids, on = server) =>
    Promise.all(ids.map(async (id) => (await on.get(`captures/${id}`)).frame));

  test.each([
    ['--frames ends the program', ['--frames', 5], []],
    ['the program exits', [], ['--frames', 5]],
  ])('stores each named frame, though %s right after the last', async (_, flags, demoFlags) => {
    const named = ['--capture-frame', 5, '--capture-frame', 1];
    const { summary, stderr } = await server.record([...QUICK, ...demoFlags], {
      flags: [...flags, ...named],
    });
    const frames = await framesOf(summary.captures);
    expect([...frames].sort()).toEqual([1, 5]);
    summary.captures.forEach((id, index) => {
      const line = `capture ${id} of frame ${frames[index]} ${server.url}/captures/${id}\n`;
      expect(stderr.split(line)).toHaveLength(2);
    });
    expect(stderr).not.toMatch(/lost|never/);
  });

  test('tells a capture while the program runs, and later a frame that was never reached', async () => {
    const program = startRun(
      [...at, '--json', '--capture-frame', '2,1000000', '--capture-budget', '64M'],
      TINY,
    );
    const id = await until(() => /capture (\w+) of frame 2 /.exec(program.output.stderr)?.[1]);
    const { status, stdout, stderr } = await program.stop();
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject([{ captures: [id] }]);
    expect(stderr).toMatch(/frame 1000000 was never reached.* ends at frame \d+/);
    expect((await server.get(`captures/${id}/document`)).capture.budget_bytes).toBe(64 * 2 ** 20);
  });

  test('delivers what the program left to a server that comes up late', async () => {
    const url = await absentServer();
    const program = startRun(
      ['--server', url, '--wait', 60, '--capture-frame', '2,3'],
      [...QUICK, '--frames', 3],
    );
    await until(() => program.output.stderr.includes('waiting up to'));
    const late = await startServer({ port: Number(new URL(url).port) });
    expect((await program.done).status).toBe(0);
    const { captures } = await late.get('recordings/latest/summary');
    expect((await framesOf(captures, late)).sort()).toEqual([2, 3]);
    expect(readdirSync(program.cwd)).toEqual(['ids']);
    await late.stop();
  });

  test('with no server a capture outlives a program that is then killed', async () => {
    const TMPDIR = scratch();
    const flags = ['--server', await absentServer(), '--wait', 0, '--capture-frame', 2];
    const program = startRun(flags, ['sh', '-c', `echo $$ >pid; exec ${TINY_SH} --times`], {
      env: { TMPDIR },
    });
    const left = () => readdirSync(join(TMPDIR, readdirSync(TMPDIR)[0]));
    await until(() => left().some((name) => name.endsWith('.captures')));
    await program.presentMore(30);
    process.kill(Number(readFileSync(join(program.cwd, 'pid'), 'utf8')), 'SIGKILL');
    await program.done;
    const [id] = program.ids();
    await json(['import', join(program.cwd, `${id}.framescope-recording`), ...at]);
    const { captures } = await json(['show', id, ...at]);
    expect(drawsOf(await json(['inspect', captures[0], ...at]))).toHaveLength(20);
  });

  test('with no server saves them in the recording file, and import restores them', async () => {
    const flags = ['--server', await absentServer(), '--wait', 0, '--json', '--capture-frame', '2,3,9'];
    const { status, stdout, stderr } = await startRun(flags, [...QUICK, '--frames', 3]).done;
    expect(status).toBe(0);
    const [saved] = JSON.parse(stdout);
    expect(stderr).toContain(`capture ${saved.captures[1]} of frame 3 is in ${saved.file}`);
    expect(stderr).toContain('no capture of frame 9');
    const stored = async () => (await json(['show', saved.id, ...at])).captures.sort();

    // The End is some tens of bytes, so this cuts into the last capture.
    const cut = await framescope(['import', file(readFileSync(saved.file).subarray(0, -300)), ...at]);
    expect(cut.stderr).toContain('the capture of frame 3 was lost');
    expect(await stored()).toEqual([saved.captures[0]]);

    expect(await json(['import', saved.file, ...at])).toMatchObject([{ kind: 'recording', id: saved.id }]);
    expect(await stored()).toEqual([...saved.captures].sort());
    expect(drawsOf(await json(['inspect', saved.captures[1], ...at]))).toHaveLength(20);
    expect((await framescope(['import', saved.file, ...at])).stderr).toContain(
      'nothing that the archive lacks',
    );
  });
});
