// Puts a picture into one plane of a texture, and reads one out: by a copy where WebGPU has one, else by drawing.
import type { Aspect } from '../../client/capture-types';
import { levelSize, Texels } from '../../client/picture-texels';
import { Refusal, type Area } from '../backend';
import { GPU_ASPECTS, hasDepth, hasStencil, holds, SAMPLE_TYPES, scalarOf, storageOf } from './formats';
import type { Scalar } from './formats';
import type { Borrow, Gpu } from './gpu';
import { setScissor, whole } from './step-state';

export interface PlaneOf {
  texture: GPUTexture;
  level: number;
  layer: number;
  aspect: Aspect;
}

/** A triangle over all of the target. */
export const COVER = `
  @vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(select(-1.0, 3.0, corner == 1), select(-1.0, 3.0, corner == 2), 0, 1);
  }`;

export const viewOf = (
  { texture, level, layer }: PlaneOf,
  more: GPUTextureViewDescriptor = {},
): GPUTextureView =>
  texture.createView({
    dimension: '2d',
    baseMipLevel: level,
    mipLevelCount: 1,
    baseArrayLayer: layer,
    ...more,
  });

/** A depth or stencil attachment that keeps what it holds. */
export const keeping = (view: GPUTextureView, format: string): GPURenderPassDepthStencilAttachment => ({
  view,
  ...(hasDepth(format) && { depthLoadOp: 'load', depthStoreOp: 'store' }),
  ...(hasStencil(format) && { stencilLoadOp: 'load', stencilStoreOp: 'store' }),
});

/** A fragment shader over the whole target, which reads `source` at `at`. */
interface Shading {
  scalar: Scalar;
  multisampled?: boolean;
  returns: string;
  body: string;
  targets?: GPUColorTargetState[];
  state?: Partial<GPURenderPipelineDescriptor>;
}

function shadeFrom(gpu: Gpu, pass: GPURenderPassEncoder, source: GPUTextureView, shading: Shading): void {
  const { device } = gpu;
  const { scalar, multisampled = false, returns, body, targets = [], state } = shading;
  const pipeline = gpu.once(JSON.stringify(shading), () => {
    const module = device.createShaderModule({
      code: `${COVER}
        @group(0) @binding(0) var source: texture_${multisampled ? 'multisampled_' : ''}2d<${scalar}>;
        @fragment fn shade(@builtin(position) place: vec4f) ${returns} { let at = vec2u(place.xy); ${body} }`,
    });
    const texture = { sampleType: SAMPLE_TYPES[scalar], multisampled };
    const group = device.createBindGroupLayout({
      entries: [{ binding: 0, visibility: GPUShaderStage.FRAGMENT, texture }],
    });
    const layout = device.createPipelineLayout({ bindGroupLayouts: [group] });
    return device.createRenderPipeline({
      ...state,
      layout,
      vertex: { module },
      fragment: { module, targets },
    });
  });
  const entries = [{ binding: 0, resource: source }];
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
}

function copyIn(gpu: Gpu, { texture, level, layer }: PlaneOf, texels: Texels): void {
  const storage = storageOf(texture.format);
  if (!storage || !holds(storage, texels.layout)) {
    const kept = `${texels.channels} channels of ${texels.component}`;
    throw new Refusal(`A ${texture.format} texture was kept as ${kept}, which cannot be put back into it.`);
  }
  gpu.device.queue.writeTexture(
    { texture, mipLevel: level, origin: [0, 0, layer] },
    storage.fromPicture(texels.bytes),
    { bytesPerRow: texels.width * storage.bytes },
    [texels.width, texels.height],
  );
}

function asFloats(texels: Texels): Texels {
  if (texels.component === 'Float32') return texels;
  const [values, row] = [new Float32Array(texels.width * texels.height), texels.newRow()];
  for (let y = 0; y < texels.height; y++) values.set(texels.readRow(y, row), y * texels.width);
  return new Texels({ ...texels.layout, component: 'Float32' }, values.buffer);
}

/** For use within `checked`. Each of a texel's samples gets the same value. */
export function writePlane(gpu: Gpu, borrow: Borrow, plane: PlaneOf, texels: Texels): void {
  const { texture, aspect } = plane;
  const { format, sampleCount: count } = texture;
  const { width, height } = levelSize(texture, plane.level);
  if (texels.width !== width || texels.height !== height)
    throw new Refusal(
      `A picture of ${width}×${height} texels was kept at only ${texels.width}×${texels.height}.`,
    );
  if (aspect === 'Color' && count === 1) return copyIn(gpu, plane, texels);

  const carried = { Color: format, Depth: 'r32float', Stencil: 'r8uint' }[aspect] as GPUTextureFormat;
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const carrier = borrow(gpu.device.createTexture({ size: [width, height], format: carried, usage }));
  const given = aspect === 'Depth' ? asFloats(texels) : texels;
  copyIn(gpu, { texture: carrier, level: 0, layer: 0, aspect: 'Color' }, given);
  const [source, view, scalar] = [carrier.createView(), viewOf(plane), scalarOf(carried)];
  const multisample = { count };

  gpu.submitNow((encoder) => {
    const pass = encoder.beginRenderPass(
      aspect === 'Color'
        ? { colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] }
        : {
            colorAttachments: [],
            depthStencilAttachment: {
              ...keeping(view, format),
              ...(aspect === 'Stencil' && { stencilLoadOp: 'clear' }),
            },
          },
    );
    const shade = (returns: string, body: string, tests?: Partial<GPUDepthStencilState>): void => {
      const depthStencil = tests && {
        format,
        depthWriteEnabled: false,
        depthCompare: 'always' as const,
        ...tests,
      };
      const targets = tests ? [] : [{ format }];
      shadeFrom(gpu, pass, source, { scalar, returns, body, targets, state: { multisample, depthStencil } });
      pass.draw(3);
    };
    const texel = 'textureLoad(source, at, 0)';
    if (aspect === 'Color') shade(`-> @location(0) vec4<${scalar}>`, `return ${texel};`);
    if (aspect === 'Depth')
      shade('-> @builtin(frag_depth) f32', `return ${texel}.x;`, { depthWriteEnabled: true });
    if (aspect === 'Stencil') {
      // No shader can give a stencil value, so each bit that is in use is drawn on its own.
      const used = new Uint8Array(texels.bytes).reduce((all, value) => all | value, 0);
      const face = { passOp: 'replace' } as const;
      pass.setStencilReference(255);
      for (let bit = 1; bit <= used; bit *= 2) {
        const tests = { stencilFront: face, stencilBack: face, stencilWriteMask: bit };
        if (used & bit) shade('', `if ((${texel}.x & ${bit}) == 0) { discard; }`, tests);
      }
    }
    pass.end();
  });
}

/** Draws it into a texture that can be copied. Samples are combined just as the agent combines them. */
function drawOut(gpu: Gpu, encoder: GPUCommandEncoder, into: GPUTexture, plane: PlaneOf, area: Area): void {
  const { texture, aspect } = plane;
  const { sampleCount } = texture;
  const scalar = scalarOf(texture.format, aspect);
  const mean = `var total = vec4f();
    for (var index = 0; index < ${sampleCount}; index++) { total += textureLoad(source, at, index); }
    return total / ${sampleCount};`;
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: into.createView(), loadOp: 'clear', storeOp: 'store' }],
  });
  shadeFrom(gpu, pass, viewOf(plane, { aspect: GPU_ASPECTS[aspect] }), {
    scalar,
    multisampled: sampleCount > 1,
    returns: `-> @location(0) vec4<${scalar}>`,
    body: aspect === 'Color' && scalar === 'f32' ? mean : 'return textureLoad(source, at, 0);',
    targets: [{ format: into.format }],
  });
  setScissor(pass, area);
  pass.draw(3);
  pass.end();
}

/** The plane is of the texture's first level. */
export async function readPlane(gpu: Gpu, plane: PlaneOf, area = whole(plane.texture)): Promise<Texels> {
  const { texture, aspect } = plane;
  const { x, y, width, height } = area;
  if (!(
    x >= 0 &&
    y >= 0 &&
    width > 0 &&
    height > 0 &&
    x + width <= texture.width &&
    y + height <= texture.height
  ))
    throw new Refusal(
      `The area to read is not within the picture's ${texture.width}×${texture.height} texels.`,
    );
  const direct = texture.sampleCount === 1 ? storageOf(texture.format, aspect) : undefined;
  const format = { Color: texture.format, Depth: 'r32float', Stencil: 'r8uint' }[aspect] as GPUTextureFormat;
  const storage = direct ?? storageOf(format)!;
  // Depth and stencil can be copied only whole.
  const copied = direct && aspect !== 'Color' ? whole(texture) : area;
  const bytesPerRow = Math.ceil((copied.width * storage.bytes) / 256) * 256;
  const start = (y - copied.y) * bytesPerRow;

  const encode = (encoder: GPUCommandEncoder, buffer: GPUBuffer, borrow: Borrow): void => {
    let source: GPUTexelCopyTextureInfo = {
      texture,
      aspect: GPU_ASPECTS[aspect],
      origin: [copied.x, copied.y, plane.layer],
    };
    if (!direct) {
      const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
      const drawn = borrow(gpu.device.createTexture({ size: [x + width, y + height], format, usage }));
      drawOut(gpu, encoder, drawn, plane, area);
      source = { texture: drawn, origin: [x, y] };
    }
    encoder.copyTextureToBuffer(source, { buffer, bytesPerRow }, [copied.width, copied.height]);
  };
  const rows = await gpu.fetch('a picture', bytesPerRow * copied.height, encode, [
    start,
    start + height * bytesPerRow,
  ]);
  const rowBytes = width * storage.bytes;
  const packed = new Uint8Array(rowBytes * height);
  for (let row = 0; row < height; row++)
    packed.set(
      new Uint8Array(rows, row * bytesPerRow + (x - copied.x) * storage.bytes, rowBytes),
      row * rowBytes,
    );
  const { component, channels } = storage;
  return new Texels(
    { component, channels, width, height, bottom_up: false },
    storage.toPicture(packed.buffer),
  );
}

/** Both have one level, and the same size and format. */
export const copyWhole = (encoder: GPUCommandEncoder, from: GPUTexture, to: GPUTexture): void =>
  encoder.copyTextureToTexture({ texture: from }, { texture: to }, [
    from.width,
    from.height,
    from.depthOrArrayLayers,
  ]);

/** An empty texture like one that has a single level. */
export function textureLike(gpu: Gpu, texture: GPUTexture): GPUTexture {
  const { width, height, depthOrArrayLayers, format, dimension, sampleCount, usage } = texture;
  return gpu.device.createTexture({
    size: [width, height, depthOrArrayLayers],
    format,
    dimension,
    sampleCount,
    usage,
  });
}
