// Two captures compared, through the routes and in Chromium: builds of the demo, and glmark2's desktop.
import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, graph, openPage, parameter, pointOn, recordCapture } from './browser';
import { DEMO, startDisplay, startServer } from './harness';

const MARKUP = '<img src=x onerror=alert(1)>';

let server, plain, marble;
const demo = (flags, options = [], size = '160x90') =>
  recordCapture(server, { command: [DEMO, '--size', size, '--draws', 8, '--fps', 0, ...options], flags });
beforeAll(async () => {
  server = await startServer();
  plain = await demo(['--build', 'plain']);
  marble = await demo(['--build', MARKUP], ['--marble']);
});

const diffOf = (base, head) => server.get(`captures/${base.id}/diff/${head.id}`);
const drawsOf = (diff) => diff.passes.flatMap(({ draws }) => draws);

describe('the routes', () => {
  test('only the edited draw is a cause, and a second run of one build has no difference', async () => {
    const diff = await diffOf(plain, marble);
    expect(drawsOf(diff).filter(({ own }) => own)).toMatchObject([
      { head: marble.drawNamed(/^Floor/), differs: ['picture', 'uniforms', 'shaders'], origin: 'here' },
    ]);
    expect(drawsOf(diff).at(-1).origin).toBe('inherited');

    const again = await diffOf(plain, await demo(['--build', 'plain']));
    expect(again).toMatchObject({ first: null, warnings: [] });
    expect(drawsOf(again).flatMap(({ differs, unknown }) => [...differs, ...unknown])).toEqual([]);
  });

  test('with no labels, a larger blur edits the blur shaders, and more windows add passes', async () => {
    const env = await startDisplay();
    const desktop = (radius, windows) =>
      recordCapture(server, {
        command: [
          'glmark2-es2',
          '-s',
          '160x120',
          '-b',
          `desktop:effect=blur:blur-radius=${radius}:windows=${windows}`,
        ],
        env,
      });
    const base = await desktop(3, 2);
    const blurrier = await diffOf(base, await desktop(7, 2));
    expect(blurrier.counts.draws).toMatchObject({ added: 0, removed: 0, moved: 0 });
    // Each window is blurred across, and then down.
    expect(drawsOf(blurrier).filter(({ differs }) => differs.includes('shaders'))).toHaveLength(4);

    const busier = await diffOf(base, await desktop(3, 3));
    expect(busier.counts.passes).toMatchObject({ added: 2, removed: 0, moved: 0 });
    expect(drawsOf(busier).filter(({ differs }) => differs.includes('shaders'))).toEqual([]);
  });
});

describe('the page', () => {
  const open = (head, query = '', options = {}) =>
    openPage(`${server.url}/diff/${plain.id}/${head.id}?${query}`, options);
  const words = (locator) =>
    eventually(async () => (await locator.allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim());
  const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
  const chosenRow = (page) => page.locator('.diff-row[aria-selected=true]');
  /** Whether the floor is the marble's green, left of the picture's middle and right of it. */
  const greenFloor = (page) =>
    graph(page, 'Picture').evaluate((canvas) =>
      [-0.5, 0.5].map((across) => {
        const side = Math.min((canvas.width * 9) / 16, canvas.height);
        const place = [canvas.width / 2 + across * side, canvas.height / 2 + 0.42 * side];
        const [, green, blue] = canvas.getContext('2d').getImageData(...place, 1, 1).data;
        return green > blue;
      }),
    );

  test('one click goes from a pass to the first differing draw, with its pictures, uniforms and shader lines', async () => {
    const page = await open(marble, 'pass=G-buffer', { reducedMotion: 'reduce' });
    await words(chosenRow(page)).toMatch(/G-buffer 1 changed/);
    await words(page.locator('.diff-side').last()).toContain(MARKUP);
    await press(page, 'First differing draw');
    await words(chosenRow(page)).toMatch(/Floor #8 first picture · uniforms · shaders/);
    await words(page.locator('.cm-merge-b .cm-changedLine')).toMatch(/float veins/);
    await words(page.locator('.cm-merge-a .cm-changedLine')).toMatch(/^#define PATTERN/);
    await page.getByRole('tab', { name: 'Uniforms' }).click();
    await words(page.locator('.diff-table [data-changed]')).toMatch(/^● ?colour 0.3 0.31 0.39 0.3 0.42/);

    await eventually(() => greenFloor(page)).toEqual([false, true]);
    await page.getByRole('slider', { name: 'Wipe between base and head' }).press('End');
    await eventually(() => greenFloor(page)).toEqual([false, false]);
    await eventually(() => parameter(page, 'wipe')).toBe('1');

    await press(page, 'Flicker');
    await page.getByRole('button', { name: 'Play' }).waitFor();
    await eventually(() => greenFloor(page)).toEqual([true, true]);
    await press(page, 'Play');
    await eventually(() => greenFloor(page)).toEqual([false, false]);

    await press(page, 'Difference');
    await words(page.locator('.picture-notes')).toMatch(/^[\d,]+ texels differ \(\d+%\) ?by up to 0\.\d+/);
    await press(page, 'Depth');
    await words(page.locator('.picture-notes')).toBe('No texel differs');
    await press(page, 'Albedo');
    await words(page.locator('.picture-notes')).toMatch(/texels differ/);
    await page.mouse.click(...(await pointOn(page, 'Picture', 0.5, 0.93)));
    await eventually(() => parameter(page, 'texel')).not.toBeNull();
    const [x, y] = parameter(page, 'texel').split('_');
    const storedGreen = async ({ id }) => {
      const { passes } = await server.get(`captures/${id}/passes/1/outputs/0/history?x=${x}&y=${y}`);
      return Math.round(passes[0].after[1] * 255);
    };
    const greens = ` ${await storedGreen(plain)}→${await storedGreen(marble)} B `;
    await page.reload();
    await words(page.getByLabel('Texel values')).toContain(greens);

    await press(page, 'Swap the base and the head');
    await words(page.locator('.diff-table [data-changed]')).toMatch(/colour 0.42 .* 0.3 0.31 0.39 0.3/);
    await page.getByTitle('Open it in the base’s capture').click();
    await eventually(() => page.url()).toContain(`/captures/${marble.id}?draw=${marble.drawNamed(/^Floor/)}`);
  });

  test('keys go through the differences, and an added draw and another size are shown for what they are', async () => {
    const page = await open(await demo([], ['--fault', 'nan']), 'only=own');
    await words(page.locator('.diff-row')).toMatch(/^● G-buffer 1 added \+ Fault: nan #7 first added$/);
    await page.keyboard.press('j');
    await words(page.locator('.diff-heading')).toMatch(/Fault: nan.*Only the head has it/);
    await press(page, 'Only differences');
    await page.keyboard.press('j');
    await words(page.locator('.diff-heading')).toMatch(/Columns.*inherits/);
    await page.keyboard.press('Shift+K');
    await words(chosenRow(page)).toMatch(/Fault: nan/);

    await page.goto(`${server.url}/diff/${plain.id}/${(await demo([], [], '80x45')).id}?pass=Nothing`);
    await words(page.locator('.diff-warnings')).toMatch(/Neither capture has the pass “Nothing”/);
    await words(page.locator('.picture-notes')).toMatch(/Base is 160×90 and head 80×45/);
  });
});

// Last, since the server then wants a token.
test('a token that is limited to an app cannot have another app’s capture on either side', async () => {
  const other = await demo(['--app', 'secret']);
  const made = await fetch(`${server.url}/api/v1/tokens`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ name: 'limited', roles: ['read'], apps: ['framescope-demo'] }),
  });
  const headers = { Authorization: `Bearer ${(await made.json()).secret}` };
  const ask = (base, head, rest = '') =>
    fetch(`${server.url}/api/v1/captures/${base}/diff/${head}${rest}`, { headers });
  await server.stop();
  server = await startServer({ data: server.data, port: server.port, flags: ['--require-tokens'] });
  for (const rest of ['', '/draws?base=1&head=1']) {
    expect((await ask(plain.id, marble.id, rest)).status).toBe(200);
    expect((await ask(plain.id, other.id, rest)).status).toBe(404);
    expect((await ask(other.id, plain.id, rest)).status).toBe(404);
  }
  expect(await (await ask(plain.id, 'latest')).text()).not.toContain(other.id);
  expect((await ask(plain.id, marble.id, '/draws')).status).toBe(400);
  expect((await ask(plain.id, marble.id, '/draws?head=9999')).status).toBe(404);
});
