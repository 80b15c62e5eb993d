// The Windows server, command line and agent, used as a team would. tests/platforms/windows.sh runs it.
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { FRAMESCOPE, freePort, run, startServer, until } from '../../e2e/harness';
import { expectKnownTimes } from '../../e2e/timestamps-example';
import { AWKWARD, awkwardFolder, cli, example, json, serve, startCli, startExe, windowsPath } from './wine';

const ENGINE = example('timestamps');
const FOREVER = 1_000_000;
const idIn = (output) => until(() => /recording ([0-9a-f]{16})/.exec(output.stderr)?.[1], 'an id');

describe('a server', () => {
  let server;
  let at;
  beforeAll(async () => {
    server = await serve();
    at = ['--data', server.data];
  });
  const record = async (flags, command) => (await json(['run', ...at, ...flags, '--', ...command]))[0];
  const framesOf = async (id) => (await server.get(`recordings/${id}`)).streams[0].frames;

  test('serves the dashboard', async () => {
    const page = await (await fetch(server.url)).text();
    const script = /<script[^>]* src="([^"]+)"/.exec(page)[1];
    const served = await (await fetch(new URL(script, server.url))).text();
    const linux = await startServer();
    expect(served.length).toBeGreaterThan(64 * 1024);
    expect(served === (await (await fetch(new URL(script, linux.url))).text())).toBe(true);
  });

  test('keeps a second one off its archive, and off its port', async () => {
    const held = await cli(['serve', ...at, '--listen', '127.0.0.1:0']);
    expect([held.status, held.stderr]).toEqual([2, expect.stringContaining(`holds it, at ${server.url}`)]);
    const other = ['--data', windowsPath(awkwardFolder())];
    const taken = await cli(['serve', ...other, '--listen', `127.0.0.1:${server.port}`]);
    expect([taken.status, taken.stderr]).toEqual([2, expect.stringContaining('cannot listen')]);
  });

  test('records a program that links the C API, and lists and shows it', async () => {
    const words = ['a "quoted" word\\', '', AWKWARD];
    const { id, ending } = await record(['--scenario', AWKWARD], [ENGINE, 40, 6, ...words]);
    expect(ending).toBe('exited with status 0');
    await expectKnownTimes(server.get, id);
    const shown = await json(['show', id, ...at]);
    expect(shown).toMatchObject({ app: 'framescope-example-timestamps.exe', scenario: AWKWARD });
    expect(shown.os).toMatch(/^Windows 10\.0\.\d+, under Wine/);
    expect(shown.command_line.slice(3)).toEqual(words);
    const { stdout } = await cli(['list', ...at]);
    expect(stdout).toContain(AWKWARD);
    expect(stdout).not.toContain('\r');
  });

  test('finds the pass that made a build slower', async () => {
    for (const [build, sceneMs] of Object.entries({ A: 6, B: 9 })) {
      await record(['--app', 'game', '--build', build, '--repeat', 3], [ENGINE, 150, sceneMs]);
    }
    const { status, stdout } = await cli([
      'compare',
      'build:A',
      'build:B',
      '--app',
      'game',
      '--check',
      ...at,
    ]);
    expect(stdout).toMatch(/> Scene +6\.00 ms +9\.00 ms +\+50\.0%/);
    expect(status).toBe(1);
  });

  test('ends a program at --frames, and says when there is none to start or nothing was drawn', async () => {
    const { id, ending } = await record(['--frames', 25], [ENGINE, FOREVER]);
    expect([ending, await framesOf(id)]).toEqual(['stopped by --frames 25', 25]);
    const missing = await cli(['run', ...at, '--', 'no-such-game.exe']);
    expect([missing.status, missing.stderr]).toEqual([2, expect.stringContaining('cannot start no-such')]);
    const blank = await cli(['run', ...at, '--', 'cmd', '/c', 'exit', 7]);
    expect([blank.status, blank.stderr]).toEqual([7, expect.stringContaining("links Framescope's C API")]);
  });

  test('follows a game that its launcher leaves behind', async () => {
    const { id } = await record([], ['cmd', '/c', 'start', '/b', '', ENGINE, 200]);
    expect(await framesOf(id)).toBe(200);
  });

  test("times Direct3D 11's passes, and ends the program by closing its window", async () => {
    const words = ['run', ...at, '--frames', 40, '--', example('d3d11'), FOREVER];
    const [{ id, ending }] = await json(words);
    // Had it been killed, this would go on to say that the end may be missing.
    expect(ending).toBe('stopped by --frames 40');
    const [stream] = (await server.get(`recordings/${id}/summary`)).streams;
    expect(stream).toMatchObject({ api: 'd3d11', frames: 40, per_frame: { passes: 2, draws: 41 } });
    const [scene, overlay] = stream.passes;
    expect([scene.name, overlay.name]).toEqual(['Scene', 'Overlay']);
    expect(overlay.gpu_ms).toBeGreaterThan(0);
    // It has forty times the work.
    expect(scene.gpu_ms).toBeGreaterThan(overlay.gpu_ms);
  });

  test('captures a frame of a running program, which Linux can read', async () => {
    const program = startCli(['run', ...at, '--', example('capture'), FOREVER]);
    const id = await idIn(program.output);
    await until(async () => (await framesOf(id)) > 20);
    const file = join(awkwardFolder(), `${AWKWARD}.framescope-capture`);
    const capture = await json(['capture', id, '-o', windowsPath(file), ...at]);
    expect(capture).toMatchObject({ state: 'stored', pictured_draws: 4 });
    expect((await cli(['inspect', windowsPath(file)])).stdout).toContain('Tone map');
    expect((await run(FRAMESCOPE, ['inspect', file])).stdout).toContain('Tone map');

    // Wine turns the signal into Ctrl-C, for that process alone. The second one ends the program.
    await until(() => program.child.kill('SIGINT') && program.output.stderr.includes(`stored ${id}`));
    await program.done;
    expect(await server.get(`recordings/${id}`)).toMatchObject({ state: 'ended' });
  });

  test('is backed up and verified while it serves, and restored on both systems', async () => {
    const before = (await json(['list', ...at])).map(({ id }) => id);
    expect(before.length).toBeGreaterThan(5);
    const file = join(awkwardFolder(), 'backup');
    writeFileSync(file, 'an older one');
    await json(['backup', windowsPath(file), ...at]);
    expect(await json(['verify', ...at])).toMatchObject({ ok: true, recordings: before.length });

    const restored = ['--data', windowsPath(join(awkwardFolder(), 'restored'))];
    await json(['restore', windowsPath(file), ...restored]);
    expect(await json(['verify', ...restored])).toMatchObject({ ok: true, recordings: before.length });
    const onLinux = ['--data', join(awkwardFolder(), 'restored')];
    expect(await run(FRAMESCOPE, ['restore', file, ...onLinux])).toMatchObject({ status: 0 });
    expect((await run(FRAMESCOPE, ['verify', ...onLinux])).stdout).toContain('No damage');
  });

  test('closes its archive on Ctrl-C', async () => {
    expect(await server.stop('SIGINT')).toMatchObject({ status: 0 });
    expect(readdirSync(server.folder).filter((name) => /-wal|tmp/.test(name))).toEqual([]);
  });
});

test('--data starts a server in the background, which then ends', async () => {
  const folder = awkwardFolder();
  const archive = join(folder, 'framescope');
  const [{ id, link }] = await json(['run', '--data', windowsPath(archive), '--', ENGINE, 40]);
  const gone = () =>
    fetch(link).then(
      () => false,
      () => true,
    );
  await until(() => !readdirSync(archive).some((name) => name.endsWith('-wal')), 'the server to end');
  expect(await gone()).toBe(true);
  expect((await json(['show', 'latest', '--data', windowsPath(archive)])).id).toBe(id);
});

test('the default archive is in %LOCALAPPDATA%', async () => {
  const { stderr } = await cli(['list']);
  expect(stderr).toMatch(/no archive at C:\\users\\[^\\]+\\AppData\\Local\\framescope;/);
});

test('a server that is killed loses nothing, and its port and archive are free at once', async () => {
  const first = await serve();
  const program = startCli(['run', '--server', first.url, '--', ENGINE, 600]);
  const id = await idIn(program.output);
  await until(async () => (await first.get(`recordings/${id}`)).streams[0].frames > 0);
  await first.stop('SIGKILL');
  const second = await serve(first);
  expect(await program.done).toMatchObject({ status: 0 });
  expect((await second.get(`recordings/${id}/summary`)).streams).toMatchObject([
    { frames: 600, lost_frames: 0 },
  ]);
  await second.stop('SIGINT');
});

test('with no server, the spool becomes a file to import', async () => {
  const cwd = awkwardFolder();
  const absent = ['--server', `http://127.0.0.1:${await freePort()}`, '--wait', 0];
  const [{ id, file, stored }] = await json(['run', ...absent, '--', ENGINE, 40], { cwd });
  expect([stored, file]).toEqual([false, windowsPath(join(cwd, `${id}.framescope-recording`))]);
  const server = await serve();
  await json(['import', file, '--data', server.data]);
  await expectKnownTimes(server.get, id);
  await server.stop('SIGINT');
});

test('TLS and tokens: a pinned certificate is trusted, and an unknown one is not', async () => {
  const server = await serve({ flags: ['--tls', '--require-tokens'] });
  const at = ['--server', server.url, '--token', server.admin_token];
  const untrusted = await cli(['list', ...at]);
  expect([untrusted.status, untrusted.stderr]).toEqual([2, expect.stringContaining('no trusted CA')]);
  const env = {
    FRAMESCOPE_SERVER: server.url,
    FRAMESCOPE_TOKEN: server.admin_token,
    FRAMESCOPE_FINGERPRINT: server.fingerprint,
  };
  expect(await startExe(ENGINE, [40], { env }).done).toMatchObject({ status: 0, stderr: '' });
  const authority = ['--ca-file', `${server.data}\\tls\\certificate.pem`];
  expect((await json(['show', 'latest', ...at, ...authority])).streams).toMatchObject([{ frames: 40 }]);
  await server.stop('SIGINT');
});

/** A C program, linked as a user would, that presents five frames and never stops its recording. */
function game(lastStatement) {
  const source = `#include <framescope.h>
    #include <windows.h>
    int main(void) {
      framescope_recording* recording = framescope_shared();
      framescope_stream_id window = framescope_stream_open(recording, "Window", "d3d11", "None");
      framescope_context* context = framescope_context_open(recording, "Main");
      for (int frame = 0; frame < 5; ++frame) framescope_present(context, window);
      ${lastStatement};
    }`;
  const built = process.env.WINDOWS_BUILD;
  const exe = join(awkwardFolder(), 'game.exe');
  const flags = [`-I${built}/include`, '-xc', '-', '-xnone', `${built}/lib/framescope.lib`, '-o', exe];
  execFileSync('x86_64-w64-mingw32-gcc-posix', flags, { input: source });
  return { exe, env: { WINEPATH: windowsPath(`${built}/bin`) } };
}

test('a Windows game that ends without stopping its recording still reaches a Linux server', async () => {
  const linux = await startServer();
  const { exe, env } = game('return 0');
  const played = await startExe(exe, [], { env: { ...env, FRAMESCOPE_SERVER: linux.url } }).done;
  expect(played).toMatchObject({ status: 0, stderr: '' });
  expect(await linux.get('recordings/latest')).toMatchObject({
    app: 'game.exe',
    state: 'ended',
    streams: [{ frames: 5 }],
  });
});

test('a game that crashes keeps its frames, and its ending names the exception', async () => {
  const linux = await startServer();
  const { exe, env } = game('Sleep(3000); *(volatile int*)0 = 0');
  const { stdout } = await cli(['run', '--json', '--server', linux.url, '--', windowsPath(exe)], { env });
  expect(JSON.parse(stdout)[0].ending).toContain('killed by exception 0xC0000005 (access violation)');
  expect(await linux.get('recordings/latest')).toMatchObject({ state: 'ended', streams: [{ frames: 5 }] });
});

test('the relay forwards an agent that listens to a Linux server', async () => {
  const linux = await startServer();
  const device = `127.0.0.1:${await freePort()}`;
  const relay = startCli(['relay', device, '--server', linux.url]);
  await until(() => relay.output.stderr.includes('relaying'));
  const game = startExe(ENGINE, [600], { env: { FRAMESCOPE_SERVER: `listen://${device}` } });
  expect(await game.done).toMatchObject({ status: 0 });
  expect(await linux.get('recordings/latest')).toMatchObject({ state: 'ended', streams: [{ frames: 600 }] });
  expect(await relay.stop('SIGINT')).toMatchObject({ status: 0 });
});

test('doctor finds a sound archive and its server, and --android says that adb is missing', async () => {
  const server = await serve();
  const { ok, checks } = await json(['doctor', '--data', server.data]);
  expect(ok).toBe(true);
  expect(checks).toContainEqual(expect.objectContaining({ check: 'device', status: 'skipped' }));
  expect(checks).toContainEqual(expect.objectContaining({ check: 'server', status: 'ok' }));
  const android = await cli(['run', '--android', 'com.example.game', '--data', server.data]);
  expect([android.status, android.stderr]).toEqual([2, expect.stringContaining('adb')]);
  await server.stop('SIGINT');
});
