// What the tests of WebGL captures draw with.

/** A 16 × 16 canvas. */
export function kit(api = 'webgl2', attributes = {}) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 16, height: 16 });
  const gl = canvas.getContext(api, { antialias: false, ...attributes });
  const version = api === 'webgl2' ? '#version 300 es\n' : '';
  const withHead = (source) =>
    version + source.replace(/^(\s*#extension.*\n)*/, '$&precision highp float;\n');
  const COVER = `uniform float z;
    void main() { gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., z, 1); }`;

  function program(fragment, vertex = COVER, varyings = undefined) {
    const made = gl.createProgram();
    for (const [type, source] of [
      [gl.VERTEX_SHADER, vertex],
      [gl.FRAGMENT_SHADER, fragment],
    ]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, withHead(source));
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
      gl.attachShader(made, shader);
    }
    if (varyings) gl.transformFeedbackVaryings(made, varyings, gl.INTERLEAVED_ATTRIBS);
    gl.linkProgram(made);
    return made;
  }

  /** It is left bound, and needs no mipmaps. */
  function texture(target = gl.TEXTURE_2D) {
    const made = gl.createTexture();
    gl.bindTexture(target, made);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(target, filter, gl.NEAREST);
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    return made;
  }

  function buffer(target, data) {
    const made = gl.createBuffer();
    gl.bindBuffer(target, made);
    gl.bufferData(target, data, gl.STATIC_DRAW);
    return made;
  }

  /** `formats` are of renderbuffers, by attachment point. It is left bound. */
  function framebuffer(formats, samples = 0) {
    const made = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, made);
    for (const [point, format] of Object.entries(formats)) {
      const renderbuffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
      if (samples) gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, gl[format], 16, 16);
      else gl.renderbufferStorage(gl.RENDERBUFFER, gl[format], 16, 16);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl[point], gl.RENDERBUFFER, renderbuffer);
    }
    return made;
  }

  /** A program whose one sampler is `map`, on unit 0. */
  const samplers = new Map();
  function sampling(type) {
    const at = /Array|3D|Cube/.test(type) ? 'vec3(1)' : 'vec2(0)';
    const source = `uniform highp ${type} map; out vec4 color; void main() { color = vec4(texture(map, ${at})); }`;
    if (!samplers.has(type)) samplers.set(type, program(source));
    return samplers.get(type);
  }

  function pixels() {
    const bytes = new Uint8Array(16 * 16 * 4);
    gl.readPixels(0, 0, 16, 16, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    return [...bytes];
  }

  return { gl, program, texture, buffer, framebuffer, sampling, pixels };
}

/** Captures the frame that `draw` makes, and returns the capture's id. */
export async function captured(handle, frame, draw, options = {}) {
  let drawn;
  const { id, state, reason } = await handle.capture({ ...options, onReady: () => (drawn = frame(draw)) });
  await drawn;
  if (state !== 'stored') throw new Error(`${state}: ${reason}`);
  return id;
}
