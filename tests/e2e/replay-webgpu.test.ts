// WebGPU frames, captured and replayed in one Chromium, are the same to the bit. What cannot be replayed says why.
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { wgslModule } from '../dashboard/wgsl-modules';
import { startServer } from './harness';
import { inPage, openWebPage } from './web';

const FEATURES = [
  'texture-compression-bc',
  'texture-compression-etc2',
  'rg11b10ufloat-renderable',
  'shader-f16',
];
const ALL_TESTS = { scissor: true, culling: true, discard: true, stencil: true, depth: true };

let server;
beforeAll(async () => void (server = await startServer()));

/**
 * Runs `script` in a page, then leaves for the dashboard. `replay(script)` runs one there, with the engine's
 * exports and the recipe.
 */
async function capturedBy(script, argument) {
  const { page, messages } = await openWebPage(server);
  const id = await inPage(page, script, argument);
  expect(messages.filter((text) => /validat|invalid|Framescope|error/i.test(text))).toEqual([]);
  await page.goto(server.url);
  const replay = (work, given = null) =>
    page.evaluate(`(async () => {
      const engine = await import('/replay.js');
      return (${work})({ ...engine, recipe: await engine.loadRecipe('${id}') }, ${JSON.stringify(given)});
    })()`);
  return { page, replay, report: () => replay(({ reportOn, recipe }) => reportOn(recipe)) };
}

/** `scene` is the name of one, or a function like them. With `late`, it calls `attach()` itself. */
const captureOf = (scene, { late = false, argument = null } = {}) =>
  capturedBy(
    `async ({ attach, frame, server }, [wanted, late, argument]) => {
      const { kit, captured } = await import('/pages/gpucapture-kit.js');
      const scenes = await import('/pages/replay-webgpu-scenes.js');
      const { features } = await navigator.gpu.requestAdapter();
      const k = await kit({ features: wanted.filter((name) => features.has(name)) });
      let handle;
      k.attach = () => (handle = attach(k.device, { server }));
      if (!late) k.attach();
      const encode = await (${typeof scene === 'string' ? `scenes.${scene}` : scene})(k, argument);
      const id = await captured(handle, frame, () => k.submit(encode));
      if (k.errors.length) throw new Error(k.errors[0]);
      return id;
    }`,
    [FEATURES, late, argument],
  );

function expectIdentical(report) {
  const { draws, other_steps: others } = report;
  expect(report).toMatchObject({ refusals: [], differences: [], replayed: draws, largest_difference: 0 });
  expect(report.identical + report.identical_later).toBe(draws);
  expect(others.replayed).toBe(others.steps);
}

const reasonsOf = ({ refusals }) => refusals.map(({ reason }) => reason);

test.each([
  ['targets', 31, 0],
  ['textures', 9, 0],
  ['samples', 8, 1],
  ['storage', 3, 4],
])('the %s scene is replayed to the bit', async (scene, draws, othersCompared) => {
  const report = await (await captureOf(scene)).report();
  expectIdentical(report);
  expect([report.draws, report.other_steps.identical]).toEqual([draws, othersCompared]);
});

test("each draw's picture is that of the same pass cut off after it, with or without a cache", async () => {
  const { replay, report } = await captureOf('calls');
  expectIdentical(await report());
  const found = await replay(async ({ Session, recipe }) => {
    const { model } = recipe;
    const session = await Session.open(recipe, { cacheBytes: 0 });
    const text = ({ bytes }) => new Uint8Array(bytes).join();
    const [replayed, captured] = [[], []];
    for (const draw of [3, 6, 0, 5, 1, 2, 4]) {
      for (const [output, { after }] of model.frame.passes[draw].outputs.entries()) {
        replayed.push(text((await session.picture(model.firstDraw(6) + 1 + draw, output)).texels));
        captured.push(text(await recipe.picture(after)));
      }
    }
    return { replayed, captured };
  });
  expect(found.replayed).toEqual(found.captured);
  expect(new Set(found.captured.filter((_, at) => at % 4 === 0)).size).toBe(7);
});

test.each([
  'shadows, instancing and post-processing',
  'skinning and transparency',
  'transmission',
  'bloom',
  'compute particles',
])('a three.js page with %s is replayed to the bit', async (name) => {
  const { report } = await capturedBy(async ({ watch, frame, server }, name) => {
    const watching = watch({ server });
    const { captured } = await import('/pages/gpucapture-kit.js');
    const draw = await (await import('/pages/replay-webgpu-three.js')).createScene(name);
    for (let count = 0; count < 2; count++) await frame(draw);
    return captured(watching.handles[0], frame, draw);
  }, name);
  const made = await report();
  expectIdentical(made);
  expect(made.draws).toBeGreaterThan(1);
});

test('a probe sees every sample, and gives colours and depth as the shader did', async () => {
  const { replay } = await captureOf('probed');
  const found = await replay(async ({ Session, NO_EDITS, recipe }, all) => {
    const session = await Session.open(recipe);
    const probe = (step, x, tests = {}) =>
      session.turn(async (cursor, signal) =>
        (await cursor.before(step, NO_EDITS, signal)).probe({ x, y: 1 }, { ...all, ...tests }),
      );
    const probes = [
      probe(2, 1),
      probe(2, 1, { depth: false }),
      probe(3, 1),
      probe(3, 0),
      probe(3, 0, { discard: false }),
    ];
    const stencil = async () => (await session.picture(3, 3)).texels.values({ x: 1, y: 1 });
    return { probes: await Promise.all(probes), stencil: await stencil() };
  }, ALL_TESTS);
  const passed = (x, z) => ({ passed: true, values: [[x, 1.5, -2.5, 300], [-70000, 8], [z], null] });
  const failed = { passed: false, values: [null, null, null, null] };
  expect(found.probes).toEqual([failed, passed(1.5, 0.5), passed(1.5, 0.75), failed, passed(0.5, 0.75)]);
  // Each sample passed one draw, and the probes left no mark.
  expect(found.stencil).toEqual([1]);
});

test('shaders give their outputs however they are spelled', async () => {
  const modules = fc.sample(wgslModule, { seed: 8, numRuns: 12 });
  const { replay } = await captureOf(
    (k, modules) => {
      const ones = k.buffer('ones', 'UNIFORM', new Float32Array(4).fill(1));
      const depth = k.texture('depth', 'depth32float');
      const tests = {
        view: depth.createView(),
        depthLoadOp: 'clear',
        depthClearValue: 1,
        depthStoreOp: 'store',
      };
      const passes = modules.map(({ code, format }) => {
        const depthStencil = { format: depth.format, depthWriteEnabled: true, depthCompare: 'less' };
        const module = k.device.createShaderModule({ code });
        const pipeline = k.device.createRenderPipeline({
          layout: 'auto',
          vertex: { module },
          fragment: { module, targets: [{ format }] },
          depthStencil,
        });
        return [
          k.attachment(k.texture(format, format)),
          k.covering(pipeline, k.group(pipeline, { buffer: ones })),
        ];
      });
      return (encoder) => passes.forEach(([colour, draw]) => k.pass(encoder, colour, draw, tests));
    },
    { argument: modules },
  );
  const found = await replay(async ({ Session, NO_EDITS, recipe }, all) => {
    const session = await Session.open(recipe);
    const wanted = { range: 0, first: 1, count: 2, firstInstance: 0, instances: 1, positionOnly: false };
    const tryOut = (pass) => async (cursor, signal) => {
      const run = await cursor.before(recipe.model.lastDraw(pass), NO_EDITS, signal);
      const { outputs } = await run.vertices(run.next, wanted);
      const { values } = await run.probe({ x: 1, y: 0 }, { ...all, discard: false });
      return { outputs: outputs.map(({ name, values }) => ({ name, values: [...values] })), values };
    };
    return Promise.all(recipe.model.frame.passes.map((_, pass) => session.turn(tryOut(pass))));
  }, ALL_TESTS);
  expect(found).toEqual(
    modules.map(({ varyings, colour }) => ({
      outputs: [
        { name: 'clip', values: [3, -1, 0.25, 1, -1, 3, 0.25, 1] },
        ...varyings.map(({ name, values }) => ({ name, values: [...values, ...values] })),
      ],
      values: [colour, [0.25]],
    })),
  );
});

test('an edit may drop a binding or an override, and its errors are at its own lines', async () => {
  const { replay } = await captureOf((k) => {
    const code = `override gain = 1.0; @group(0) @binding(0) var<uniform> tint: vec4f; ${k.shade('tint * gain')}`;
    const pipeline = k.pipeline('tinted', code, { fragment: { constants: { gain: 0.2 } } });
    const group = k.group(pipeline, { buffer: k.buffer('tint', 'UNIFORM', new Float32Array(4).fill(1)) });
    return (encoder) => k.pass(encoder, k.attachment(k.texture('target')), k.covering(pipeline, group));
  });
  const found = await replay(async ({ Session, recipe }) => {
    const session = await Session.open(recipe);
    const edited = (before, colour) => {
      const source = `${before}\n@fragment fn shade() -> @location(0) vec4f {\r\n return ${colour}; }`;
      return { edits: { shaders: [{ program: 1, shader: 1, source }], uniforms: [] } };
    };
    const texel = async (asking) => (await session.picture(0, 0, asking)).texels.integers({ x: 0, y: 0 });
    return {
      texels: [await texel(), await texel(edited('', 'vec4f(0, 1, 0, 1)'))],
      misspelt: await session.compile(0, edited('/* 𐐀 \u2028 */', 'vec4f(nought)')),
      refused: await texel(edited('', 'vec4f(nought)')).catch(({ message }) => message),
      unbound: await session.compile(0, edited('@group(1) @binding(0) var<uniform> more: vec4f;', 'more')),
    };
  });
  expect(found).toEqual({
    texels: [
      [51, 51, 51, 51],
      [0, 255, 0, 255],
    ],
    misspelt: [{ shader: 1, line: 3, message: expect.stringContaining('nought') }],
    refused: expect.stringMatching(/does not compile, at line 3: .*nought/),
    unbound: [{ shader: null, line: null, message: expect.stringContaining('nothing bound to "more"') }],
  });
});

test('a draw that the capture lacks something for says what, and the others are replayed', async () => {
  const { report } = await captureOf(
    (k) => {
      const tinted = `@group(0) @binding(0) var<uniform> tint: vec4f; ${k.shade('tint')}`;
      const old = {
        pipeline: k.pipeline('old', k.shade('at')),
        buffer: k.buffer('old', 'UNIFORM', new Float32Array(4)),
      };
      k.attach();
      const [tint, plain] = [k.pipeline('tint', tinted), k.pipeline('plain', k.shade('at / 2'))];
      const film = k.pipeline(
        'film',
        `@group(0) @binding(0) var film: texture_external; ${k.shade('textureLoad(film, vec2u())')}`,
      );
      const source = new VideoFrame(new Uint8Array(16), {
        format: 'RGBA',
        codedWidth: 2,
        codedHeight: 2,
        timestamp: 0,
      });
      return (encoder) => {
        const draws = [
          k.covering(old.pipeline),
          k.covering(tint, k.group(tint, { buffer: old.buffer })),
          k.covering(film, k.group(film, k.device.importExternalTexture({ source }))),
          k.covering(plain),
        ];
        for (const draw of draws) k.pass(encoder, k.attachment(k.texture('target')), draw);
      };
    },
    { late: true },
  );
  const made = await report();
  expect(reasonsOf(made)).toEqual([
    'Its pipeline was made before the agent was attached, so it is unknown.',
    'The buffer of "tint" was not kept. Its buffer was made before the agent was attached, without COPY_SRC usage.',
    `The texture "film" was not kept. It is an external texture: a video's frame, whose content is not kept.`,
  ]);
  expect(made).toMatchObject({ draws: 4, replayed: 1, identical: 1 });
});

test('a lesser browser says what it lacks, and uses what it has', async () => {
  const { page, replay, report } = await captureOf((k) => {
    const packed = k.texture('packed', 'rg11b10ufloat');
    const blocks = k.texture('blocks', 'bc1-rgba-unorm', 'TEXTURE_BINDING COPY_DST', { size: [4, 4] });
    k.device.queue.writeTexture({ texture: blocks }, Uint32Array.of(0xf800, 0), {}, [4, 4]);
    const read = k.pipeline(
      'read',
      `@group(0) @binding(0) var image: texture_2d<f32>; ${k.shade('textureLoad(image, vec2u(), 0)')}`,
    );
    return (encoder) => {
      k.pass(encoder, k.attachment(packed, [1, 1, 1, 1]));
      k.pass(
        encoder,
        k.attachment(k.texture('target')),
        k.covering(read, k.group(read, blocks.createView())),
      );
    };
  });
  await page.evaluate(() =>
    Object.defineProperty(GPUAdapter.prototype, 'features', {
      get: () => new Set(['core-features-and-limits']),
    }),
  );
  const made = await report();
  expect(made).toMatchObject({ draws: 1, identical: 1 });
  expect(reasonsOf(made)).toEqual([expect.stringContaining('the feature rg11b10ufloat-renderable')]);
  const timed = await replay(async ({ Session, NO_EDITS, recipe }) => {
    const session = await Session.open(recipe);
    const timings = ['draw', 'uniform'].map((what) => ({
      what,
      repeats: 2,
      scissor: { x: 0, y: 0, width: 2, height: 2 },
    }));
    const readings = await session.turn(async (cursor, signal) =>
      (await cursor.before(1, NO_EDITS, signal)).time(timings),
    );
    return { kind: session.timer.kind, readings };
  });
  expect(timed).toEqual({ kind: 'clock', readings: [expect.any(Number), expect.any(Number)] });

  await page.evaluate(() => (GPU.prototype.requestAdapter = async () => null));
  expect(reasonsOf(await report())).toEqual([expect.stringContaining('has no GPU that it can use')]);
  await page.evaluate(() => delete Navigator.prototype.gpu);
  expect(reasonsOf(await report())).toEqual(['This browser has no WebGPU.']);
  await page.evaluate(() => Object.defineProperty(globalThis, 'isSecureContext', { value: false }));
  expect(reasonsOf(await report())).toEqual([expect.stringContaining('over HTTPS or on localhost')]);
});
