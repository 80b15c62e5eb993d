// One depth-tested rectangle, drawn alike with WebGL 2 and WebGPU. Its shader loops `turns` times, and ten times as
// often in the canvas's top right quadrant. It covers all but the `margin` leftmost pixels.
import * as webglKit from './glcapture-kit.js';
import * as webgpuKit from './gpucapture-kit.js';

export function webgl2({ attach, frame, server }, { width, height, turns, margin }) {
  const { gl, program } = webglKit.kit('webgl2', { depth: true });
  Object.assign(gl.canvas, { width, height });
  const handle = attach(gl, { server, gpuTiming: 'off' });
  const looping = program(
    `in vec2 place; out vec4 result;
     void main() {
       vec4 value = place.xyxy;
       int turns = place.x > 0. && place.y > 0. ? ${10 * turns} : ${turns};
       for (int turn = 0; turn < turns; turn++) value = sin(value.yzwx + value);
       result = vec4(abs(value.rgb), 1);
     }`,
    `out vec2 place;
     void main() {
       place = vec2(gl_VertexID % 2 == 1 ? 1. : ${((2 * margin) / width - 1).toFixed(6)}, gl_VertexID / 2 * 2 - 1);
       gl_Position = vec4(place, 0, 1);
     }`,
  );
  return webglKit.captured(handle, frame, () => {
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    gl.useProgram(looping);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  });
}

export async function webgpu({ attach, frame, server }, { width, height, turns, margin }) {
  const k = await webgpuKit.kit();
  const handle = attach(k.device, { server });
  const context = k.screen();
  Object.assign(context.canvas, { width, height });
  const depth = k.texture('depth', 'depth32float', undefined, { size: [width, height] });
  const module = k.device.createShaderModule({
    code: `struct Corner { @builtin(position) clip: vec4f, @location(0) place: vec2f }
      @vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
        let place = vec2f(select(${(2 * margin) / width - 1}, 1.0, index % 2 == 1), f32(index / 2) * 2 - 1);
        return Corner(vec4f(place, 0.5, 1), place);
      }
      @fragment fn looping(@location(0) place: vec2f) -> @location(0) vec4f {
        var value = place.xyxy;
        let turns = select(${turns}, ${10 * turns}, all(place > vec2f()));
        for (var turn = 0; turn < turns; turn++) { value = sin(value.yzwx + value); }
        return vec4f(abs(value.rgb), 1);
      }`,
  });
  const looping = k.device.createRenderPipeline({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format: 'bgra8unorm' }] },
    primitive: { topology: 'triangle-strip' },
    depthStencil: { format: depth.format, depthWriteEnabled: true, depthCompare: 'less' },
  });
  const draw = (pass) => {
    pass.setPipeline(looping);
    pass.draw(4);
  };
  const tests = { view: depth.createView(), depthLoadOp: 'clear', depthClearValue: 1, depthStoreOp: 'store' };
  return webgpuKit.captured(handle, frame, () =>
    k.submit((encoder) =>
      k.pass(encoder, k.attachment(context.getCurrentTexture(), [0, 0, 0, 1]), draw, tests),
    ),
  );
}
