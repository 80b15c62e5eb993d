// WebGL frames, captured and replayed in one Chromium, are the same to the bit. Native ones are replayed across
// drivers, and what cannot be replayed says why.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { ROOT, run, scratch, startDisplay, startServer } from './harness';
import {
  captureDemo,
  captureGlmark,
  captureProgram,
  captureThree,
  openReplayer,
  sharesThatDiffer,
  USUAL_SCENE,
} from './replay-captures';
import { inPage, openWebPage } from './web';

const REPORT = join(ROOT, 'tests/e2e/replay-report');
const GLES_PROGRAM = ['python3', join(ROOT, 'tests/e2e/replay-gles-program.py')];
const ALL_TESTS = { scissor: true, culling: true, discard: true, stencil: true, depth: true };

let server;
beforeAll(async () => void (server = await startServer()));

let scenes;
/** The ids of the captures of replay-webgl-scenes.js, by name. */
async function captureScenes() {
  const { page } = await openWebPage(server);
  return inPage(page, async ({ attach, frame, server }) => {
    const { kit, captured } = await import('/pages/glcapture-kit.js');
    const ids = {};
    for (const [name, scene] of Object.entries(await import('/pages/replay-webgl-scenes.js'))) {
      const tools = kit(name === 'webgl1' ? 'webgl' : 'webgl2');
      const handle = attach(tools.gl, { server, gpuTiming: 'off' });
      let draw, error;
      await frame(() => (draw = scene(tools)));
      ids[name] = await captured(handle, frame, () => (draw(), (error = tools.gl.getError())), {
        time: 60_000,
      });
      if (error) throw new Error(`${name} has the error ${error}`);
    }
    return ids;
  });
}

function expectIdentical(report, draws) {
  expect(report).toMatchObject({
    refusals: [],
    differences: [],
    draws,
    replayed: draws,
    largest_difference: 0,
  });
  expect(report.identical + report.identical_later).toBe(draws);
  expect(report.other_steps.replayed).toBe(report.other_steps.steps);
}

test('formats, textures, targets, vertices and WebGL 1 are replayed to the bit', async () => {
  scenes ??= await captureScenes();
  const { report } = await openReplayer(server);
  for (const [name, draws] of Object.entries({
    formats: 57,
    textures: 12,
    targets: 4,
    vertices: 5,
    webgl1: 5,
  })) {
    const made = await report(scenes[name]);
    expect
      .soft({ name, ...made })
      .toMatchObject({ name, refusals: [], differences: [], draws, identical: draws });
  }
});

test('seeded frames of random state are replayed to the bit', async () => {
  const { page } = await openWebPage(server);
  const ids = await inPage(page, async ({ attach, frame, server }) => {
    const { captured } = await import('/pages/glcapture-kit.js');
    const { randomScene } = await import('/pages/glcapture-random.js');
    const ids = [];
    for (const seed of [1, 2, 3, 4]) {
      const scene = randomScene(seed % 2 ? 'webgl2' : 'webgl', seed);
      const handle = attach(scene.gl, { server, gpuTiming: 'off' });
      await frame(scene.make);
      ids.push(await captured(handle, frame, scene.draw, { time: 60_000 }));
    }
    return ids;
  });
  const { report } = await openReplayer(server);
  for (const id of ids) {
    const made = await report(id);
    expect(made).toMatchObject({ draws: 12, differences: [], identical: made.replayed });
    // The page's own draw failed where the faces' stencil settings differ.
    for (const { reason } of made.refusals) expect(reason).toMatch(/stencil reference or mask/);
    expect(made.replayed).toBeGreaterThan(0);
  }
});

test('with no room to keep anything on the GPU, a replay is the same', async () => {
  scenes ??= await captureScenes();
  const { replay } = await openReplayer(server);
  expectIdentical(
    await replay(scenes.vertices, ({ reportOn, recipe }) => reportOn(recipe, { cacheBytes: 0 })),
    5,
  );
});

test('the tools see later instances and ranges, integer outputs, and each of several colours', async () => {
  scenes ??= await captureScenes();
  const { replay } = await openReplayer(server);
  const outputs = await replay(scenes.vertices, async ({ Session, shaded, recipe }) => {
    const { outputs } = await shaded(await Session.open(recipe), 1, { range: 1, instance: 3 });
    return Object.fromEntries(outputs.map(({ name, values }) => [name, [...values]]));
  });
  expect(Object.keys(outputs)).toEqual(['gl_Position', 'shade', 'ids']);
  // Instance 3 reads the second element, 2 and -1, and adds its own number and its range's.
  expect(outputs.ids).toEqual([5, 0, 5, 0, 5, 0]);

  const probed = await replay(
    scenes.targets,
    async ({ Session, NO_EDITS, recipe }, tests) => {
      const session = await Session.open(recipe);
      const draws = recipe.model.frame.draws.flatMap(({ kind }, step) => (kind === 'Draw' ? step : []));
      const probe = (step, texel, changes) =>
        session.turn(async (cursor, signal) =>
          (await cursor.before(step, NO_EDITS, signal)).probe(texel, { ...tests, ...changes }),
        );
      const texel = { x: 7, y: 9 };
      return [
        await probe(draws[0], texel),
        await probe(draws[0], { x: 0, y: 0 }),
        await probe(draws[3], texel, { depth: false, stencil: false }),
      ];
    },
    ALL_TESTS,
  );
  const ramp = (z) =>
    [7.5 / 13, 6.5 / 13, (7.5 * 6.5) / 77 - 0.4, 0.6].map((value) => expect.closeTo(value + z, 5));
  const [red, green, blue, alpha] = ramp(-0.1);
  expect(probed).toEqual([
    { passed: true, values: [ramp(0.3), [expect.any(Number)], null] },
    { passed: false, values: [null, null, null] },
    { passed: true, values: [ramp(-0.1), [blue, green, red, alpha], [expect.any(Number)], null] },
  ]);
});

test('an error in an edit is at its line, whatever #line says and though GLSL ES 1.00 is rewritten', async () => {
  scenes ??= await captureScenes();
  const { replay } = await openReplayer(server);
  const errors = await replay(scenes.webgl1, async ({ Session, recipe }) => {
    const session = await Session.open(recipe);
    const { program } = recipe.model.frame.draws[1];
    const compile = (...lines) =>
      session.compile(1, {
        edits: { uniforms: [], shaders: [{ program, shader: 1, source: lines.join('\r\n') }] },
      });
    const head = [
      '#extension GL_EXT_frag_depth : enable',
      '#line 500',
      '/* two',
      'lines */ precision highp float;',
    ];
    return [
      await compile(...head, 'void main() {', 'gl_FragColor = vec4(sample);', '}'),
      await compile('', '#version 300 es', 'void main() {', '', 'nothing();', '}'),
      await compile(...head, 'varying vec3 at;', 'void main() { gl_FragColor = at.xyzz; }'),
      await compile(...head, 'void main() {}'),
    ];
  });
  expect(errors).toEqual([
    [{ shader: 1, line: 6, message: "'sample' : undeclared identifier" }],
    [{ shader: 1, line: 5, message: expect.stringContaining('nothing') }],
    [{ shader: null, line: null, message: expect.stringContaining("'at'") }],
    [],
  ]);
});

test('an edit reaches generated mipmaps, is waited for without blocking, and ends replay if it never finishes', async () => {
  const { page } = await openWebPage(server);
  const id = await inPage(page, async ({ attach, frame, server }) => {
    const { kit, captured } = await import('/pages/glcapture-kit.js');
    const { gl, program, texture } = kit();
    const handle = attach(gl, { server, gpuTiming: 'off' });
    const red = program('out vec4 colour; void main() { colour = vec4(1, 0, 0, 1); }');
    const blurred = program(
      'uniform sampler2D image; out vec4 colour; void main() { colour = textureLod(image, vec2(.5), 3.); }',
    );
    const [image, target] = [texture(), gl.createFramebuffer()];
    gl.texStorage2D(gl.TEXTURE_2D, 5, gl.RGBA8, 16, 16);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, image, 0);
    const draw = () => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, target);
      gl.useProgram(red);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.generateMipmap(gl.TEXTURE_2D);
      gl.useProgram(blurred);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    };
    await frame(draw);
    return captured(handle, frame, draw, { time: 60_000 });
  });
  const { replay } = await openReplayer(server);
  const found = await replay(id, async ({ Session, recipe }) => {
    const session = await Session.open(recipe);
    const { draws } = recipe.model.frame;
    const first = draws.findIndex(({ kind }) => kind === 'Draw');
    const painting = (rgb) => {
      const source = `#version 300 es\nout lowp vec4 colour; void main() { colour = vec4(${rgb}, 1); }`;
      return { edits: { uniforms: [], shaders: [{ program: draws[first].program, shader: 1, source }] } };
    };
    const colours = [];
    for (const asking of [{}, painting('0, 1, 0')])
      colours.push((await session.picture(draws.length - 1, 0, asking)).texels.integers({ x: 8, y: 8 }));

    // From the next draw on, the GPU seems never to finish, and each look at it takes a second.
    const { prototype } = WebGL2RenderingContext;
    const blocked = [];
    let [busy, now] = [false, 0];
    for (const name of ['drawArrays', 'drawArraysInstanced', 'getError', 'readPixels', 'getExtension']) {
      const real = prototype[name];
      prototype[name] = function (...values) {
        if (name.startsWith('draw')) busy ||= now > 0;
        else if (busy) blocked.push(name);
        return real.apply(this, values);
      };
    }
    const blue = painting('0, 0, 1');
    await session.turn((cursor, signal) => cursor.before(first, blue.edits, signal));
    prototype.getSyncParameter = () => ((now += 1000), prototype.UNSIGNALED);
    performance.now = () => now;
    now = 1;
    const refusal = await session.picture(first, 0, blue).catch(({ message }) => message);
    return { colours, busy, blocked, refusal, lost: await session.lost };
  });
  expect(found).toEqual({
    colours: [
      [255, 0, 0, 255],
      [0, 255, 0, 255],
    ],
    busy: true,
    blocked: [],
    refusal: expect.stringMatching(/did not finish its work within 20 s/),
    lost: found.refusal,
  });
});

test.each([
  ['WebGLRenderer', 'late'],
  ['forceWebGL', 'from the start'],
])("three.js's %s, attached %s, is replayed to the bit", async (renderer, when) => {
  const id = await captureThree(server, renderer, USUAL_SCENE, when === 'late');
  const made = await (await openReplayer(server)).report(id);
  expect(made.draws).toBeGreaterThan(12);
  expectIdentical(made, made.draws);
});

test('what OpenGL ES has and WebGL lacks is done another way, or refused with its reason', async () => {
  const id = await captureProgram(server, GLES_PROGRAM);
  const { replay, report } = await openReplayer(server);
  expect(await report(id)).toMatchObject({
    draws: 7,
    replayed: 4,
    identical: 4,
    largest_difference: 0,
    refusals: [
      { steps: [5], reason: expect.stringMatching(/“map” with GL_CLAMP_TO_BORDER/) },
      { steps: [6], reason: expect.stringMatching(/lines are 200 pixels wide/) },
      { steps: [7], reason: expect.stringMatching(/at line 3: 'textureGather'/) },
    ],
  });
  const corners = await replay(id, async ({ Session, recipe }) => {
    const { texels } = await (await Session.open(recipe)).picture(4, 0);
    return [
      [0, 15],
      [4, 11],
      [11, 4],
      [15, 15],
      [0, 0],
    ].map(([x, y]) => texels.integers({ x, y }));
  });
  expect(corners).toEqual([...[9, 9, 80, 30].map((red) => [3 * red, 255, 3 * red, 255]), [51, 102, 0, 255]]);
});

test('an sRGB screen, an incomplete texture and a blit from a later level are as OpenGL ES had them', async () => {
  const id = await captureProgram(server, [...GLES_PROGRAM, '--srgb']);
  const made = await (await openReplayer(server)).report(id);
  expect(made).toMatchObject({ refusals: [], replayed: 1, other_steps: { compared: 2 } });
  expect(made.largest_difference).toBeLessThan(1.5 / 255);
});

test('the demo and glmark2-es2 are replayed whole, and nearly all their texels are within rounding', async () => {
  const ids = [
    await captureDemo(server, '--size', '160x90', '--draws', 8),
    await captureGlmark(server, await startDisplay(), 'shadow', '160x120'),
  ];
  const { report } = await openReplayer(server);
  for (const id of ids) {
    const made = await report(id);
    expect(made).toMatchObject({ api: 'gles', refusals: [], replayed: made.draws });
    expect(sharesThatDiffer(made)[1]).toBeLessThan(0.03);
  }
});

test('replay-report prints the report of a file from any folder, and says what is wrong with a bad one', async () => {
  scenes ??= await captureScenes();
  const cwd = scratch();
  const file = Buffer.from(
    await (await fetch(`${server.url}/api/v1/captures/${scenes.targets}/file`)).arrayBuffer(),
  );
  writeFileSync(join(cwd, 'a frame.zip'), file);
  writeFileSync(join(cwd, 'cut'), file.subarray(0, 300));
  const report = (...words) => run(REPORT, words, { cwd });
  const { status, stdout } = await report('a frame.zip');
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { draws: 4, replayed: 4, identical: 4, largest_difference: 0 },
  ]);
  expect([await report('cut'), await report('absent'), await report()]).toMatchObject([
    { status: 1, stdout: '', stderr: expect.stringMatching(/^replay-report: cut: .*zip/) },
    { status: 1, stdout: '', stderr: 'replay-report: absent: there is no such file.\n' },
    { status: 2, stdout: '', stderr: expect.stringMatching(/^Usage/) },
  ]);
});
