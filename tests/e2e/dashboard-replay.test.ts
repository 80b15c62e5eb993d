// Replay in the capture viewer, on both backends: its notes, its tools, edits, a lost device and a refusal.
import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, parameter, rowsOf } from './browser';
import { startServer } from './harness';
import { captureScene, loseDevices, MESH_STEP, openWithGpu, TEXEL } from './replay-scene';

let server;
const ids = {};
beforeAll(async () => void (server = await startServer()));

async function open(api, query) {
  ids[api] ??= await captureScene(server, api);
  return openWithGpu(server, `/captures/${ids[api]}?${query}&texel=${TEXEL.x}_${TEXEL.y}`);
}

const notes = (page) => eventually(() => page.locator('.picture-notes').innerText());
const button = (page, name) => page.getByRole('button', { name, exact: true });
const cellsOf = (page, label) =>
  page
    .locator(`table[aria-label="${label}"] tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
const texel = (page) =>
  eventually(async () => (await cellsOf(page, 'Texel values')).map((row) => row[1]).join());
const fileOf = async (api) =>
  Buffer.from(await (await fetch(`${server.url}/api/v1/captures/${ids[api]}/file`)).arrayBuffer());

test('replay starts only when asked for, and each tool shows its answer', async () => {
  const api = 'webgl2';
  const page = await open(api, 'draw=8');
  await texel(page).toBe('0,0,1,1');
  const fetched = () =>
    page.evaluate(() =>
      performance.getEntriesByType('resource').some(({ name }) => name.endsWith('/replay.js')),
    );
  expect([await fetched(), await page.evaluate('devices.length')]).toEqual([false, 0]);

  await page.keyboard.press('Shift+R');
  await notes(page).toContain('Replayed: identical to the capture');
  expect([await fetched(), parameter(page, 'replay')]).toEqual([true, 'picture']);
  const hidden = page.getByLabel('Replayed texel history').locator('[data-outcome=depth]');
  await eventually(() => hidden.innerText()).toMatch(
    /#2 failed depth\s+Before\s+1, 0, 0, 1\s+Shader\s+0, 1, 0, 1\s+After\s+1, 0, 0, 1\s+Depth\s+0.75 against 0.5/,
  );
  await hidden.getByRole('link').click();
  await texel(page).toBe('1,0,0,1');
  await notes(page).toMatch(/^Replayed: identical/);

  await button(page, 'Overdraw').click();
  await eventually(() => cellsOf(page, 'Overdraw of the pass')).toContainEqual(['Most', '2', '5']);
  await page.keyboard.press('Shift+E');
  await notes(page).toContain('Wire of 2 primitives');

  await page.keyboard.press('E');
  await button(page, 'Check every draw').click();
  await eventually(() => page.getByRole('region', { name: 'Replay' }).innerText()).toContain('9 of 9 draws');

  await page.goto(`${server.url}/captures/${ids[api]}?draw=${MESH_STEP}&detail=vertices`);
  await button(page, 'After the vertex shader').click();
  // Vertex 3 is at 0, 1, 0.5.
  await eventually(async () => (await rowsOf(page, 'Vertex shader outputs'))[0]?.slice(0, 3)).toEqual([
    '0',
    '3',
    '022.1253.5',
  ]);
});

describe.each(['webgl2', 'webgpu'])('%s', (api) => {
  test('edits change the picture and its cost, outlast a lost device, and leave the capture as it was', async () => {
    const page = await open(api, 'draw=8&detail=uniforms');
    const stored = await fileOf(api);
    await button(page, 'Edit').click();
    await page.getByLabel(/colour\.x$/).fill('0.2');
    await page.keyboard.press('Enter');
    await texel(page).toBe('0.2,0,1,1');
    await notes(page).toContain(
      'Edited, against the unedited replay: 60 texels (6%) differ, by up to 0.2, within 4×15 at 10, 7',
    );
    await notes(page).toMatch(/Cost [\d.]+ .s → [\d.]+ .s/);

    await page.getByRole('tab', { name: 'Shaders' }).click();
    await button(page, 'Edit').click();
    const line = page.locator('.cm-line', { hasText: 'result = colour' });
    const end = async (removed, typed) => {
      await line.click({ position: { x: 4, y: 4 } });
      await page.keyboard.press('End');
      for (let count = 0; count < removed; count++) await page.keyboard.press('Backspace');
      await page.keyboard.type(typed);
      await page.keyboard.press('Control+Enter');
    };
    await end(1, '.bgra + oops;');
    await eventually(() => page.locator('.code-error').allTextContents()).toEqual([
      expect.stringContaining('+ oops;'),
    ]);
    expect(await page.getByLabel('Compile errors').innerText()).toMatch(/^Line \d+ .*oops/);
    await texel(page).toBe('0.2,0,1,1');
    await end(8, ';');
    await texel(page).toBe('1,0,0.2,1');

    await loseDevices(page);
    await notes(page).toMatch(/^Showing captured pictures\. .*(lost|destroyed)/);
    await texel(page).toBe('0,0,1,1');
    await button(page, 'Start replay again').first().click();
    await texel(page).toBe('1,0,0.2,1');
    await button(page, 'Revert all').click();
    await notes(page).toBe('Replayed: identical to the capture');
    expect((await fileOf(api)).equals(stored)).toBe(true);
    if (api !== 'webgpu') return;
    await page
      .getByRole('link', { name: /^flat #2/ })
      .first()
      .click();
    await notes(page).toBe('Replayed: no captured picture to compare with');
    await texel(page).toBe('1,0,0,1');
  });
});

test('a capture of an API with no backend says so, and shows its own pictures', async () => {
  const page = await open('webgl2', 'draw=8');
  await page.route('**/document', async (route) => {
    const json = await (await route.fetch()).json();
    json.capture.api = 'vulkan';
    await route.fulfill({ json });
  });
  await page.reload();
  await button(page, 'Wire').click();
  await notes(page).toContain('Showing captured pictures. Replay has no backend for Vulkan');
  await texel(page).toBe('0,0,1,1');
});
