// The route that gives several of a capture's blobs at once.
import { expect, test } from 'vitest';
import { recordCapture } from './browser';
import { startServer } from './harness';

test('blobs come end to end in the order asked, and a bad list is refused with its cause', async () => {
  const server = await startServer();
  const { id, document } = await recordCapture(server);
  const get = (rest) => fetch(`${server.url}/api/v1/captures/${id}/blobs${rest}`);
  const bytes = async (rest) => Buffer.from(await (await get(rest)).arrayBuffer());
  const refs = [3, 1, 2, 1];
  const singly = Buffer.concat(await Promise.all(refs.map((ref) => bytes(`/${ref}`))));
  const { blobs } = document.capture.frame;
  expect(singly.length).toBe(refs.reduce((sum, ref) => sum + blobs[ref - 1].size, 0));
  expect((await bytes(`?refs=${refs}`)).equals(singly)).toBe(true);

  for (const [list, status, cause] of [
    ['', 400, /commas/],
    ['1,', 400, /commas/],
    ['0', 404, /count from 1/],
    [blobs.length + 1, 404, /count from 1/],
    [Array(257).fill(1), 400, /at most 256/],
  ]) {
    const response = await get(`?refs=${list}`);
    expect([response.status, (await response.json()).error]).toEqual([status, expect.stringMatching(cause)]);
  }
});
