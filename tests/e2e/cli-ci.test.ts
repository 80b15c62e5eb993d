// What a CI job does: labels from git and the service, repeats, tokens, the merge-base and the recipe.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { SCRIPTED, TINY, framescope, json, startRun } from './cli-support';
import { FRAMESCOPE, ROOT, run, scratch, start, startServer, until } from './harness';

let server, env;
beforeAll(async () => {
  server = await startServer();
  // These tests may themselves run in a CI job, or under someone's git settings.
  const inherited = /^(GIT|GITHUB|CI|BUILD|BUILDKITE|CIRCLE|SYSTEM|CHANGE|BRANCH|TAG)_/;
  env = {
    ...Object.fromEntries(
      Object.keys(process.env)
        .filter((name) => inherited.test(name))
        .map((name) => [name, undefined]),
    ),
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_COMMITTER_DATE: '2024-05-06T07:08:09Z',
    FRAMESCOPE_SERVER: server.url,
  };
});

async function repository(app) {
  const cwd = join(scratch(), 'a game');
  mkdirSync(cwd);
  const options = { cwd, env: { ...env, FRAMESCOPE_APP: app } };
  const git = async (...args) => {
    const done = await run('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], options);
    expect(done.status, done.stderr).toBe(0);
    return done.stdout.trim();
  };
  const edit = (passes) => writeFileSync(join(cwd, 'passes'), passes);
  const commit = async (passes) => {
    edit(passes);
    await git('add', 'passes');
    await git('commit', '--allow-empty', '-m', passes);
    return git('rev-parse', 'HEAD');
  };
  await git('init', '-b', 'main');
  return { options, git, edit, commit };
}

async function labels(options, ...flags) {
  const [{ id }] = await json(['run', ...flags, '--', SCRIPTED, '--frames', 3, 'scene=1'], options);
  const { build, branch, commit, commit_time, tags } = await server.get(`recordings/${id}`);
  return { build, branch, commit, commit_time, tags };
}

describe('run', () => {
  test('labels a recording from the checkout, but never with a commit that it may not be', async () => {
    const { options, git, edit, commit } = await repository('labelled');
    const [first, second] = [await commit('1'), await commit('2')];
    expect(await labels(options, '--tag', 'a', '--tag', 'b')).toEqual({
      build: second.slice(0, 12),
      branch: 'main',
      commit: second,
      commit_time: expect.stringContaining('2024-05-06T07:08:09'),
      tags: ['a', 'b'],
    });
    expect(await labels(options, '--build', 'B')).toMatchObject({ build: 'B', branch: 'main', commit: null });
    expect(await labels(options, '--build', first.slice(0, 8))).toMatchObject({
      branch: null,
      commit: first,
    });
    expect(await labels(options, '--build', '17', '--commit', 'HEAD')).toMatchObject({
      build: '17',
      commit: second,
    });

    edit('3');
    const dirty = await labels(options);
    expect(dirty).toMatchObject({
      build: expect.stringContaining(`${second.slice(0, 12)}-dirty-`),
      commit: null,
    });
    edit('4');
    expect((await labels(options)).build).not.toBe(dirty.build);

    await git('checkout', '--force', '--detach', first);
    const job = (GITHUB_SHA) => ({ ...options, env: { ...options.env, GITHUB_SHA, GITHUB_HEAD_REF: 'fog' } });
    expect(await labels(job(first))).toMatchObject({ branch: 'fog', commit: first });
    expect(await labels(job(second))).toMatchObject({ branch: null, commit: first });
  });

  const SHA = '0123456789abcdef0123456789abcdef01234567';
  test.each([
    [
      'fog',
      {
        GITHUB_SHA: SHA,
        GITHUB_REF: 'refs/pull/7/merge',
        GITHUB_REF_NAME: '7/merge',
        GITHUB_HEAD_REF: 'fog',
      },
    ],
    ['a/b', { GITHUB_SHA: SHA, GITHUB_REF: 'refs/heads/a/b', GITHUB_HEAD_REF: '' }],
    [null, { GITHUB_SHA: SHA, GITHUB_REF: 'refs/tags/v1', GITHUB_REF_NAME: 'v1' }],
    ['fog', { CI_COMMIT_SHA: SHA, CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: 'fog' }],
    ['fog', { GIT_COMMIT: SHA, BRANCH_NAME: 'PR-7', CHANGE_BRANCH: 'fog' }],
    ['main', { GIT_COMMIT: SHA, GIT_BRANCH: 'origin/main' }],
    ['fog', { BUILDKITE_COMMIT: SHA, BUILDKITE_BRANCH: 'fog' }],
    [
      'fog',
      {
        BUILD_SOURCEVERSION: SHA,
        BUILD_SOURCEBRANCH: 'refs/pull/7/merge',
        SYSTEM_PULLREQUEST_SOURCEBRANCH: 'refs/heads/fog',
      },
    ],
    ['fog', { CIRCLE_SHA1: SHA, CIRCLE_BRANCH: 'fog' }],
    [null, { BUILD_VCS_NUMBER: SHA }],
  ])('with no checkout finds branch %s in %j', async (branch, variables) => {
    const found = await labels({ cwd: scratch(), env: { ...env, ...variables } });
    expect(found).toMatchObject({ build: '0123456789ab', commit: SHA, branch });
  });

  test('--repeat lists every recording, and stops at a failure or at Ctrl-C', async () => {
    const flags = ['--server', server.url, '--json', '--repeat', 3];
    const whole = startRun(flags, [SCRIPTED, 'scene=1']);
    const listed = JSON.parse((await whole.done).stdout);
    expect(listed.map(({ id, repeat }) => [id, repeat])).toEqual(
      whole.ids().map((id, index) => [id, index + 1]),
    );
    expect(new Set(whole.ids()).size).toBe(3);

    const failing = startRun(flags, [
      'sh',
      '-c',
      '"$0" scene=1; ! test -e ran && touch ran || exit 7',
      SCRIPTED,
    ]);
    expect([(await failing.done).status, failing.ids().length]).toEqual([7, 2]);

    const endless = startRun(flags, TINY);
    await endless.firstId();
    expect([(await endless.stop('SIGINT')).status, endless.ids().length]).toEqual([130, 1]);
  });

  test('needs only the ingest role, and tells of a refused token before the program starts', async () => {
    const data = scratch();
    const serve = start(FRAMESCOPE, [
      'serve',
      '--data',
      data,
      '--listen',
      '127.0.0.1:0',
      '--require-tokens',
      '--prefix',
      '/perf',
    ]);
    const url = await until(() => /http:\/\/[\d.:]+\/perf/.exec(serve.output.stdout)?.[0]);
    const create = async (...args) => (await framescope(['token', 'create', '--data', data, ...args])).stdout;
    const [ingest, read] = [
      await create('rig', '--role', 'ingest', '--app', 'game'),
      await create('eye', '--role', 'read'),
    ];
    expect(ingest).toMatch(/^\S+\n$/);
    const record = (token, app, ...program) =>
      framescope([
        'run',
        '--server',
        url,
        '--token',
        token.trim(),
        '--app',
        app,
        '--frames',
        3,
        '--capture-frame',
        3,
        '--',
        ...program,
      ]);

    const done = await record(ingest, 'game', ...TINY);
    expect(done).toMatchObject({ status: 0, stderr: expect.stringContaining(`${url}/recordings/`) });
    expect(done.stderr).not.toMatch(/lost|never/);
    expect((await json(['show', 'latest', '--server', url, '--token', read.trim()])).captures).toHaveLength(
      1,
    );

    const refused = (cause) => ({ status: 2, stdout: '', stderr: expect.stringMatching(cause) });
    expect(await record(read, 'game', 'echo')).toMatchObject(refused(/ingest role/));
    expect(await record('', 'game', 'echo')).toMatchObject(refused(/--token/));
    expect(await record(ingest, 'other', 'echo')).toMatchObject(refused(/only game/));
    await framescope(['token', 'revoke', 'rig', '--data', data]);
    expect(await record(ingest, 'game', 'echo')).toMatchObject(refused(/revoked/));
    expect((await framescope(['token', 'list', '--data', data])).stdout).toMatch(/ eye +read +\(all\)/);
  });
});

/** Its times are in a file of the tree that it runs in, and differ a little from run to run. */
const game = (file) => ['sh', '-c', `exec "$0" --seed $$ --noise 0.001 $(cat ${file})`, SCRIPTED];

test('merge-base: finds the nearest recorded ancestor, and says what to do in a shallow clone', async () => {
  const { options, git, commit } = await repository('forked');
  const record = () => json(['run', '--repeat', 3, '--', ...game('passes')], options);
  const compare = (where = options) =>
    framescope(['compare', 'merge-base:main', 'commit:HEAD', '--check', '--json'], where);
  const recorded = await commit('scene=4');
  await record();
  const fork = await commit('scene=4');
  await commit('scene=8');
  await record();
  // On main itself, the head is not its own base.
  expect(JSON.parse((await compare()).stdout)).toMatchObject({
    verdict: 'regression',
    base: { commit: recorded },
  });

  await git('checkout', '-b', 'fog', fork);
  await commit('scene=6');
  await record();
  const { status, stdout } = await compare();
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    base: { commit: recorded },
    merge_base: fork,
    merge_base_note: expect.stringContaining('1 commit before'),
  });

  const cwd = scratch();
  await git('clone', '--depth', '1', '--no-single-branch', `file://${options.cwd}`, cwd);
  expect(await compare({ ...options, cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--unshallow'),
  });
});

test('the recipe runs two builds by turns, fails on the slower pass, and passes once that is accepted', async () => {
  const { options, git, commit } = await repository('gated');
  const gate = (build = 'cp passes built') =>
    run(join(ROOT, 'deploy/ci-gate.sh'), ['main', build, ...game('built')], {
      ...options,
      env: { ...options.env, FRAMESCOPE, FRAMES: 1000 },
    });
  const report = () => readFileSync(join(options.cwd, 'framescope-report.md'), 'utf8');
  await commit('shadows=2 fog=1');
  await git('checkout', '-b', 'thicker');
  const head = (await commit('shadows=2 fog=3')).slice(0, 12);
  writeFileSync(join(options.cwd, 'framescope-rules.toml'), '[[budget]]\ngpu_ms = "16.6ms"\n');

  const failed = await gate();
  expect(failed.status, failed.stderr).toBe(1);
  expect(report()).toMatch(/^## Regression: fog[^]*16\.60 ms/);
  const order = (await server.get('recordings?app=gated')).map(({ build, branch }) => [
    build === head,
    branch,
  ]);
  expect(order).toEqual(
    Array(3)
      .fill([
        [true, 'thicker'],
        [false, null],
      ])
      .flat(),
  );

  await json(['accept', head, '--pass', 'fog', '--reason', 'It is meant to be thick'], options);
  expect((await gate()).status).toBe(0);
  expect(report()).toContain('It is meant to be thick');
  expect((await gate('exit 1')).status).toBe(2);
  expect((await git('worktree', 'list')).split('\n')).toHaveLength(1);
});
