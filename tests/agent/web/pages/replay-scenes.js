// Frames whose answers are known, drawn alike with WebGL 2 and WebGPU on a canvas of 32 × 32.
// The first pass draws `boxes`. The second draws `mesh`, indexed and instanced, into a target of its own.
import * as webglKit from './glcapture-kit.js';
import * as webgpuKit from './gpucapture-kit.js';

const SIDE = 32;
/** Two triangles, anticlockwise once y points up. */
const CORNERS = Float32Array.of(0, 0, 0, 1, 1, 0, 1, 0, 0, 1, 1, 1);

/** From texels, counted from the top left. A box that is turned away is mirrored. */
function rectangleOf({ box: [left, top, right, bottom], away }) {
  const [x0, x1] = (away ? [right, left] : [left, right]).map((x) => (2 * x) / SIDE - 1);
  return [x0, 1 - (2 * top) / SIDE, x1, 1 - (2 * bottom) / SIDE];
}

export function webgl2({ attach, frame, server }, { boxes, mesh }) {
  const { gl, program, buffer, framebuffer } = webglKit.kit('webgl2', { stencil: true });
  Object.assign(gl.canvas, { width: SIDE, height: SIDE });
  const handle = attach(gl, { server, gpuTiming: 'off' });
  const flat = program(
    `uniform vec4 colour; out vec4 result;
     void main() {
       if (colour.a == 0.) discard;
       result = colour;
     }`,
    `layout(location = 0) in vec2 corner; uniform vec4 rectangle; uniform float depth;
     void main() { gl_Position = vec4(mix(rectangle.xy, rectangle.zw, corner), depth * 2. - 1., 1); }`,
  );
  const solid = program(
    'in vec3 shade; out vec4 result; void main() { result = vec4(shade, 1); }',
    `layout(location = 0) in vec3 place; uniform mat4 matrix; out vec3 shade;
     void main() { shade = place * .5 + .5; gl_Position = matrix * vec4(place + vec3(gl_InstanceID, 0, 0), 1); }`,
  );
  const [corners, places] = [CORNERS, Float32Array.from(mesh.places.flat())].map((data) =>
    buffer(gl.ARRAY_BUFFER, data),
  );
  buffer(gl.ELEMENT_ARRAY_BUFFER, Uint16Array.from(mesh.indices));
  const other = framebuffer({ COLOR_ATTACHMENT0: 'RGBA8' });
  const turn = (capability, on) => gl[on ? 'enable' : 'disable'](capability);
  const use = (target, side, used, vertices, components) => {
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(0, 0, side, side);
    gl.clearColor(0, 0, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    gl.useProgram(used);
    gl.bindBuffer(gl.ARRAY_BUFFER, vertices);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, components, gl.FLOAT, false, 0, 0);
  };
  return webglKit.captured(handle, frame, () => {
    use(null, SIDE, flat, corners, 2);
    for (const capability of [gl.DEPTH_TEST, gl.CULL_FACE]) turn(capability, true);
    gl.stencilFunc(gl.EQUAL, 1, 255);
    gl.scissor(0, SIDE - 2, 2, 2);
    for (const box of boxes) {
      turn(gl.STENCIL_TEST, box.masked);
      turn(gl.SCISSOR_TEST, box.cut);
      gl.uniform4fv(gl.getUniformLocation(flat, 'rectangle'), rectangleOf(box));
      gl.uniform4fv(gl.getUniformLocation(flat, 'colour'), box.colour);
      gl.uniform1f(gl.getUniformLocation(flat, 'depth'), box.depth);
      gl.drawArraysInstanced(gl.TRIANGLES, 0, 6, box.instances ?? 1);
    }
    for (const capability of [gl.STENCIL_TEST, gl.SCISSOR_TEST, gl.CULL_FACE]) turn(capability, false);
    use(other, SIDE / 2, solid, places, 3);
    gl.uniformMatrix4fv(gl.getUniformLocation(solid, 'matrix'), false, mesh.matrix);
    gl.drawElementsInstanced(gl.TRIANGLES, mesh.indices.length, gl.UNSIGNED_SHORT, 0, mesh.instances);
  });
}

const FLAT = `struct Box { rectangle: vec4f, colour: vec4f, depth: f32 }
@group(0) @binding(0) var<uniform> box: Box;
@vertex fn place(@location(0) corner: vec2f) -> @builtin(position) vec4f {
  return vec4f(mix(box.rectangle.xy, box.rectangle.zw, corner), box.depth, 1);
}
@fragment fn paint() -> @location(0) vec4f {
  let colour = box.colour;
  if (colour.a == 0) { discard; }
  let result = colour;
  return result;
}`;

const SOLID = `@group(0) @binding(0) var<uniform> matrix: mat4x4f;
struct Corner { @builtin(position) position: vec4f, @location(0) shade: vec3f }
@vertex fn project(@location(0) place: vec3f, @builtin(instance_index) instance: u32) -> Corner {
  return Corner(matrix * vec4f(place + vec3f(f32(instance), 0, 0), 1), place * .5 + .5);
}
@fragment fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.shade, 1); }`;

export async function webgpu({ attach, frame, server }, { boxes, mesh }) {
  const k = await webgpuKit.kit();
  const handle = attach(k.device, { server });
  const context = k.screen();
  Object.assign(context.canvas, { width: SIDE, height: SIDE });
  const depth = k.texture('depth', 'depth24plus-stencil8', undefined, { size: [SIDE, SIDE] });
  const other = k.texture('other', undefined, undefined, { size: [SIDE / 2, SIDE / 2] });
  const vertex = (components) => ({
    buffers: [
      {
        arrayStride: 4 * components,
        attributes: [{ shaderLocation: 0, offset: 0, format: `float32x${components}` }],
      },
    ],
  });
  const [open, masked] = ['always', 'equal'].map((compare) =>
    k.pipeline('flat', FLAT, {
      format: 'bgra8unorm',
      vertex: vertex(2),
      primitive: { cullMode: 'back' },
      depthStencil: {
        format: depth.format,
        depthWriteEnabled: true,
        depthCompare: 'less',
        stencilFront: { compare },
      },
    }),
  );
  const solid = k.pipeline('solid', SOLID, { vertex: vertex(3) });
  const bind = (pass, pipeline, values) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      k.group(pipeline, { buffer: k.buffer('values', 'UNIFORM', Float32Array.from(values)) }),
    );
  };
  const drawBoxes = (pass) => {
    pass.setVertexBuffer(0, k.buffer('corners', 'VERTEX', CORNERS));
    pass.setStencilReference(1);
    for (const box of boxes) {
      bind(pass, box.masked ? masked : open, [...rectangleOf(box), ...box.colour, box.depth, 0, 0, 0]);
      pass.setScissorRect(0, 0, box.cut ? 2 : SIDE, box.cut ? 2 : SIDE);
      pass.draw(6, box.instances ?? 1);
    }
  };
  const drawMesh = (pass) => {
    bind(pass, solid, mesh.matrix);
    pass.setVertexBuffer(0, k.buffer('places', 'VERTEX', Float32Array.from(mesh.places.flat())));
    pass.setIndexBuffer(k.buffer('indices', 'INDEX', Uint16Array.from(mesh.indices)), 'uint16');
    pass.drawIndexed(mesh.indices.length, mesh.instances);
  };
  return webgpuKit.captured(handle, frame, () =>
    k.submit((encoder) => {
      k.pass(encoder, k.attachment(context.getCurrentTexture(), [0, 0, 0, 1]), drawBoxes, {
        view: depth.createView(),
        depthLoadOp: 'clear',
        depthClearValue: 1,
        depthStoreOp: 'store',
        stencilLoadOp: 'clear',
        stencilStoreOp: 'store',
      });
      k.pass(encoder, k.attachment(other, [0, 0, 0, 1]), drawMesh);
    }),
  );
}
