// Trends, the sides of a comparison, renames and webhooks, on recordings whose times are scripted.
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BUILD, ROOT, run, scratch, startServer, until } from './harness';

const SCRIPTED = join(BUILD, 'tests/bin/scripted_program');

async function record(server, labels, script) {
  const env = { FRAMESCOPE_SERVER: server.url, FRAMESCOPE_DEVICE: 'deck' };
  for (const [name, value] of Object.entries(labels)) env[`FRAMESCOPE_${name.toUpperCase()}`] = String(value);
  const result = await run(SCRIPTED, ['--frames', 30, ...script.split(' ')], { env });
  expect(result.status, result.stderr).toBe(0);
  const id = result.stdout.trim();
  await until(async () => (await server.get(`recordings/${id}`)).state === 'ended');
  return id;
}

const send = (server, method, route, body = undefined) =>
  fetch(`${server.url}/api/v1/${route}`, {
    method,
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  });

describe('an archive of builds', () => {
  let server;
  const ids = {};
  const commit = (number) => String(number).repeat(40);
  const points = async (query) => (await server.get(`trends?app=game&${query}`)).series[0].points;
  const compare = (query) => server.get(`compare?app=game&${query}`);

  beforeAll(async () => {
    server = await startServer();
    // Out of order, as in a bisection. Builds 3 and 4 were committed in the same second.
    for (const number of [1, 6, 4, 3, 2, 5]) {
      const labels = { app: 'game', branch: 'main', scenario: 'city', build: `b${number}` };
      const order = {
        commit: commit(number),
        commit_time: 1e9 + (number === 4 ? 3 : number),
        commit_depth: number,
      };
      const post = `${number === 6 ? 'bloom' : 'glow'}=${number >= 4 ? 3 : 2}`;
      ids[number] = await record(server, { ...labels, ...order }, `scene=6,draws=${40 + number} ${post}`);
    }
    ids.topic = await record(
      server,
      { app: 'game', branch: 'topic', scenario: 'city', build: 't1' },
      'scene=9',
    );
    await record(server, { app: 'other', branch: 'main', scenario: 'city', build: 'b9' }, 'scene=1');
  });

  test('gives a pass in commit order, with its step and the comparison that explains it', async () => {
    const glow = await points('branch=main&pass=glow');
    expect(glow.map((point) => [point.build, point.value])).toEqual([
      ['b1', 2],
      ['b2', 2],
      ['b3', 2],
      ['b4', 3],
      ['b5', 3],
      ['b6', null],
    ]);
    expect(glow.filter((point) => point.step).map((point) => point.build)).toEqual(['b4']);
    expect(glow[3].step).toMatchObject({ change: 0.5, base_build: 'b3' });
    const [, route, pass] = /^\/(.*)&pass=(.*)$/.exec(glow[3].step.link);
    expect(pass).toBe('glow');
    const explained = await server.get(route);
    expect(explained.passes[0]).toMatchObject({ name: 'glow', base_ms: 2, head_ms: 3 });
  });

  test('gives counts, the newest builds only, and what there are trends of', async () => {
    const draws = await points('branch=main&pass=scene&metric=draws&builds=2');
    expect(draws.map((point) => point.value)).toEqual([45, 46]);
    const subjects = await server.get('trends/subjects?app=game');
    expect(subjects.series.map((series) => [series.branch, series.builds]).sort()).toEqual([
      ['main', 6],
      ['topic', 1],
    ]);
    expect(subjects.passes.map((pass) => pass.key).sort()).toEqual(['bloom', 'glow', 'scene']);
    for (const metric of subjects.metrics.filter((each) => each.of_frame)) {
      expect((await points(`branch=main&builds=1&metric=${metric.id}`))[0].value, metric.id).not.toBeNull();
    }
  });

  test('a declared rename joins a trend and a comparison, until it is removed', async () => {
    const statuses = async () =>
      (await compare('base=build:b5&head=build:b6')).passes.map((pass) => pass.status).sort();
    const rename = await (
      await send(server, 'POST', 'renames', { app: 'game', from: 'glow', to: 'bloom' })
    ).json();
    expect(await server.get('renames?app=game')).toEqual([rename]);
    expect((await points('branch=main&pass=bloom')).map((point) => point.value)).toEqual([2, 2, 2, 3, 3, 3]);
    expect(await statuses()).toEqual(['matched', 'matched']);
    await send(server, 'DELETE', `renames/${rename.id}`);
    expect(await statuses()).toEqual(['added', 'matched', 'removed']);
  });

  test.each([
    ['branch:main', 'build:t1', 'b6'],
    ['branch:main', 'build:b6', 'b5'],
    [`commit:${commit(9)},${commit(2)},${commit(1)}`, 'latest', 'b2'],
    ['commit:3333333', 'branch:topic', 'b3'],
    ['build:b9', 'build:b6', null],
  ])('against a base of %s, the head %s meets build %s', async (base, head, build) => {
    expect((await compare(`base=${base}&head=${head}`)).base.build).toBe(build);
  });

  test('the baseline is the newest marked build, and the trash is in no side or trend', async () => {
    for (const number of [4, 2]) await send(server, 'PATCH', `recordings/${ids[number]}`, { baseline: true });
    expect((await compare(`base=baseline&head=${ids.topic}`)).base.recordings).toEqual([ids[4]]);
    await send(server, 'DELETE', `recordings/${ids[6]}`);
    expect((await compare('base=branch:main&head=build:t1')).base.build).toBe('b5');
    expect((await points('branch=main')).at(-1).build).toBe('b5');
    await send(server, 'POST', `recordings/${ids[6]}/restore`);
    expect((await points('branch=main')).at(-1).build).toBe('b6');
  });

  test.each([
    ['trends', 'give app'],
    ['trends?app=game&metric=fps', 'no metric "fps"'],
    ['trends?app=game&metric=frame_ms&pass=scene', 'a pass has no frame_ms'],
    ['compare?base=tag:x&head=latest', 'is no side'],
  ])('%s is refused with its cause', async (route, cause) => {
    const response = await send(server, 'GET', route);
    expect(response.status).toBe(400);
    expect((await response.json()).error).toContain(cause);
  });
});

test('a run can be compared by region until its frames expire, and as a whole for good', async () => {
  let server = await startServer();
  const id = await record(server, { app: 'game' }, '--region battle:11:20:3 scene=2');
  const sides = `compare?base=${id}&head=${id}`;
  expect((await server.get(`${sides}&region=battle`)).passes[0].head_ms).toBe(6);
  const whole = (await server.get(sides)).passes[0];

  await server.stop();
  const config = join(scratch(), 'framescope.toml');
  writeFileSync(config, '[[retention.rules]]\nframes = "1s"\n');
  server = await startServer({ data: server.data, flags: ['--config', config] });
  const refusal = await until(async () => {
    await send(server, 'POST', 'storage/sweep');
    return (await (await send(server, 'GET', `${sides}&region=battle`)).json()).error;
  });
  expect(refusal).toContain(`the frames of recording ${id} have expired`);
  expect((await server.get(sides)).passes[0]).toEqual(whole);
  const trends = await server.get('trends?app=game&pass=scene');
  expect(trends.series[0].points).toMatchObject([{ build: id, value: whole.head_ms }]);
});

test('an archive from before digests has trends', async () => {
  const data = scratch();
  cpSync(join(ROOT, 'tests/fixtures/archive-v2'), data, { recursive: true });
  const server = await startServer({ data });
  const summary = await server.get('recordings/latest/summary');
  const trends = await server.get(`trends?app=${summary.app}&metric=draws`);
  expect(trends.series[0].points).toMatchObject([{ value: summary.streams[0].per_frame.draws }]);
});

describe('a webhook', () => {
  const calls = [];
  const answers = [];
  const listener = createServer(async (request, response) => {
    let body = '';
    for await (const bytes of request) body += bytes;
    calls.push({ path: request.url, headers: request.headers, body, ...JSON.parse(body) });
    const status = request.url === '/moved' ? 307 : (answers.shift() ?? 200);
    response.writeHead(status, { Location: '/elsewhere' }).end();
  });
  afterAll(() => listener.close());

  test('is told of each new step once, signed, through failures and restarts', async () => {
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    const address = `http://127.0.0.1:${listener.address().port}`;
    const config = join(scratch(), 'framescope.toml');
    writeFileSync(
      config,
      `[[webhooks]]\nurl = "${address}/steps"\nsecret = "sesame"\nbranch = "ma*"\n` +
        `[[webhooks]]\nurl = "${address}/moved"\n` +
        `[[webhooks]]\nurl = "${address}/other-app"\napp = "other"\n`,
    );
    let server = await startServer();
    let builds = 0;
    const build = async (...times) => {
      for (const time of times) {
        await record(server, { app: 'game', branch: 'main', build: ++builds }, `scene=6 <b>glow=${time}`);
      }
    };
    const restart = async () => {
      await server.stop();
      server = await startServer({ data: server.data, flags: ['--config', config] });
    };
    const told = (path) => calls.filter((call) => call.path === path);

    await build(1, 1, 2, 2);
    await restart();
    answers.push(503);
    await build(2, 4, 4);
    await until(() => told('/steps').length === 2 && told('/moved').length === 1, 'the call and its retry');
    const [failed, call] = told('/steps');
    expect(call.body).toBe(failed.body);
    expect(call).toMatchObject({ build: '6', base_build: '5' });
    expect(call.steps[0]).toMatchObject({ pass: '<b>glow', before: 2, after: 4 });
    expect(call.text).toContain('GPU time of &lt;b&gt;glow rose 100% at build 6');
    expect(call.link).toContain(`${server.url}/compare?base=build%3A5&head=build%3A6`);
    expect(call.headers['framescope-signature']).toBe(
      `sha256=${createHmac('sha256', 'sesame').update(call.body).digest('hex')}`,
    );

    // Calls go out in order, so any repeat would come before the news of build 9.
    await build(4);
    await restart();
    await build(1, 1);
    await until(() => told('/moved').length === 2, 'the next step');
    expect(calls.map((each) => `${each.path} ${each.build}`).sort()).toEqual([
      '/moved 6',
      '/moved 9',
      '/steps 6',
      '/steps 6',
      '/steps 9',
    ]);
  });
});
