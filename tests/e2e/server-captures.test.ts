// Captures of the demo over real sockets: a link that breaks, a killed server, uploads, live pictures.
import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, expect, test } from 'vitest';
import WebSocket, { WebSocketServer } from 'ws';
import { BUILD, DEMO, scratch, start, startServer, until } from './harness';

/** Payload's place in the Body union of schema/wire.fbs. */
const PAYLOAD = 15;

function bodyType(message) {
  const table = message.readUInt32LE(0);
  return message[table + message.readUInt16LE(table - message.readInt32LE(table) + 4)];
}

/** Stands between the agent and our server. Once `allowed` bytes of payloads have passed, it loses the rest. */
async function startLink(port) {
  const listener = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(listener, 'listening');
  const link = {
    url: `http://127.0.0.1:${listener.address().port}`,
    allowed: Infinity,
    passed: 0,
    lost: 0,
    cut: () => listener.clients.forEach((agent) => agent.terminate()),
    close: () => listener.close(),
  };
  listener.on('connection', (agent) => {
    const upstream = new WebSocket(`ws://127.0.0.1:${port}/api/v1/ingest`);
    const opened = new Promise((resolve) => upstream.on('open', resolve));
    let losing = false;
    for (const socket of [agent, upstream]) socket.on('error', () => {});
    upstream.on('message', (message) => agent.send(message)).on('close', () => agent.terminate());
    agent.on('close', () => upstream.terminate());
    agent.on('message', (message) => {
      if (bodyType(message) === PAYLOAD) {
        losing ||= link.passed >= link.allowed;
        link[losing ? 'lost' : 'passed'] += message.length;
        if (losing) return;
      }
      void opened.then(() => upstream.send(message));
    });
  });
  return link;
}

let server, link, demo, recording, capture;
const api = (route, options = {}) => fetch(`${server.url}/api/v1/${route}`, options);
const frames = async () => (await server.get(recording)).streams[0].frames;
/** With time to picture every draw on a busy machine too, so that two captures are alike. */
const askForCapture = async () =>
  (await (await api(`${recording}/captures?time=60000`, { method: 'POST' })).json()).id;
const stored = (id) =>
  until(async () => {
    const summary = await server.get(`captures/${id}`);
    return summary.state === 'stored' && summary;
  });

beforeAll(async () => {
  server = await startServer();
  link = await startLink(server.port);
  // Through a link, since LD_PRELOAD cannot name a checkout that has a space in its path.
  const libraries = join(scratch(), 'lib');
  symlinkSync(join(BUILD, 'lib'), libraries);
  demo = start(DEMO, ['--size', '320x240', '--draws', 8, '--fps', 10, '--still', '--resize', '64x48'], {
    env: { LD_PRELOAD: join(libraries, 'libframescope-gl.so'), FRAMESCOPE_SERVER: link.url },
  });
  recording = `recordings/${await until(async () => (await server.get('recordings'))[0].id)}`;
  await until(async () => (await frames()) >= 5);
});
afterAll(() => link.close());

test('a capture resumes after a disconnect and after a SIGKILL, and frames flow while it is held up', async () => {
  /** Lets one more payload through, and gives the progress once the server has taken it. */
  const stall = async (before) => {
    Object.assign(link, { allowed: link.passed + 1, lost: 0 });
    if (before) link.cut();
    else capture = await askForCapture();
    return until(async () => {
      const { state, progress } = await server.get(`captures/${capture}`);
      return link.lost > 0 && state === 'sending' && progress.done > (before?.done ?? 0) && progress;
    });
  };
  const first = await stall(undefined);
  const second = await stall(first);
  expect(second.total).toBe(first.total);
  expect(second.done).toBeLessThan(second.total);
  // Ten frames take a second, in which the server stores the blobs that are whole.
  const held = await frames();
  await until(async () => (await frames()) >= held + 10);

  await server.stop('SIGKILL');
  server = await startServer(server);
  const third = await until(async () => {
    const { progress } = await server.get(`captures/${capture}`);
    return progress.total && progress;
  });
  expect(third.total).toBeLessThan(first.total);
  link.allowed = Infinity;
  link.cut();

  expect(await stored(capture)).toMatchObject({ draws: 24, passes: 13 });
  const { history } = (await server.get(`captures/${capture}/document`)).capture;
  expect(history).toContainEqual(expect.objectContaining({ name: 'Lighting' }));
  expect(readdirSync(join(server.data, 'archive.tmp'))).toEqual([]);
  expect((await server.get(recording)).streams[0]).toMatchObject({ lost_frames: 0 });
});

test('a still frame is not sent again', async () => {
  const before = link.passed;
  const again = await askForCapture();
  await stored(again);
  expect(link.passed).toBe(before);
  expect((await server.get(recording)).captures).toEqual([capture, again]);
});

test('a capture file streams out, and into another archive with or without a stated length', async () => {
  const download = await api(`captures/${capture}/file`);
  expect(download.headers.get('content-disposition')).toContain(`${capture}.framescope-capture`);
  const file = Buffer.from(await download.arrayBuffer());
  const other = await startServer();
  const upload = (body) => fetch(`${other.url}/api/v1/captures`, { method: 'POST', body, duplex: 'half' });

  expect((await upload(file.subarray(0, -1000))).status).toBe(400);
  expect(await other.get('captures')).toEqual([]);
  expect((await upload(Readable.from([file.subarray(0, 70_000), file.subarray(70_000)]))).status).toBe(201);
  expect((await upload(file)).status).toBe(200);
  expect(await other.get('captures/latest/document')).toEqual(
    await server.get(`captures/${capture}/document`),
  );
  await until(() => readdirSync(join(other.data, 'archive.tmp')).length === 0);
  await other.stop();
});

test('only an import may have a large body, and one past the limit is refused before it is sent', async () => {
  const post = request(`${server.url}/api/v1/captures`, {
    method: 'POST',
    headers: { 'Content-Length': 6 * 2 ** 30, Expect: '100-continue' },
    agent: false,
  });
  const [refusal] = await once(post, 'response');
  post.destroy();
  expect(refusal.statusCode).toBe(413);
  const body = Buffer.alloc(2 << 20);
  expect((await api(`${recording}/captures`, { method: 'POST', body })).status).toBe(413);
});

test('many viewers get a live picture at once, and it follows a resize', async () => {
  const { passes } = await server.get(`${recording}/streams/1/frames/latest`);
  const { lane } = passes.find(({ name }) => name === 'Lighting').targets[0];
  const picture = async () => {
    const response = await api(`${recording}/streams/1/lanes/${lane}/picture`);
    const { width, height, channels, component } = JSON.parse(response.headers.get('framescope-picture'));
    expect(component).toBe('Float16');
    expect((await response.arrayBuffer()).byteLength).toBe(width * height * channels * 2);
    return `${width}x${height}`;
  };
  // More than the server has threads. They wait for a frame, and other routes do not wait for them.
  demo.child.kill('SIGSTOP');
  const waiting = Promise.all(Array.from({ length: 40 }, picture));
  await frames().finally(() => demo.child.kill('SIGCONT'));
  expect(new Set(await waiting)).toEqual(new Set(['320x240']));

  demo.child.kill('SIGUSR1');
  await until(async () => (await picture()) === '64x48');
  const { captured } = await server.get(`${recording}/streams/1/plot`);
  expect(captured.length).toBeGreaterThan(2);
});
