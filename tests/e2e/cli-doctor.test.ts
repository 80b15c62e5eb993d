// `doctor` on a sound machine, and then with each thing that it checks broken.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { FIXTURE, absentServer, backgroundEnd, file, framescope, json } from './cli-support';
import { BUILD, FRAMESCOPE, ROOT, run, scratch, startServer } from './harness';
import { serve } from './network';

/** Each finding as "STATUS: DETAIL | FIX", by its check. */
async function doctor(flags, { env = {}, command = [FRAMESCOPE] } = {}) {
  const done = await run(command[0], [...command.slice(1), 'doctor', '--json', ...flags], {
    env: { DISPLAY: undefined, LIBGL_ALWAYS_SOFTWARE: '1', ...env },
  });
  const { ok, checks } = JSON.parse(done.stdout);
  const sound = !checks.some(({ status }) => status === 'problem');
  expect([ok, done.status]).toEqual([sound, sound ? 0 : 1]);
  for (const { status, fix } of checks) expect(fix !== null).toBe(/warning|problem/.test(status));
  return Object.fromEntries(checks.map((one) => [one.check, `${one.status}: ${one.detail} | ${one.fix}`]));
}

const matching = (patterns) =>
  Object.fromEntries(Object.entries(patterns).map(([name, is]) => [name, expect.stringMatching(is)]));

/** The program, with a small disk of its own at `folder`. */
function withDisk(context, folder, options) {
  const isolated = ['unshare', '--user', '--map-root-user', '--mount'];
  if (spawnSync(isolated[0], [...isolated.slice(1), 'true']).status !== 0) {
    console.warn('skipped, since this kernel gives no user namespace');
    context.skip();
  }
  return [...isolated, 'sh', '-c', `mount -t tmpfs -o ${options} disk "$0" && exec "$@"`, folder, FRAMESCOPE];
}

describe('the device', () => {
  const faulty = join(scratch(), 'faulty.so');
  beforeAll(() => {
    execFileSync('cc', ['-shared', '-fPIC', '-o', faulty, join(ROOT, 'tests/fixtures/faulty_driver.c')]);
  });
  const device = (env, command = undefined) => doctor(['--only', 'device'], { env, command });
  const NO_DRIVERS = { __EGL_VENDOR_LIBRARY_FILENAMES: '/nowhere', VK_ICD_FILENAMES: '/nowhere' };

  test('Mesa works, its timers run, the agent loads, and nothing is recorded', async () => {
    const server = await startServer();
    const timer = /^ok: the timer read \d/;
    expect(await device({ FRAMESCOPE_SERVER: server.url })).toMatchObject(
      matching({
        gl: /^warning: llvmpipe.*draws on the CPU/,
        gles: /^warning: llvmpipe.*OpenGL ES 3/,
        vulkan: /Vulkan 1\./,
        'gl-timer': timer,
        'gles-timer': timer,
        'vulkan-timer': timer,
        'gl-interposer': /^ok: .*libframescope-gl.so/,
        'vulkan-layer': /^ok: .*libframescope-vulkan.so/,
      }),
    );
    expect(await server.get('recordings')).toEqual([]);
  });

  test('no driver is a warning, since a server needs none', async () => {
    expect(await device(NO_DRIVERS)).toMatchObject(
      matching({ gl: /^warning: .*no driver/, vulkan: /^warning: .*no driver/, 'vulkan-layer': /^skipped/ }),
    );
  });

  test.each([
    [
      'crash:eglMakeCurrent crash:vkCreateDevice',
      {
        gles: /^problem: .*signal 11.*while making a context/,
        vulkan: /^problem: .*signal 11.*while making a device/,
        threads: /^warning: .*(perf_event_paranoid|FRAMESCOPE_THREADS)/,
      },
    ],
    [
      'skip:glDrawArrays skip:vkCmdFillBuffer',
      { gl: /^problem: .*wrong colour/, vulkan: /^problem: .*wrong bytes/ },
    ],
    [
      'crash:glBeginQuery skip:vkGetQueryPoolResults',
      {
        'gles-timer': /^problem: .*reading a timer.*--gpu-timing off/,
        'vulkan-timer': /^warning: .*reads 0/,
      },
    ],
    ['huge:glGetQueryObjectui64v', { 'gl-timer': /^warning: the timer read \d{10}/ }],
  ])('a driver with %s is reported', async (FAULTS, expected) => {
    expect(await device({ LD_PRELOAD: faulty, FAULTS })).toMatchObject(matching(expected));
  });

  test('a driver that hangs is ended', async () => {
    const env = { ...NO_DRIVERS, LD_PRELOAD: faulty, FAULTS: 'hang:vkCreateInstance' };
    expect((await doctor(['--only', 'device', '--timeout', 3], { env })).vulkan).toMatch(/^problem: it hung/);
  });

  test('a driver with no timer, and a layer that is switched off', async () => {
    const env = { MESA_EXTENSION_OVERRIDE: '-GL_ARB_timer_query', VK_LOADER_LAYERS_DISABLE: '*FRAMESCOPE*' };
    expect(await device(env)).toMatchObject(
      matching({
        'gl-timer': /^warning: .*no timer/,
        'vulkan-layer': /^problem: .*VK_LOADER_LAYERS_DISABLE/,
      }),
    );
  });

  test('a damaged installation, and another one in the way', async () => {
    const home = scratch();
    cpSync(FRAMESCOPE, join(home, 'bin/framescope'));
    cpSync(join(BUILD, 'lib'), join(home, 'lib'), { recursive: true });
    const command = [join(home, 'bin/framescope')];
    // Whether the first or the last of a name wins depends on the loader's version.
    cpSync(join(home, 'lib/vulkan'), join(home, 'lib/again'), { recursive: true });
    const folders = [join(home, 'lib/vulkan'), join(BUILD, 'lib/vulkan'), join(home, 'lib/again')];
    const inTheWay = await device({ VK_LAYER_PATH: folders.join(':') });
    expect(inTheWay['vulkan-layer']).toMatch(`warning: another Framescope's loads: ${home}`);

    writeFileSync(join(home, 'lib/libframescope-gl.so'), 'damaged');
    rmSync(join(home, 'lib/vulkan'), { recursive: true });
    expect(await device({}, command)).toMatchObject(
      matching({ 'gl-interposer': /^problem: .*cannot be preloaded/, 'vulkan-layer': /^problem/ }),
    );
    rmSync(join(home, 'lib/framescope-probe'));
    expect((await device({}, command)).device).toMatch(/^problem: .*framescope-probe.*install/);
  });

  test('no place for the spool', async (context) => {
    const TMPDIR = join(scratch(), 'small');
    expect((await device({ ...NO_DRIVERS, TMPDIR })).spool).toMatch(/^problem: .*small.*TMPDIR/);
    mkdirSync(TMPDIR);
    const command = withDisk(context, TMPDIR, 'size=8m');
    expect((await device({ ...NO_DRIVERS, TMPDIR }, command)).spool).toMatch(/^problem: .*8\.0+ MiB free/);
  });
});

describe('the server', () => {
  const visit = (url, ...flags) => doctor(['--only', 'server', '--server', url, ...flags]);
  async function listen(context, handler) {
    const mock = createServer(handler).listen(0, '127.0.0.1');
    await once(mock, 'listening');
    context.onTestFinished(() => void mock.close().closeAllConnections());
    return `http://127.0.0.1:${mock.address().port}`;
  }

  test('each of TLS, the token and its role is told apart', async () => {
    const { url, data, fingerprint, admin_token } = await serve(['--tls', '--require-tokens']);
    const token = async (...flags) =>
      (await json(['token', 'create', flags[1], '--data', data, ...flags])).secret;
    const pinned = (...flags) => visit(url, '--fingerprint', fingerprint, ...flags);
    const sound = matching({ server: /^ok/, tls: fingerprint, token: /^ok/, role: /^ok/, websocket: /^ok/ });
    expect(await pinned('--token', admin_token)).toMatchObject(sound);
    expect(await doctor(['--only', 'server', '--data', data])).toMatchObject(sound);
    expect(await json(['list', '--data', data])).toEqual([]);

    expect((await visit(url)).tls).toMatch(/^problem: .*no trusted CA/);
    expect((await visit(url, '--fingerprint', '0'.repeat(64))).tls).toMatch(/^problem: .*not the pinned/);
    expect((await visit(url.replace('https', 'http'))).server).toMatch(/^problem: .*https/);
    expect((await pinned()).token).toMatch(/^problem: .*requires a token/);
    expect((await pinned('--token', 'fs_wrong')).token).toMatch(/^problem/);
    expect((await pinned('--token', await token('--role', 'read'))).role).toMatch(/^problem: .*ingest/);
    const env = {
      FRAMESCOPE_SERVER: url,
      FRAMESCOPE_FINGERPRINT: fingerprint,
      FRAMESCOPE_TOKEN: await token('--role', 'ingest', '--app', 'racer'),
      FRAMESCOPE_APP: 'golf',
    };
    expect(await doctor(['--only', 'server,archive'], { env })).toMatchObject(
      matching({ role: /^problem: .*only for racer.*golf/, archive: /^skipped/ }),
    );
  });

  test('one that is absent, silent, or not Framescope', async (context) => {
    expect((await visit(await absentServer())).server).toMatch(/^problem: cannot reach/);
    const silent = await listen(context, () => {});
    expect((await visit(silent, '--timeout', 0.2)).server).toMatch(/^problem: .*timed out/i);
    const other = await listen(context, (_, response) => response.end('<html>'));
    expect((await visit(other)).server).toMatch(/^problem: .*Framescope server/);
  });

  test('a proxy that drops WebSockets, and a token sent in the clear', async (context) => {
    const { url, admin_token } = await serve(['--require-tokens']);
    const proxy = await listen(context, (asked, response) => {
      const headers = { ...asked.headers, connection: 'close', upgrade: '' };
      request(url + asked.url, { headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode)),
      ).end();
    });
    expect(await visit(proxy, '--token', admin_token)).toMatchObject(
      matching({ role: /^ok/, websocket: /^problem: .*Upgrade/ }),
    );
    // Linux takes this address to mean loopback, and Framescope does not.
    const beyond = url.replace('127.0.0.1', '0.0.0.0');
    expect((await visit(beyond, '--token', admin_token)).tls).toMatch(/^warning: .*in the clear/);
  });

  test('its disk is nearly full', async (context) => {
    const data = scratch();
    const { url } = await serve([], { data, through: withDisk(context, data, 'size=200m').slice(0, -1) });
    expect((await visit(url))['server-disk']).toMatch(/^warning: .*MiB free/);
  });
});

describe('the archive', () => {
  const examine = (data, options = {}) => doctor(['--only', 'archive', '--data', data], options);
  const sound = scratch();
  beforeAll(async () => {
    await json(['import', '--data', sound, FIXTURE]);
    await backgroundEnd(sound);
  });
  /** A copy whose database has been changed. The offsets are those of SQLite's file header. */
  function altered(change) {
    const data = scratch();
    const bytes = readFileSync(join(sound, 'archive.sqlite'));
    change(bytes);
    writeFileSync(join(data, 'archive.sqlite'), bytes);
    return data;
  }

  test('a sound one and a missing one are left as they are', async () => {
    const before = readdirSync(sound);
    expect(await examine(sound)).toMatchObject(matching({ archive: /^ok/, database: /^ok: 1 recording/ }));
    expect((await examine(join(sound, 'not/yet'))).archive).toMatch(/^ok: .*will be made/);
    expect(readdirSync(sound)).toEqual(before);
  });

  test('a database that is damaged, old, too new or foreign', async () => {
    expect((await examine(altered((bytes) => bytes.fill(7, 0, 4096)))).database).toMatch(
      /^problem: .*verify/,
    );
    const old = scratch();
    cpSync(join(ROOT, 'tests/fixtures/archive-v1'), old, { recursive: true });
    expect((await examine(old)).database).toMatch(/^warning: .*format 1; the next server upgrades/);
    // The first format's pages have no checksums.
    const database = join(old, 'archive.sqlite');
    const bytes = readFileSync(database);
    bytes.writeUInt32BE(999, 60);
    writeFileSync(database, bytes);
    expect((await examine(old)).database).toMatch(/^problem: format 999/);
    bytes.writeUInt32BE(1, 68);
    writeFileSync(database, bytes);
    expect((await examine(old)).database).toMatch(/^problem: .*another program's/);
  });

  test('a folder that is a file, read-only or full', async (context) => {
    expect((await examine(file('text'))).archive).toMatch(/^problem: .*not a folder/);
    const data = scratch();
    expect(await examine(data, { command: withDisk(context, data, 'ro,size=8m') })).toMatchObject(
      matching({ archive: /^problem: .*Read-only/, 'archive-disk': /^problem/ }),
    );
  });

  test("root's files in a user's archive", async (context) => {
    if (process.getuid() !== 0) {
      console.warn('skipped, since only root can give a folder away');
      context.skip();
    }
    const data = altered(() => {});
    chownSync(data, 65534, 65534);
    expect((await examine(data)).archive).toMatch(/^problem: .*archive.sqlite has another owner.*chown/);
  });

  test('people get a table with the fix', async () => {
    expect(await framescope(['doctor', '--only', 'archive', '--data', file('text')])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^problem +archive +.*not a folder\n +Fix: [^]*\n1 problem, /m),
    });
  });
});
