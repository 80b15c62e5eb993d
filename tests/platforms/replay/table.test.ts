// Captures the demos, every glmark2-es2 scene and three.js pages, replays each, and prints the table that is in
// docs/replay-apis.md. A capture of a page must come out the same to the bit. replay-table.sh runs it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROOT, run, scratch, startDisplay, startServer, until } from '../../e2e/harness';
import {
  captureDemo,
  captureGlmark,
  captureThree,
  openReplayer,
  sharesThatDiffer,
  USUAL_SCENE,
} from '../../e2e/replay-captures';
import { inPage, openWebPage } from '../../e2e/web';
import { captureScene, scriptTag, stillPicture } from '../../e2e/web-engines';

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
  'Identical on Mesa',
  'Largest on Mesa',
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

const sameOf = ({ identical, identical_later: later }) => (later ? `${identical} + ${later}` : identical);
const largestOf = ({ largest_difference: largest }) =>
  largest === null ? '' : Number(largest.toPrecision(2));

async function saved(name, id) {
  const folder = process.env.KEEP_CAPTURES ?? scratch();
  const file = join(folder, `${name.replace(/\W+/g, '-')}.framescope-capture`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    file,
    Buffer.from(await (await fetch(`${server.url}/api/v1/captures/${id}/file`)).arrayBuffer()),
  );
  return file;
}

/** The same capture on the driver that took it, which leaves only what replay itself changes. */
async function onMesa(file) {
  const { stdout } = await run(join(ROOT, 'tests/e2e/replay-report'), ['--system-gpu', file], {
    env: display,
  });
  const made = JSON.parse(stdout);
  devices.add(`${made.api}: also replayed on ${made.replayed_on}`);
  expect.soft(made).toMatchObject({ replayed: made.draws, refusals: [] });
  return [sameOf(made), largestOf(made)];
}

async function addRow(name, id) {
  const file = await saved(name, id);
  const { report } = await openReplayer(server);
  const made = await report(id);
  const { draws, replayed } = made;
  const shares = made.refusals.length ? ['', ''] : sharesThatDiffer(made).map(percent);
  const again = made.api === 'gles' ? await onMesa(file) : ['', ''];
  rows.push([name, draws, replayed, sameOf(made), largestOf(made), ...shares, ...again]);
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

test.each([
  ['Babylon.js', 'babylon', 'babylonjs/babylon.js'],
  ['PixiJS', 'pixi', 'pixi.js/dist/pixi.min.js'],
])('%s on WebGL 2', async (name, engine, bundle) => {
  const { page } = await openWebPage(
    server,
    `${scriptTag(server)}<script src="/modules/${bundle}"></script>`,
  );
  const create = async (_, script) =>
    void (window.scene = await (await import(script)).createScene('webgl2'));
  await inPage(page, create, `/pages/engines-${engine}.js`);
  await stillPicture(page);
  const { result } = await captureScene(page);
  await page.close();
  await addRow(`${name}, WebGL 2`, result.id);
});
