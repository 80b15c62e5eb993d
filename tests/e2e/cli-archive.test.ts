// Who serves an archive: `serve`, `demo`, and the server that other commands start in the background.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  TINY,
  backgroundEnd,
  backgroundServers,
  copy,
  file,
  framescope,
  json,
  startRun,
} from './cli-support';
import { FRAMESCOPE, scratch, start, startServer, until } from './harness';

const DEMO_FLAGS = ['--', ...TINY.slice(1)];
const addressOf = (process) => until(() => /http:\/\/[\d.:]+/.exec(process.output.stdout)?.[0], 'an address');

test.each(['SIGINT', 'SIGTERM'])('serve tells its address, and ends cleanly on %s', async (signal) => {
  const serve = start(FRAMESCOPE, ['serve', '--json', '--data', scratch(), '--listen', '127.0.0.1:0']);
  const url = await addressOf(serve);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  const { status, stdout } = await serve.stop(signal);
  expect([status, JSON.parse(stdout)]).toEqual([0, { url }]);
});

test('serve refuses an archive that is held, and a port that is taken', async () => {
  const server = await startServer();
  for (const [data, listen, cause] of [
    [server.data, '127.0.0.1:0', server.data],
    [scratch(), `127.0.0.1:${server.port}`, String(server.port)],
  ]) {
    const { status, stderr } = await framescope(['serve', '--data', data, '--listen', listen]);
    expect(status).toBe(2);
    expect(stderr).toContain(cause);
  }
});

test("--data joins the archive's server, and a recording is still there after a restart", async () => {
  const first = await startServer();
  const { stderr } = await startRun(['--data', first.data], [...TINY, '--frames', 5]).done;
  expect(stderr).toContain(first.url);
  const before = await json(['show', 'latest', '--data', first.data]);
  expect(before.streams[0].frames).toBe(5);
  expect(backgroundServers(first.data)).toEqual([]);

  await first.stop();
  const second = await startServer({ data: first.data });
  expect(await json(['show', 'latest', '--server', second.url])).toEqual(before);
});

test('a token takes its roles as a list, and a draw takes a note without its number', async () => {
  const server = await startServer();
  const cli = (...args) => framescope([...args, '--server', server.url]);
  const token = await cli('token', 'create', '--role', 'ingest, Read', 'ci', '--json');
  expect(JSON.parse(token.stdout)).toMatchObject({ name: 'ci', roles: ['ingest', 'read'] });

  await server.record(TINY, { flags: ['--frames', 2, '--capture-frame', 1] });
  expect((await cli('note', 'latest', 'dear', '--draw', 'Floor')).status).toBe(0);
  expect((await cli('note', 'latest', 'which?', '--draw', 'Knot')).stderr).toContain('several draws');
});

test('verify and a search of the audit log work through --server', async () => {
  const server = await startServer();
  const cli = (...args) => framescope([...args, '--server', server.url]);
  await server.record(TINY, { flags: ['--frames', 2] });
  for (const name of ['ann', 'bob']) await cli('token', 'create', name, '--role', 'read');
  const entries = JSON.parse((await cli('audit', 'ann', '--no-retention', '--json')).stdout);
  expect(entries).toMatchObject([{ action: 'token.create', detail: expect.stringContaining('ann') }]);
  expect(await cli('verify')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Checked 1 recording [^]*No damage/),
  });
});

test('commands that race to start a server all succeed, and it ends after the last', async () => {
  const data = join(scratch(), 'new archive');
  await Promise.all(
    [...'abcd'].map((digit) => json(['import', file(copy(digit.repeat(16))), '--data', data])),
  );
  await backgroundEnd(data);
  expect(await json(['list', '--data', data])).toMatchObject(Array(4).fill({ streams: [{ frames: 20 }] }));

  // The command's pipes have closed while its server lives on, and `serve` waits for that to end.
  const server = await startServer({ data });
  expect(await server.get('recordings')).toHaveLength(4);
});

test('the default archive is under XDG_DATA_HOME, and asking about it does not make it', async () => {
  const env = { XDG_DATA_HOME: scratch() };
  const data = join(env.XDG_DATA_HOME, 'framescope');
  const { status, stdout, stderr } = await framescope(['list'], { env });
  expect([status, stdout]).toEqual([0, '']);
  expect(stderr).toContain(`there is no archive at ${data}`);
  expect(existsSync(data)).toBe(false);
  await framescope(['run', '--', ...TINY, '--frames', 2], { env });
  expect(existsSync(join(data, 'archive.sqlite'))).toBe(true);
  await backgroundEnd(data);
});

test('a background server lasts while the program is silent, and the program gets no hold on it', async () => {
  const data = scratch();
  const script = 'sleep 3; ls -l /proc/$$/fd/ | grep -c "[3-9] -> socket"; "$@"';
  const running = startRun(['--data', data], ['sh', '-c', script, 'sh', ...TINY, '--frames', 2]);
  const { stdout, stderr } = await running.done;
  expect(stdout).toBe('0\n');
  expect(stderr).not.toMatch(/again|no connection/);
  expect(stderr).toContain(`stored ${running.ids()[0]}`);
  await backgroundEnd(data);
});

test('demo serves, prints the address, shows its frames live, and ends cleanly', async () => {
  // Whether we get the default port or someone else has it, the demo cannot.
  const squatter = createServer().listen(7411, '127.0.0.1');
  await once(squatter, 'listening').catch(() => {});
  onTestFinished(() => void squatter.close());

  const data = scratch();
  const demo = start(FRAMESCOPE, ['demo', '--data', data, ...DEMO_FLAGS]);
  const url = await addressOf(demo);
  expect(url).not.toMatch(/:7411$/);
  const live = await until(async () => {
    const [recording] = await (await fetch(`${url}/api/v1/recordings`)).json();
    return recording.streams[0].frames > 0 && recording;
  });
  expect(live).toMatchObject({ app: 'framescope-demo', state: 'live' });
  expect((await demo.stop('SIGINT')).status).toBe(0);
  const server = await startServer({ data });
  expect(await server.get('recordings')).toMatchObject([{ id: live.id, state: 'ended' }]);
});

test("demo joins the archive's server, and passes on the demo's flags and status", async () => {
  const server = await startServer();
  const demo = ['demo', '--data', server.data, ...DEMO_FLAGS];
  expect(await json([...demo, '--frames', 3, '--hash'])).toEqual({ url: server.url });
  expect(await server.get('recordings')).toMatchObject([{ streams: [{ frames: 3 }] }]);
  expect((await framescope([...demo, '--nonsense'])).status).toBe(2);
});

test('the demo does not outlive a demo command that is killed', async () => {
  const server = await startServer();
  const demo = start(FRAMESCOPE, ['demo', '--server', server.url, ...DEMO_FLAGS], {
    env: { TMPDIR: scratch() },
  });
  await until(async () => (await server.get('recordings')).length);
  await demo.stop('SIGKILL');
  await until(async () => (await server.get('recordings'))[0].state === 'ended');
});
