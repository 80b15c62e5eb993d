// `framescope relay` on loopback, with the library's agent listening, and with what is no agent.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { eventually } from './browser';
import { FRAMESCOPE, freePort, run, start, startServer } from './harness';
import { runAgent, serve } from './network';

function startRelay(...args) {
  const relay = start(FRAMESCOPE, ['relay', ...args]);
  onTestFinished(async () => void (await relay.stop()));
  return { ...relay, said: () => eventually(() => relay.output.stderr) };
}

test('one relay carries two devices to an archive, and then the next program on one of them', async () => {
  const server = await startServer();
  const devices = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const relay = startRelay(...devices, '--data', server.data, '--json');
  await eventually(() => relay.output.stdout).toBe(`${JSON.stringify({ server: server.url, devices })}\n`);
  const record = (device) => runAgent({ FRAMESCOPE_SERVER: `listen://${device}` });
  for (const { id } of [...(await Promise.all(devices.map(record))), await record(devices[0])]) {
    expect(await server.get(`recordings/${id}/summary`)).toMatchObject({ streams: [{ frames: 30 }] });
    await relay.said().toContain(`${id} has ended, and is stored`);
  }
});

test('a wrong device, token or certificate ends it at once, with the cause', async () => {
  const server = await serve(['--tls', '--require-tokens']);
  const device = `127.0.0.1:${await freePort()}`;
  const pinned = ['--fingerprint', server.fingerprint];
  for (const [cause, ...args] of [
    ['a device is HOST or HOST:PORT', 'http://kit'],
    ['requires a token', device, ...pinned],
    ['refuses the token', device, ...pinned, '--token', 'fs_wrong'],
    ['cannot trust the server', device, '--token', server.admin_token],
  ]) {
    const { status, stderr } = await run(FRAMESCOPE, ['relay', '--server', server.url, ...args]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  }
});

test('it waits for a server that is down, and tells the device why', async () => {
  const [port, device] = [await freePort(), `127.0.0.1:${await freePort()}`];
  const relay = startRelay(device, '--server', `127.0.0.1:${port}`);
  await relay.said().toContain('It will be tried again');
  const agent = runAgent({ FRAMESCOPE_SERVER: `listen://${device}` });
  await relay.said().toContain('The device keeps its frames meanwhile');
  const server = await startServer({ port });
  const { id, stderr } = await agent;
  expect(stderr).toContain('the relay says: cannot reach the server');
  expect(await server.get(`recordings/${id}/summary`)).toMatchObject({ streams: [{ frames: 30 }] });
});

test.each([
  ['another protocol', 'SSH-2.0-OpenSSH\r\n\r\n'],
  ['a request for another route', 'GET /api/v1/tokens HTTP/1.1\r\nHost: relay\r\n\r\n'],
])('%s is not passed on', async (_, greeting) => {
  const other = createServer((socket) => socket.on('error', () => {}).end(greeting)).listen(0, '127.0.0.1');
  await once(other, 'listening');
  onTestFinished(() => void other.close());
  const relay = startRelay(`127.0.0.1:${other.address().port}`, '--server', `127.0.0.1:${await freePort()}`);
  await relay.said().toContain('what answers there is not a Framescope agent');
});
