// WebGL frames that use what engines seldom do. Each takes the kit, and gives the function that draws it.

/** Every texel gets other values, and some are out of range. */
const RAMP = 'vec4(gl_FragCoord.xy / 13., gl_FragCoord.x * gl_FragCoord.y / 77. - .4, .6)';
const bytesFrom = (count, seed = 1) =>
  Uint8Array.from({ length: count }, (_, at) => (at * 37 + seed * 101) % 251);

/** Each is drawn to in one pass, and then in another that leaves half of it, and is then sampled. */
export function formats({ gl, program, texture, framebuffer }) {
  for (const name of ['EXT_color_buffer_float', 'EXT_float_blend']) gl.getExtension(name);
  const names =
    `R8 RG8 RGB8 RGB565 RGBA4 RGB5_A1 SRGB8_ALPHA8 RGB10_A2 R16F RGBA16F RG32F R11F_G11F_B10F R8UI RG16I
    RGBA32UI RGB10_A2UI DEPTH_COMPONENT16 DEPTH_COMPONENT24 DEPTH32F_STENCIL8`.split(/\s+/);
  const programs = {};
  for (const prefix of ['', 'i', 'u']) {
    programs[prefix] = [
      `out highp ${prefix}vec4 c; void main() { c = ${prefix}vec4(abs(${RAMP}) * ${prefix ? '3.' : '1.'}); gl_FragDepth = ${RAMP}.x / 2.; }`,
      `uniform highp ${prefix}sampler2D map; out vec4 c; void main() { c = vec4(texture(map, gl_FragCoord.yx / 16.)); }`,
    ].map((source) => program(source));
  }
  const targets = names.map((name) => {
    const made = texture();
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl[name], 16, 16);
    const point = /STENCIL/.test(name)
      ? 'DEPTH_STENCIL_ATTACHMENT'
      : /DEPTH/.test(name)
        ? 'DEPTH_ATTACHMENT'
        : 'COLOR_ATTACHMENT0';
    const target = framebuffer({});
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl[point], gl.TEXTURE_2D, made, 0);
    return { made, target, programs: programs[/UI$/.test(name) ? 'u' : /I$/.test(name) ? 'i' : ''] };
  });
  const seen = framebuffer({ COLOR_ATTACHMENT0: 'RGBA32F' });
  gl.enable(gl.DEPTH_TEST);
  gl.depthFunc(gl.ALWAYS);
  return () => {
    const draw = (target, used, left, width) => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, target);
      gl.viewport(left, 0, width, 16);
      gl.useProgram(used);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    };
    for (const left of [0, 8]) for (const { target, programs } of targets) draw(target, programs[0], left, 8);
    for (const { made, programs } of targets) {
      gl.bindTexture(gl.TEXTURE_2D, made);
      draw(seen, programs[1], 0, 16);
    }
  };
}

/** Arrays, volumes, cubes, levels, sampler objects, compression, and textures that read as black. */
export function textures({ gl, program, texture }) {
  const cases = [];
  const add = (type, target, at, fill, settings = {}) => {
    const made = texture(target);
    fill();
    for (const [name, value] of Object.entries(settings))
      gl.texParameteri(target, gl[`TEXTURE_${name}`], gl[value] ?? value);
    const source = `uniform highp ${type} maps[2]; out vec4 c; void main() { vec2 p = gl_FragCoord.xy / 7.; c = vec4(texture(maps[1], ${at})); }`;
    cases.push({ made, target, used: program(source) });
  };
  const flat = (format, layout, level = 0, target = gl.TEXTURE_2D) =>
    gl.texImage2D(
      target,
      level,
      format,
      8 >> level,
      8 >> level,
      0,
      layout,
      gl.UNSIGNED_BYTE,
      bytesFrom(256, target + level),
    );
  const deep = (target) =>
    gl.texImage3D(target, 0, gl.RG8, 4, 4, 3, 0, gl.RG, gl.UNSIGNED_BYTE, bytesFrom(96));
  const smooth = { MIN_FILTER: 'LINEAR_MIPMAP_LINEAR', MAG_FILTER: 'LINEAR' };
  add('sampler2DArray', gl.TEXTURE_2D_ARRAY, 'vec3(p, p.x)', () => deep(gl.TEXTURE_2D_ARRAY));
  add(
    'sampler3D',
    gl.TEXTURE_3D,
    'vec3(p, p.y)',
    () => (deep(gl.TEXTURE_3D), gl.generateMipmap(gl.TEXTURE_3D)),
    smooth,
  );
  add('samplerCube', gl.TEXTURE_CUBE_MAP, 'vec3(p - 1., .3)', () => {
    for (let face = 0; face < 6; face++) flat(gl.SRGB8, gl.RGB, 0, gl.TEXTURE_CUBE_MAP_POSITIVE_X + face);
  });
  for (const legacy of [gl.LUMINANCE, gl.ALPHA, gl.LUMINANCE_ALPHA])
    add('sampler2D', gl.TEXTURE_2D, 'p', () => flat(legacy, legacy));
  add('sampler2D', gl.TEXTURE_2D, 'p * 3.', () => [1, 2].forEach((level) => flat(gl.RGBA8, gl.RGBA, level)), {
    ...smooth,
    BASE_LEVEL: 1,
    MAX_LEVEL: 2,
    WRAP_S: 'MIRRORED_REPEAT',
  });
  // One level is too few for this filter, unless the storage is immutable.
  add('sampler2D', gl.TEXTURE_2D, 'p', () => flat(gl.RGBA8, gl.RGBA), smooth);
  const immutable = () => {
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8_SNORM, 4, 4);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 4, 4, gl.RGBA, gl.BYTE, new Int8Array(bytesFrom(64)));
  };
  add('sampler2D', gl.TEXTURE_2D, 'p', immutable, smooth);
  add('sampler2D', gl.TEXTURE_2D, 'p', () => {});
  const { COMPRESSED_RGBA_S3TC_DXT5_EXT: blocks } = gl.getExtension('WEBGL_compressed_texture_s3tc');
  add('sampler2D', gl.TEXTURE_2D, 'p', () =>
    gl.compressedTexImage2D(gl.TEXTURE_2D, 0, blocks, 8, 8, 0, bytesFrom(64)),
  );
  const depths = () =>
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      gl.DEPTH_COMPONENT32F,
      2,
      2,
      0,
      gl.DEPTH_COMPONENT,
      gl.FLOAT,
      Float32Array.of(0.1, 0.4, 0.6, 0.9),
    );
  add('sampler2DShadow', gl.TEXTURE_2D, 'vec3(p, .5)', depths, {
    COMPARE_MODE: 'COMPARE_REF_TO_TEXTURE',
    MAG_FILTER: 'LINEAR',
  });
  return () => {
    gl.activeTexture(gl.TEXTURE5);
    for (const { made, target, used } of cases) {
      gl.useProgram(used);
      gl.uniform1iv(gl.getUniformLocation(used, 'maps'), [5, 5]);
      gl.bindTexture(target, made);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
  };
}

/** Samples and stencil that last from pass to pass, several outputs, clears of each, blits and copies. */
export function targets({ gl, program, texture, framebuffer }) {
  const indexed = gl.getExtension('OES_draw_buffers_indexed');
  const slanted = program(
    `uniform float z; layout(location = 0) out vec4 first; layout(location = 2) out vec4 third;
     void main() { first = ${RAMP} + z; third = first.bgra; }`,
    `uniform float z;
     void main() { gl_Position = vec4(vec2[](vec2(-1, z - .9), vec2(.9, -.7), vec2(z, 1))[gl_VertexID], z * float(gl_VertexID - 1), 1); }`,
  );
  const smooth = framebuffer({ COLOR_ATTACHMENT0: 'RGBA8', DEPTH_STENCIL_ATTACHMENT: 'DEPTH24_STENCIL8' }, 4);
  const several = framebuffer({
    COLOR_ATTACHMENT0: 'RGBA8',
    COLOR_ATTACHMENT2: 'RGBA8',
    DEPTH_STENCIL_ATTACHMENT: 'DEPTH24_STENCIL8',
  });
  gl.drawBuffers([gl.COLOR_ATTACHMENT0, gl.NONE, gl.COLOR_ATTACHMENT2]);
  const layers = texture(gl.TEXTURE_2D_ARRAY);
  gl.texStorage3D(gl.TEXTURE_2D_ARRAY, 2, gl.RGBA8, 32, 32, 3);
  const layer = framebuffer({});
  gl.framebufferTextureLayer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, layers, 1, 2);
  texture();
  gl.texStorage2D(gl.TEXTURE_2D, 2, gl.RGB8, 16, 16);
  gl.useProgram(slanted);
  for (const test of [gl.DEPTH_TEST, gl.STENCIL_TEST]) gl.enable(test);
  const draw = (target, z) => {
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.uniform1f(gl.getUniformLocation(slanted, 'z'), z);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  };
  const blit = (from, to, box, mask, filter) => {
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, from);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, to);
    gl.blitFramebuffer(0, 0, 16, 16, ...box, mask, filter);
  };
  return () => {
    gl.bindFramebuffer(gl.FRAMEBUFFER, smooth);
    gl.clearBufferfv(gl.COLOR, 0, [9, 0.25, 0.5, 1e-3, 1], 1);
    gl.clearBufferfi(gl.DEPTH_STENCIL, 0, 0.9, 0x85);
    gl.stencilOp(gl.KEEP, gl.INVERT, gl.INCR);
    draw(smooth, 0.3);
    draw(layer, 0.1);
    gl.stencilFunc(gl.EQUAL, 0x86, 0xff);
    draw(smooth, -0.4);
    blit(smooth, several, [0, 0, 16, 16], gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT, gl.NEAREST);
    gl.clearBufferfv(gl.COLOR, 2, [0.5, 0.5, 0, 1]);
    gl.stencilFunc(gl.NOTEQUAL, 0x87, 0xff);
    indexed.enableiOES(gl.BLEND, 2);
    indexed.blendFunciOES(2, gl.DST_COLOR, gl.ONE);
    indexed.colorMaskiOES(0, true, false, true, true);
    draw(several, -0.1);
    blit(layer, null, [14, 1, 3, 12], gl.COLOR_BUFFER_BIT, gl.LINEAR);
    gl.copyTexSubImage2D(gl.TEXTURE_2D, 1, 1, 2, 5, 4, 6, 5);
    gl.generateMipmap(gl.TEXTURE_2D);
  };
}

/** Packed, whole and constant attributes, instances, restarts, multi-draws, blocks, and a streamed buffer. */
export function vertices({ gl, program, buffer }) {
  const multi = gl.getExtension('WEBGL_multi_draw');
  const used = program(
    'in vec4 shade; flat in ivec2 ids; out vec4 c; void main() { c = shade + vec4(ids, 0, 0) / 9.; }',
    `#extension GL_ANGLE_multi_draw : require
     layout(location = 1) in vec2 place; layout(location = 2) in vec4 packs; layout(location = 3) in ivec2 whole;
     layout(location = 4) in mat2 turn; layout(location = 6) in uint fixedly;
     uniform Look { mat3x2 move; float scales[2]; } look;
     struct Light { bvec2 on; uvec3 colour; }; uniform Light lights[2];
     uniform bool absent; uniform float weight;
     out vec4 shade; flat out ivec2 ids;
     #ifdef NEVER
     out float never;
     #endif
     void main() {
       shade = packs + vec4(vec3(lights[1].colour) / 50., lights[1].on.y) + float(fixedly) / 40. + (absent ? .3 : weight / 9.);
       ids = whole + ivec2(gl_InstanceID, gl_DrawID);
       gl_PointSize = 2.;
       gl_Position = vec4(look.move * vec3(turn * place, 1) * look.scales[1], 0, 1);
     }`,
  );
  gl.useProgram(used);
  gl.uniform2i(gl.getUniformLocation(used, 'lights[1].on'), 0, 1);
  gl.uniform3ui(gl.getUniformLocation(used, 'lights[1].colour'), 3, 9, 14);
  // The capture must tell whose location this is by its value, which as a whole number is also that of `absent`.
  const weight = gl.getUniformLocation(used, 'weight');
  gl.uniform1f(weight, 0.5);
  const look = new Float32Array(128);
  look.set([1, 0.1, 0, 0, 0, 1, 0, 0, 0.1, 0, 0, 0, 5, 0, 0, 0, 0.9], 64);
  gl.uniformBlockBinding(used, 0, 3);
  gl.bindBufferRange(gl.UNIFORM_BUFFER, 3, buffer(gl.UNIFORM_BUFFER, look), 256, 128);
  const point = (location, divisor) => (
    gl.enableVertexAttribArray(location),
    gl.vertexAttribDivisor(location, divisor)
  );
  buffer(gl.ARRAY_BUFFER, bytesFrom(64));
  gl.vertexAttribPointer(2, 4, gl.INT_2_10_10_10_REV, true, 8, 4);
  buffer(gl.ARRAY_BUFFER, Int8Array.of(0, 1, 2, -1, 3, 3));
  gl.vertexAttribIPointer(3, 2, gl.BYTE, 0, 0);
  buffer(
    gl.ARRAY_BUFFER,
    Float32Array.from({ length: 20 }, (_, at) => Math.cos(at * at)),
  );
  for (const column of [0, 1]) gl.vertexAttribPointer(4 + column, 2, gl.FLOAT, false, 16, 8 * column);
  [1, 2, 3, 4, 5].forEach((location, at) => point(location, [0, 0, 2, 1, 1][at]));
  gl.vertexAttribI4ui(6, 7, 0, 0, 0);
  buffer(gl.ELEMENT_ARRAY_BUFFER, Uint8Array.of(0, 1, 2, 255, 3, 4, 5, 1));
  buffer(gl.ARRAY_BUFFER, 1 << 20);
  return () => {
    const stream = (seed) => {
      const offset = 200_000 * seed;
      gl.bufferSubData(
        gl.ARRAY_BUFFER,
        offset,
        Float32Array.from({ length: 12 }, (_, at) => Math.sin(at * at + seed)),
      );
      gl.vertexAttribPointer(1, 2, gl.FLOAT, false, 0, offset);
    };
    gl.uniform1f(weight, 0.25);
    stream(1);
    gl.drawElementsInstanced(gl.TRIANGLE_STRIP, 8, gl.UNSIGNED_BYTE, 0, 5);
    stream(3);
    multi.multiDrawArraysInstancedWEBGL(gl.TRIANGLES, [0, 3], 0, [3, 3], 0, [1, 5], 0, 2);
    stream(2);
    for (const mode of [gl.POINTS, gl.LINE_LOOP, gl.TRIANGLE_FAN]) gl.drawArrays(mode, 1, 5);
  };
}

/** WebGL 1's extensions and rules, with names that GLSL ES 3.00 has taken. */
export function webgl1({ gl, program, texture, buffer, framebuffer }) {
  const names = [
    'OES_standard_derivatives',
    'EXT_shader_texture_lod',
    'EXT_frag_depth',
    'WEBGL_depth_texture',
  ];
  for (const name of names) gl.getExtension(name);
  const several = gl.getExtension('WEBGL_draw_buffers');
  const corner =
    'attribute vec2 smooth; varying vec2 at; void main() { at = smooth; gl_Position = vec4(smooth, 0, 1); }';
  const asking = [
    'GL_OES_standard_derivatives',
    'GL_EXT_shader_texture_lod',
    'GL_EXT_frag_depth',
    'GL_EXT_draw_buffers',
  ];
  const rich = program(
    `${asking.map((name) => `#extension ${name} : require`).join('\n')}
     uniform sampler2D texture; uniform float sample; varying vec2 at;
     float round(float x) { return floor(x + .25); }
     void main() {
     #ifdef GL_OES_standard_derivatives
       gl_FragData[0] = texture2DLodEXT(texture, at, 1.) + fwidth(at.x * at.y);
     #endif
       gl_FragData[1] = vec4(round(at.x * 3.) * sample);
       gl_FragDepthEXT = at.y * .4 + .5;
     }`,
    corner,
  );
  const plain = program(
    'uniform sampler2D map; varying vec2 at; void main() { gl_FragColor = texture2D(map, at); }',
    corner,
  );
  buffer(gl.ARRAY_BUFFER, Float32Array.of(-1, -1, 3, -1, -1, 3));
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  gl.enableVertexAttribArray(0);
  const filled = (side, format = gl.RGBA, type = gl.UNSIGNED_BYTE, bytes = bytesFrom(4 * side * side)) => {
    const made = texture();
    gl.texImage2D(gl.TEXTURE_2D, 0, format, side, side, 0, format, type, bytes);
    return made;
  };
  const depth = filled(16, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT, null);
  const [first, second, odd, mipmapped] = [16, 16, 3, 8].map((side) => filled(side));
  gl.generateMipmap(gl.TEXTURE_2D);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_NEAREST);
  framebuffer({});
  const points = [gl.COLOR_ATTACHMENT0, several.COLOR_ATTACHMENT1_WEBGL];
  [first, second, depth].forEach((each, at) =>
    gl.framebufferTexture2D(gl.FRAMEBUFFER, points[at] ?? gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, each, 0),
  );
  several.drawBuffersWEBGL(points);
  gl.useProgram(rich);
  gl.uniform1f(gl.getUniformLocation(rich, 'sample'), 0.3);
  return () => {
    gl.enable(gl.DEPTH_TEST);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.disable(gl.DEPTH_TEST);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.useProgram(plain);
    // The one with an odd side repeats, so it reads as black.
    for (const each of [first, odd, second, mipmapped]) {
      gl.bindTexture(gl.TEXTURE_2D, each);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
  };
}
