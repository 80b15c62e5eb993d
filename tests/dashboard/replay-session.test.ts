// The session, the report and overdraw, over a backend whose one texel is the sum of the steps that ran.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CaptureModel } from '../../dashboard/client/capture-model';
import { Texels } from '../../dashboard/client/picture-texels';
import { Refusal } from '../../dashboard/replay/backend';
import { timeChange } from '../../dashboard/replay/draw-time';
import { overdraw } from '../../dashboard/replay/overdraw';
import { report, reportOn } from '../../dashboard/replay/report';
import { Session } from '../../dashboard/replay/session';
import { wire } from '../../dashboard/replay/wire';

const LAYOUT = { component: 'Uint32', channels: 1, width: 1, height: 1, bottom_up: false };
const texelsOf = (value) => new Texels(LAYOUT, Uint32Array.of(value).buffer);
/** Step n adds n + 1. */
const sumAfter = (step) => ((step + 1) * (step + 2)) / 2;
const never = new Promise(() => {});

/** One pass. Picture n + 1 is of step n, and the last is the pass's own. */
function recipeWith(count, pictured = [], wrong = []) {
  const steps = [...Array(count).keys()];
  const frame = {
    blobs: [{ hash: 'kept' }],
    pictures: steps.map(() => ({ ...LAYOUT, blob: 1, reduced: false })),
    textures: [],
    targets: [{ id: 1, kind: 'Screen' }],
    passes: [{ outputs: [{ target: 1, before: 0, after: count }], draw_count: count }],
    draws: steps.map((step) => ({ kind: 'Draw', pictures: pictured.includes(step) ? [step + 1] : [] })),
  };
  const reading = { passes: [{ first_draw: 0 }], draw_names: steps.map((step) => `#${step}`) };
  return {
    model: new CaptureModel({ capture: { id: 'c', api: 'webgl2', frame }, reading }),
    picture: async (ref) => texelsOf(sumAfter(ref - 1) * (wrong.includes(ref - 1) ? 2 : 1)),
  };
}

function device({ refused = [], onStep = () => {}, ...own } = {}) {
  const log = { starts: 0, steps: 0, closed: 0, busy: false, lose: null };
  const backend = {
    gpu: 'A test GPU',
    lost: new Promise((resolve) => (log.lose = resolve)),
    drawKnownPixel: async (rgba) => [...rgba],
    close: () => log.closed++,
    async start({ step, pictures }) {
      log.starts++;
      let sum = pictures[0] ? sumAfter(pictures[0] - 1) : 0;
      const run = {
        next: step,
        async advance(last, signal) {
          expect(log.busy).toBe(false);
          for (; run.next <= last; run.next++, log.steps++) {
            log.busy = true;
            await onStep(run.next);
            log.busy = false;
            signal.throwIfAborted();
            if (refused.includes(run.next)) throw new Refusal('It reads a video.');
            sum += run.next + 1;
          }
        },
        read: async () => texelsOf(sum),
        async count(steps) {
          if (steps.some((step) => refused.includes(step))) throw new Refusal('It reads a video.');
          return { width: 1, height: 1, values: Uint32Array.of(Math.min(2048, steps.length)) };
        },
        close() {},
      };
      return run;
    },
    ...own,
  };
  return { log, open: async () => backend };
}

const valueAt = async (session, step, signal) =>
  (await session.picture(step, 0, { signal })).texels.values({ x: 0, y: 0 })[0];

test('stepping forward runs each step once, and stepping back starts the pass again', async () => {
  const { log, open } = device();
  const session = await Session.open(recipeWith(10), { open });
  for (const step of [3, 4, 9, 4]) expect(await valueAt(session, step)).toBe(sumAfter(step));
  expect(log).toMatchObject({ starts: 1, steps: 10 });
  expect(await valueAt(session, 1)).toBe(3);
  expect(log).toMatchObject({ starts: 2, steps: 12 });
});

test('steps asked for at once and in any order are right, or refused where no picture leads past a refusal', async () => {
  const steps = fc.uniqueArray(fc.nat(11), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(steps, steps, fc.array(fc.nat(11)), async (refused, pictured, asked) => {
      const session = await Session.open(recipeWith(12, pictured), device({ refused }));
      const reachable = (step) =>
        refused.every((bad) => bad > step || pictured.some((from) => from >= bad && from < step));
      const answers = asked.map((step) => valueAt(session, step).catch((error) => error instanceof Refusal));
      expect(await Promise.all(answers)).toEqual(asked.map((step) => !reachable(step) || sumAfter(step)));
    }),
    { seed: 8 },
  );
});

test('a reduced picture is not gone on from', async () => {
  const recipe = recipeWith(6, [1, 3]);
  recipe.model.frame.pictures[1].reduced = true;
  const session = await Session.open(recipe, device({ refused: [1] }));
  await expect(valueAt(session, 2)).rejects.toThrow(/^It follows #1, .* It reads a video\.$/);
  expect((await session.picture(5, 0)).detour).toEqual({ refused: 1, from: 3, reason: 'It reads a video.' });
});

test('cancelled work stops between steps, and the next goes on from there', async () => {
  const stop = new AbortController();
  const { log, open } = device({ onStep: (step) => step === 4 && stop.abort() });
  const session = await Session.open(recipeWith(10), { open });
  await expect(report(session, { signal: stop.signal })).rejects.toThrow(/abort/);
  expect(await valueAt(session, 9)).toBe(55);
  expect(log).toMatchObject({ starts: 1, steps: 10 });
});

test('a lost device ends the call that hangs, and the report keeps what came before', async () => {
  const { log, open } = device({ onStep: (step) => step === 3 && (log.lose('The GPU was reset.'), never) });
  const session = await Session.open(recipeWith(5, [1]), { open });
  const refusals = [{ reason: 'The GPU was reset.', steps: [3, 4] }];
  expect(await report(session)).toMatchObject({ replayed: 3, identical: 1, refusals });
  expect([await session.lost, log.closed]).toEqual(['The GPU was reset.', 1]);
  await expect(valueAt(session, 0)).rejects.toThrow('The GPU was reset.');
});

test.each([
  [/did not draw a test pixel within 0.01 s/, () => never],
  [/drew a test pixel as 0, 0, 0, 0/, async () => [0, 0, 0, 0]],
])('a device that fails its check is closed, and every draw refused: %s', async (reason, drawKnownPixel) => {
  const { log, open } = device({ drawKnownPixel });
  expect(await reportOn(recipeWith(2), { open, checkMs: 10 })).toMatchObject({
    draws: 2,
    replayed: 0,
    largest_difference: null,
    refusals: [{ reason: expect.stringMatching(reason), steps: [0, 1] }],
  });
  expect(log.closed).toBe(1);
});

test('the report counts as identical only what it compared', async () => {
  expect(await reportOn(recipeWith(8, [1, 4], [4]), device())).toMatchObject({
    draws: 8,
    replayed: 8,
    compared: 3,
    identical: 2,
    identical_later: 3,
    largest_difference: 0.5,
    differences: [{ step: 4, differing: 1 }],
  });
});

test('overdraw is exact past what a backend counts at once, and names the draws that it leaves out', async () => {
  const session = await Session.open(recipeWith(5000), device({ refused: [7, 4000] }));
  for (const [step, count] of [
    [4999, 4998],
    [6, 7],
    [4500, 4499],
  ]) {
    const { figures, whole, leftOut } = await overdraw(session, step, 'draw');
    expect([figures.most, whole.most, [...leftOut.keys()]]).toEqual([count, 4998, [7, 4000]]);
  }
});

/** A device whose runs do nothing but what `methods` gives for the edits. */
const deviceWith = (methods, own = {}) =>
  device({ start: async ({ step, edits }) => ({ next: step, close() {}, ...methods(edits) }), ...own });

test('fragments past what a backend can count are marked, and any later step is still right', async () => {
  const layers = [5, 1500, 1500, 3000, 1];
  const capped = (steps) =>
    Math.min(
      2048,
      steps.reduce((sum, step) => sum + layers[step], 0),
    );
  const count = async (steps) => ({
    width: 1,
    height: 1,
    values: Uint32Array.of(capped(steps)),
    ceiling: 2048,
  });
  const session = await Session.open(
    recipeWith(5),
    deviceWith(() => ({ count })),
  );
  for (const step of [4, 3, 2, 1, 0, 3, 4, 0]) {
    const { figures, whole } = await overdraw(session, step, 'fragment');
    expect([figures.most, figures.saturated, whole.saturated]).toEqual([
      [5, 1505][step] ?? 2048,
      step > 1,
      true,
    ]);
  }
});

test.each([true, false])(
  'an edit’s cost is found whether or not the GPU skips opaque repeats: %s',
  async (skips) => {
    const edits = { shaders: [], uniforms: [{ step: 0 }] };
    const recipe = recipeWith(1);
    Object.assign(recipe.model.frame.targets[0], { width: 200, height: 200 });
    Object.assign(recipe.model.frame.pictures[0], { width: 200, height: 200 });
    recipe.model.frame.draws[0].inputs = [];
    const timed = (side) => ({
      time: async (timings) =>
        timings.map(({ what, repeats, scissor, blended }) => {
          const shaded = skips && !blended ? Math.min(1, repeats) : repeats;
          const each = what === 'draw' && side === edits ? 1 : 0.1;
          return 1000 + 100 * repeats + shaded * each * scissor.width * scissor.height;
        }),
    });
    const session = await Session.open(recipe, deviceWith(timed, { timer: { kind: 'gpu', stepNs: 1 } }));
    const { before, after, blended } = await timeChange(session, 0, { edits });
    expect([Math.round(after.ns / before.ns), blended]).toEqual([10, skips]);
  },
);

test.each([
  [6, 2, false],
  [3_000_003, 1_000_000, true],
])('the wire of %i elements has %i primitives, or more: %s', async (count, primitives, uncounted) => {
  const recipe = recipeWith(1);
  Object.assign(recipe.model.frame.draws[0], {
    mode: 'Triangles',
    ranges: [{ first: 0, count, base_vertex: 0, instances: 1 }],
  });
  recipe.model.frame.geometries = recipe.model.frame.buffers = [];
  const vertices = async () => ({ outputs: [{ values: new Float32Array(4 * count) }], nearZ: 0 });
  const session = await Session.open(
    recipe,
    deviceWith(() => ({ vertices })),
  );
  expect(await wire(session, 0)).toMatchObject({ primitives, uncounted });
});
