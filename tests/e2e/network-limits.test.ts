// The server's config file, its limits and its metrics.
import { once } from 'node:events';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import WebSocket from 'ws';
import { FRAMESCOPE, ROOT, run, scratch, start, until } from './harness';
import { ask, configFile, issueCertificate, runAgent, serve } from './network';

const serveWith = (text) => serve(['--config', configFile(text)]);

describe('the config file', () => {
  const example = readFileSync(join(ROOT, 'deploy/framescope.toml'), 'utf8');

  test('of the example loads as Windows saves it, with paths beside it and flags over it', async () => {
    const file = configFile(`\uFEFF${example.replaceAll('\n', '\r\n')}`);
    const server = start(FRAMESCOPE, ['serve', '--config', file, '--listen', '127.0.0.1:0']);
    await until(() => server.output.stdout);
    expect(server.output.stdout).toMatch(/^Dashboard: https:\/\/127\.0\.0\.1:\d+\n.*fingerprint: \w{64}\n$/);
    expect(existsSync(join(dirname(file), 'archive/archive.sqlite'))).toBe(true);
  });

  test('of the example loads with every setting in use', async () => {
    const file = configFile(example.replace('generate = true', '').replace(/^#(?=\S)/gm, ''));
    const issued = issueCertificate('IP:127.0.0.1');
    copyFileSync(issued.certificate, join(dirname(file), 'fullchain.pem'));
    copyFileSync(issued.key, join(dirname(file), 'privkey.pem'));
    const server = await serve(['--config', file]);
    const options = { ca: issued.ca, token: server.admin_token };
    const get = async (route) => (await ask(`${server.local_url}/api/v1/${route}`, options)).json;
    expect((await get('connection')).urls).toEqual(['https://tools.example.com/framescope']);
    expect(existsSync(join(dirname(file), 'archive'))).toBe(false);
    expect((await get('storage')).retention).toEqual([
      expect.stringMatching(/"main".* 90 days.* 365 days.* for good/),
      expect.stringMatching(/ 7 days.* 30 days.* 180 days/),
      expect.stringMatching(/200 Gi?B/),
      expect.stringMatching(/trash for 30 days/),
    ]);
  });

  test.each([
    ['data = "a"\nlisten = :1', 2, /parsing/],
    ['\nrequire_token = true', 2, /unknown key require_token; .*require_tokens/],
    ['[tls]\ncert = "a"\nkey = "b"', 2, /unknown key tls\.cert; .*certificate/],
    ['[proxy]\naddresses = ["nginx"]', 2, /proxy\.addresses: "nginx" is not an IP address/],
    ['[proxy]\nuser_header = "X-User"', 1, /give the proxy's addresses/],
    ['[retention]\nmax_size = 200', 2, /max_size: .*"200 GB"/],
    ['[[retention.rules]]\n\ndraws = "3m"', 3, /rules\.draws: .*unit/],
    ['[[retention.rules]]\ndraws = "1y"\nframes = "30 Days"', 1, /longer than their frames/],
    ['[retention]\nmax_size = 200GB', 2, /TOML.* = "30d"/],
    ['[retention]\ndraws = "7d"', 2, /it goes under \[\[retention\.rules\]\]/],
    ['[tls]\nprefix = "/a"', 2, /it goes above the first/],
    ['[[retention.rules]]\ndraws = "7d"\n[[retention.rules]]\nbranch = "main"', 3, /never apply.* rule 1 /],
    [
      ['app = "a"', 'branch = "R*"', 'branch = "release/*"']
        .map((line) => `[[retention.rules]]\n${line}\n`)
        .join(''),
      5,
      /never apply.* rule 2 /,
    ],
    ['[webhooks]\nurl = "https://a.test"', 1, /write each as \[\[webhooks\]\]/],
  ])('%j is refused at line %i', async (text, line, cause) => {
    const file = configFile(text);
    const flags = ['--config', file, '--data', scratch(), '--listen', '127.0.0.1:0'];
    const result = await run(FRAMESCOPE, ['serve', ...flags]);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
    expect(result.stderr).toContain(`${file}:${line}: `);
  });
});

const refusal = ({ status, headers, json }) => [status, Number(headers['retry-after']), json.error];

test('connections past a limit are told so, and are served once there is room', async () => {
  const server = await serveWith('limits = { connections = 3, connections_per_address = 2 }');
  const health = (from) => ask(`${server.url}/healthz`, { localAddress: from });
  const open = async (localAddress) => {
    const socket = connect({ host: '127.0.0.1', port: new URL(server.url).port, localAddress });
    socket.write('GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n');
    expect(String((await once(socket, 'data'))[0])).toMatch(/^HTTP\/1.1 200/);
    return socket;
  };
  const sockets = [await open('127.0.0.2'), await open('127.0.0.2')];
  expect(refusal(await health('127.0.0.2'))).toEqual([
    429,
    5,
    '127.0.0.2 has its limit of 2 connections open',
  ]);
  sockets.push(await open('127.0.0.3'));
  expect(refusal(await health('127.0.0.4'))).toEqual([503, 5, expect.stringContaining('limit of 3')]);
  for (const socket of sockets) socket.destroy();
  await until(async () => (await health('127.0.0.2')).status === 200);
});

test('an address past its rate is told when to come back, and others are served', async () => {
  const server = await serveWith('limits.requests_per_second = 0.01');
  const health = (from) => ask(`${server.url}/healthz`, { localAddress: from });
  expect((await health('127.0.0.2')).status).toBe(200);
  const [status, seconds, reason] = refusal(await health('127.0.0.2'));
  expect([status, reason]).toEqual([429, '127.0.0.2 is over its limit of 0.01 requests a second']);
  expect(seconds).toBeGreaterThan(50);
  expect((await health('127.0.0.3')).status).toBe(200);
});

test('bad tokens and sign-ins are slowed, and a good token from the same address is not', async () => {
  const server = await serveWith('require_tokens = true\nlimits.bad_tokens_per_minute = 2');
  const list = (token) => ask(`${server.url}/api/v1/recordings`, { token });
  const signIn = (token) => ask(`${server.url}/api/v1/session`, { body: { token } });
  for (const attempt of [() => list(), () => list(), () => list('fs_0'), () => signIn('fs_1')]) {
    expect((await attempt()).status).toBe(401);
  }
  const began = Date.now();
  expect(refusal(await signIn('fs_2'))).toEqual([
    429,
    expect.any(Number),
    expect.stringContaining('2 bad tokens'),
  ]);
  expect(Date.now() - began).toBeGreaterThan(900);
  expect((await signIn(server.admin_token)).status).toBe(200);
});

test('a chunked body is read, but not one whose framing goes on without end', async () => {
  const server = await serve(['--require-tokens']);
  const signIn = async (chunks) => {
    const socket = connect({ host: '127.0.0.1', port: new URL(server.url).port });
    socket.write(`POST /api/v1/session HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n${chunks}`);
    const [answer] = await once(socket, 'data');
    socket.destroy();
    return String(answer).split(' ')[1];
  };
  const body = JSON.stringify({ token: server.admin_token });
  expect(await signIn(`${body.length.toString(16)}\r\n${body}\r\n0\r\n\r\n`)).toBe('200');
  const long = 'a'.repeat(200_000);
  expect([await signIn(`1;${long}`), await signIn(`0\r\nTrailer: ${long}`)]).toEqual(['400', '400']);
});

test('the defaults let a dashboard ask for hundreds of things at once', async () => {
  const server = await serve([]);
  const answers = await Promise.all(Array.from({ length: 400 }, () => ask(`${server.url}/healthz`)));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
});

test('/metrics counts what happened, as Prometheus reads it, for those who may see every app', async () => {
  const server = await serve(['--require-tokens']);
  const token = server.admin_token;
  await runAgent({ FRAMESCOPE_SERVER: server.url, FRAMESCOPE_TOKEN: token });
  const body = { name: 'guest', roles: ['read'], apps: ['one'] };
  const limited = (await ask(`${server.url}/api/v1/tokens`, { token, body })).json.secret;
  expect((await ask(`${server.url}/metrics`, { token: limited })).status).toBe(403);
  expect((await ask(`${server.url}/metrics`, { token: 'fs_0' })).status).toBe(401);
  const agent = new WebSocket(`${server.url.replace('http', 'ws')}/api/v1/ingest`, {
    headers: { Authorization: `Bearer ${token}` },
  });
  await once(agent, 'open');

  const text = await until(async () => {
    const metrics = await ask(`${server.url}/metrics`, { token });
    return metrics.text.includes('\nframescope_live_recordings 1\n') && metrics.text;
  });
  agent.terminate();
  const lines = text.trimEnd().split('\n');
  const samples = lines.filter((line) => !line.startsWith('# ')).map((line) => line.split(' '));
  for (const [name, value] of samples) {
    expect(`${name} ${value}`).toMatch(/^[a-z_]+(\{[a-z]+="[\w.]+"\})? \d[\d.e+-]*$/);
    const family = name.split('{')[0];
    expect(lines).toContain(`# TYPE ${family} ${family.endsWith('_total') ? 'counter' : 'gauge'}`);
  }
  const values = Object.fromEntries(samples.map(([name, value]) => [name.slice(11), Number(value)]));
  expect(values).toMatchObject({
    'http_requests_total{code="201"}': 1,
    'http_requests_total{code="401"}': 1,
    'http_requests_total{code="403"}': 1,
    'refusals_total{reason="bad_token"}': 1,
    'refusals_total{reason="rate"}': 0,
  });
  expect(values.ingest_bytes_total).toBeGreaterThan(0);
  expect(values.archive_bytes).toBeGreaterThan(4096);
});
