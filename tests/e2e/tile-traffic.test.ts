// The loads and stores of real programs, built so that every op, size and mark is known, in each API.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, findInScope, openPage, rowsOf } from './browser';
import { framescope } from './cli-support';
import { BUILD, startServer, until } from './harness';
import { recordVulkan, scene as vulkanScene } from './vulkan-layer-support';
import { inPage, openWebPage } from './web';
import { runScene } from './web-webgl-support';

let server;
beforeAll(async () => {
  server = await startServer();
});

/** A line for each attachment of each pass. */
const linesOf = (passes) =>
  passes.flatMap(({ name, attachments = [] }) =>
    attachments.map(({ target, load, store, load_bytes, store_bytes, marks }) =>
      [
        `${name}, ${target}: ${load} ${load_bytes}, ${store} ${store_bytes}`,
        ...marks.map(({ kind }) => kind),
      ].join(' '),
    ),
  );
const frameOf = (id, number) =>
  until(() => server.get(`recordings/${id}/streams/1/frames/${number}`), `frame ${number}`);
const adviceOf = ({ passes }) =>
  passes
    .flatMap(({ attachments = [] }) => attachments.flatMap(({ marks }) => marks.map(({ text }) => text)))
    .join('\n');

describe('OpenGL ES', () => {
  // Colour is 16 by 16 of 4 bytes, depth of 2, and the screen 64 by 48.
  const ANSWERS = [
    'Scene, scene: clear 0, store 1024',
    'Scene, scene depth: clear 0, store 512 unread-store',
    'Tidy, tidy: clear 0, store 1024',
    'Tidy, tidy depth: clear 0, discard 0',
    'Written over, reused: clear 0, store 1024 unread-store',
    'Read next frame, history: clear 0, store 1024',
    'Written again, reused: clear 0, store 1024',
    'Read back, picking: clear 0, store 1024',
    'Blended, trail: load 1024, store 1024',
    'Scissored, atlas: load 1024, store 1024',
    'Quad, post: load 1024, store 1024 load-under-quad',
    'Cleared, layers: clear 0, store 1024',
    'Beside, beside: clear 0, store 1024',
    'Layered, layers: load 1024, store 1024',
    'Seldom read, rare: clear 0, store 1024',
    'Screen, screen: clear 0, store 12288',
  ];
  let recorded;
  beforeAll(async () => {
    recorded = await server.record([join(BUILD, 'tests/bin/gl_stores_program'), 8], {
      env: { LIBGL_ALWAYS_SOFTWARE: '1' },
    });
  });

  test('marks the stores that nothing reads, and no other, in every frame but the first', async () => {
    for (let number = 2; number <= 8; number++)
      expect(linesOf((await frameOf(recorded.id, number)).passes), `frame ${number}`).toEqual(ANSWERS);
    expect(linesOf(recorded.summary.streams[0].passes)).toEqual(ANSWERS);
  });

  test('show lists them as estimates, with what to do', async () => {
    const { stdout } = await framescope(['show', recorded.id, '--server', server.url]);
    expect(stdout).toContain('with estimated bytes');
    expect(stdout).toMatch(/scene depth +depth +clear +store 512 B +store\n/);
    expect(stdout).toMatch(/Scene \(scene depth\)\n +Nothing reads this store.*glInvalidateFramebuffer/);
    expect(stdout).toMatch(/Written over \(reused\)\n.*try leaving it out/);
  });

  test('the dashboard has them in a tab, and in the tooltip of a pass', async () => {
    const page = await openPage(`${server.url}/recordings/${recorded.id}?frame=5&axis=order`);
    await page.getByRole('tab', { name: /Loads and stores ?3/ }).click();
    await eventually(async () => (await rowsOf(page, 'Loads and stores'))[1]).toEqual([
      '',
      'scene depth depth',
      'clear',
      'store ~512 B',
      expect.stringMatching(/^Unread store\..*glInvalidateFramebuffer/),
    ]);
    expect(await page.getByRole('tabpanel').innerText()).toMatch(
      /load ~4.00 KiB and store ~25.5 KiB in this frame, ~1.50 KiB of it needlessly\. Bytes are estimates/,
    );
    const { text } = await findInScope(page, 0.25, /On a tile GPU/);
    expect(text).toMatch(/color0 clear, store ~1.00 KiB/);
  });
});

test('Vulkan has them from render passes, dynamic rendering and resolves', async () => {
  const frame = await (await recordVulkan(server, vulkanScene('stores'))).frame(4);
  // Targets are 32 by 32, and the screen 64 by 64.
  expect(linesOf(frame.passes)).toEqual([
    'Scene, scene: clear 0, store 4096',
    'Scene, depth: clear 0, store 2048 unread-store',
    'Resolve, resolved: discard 0, store 4096',
    'Resolve, samples: clear 0, store 16384 unread-store',
    'Cleared late, cleared: load 4096, store 4096 overwritten-load',
    'Quad, post: load 4096, store 4096 load-under-quad',
    'Blended, trail: load 4096, store 4096',
    'Part, atlas: clear 0, store 256',
    'Read back, picking: discard 0, store 4096',
    'Screen, screen: clear 0, store 16384',
  ]);
  expect(adviceOf(frame)).toMatch(/STORE_OP_DONT_CARE[^]*LOAD_OP_CLEAR/);
});

test('WebGL infers them from clears and invalidates', async () => {
  const { recording } = await runScene(server, async ({ attach, frame, server }) => {
    const { gl, program, texture, renderbuffer, framebuffer, into, point } = scene();
    const handle = attach(gl, { server, gpuTiming: 'off' });
    const named = (object, name) => (handle.name(object, name), object);
    const target = (name, depth) => {
      const colour = named(texture(16, 16), name);
      const attached = { [gl.COLOR_ATTACHMENT0]: colour };
      if (depth) attached[gl.DEPTH_ATTACHMENT] = named(renderbuffer(gl.DEPTH_COMPONENT16, 16, 16), depth);
      return { colour, framebuffer: framebuffer(attached) };
    };
    const [main, tidy] = [target('main', 'depth'), target('tidy', 'tidy depth')];
    const [picking, atlas, masked, late, post, trail] = 'picking atlas masked late post trail'
      .split(' ')
      .map((name) => target(name));
    const [flat, show] = [program(), program('texture2D(image, vec2(0))', 'uniform sampler2D image;')];
    const clear = () => gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const quad = () => gl.drawArrays(gl.TRIANGLES, 0, 3);
    const pass = ({ framebuffer }, ...steps) => [() => into(framebuffer), ...steps].forEach((step) => step());
    const under = (capability, step) => () => [gl.enable(capability), step(), gl.disable(capability)];
    const mask = (alpha) => () => gl.colorMask(true, true, true, alpha);
    for (let number = 0; number < 4; number++)
      await frame(() => {
        gl.useProgram(flat);
        gl.viewport(0, 0, 16, 16);
        gl.scissor(0, 0, 8, 8);
        pass(main, clear, point);
        pass(tidy, clear, point, () => gl.invalidateFramebuffer(gl.FRAMEBUFFER, [gl.DEPTH_ATTACHMENT]));
        pass(picking, clear, () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4)));
        pass(atlas, under(gl.SCISSOR_TEST, clear), point);
        pass(masked, mask(false), clear, mask(true));
        pass(late, point, clear);
        pass(post, quad);
        pass(trail, under(gl.BLEND, quad));
        into(null);
        gl.useProgram(show);
        for (const { colour } of [main, tidy, late, post]) {
          gl.bindTexture(gl.TEXTURE_2D, colour);
          point();
        }
      });
    await handle.dispose();
    return { recording: handle.recording };
  });
  const frame = await frameOf(recording, 3);
  expect(linesOf(frame.passes).map((line) => line.replace(/^.*?, /, ''))).toEqual([
    'main: clear 0, store 1024',
    'depth: clear 0, store 512 unread-store',
    'tidy: clear 0, store 1024',
    'tidy depth: clear 0, discard 0',
    'picking: clear 0, store 1024',
    'atlas: load 1024, store 1024',
    'masked: load 1024, store 1024',
    'late: load 1024, store 1024 overwritten-load',
    'post: load 1024, store 1024 load-under-quad',
    'trail: load 1024, store 1024',
    'screen: discard 0, store 8192',
  ]);
  expect(adviceOf(frame)).toContain('call invalidateFramebuffer');
});

test('WebGPU has them from its descriptors', async () => {
  const { page } = await openWebPage(server);
  const recording = await inPage(page, async ({ attach, frame, server }) => {
    const { kit, requestDevice } = await import('/pages/webgpu-scene.js');
    const device = await requestDevice();
    const handle = attach(device, { server, gpuTiming: 'off' });
    const { texture, pipeline, describe, group, canvas, paint } = kit(device);
    const [resolved, post, trail, sky] = ['resolved', 'post', 'trail', 'sky'].map((label) => texture(label));
    const samples = texture('samples', { sampleCount: 4 });
    const depth = texture('depth', { sampleCount: 4, format: 'depth16unorm' });
    const flat = pipeline('flat');
    const ground = texture('ground', { format: 'depth16unorm' });
    const depthStencil = { format: 'depth16unorm', depthWriteEnabled: false, depthCompare: 'less-equal' };
    const tested = device.createRenderPipeline({ ...describe('tested'), depthStencil });
    const blending = describe('blended');
    blending.fragment.targets[0].blend = { color: { dstFactor: 'one' }, alpha: {} };
    const blended = device.createRenderPipeline(blending);
    const show = pipeline('show', {
      globals: '@group(0) @binding(0) var image: texture_2d<f32>;',
      body: 'return textureLoad(image, vec2(0), 0);',
    });
    const groups = [resolved, post].map((image) => group(show.getBindGroupLayout(0), image.createView()));
    const screen = canvas('view');
    const colour = (view, loadOp, more) => ({
      colorAttachments: [{ view: view.createView(), loadOp, storeOp: 'store', ...more }],
    });
    for (let number = 0; number < 4; number++)
      await frame(() => {
        const encoder = device.createCommandEncoder();
        encoder
          .beginRenderPass({
            ...colour(samples, 'clear', { resolveTarget: resolved.createView() }),
            depthStencilAttachment: {
              view: depth.createView(),
              depthLoadOp: 'clear',
              depthClearValue: 1,
              depthStoreOp: 'discard',
            },
          })
          .end();
        device.queue.submit([encoder.finish()]);
        paint(post, flat, colour(post, 'load'));
        paint(trail, blended, colour(trail, 'load'));
        const depthStencilAttachment = { view: ground.createView(), depthReadOnly: true };
        paint(sky, tested, { ...colour(sky, 'load'), depthStencilAttachment });
        paint(screen.getCurrentTexture(), show, {}, (pass) => {
          for (const each of groups) {
            pass.setBindGroup(0, each);
            pass.draw(3);
          }
        });
      });
    await handle.dispose();
    return handle.recording;
  });
  const frame = await frameOf(recording, 3);
  // Targets are 64 by 64, and the canvas 64 by 32.
  expect(linesOf(frame.passes).map((line) => line.replace(/^.*?, /, ''))).toEqual([
    'resolved: discard 0, store 16384',
    'samples: clear 0, store 65536 unread-store',
    'depth: clear 0, discard 0',
    'post: load 16384, store 16384 load-under-quad',
    'trail: load 16384, store 16384',
    'sky: load 16384, store 16384',
    'screen #view: clear 0, store 8192',
  ]);
  expect(adviceOf(frame)).toContain("storeOp to 'discard'");
});
