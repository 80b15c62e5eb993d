// Backing up an archive while the demo records into it, restoring it, and verifying both.
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { TINY, file, framescope, json, startRun } from './cli-support';
import { ROOT, scratch, startDisplay, startServer, until } from './harness';

const backup = join(scratch(), 'team.framescope-backup');
let server;
let ended;
let liveId;
let framesBefore;

beforeAll(async () => {
  const env = await startDisplay();
  server = await startServer();
  ended = await server.record([TINY[0], '--size', '256x256', '--draws', '4'], {
    flags: ['--frames', 6, '--capture-frame', 3],
    env,
  });
  const live = startRun(['--server', server.url], TINY, { env });
  liveId = await live.firstId();
  const frames = async () => (await server.get(`recordings/${liveId}`)).streams[0].frames;
  framesBefore = await until(frames);
  await json(['backup', backup, '--server', server.url]);
  expect(await json(['verify', '--data', server.data])).toMatchObject({ ok: true, recordings: 2 });
  const framesAfter = await frames();
  await until(async () => (await frames()) > framesAfter, 'the demo to go on being recorded');
  await live.stop();
});

async function restored() {
  const data = join(scratch(), 'a folder?#%41');
  await json(['restore', backup, '--data', data]);
  return data;
}

test('a backup taken while an agent records restores to an archive that serves the same', async () => {
  expect(statSync(backup).mode & 0o077).toBe(0);
  expect((await server.get(`recordings/${liveId}`)).lost_batches).toBe(0);
  const data = await restored();
  expect(await json(['verify', '--data', data])).toMatchObject({ ok: true, captures: 1, unchecked_pages: 0 });

  const copy = await startServer({ data });
  for (const route of [
    `recordings/${ended.id}/summary`,
    `recordings/${ended.id}/streams/1/frames/5`,
    `captures/${ended.summary.captures[0]}/document`,
  ]) {
    expect(await copy.get(route)).toEqual(await server.get(route));
  }
  const cut = await copy.get(`recordings/${liveId}`);
  expect(cut.state).toBe('disconnected');
  expect(cut.streams[0].frames).toBeGreaterThanOrEqual(framesBefore);
});

test('restore refuses a folder that is in use and a file that is cut short, and makes nothing', async () => {
  const data = join(scratch(), 'new');
  for (const [source, target, cause] of [
    [backup, server.data, 'not empty'],
    [file(readFileSync(backup).subarray(0, -40)), data, 'cut short'],
    [file('some text\n'), data, 'not a Framescope backup'],
  ]) {
    const { status, stderr } = await framescope(['restore', source, '--data', target]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  }
  expect(existsSync(data)).toBe(false);
});

test('verify exits with 1 and names the capture whose picture has a flipped bit', async () => {
  const data = await restored();
  const folder = join(data, 'blobs', readdirSync(join(data, 'blobs'))[0]);
  const blob = join(folder, readdirSync(folder)[0]);
  const bytes = readFileSync(blob);
  bytes[bytes.length >> 1] ^= 4;
  writeFileSync(blob, bytes);
  const { status, stdout } = await framescope(['verify', '--data', data]);
  expect([status, stdout]).toEqual([1, expect.stringContaining(ended.summary.captures[0])]);

  writeFileSync(join(data, 'archive.sqlite'), 'no database');
  const unservable = await framescope(['verify', '--json', '--data', data]);
  expect([unservable.status, JSON.parse(unservable.stdout).ok]).toEqual([1, false]);
  expect((await framescope(['verify', '--data', join(data, 'mistyped')])).status).toBe(2);
});

test('a frozen backup of version 1 still restores, whole', async () => {
  const frozen = join(scratch(), 'frozen.framescope-backup');
  writeFileSync(
    frozen,
    gunzipSync(readFileSync(join(ROOT, 'tests/fixtures/backup-v1.framescope-backup.gz'))),
  );
  const data = join(scratch(), 'restored');
  await json(['restore', frozen, '--data', data]);
  expect(await json(['verify', '--data', data])).toMatchObject({ ok: true, captures: 1 });
  expect(await json(['show', 'latest', '--data', data])).toMatchObject({
    build: 'A',
    streams: [{ frames: 6 }],
  });
});
