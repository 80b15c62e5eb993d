// Bundles the package, the script for a script tag, the demo and the extension.
// Usage: build.ts [--out FOLDER] [--served FOLDER] [--types]
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build, type Format } from 'esbuild';
import { minify } from 'terser';
import { BUILD_ID } from '../core/build-id';
import { buildExtras } from './extras';
import { privateNames } from './private-names';
import { writeTables } from './tables';

const root = join(dirname(fileURLToPath(import.meta.url)), '..');
const { values } = parseArgs({
  options: { out: { type: 'string' }, served: { type: 'string' }, types: { type: 'boolean' } },
});
const out = resolve(values.out ?? join(root, 'dist'));

async function bundle(entry: string, format: Format = 'esm'): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    format,
    target: 'es2022',
    external: ['./capture.js'],
    logLevel: 'warning',
  });
  return outputFiles[0].text;
}

/** Every page loads the recording code, and Terser takes 6% more off its gzipped size. */
async function bundleRecording(entry: string, format?: Format): Promise<string> {
  const { code } = await minify(await bundle(entry, format), {
    module: !format,
    ecma: 2020,
    compress: { passes: 2 },
    mangle: { properties: { regex: privateNames(captureChunk) } },
  });
  return code!;
}

writeTables(root);
const captureChunk = await bundle('capture/index.ts');
const files = {
  'index.js': await bundleRecording('entries/index.ts'),
  'webgl.js': await bundleRecording('entries/webgl.ts'),
  'webgpu.js': await bundleRecording('entries/webgpu.ts'),
  'framescope.js': await bundleRecording('entries/script.ts', 'iife'),
  'noop.js': await bundle('entries/noop.ts'),
  'capture.js': captureChunk,
};
rmSync(out, { recursive: true, force: true });
mkdirSync(out, { recursive: true });
const id = createHash('sha256').update(Object.values(files).join()).digest('hex').slice(0, 8);
for (const [file, code] of Object.entries(files))
  writeFileSync(join(out, file), code.replaceAll(BUILD_ID, id));
if (values.served) {
  const served = resolve(values.served);
  rmSync(served, { recursive: true, force: true });
  for (const file of ['framescope.js', 'index.js', 'capture.js'])
    cpSync(join(out, file), join(served, 'agent', file));
  await buildExtras(root, served);
}
if (values.types) {
  execFileSync('tsc', ['-p', 'build/types.json', '--outDir', join(out, 'types')], {
    cwd: root,
    stdio: 'inherit',
  });
}
