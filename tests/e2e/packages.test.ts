// The .deb and the tarball, as a stranger has them: on a machine with no checkout, by docs/install.md.
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { BUILD, ROOT, run, scratch, start, startDisplay, until } from './harness';

const elsewhere = () => ['--mount', '--net', join(ROOT, 'tests/e2e/elsewhere.sh'), scratch()];
const trial = spawnSync('unshare', [...elsewhere(), 'true'], { encoding: 'utf8' });
if (trial.status !== 0) console.warn(`skipped, since it needs root and overlay mounts: ${trial.stderr}`);

const home = scratch();
const env = { HOME: home, PATH: '/usr/sbin:/usr/bin:/sbin:/bin' };
const AS_SERVICE = 'setpriv --reuid framescope --regid framescope --init-groups';
let machine;

const begin = (script, more = {}) =>
  start('nsenter', ['--mount', '--net', '-t', machine.child.pid, 'sh', '-ec', `cd; ${script}`], {
    env: { ...env, ...more },
  });

async function shell(script, more = {}) {
  const { status, stdout, stderr } = await begin(script, more).done;
  expect(status, `${script}\n${stdout}${stderr}`).toBe(0);
  return stdout.trim();
}

/** The address, fingerprint and admin token of the service, once it runs. */
let team;

async function expectRecorded(framescope, command, api) {
  await shell(`${framescope} run --frames 12 --capture-frame 5 -- ${command}`, team);
  const { streams, captures } = JSON.parse(await shell(`${framescope} show latest --json`, team));
  expect(streams).toMatchObject([{ api, frames: 12, gpu_ms: { p50: expect.any(Number) } }]);
  const inspected = JSON.parse(await shell(`${framescope} inspect ${captures[0]} --json`, team));
  expect(inspected.passes[0].draws[0].has_picture).toBe(true);
  expect(JSON.stringify(inspected)).not.toContain('could not be decompiled');
}

async function expectGameRecorded(game) {
  const { streams } = JSON.parse(await shell(`framescope show "$(${game})" --json`, team));
  expect(streams).toMatchObject([{ frames: 7 }]);
}

describe.skipIf(trial.status !== 0)('with the checkout hidden', () => {
  let service;
  beforeAll(async () => {
    chmodSync(home, 0o755);
    cpSync(join(ROOT, 'tests/fixtures/consumer'), join(home, 'game'), { recursive: true });
    const config = join(BUILD, 'CPackConfig.cmake');
    const packed = await Promise.all(
      ['DEB', 'TGZ'].map((kind) => run('cpack', ['--config', config, '-G', kind, '-B', home])),
    );
    expect(packed).toMatchObject([{ status: 0 }, { status: 0 }]);

    machine = start('unshare', [...elsewhere(), 'sh', '-c', 'ip link set lo up; echo up; exec sleep 900']);
    await until(() => machine.output.stdout, 'the namespace');
    expect(await shell(`ls -A '${ROOT}'; rm -r _CPack_Packages`)).toBe('');
    Object.assign(env, await startDisplay());

    // Indexing every man page on the machine would take most of the time.
    await shell('rm -f /var/lib/man-db/auto-update; dpkg --install framescope_*.deb');
    const token = await shell(
      `${AS_SERVICE} framescope token create me --role admin --data /var/lib/framescope`,
    );
    const unit = await shell('cat /lib/systemd/system/framescope.service');
    service = begin(`exec ${AS_SERVICE} ${/^ExecStart=(.*)/m.exec(unit)[1]}`);
    team = {
      FRAMESCOPE_SERVER: 'https://127.0.0.1:7411',
      FRAMESCOPE_FINGERPRINT: await until(() => /fingerprint: (\w+)/.exec(service.output.stdout)?.[1]),
      FRAMESCOPE_TOKEN: token,
    };
  }, 300_000);

  test("the .deb's service is sound, logs no token, and serves the dashboard", async () => {
    expect(service.output.stdout + service.output.stderr).not.toContain('fs_');
    const { checks } = JSON.parse(await shell('framescope doctor --json', team));
    expect(checks.map(({ detail }) => detail)).toContain('/usr/lib/framescope/libframescope-vulkan.so loads');
    await shell(`${AS_SERVICE} framescope doctor --only server,archive --data /var/lib/framescope`);
    const fetch = 'curl -sSf --noproxy "*" --cacert /var/lib/framescope/tls/certificate.pem';
    const page = await shell(`${fetch} ${team.FRAMESCOPE_SERVER}/`);
    const script = /src="\.\/(assets\/[^"]+\.js)"/.exec(page)[1];
    await shell(`${fetch} -o /dev/null ${team.FRAMESCOPE_SERVER}/${script}`);
    expect(await shell('stat -c "%a %U:%G" /etc/framescope /var/lib/framescope')).toBe(
      '750 root:framescope\n750 framescope:framescope',
    );
  });

  test('it records glmark2-es2 and vkcube', async () => {
    await expectRecorded('framescope', 'glmark2-es2 -s 64x64 -b build', 'gles');
    await expectRecorded('framescope', 'vkcube', 'vulkan');
  });

  test('the Vulkan loader finds the layer by its name alone', async () => {
    const named = { ...team, VK_INSTANCE_LAYERS: 'VK_LAYER_FRAMESCOPE_profiler', FRAMESCOPE_APP: 'by name' };
    await shell('vkcube --c 3', named);
    await until(async () => JSON.parse(await shell('framescope list --json --app "by name"', team)).length);
  });

  test('a fresh project links the agent by find_package and by pkg-config', async () => {
    // Through the link /lib, as CMake goes when /bin is early in the PATH.
    await shell('cmake -G Ninja -S game -B found -DCMAKE_PREFIX_PATH=/; cmake --build found');
    await expectGameRecorded('found/game');
    await shell('cc game/game.c -o listed $(pkg-config --cflags --libs framescope)');
    await expectGameRecorded('./listed');
    expect(await shell('readelf -d listed')).toContain('[libframescope.so.0]');
  });

  test('FetchContent builds the agent from git, with no Node, Boost, OpenSSL, zstd or Python', async () => {
    const repository = join(home, 'repository');
    const wanted = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', 'CMakeLists.txt'];
    const files = execFileSync('git', [...wanted, 'agent', 'schema'], { cwd: ROOT, encoding: 'utf8' });
    for (const file of files.split('\0').filter(Boolean)) cpSync(join(ROOT, file), join(repository, file));
    const without = ['Boost', 'OpenSSL', 'zstd', 'Python3', 'PkgConfig'];
    await shell(`cd repository; git init -qb main; git add .
      git -c user.name=t -c user.email=t@example.com commit -qm Release; cd
      cmake -G Ninja -S game -B fetched -DREPOSITORY="file://$PWD/repository" -DREVISION=main \
        -DFRAMESCOPE_SELF_CONTAINED=ON ${without.map((name) => `-DCMAKE_DISABLE_FIND_PACKAGE_${name}=ON`).join(' ')}
      cmake --build fetched`);
    expect(readFileSync(join(home, 'fetched/CMakeCache.txt'), 'utf8')).not.toMatch(
      /^NPM|^CPACK_|TYPE:.*=Release/m,
    );
    // This build has no TLS.
    const local = await shell('framescope run --data local -- fetched/game');
    expect(JSON.parse(await shell(`framescope show ${local} --data local --json`)).streams[0].frames).toBe(7);
  }, 300_000);

  test('an upgrade keeps the settings, and a purge keeps the archive and says so', async () => {
    await shell('echo "# Ours" >>/etc/framescope/framescope.toml; dpkg --install framescope_*.deb');
    expect(await shell('tail -1 /etc/framescope/framescope.toml')).toBe('# Ours');
    const files = await shell('dpkg --listfiles framescope');
    for (const file of [
      'man/man1/framescope.1.gz',
      'bash-completion/completions/framescope',
      'zsh/vendor-completions/_framescope',
      'fish/vendor_completions.d/framescope.fish',
      'framescope/port/framescope.cpp',
      'framescope/port/framescope.h',
      'framescope/nginx.conf',
      'framescope/ci/action.yml',
      'doc/framescope/licences/npm-react.txt',
    ]) {
      expect(files.split('\n')).toContain(`/usr/share/${file}`);
    }
    expect((await service.stop()).status).toBe(0);
    expect(await shell('dpkg --purge framescope')).toContain('kept in /var/lib/framescope');
    await shell(
      'test -s /var/lib/framescope/archive.sqlite -a ! -e /etc/framescope -a ! -e /usr/lib/framescope',
    );
  });

  test("the tarball works from any folder, without the system's copies of what it brings", async () => {
    await shell('mkdir "my tools"; tar -xf framescope-*.tar.gz -C "my tools" --strip-components 1');
    const bundled = (await shell('ls "my tools/lib/framescope/bundled"')).split('\n');
    const copyright = await shell('cat "my tools/share/doc/framescope/copyright"');
    for (const name of bundled) expect(copyright).toContain(/^[a-z]+/.exec(name)[0]);
    const loaded = await shell('ldd "my tools/bin/framescope"');
    for (const name of ['spdlog', 'fmt', 'boost_json', 'zip', 'bz2', 'spng']) {
      expect(loaded).toMatch(new RegExp(`lib${name}\\.so\\S* => .*/my tools/`));
    }

    team = { FRAMESCOPE_DATA: join(home, 'moved') };
    await shell('ln -s "$PWD/my tools/bin/framescope" /usr/bin/framescope');
    await expectRecorded('framescope', 'glmark2-es2 -s 64x64 -b build', 'gles');
    await expectRecorded('framescope', 'vkcube', 'vulkan');
    await shell('framescope demo -- --frames 2 --size 32x32');
    await shell('cmake -G Ninja -S game -B there -DCMAKE_PREFIX_PATH="$PWD/my tools"; cmake --build there');
    await expectGameRecorded('framescope run -- there/game');
    await until(async () => !(await shell('ls moved')).includes('archive.tmp'), 'the server to end');
  });
});
