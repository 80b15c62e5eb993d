// The server dies, hangs or was never there: the program draws on, and no frame goes unaccounted for.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { TINY, TINY_SH, absentServer, backgroundEnd, backgroundServers, json, startRun } from './cli-support';
import { FRAMESCOPE, run, scratch, startServer, until } from './harness';

const STEADY = [...TINY, '--times', '--fps', 100];

const streamOf = async (server, id) => (await server.get(`recordings/${id}`)).streams[0];
const storing = (server, id, frames) => until(async () => (await streamOf(server, id)).frames >= frames);
const restart = (server) => startServer({ data: server.data, port: server.port });
const savedFiles = (running) =>
  readdirSync(running.cwd).filter((name) => name.endsWith('.framescope-recording'));

/** Walks the stream frame by frame, so that a double cannot hide a hole. */
async function expectEveryFrameOnce(server, id, count) {
  const stream = await streamOf(server, id);
  expect(stream).toMatchObject({ frames: count, lost_frames: 0, first_frame: 1, last_frame: count });
  for (let number = 1; number <= count; number++) {
    const frame = await server.get(`recordings/${id}/streams/${stream.id}/frames/${number}?smooth=0`);
    expect([frame.number, frame.totals.draws, frame.passes.length]).toEqual([number, 20, 13]);
  }
}

test('through a hang and two SIGKILLs of the server, the program presents on and every frame is stored once', async () => {
  let server = await startServer();
  const running = startRun(['--server', server.url], STEADY);
  const id = await running.firstId();
  await storing(server, id, 10);

  server.child.kill('SIGSTOP');
  await running.presentMore(50);
  for (let kill = 0; kill < 2; kill++) {
    await server.stop('SIGKILL');
    await running.presentMore(50);
    server = await restart(server);
    await storing(server, id, running.presented());
  }

  expect((await running.stop()).status).toBe(0);
  await expectEveryFrameOnce(server, id, running.presented());
});

test('past the spool, the loss is a gap, and stored and lost frames add up to those presented', async () => {
  let server = await startServer();
  const running = startRun(['--server', server.url], [...TINY, '--times', '--fps', 0], {
    env: { FRAMESCOPE_SPOOL_BYTES: '65536' },
  });
  const id = await running.firstId();
  await storing(server, id, 10);
  await server.stop('SIGKILL');
  // The GPU readings of 13 passes alone take more than the 44 bytes a frame that would fit.
  await running.presentMore(1500);
  server = await restart(server);
  expect((await running.stop()).status).toBe(0);

  const stream = await streamOf(server, id);
  expect(stream.lost_frames).toBeGreaterThan(0);
  expect(stream.frames + stream.lost_frames).toBe(running.presented());
  expect(stream).toMatchObject({ first_frame: 1, last_frame: running.presented() });
  const route = `recordings/${id}/streams/${stream.id}`;
  const { gaps } = await server.get(`${route}/plot`);
  expect(gaps.reduce((sum, gap) => sum + gap.frames, 0)).toBe(stream.lost_frames);
  await expect(server.get(`${route}/frames/${gaps[0].first_frame}`)).rejects.toThrow(/404.*lost/);
});

test('a server that comes back after the program has crashed gets what the spool held', async () => {
  let server = await startServer();
  await server.stop('SIGKILL');
  const running = startRun(
    ['--server', server.url, '--wait', 60],
    ['sh', '-c', `echo $$; exec ${TINY_SH} --times`],
  );
  const id = await running.firstId();
  await running.presentMore(30);
  process.kill(parseInt(running.output.stdout), 'SIGKILL');
  await until(() => running.output.stderr.includes('waiting up to'));
  server = await restart(server);

  expect((await running.done).status).toBe(137);
  expect(savedFiles(running)).toEqual([]);
  const recording = await server.get(`recordings/${id}`);
  expect(recording.ending).toContain('signal 9');
  // Only the batch that was still open dies with the program.
  expect(recording.streams[0].frames).toBeGreaterThan(running.presented() / 2);
  await expectEveryFrameOnce(server, id, recording.streams[0].frames);
});

test('with no server, it keeps the status, and names a file that imports anywhere', async () => {
  const running = startRun(
    ['--server', await absentServer(), '--wait', 0.2],
    ['sh', '-c', `${TINY_SH} --frames 8; exit 5`],
  );
  const { status, stderr } = await running.done;
  const [id] = running.ids();
  const file = join(running.cwd, `${id}.framescope-recording`);
  expect(status).toBe(5);
  expect(stderr).toContain(file);

  const server = await startServer();
  expect(await json(['import', file, '--server', server.url])).toMatchObject([{ id, state: 'ended' }]);
  await expectEveryFrameOnce(server, id, 8);
});

test('when the server hangs to the end, the command that is printed completes the recording', async () => {
  const server = await startServer();
  const running = startRun(['--server', server.url, '--wait', 0], STEADY);
  const id = await running.firstId();
  await storing(server, id, 10);
  server.child.kill('SIGSTOP');
  await running.presentMore(20);
  const { status, stderr } = await running.stop();
  await server.stop('SIGKILL');
  expect(status).toBe(0);

  const restarted = await restart(server);
  const command = /to store it: (.*)/.exec(stderr)[1];
  const imported = await run('sh', ['-c', command], {
    env: { PATH: `${dirname(FRAMESCOPE)}:${process.env.PATH}` },
  });
  expect(imported.status, imported.stderr).toBe(0);
  await expectEveryFrameOnce(restarted, id, running.presented());
});

test('Ctrl-C cuts the wait for the server short, and saves the file', async () => {
  const running = startRun(['--server', await absentServer(), '--wait', 600], [...TINY, '--frames', 2]);
  await until(() => running.output.stderr.includes('waiting up to'));
  expect((await running.stop('SIGINT')).status).toBe(0);
  expect(savedFiles(running)).toHaveLength(1);
});

test('a background server that dies is started again where the agent expects it', async () => {
  const data = scratch();
  const running = startRun(['--data', data], STEADY);
  const id = await running.firstId();
  const url = await until(() => /(http:\S+)\/recordings/.exec(running.output.stderr)[1]);
  const server = { get: async (route) => (await fetch(`${url}/api/v1/${route}`)).json() };
  await storing(server, id, 10);
  process.kill(backgroundServers(data)[0], 'SIGKILL');
  await storing(server, id, running.presented() + 20);

  expect((await running.stop()).status).toBe(0);
  const { streams } = await json(['show', id, '--data', data]);
  expect(streams).toMatchObject([{ frames: running.presented(), lost_frames: 0 }]);
  await backgroundEnd(data);
});

test('eight programs recorded at once, through a SIGKILL, each keep their own frames', async () => {
  let server = await startServer();
  const runs = Array.from({ length: 8 }, (_, index) =>
    startRun(['--server', server.url, '--build', index], [...TINY, '--times', '--fps', 15]),
  );
  const ids = await Promise.all(runs.map((running) => running.firstId()));
  await Promise.all(ids.map((id) => storing(server, id, 3)));
  await server.stop('SIGKILL');
  await Promise.all(runs.map((running) => running.presentMore(5)));
  server = await restart(server);

  await Promise.all(runs.map((running) => running.stop()));
  for (const [index, running] of runs.entries()) {
    expect(await server.get(`recordings/${ids[index]}`)).toMatchObject({
      build: String(index),
      streams: [{ frames: running.presented(), lost_frames: 0 }],
    });
  }
});
