// The choices for taking a capture, its progress in words, and which addresses a file may be opened from.
import { expect, test } from 'vitest';
import { sameOriginAddress } from '../../dashboard/client/capture-file';
import {
  budgetsFor,
  formatBudget,
  limitsThatBit,
  stageOf,
  timeToPictureAll,
} from '../../dashboard/client/capture-request';

const MIB = 2 ** 20;
const PAGE = 'http://127.0.0.1:7411/captures';

test('a small device is offered no budget past its limit, and its limit is one of them', () => {
  const offered = (budget, most) =>
    budgetsFor({ budget_bytes: budget * MIB, most_bytes: most * MIB }).map(formatBudget);
  expect(offered(1024, 4096)).toEqual(['256 MiB', '512 MiB', '1 GiB', '2 GiB', '4 GiB']);
  expect(offered(1024, 600)).toEqual(['256 MiB', '512 MiB', '600 MiB']);
  expect(offered(64, 64)).toEqual(['64 MiB']);
});

test('the time offered for more pictures grows with what was left out', () => {
  expect(timeToPictureAll(200, 50, 50)).toBe(5000);
  expect(timeToPictureAll(200, 10, 990)).toBe(30_000);
  expect(timeToPictureAll(2000, 0, 10_000)).toBe(120_000);
});

test.each([
  ['To keep within 80 ms, 9 of 900 draws were pictured.', { time: true, bytes: false }],
  [
    'To keep within 256 MiB (draws may use half), 9 of 900 draws were pictured.',
    { time: false, bytes: true },
  ],
  [
    'To keep within 80 ms and 256 MiB (draws may use half), 9 of 900 draws were pictured.',
    { time: true, bytes: true },
  ],
  ['The budget of 256 MiB left out 3 MiB of textures and buffers.', { time: false, bytes: true }],
])('the remedy is for the limit that "%s" blames', (note, limits) => {
  expect(limitsThatBit(['Another note.', note])).toEqual(limits);
});

test('progress is told in the unit of its stage, and a reason takes its place', () => {
  const stage = (state, done, total, reason = null) =>
    stageOf({ state, when: 'slow', progress: { done, total }, reason });
  expect(stage('waiting', 7500, 30_000)).toEqual({
    title: 'Waiting for a slow frame',
    detail: '23 s left',
    share: 0.25,
  });
  expect(stage('capturing', 12, null)).toMatchObject({ detail: 'Step 12', share: null });
  expect(stage('sending', MIB, 4 * MIB).detail).toBe('1.00 MiB of 4.00 MiB');
  expect(stage('sending', 0, 1, 'the agent is disconnected').detail).toBe('The agent is disconnected.');
});

test.each(['/files/a', 'a', 'http://127.0.0.1:7411/a'])('a file at %s may be opened by link', (text) => {
  expect(sameOriginAddress(text, PAGE).origin).toBe('http://127.0.0.1:7411');
});

test.each([
  '//127.0.0.1:7412/a',
  '/\\127.0.0.1:7412/a',
  'https://127.0.0.1:7411/a',
  'http://127.0.0.1:7411@localhost/a',
  'blob:http://127.0.0.1:7411/a',
  'data:,PK',
  'http://',
])('a file at %s may not', (text) => {
  expect(() => sameOriginAddress(text, PAGE)).toThrow(/Only a file on|not an address/);
});
