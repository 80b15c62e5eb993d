// The rewrites that fit GLSL ES to WebGL 2.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { declaredOutputs, declaring, tidied, upgraded } from '../../dashboard/replay/webgl/glsl';

const PIECES = [
  '',
  '// marker, in a comment',
  '/* marker,\n in two lines */',
  '#line 900',
  '#extension GL_OES_standard_derivatives : enable',
  '#ifdef A\n#extension GL_EXT_other : enable\n#endif',
  'layout(std140,\n binding = 2) uniform Block { float texture; };',
  'void f() { gl_FragColor = texture2D(texture, at); }',
];

/** The number that a compiler gives the line that has `marker`. */
function lineOfMarker(source) {
  let number = 1;
  for (const line of source.split('\n')) {
    if (line.includes('marker')) return number;
    number = Number(/^#line (\d+)/.exec(line)?.[1] ?? number + 1);
  }
}

test('every rewrite leaves a line at its number', () => {
  const lines = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 });
  const version = fc.constantFrom('', '#version 100', '\n#version 300 es', '// first\n#version 320 es');
  fc.assert(
    fc.property(version, lines, lines, fc.constantFrom('\n', '\r\n'), (version, before, after, end) => {
      const head = [version, ...before].join('\n');
      const source = [head, 'float marker;', ...after].join('\n').replaceAll('\n', end);
      const tidy = tidied(source, 'fragment');
      const made = version.endsWith('es') ? declaring(tidy, 'int own;') : upgraded(tidy, 'fragment');
      expect(lineOfMarker(made)).toBe(head.split('\n').length + 1);
      expect(made).toMatch(/^#version 300 es *\n/);
    }),
    { seed: 8, numRuns: 300 },
  );
});

test('GLSL ES 3.10 keeps only the locations that 3.00 has', () => {
  const source = `#version 310 es
    layout(location = 1) in vec2 a; layout(location = 2) out vec4 b; layout(location = 3) uniform float c;
    layout(binding = 0, std140) uniform D { float d; };`;
  const words = (stage) => tidied(source, stage).replace(/\s+/g, ' ');
  const rest = 'uniform float c; layout( std140) uniform D { float d; };';
  expect(words('vertex')).toBe(`#version 300 es layout(location = 1) in vec2 a; out vec4 b; ${rest}`);
  expect(words('fragment')).toBe(`#version 300 es in vec2 a; layout(location = 2) out vec4 b; ${rest}`);
});

test('outputs are found in lists and arrays, and parameters are not', () => {
  const source = 'flat out highp ivec2 a, b[2];\nvoid f(out vec3 c) { c = vec3(0); }\nvarying float d;';
  expect(declaredOutputs(source).map(({ type, name, isArray }) => [type, name, isArray])).toEqual([
    ['ivec2', 'a', false],
    ['ivec2', 'b', true],
    ['float', 'd', false],
  ]);
});
