// The compare and acceptance routes of a real server, on recordings whose times are exact.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { BUILD, run } from './harness';
import { serve } from './network';

const SCRIPTED = join(BUILD, 'tests/bin/scripted_program');
const frameWith = (bloom) => ['shadows=2', 'scene=4,draws=40', 'fog=1', bloom, 'tone map=1'];
const USUAL = frameWith('bloom=2');
const HEAVY = frameWith('bloom=3,draws=2,code=2');

let server;
let seed = 0;
const ids = {};

async function record(app, build, script, { runs = 3, scenario = 'city' } = {}) {
  const env = {
    FRAMESCOPE_SERVER: server.url,
    FRAMESCOPE_TOKEN: server.admin_token,
    FRAMESCOPE_APP: app,
    FRAMESCOPE_BUILD: build,
    FRAMESCOPE_SCENARIO: scenario,
    FRAMESCOPE_DEVICE: 'rig',
  };
  const made = [];
  while (made.length < runs) {
    const noise = ['--seed', ++seed, '--noise', 0.003, '--jitter', 0.01];
    const { status, stdout, stderr } = await run(SCRIPTED, [...noise, ...script], { env });
    expect(status, stderr).toBe(0);
    made.push(stdout.trim());
  }
  return made;
}

async function send(method, route, body = undefined, token = server.admin_token) {
  const response = await fetch(`${server.url}/api/v1/${route}`, {
    method,
    body: JSON.stringify(body),
    headers: { 'Content-Type': 'application/json', Authorization: `Bearer ${token}` },
  });
  return { status: response.status, json: await response.json() };
}

const get = async (route) => (await send('GET', route)).json;

async function compare(base, head, more = {}) {
  const { status, json } = await send('POST', 'compare', { base, head, ...more });
  expect(status, json.error).toBe(200);
  return json;
}

const blamed = (comparison) =>
  comparison.passes.filter((pass) => pass.verdict === 'regression').map((pass) => pass.name);

beforeAll(async () => {
  server = await serve(['--require-tokens']);
  ids.A = await record('game', 'A', USUAL);
  ids.again = await record('game', 'again', USUAL);
  ids.B = await record('game', 'B', HEAVY);
});

test('names the one dearer pass, with its interval, counts and edited program', async () => {
  const comparison = await get('compare?base=build:A&head=build:B&detail=true');
  expect(comparison).toMatchObject({ verdict: 'regression', link: '/compare?base=build:A&head=build:B' });
  expect(comparison.summary).toMatch(/^bloom is (49|50|51)% slower$/);
  expect(blamed(comparison)).toEqual(['bloom']);
  const [bloom] = comparison.passes;
  expect(bloom.change).toBeCloseTo(0.5, 1);
  expect(bloom.interval[0]).toBeGreaterThan(0.45);
  expect(bloom.interval[1]).toBeLessThan(0.55);
  expect(bloom.counts.find((count) => count.id === 'draws')).toMatchObject({ base: 1, head: 2 });
  expect(bloom.programs).toEqual([{ name: 'bloom program', status: 'edited' }]);
  expect(bloom.head_stats.distribution).toHaveLength(101);
  expect(comparison.cases).toMatchObject([{ scenario: 'city', device: 'rig', noise: 'runs' }]);
  expect(comparison.cases[0].frame.find((figure) => figure.id === 'gpu_ms').change).toBeCloseTo(0.1, 1);
});

test('passes equal builds, and sees an improvement', async () => {
  expect((await compare('build:A', 'build:again')).verdict).toBe('no-change');
  expect((await compare('build:B', 'build:A')).verdict).toBe('improvement');
});

test('takes the noise of single runs from the history', async () => {
  const comparison = await compare(ids.again[2], ids.B[0]);
  expect(comparison.cases[0].noise).toBe('history');
  expect(blamed(comparison)).toEqual(['bloom']);
  expect((await compare(ids.again[1], ids.again[2])).verdict).toBe('no-change');
});

test('never sets a run against itself', async () => {
  expect(await compare(ids.A[0], ids.A[0])).toMatchObject({
    verdict: 'inconclusive',
    summary: 'Both sides are the same recordings',
  });
  const [only] = (await compare('build:A', ids.A[2])).cases;
  expect(only.base.map((each) => each.recording)).toEqual(ids.A.slice(0, 2));
});

test('does not pass without evidence, and says why', async () => {
  const [first] = await record('new', 'N1', USUAL, { runs: 1 });
  const [second] = await record('new', 'N2', frameWith('bloom=9'), { runs: 1 });
  await record('new', 'N3', USUAL, { runs: 1, scenario: 'cave' });
  for (const [base, head, cause, more] of [
    [first, second, 'no history'],
    ['baseline', 'build:B', 'no baseline'],
    ['build:missing', 'build:B', 'build:missing, has no recordings'],
    ['build:N1', 'build:N3', 'in common'],
    ['build:A', 'build:B', 'No frame of the base', { region: 'nowhere' }],
  ]) {
    const comparison = await compare(base, head, more);
    expect(comparison.verdict, cause).toBe('inconclusive');
    expect(comparison.needs[0]).toContain(cause);
    if (base !== first) expect(comparison.passes).toEqual([]);
  }
});

test('does not pass a scenario that one side lacks, unless it is left out', async () => {
  await record('two', 'T1', USUAL, { runs: 2 });
  await record('two', 'T1', USUAL, { runs: 1, scenario: 'cave' });
  await record('two', 'T2', USUAL);
  const comparison = await compare('build:T1', 'build:T2');
  expect(comparison.cases.map((each) => [each.scenario, each.verdict])).toEqual([
    ['cave', 'inconclusive'],
    ['city', 'no-change'],
  ]);
  expect(comparison.verdict).toBe('inconclusive');
  expect((await compare('build:T1', 'build:T2', { scenario: 'city' })).verdict).toBe('no-change');
});

test('compares a region, or a range of frames', async () => {
  await record('zone', 'Z1', ['--region', 'boss:41:80:1', ...USUAL], { runs: 2 });
  await record('zone', 'Z2', ['--region', 'boss:41:80:2', ...USUAL], { runs: 2 });
  const inside = await compare('build:Z1', 'build:Z2', { region: 'boss' });
  expect(inside.passes[0].change).toBeCloseTo(1, 1);
  expect(inside.cases[0].regions).toEqual(['boss']);
  const after = await compare('build:Z1', 'build:Z2', { from_frame: 81, to_frame: 120 });
  expect(after.verdict).toBe('no-change');
  expect(after.cases[0].head[0]).toMatchObject({ frames: 40, first_frame: 81, last_frame: 120 });
});

test('applies rules, and links to the same comparison', async () => {
  const rules = {
    passes: [{ pass: 'blo*', threshold: 0.8 }],
    budgets: [
      { metric: 'memory_bytes', max: 1000 },
      { metric: 'Draws', pass: 'scene', max: 40 },
      { metric: 'gpu_ms', pass: 'a & b', max: 1 },
    ],
  };
  const comparison = await compare('build:A', 'build:B', { rules, threshold: 0.2 });
  expect(blamed(comparison)).toEqual([]);
  expect(comparison.verdict).toBe('regression');
  expect(comparison.cases[0].budgets.map((budget) => [budget.value, budget.state])).toEqual([
    [1048576, 'exceeded'],
    [40, 'met'],
    [null, 'unknown'],
  ]);
  expect(await get(comparison.link.slice(1))).toEqual(comparison);
});

test.each([
  [{ head: undefined }, 400, 'base and head'],
  [{ base: '0123456789abcdef' }, 404, '0123456789abcdef'],
  [{ threshold: -1 }, 400, 'threshold'],
  [{ from_frame: 9, to_frame: 3 }, 400, 'from_frame'],
  [{ rules: { treshold: 1 } }, 400, 'treshold'],
  [{ rules: { budgets: [{ metric: 'drows', max: 1 }] } }, 400, 'drows'],
  [{ rules: { budgets: [{ metric: 'frame_ms', pass: 'fog', max: 1 }] } }, 400, 'frame_ms'],
  [{ rules: { budgets: [{ metric: 'draws' }] } }, 400, 'max'],
])('refuses %j', async (more, status, cause) => {
  const answer = await send('POST', 'compare', { base: 'build:A', head: 'build:B', ...more });
  expect(answer.status).toBe(status);
  expect(answer.json.error).toContain(cause);
});

test('passes an accepted regression until it is withdrawn, and logs both', async () => {
  const asked = { app: 'game', build: 'B', pass: 'bloom', reason: 'A wider glow' };
  expect((await send('POST', 'acceptances', { ...asked, reason: ' ' })).status).toBe(400);
  expect((await send('POST', 'acceptances', { ...asked, build: 'b?' })).status).toBe(404);
  const { status, json: made } = await send('POST', 'acceptances', asked);
  expect(status).toBe(201);
  expect(await get('acceptances?app=game&build=B')).toEqual([made]);

  const comparison = await compare('build:A', 'build:B');
  expect(comparison.verdict).toBe('no-change');
  expect(comparison.passes[0]).toMatchObject({ verdict: 'regression', accepted: asked });

  expect((await send('DELETE', `acceptances/${made.id}`)).status).toBe(200);
  expect((await send('DELETE', `acceptances/${made.id}`)).status).toBe(404);
  expect((await compare('build:A', 'build:B')).verdict).toBe('regression');
  expect((await get('audit')).slice(0, 2)).toMatchObject([
    { action: 'acceptance.withdraw', who: made.by },
    { action: 'acceptance.add', detail: expect.stringContaining('A wider glow') },
  ]);
});

test("keeps a token that is limited to one app out of another's", async () => {
  const { secret } = (await send('POST', 'tokens', { name: 'zone', roles: ['write'], apps: ['zone'] })).json;
  const asked = { app: 'game', build: 'again', reason: 'Known' };
  const { json: made } = await send('POST', 'acceptances', asked);
  const limited = (method, route, body = undefined) => send(method, route, body, secret);

  expect((await limited('GET', 'compare?base=build:A&head=build:B')).json).toMatchObject({
    verdict: 'inconclusive',
    cases: [],
    head: { recordings: [] },
  });
  expect((await limited('GET', `compare?base=${ids.A[0]}&head=${ids.B[0]}`)).status).toBe(404);
  expect((await limited('GET', 'acceptances?app=game')).json).toEqual([]);
  expect((await limited('POST', 'acceptances', asked)).status).toBe(403);
  expect((await limited('DELETE', `acceptances/${made.id}`)).status).toBe(404);
  expect(await get('acceptances')).toEqual([made]);
});
