// Captures the demos, every glmark2-es2 scene and three.js pages, replays each, and prints the table that is in
// docs/replay-apis.md. A capture of a page must come out the same to the bit. replay-table.sh runs it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { run, startDisplay, startServer, until } from '../../e2e/harness';
import {
  captureDemo,
  captureGlmark,
  captureThree,
  openReplayer,
  sharesThatDiffer,
  USUAL_SCENE,
} from '../../e2e/replay-captures';
import { openWebPage } from '../../e2e/web';

/** Besides each scene's defaults, the options with which glmark2's own benchmark takes another path. */
const GLMARK_VARIANTS = [
  'build:use-vbo=false',
  'texture:texture-filter=mipmap',
  'shading:shading=phong',
  'shading:shading=cel',
  'bump:bump-render=normals',
  'bump:bump-render=height',
  'desktop:effect=shadow',
  'buffer:update-method=subdata:interleave=true',
  'loop:fragment-steps=5:fragment-uniform=true:vertex-steps=5',
];
const THREE_SCENES = {
  WebGLRenderer: [USUAL_SCENE, 'transmission', 'cube maps', 'morphs, lines and points', 'bloom'],
  WebGPURenderer: [USUAL_SCENE, 'transmission', 'skinning and transparency', 'compute particles', 'bloom'],
  forceWebGL: [USUAL_SCENE],
};
const HEAD = [
  'Capture',
  'Draws',
  'Replayed',
  'Identical',
  'Largest difference',
  'Texels that differ',
  'Over 2/255',
];

const { stdout } = await run('glmark2-es2', ['--list-scenes']);
const glmarkScenes = [...stdout.matchAll(/^\[Scene\] (\S+)/gm)].map(([, name]) => name);
const rows = [];
const reasons = [];
const devices = new Set();

let server;
let display;
beforeAll(async () => void ([server, display] = await Promise.all([startServer(), startDisplay()])));

afterAll(() => {
  const lines = [HEAD, HEAD.map((_, at) => (at ? '--:' : '---')), ...rows].map(
    (row) => `| ${row.join(' | ')} |`,
  );
  console.log(['', ...lines, '', ...reasons, ...devices].join('\n'));
});

const percent = (share) => (share ? `${Number((100 * share).toPrecision(2))}%` : '0');

async function addRow(name, id) {
  const folder = process.env.KEEP_CAPTURES;
  if (folder) {
    mkdirSync(folder, { recursive: true });
    const file = await (await fetch(`${server.url}/api/v1/captures/${id}/file`)).arrayBuffer();
    writeFileSync(join(folder, `${name.replace(/\W+/g, '-')}.framescope-capture`), Buffer.from(file));
  }
  const { replay, report } = await openReplayer(server);
  const made = await report(id);
  const { draws, replayed, identical, identical_later: later, largest_difference: largest } = made;
  const shares = made.refusals.length ? ['', ''] : (await replay(id, sharesThatDiffer)).map(percent);
  const same = later ? `${identical} + ${later}` : identical;
  rows.push([name, draws, replayed, same, largest === null ? '' : Number(largest.toPrecision(3)), ...shares]);
  for (const { reason, steps } of made.refusals) reasons.push(`${name}, ${steps.length} steps: ${reason}`);
  devices.add(`${made.api}: captured on ${made.captured_on}, replayed on ${made.replayed_on}`);
  expect(made).toMatchObject({ replayed: draws, refusals: [] });
  if (made.api.startsWith('web')) expect(made).toMatchObject({ largest_difference: 0, differences: [] });
}

test('glmark2-es2 lists its scenes', () => expect(glmarkScenes).toContain('terrain'));

test('framescope-demo', async () => addRow('framescope-demo', await captureDemo(server)));

test.each([...glmarkScenes, ...GLMARK_VARIANTS].sort())('glmark2-es2 %s', async (scene) =>
  addRow(`glmark2-es2 ${scene}`, await captureGlmark(server, display, scene, '400x300')),
);

test.each([
  ['WebGL 2', 'webgl'],
  ['WebGPU', 'webgpu'],
])('the web demo on %s', async (name, api) => {
  const { page } = await openWebPage(server);
  await page.goto(`${server.url}/demo?api=${api}`);
  await until(() => page.evaluate(() => Framescope.handles[0].history().length > 2));
  const { id } = await page.evaluate(() => Framescope.handles[0].capture());
  await page.close();
  await addRow(`Web demo, ${name}`, id);
});

test.each(
  Object.entries(THREE_SCENES).flatMap(([renderer, scenes]) => scenes.map((scene) => [renderer, scene])),
)('three.js %s %s', async (renderer, scene) => {
  const name = renderer === 'forceWebGL' ? 'WebGPURenderer on WebGL 2' : renderer;
  await addRow(`three.js ${name}: ${scene}`, await captureThree(server, renderer, scene));
});
