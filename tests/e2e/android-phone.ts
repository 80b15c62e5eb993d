// A stand-in phone behind a scripted adb. Its app is tests/agent/android, which loads the real layers.
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join, relative } from 'node:path';
import { onTestFinished } from 'vitest';
import { BUILD, FRAMESCOPE, ROOT, scratch, start, until } from './harness';

export const PACKAGE = 'com.example.racing';
export const SERIAL = 'R5CT1234';
export const LAYERS = join(BUILD, 'tests/android');
const SCRIPTS = join(ROOT, 'tests/agent/android/phone');
const COMMANDS = [
  'am',
  'cmd',
  'dumpsys',
  'getprop',
  'logcat',
  'pidof',
  'pm',
  'run-as',
  'setprop',
  'settings',
];
/** Android's own shell and utilities are mksh and toybox. */
const TOYS = ['cat', 'chmod', 'cp', 'date', 'grep', 'head', 'mkdir', 'mv', 'printf', 'rm', 'true'];
const DRIVERS = '/usr/share/vulkan/icd.d';

const FILES = {
  serial: SERIAL,
  devices: `${SERIAL}               device usb:1-2 product:oriole model:Pixel_6 device:oriole transport_id:1\n`,
  battery: `Current Battery Service state:
  AC powered: false
  USB powered: true
  Max charging current: 500000
  present: true
  level: 81
  scale: 100
  temperature: 365
`,
  'properties/ro.build.version.sdk': '34',
  'properties/ro.build.version.release': '14',
  'properties/ro.product.model': 'Pixel 6',
  'properties/ro.product.cpu.abi': 'arm64-v8a',
  [`apps/${PACKAGE}.abi`]: 'arm64-v8a',
  [`apps/${PACKAGE}.debuggable`]: '',
  [`data/data/${PACKAGE}/saved-game`]: 'level 3',
};

/** `files` are written over those of a phone that works; null leaves one out. See phone/commands.sh. */
export async function plugInPhone(files = {}) {
  const folder = scratch();
  const write = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  for (const name of ['bin', 'system/bin', 'settings', 'reversed', 'log', 'data/local/tmp']) {
    mkdirSync(join(folder, name), { recursive: true });
  }
  for (const [name, text] of Object.entries({ ...FILES, ...files })) if (text !== null) write(name, text);
  symlinkSync(join(SCRIPTS, 'adb.sh'), join(folder, 'bin/adb'));
  for (const name of COMMANDS) symlinkSync(join(SCRIPTS, 'commands.sh'), join(folder, 'system/bin', name));
  for (const name of TOYS) symlinkSync('/usr/bin/toybox', join(folder, 'system/bin', name));
  symlinkSync('/bin/mksh', join(folder, 'system/bin/sh'));

  // What adb does with a reversed socket.
  const carried = new Set();
  const adbd = createServer((app) => {
    const reversed = join(folder, 'reversed/localabstract:framescope');
    if (!existsSync(reversed)) return app.destroy();
    const computer = connect(Number(readFileSync(reversed, 'utf8').split(':')[1]), '127.0.0.1');
    carried.add(app).add(computer);
    app.on('error', () => computer.end()).pipe(computer);
    computer.on('error', () => app.destroy()).pipe(app);
  }).listen(join(folder, 'adbd'));
  await once(adbd, 'listening');
  onTestFinished(() => {
    adbd.close();
    for (const socket of carried) socket.destroy();
    // The app ends when this has gone.
    rmSync(join(folder, 'settings'), { recursive: true });
  });

  const env = {
    PATH: `${join(folder, 'bin')}:${process.env.PATH}`,
    ANDROID_SERIAL: '',
    PHONE: folder,
    PHONE_APP: join(BUILD, 'tests/bin/android_app'),
    LIBGL_ALWAYS_SOFTWARE: '1',
    MESA_SHADER_CACHE_DISABLE: 'true',
    NODEVICE_SELECT: '1',
    VK_ICD_FILENAMES: join(
      DRIVERS,
      readdirSync(DRIVERS).find((file) => file.startsWith('lvp_icd')),
    ),
  };

  return {
    folder,
    env,
    write,
    /** All that a run could change, the app's process included. */
    state: () =>
      Object.fromEntries(
        ['settings', 'properties', 'reversed', 'apps', 'data']
          .flatMap((name) => readdirSync(join(folder, name), { recursive: true, withFileTypes: true }))
          .map((entry) => [join(entry.parentPath, entry.name), entry.isFile()])
          .map(([path, isFile]) => [
            relative(folder, path),
            isFile && readFileSync(path, 'latin1').slice(0, 200),
          ]),
      ),
    unplug() {
      write('unplugged', '');
      rmSync(join(folder, 'reversed/localabstract:framescope'));
      for (const socket of carried) socket.destroy();
    },
    plugBackIn: () => rmSync(join(folder, 'unplugged')),
    /** Starts `framescope run --android`. `extras` are the app's: see app.cpp. */
    run(flags, extras = {}, moreEnv = {}) {
      const intent = Object.entries(extras).flatMap(([name, value]) => ['--es', name, value]);
      const words = ['run', '--android', PACKAGE, '--layers', LAYERS, ...flags, '--', ...intent];
      const process = start(FRAMESCOPE, words, { env: { ...env, ...moreEnv } });
      const id = () =>
        until(() => /recording ([0-9a-f]{16}) /.exec(process.output.stderr)?.[1], 'a recording');
      return { ...process, id };
    },
  };
}
