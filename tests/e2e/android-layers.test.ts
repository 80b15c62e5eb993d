// The real layers under a stand-in for Android's loaders, in a sandbox with no network.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { LAYERS, PACKAGE, plugInPhone } from './android-phone';
import { startServer, until } from './harness';

const RED = [255, 0, 0, 255];
const BLUE = [0, 0, 255, 255];

let server;
beforeAll(async () => {
  server = await startServer();
});

async function record(flags, extras) {
  const phone = await plugInPhone();
  const result = await phone.run(['--server', server.url, '--json', ...flags], extras).done;
  expect(result.status, result.stderr).toBe(0);
  const recordings = JSON.parse(result.stdout);
  expect(recordings).toHaveLength(1);
  const [{ id, captures }] = recordings;
  return { ...result, id, captures, summary: await server.get(`recordings/${id}/summary`) };
}

async function eventsOf(id) {
  const { events } = await server.get(`recordings/${id}/streams/1/plot`);
  return events.toSorted((a, b) => a.at_ms - b.at_ms).filter(({ name }) => name !== 'Device created');
}

test("the library needs none of ours, and exports no GL name that could take the place of the system's", () => {
  const layer = join(LAYERS, 'arm64-v8a/libVkLayer_framescope.so');
  const dynamic = execFileSync('readelf', ['-dW', layer], { encoding: 'utf8' });
  expect(dynamic).toMatch(/NEEDED.*libc\.so/);
  expect(dynamic).not.toMatch(/NEEDED.*(framescope|ssl|crypto|zstd|boost)/);
  const exported = execFileSync('nm', ['-D', '--defined-only', layer], { encoding: 'utf8' });
  expect(exported).toMatch(/ AndroidGLESLayer_Initialize$/m);
  expect(exported).not.toMatch(/ (e?gl[A-Z]\w+|dlsym)$/m);
});

test.each([
  { api: 'gles', vertices: 4 },
  { api: 'vulkan', vertices: 6 },
])('an app on $api is recorded and captured', async ({ api, vertices }) => {
  const { id, summary, captures, stderr } = await record(['--frames', 40, '--capture-frame', 20], { api });
  expect(summary.app).toBe(PACKAGE);
  expect(summary.streams).toMatchObject([
    { api, frames: 40, lost_frames: 0, per_frame: { draws: 1, vertices } },
  ]);
  expect(await server.get(`recordings/${id}`)).toMatchObject({
    device: 'Pixel 6',
    os: expect.stringContaining('Android 14 (API 34)'),
    properties: { scheduler: 'counters' },
  });
  expect(stderr).toContain(`stored ${id} (stopped by --frames 40)`);

  const { frame, notes } = (await server.get(`captures/${captures[0]}/document`)).capture;
  const picture = frame.draws.at(-1).pictures[0];
  const answer = await fetch(`${server.url}/api/v1/captures/${captures[0]}/pictures/${picture}`);
  const texels = [...new Uint8Array(await answer.arrayBuffer())];
  expect(texels).toHaveLength(32 * 48 * 4);
  // Rows are in each API's own order, in which the red half comes first.
  expect([texels.slice(0, 4), texels.slice(-4)]).toEqual([RED, BLUE]);
  expect(/not decompiled on Android/.test(notes)).toBe(api === 'vulkan');
});

test('an app on both APIs gives one recording with a stream for each', async () => {
  const { summary } = await record(['--frames', 20], { api: 'both' });
  expect(summary.streams.map(({ api }) => api).sort()).toEqual(['gles', 'vulkan']);
});

test.each(['gles', 'vulkan'])(
  'on %s, leaving the screen, turning and losing the window are events in one stream',
  async (api) => {
    const { id, summary } = await record(['--frames', 50], { api, steps: '10 suspend 10 rotate 10 lose' });
    expect(summary.streams).toMatchObject([{ frames: 50 }]);
    const events = (await eventsOf(id)).filter(({ name }) => name !== 'Pre-rotated');
    expect(events.map(({ name }) => name)).toEqual([
      'Suspend',
      'Resume',
      'Rotation',
      'Surface lost',
      'Suspend',
      'Resume',
    ]);
    expect(events[1].at_ms - events[0].at_ms).toBeGreaterThan(399);
    expect(events[2].text).toContain('landscape');
    const { interrupted } = await server.get(`recordings/${id}/streams/1/plot`);
    expect(interrupted.map(({ first_frame }) => first_frame)).toEqual([11, 21, 31]);
    expect(summary.streams[0].interrupted_frames).toBe(3);
  },
);

test('a Vulkan app that leaves turning its picture to the compositor is warned', async () => {
  const { id } = await record(['--frames', 10], { api: 'unrotated-vulkan', steps: '5 rotate' });
  expect(await eventsOf(id)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: 'Rotation', text: expect.stringContaining('landscape') }),
      expect.objectContaining({ name: 'Not pre-rotated', severity: 'warning' }),
    ]),
  );
});

test('the thermal state and the battery are on the plot, which shows the phone heating up', async () => {
  const phone = await plugInPhone({ thermal: '0' });
  const running = phone.run(['--server', server.url]);
  const id = await running.id();
  const latest = async () => {
    const { sensors } = await server.get(`recordings/${id}/streams/1/plot`);
    return Object.fromEntries(
      sensors.map(({ label, max, throttled }) => [label, [max.at(-1), throttled.at(-1)]]),
    );
  };
  await until(async () => (await latest())['Thermal state'][0] === 0);
  phone.write('thermal', '3');
  await until(async () => (await latest())['Thermal state'][0] === 3);
  expect(await latest()).toMatchObject({
    'Thermal state': [3, true],
    Battery: [81, false],
    Temperature: [36.5, false],
    Charging: [1, false],
  });
  phone.write('thermal', '');
  await until(async () => (await latest())['Thermal state'][0] === null);
  await running.stop('SIGINT');
});

test('a wrong property is named in logcat, and the app draws on', async () => {
  const phone = await plugInPhone({ 'properties/debug.framescope.spool_bytes': '12' });
  const { stderr, status } = await phone.run(['--server', server.url], { steps: '5 exit' }).done;
  expect(stderr).toMatch(/logcat: FRAMESCOPE_SPOOL_BYTES=12 is wrong/);
  expect(stderr).toContain('nothing was recorded');
  expect(status).toBe(0);
});
