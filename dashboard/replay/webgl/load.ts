// Puts a captured picture into a surface. Depth, stencil and multisampled colour cannot be uploaded, so they are drawn.
import type { Aspect } from '../../client/capture-types';
import { Texels } from '../../client/picture-texels';
import { colourFormat, transferOf, type Format } from './formats';
import type { Gpu } from './gpu';
import { borrowing, Surface } from './surface';

const FETCHED = 'texelFetch(source, ivec2(gl_FragCoord.xy), 0)';

function upload(gpu: Gpu, surface: Surface, texels: Texels): Surface {
  const { gl } = gpu;
  gpu.sample(surface.texture);
  const transfer = transferOf(gpu, surface.format, texels);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, texels.width, texels.height, ...transfer);
  return surface;
}

/** Depth as WebGL can always hold and filter it. */
export function asFloats(texels: Texels): Texels {
  if (texels.component === 'Float32') return texels;
  const floats = Float32Array.from(texels.codes!, (code) => code / 0xffff);
  return new Texels({ ...texels.layout, component: 'Float32' }, floats.buffer);
}

/** `bind` binds the framebuffer that is drawn to. */
function drawFrom(gpu: Gpu, texels: Texels, format: Format, bind: () => void, draw: () => void): void {
  borrowing((borrow) => {
    const source = upload(gpu, borrow(new Surface(gpu, format, texels)), texels);
    bind();
    gpu.plain();
    gpu.gl.viewport(...source.whole);
    draw();
  });
}

export function loadDepth(gpu: Gpu, texels: Texels, bind: () => void): void {
  const { gl } = gpu;
  const floats = asFloats(texels);
  drawFrom(gpu, floats, colourFormat('', floats), bind, () => {
    gpu.use(`uniform highp sampler2D source; void main() { gl_FragDepth = ${FETCHED}.r; }`);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.ALWAYS);
    gpu.cover();
  });
}

/** One draw for each bit that any texel has. The surface's stencil must be 0. */
function loadStencil(gpu: Gpu, texels: Texels, bind: () => void): void {
  const { gl } = gpu;
  let bits = 0;
  for (const code of texels.codes!) bits |= code;
  if (!bits) return;
  drawFrom(gpu, texels, colourFormat('', texels), bind, () => {
    const uniform = gpu.use(`uniform highp usampler2D source; uniform uint bit;
      void main() { if ((${FETCHED}.r & bit) == 0u) discard; }`);
    gl.enable(gl.STENCIL_TEST);
    gl.stencilFunc(gl.ALWAYS, 0xff, 0xff);
    gl.stencilOp(gl.KEEP, gl.KEEP, gl.REPLACE);
    for (let bit = 1; bit <= bits; bit *= 2) {
      gl.stencilMask(bit);
      gl.uniform1ui(uniform('bit'), bit);
      if (bits & bit) gpu.cover();
    }
  });
}

export function load(gpu: Gpu, surface: Surface, aspect: Aspect, texels: Texels): void {
  if (aspect === 'Color' && surface.texture) return void upload(gpu, surface, texels);
  const bind = () => surface.framebuffer.bind();
  if (aspect === 'Depth') return loadDepth(gpu, texels, bind);
  if (aspect === 'Stencil') return loadStencil(gpu, texels, bind);
  drawFrom(gpu, texels, surface.format, bind, () => {
    gpu.use(`uniform highp sampler2D source; out vec4 colour; void main() { colour = ${FETCHED}; }`);
    gpu.cover();
  });
}
