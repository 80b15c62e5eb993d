// The server over real sockets: agents that break the rules, other sites' pages, viewers, shutdown.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import WebSocket from 'ws';
import { ROOT, scratch, startServer, until } from './harness';
import { configFile, serve } from './network';

const folder = scratch();
const flatc = (...args) => execFileSync('flatc', ['-o', folder, '--strict-json', ...args]);

/** Messages are written and read by flatc, which shares no code with the server's reader. */
function encode(value, schema = 'wire.fbs', root = 'Message') {
  writeFileSync(join(folder, 'out.json'), JSON.stringify(value));
  flatc(
    '--binary',
    '--root-type',
    `framescope.wire.${root}`,
    join(ROOT, 'schema', schema),
    join(folder, 'out.json'),
  );
  return readFileSync(join(folder, 'out.bin'));
}

function decode(bytes) {
  writeFileSync(join(folder, 'in.bin'), bytes);
  flatc('--json', '--defaults-json', join(ROOT, 'schema/wire.fbs'), '--', join(folder, 'in.bin'));
  const message = JSON.parse(readFileSync(join(folder, 'in.json'), 'utf8'));
  return { type: message.body_type, ...message.body };
}

/** A segment of one batch, with one frame that ends at `number` tenths of a second. */
function batch(number, presents = {}) {
  const end = number * 1e8;
  const tier = encode(
    { presents: { stream: [1], number: [number], end: [end], frame_ns: [1e8], ...presents } },
    'facts.fbs',
    'FrameTier',
  );
  // A zstd frame's header, and then one block that is not compressed (RFC 8878, section 3.1.1).
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x50, 0, 0, 0]);
  header.writeUIntLE(tier.length << 3, 6, 3);
  const body = {
    sequence: number,
    segment: number,
    time: end,
    frames: [...header, ...tier],
    frames_size: tier.length,
  };
  return encode({ body_type: 'Batch', body });
}

async function connect(server, route, parse = decode) {
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/api/v1/${route}`);
  const heard = [];
  socket.on('message', (bytes) => heard.push(parse(bytes)));
  const closed = new Promise((resolve) =>
    socket.on('close', (code, reason) => resolve({ code, reason: String(reason) })),
  );
  await once(socket, 'open');
  const hears = (type, check = (message) => message) =>
    until(() => heard.find((message) => message.type === type && check(message)), type);
  return { socket, heard, closed, hears };
}

async function startAgent(server, { id = randomBytes(8).toString('hex'), protocol = 1 } = {}) {
  const agent = await connect(server, 'ingest');
  agent.socket.send(encode({ body_type: 'Hello', body: { protocol, recording: id, app: 'game\u001b[2J' } }));
  const store = async (...numbers) => {
    for (const number of numbers) agent.socket.send(batch(number));
    await agent.hears('Ack', (ack) => ack.sequence === numbers.at(-1));
  };
  return { ...agent, id, store };
}

/** The status of a request to the test's own server, with headers that fetch will not set. */
function statusOf(server, path, headers, method = 'GET') {
  return new Promise((resolve, reject) => {
    const answered = (response) => {
      resolve(response.statusCode);
      response.socket.destroy();
    };
    request(server.url + path, { headers, method, agent: false }, answered)
      .on('upgrade', answered)
      .on('error', reject)
      .end();
  });
}

let server;
beforeAll(async () => {
  server = await startServer();
});

describe('an agent that breaks the rules', () => {
  test.each([
    ['bytes that are no message', () => Buffer.from('not a FlatBuffer at all'), 1008, /not a Framescope/],
    ['text', () => 'hello', 1008, /must be binary/],
    ['columns of unequal length', () => batch(2, { cpu_ns: [1, 2] }), 1008, /Presents\.cpu_ns/],
    ['an oversized message', () => Buffer.alloc(20 << 20), 1009, /over 16777216 bytes/],
  ])('loses only its own connection, with a reason, for %s', async (_, message, code, reason) => {
    const [good, bad] = [await startAgent(server), await startAgent(server)];
    await Promise.all([good.store(1), bad.store(1)]);
    bad.socket.send(message());

    expect(await bad.closed).toEqual({ code, reason: expect.stringMatching(reason) });
    expect(bad.heard.at(-1)).toEqual({
      type: 'Refusal',
      reason: expect.stringMatching(reason),
      retry: false,
    });
    await good.store(2);
    expect((await server.get(`recordings/${good.id}`)).state).toBe('live');
    const again = await startAgent(server, { id: bad.id });
    expect((await again.hears('Welcome')).acknowledged).toBe(1);
  });

  test('cannot send much before it has said who it is', async () => {
    const agent = await connect(server, 'ingest');
    agent.socket.send(Buffer.alloc(1 << 20));
    expect(await agent.closed).toEqual({ code: 1009, reason: 'a message is over 65536 bytes' });
  });

  test("is held to a team's own limit on messages", async () => {
    const agent = await startAgent(
      await serve(['--config', configFile('limits.message_size = "1\u00A0MB"')]),
    );
    await agent.store(1);
    agent.socket.send(Buffer.alloc(2 << 20));
    expect(await agent.closed).toEqual({ code: 1009, reason: 'a message is over 1048576 bytes' });
  });

  test('is told both versions if its protocol is newer', async () => {
    const agent = await startAgent(server, { protocol: 2 });
    expect((await agent.closed).reason).toMatch(/protocol 2.*protocol 1/);
    expect(agent.heard).toMatchObject([{ type: 'Refusal', retry: false }]);
  });

  test('cannot put terminal escapes in the log', async () => {
    const agent = await startAgent(server);
    await until(() => server.output.stderr.includes(agent.id));
    expect(server.output.stderr).not.toContain('\u001b');
  });
});

describe('HTTP', () => {
  const upgrade = {
    Connection: 'Upgrade',
    Upgrade: 'websocket',
    'Sec-WebSocket-Version': '13',
    'Sec-WebSocket-Key': randomBytes(16).toString('base64'),
  };

  test.each([
    ['/', {}, 200],
    ['/healthz', {}, 200],
    ['/api/v1/recordings', {}, 200],
    ['/api/v1/ingest', upgrade, 101],
    ['/api/v1/hold', upgrade, 101],
    ['/api/v1/recordings/none/streams/1/live', upgrade, 404],
  ])('%s is refused to another Host or Origin', async (path, headers, status) => {
    expect(await statusOf(server, path, { ...headers, Origin: server.url })).toBe(status);
    expect(await statusOf(server, path, { ...headers, Host: `localhost:${server.port}` })).toBe(status);
    expect(await statusOf(server, path, { ...headers, Host: 'rebound.test' })).toBe(403);
    expect(await statusOf(server, path, { ...headers, Origin: 'http://other.test' })).toBe(403);
    expect(await statusOf(server, path, { ...headers, Origin: 'null' })).toBe(403);
  });

  test('an oversized request is refused by its headers', async () => {
    expect(await statusOf(server, '/healthz', { 'Content-Length': 1 << 30 }, 'POST')).toBe(413);
  });

  test("the dashboard's own routes get its page, and its files their types", async () => {
    const page = await fetch(`${server.url}/recordings/any/thing`);
    expect(page.headers.get('content-type')).toBe('text/html; charset=utf-8');
    expect(page.headers.get('cache-control')).toBe('no-cache');
    expect(page.headers.get('content-security-policy')).toContain("default-src 'self'");
    expect(page.headers.get('x-content-type-options')).toBe('nosniff');
    const script = await fetch(server.url + /src="\.(\/assets\/[^"]+\.js)"/.exec(await page.text())[1]);
    expect(script.headers.get('content-type')).toContain('text/javascript');
    expect(script.headers.get('cache-control')).toContain('immutable');
    expect((await script.text()).length).toBeGreaterThan(10_000);
    expect((await fetch(`${server.url}/api/v1/nothing`)).status).toBe(404);
  });
});

test('a viewer gets a frame for each "next", and the agent knows that it is watched', async () => {
  const agent = await startAgent(server);
  await agent.store(1, 2);
  const viewer = await connect(server, `recordings/${agent.id}/streams/1/live`, (bytes) => JSON.parse(bytes));
  await agent.hears('Watch', (watch) => watch.watched);
  await viewer.hears('recording', ({ recording }) => recording.state === 'live');
  const first = await viewer.hears('frame');

  await agent.store(3, 4, 5, 6);
  await viewer.hears('metrics', ({ metrics }) => metrics.frame >= 5);
  expect(viewer.heard.filter(({ type }) => type === 'frame')).toHaveLength(1);
  viewer.socket.send('next');
  const second = await viewer.hears('frame', ({ frame }) => frame.number >= 5);
  expect(second.skipped.frames).toBe(second.frame.number - first.frame.number - 1);

  const retime = () => fetch(`${server.url}/api/v1/recordings/${agent.id}/retime`, { method: 'POST' });
  expect((await retime()).status).toBe(202);
  await agent.hears('Retime');
  viewer.socket.close();
  await agent.hears('Watch', (watch) => !watch.watched);
  agent.socket.close();
  await until(async () => (await retime()).status === 409);
});

test('a clean shutdown tells everyone, keeps every frame and leaves one file', async () => {
  const own = await startServer();
  const agent = await startAgent(own);
  await agent.store(1, 2, 3);
  const hold = await connect(own, 'hold');
  // This one never answers the close.
  (await startAgent(own)).socket.pause();
  await sleep(100);

  expect((await own.stop()).status).toBe(0);
  const going = { code: 1001, reason: 'the server is shutting down' };
  expect([await agent.closed, await hold.closed]).toEqual([going, going]);
  expect(agent.heard.at(-1)).toMatchObject({ type: 'Refusal', retry: true });
  expect(existsSync(join(own.data, 'archive.sqlite-wal'))).toBe(false);

  const restarted = await startServer(own);
  expect(await restarted.get(`recordings/${agent.id}`)).toMatchObject({
    state: 'disconnected',
    streams: [{ frames: 3, lost_frames: 0, average_fps: 10 }],
  });
});
