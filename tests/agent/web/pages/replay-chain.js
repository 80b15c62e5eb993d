// A frame whose passes feed each other, drawn alike with WebGL 2 and WebGPU:
// `first` is filled with `colour`; `second` gets it with red and blue swapped; `apart` is filled with white;
// `second` gets white in its left column alone; and `last` gets `second` with red and green swapped.
import * as webglKit from './glcapture-kit.js';
import * as webgpuKit from './gpucapture-kit.js';

export function webgl2({ attach, frame, server }, colour) {
  const { gl, program, texture } = webglKit.kit();
  const handle = attach(gl, { server, gpuTiming: 'off' });
  const [first, second, apart, last] = [0, 1, 2, 3].map(() => {
    const made = { texture: texture(), framebuffer: gl.createFramebuffer() };
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 2, 2);
    gl.bindFramebuffer(gl.FRAMEBUFFER, made.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, made.texture, 0);
    return made;
  });
  const shade = (value) =>
    program(
      `uniform vec4 colour; uniform sampler2D map; out vec4 result; void main() { result = ${value}; }`,
    );
  const [fill, white] = [shade('colour'), shade('vec4(1)')];
  const [bgra, grba] = ['bgra', 'grba'].map((order) =>
    shade(`texelFetch(map, ivec2(gl_FragCoord), 0).${order}`),
  );
  gl.useProgram(fill);
  gl.uniform4fv(gl.getUniformLocation(fill, 'colour'), colour);
  const draw = (target, used, read = null, width = 2) => {
    gl.bindTexture(gl.TEXTURE_2D, read?.texture ?? null);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target.framebuffer);
    gl.viewport(0, 0, width, 2);
    gl.useProgram(used);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  };
  return webglKit.captured(handle, frame, () => {
    draw(first, fill);
    draw(second, bgra, first);
    draw(apart, white);
    draw(second, white, null, 1);
    draw(last, grba, second);
  });
}

export async function webgpu({ attach, frame, server }, colour) {
  const k = await webgpuKit.kit();
  const handle = attach(k.device, { server });
  const [first, second, apart] = ['first', 'second', 'apart'].map((label) => k.texture(label));
  const screen = k.screen('rgba8unorm');
  const fill = k.pipeline('fill', `@group(0) @binding(0) var<uniform> colour: vec4f; ${k.shade('colour')}`);
  const white = k.pipeline('white', k.shade('vec4f(1)'));
  const [bgra, grba] = ['bgra', 'grba'].map((order) =>
    k.pipeline(
      order,
      `@group(0) @binding(0) var map: texture_2d<f32>; ${k.shade(`textureLoad(map, vec2i(at.xy), 0).${order}`)}`,
    ),
  );
  const values = k.group(fill, { buffer: k.buffer('colour', 'UNIFORM', Float32Array.from(colour)) });
  const reading = (used, read) => k.covering(used, k.group(used, read.createView()));
  return webgpuKit.captured(handle, frame, () =>
    k.submit((encoder) => {
      k.pass(encoder, k.attachment(first), k.covering(fill, values));
      k.pass(encoder, k.attachment(second), reading(bgra, first));
      k.pass(encoder, k.attachment(apart), k.covering(white));
      k.pass(
        encoder,
        k.attachment(second),
        (pass) => (pass.setScissorRect(0, 0, 1, 2), k.covering(white)(pass)),
      );
      k.pass(encoder, k.attachment(screen.getCurrentTexture()), reading(grba, second));
    }),
  );
}
