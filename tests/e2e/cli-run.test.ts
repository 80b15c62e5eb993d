// `framescope run` as a wrapper: streams, statuses, signals, scripts and the ways a program ends.
import { cpSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { TINY, TINY_SH, framescope, isAlive, json, startRun } from './cli-support';
import { BUILD, FRAMESCOPE, run, scratch, startServer, until } from './harness';

let server;
beforeAll(async () => {
  server = await startServer();
});
const begin = (flags, command, options = {}) =>
  startRun(['--server', server.url, ...flags], command, options);
const stored = (id) => server.get(`recordings/${id}`);
const shell = (script) => ['sh', '-c', script];

test('all is stored when it returns, with the labels given', async () => {
  const labels = { app: 'my game', build: 'b1', branch: 'main', scenario: 'menu', device: 'kit' };
  const temporary = scratch();
  const running = begin(
    Object.entries(labels).flatMap(([name, value]) => [`--${name}`, value]),
    [...TINY, '--fps', 0, '--frames', 25],
    { env: { TMPDIR: temporary } },
  );
  const { status, stdout, stderr } = await running.done;
  const [id] = running.ids();
  expect([status, stdout]).toEqual([0, '']);
  expect(stderr).toContain(`${server.url}/recordings/${id}`);
  expect(await stored(id)).toMatchObject({
    ...labels,
    state: 'ended',
    ending: 'exited with status 0',
    streams: [{ frames: 25, lost_frames: 0 }],
  });
  expect(readdirSync(temporary)).toEqual([]);
});

test('stdin, stdout and arguments reach the program untouched', async () => {
  const words = ['[a,b]', '', '--json', '--', 'two words', '%%'];
  const script = `${TINY_SH} --frames 1; cat; printf '<%s>' "$@"`;
  const { stdout } = await begin([], [...shell(script), 'sh', ...words], { input: 'typed\n' }).done;
  expect(stdout).toBe('typed\n<[a,b]><><--json><--><two words><%%>');
});

test('with --json, stdout is the recordings and the program prints to stderr', async () => {
  const running = begin(['--json'], [...TINY, '--frames', 2, '--times']);
  const { stdout, stderr } = await running.done;
  expect(JSON.parse(stdout)).toMatchObject([{ id: running.ids()[0], stored: true, file: null }]);
  expect(stderr).toContain('frame 2 ms');
});

test('the agent joins LD_PRELOAD, and its settings follow the flags', async () => {
  const { stdout } = await begin(['--detail', 'watched', '--gpu-timing', 'off'], ['env'], {
    env: { LD_PRELOAD: 'libm.so.6' },
  }).done;
  expect(stdout).toMatch(/^LD_PRELOAD=libm.so.6:\/.*\/libframescope-gl.so$/m);
  expect(stdout).toContain('FRAMESCOPE_DETAIL=watched\n');
  expect(stdout).toContain('FRAMESCOPE_GPU_TIMING=off\n');
});

test('it works from a folder whose name LD_PRELOAD cannot hold', async () => {
  const home = join(scratch(), 'my tools: $new');
  mkdirSync(join(home, 'bin'), { recursive: true });
  cpSync(FRAMESCOPE, join(home, 'bin/framescope'));
  cpSync(join(BUILD, 'lib'), join(home, 'lib'), { recursive: true });
  const args = ['run', '--json', '--server', server.url, '--', ...TINY, '--frames', 2];
  expect(JSON.parse((await run(join(home, 'bin/framescope'), args)).stdout)).toMatchObject([
    { stored: true },
  ]);

  const cornered = await run(join(home, 'bin/framescope'), args, { env: { TMPDIR: home } });
  expect(cornered.status).toBe(2);
  expect(cornered.stderr).toContain('set TMPDIR');
});

test('a program that never draws keeps its status, leaves no recording, and is explained', async () => {
  const running = begin(['--app', 'idle'], shell('exit 7'));
  const { status, stderr } = await running.done;
  expect(status).toBe(7);
  expect(stderr).toContain('drew nothing');
  expect(running.ids()).toEqual([]);
  expect(await json(['list', '--server', server.url, '--app', 'idle'])).toEqual([]);
});

test.each([
  ['/no/such/program', 'No such file'],
  ['/etc/passwd', 'Permission denied'],
])('%s cannot be started, which is status 2 with the cause', async (program, cause) => {
  const { status, stderr } = await begin([], [program]).done;
  expect(status).toBe(2);
  expect(stderr).toContain(`${program}: ${cause}`);
});

test('an id file that cannot be written stops the run before it starts', async () => {
  const result = await framescope([
    'run',
    '--server',
    server.url,
    '--id-file',
    '/no/such/ids',
    '--',
    'echo',
    'ran',
  ]);
  expect([result.status, result.stdout]).toEqual([2, '']);
  expect(result.stderr).toContain('/no/such/ids');
});

test('a crash is status 128 + the signal, and the recording says so', async () => {
  const running = begin([], shell(`ulimit -c 0; echo $$; exec ${TINY_SH} --times`));
  const id = await running.firstId();
  const before = await until(async () => (await stored(id)).streams[0]?.frames);
  process.kill(parseInt(running.output.stdout), 'SIGSEGV');
  expect((await running.done).status).toBe(139);
  const recording = await stored(id);
  expect(recording).toMatchObject({
    state: 'ended',
    ending: 'killed by signal 11 (Segmentation fault); its last 60 ms or so may be missing',
  });
  expect(recording.streams[0].frames).toBeGreaterThanOrEqual(before);
});

test('--frames stores exactly that many, and ends a script and its children with status 0', async () => {
  const running = begin(
    ['--frames', 12],
    shell(`sleep 600 & echo $!; ${TINY_SH} --fps 0; echo after; exit 9`),
  );
  const { status, stdout } = await running.done;
  expect(status).toBe(0);
  expect(stdout).toMatch(/^\d+\n$/);
  expect(isAlive(parseInt(stdout))).toBe(false);
  expect(await stored(running.ids()[0])).toMatchObject({
    ending: 'stopped by --frames 12',
    streams: [{ frames: 12, lost_frames: 0, first_frame: 1 }],
  });
});

test('--duration ends even a program that ignores SIGTERM, with status 0', async () => {
  const { status, stdout } = await begin(['--duration', 0.5], shell(`trap '' TERM; echo $$; sleep 600`)).done;
  expect(status).toBe(0);
  expect(isAlive(parseInt(stdout))).toBe(false);
});

test('a limit that ends only what a failed launcher left does not hide the failure', async () => {
  expect((await begin(['--duration', 2], shell('sleep 600 & exit 3')).done).status).toBe(3);
});

test('a spool that its program spoilt is reported, and the rest is stored', async () => {
  const script = `${TINY_SH} --frames 2; printf '%040d' 7 >"$FRAMESCOPE_SPOOL_DIR/spoilt.spool"`;
  const running = begin([], shell(script));
  const { status, stderr } = await running.done;
  expect(status).toBe(2);
  expect(stderr).toContain('cannot read the spool spoilt.spool');
  expect(await stored(running.ids()[0])).toMatchObject({ streams: [{ frames: 2 }] });
});

test('a script makes a recording for each process that draws', async () => {
  const running = begin(
    [],
    shell(`${TINY_SH} --fps 0 --frames 3; ls >/dev/null; ${TINY_SH} --fps 0 --frames 5; exit 4`),
  );
  expect((await running.done).status).toBe(4);
  const recordings = await Promise.all(running.ids().map(stored));
  expect(recordings.map((recording) => recording.streams[0].frames).sort()).toEqual([3, 5]);
  expect(recordings[0].ending).toBe('exited; its launcher exited with status 4');
});

test('a child that draws on after its launcher has gone is waited for, and a daemon is not', async () => {
  const running = begin([], shell(`(sleep 0.3; exec ${TINY_SH} --frames 20) & sleep 600 >&- 2>&- & echo $!`));
  const { status, stdout } = await running.done;
  const daemon = parseInt(stdout);
  expect([status, isAlive(daemon)]).toEqual([0, true]);
  process.kill(daemon);
  expect(await stored(running.ids()[0])).toMatchObject({ state: 'ended', streams: [{ frames: 20 }] });
});

test('a job that the calling shell started earlier is not ours to end', async () => {
  const script = `sleep 600 >&- 2>&- & echo $!; exec '${FRAMESCOPE}' run --server ${server.url} --duration 0.1 -- sleep 600`;
  const job = parseInt((await run('sh', ['-c', script])).stdout);
  expect(isAlive(job)).toBe(true);
  process.kill(job);
});

test.each(['SIGINT', 'SIGTERM'])('%s reaches the program, and every frame is stored', async (signal) => {
  const running = begin([], [...TINY, '--times']);
  await running.presentMore(3);
  expect((await running.stop(signal)).status).toBe(0);
  expect((await stored(running.ids()[0])).streams[0].frames).toBe(running.presented());
});

test('in a terminal, the program can read the keyboard, and Ctrl-C reaches it once', async () => {
  const program = `read word; echo "got $word"; trap "echo caught" INT; ${TINY_SH} & until wait; do :; done; echo end`;
  const keys = `echo hello; until [ -s ids ]; do sleep 0.05; done; printf '\\003'; until [ -e done ]; do sleep 0.05; done`;
  const command = `exec '${FRAMESCOPE}' run --server ${server.url} --id-file ids -- sh -c "$PROGRAM"`;
  const { stdout } = await run('sh', ['-c', `(${keys}) | (script -qec "$COMMAND" /dev/null; touch done)`], {
    cwd: scratch(),
    env: { PROGRAM: program, COMMAND: command, SHELL: '/bin/sh' },
  });
  expect(stdout.match(/got hello|caught|end\b|stored/g)).toEqual(['got hello', 'caught', 'end', 'stored']);
});

test('a decimal-comma locale changes no number that is read or printed', async () => {
  const locales = scratch();
  await run('localedef', ['-i', 'de_DE', '-f', 'ISO-8859-1', join(locales, 'de_DE')]);
  const env = { LOCPATH: locales, LC_ALL: 'de_DE' };
  expect((await run('printf', ['%.1f', 1], { env })).stdout).toBe('1,0');

  const { stdout: id } = await begin([], shell(`${TINY_SH} --frames 3; cat ids`), { env }).done;
  const show = ['show', '--server', server.url, id.trim()];
  expect((await framescope(show, { env })).stdout).toBe((await framescope(show)).stdout);
  expect((await begin(['--duration', '0.1'], ['sleep', 600], { env }).done).status).toBe(0);
});
