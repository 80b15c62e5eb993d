// Desktop OpenGL shaders, translated by the server's glslang and SPIRV-Cross and drawn by WebGL.
import { beforeAll, expect, test } from 'vitest';
import { recordCapture } from './browser';
import { startDisplay, startServer } from './harness';
import { inSession, openWithGpu } from './replay-scene';

let server, id;
beforeAll(async () => {
  server = await startServer();
  const command = ['glmark2', '-s', '160x120', '-b', 'bump:bump-render=height'];
  ({ id } = await recordCapture(server, { command, env: await startDisplay() }));
});

const COVER = 'gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);';

/** Each draws 0.2, 0.4, 0.6, 1. A texture that is not bound reads as 0, 0, 0, 1. */
const PROGRAMS = [
  [
    `varying float smooth; void main() { smooth = 0.2; ${COVER} }`,
    `uniform sampler2D texture; varying float smooth; // These may not include a \\ in a translation.
     void main() {
     #if __VERSION__ == 110
       gl_FragColor = texture2DProj(texture, vec3(1)) + vec4(smooth, 0.4, 0.6, 0);
     #endif
     }`,
  ],
  [
    `#version 120\nvoid main() { ${COVER} }`,
    '#version 120\nconst float steps[3] = float[](1, 2, 3);\nvoid main() { gl_FragData[0] = vec4(steps[0], steps[1], steps[2], 5) / 5; }',
  ],
  [
    `#version 150 compatibility\nout Corner { vec2 low; flat int high; } made;\nvoid main() { made.low = vec2(.2, .4); made.high = 3; ${COVER} }`,
    `#version 410 core\nin Corner { vec2 low; flat int high; };\nuniform float unset = 0; float fifth = 0.2 + unset; out vec4 result;
     void main() { result = vec4(low, high * fifth, 1); }`,
  ],
];

test('old and new GLSL draw what they mean, errors keep their lines, and a program replays', async () => {
  const page = await openWithGpu(server, '/captures');
  const found = await inSession(
    page,
    id,
    async ({ session, report, translate }, programs) => {
      const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
      const [drawn, renamed] = [[], []];
      for (const sources of programs) {
        const program = gl.createProgram();
        for (const [at, stage] of ['vertex', 'fragment'].entries()) {
          const made = await translate(stage, sources[at]);
          const shader = gl.createShader(at ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
          gl.shaderSource(shader, made.source);
          gl.compileShader(shader);
          gl.attachShader(program, shader);
          renamed.push(...made.renamed.values(), ...made.errors, gl.getShaderInfoLog(shader) || []);
        }
        gl.linkProgram(program);
        gl.useProgram(program);
        gl.clear(gl.COLOR_BUFFER_BIT);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        const pixel = new Uint8Array(4);
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
        drawn.push([...pixel]);
      }
      const wrong = '/* One\n two */\n#line 900\n#define A \\\n 1\nvoid main() { gl_FragColor = oops; }';
      const fixed = 'void main() { gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex; }';
      return {
        drawn,
        renamed: [...new Set(renamed.flat())].sort(),
        errors: (await translate('fragment', wrong)).errors,
        refusal: await translate('vertex', fixed).catch(({ message }) => message),
        made: await report(session),
      };
    },
    PROGRAMS,
  );
  expect(found.renamed).toEqual(['smooth', 'texture']);
  expect(found.drawn).toEqual(PROGRAMS.map(() => [51, 102, 153, 255]));
  expect(found.errors[0]).toEqual({ line: 6, message: expect.stringContaining('oops') });
  expect(found.refusal).toMatch(/uses gl_ModelViewProjectionMatrix.*fixed-function/);
  expect(found.made).toMatchObject({ api: 'gl', draws: 1, replayed: 1, compared: 1, refusals: [] });
  // The drivers disagree along the outline. The mesh covers a sixth of the picture.
  for (const { beyond_rounding, compared } of found.made.differences)
    expect(beyond_rounding / compared).toBeLessThan(0.02);
});
