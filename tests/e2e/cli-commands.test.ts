// `list`, `show` and `import`, the options that every command takes, and wrong usage.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { FIXTURE, FROZEN_ID, TINY, absentServer, copy, file, framescope, json } from './cli-support';
import { scratch, startServer } from './harness';

const HOSTILE = 'a&b=c #?/\u001b[31m\n影';

let server, at, older, newer;
beforeAll(async () => {
  server = await startServer();
  at = ['--server', server.url];
  const record = (...flags) => server.record([...TINY, '--fps', 0, '--frames', 6], { flags });
  older = await record('--app', 'first', '--build', 'b1', '--gpu-timing', 'off');
  newer = await record('--app', HOSTILE, '--build', 'b2');
});

async function standIn(answer) {
  const fake = createServer(answer).listen(0, '127.0.0.1');
  onTestFinished(() => void fake.close());
  await once(fake, 'listening');
  return `http://127.0.0.1:${fake.address().port}`;
}

test('--version and --help print to stdout', async () => {
  expect(await framescope(['--version'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^framescope \d+\./),
  });
  expect(await framescope(['run', '--help'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('--id-file'),
  });
});

test.each([
  [[], 'Usage'],
  [['frobnicate'], 'frobnicate'],
  [['list', '--nonsense'], '--nonsense'],
  [['list', '--data', 'a', '--server', 'localhost:1'], 'not both'],
  [['list', '--server', 'ftp://localhost'], 'ftp://localhost'],
  [['list', '--server', 'localhost:99999'], 'HOST:PORT'],
  [['list', '--data', '/etc/passwd/archive'], '/etc/passwd/archive'],
  [['list', '--data', ''], '--data'],
  [['list', '--token', 'a\r\nHost: b'], 'token'],
  [['show'], 'RECORDING'],
  [['import'], 'FILE'],
  [['capture'], 'RECORDING'],
  [['capture', 'latest', '--when', 'soon'], 'slow'],
  [['capture', 'latest', '--over', '20'], '--when slow'],
  [['capture', 'latest', '--budget', '256'], '1MB to 4GB'],
  [['capture', 'latest', '--budget', '5 GB'], '1MB to 4GB'],
  [['capture', 'latest', '--within', '0'], '--within'],
  [['inspect'], 'CAPTURE'],
  [['inspect', 'abc'], '16 hex digits'],
  [['inspect', FIXTURE], 'it is a recording file'],
  [['export', 'latest'], '-o FILE'],
  [['export', 'latest', '--format', 'csv', '-o', 'a.csv'], 'only format is capture'],
  [['run', '--capture-frame', '0', '--', 'true'], '--capture-frame'],
  [['run', '--capture-frame', Array.from({ length: 65 }, (_, i) => i + 1).join(), '--', 'true'], '64'],
  [['run'], '-- PROGRAM'],
  [['run', 'glmark2'], 'after --'],
  [['run', '--frames', '0', '--', 'true'], '--frames'],
  [['run', '--frames', '1.5', '--', 'true'], '--frames'],
  [['run', '--duration', 'nan', '--', 'true'], '--duration'],
  [['run', '--detail', 'some', '--', 'true'], 'watched'],
  [['run', '--app', 'x'.repeat(1025), '--', 'true'], '1,024'],
  [['run', '--repeat', '0', '--', 'true'], '--repeat'],
  [['compare', 'latest'], 'BASE HEAD'],
  [['compare', 'a', 'b', '--threshold', '5'], '"5%"'],
  [['compare', 'a', 'b', '--frames', '9-3'], '--frames'],
  [['compare', 'a', 'b', '--rename', 'a'], 'OLD=NEW'],
  [['accept', 'B'], '--reason'],
  [['token'], 'create'],
  [['token', 'create', 'ci', '--role', 'root'], 'ingest'],
  [['serve', '--listen', 'nonsense'], 'HOST:PORT'],
  [['serve', '--server', 'localhost:1'], '--data'],
])('wrong usage %# is status 2, with the cause on stderr alone', async (args, cause) => {
  const { status, stdout, stderr } = await framescope(args);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(cause);
});

test('list is newest first, and filters by any text', async () => {
  const ids = async (...flags) => (await json(['list', ...at, ...flags])).map((recording) => recording.id);
  expect(await ids()).toEqual([newer.id, older.id]);
  expect(await ids('--app', HOSTILE)).toEqual([newer.id]);
  expect(await ids('--build', 'b1')).toEqual([older.id]);
  expect(await ids('--app', 'first', '--build', 'b2')).toEqual([]);
});

test('list goes through every page, and shows a recording once if the pages shift', async () => {
  const all = Array.from({ length: 250 }, (_, index) => ({ id: `r${index}` }));
  const expected = [...all];
  const url = await standIn((request, response) => {
    const offset = Number(new URL(request.url, url).searchParams.get('offset'));
    response.end(JSON.stringify(all.slice(offset, offset + 100)));
    if (offset === 0) all.unshift({ id: 'started just now' });
  });
  expect(await json(['list', '--server', url])).toEqual(expected);
});

test("tables keep a label's control characters from the terminal", async () => {
  for (const command of [['list'], ['show', newer.id]]) {
    const { stdout } = await framescope([...command, ...at]);
    expect(stdout).toContain('a&b=c #?/\\x1b[31m\\x0a影');
    expect(stdout).not.toContain('\u001b');
  }
});

test('show prints the summary, and latest names the newest', async () => {
  expect(await json(['show', 'latest', ...at])).toEqual(newer.summary);
  const { stdout } = await framescope(['show', older.id, ...at]);
  expect(stdout).toMatch(/^Frames +6 stored, 0 lost$/m);
  expect(stdout).toMatch(/^GPU( +unknown){5}$/m);
  expect(stdout).toMatch(/^G-buffer .* 32x32 +4 +[\d,]+ +unknown +\d+\.\d{3} /m);
});

test.each(['0000000000000000', '../../healthz', 'a b\n'])(
  'showing %j, which is not there, is status 2',
  async (id) => {
    const { status, stdout, stderr } = await framescope(['show', '--json', ...at, id]);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/recording/i);
  },
);

test('the environment gives the defaults, and a flag beats it', async () => {
  const absent = await absentServer();
  expect(await json(['list'], { env: { FRAMESCOPE_SERVER: server.url } })).toHaveLength(2);
  expect(await json(['list'], { env: { FRAMESCOPE_DATA: server.data, FRAMESCOPE_SERVER: '' } })).toHaveLength(
    2,
  );
  expect(await json(['list', '--data', server.data], { env: { FRAMESCOPE_SERVER: absent } })).toHaveLength(2);
  expect(JSON.parse((await framescope(['--json', ...at, 'list'])).stdout)).toHaveLength(2);
});

test('a token is sent as a Bearer header', async () => {
  const seen = [];
  const url = await standIn((request, response) => {
    seen.push(request.headers.authorization);
    response.end('[]');
  });
  const env = { FRAMESCOPE_TOKEN: 'inherited' };
  await json(['list', '--server', url, '--token', 'typed'], { env });
  await json(['list', '--server', url], { env });
  await json(['list', '--server', url]);
  expect(seen).toEqual(['Bearer typed', 'Bearer inherited', undefined]);
});

test('a server that is absent, or is something else, is named', async () => {
  for (const url of [
    await absentServer(),
    await standIn((_, response) => response.writeHead(404).end('<html>')),
  ]) {
    const { status, stdout, stderr } = await framescope(['list', '--json', '--server', url]);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toContain(url);
  }
});

test('a recording file of the first version imports, and importing it twice changes nothing', async () => {
  expect(await json(['import', FIXTURE, ...at])).toMatchObject([
    { id: FROZEN_ID, app: 'demo', build: 'v1', device: 'test-device', ending: 'exited with status 0' },
  ]);
  const summary = await json(['show', FROZEN_ID, ...at]);
  expect(summary.streams).toMatchObject([
    { api: 'gles', frames: 20, lost_frames: 0, per_frame: { passes: 13, draws: 20 } },
  ]);

  const again = await framescope(['import', FIXTURE, '--build', 'other', ...at]);
  expect(again.status).toBe(0);
  expect(again.stderr).toContain('keeps its labels');
  expect(await json(['show', FROZEN_ID, ...at])).toEqual(summary);
});

test('import takes new labels', async () => {
  const imported = await json([
    'import',
    file(copy('aaaaaaaaaaaaaaaa')),
    '--app',
    'A',
    '--build',
    'B',
    ...at,
  ]);
  expect(imported).toMatchObject([{ app: 'A', build: 'B', device: 'test-device' }]);
});

test('a file that is cut short imports up to there and says so, and a whole copy completes it', async () => {
  const whole = copy('bbbbbbbbbbbbbbbb');
  const cut = await framescope([
    'import',
    '--json',
    file(whole.subarray(0, Math.floor(whole.length * 0.7))),
    ...at,
  ]);
  expect(cut.status).toBe(0);
  expect(cut.stderr).toContain('cut short');
  const { frames } = JSON.parse(cut.stdout)[0].streams[0];
  expect(frames).toBeGreaterThan(0);
  expect(frames).toBeLessThan(20);
  expect(await json(['import', file(whole), ...at])).toMatchObject([
    { state: 'ended', streams: [{ frames: 20 }] },
  ]);
});

test('bad files are named with their cause, and do not hold up good ones', async () => {
  const [csv, empty, folder] = [file('Application,ProcessID\n'), file(''), scratch()];
  const files = [csv, empty, file(copy('cccccccccccccccc')), folder, '/no/such/file'];
  const { status, stdout, stderr } = await framescope(['import', '--json', ...files, ...at]);
  expect(status).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject([{ id: 'cccccccccccccccc' }]);
  expect(stderr).toContain(`${csv}: it is not a Framescope recording file`);
  expect(stderr).toContain(`${empty}: it is empty`);
  expect(stderr).toContain(`${folder}: it is a folder`);
  expect(stderr).toContain('/no/such/file: No such file');
});

test("a file whose facts are spoilt gets the server's reason", async () => {
  const spoilt = copy('dddddddddddddddd');
  const zstdMagic = spoilt.indexOf(Buffer.from([0x28, 0xb5, 0x2f, 0xfd]));
  const { status, stderr } = await framescope([
    'import',
    file(spoilt.fill(0, zstdMagic, zstdMagic + 4)),
    ...at,
  ]);
  expect(status).toBe(2);
  expect(stderr).toMatch(/the server refused it: \w+/);
});

test('a mistyped import makes no archive', async () => {
  const data = join(scratch(), 'archive');
  expect((await framescope(['import', '/no/such/file', '--data', data])).status).toBe(2);
  expect(existsSync(data)).toBe(false);
});
