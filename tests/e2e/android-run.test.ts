// `run --android` against a scripted adb: what it says, and that it leaves the phone as it was.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { PACKAGE, SERIAL, plugInPhone } from './android-phone';
import { absentServer, framescope, json } from './cli-support';
import { scratch, startServer, until } from './harness';
import { ask, serve } from './network';

/** Its owner was debugging another app, and had put our layers in this one by hand. */
const IN_USE = {
  'settings/enable_gpu_debug_layers': '0',
  'settings/gpu_debug_app': 'com.example.other',
  'settings/gpu_debug_layers': "VK_LAYER_KHRONOS_validation:it's $(odd)",
  'properties/debug.framescope.build': 'by "hand"',
  [`data/data/${PACKAGE}/libVkLayer_framescope.so`]: 'an older one',
};
const listing = (...lines) => ({ devices: lines.map((line) => `${line}\n`).join('') });

let server;
let there;
beforeAll(async () => {
  server = await startServer();
  there = ['--server', server.url];
});

test.each([
  ['no device', listing(), [], /no device: connect one, turn on USB debugging/],
  [
    'several devices',
    listing('A device model:Pixel_6', 'B offline'),
    [],
    /choose one with --serial: A \(Pixel_6\), B/,
  ],
  ['an unknown serial', {}, ['--serial', 'B'], /no device B; give --serial one of: R5CT1234/],
  ['an unauthorised device', listing('A   unauthorized usb:1-2'), [], /accept "Allow USB debugging\?"/],
  ['a device that is closed to us', listing('A no permissions (user in plugdev group)'), [], /udev rules/],
  ['a device that is offline', listing('A offline'), [], /as offline.*adb reconnect/],
  [
    'an old Android',
    { 'properties/ro.build.version.sdk': '28', 'properties/ro.build.version.release': '9' },
    [],
    /has Android 9, and the layers need Android 10/,
  ],
  [
    'an app that is not installed',
    { [`data/data/${PACKAGE}/saved-game`]: null },
    [],
    /not installed.*adb install/,
  ],
  [
    'an app that is not debuggable',
    { [`apps/${PACKAGE}.debuggable`]: null },
    [],
    /android:debuggable="true"/,
  ],
  [
    'no layers for its ABI',
    { [`apps/${PACKAGE}.abi`]: 'armeabi-v7a' },
    [],
    /--workflow --preset android-armeabi-v7a/,
  ],
  ['sampling', {}, ['--sample'], /perf_event_open.*simpleperf/],
  ['settings that adb may not change', { locked: '' }, [], /SecurityException.*Developer options/],
  ['an unknown activity', IN_USE, ['--activity', '.Gone'], /cannot start .*\/\.Gone: .*does not exist/],
])('with %s it says what to do, and changes nothing', async (_, files, flags, message) => {
  const phone = await plugInPhone(files);
  const before = phone.state();
  const { status, stderr } = await phone.run([...there, ...flags]).done;
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
  expect(phone.state()).toEqual(before);
});

test('wrong uses, a missing adb and a missing server are refused with their causes', async () => {
  const nowhere = { PATH: scratch(), HOME: scratch(), ANDROID_HOME: '', ANDROID_SDK_ROOT: '' };
  for (const [words, message] of [
    [['--android', PACKAGE], /cannot find adb: install/],
    [['--android', 'a; reboot'], /package name, such as com.example.game/],
    [['--android', PACKAGE, '--', 'vkcube'], /leave out vkcube/],
    [['--serial', 'A', '--', 'true'], /need --android/],
  ]) {
    const { status, stderr } = await framescope(['run', ...there, ...words], { env: nowhere });
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  }
  const phone = await plugInPhone();
  const { status, stderr } = await phone.run(['--server', await absentServer()]).done;
  expect([status, stderr]).toEqual([2, expect.stringMatching(/--android needs it while the app runs/)]);
});

test('labels of any length and characters reach a server with TLS, and its token stays off the phone', async () => {
  const team = await serve(['--tls', '--require-tokens']);
  const phone = await plugInPhone({
    ...IN_USE,
    'reversed/localabstract:framescope': 'tcp:7411',
    ...listing('A offline', `${SERIAL} device`),
  });
  const before = phone.state();
  const labels = { build: `it's "$(reboot)" \`id\`; ${'é語'.repeat(60)}`, scenario: 'x'.repeat(91) };
  const flags = ['--server', team.url, '--token', team.admin_token, '--fingerprint', team.fingerprint];
  const running = phone.run([
    ...flags,
    '--serial',
    SERIAL,
    '--build',
    labels.build,
    '--scenario',
    labels.scenario,
  ]);
  const id = await running.id();
  expect(JSON.stringify(phone.state())).not.toContain(team.admin_token);

  // Even while its server does not answer.
  team.child.kill('SIGSTOP');
  const second = await phone.run([...there, '--serial', SERIAL]).done;
  team.child.kill('SIGCONT');
  expect([second.status, second.stderr]).toEqual([
    2,
    expect.stringMatching(/another framescope run is recording/),
  ]);

  const { status } = await running.stop('SIGINT');
  expect(status).toBe(130);
  expect(phone.state()).toEqual(before);
  const ca = readFileSync(join(team.data, 'tls/certificate.pem'));
  const stored = await ask(`${team.url}/api/v1/recordings/${id}`, { ca, token: team.admin_token });
  expect(stored.json).toMatchObject({ ...labels, ending: expect.stringContaining('stopped by Ctrl-C') });
});

test.each([
  ['was killed', (phone, running) => running.stop('SIGKILL')],
  [
    'lost its cable',
    async (phone, running) => {
      phone.unplug();
      const { status, stderr } = await running.done;
      expect(stderr).toMatch(
        /the phone was disconnected[^]*adb -s R5CT1234 shell sh \/data\/local\/tmp\/framescope\/undo.sh/,
      );
      expect(status).toBe(2);
      phone.plugBackIn();
    },
  ],
])('the next run restores the phone after one that %s', async (_, cutShort) => {
  const phone = await plugInPhone(IN_USE);
  const before = phone.state();
  const running = phone.run([...there, '--build', 'first']);
  await running.id();
  await cutShort(phone, running);
  expect(phone.state()['settings/gpu_debug_app']).toBe(PACKAGE);

  const { status, stderr } = await phone.run([...there, '--frames', 3]).done;
  expect(stderr).toContain(`an earlier run did not restore ${SERIAL}`);
  expect(status, stderr).toBe(0);
  expect(phone.state()).toEqual(before);
});

test('--repeat records into a local archive, and an app that exits early is not said to reach --frames', async () => {
  const phone = await plugInPhone();
  const data = scratch();
  const { status, stdout, stderr } = await phone.run(
    ['--data', data, '--json', '--repeat', 2, '--frames', 50],
    { steps: '7 exit' },
  ).done;
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject(
    [1, 2].map((repeat) => ({ repeat, stored: true, ending: 'its process ended' })),
  );
  expect((await json(['show', '--data', data, 'latest'])).streams).toMatchObject([{ frames: 7 }]);
});

test('--duration ends the app, and a crash is reported with a failing status', async () => {
  const phone = await plugInPhone();
  const timed = await phone.run([...there, '--duration', 0.2]).done;
  expect([timed.status, timed.stderr]).toEqual([0, expect.stringContaining('stopped by --duration')]);
  const crashed = await phone.run(there, { steps: '5 crash' }).done;
  expect([crashed.status, crashed.stderr]).toEqual([
    1,
    expect.stringMatching(/logcat: Fatal signal 11[^]*crashed/),
  ]);
});

test('a server that restarts meanwhile loses no frame', async () => {
  const first = await startServer();
  const phone = await plugInPhone();
  const running = phone.run(['--server', first.url, '--frames', 300]);
  const id = await running.id();
  await first.stop('SIGKILL');
  await until(() => readFileSync(join(phone.folder, 'log/framescope'), 'utf8').includes('no connection'));
  const second = await startServer(first);
  const { status, stderr } = await running.done;
  expect(status, stderr).toBe(0);
  expect((await second.get(`recordings/${id}/summary`)).streams).toMatchObject([
    { frames: 300, lost_frames: 0 },
  ]);
});
