// Which pictures the inspector asks for, how it keeps them, and how often it asks a running program.
import { afterEach, describe, expect, test, vi } from 'vitest';
import { CaptureModel } from '../../dashboard/client/capture-model';
import { DEFAULT_INSPECTOR } from '../../dashboard/client/picture-address';
import { SharedCache } from '../../dashboard/client/picture-cache';
import { PictureFeed } from '../../dashboard/client/picture-feed';
import { profileOf } from '../../dashboard/client/picture-profiles';
import { chosenSubject, planFor, subjectsOf } from '../../dashboard/client/picture-subjects';

afterEach(() => vi.useRealTimers());

/** One pass of eight draws. Picture 1 is its before, 2 its after, 3 and 4 follow draws 2 and 5, and 5 lost its bytes. */
function model({ depthTest = 'GL_LESS', cleared_to = undefined } = {}) {
  const pictures = [1, 2, 3, 4, 5].map((blob) =>
    blob < 3
      ? { blob, width: 1024, height: 512, reduced: false }
      : { blob, width: 512, height: 256, reduced: true },
  );
  const planes = [0, 1].map((layer) => ({ level: 0, layer, aspect: 'Color', picture: layer + 1 }));
  const outputs = [
    { target: 1, slot: 0, aspect: 'Color', level: 0, layer: 0, before: 1, after: 2 },
    { target: 2, slot: 16, aspect: 'Depth', level: 0, layer: 0, before: 0, after: 0, cleared_to },
  ];
  const frame = {
    blobs: ['a', 'b', 'c', 'd', undefined].map((hash) => ({ hash })),
    pictures,
    targets: [1, 2, 3].map((id) => ({ id, width: 1024, height: 512 })),
    textures: [
      {
        target: 3,
        shape: 'Array',
        width: 1024,
        height: 512,
        layers: 2,
        levels: 2,
        planes,
        missing: 'Too big.',
      },
    ],
    state_groups: [{ name: 'Depth', entries: [{ name: 'Function', value: depthTest }] }],
    passes: [{ outputs, draw_count: 8 }],
    draws: [0, 0, 3, 5, 0, 4, 0, 0].map((picture) => ({
      pictures: [picture],
      state: [1],
      inputs: [{ name: 'albedo', texture: 1 }],
    })),
  };
  const reading = { target_names: ['scene', 'z', 'rocks'], passes: [{ first_draw: 0 }] };
  return new CaptureModel({ capture: { id: 'c', frame }, reading });
}

function plan(draw, change = {}) {
  const [capture, state] = [model(), { ...DEFAULT_INSPECTOR, ...change }];
  return planFor(capture, chosenSubject(capture, subjectsOf(capture, draw), state.subject), draw, state);
}

describe('a draw’s picture', () => {
  test('is its own, or else the nearest kept, and the pass’s full one for its last draw', () => {
    const draws = [0, 1, 2, 3, 4, 5, 6, 7];
    expect(draws.map((draw) => plan(draw).shown)).toEqual([-1, 2, 2, 2, 5, 5, 5, 7]);
    expect(draws.map((draw) => plan(draw).picture)).toEqual([1, 3, 3, 3, 4, 4, 4, 2]);
    expect(plan(2).full).toEqual({ width: 1024, height: 512 });
  });

  test('is compared across the shortest run of draws that holds it', () => {
    expect(plan(3, { mode: 'change' })).toMatchObject({ before: 3, picture: 4, since: 2, shown: 5 });
    expect(plan(0, { mode: 'change' })).toMatchObject({ before: 1, picture: 3, since: -1, shown: 2 });
    expect(plan(3, { mode: 'wipe' })).toMatchObject({ before: 1, picture: 2 });
  });

  test('says why when there is none', () => {
    expect(plan(3, { subject: 'depth' })).toMatchObject({
      picture: 0,
      missing: expect.stringMatching(/no picture/),
    });
    expect(plan(3, { subject: 'input0', level: 1 })).toMatchObject({ picture: 0, missing: 'Too big.' });
  });

  test('is of a layer that exists, and of the first output if the draw lacks what was asked for', () => {
    expect(plan(3, { subject: 'input0', layer: 9 })).toMatchObject({ picture: 2, layer: 1 });
    expect(plan(7, { subject: 'color3' }).picture).toBe(2);
  });
});

test('depth is reversed if it is cleared to 0 or, with no clear, if its test passes larger values', () => {
  const reversed = (facts) => profileOf(model(facts), 2, 'Depth').reversed;
  expect(reversed({ cleared_to: '0' })).toBe(true);
  expect(reversed({ cleared_to: '1', depthTest: 'GL_GREATER' })).toBe(false);
  expect(reversed({ depthTest: 'GL_GEQUAL' })).toBe(true);
  expect(reversed({})).toBe(false);
});

describe('the cache', () => {
  test('drops what was used longest ago once it is full, and never keeps a failure', async () => {
    const cache = new SharedCache(6, (text) => text.length);
    await expect(cache.get('a', () => Promise.reject(new Error('no')))).rejects.toThrow('no');
    for (const key of ['a', 'b', 'a', 'c']) await cache.get(key, async () => key.repeat(3));
    expect(['a', 'b', 'c'].map((key) => cache.peek(key))).toEqual(['aaa', undefined, 'ccc']);
  });

  test('shares one request, and cancels it only when all have given up', async () => {
    vi.useFakeTimers();
    const [cache, requests] = [new SharedCache(6, () => 1), []];
    const askers = [new AbortController(), new AbortController()];
    for (const { signal } of askers)
      cache.get('a', (cancel) => new Promise(() => requests.push(cancel)), signal).catch(() => {});
    const cancelled = [];
    for (const asker of askers) {
      asker.abort();
      await vi.runAllTimersAsync();
      cancelled.push(requests.map(({ aborted }) => aborted));
    }
    expect(cancelled).toEqual([[false], [true]]);
  });
});

describe('a live picture', () => {
  /** When each request began in the first `spanMs`, and the kinds of trouble. */
  async function follow(tookMs, spanMs, failure = undefined) {
    vi.useFakeTimers();
    const [starts, troubles, running, zero] = [[], [], new AbortController(), performance.now()];
    const fetchOne = async () => {
      starts.push(performance.now() - zero);
      await new Promise((resolve) => setTimeout(resolve, tookMs));
      if (failure) throw failure;
    };
    void new PictureFeed().run(
      fetchOne,
      () => {},
      ({ kind }) => troubles.push(kind),
      running.signal,
    );
    await vi.advanceTimersByTimeAsync(spanMs);
    running.abort();
    await vi.runAllTimersAsync();
    return { starts, troubles };
  }

  test('is asked for at most four times a second', async () => {
    expect((await follow(10, 900)).starts).toEqual([0, 250, 500, 750]);
  });

  test('that is slow is followed by a rest three times as long', async () => {
    expect((await follow(200, 2000)).starts).toEqual([0, 800, 1600]);
  });

  test('that is refused is asked for less and less often', async () => {
    const { starts, troubles } = await follow(100, 4000, new Error('no stencil'));
    expect(starts).toEqual([0, 600, 1700, 3800]);
    expect(troubles).toEqual(Array(4).fill('refused'));
  });

  test('of a program that draws nothing is asked for again at once, so its next frame is not missed', async () => {
    const { starts, troubles } = await follow(5000, 6000, new Error('no frame', { cause: 504 }));
    expect(starts[1]).toBeLessThan(5010);
    expect(troubles).toEqual(['idle']);
  });
});
