// WebGPU frames that between them use all that a replay must repeat. Each takes the kit, and returns what draws.

const SIZE = [16, 12];
const ALL = 'RENDER_ATTACHMENT TEXTURE_BINDING COPY_SRC COPY_DST';

/** The same bytes on every run. Bit 6 is clear, so that no float among them is infinite or NaN. */
function noise(count, seed = 1, mask = 0xbf) {
  return new Uint8Array(count).map(() => ((seed = (seed * 48271) % 2147483647) >> 7) & mask);
}

function noisy(k, format, usage, more = {}, { side = 1, mask } = {}) {
  const texture = k.texture(format, format, usage, { size: SIZE, ...more });
  for (let mipLevel = 0; mipLevel < texture.mipLevelCount; mipLevel++) {
    const down = (length, step = side) => Math.ceil(Math.max(1, length >> mipLevel) / step) * step;
    const layers =
      texture.dimension === '3d' ? down(texture.depthOrArrayLayers, 1) : texture.depthOrArrayLayers;
    const size = [down(texture.width), down(texture.height), layers];
    const bytes = noise(256 * 32 * layers, format.length + mipLevel, mask);
    k.device.queue.writeTexture({ texture, mipLevel }, bytes, { bytesPerRow: 256, rowsPerImage: 32 }, size);
  }
  return texture;
}

const scalarOf = (format) => (format.includes('uint') ? 'u32' : format.includes('sint') ? 'i32' : 'f32');

/** Each instance is a slanted triangle of its own place, depth and colour. */
const SHARDS = `
  struct Corner { @builtin(position) at: vec4f, @location(0) colour: vec4f }
  @vertex fn shard(@builtin(vertex_index) corner: u32, @builtin(instance_index) which: u32) -> Corner {
    let turn = f32(which) * 0.9 + f32(corner) * 2.1;
    let at = vec4f(cos(turn) * 0.9, sin(turn) * 0.8, 0.5 + 0.4 * sin(turn * 3), 1);
    return Corner(at, fract(vec4f(0.37, 0.61, 0.83, 0.29) * (turn + 1)));
  }`;
const COLOURED = `${SHARDS} @fragment fn shade(in: Corner) -> @location(0) vec4f { return in.colour; }`;

const shards = (pipeline, first, count, group) => (pass) => {
  pass.setPipeline(pipeline);
  if (group) pass.setBindGroup(0, group);
  for (let which = first; which < first + count; which++) pass.draw(3, 1, 0, which);
};

function depthOf(texture, depthClearValue, stencilClearValue) {
  const ops = (aspect, value) => ({
    [`${aspect}LoadOp`]: value === undefined ? 'load' : 'clear',
    [`${aspect}ClearValue`]: value,
    [`${aspect}StoreOp`]: 'store',
  });
  return {
    view: texture.createView(),
    ...(texture.format.includes('depth') && ops('depth', depthClearValue)),
    ...(texture.format.includes('stencil') && ops('stencil', stencilClearValue)),
  };
}

const tested = (format, more = {}) => ({
  format,
  ...(format.includes('depth') && { depthWriteEnabled: true, depthCompare: 'less' }),
  ...(format.includes('stencil') && { stencilFront: { passOp: 'increment-wrap' } }),
  ...more,
});

/** Draws over part of what a target held, so that both the upload and the readback of each format count. */
export function targets(k) {
  const formats = `r8unorm rg8sint rgba8unorm-srgb bgra8unorm r16uint rgba16float rg32float rgba32sint
    rgb10a2unorm rgb10a2uint rg11b10ufloat`.split(/\s+/);
  const work = formats.map((format) => {
    const type = `vec4<${scalarOf(format)}>`;
    const code = `${SHARDS} @fragment fn shade(in: Corner) -> @location(0) ${type} { return ${type}(in.colour * 3); }`;
    return [noisy(k, format, ALL), k.pipeline(format, code, { format })];
  });
  const colour = k.texture('colour', 'rgba8unorm', ALL, { size: SIZE });
  const depths = ['depth16unorm', 'depth24plus', 'depth32float', 'depth24plus-stencil8', 'stencil8'].map(
    (format) => [
      k.texture(format, format, 'RENDER_ATTACHMENT', { size: SIZE }),
      k.pipeline(format, COLOURED, { depthStencil: tested(format) }),
    ],
  );
  return (encoder) => {
    for (const [target, pipeline] of work) k.pass(encoder, k.attachment(target), shards(pipeline, 0, 1));
    for (const [depth, pipeline] of depths) {
      k.pass(encoder, k.attachment(colour, [0, 0, 0, 1]), shards(pipeline, 0, 2), depthOf(depth, 0.8, 126));
      k.pass(encoder, k.attachment(colour), shards(pipeline, 2, 2), depthOf(depth));
    }
  };
}

/** Samples each shape of texture, and the formats that cannot be drawn to. */
export function textures(k) {
  const target = k.texture('target', 'rgba32float', ALL, { size: SIZE });
  const usage = 'TEXTURE_BINDING COPY_DST';
  const linear = { magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' };
  const sampler = k.device.createSampler({ ...linear, addressModeU: 'mirror-repeat' });
  const layered = noisy(k, 'rgba8unorm', usage, { size: [8, 8, 12], mipLevelCount: 3 });
  const volume = noisy(k, 'rg8unorm', usage, { size: [8, 4, 4], dimension: '3d', mipLevelCount: 2 });
  const compressed = (format) => noisy(k, format, usage, { mipLevelCount: 3 }, { side: 4 });
  const views = [
    ['2d', noisy(k, 'rgb9e5ufloat', usage, {}, { mask: 0xff }).createView(), 'uv'],
    ['2d', noisy(k, 'rgba8snorm', usage).createView(), 'uv'],
    ['2d', compressed('bc1-rgba-unorm-srgb').createView(), 'uv * 2'],
    ['2d', compressed('etc2-rgba8unorm').createView(), 'uv * 2'],
    ['2d', layered.createView({ dimension: '2d', baseArrayLayer: 5, baseMipLevel: 1 }), 'uv * 3'],
    ['2d_array', layered.createView({ baseArrayLayer: 2 }), 'uv * 2, u32(at.x) % 6'],
    // SwiftShader filters across the wrong faces unless a cube starts at a multiple of six layers.
    ['cube', layered.createView({ dimension: 'cube', baseArrayLayer: 6 }), 'vec3f(uv - 0.5, 0.2)'],
    ['3d', volume.createView(), 'uv.xyx * 2'],
    ['1d', noisy(k, 'rgba8unorm', usage, { size: [16], dimension: '1d' }).createView(), 'uv.x'],
  ];
  const draws = views.map(([shape, view, place]) => {
    const pipeline = k.pipeline(
      shape,
      `@group(0) @binding(0) var image: texture_${shape}<f32>; @group(0) @binding(1) var how: sampler;
      ${k.shade(`textureSample(image, how, ${place.replace('uv', '(at.xy / 13)')})`)}`,
      { format: target.format },
    );
    return k.covering(pipeline, k.group(pipeline, view, sampler));
  });
  return (encoder) => draws.forEach((draw) => k.pass(encoder, k.attachment(target, [0, 0, 0, 0]), draw));
}

/** Later passes load, sample and resolve the separate samples that earlier ones left. */
export function samples(k) {
  const several = (format) =>
    k.texture(format, format, 'RENDER_ATTACHMENT TEXTURE_BINDING', { size: SIZE, sampleCount: 4 });
  const [colour, depth] = [several('rgba8unorm'), several('depth24plus-stencil8')];
  const [resolved, shown] = ['resolved', 'shown'].map((label) =>
    k.texture(label, 'rgba8unorm', ALL, { size: SIZE }),
  );
  const over = { srcFactor: 'src-alpha', dstFactor: 'one-minus-src-alpha' };
  const blended = (label, depthStencil, multisample) =>
    k.pipeline(label, COLOURED, {
      multisample: { count: 4, ...multisample },
      depthStencil,
      fragment: { targets: [{ format: 'rgba8unorm', blend: { color: over, alpha: over } }] },
    });
  const writing = blended('writing', tested(depth.format));
  const covering = blended('covering', tested(depth.format), { alphaToCoverageEnabled: true, mask: 0b1011 });
  const reading = blended('reading', tested(depth.format, { depthWriteEnabled: false }));
  const show = k.pipeline(
    'show',
    `@group(0) @binding(0) var colour: texture_multisampled_2d<f32>;
    @group(0) @binding(1) var depth: texture_depth_multisampled_2d;
    ${k.shade('textureLoad(colour, vec2u(at.xy), 2) * textureLoad(depth, vec2u(at.xy), 3)')}`,
  );
  const group = k.group(show, colour.createView(), depth.createView({ aspect: 'depth-only' }));
  const attachment = (clear, more) =>
    k.attachment(colour, clear, { resolveTarget: resolved.createView(), ...more });
  const readOnly = {
    view: depth.createView(),
    depthReadOnly: true,
    stencilLoadOp: 'load',
    stencilStoreOp: 'store',
  };
  return (encoder) => {
    k.pass(encoder, attachment([0.1, 0.2, 0.3, 1]), shards(writing, 0, 2), depthOf(depth, 1, 0));
    k.pass(encoder, attachment(), shards(covering, 2, 2), depthOf(depth));
    k.pass(encoder, k.attachment(shown), k.covering(show, group));
    k.pass(encoder, k.attachment(colour), shards(reading, 4, 2), readOnly);
    k.pass(encoder, attachment(undefined, { storeOp: 'discard' }));
    k.pass(encoder, attachment(), shards(reading, 6, 1), depthOf(depth));
  };
}

/** The same pass of seven draws, cut off after one, after two, and so on. */
export function calls(k) {
  const { device } = k;
  const screen = k.screen();
  Object.assign(screen.canvas, { width: SIZE[0], height: SIZE[1] });
  screen.configure({ device, format: 'bgra8unorm', viewFormats: ['bgra8unorm-srgb'] });
  const slices = k.texture('slices', 'rg16sint', ALL, {
    size: [32, 24, 4],
    dimension: '3d',
    mipLevelCount: 2,
  });
  const depth = k.texture('depth', 'depth24plus-stencil8', 'RENDER_ATTACHMENT', { size: SIZE });
  const floats = (count, seed) => Float32Array.from(noise(count, seed, 255), (byte) => byte / 128 - 1);
  const [corners, tints] = [
    k.buffer('corners', 'VERTEX', floats(300, 7)),
    k.buffer('tints', 'VERTEX', noise(64, 3)),
  ];
  const uniforms = k.buffer('uniforms', 'UNIFORM', floats(4096, 5));
  const indices = k.buffer('indices', 'INDEX', Uint16Array.of(9, 9, 0, 1, 2, 3, 0xffff, 4, 5, 6, 7, 8));
  const counts = k.buffer('counts', 'INDIRECT', Uint32Array.of(0, 4, 1, 11, 0, 5, 2, 5, -1, 0));
  const dynamic = device.createBindGroupLayout({
    entries: [{ binding: 3, visibility: 3, buffer: { hasDynamicOffset: true } }],
  });
  const group = device.createBindGroup({
    layout: dynamic,
    entries: [{ binding: 3, resource: { buffer: uniforms, offset: 256, size: 16 } }],
  });
  const empty = device.createBindGroupLayout({ entries: [] });
  const colorFormats = ['bgra8unorm-srgb', null, 'rg16sint'];
  const constant = { srcFactor: 'constant', dstFactor: 'one-minus-src', operation: 'reverse-subtract' };
  const pipeline = (gain, primitive) =>
    k.pipeline(
      `gain ${gain}`,
      `const FIRST = 2; override gain = 1.0; @id(7) override flip: bool;
      @group(1) @binding(FIRST + 1) var<uniform> shift: vec4f;
      struct Corner { @builtin(position) at: vec4f, @location(0) tint: vec4f }
      @vertex fn place(@location(0) at: vec3f, @location(2) tint: vec4f) -> Corner {
        return Corner(vec4f(select(at.xy, at.yx, flip) + shift.xy / 4, at.z * 0.4 + 0.5, 1), tint);
      }
      struct Colours { @location(0) seen: vec4f, @location(2) numbers: vec2i }
      @fragment fn shade(in: Corner) -> Colours { return Colours(in.tint * gain, vec2i(shift.zw * 999)); }`,
      {
        layout: device.createPipelineLayout({ bindGroupLayouts: [empty, dynamic] }),
        primitive,
        depthStencil: tested(depth.format, {
          depthCompare: 'less-equal',
          depthBias: -70000,
          stencilBack: { compare: 'not-equal', passOp: 'replace' },
        }),
        vertex: {
          constants: { 7: gain > 1 },
          buffers: [
            { arrayStride: 20, attributes: [{ shaderLocation: 0, format: 'float32x3', offset: 4 }] },
            null,
            {
              arrayStride: 8,
              stepMode: 'instance',
              attributes: [{ shaderLocation: 2, format: 'unorm8x4', offset: 4 }],
            },
          ],
        },
        fragment: {
          constants: { gain },
          targets: [
            { format: colorFormats[0], blend: { color: constant, alpha: {} } },
            null,
            { format: 'rg16sint', writeMask: 2 },
          ],
        },
      },
    );
  const [list, strip] = [
    pipeline(0.7, {}),
    pipeline(1.3, { topology: 'triangle-strip', stripIndexFormat: 'uint16' }),
  ];
  const set = (pass, drawn, place) => {
    pass.setPipeline(drawn);
    pass.setBindGroup(1, group, [256 * place]);
    pass.setVertexBuffer(0, corners, 300);
    pass.setVertexBuffer(2, tints, 8);
    pass.setIndexBuffer(indices, 'uint16', 4);
    return pass;
  };
  const bundler = device.createRenderBundleEncoder({ colorFormats, depthStencilFormat: depth.format });
  set(bundler, list, 40).draw(9, 1, 21);
  const bundle = bundler.finish();
  const draws = [
    (pass) => set(pass, list, 0).draw(6, 2, 3, 1),
    (pass) => (pass.setBlendConstant([0.1, 0.5, 0.9, 1]), set(pass, strip, 1).drawIndexed(10, 1, 0, 2)),
    (pass) => (pass.setStencilReference(9), set(pass, strip, 2).drawIndirect(counts, 4)),
    (pass) => (pass.setViewport(1.5, 0, 14, 11, 0, 0.5), set(pass, strip, 3).drawIndexedIndirect(counts, 20)),
    (pass) => pass.executeBundles([bundle]),
    (pass) => (pass.setViewport(0, 0, 16, 12, 0, 0.2), set(pass, list, 5).draw(6, 1, 30)),
    (pass) => (pass.setScissorRect(3, 2, 9, 7), set(pass, list, 60).draw(9, 1, 36)),
  ];
  return (encoder) => {
    for (let count = 1; count <= draws.length; count++) {
      const pass = encoder.beginRenderPass({
        colorAttachments: [
          k.attachment(
            screen.getCurrentTexture().createView({ format: colorFormats[0] }),
            [0.9, 0.8, 0.7, 1],
          ),
          null,
          k.attachment(slices.createView({ baseMipLevel: 1 }), [-5, 6, 0, 0], { depthSlice: 1 }),
        ],
        depthStencilAttachment: depthOf(depth, 1, 1),
      });
      for (const draw of draws.slice(0, count)) draw(pass);
      pass.end();
    }
  };
}

/** Dispatches and draws that build on each other's storage, and every kind of copy. */
export function storage(k) {
  const { device } = k;
  const usage = `${ALL} STORAGE_BINDING`;
  const layers = noisy(k, 'r32uint', usage, { size: [8, 8, 20], mipLevelCount: 2 });
  const [image, copy] = [
    noisy(k, 'rgba8unorm', usage),
    noisy(k, 'rgba8unorm', ALL, { size: [32, 24, 4], mipLevelCount: 2 }),
  ];
  // They have the same label and bytes, and so are one item of the capture.
  const [ping, pong, marks] = [0, 1, 2].map(() => k.buffer('', 'STORAGE COPY_SRC', new Uint32Array(256)));
  const counts = k.buffer('counts', 'INDIRECT', Uint32Array.of(2, 1, 1));
  const compute = (code) =>
    device.createComputePipeline({
      layout: 'auto',
      compute: { module: device.createShaderModule({ code }) },
    });
  const grow = compute(`
    @group(0) @binding(0) var<storage> last: array<u32>;
    @group(0) @binding(1) var<storage, read_write> next: array<u32>;
    @group(0) @binding(2) var sums: texture_storage_2d_array<r32uint, read_write>;
    @compute @workgroup_size(4) fn grow(@builtin(global_invocation_id) at: vec3u) {
      next[at.x] = last[at.x] * 3 + at.x + textureLoad(sums, at.xy, 17).x;
      textureStore(sums, at.xy, 1, textureLoad(sums, at.xy, 1) + next[at.x]);
    }`);
  const paint = compute(`
    @group(0) @binding(0) var<storage> last: array<u32>;
    @group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(2, 5) fn paint(@builtin(global_invocation_id) at: vec3u) {
      textureStore(image, at.xy, unpack4x8unorm(last[at.x] + at.y));
    }`);
  const tally = k.pipeline(
    'tally',
    `${SHARDS} @group(0) @binding(0) var<storage, read_write> marks: array<atomic<u32>>;
    @fragment fn shade(in: Corner) -> @location(0) vec4f {
      return vec4f(f32(atomicAdd(&marks[u32(in.at.y) * 16 + u32(in.at.x)], 1)) / 4);
    }`,
  );
  const sums = layers.createView({ baseMipLevel: 1, baseArrayLayer: 1 });
  const turns = [
    [ping, pong],
    [pong, ping],
  ].map((pair) => k.group(grow, ...pair.map((buffer) => ({ buffer })), sums));
  const [painted, tallied] = [
    k.group(paint, { buffer: ping }, image.createView()),
    k.group(tally, { buffer: marks }),
  ];
  return (encoder) => {
    // Past 64 dispatches, the capture has only what the first one found.
    for (const count of [66, 3]) {
      const pass = encoder.beginComputePass();
      pass.setPipeline(grow);
      for (let turn = 0; turn < count; turn++) {
        pass.setBindGroup(0, turns[turn % 2]);
        pass.dispatchWorkgroups(1);
      }
      pass.setPipeline(paint);
      pass.setBindGroup(0, painted);
      pass.dispatchWorkgroupsIndirect(counts, 0);
      pass.end();
    }
    k.pass(encoder, k.attachment(image), shards(tally, 0, 3, tallied));
    encoder.copyTextureToTexture(
      { texture: image, origin: [2, 1] },
      { texture: copy, mipLevel: 1, origin: [5, 3, 2] },
      [7, 6],
    );
    encoder.copyTextureToBuffer({ texture: image }, { buffer: pong, bytesPerRow: 256 }, [16, 4]);
    encoder.copyBufferToTexture(
      { buffer: pong, offset: 8, bytesPerRow: 256, rowsPerImage: 2 },
      { texture: copy, origin: [1, 2, 1] },
      [5, 2, 2],
    );
    encoder.copyBufferToBuffer(pong, 0, ping, 16, 64);
    encoder.clearBuffer(marks);
  };
}

/** Two samples of a texel are nearer than the others. The last draw has two colours and a depth of its own. */
export function probed(k) {
  const several = (format) => k.texture(format, format, 'RENDER_ATTACHMENT', { sampleCount: 4 });
  const [colour, numbers, depth] = ['rgba8unorm', 'rg16sint', 'depth24plus-stencil8'].map(several);
  const drawn = (label, z, mask, more = '') =>
    k.pipeline(
      label,
      `struct Out { @location(0) colour: vec4f, @location(1) numbers: vec2i, @builtin(frag_depth) z: f32 }
      @fragment fn shade(@builtin(position) at: vec4f) -> Out { ${more} return Out(vec4f(at.xy, -2.5, 300), vec2i(-70000, 8), ${z}); }`,
      {
        multisample: { count: 4, mask },
        depthStencil: tested(depth.format),
        fragment: { targets: [{ format: colour.format }, { format: numbers.format }] },
      },
    );
  const pipelines = [
    drawn('near', 0.25, 0b0011),
    drawn('hidden', 0.5, 0b0011),
    drawn('seen', 0.75, 0b1111, 'if (at.x < 1) { discard; }'),
  ];
  return (encoder) => {
    const pass = encoder.beginRenderPass({
      colorAttachments: [colour, numbers].map((target) => k.attachment(target, [0, 0, 0, 0])),
      depthStencilAttachment: depthOf(depth, 1, 0),
    });
    for (const pipeline of pipelines) k.covering(pipeline)(pass);
    pass.end();
  };
}
