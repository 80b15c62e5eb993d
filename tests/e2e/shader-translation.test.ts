// The route that turns desktop GLSL into GLSL ES, with the real glslang and SPIRV-Cross behind it.
import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { FRAMESCOPE, freePort, scratch, start, until } from './harness';

async function serve(env) {
  const listen = `127.0.0.1:${await freePort()}`;
  start(FRAMESCOPE, ['serve', '--data', scratch(), '--listen', listen], { env });
  await until(async () => (await fetch(`http://${listen}/healthz`)).ok, 'the server to be ready');
  return async (source, stage = 'fragment') => {
    const response = await fetch(`http://${listen}/api/v1/shaders/translation`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ stage, source }),
    });
    return { status: response.status, ...(await response.json()) };
  };
}

const shader = (body, before = '') =>
  `#version 400\n${before}\nout vec4 colour;\nvoid main() {\n${body}\n}\n`;
const refusal = (pattern) => ({
  status: 200,
  source: null,
  errors: null,
  refusal: expect.stringMatching(pattern),
});

let translate, temporary;
beforeAll(async () => void (translate = await serve({ TMPDIR: (temporary = scratch()) })));

test('a shader comes back as GLSL ES with its names, and leaves no files', async () => {
  const { source, errors } = await translate(shader('colour = vec4(steps * 0.5);', 'uniform int steps;'));
  expect([source, errors]).toEqual([expect.stringMatching(/^#version 300 es[^]*float\(steps\)/), null]);
  expect(readdirSync(temporary)).toEqual([]);
});

test('an error has its line, and no path of the server’s', async () => {
  const { source, errors } = await translate(shader('colour = oops;'));
  expect([source, errors]).toEqual([null, expect.stringContaining("ERROR: shader:5: 'oops'")]);
  expect(errors).not.toContain(temporary);
});

test('what GLSL ES lacks is refused with the reason, as is another stage', async () => {
  expect(await translate(shader('colour = vec4(far);', 'uniform double far;'))).toEqual(refusal(/FP64/));
  expect(await translate(shader(''), 'geometry')).toEqual({
    status: 400,
    error: expect.stringMatching(/stage/),
  });
});

test.each(['#include', '#/**/include', '#inc\\\nlude'])('%j reads no file', async (directive) => {
  const file = join(scratch(), 'private.glsl');
  writeFileSync(file, 'uniform vec4 secret;');
  const before = `#extension GL_GOOGLE_include_directive : require\n${directive} "..${file}"`;
  expect(await translate(shader('colour = secret;', before))).toEqual(refusal(/include/));
});

test('a shader that exhausts the compiler is refused, and the next is translated', async () => {
  const huge = Array.from({ length: 12 }, (_, at) => `#define M${at + 1} ${`M${at} `.repeat(10)}`);
  const made = await translate(shader('M12', `#define M0 colour += vec4(1);\n${huge.join('\n')}`));
  expect(made).toEqual(refusal(/^glslangValidator .* with no result/));
  expect((await translate(shader('colour = vec4(1);'))).source).toContain('colour = vec4(1.0)');
});

test('a server without the compilers says what to install', async () => {
  const PATH = scratch();
  symlinkSync('/usr/bin/prlimit', join(PATH, 'prlimit'));
  expect(await (await serve({ PATH }))(shader(''))).toEqual(refusal(/lacks glslangValidator.*glslang-tools/));
});
