// The comparison of two builds and the trends, in Chromium, on a real server.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { eventually, graph, openPage, painted, parameter, pointOn, rowsOf } from './browser';
import { BUILD, DEMO, run, startServer } from './harness';

const APP = '<b>game</b> & "co"';
const BLOOM = '<img>bloom &amp;';
/** Bloom doubles in the seventh, which also renames the last pass. */
const BUILDS = Array.from({ length: 12 }, (_, index) => `v${index + 1}`);

let server;
let seed = 0;

async function script(app, build, passes, env = {}) {
  const { status, stderr } = await run(
    join(BUILD, 'tests/bin/scripted_program'),
    ['--seed', ++seed, '--frames', 60, '--noise', 0.002, '--jitter', 0.02, ...passes],
    { env: { FRAMESCOPE_SERVER: server.url, FRAMESCOPE_APP: app, FRAMESCOPE_BUILD: build, ...env } },
  );
  expect(status, stderr).toBe(0);
}

beforeAll(async () => {
  server = await startServer();
  for (const [index, build] of BUILDS.entries()) {
    const [bloom, last] = index < 6 ? ['1,draws=2', 'tonemap'] : ['2,draws=8', 'grade'];
    const passes = ['shadows=2', 'scene=5,draws=9', `${BLOOM}=${bloom}`, `${last}=0.5`];
    const env = {
      FRAMESCOPE_BRANCH: 'main',
      FRAMESCOPE_COMMIT: `c0ffee${index}`,
      FRAMESCOPE_COMMIT_DEPTH: index + 1,
    };
    await Promise.all([1, 2, 3].map(() => script(APP, build, passes, env)));
  }
});

const open = (path, parameters, options) =>
  openPage(`${server.url}${path}?${new URLSearchParams(parameters)}`, options);
const verdict = (page) => page.getByRole('region', { name: 'Verdict' }).locator('header').innerText();
const selection = (page) => page.getByRole('complementary', { name: 'Selection' });
const selected = (page) => selection(page).getByRole('heading').first().innerText();
const names = async (page) => (await rowsOf(page, 'Passes')).map(([name]) => name);
const STEP = { base: 'build:v6', head: 'build:v7', app: APP };

test('a team goes from the archive to the guilty pass to the draw that differs', async () => {
  const demo = [DEMO, '--size', '160x90', '--draws', 4, '--fps', 0];
  const variants = { before: demo, after: [...demo, '--marble', '--heavy', 'g-buffer=12'] };
  for (let round = 0; round < 3; round++) {
    for (const [build, command] of Object.entries(variants)) {
      const capture = round === 0 ? ['--capture-frame', 3] : [];
      await server.record(command, {
        flags: ['--app', 'demo', '--build', build, '--frames', 40, ...capture],
      });
    }
  }

  const page = await openPage(`${server.url}/?app=demo`);
  for (const build of Object.keys(variants))
    await page
      .getByRole('checkbox', { name: `build ${build},` })
      .first()
      .check();
  await page.getByRole('link', { name: 'Compare builds' }).click();

  await eventually(() => verdict(page)).toMatch(/Regression\s+G-buffer/);
  expect(await page.getByRole('list', { name: 'Findings' }).innerText()).toMatch(
    /shader edited: Tiled surface/i,
  );
  expect(await page.getByRole('list', { name: 'Warnings' }).innerText()).toMatch(/software/i);
  expect((await names(page))[0]).toBe('G-buffer');
  expect(await selected(page)).toBe('G-buffer');

  await selection(page).getByRole('link', { name: 'In the head' }).click();
  await eventually(() => page.locator('.table-row[aria-selected=true]').allInnerTexts()).toEqual([
    expect.stringContaining('G-buffer'),
  ]);
  await page.goBack();

  await selection(page).getByRole('link', { name: 'Compare captures' }).click();
  await page.getByRole('button', { name: 'First differing draw' }).click();
  await eventually(() => page.locator('.diff-row[aria-selected=true]').innerText()).toContain('Floor');
});

test('the page names the guilty pass and why, as text, and the scopes and table select together', async () => {
  const page = await open('/compare', STEP);
  await eventually(() => selected(page)).toBe(BLOOM);
  expect(await page.getByRole('list', { name: 'Findings' }).innerText()).toMatch(
    /\+(99|10[01])%[^]*Draws 2 → 8/,
  );
  expect(await page.getByLabel('App').inputValue()).toBe(APP);
  expect(await page.locator('main img, main b').count()).toBe(0);

  // The head is 9.5 ms long, and its scene runs from 2 to 7.
  const scene = await pointOn(page, 'Scopes', 0.55, 0.77);
  await painted(page);
  await page.mouse.move(...scene);
  await eventually(() => page.getByRole('tooltip').innerText()).toMatch(/^scene[^]*No change/);
  await page.mouse.click(...scene);
  await eventually(() => page.locator('.table-row[aria-selected=true]').innerText()).toMatch(/^\s*scene/);
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.press('z');
  await eventually(() => parameter(page, 'zoom')).toMatch(/^0_[23]\./);
  await page.reload();
  await eventually(() => selected(page)).toBe('shadows');
});

test('a rename joins two passes, and an acceptance clears the gate until it is withdrawn', async () => {
  const page = await open('/compare', { ...STEP, pass: 'grade' });
  await page.getByRole('button', { name: 'Declare the rename' }).click();
  await page.getByRole('row', { name: /^grade .* was tonemap/ }).waitFor();
  expect(await names(page)).toHaveLength(4);

  await page.getByRole('row', { name: 'bloom' }).click();
  await page.getByRole('button', { name: 'Accept the regression' }).click();
  await page.getByLabel('Reason').fill('<i>Prettier</i>');
  await page.keyboard.press('Enter');
  await selection(page).getByText('<i>Prettier</i>').first().waitFor();
  expect(await verdict(page)).not.toMatch(/^\W*Regression/);
  await page.getByRole('button', { name: 'Withdraw', exact: true }).click();
  await eventually(() => verdict(page)).toMatch(/^\W*Regression/);

  await page.getByRole('row', { name: 'grade' }).click();
  await page.getByRole('button', { name: 'Withdraw the rename' }).click();
  await eventually(() => names(page)).toContain('tonemap removed');
});

test('a head with no recordings has not removed the passes of the base', async () => {
  await script('typo', 'old', ['scene=5']);
  const page = await open('/compare', { app: 'typo', base: 'build:old', head: 'build:nwe' });
  await eventually(() => names(page)).toEqual(['scene']);
});

test('sides are chosen by keyboard, and one run a side says what more is needed, at a phone’s width', async () => {
  await script('lone', 'old', ['scene=5']);
  await script('lone', 'new', ['scene=5.5']);
  const page = await open('/compare', { app: 'lone' }, { viewport: { width: 380, height: 700 } });
  await page.getByRole('link', { name: 'build:old → build:new' }).waitFor();
  for (const [key, build] of Object.entries({ b: 'old', n: 'new' })) {
    await page.keyboard.press(key);
    await page.keyboard.type(build);
    await page.getByRole('option', { name: `Build ${build}`, selected: true }).waitFor();
    await page.keyboard.press('Enter');
  }
  await eventually(() => verdict(page)).toContain('Inconclusive');
  await eventually(() => page.getByRole('group', { name: 'What is needed' }).innerText()).toMatch(
    /--app lone --build new .*--frames 60 --repeat 2 -- /,
  );
  expect(await page.locator('main').evaluate((main) => main.scrollWidth)).toBeLessThanOrEqual(380);

  await page.getByRole('button', { name: 'Options' }).click();
  await page.getByLabel('Threshold', { exact: true }).fill('2,5 %');
  await page.keyboard.press('Enter');
  await eventually(() => parameter(page, 'threshold')).toBe('0.025');
  await page.getByRole('button', { name: 'Take captures' }).click();
  await eventually(() => page.getByRole('dialog').innerText()).toMatch(/--build old .*--capture-frame/);
});

test("a click or Enter on a trend's step opens that comparison", async () => {
  const page = await open('/trends', { app: APP });
  await page.getByLabel('Pass', { exact: true }).selectOption({ label: BLOOM });
  await eventually(() => page.getByRole('list', { name: 'Steps and breaks' }).innerText()).toMatch(
    /^v7\s+▲\s*\+(99|10[01])%[^]*Compare with v6$/,
  );
  expect(await page.locator('main img, main b').count()).toBe(0);

  // The seventh of twelve builds, between the margins.
  const { width } = await graph(page, 'Trend').boundingBox();
  await painted(page);
  await page.mouse.click(...(await pointOn(page, 'Trend', (68 + ((width - 80) * 6.5) / 12) / width)));
  await eventually(() => selected(page)).toBe(BLOOM);
  expect([parameter(page, 'base'), parameter(page, 'head')]).toEqual(['build:v6', 'build:v7']);

  await page.goBack();
  await graph(page, 'Trend').waitFor();
  await page.keyboard.press('Shift+ArrowLeft');
  await eventually(() => parameter(page, 'build')).toBe('v7');
  await page.keyboard.press('ArrowRight');
  await eventually(() => parameter(page, 'build')).toBe('v8');
  await page.keyboard.press('Enter');
  await eventually(() => verdict(page)).toContain('No change');
  expect(parameter(page, 'base')).toBe('build:v7');
});
