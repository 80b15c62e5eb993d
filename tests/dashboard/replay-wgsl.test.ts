// Reading and rewriting WGSL. That the rewritten shaders compile and are right is tested in Chromium.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { storageOf } from '../../dashboard/replay/webgpu/formats';
import { Outline } from '../../dashboard/replay/webgpu/wgsl';
import { freeBinding, showingFragments, showingVertices } from '../../dashboard/replay/webgpu/wgsl-rewrite';
import { wgslModule } from './wgsl-modules';

const RUNS = { seed: 8, numRuns: 100 };

test('an entry point uses the variables that it reaches, and not those that a local hides', () => {
  fc.assert(
    fc.property(wgslModule, ({ code, vertex, fragment, discards }) => {
      const outline = new Outline(code);
      const bindings = (stage) =>
        outline.variablesOf(outline.entryPoint(stage)).map((one) => outline.bindingOf(one));
      expect([outline.entryPoint('vertex').name, outline.entryPoint('fragment').name]).toEqual([
        vertex,
        fragment,
      ]);
      expect([bindings('vertex'), bindings('fragment')]).toEqual([[0], discards ? [0] : []]);
      expect(freeBinding([outline])).toBe(2);
    }),
    RUNS,
  );
});

test("a rewrite only blanks characters of the user's code, so every line and column stays", () => {
  fc.assert(
    fc.property(wgslModule, fc.boolean(), ({ code, varyings, discards }, discard) => {
      const outline = new Outline(code);
      const vertices = showingVertices(outline, outline.entryPoint('vertex'), 2);
      const fragments = showingFragments(outline, outline.entryPoint('fragment'), 2, discard);
      for (const rewritten of [vertices, fragments]) {
        const moved = code
          .split('')
          .filter(
            (one, at) =>
              one !== rewritten.code[at] && (rewritten.code[at] !== ' ' || /[\r\n\u2028]/.test(one)),
          );
        expect(moved).toEqual([]);
        expect(outline.declarations.has(rewritten.entryPoint)).toBe(false);
        expect(new Outline(rewritten.code).declarations.has(rewritten.entryPoint)).toBe(true);
      }
      expect(vertices.results.map(({ name }) => name)).toEqual(['clip', ...varyings.map(({ name }) => name)]);
      expect(new Outline(fragments.code).tokens.some(({ text }) => text === 'discard')).toBe(
        discards && discard,
      );
    }),
    RUNS,
  );
});

test('a module that is cut anywhere, as it is while being typed, is read without a fault', () => {
  fc.assert(
    fc.property(wgslModule, fc.nat(), fc.nat(40), ({ code }, at, length) => {
      const start = at % code.length;
      for (const text of [code.slice(0, start), code.slice(0, start) + code.slice(start + length)]) {
        const outline = new Outline(text);
        for (const entry of [outline.entryPoint('vertex'), outline.entryPoint('fragment')].filter(Boolean))
          for (const { name } of outline.variablesOf(entry)) expect(text).toContain(name);
        expect(freeBinding([outline])).toBeLessThanOrEqual(2);
      }
    }),
    RUNS,
  );
});

test.each([
  ['0x10u', 16],
  ['A + B * 2', 17],
  ['u32((A + B) / 4) % 2 - -1', 1],
  ['max(A, B)', NaN],
  ['A << 1', NaN],
  ['LOOP', NaN],
])('the attribute value %s is %d', (text, value) => {
  const outline = new Outline(
    `const A: u32 = 3; const B = A + 4i; const LOOP = LOOP; @group(0) @binding(${text}) var it: sampler;`,
  );
  expect(outline.bindingOf(outline.declarations.get('it'))).toBe(value);
});

test.each(['bgra8unorm', 'rgb10a2unorm', 'rgb10a2uint', 'rg11b10ufloat', 'rgb9e5ufloat'])(
  'any %s texel is the same picture after it is put back',
  (format) => {
    const { toPicture, fromPicture } = storageOf(format);
    fc.assert(
      fc.property(fc.uint32Array({ minLength: 8 }), (words) => {
        const picture = toPicture(words.buffer);
        expect(new Uint8Array(toPicture(fromPicture(picture)))).toEqual(new Uint8Array(picture));
      }),
      RUNS,
    );
  },
);
