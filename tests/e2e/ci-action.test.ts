// The step of deploy/action.yml, given its inputs as a runner gives them.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { SCRIPTED } from './cli-support';
import { FRAMESCOPE, ROOT, run, scratch, startServer } from './harness';

const action = readFileSync(join(ROOT, 'deploy/action.yml'), 'utf8');
const step = /^ +run: (.*)/m.exec(action)[1];
const cwd = scratch();
const marker = join(scratch(), 'ran');
/** Git allows all this in a branch's name. */
const TARGET = `main$(>${marker})'"`;
let server;

beforeAll(async () => {
  server = await startServer();
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd,
      stdio: 'pipe',
    });
  git('init', '-b', TARGET);
  const game = `#!/bin/sh\nprintf '%s|' "$@" >given\nexec '${SCRIPTED}' --seed $$ --noise 0.001 $(cat built)\n`;
  writeFileSync(join(cwd, 'the game'), game, { mode: 0o755 });
  for (const passes of ['fog=1', 'fog=3']) {
    writeFileSync(join(cwd, 'passes'), passes);
    git('add', '.');
    git('commit', '-m', passes);
    git('checkout', '-B', 'thicker');
  }
});

async function gate(given, env = {}) {
  const inputs = {
    build: 'cp passes built',
    program: './the game',
    'target-branch': TARGET,
    'allow-inconclusive': 'false',
    frames: '1000',
    ...given,
  };
  const variables = [...action.matchAll(/^ +(\w+): \$\{\{ inputs\.([\w-]+) \}\}/gm)];
  const folder = scratch();
  const files = { GITHUB_OUTPUT: join(folder, 'output'), GITHUB_STEP_SUMMARY: join(folder, 'summary') };
  for (const file of Object.values(files)) writeFileSync(file, '');
  const done = await run('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step], {
    cwd,
    env: {
      ...Object.fromEntries(variables.map(([, name, input]) => [name, inputs[input] ?? ''])),
      ...files,
      GITHUB_ACTION_PATH: join(ROOT, 'deploy'),
      RUNNER_TEMP: folder,
      FRAMESCOPE,
      ...env,
    },
  });
  const [output, summary] = Object.values(files).map((file) => readFileSync(file, 'utf8'));
  return { ...done, summary, ...Object.fromEntries(output.split('\n').map((line) => line.split('='))) };
}

test('a regression fails the step and fills its summary, and inputs stay text', async () => {
  expect(step).not.toContain('${{');
  const words = ['two words', `$(>${marker})`, '*', '"'];
  const app = `\`>${marker}\`; game`;
  const done = await gate({ server: server.url, app, arguments: `${words.join('\n')}\n` });
  expect(done, done.stderr).toMatchObject({ status: 1, result: 'regression' });
  expect(done.summary).toMatch(/^## Regression: fog/);
  expect(readFileSync(done.report, 'utf8')).toBe(done.summary);
  expect(readFileSync(join(cwd, 'given'), 'utf8')).toBe(`${words.join('|')}|`);
  expect((await server.get('recordings')).map((recording) => recording.app)).toEqual(Array(6).fill(app));
  expect(existsSync(marker)).toBe(false);
});

test('too little evidence fails unless it is allowed, and equal builds pass', async () => {
  const env = { FRAMESCOPE_SERVER: server.url };
  const brief = { runs: '1', frames: '2' };
  expect(await gate({ ...brief, app: 'a' }, env)).toMatchObject({ status: 3, result: 'inconclusive' });
  expect(await gate({ ...brief, app: 'b', 'allow-inconclusive': 'true' }, env)).toMatchObject({
    status: 0,
    result: 'inconclusive',
    stdout: expect.stringContaining('::warning'),
  });
  expect(await gate({ build: 'echo fog=1 >built', app: 'c' }, env)).toMatchObject({
    status: 0,
    result: 'passed',
  });
});

test.each([{ program: '' }, { 'allow-inconclusive': 'yes' }, { build: 'false' }])(
  '%j is an error',
  async (given) => {
    expect(await gate({ server: server.url, ...given })).toMatchObject({ status: 2, result: 'error' });
  },
);
