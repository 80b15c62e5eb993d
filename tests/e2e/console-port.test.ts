// The drop-in agent, cross-built for aarch64 and run under qemu-user on another network than its server.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventually, framesAdvance } from './browser';
import { BUILD, FRAMESCOPE, start, until } from './harness';
import { browserOn, startNetwork } from './namespaces';
import { serve } from './network';

const PROGRAMS = join(BUILD, 'tests/aarch64');
const [HOST, DEVICE] = ['192.0.2.1', '192.0.2.2'];
const PARTS = ['clock', 'allocator', 'thread', 'budget', 'stream', 'recording', 'capture'];

const hasTools = existsSync(join(PROGRAMS, 'conformance')) && !spawnSync('qemu-aarch64', ['--version']).error;
if (!hasTools) console.warn('skipped, for want of g++-aarch64-linux-gnu or qemu-user');

/** Each part's verdict and text, from the conformance program's log. */
const verdicts = (log) =>
  Object.fromEntries(
    [...log.matchAll(/^(\w+) +(ok|FAILED|skipped) +(.*)/gm)].map(([, part, ...rest]) => [
      part,
      rest.join(' '),
    ]),
  );

/** A server that wants tokens, and a devkit. With TLS, the devkit can reach nothing by dialling. */
async function startStudio(context, { tls = false } = {}) {
  const { host, device } = await startNetwork(context, '192.0.2');
  const where = { listen: tls ? '127.0.0.1:7411' : '0.0.0.0:7411', through: host.inside };
  const flags = ['--require-tokens', ...(tls ? ['--tls'] : [])];
  let server = await serve(flags, where);
  const { data, url, admin_token: admin, fingerprint } = server;
  const onHost = (args) => {
    const process = start('env', [...host.inside, FRAMESCOPE, ...args]);
    context.onTestFinished(() => process.stop());
    return process;
  };
  const ask = async (...args) => {
    const { status, stdout, stderr } = await onHost([...args, '--json', '--data', data]).done;
    if (status !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  };
  const { secret } = await ask('token', 'create', 'kit', '--role', 'ingest');
  context.onTestFinished(() => server.stop());
  return {
    host,
    url,
    admin,
    ask,
    killServer: () => server.stop('SIGKILL'),
    restartServer: async () => (server = await serve(flags, { ...where, data })),
    relay: () => onHost(['relay', DEVICE, '--server', url, '--token', secret, '--fingerprint', fingerprint]),
    /** It dials the server unless it is told to listen. */
    runOnDevice: (args, env = {}) => {
      const program = join(PROGRAMS, 'ODDITY' in env ? 'odd_conformance' : 'conformance');
      const listens = args.includes('--listen');
      const address = listens ? [DEVICE, 7412] : [HOST, 7411];
      const qemu = ['qemu-aarch64', '-L', '/usr/aarch64-linux-gnu'];
      const process = start('env', [...device.inside, ...qemu, program, ...args, ...address], {
        env: { ...(!listens && { FRAMESCOPE_TOKEN: secret }), ...env },
      });
      context.onTestFinished(() => process.stop());
      return process;
    },
  };
}

/** Checks the log, and that the server holds what the log says that it does. */
async function expectPass(studio, program, skipped = []) {
  const { status, stderr } = await program.done;
  const found = verdicts(stderr);
  for (const part of PARTS) expect(found[part], stderr).toMatch(skipped.includes(part) ? /^skipped/ : /^ok/);
  expect(status).toBe(0);

  const [, id, frames] = /^ok (\w+) is stored, all (\d+) frames of it.*cut twice/.exec(found.recording);
  const summary = await studio.ask('show', id);
  expect(summary).toMatchObject({
    app: 'conformance',
    state: 'ended',
    lost_batches: 0,
    streams: [{ frames: Number(frames), lost_frames: 0 }],
    captures: [found.capture.split(' ')[1]],
  });
  expect(Math.abs(Date.parse(summary.started) - Date.now())).toBeLessThan(3_600_000);
}

describe.runIf(hasTools)('the drop-in', () => {
  test('needs nothing of the system but memory and text functions, and keeps its notices', () => {
    const symbols = execFileSync('aarch64-linux-gnu-nm', ['-uCj', join(PROGRAMS, 'framescope.o')]);
    const needed = String(symbols).trim().split('\n');
    const allowed = new RegExp(
      '^(mem\\w+|str(len|n?cmp)|malloc|free|llroundl|__aarch64_\\w+|__\\w+tf\\d?|__stack_chk_\\w+' +
        '|__cxa_pure_virtual|operator (new|delete).*|std::(__throw_|_Hash_bytes|to_chars).*)$',
    );
    expect(needed).toContain('memcpy');
    expect(needed.filter((name) => !allowed.test(name))).toEqual([]);
    const source = readFileSync(join(BUILD, 'port/framescope.cpp'), 'utf8');
    for (const notice of ['Google Inc.', 'Yann Collet', 'END OF TERMS AND CONDITIONS']) {
      expect(source.includes(notice), notice).toBe(true);
    }
  });

  test('passes the conformance program when it dials the server', async (context) => {
    const studio = await startStudio(context);
    await expectPass(studio, studio.runOnDevice([]));
  });

  test('passes through the relay, which adds TLS and the token, with no thread or date and a stream that trickles', async (context) => {
    const studio = await startStudio(context, { tls: true });
    const relay = studio.relay();
    await until(() => relay.output.stderr.includes('waiting for the device: Connection refused'));
    const program = studio.runOnDevice(['--listen', '--bare'], { ODDITY: 'trickles', MEMORY_MIB: '9' });
    await expectPass(studio, program, ['thread']);
    await eventually(() => relay.output.stderr).toMatch(
      /7412: recording conformance: https:[^]*carrying on with[^]*has ended, and is stored/,
    );
    expect((await relay.stop('SIGINT')).status).toBe(0);
  });

  test('fails the conformance program, with the cause, on each broken port', async (context) => {
    const studio = await startStudio(context);
    const faults = [
      ['has no close', 'port', 'needs open, send, receive and close'],
      ['counts microseconds', 'clock', 'must count nanoseconds'],
      ['has a clock that wraps', 'clock', 'went back'],
      ['has a coarse clock', 'clock', 'too coarse'],
      ['misaligns memory', 'allocator', 'not aligned to 16 bytes'],
      ['never reuses memory', 'allocator', 'release does not give memory back'],
      ['runs its thread in place', 'thread', 'must run on a thread of its own'],
      ['does not join', 'thread', 'thread_join returned while the thread still ran'],
      ['overstates what it sent', 'stream', 'return exactly how many they moved'],
      ['changes bytes', 'stream', 'some came back different'],
      ['waits to receive', 'stream', 'It must return 0 at once'],
      ['takes a quiet stream for a closed one', 'stream', 'With nothing to read it must return 0'],
      ['none', 'stream', 'it refuses the token', { FRAMESCOPE_TOKEN: 'fs_wrong' }],
    ];
    const runs = faults.map(([oddity, , , env]) => studio.runOnDevice([], { ODDITY: oddity, ...env }));
    for (const [index, [oddity, part, cause]] of faults.entries()) {
      const { status, stderr } = await runs[index].done;
      const failures = Object.entries(verdicts(stderr)).filter(([, text]) => text.startsWith('FAILED'));
      expect(failures, `${oddity}:\n${stderr}`).toEqual([[part, expect.stringContaining(cause)]]);
      expect(status).toBe(1);
    }
  });

  test('loses nothing when the relay and the server are killed, and is watched and captured from a browser', async (context) => {
    const studio = await startStudio(context, { tls: true });
    const program = studio.runOnDevice(['--listen', '--play', 600]);
    const first = studio.relay();
    const [link, id] = await until(() => /https:\S+\/recordings\/(\w+)/.exec(first.output.stderr));
    const stored = async () => (await studio.ask('show', id)).streams[0]?.frames ?? 0;
    await until(stored, 'a frame');

    await first.stop('SIGKILL');
    const second = studio.relay();
    await until(() => second.output.stderr.includes(link));
    await studio.killServer();
    await until(() => second.output.stderr.includes('Connection refused. The device keeps its frames'));
    await studio.restartServer();
    const before = await stored();
    await eventually(stored).toBeGreaterThan(before);
    expect(await studio.ask('show', id)).toMatchObject({ lost_batches: 0, streams: [{ lost_frames: 0 }] });
    expect(program.output.stderr).toContain('connected to the server');

    const browser = await browserOn(context, studio.host, ['--no-proxy-server']);
    const page = await browser.newPage({ ignoreHTTPSErrors: true, reducedMotion: 'reduce' });
    page.setDefaultTimeout(60_000);
    await page.goto(link);
    await page.getByLabel('Token', { exact: true }).fill(studio.admin);
    await page.keyboard.press('Enter');
    await framesAdvance(page);
    await page.getByRole('button', { name: 'Capture', exact: true }).click();
    const [path] = await until(() => /\/captures\/\w+/.exec(page.url()), 'a capture');
    await page.locator('.draw-card').first().waitFor();

    await page.goto(`${studio.url}${path}?draw=1&detail=state`);
    const tab = () => page.locator('#draw-tab').innerText();
    await eventually(tab).toMatch(/Blitter[^]*Tile mode\s+8x8, row by row/i);
    await page.locator('#draw-tab-shaders').click();
    await eventually(tab).toContain('as a binary of 8 B');
    const download = page.waitForEvent('download');
    await page.getByRole('button', { name: 'Save binary' }).click();
    expect(readFileSync(await (await download).path()).toString('hex')).toBe('424c4954000181bf');

    // The scene keeps this texture as tiles of BGRA, and hands it over in rows of 256 bytes.
    const texels = await page.evaluate(async (route) => {
      const { frame } = (await (await fetch(`${route}/document`)).json()).capture;
      const { picture } = frame.textures.find((one) => one.label === 'Ball').planes[0];
      return [...new Uint8Array(await (await fetch(`${route}/pictures/${picture}`)).arrayBuffer())];
    }, `/api/v1${path}`);
    const painted = Array.from({ length: 40 * 40 }, (_, at) => [
      255,
      60 + 4 * Math.floor(at / 40),
      2 * (at % 40),
    ]);
    expect(texels.filter((_, at) => at % 4 < 3)).toEqual(painted.flat());
  });
});
