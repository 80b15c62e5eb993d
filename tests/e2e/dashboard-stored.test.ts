// Stored recordings in Chromium: the list, the plot, zooming, links, keys, and users' text.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { formatMs } from '../../dashboard/client/format';
import {
  eventually,
  findInScope,
  frameOnView,
  graph,
  openPage,
  parameter,
  pointOn,
  rowsOf,
  SMALL_DEMO,
} from './browser';
import { BUILD, startServer, until } from './harness';

const MARKUP = '<img src=x onerror=alert(1)>"&amp;';
const FRAMES = 40;

let server, demo, stream, twoWindows;
beforeAll(async () => {
  server = await startServer();
  const flags = ['--app', MARKUP, '--build', '</script><b>7', '--device', 'laptop'];
  demo = await server.record([...SMALL_DEMO, '--frames', FRAMES], { flags });
  twoWindows = await server.record([join(BUILD, 'bin/framescope-example-cpp'), 40], {
    flags: ['--app', 'two windows'],
  });
  stream = `recordings/${demo.id}/streams/${(await server.get(`recordings/${demo.id}`)).streams[0].id}`;
});

async function openDemo(query = '', options = {}) {
  const page = await openPage(`${server.url}/${stream}${query}`, options);
  await eventually(() => page.locator('.totals-note').count()).toBe(1);
  await page.getByRole('progressbar').waitFor({ state: 'detached' });
  return page;
}

const interval = (page, name) => parameter(page, name)?.split('_').map(Number);
const length = (page, name) => interval(page, name)?.reduce((from, to) => to - from);

test('an empty archive shows the command to copy, and then the recording that it makes', async () => {
  const empty = await startServer();
  const page = await openPage(empty.url, { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.getByLabel('Copy the command').first().click();
  await page.getByText('Command copied').waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(
    `framescope run --server ${empty.url} --`,
  );
  await empty.record([...SMALL_DEMO, '--frames', 2], { flags: ['--app', 'first'] });
  await page.getByRole('link', { name: 'first' }).waitFor();
});

test('the list is filtered and opened by keys alone, and markup in names stays text', async () => {
  const page = await openPage(server.url);
  await eventually(async () => (await rowsOf(page, 'Recordings')).map(([, app]) => app)).toEqual([
    'two windows',
    MARKUP,
  ]);
  await page.keyboard.press('/');
  await page.keyboard.type('LAPTOP');
  await eventually(async () => (await rowsOf(page, 'Recordings')).length).toBe(1);
  await page.keyboard.press('Enter');
  await eventually(() => frameOnView(page)).toBe(FRAMES);
  await page.getByText(`of frame ${FRAMES}`, { exact: true }).waitFor();
  await page.keyboard.press('i');
  const facts = page.getByRole('tabpanel');
  await eventually(() => facts.innerText()).toContain(MARKUP);
  expect(await facts.innerText()).toMatch(/<\/script><b>7[^]*--size 160x90[^]*llvmpipe[^]*status 0/i);
  expect(await page.title()).toContain(MARKUP);
  expect(await page.locator('img[src=x], b').count()).toBe(0);
  await page.goBack();
  await page.goBack();
  expect(await page.getByRole('searchbox').inputValue()).toBe('LAPTOP');
});

test('the scope zooms by wheel and keys and pans by dragging, and its link opens the same picture', async () => {
  const page = await openDemo('?frame=20&axis=order');
  await page.mouse.move(...(await pointOn(page, 'Scope', 0.6)));
  await page.mouse.wheel(0, -300);
  await eventually(() => length(page, 'zoom')).toBeCloseTo(0.5, 2);
  await page.keyboard.press('w');
  await eventually(() => length(page, 'zoom')).toBeCloseTo(1 / 3, 2);
  const [before] = interval(page, 'zoom');
  await page.mouse.down();
  await page.mouse.move(...(await pointOn(page, 'Scope', 0.4)), { steps: 3 });
  await page.mouse.up();
  await eventually(() => interval(page, 'zoom')[0]).toBeGreaterThan(before + 0.05);

  const thumb = (one) => one.getByLabel('Position in the frame').locator('div').boundingBox();
  const teammate = await openPage(page.url());
  const { x, width } = await thumb(page);
  await eventually(() => thumb(teammate)).toMatchObject({
    x: expect.closeTo(x, 0),
    width: expect.closeTo(width, 0),
  });

  await page.keyboard.press('f');
  await eventually(() => parameter(page, 'zoom')).toBeNull();
});

test('a click selects a pass, and a click on its group folds it', async () => {
  const page = await openDemo('?frame=20&axis=order');
  const pass = await findInScope(page, 0.4, /^\s*G-buffer/);
  await page.mouse.click(...pass.point);
  await page.keyboard.press('5');
  await page.getByRole('columnheader', { name: 'Draw in G-buffer' }).waitFor();
  const group = await findInScope(page, 0.4, /^\s*Scene.*debug group/);
  await page.mouse.click(...group.point);
  await eventually(() => parameter(page, 'fold')).toBe('Scene');
  await expect(findInScope(page, 0.4, /^\s*G-buffer/)).rejects.toThrow('nothing in the scope');
});

test('the tooltip and the table give the typical time that sizes the block', async () => {
  const page = await openDemo('?frame=5&axis=order');
  const { passes } = await server.get(`${stream}/frames/5?smooth=3`);
  const sized = formatMs(passes[1].gpu_ms.smoothed);
  const { text } = await findInScope(page, 0.4, /^\s*G-buffer/);
  expect(/GPU\s+(\S+ m?s)/.exec(text)[1]).toBe(sized);
  expect((await rowsOf(page, 'Passes'))[1][3]).toBe(sized);
});

test('a click in the plot opens that frame with its own times, and a drag gives statistics', async () => {
  const page = await openDemo();
  const point = await pointOn(page, 'Time plot', 0.75);
  await page.mouse.move(...point);
  const [, pointedAt] = /Frame (\d+)/.exec(await page.getByRole('tooltip').innerText());
  await page.mouse.click(...point);
  await page.getByText(`Frame ${pointedAt} at`).waitFor();
  expect(await page.getByRole('button', { name: 'This frame', pressed: true }).count()).toBe(1);

  await page.mouse.down();
  await page.mouse.move(...(await pointOn(page, 'Time plot', 0.95)), { steps: 3 });
  await page.mouse.up();
  const [from, to] = await until(() => interval(page, 'range'));
  const { frames, first_frame, last_frame } = await server.get(`${stream}/statistics?from=${from}&to=${to}`);
  expect(Math.abs(first_frame - pointedAt)).toBeLessThanOrEqual(1);
  await page.getByText(`${frames}, from ${first_frame} to ${last_frame}`).waitFor();
  await page.getByText(/nearest-rank/).waitFor();
});

test('zooming the plot asks the server for that range, and X opens its slowest frame', async () => {
  const page = await openDemo();
  await page.keyboard.press('x');
  const { slowest_frame } = await server.get(`${stream}/statistics`);
  await eventually(() => frameOnView(page)).toBe(slowest_frame);
  await page.mouse.move(...(await pointOn(page, 'Time plot', 0.5)));
  await Promise.all([page.waitForRequest(/plot\?from=/), page.keyboard.press('w')]);
  expect([parameter(page, 'zoom'), length(page, 'plot') > 0]).toEqual([null, true]);
});

test('the palette runs an action by name and shows its key, and ? lists the keys', async () => {
  const page = await openDemo();
  await page.keyboard.press('Control+k');
  await page.keyboard.type('show targets');
  expect(await page.getByRole('option').allInnerTexts()).toEqual([expect.stringMatching(/Show Targets\s+6/)]);
  await page.keyboard.press('Enter');
  await eventually(async () => (await rowsOf(page, 'Targets'))[0]?.join(' ')).toMatch(
    /Shadow map.*\d+×\d+.*iB/,
  );
  await page.keyboard.press('?');
  await page.getByRole('dialog', { name: 'Keys' }).getByText('Previous frame').waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.keyboard.press('t');
  await eventually(() =>
    graph(page, 'Time plot').evaluate((canvas) => canvas.getContext('2d').getImageData(0, 0, 1, 1).data[0]),
  ).toBe(255);
});

test('the chosen stream is remembered', async () => {
  const link = `${server.url}/recordings/${twoWindows.id}`;
  const page = await openPage(link);
  const chosen = () => page.getByLabel('Stream').locator('option:checked').innerText();
  await eventually(chosen).toContain('Game');
  await page.keyboard.press('n');
  await eventually(chosen).toContain('Map');
  await page.goto(link);
  await eventually(chosen).toContain('Map');
});

test('a link to a frame or recording that is not there says so', async () => {
  const page = await openPage(`${server.url}/${stream}?frame=9999`);
  await page.getByText('This frame cannot be shown').waitFor();
  await page.keyboard.press('End');
  await eventually(() => frameOnView(page)).toBe(FRAMES);
  await page.goto(`${server.url}/recordings/0123456789abcdef`);
  await page.getByText('This recording could not be opened').waitFor();
});

test('on a phone nothing spills sideways, and a pinch zooms', async () => {
  const page = await openDemo('?axis=order', {
    viewport: { width: 360, height: 740 },
    hasTouch: true,
    isMobile: true,
  });
  const spill = () =>
    [document.documentElement, document.querySelector('main')].map((one) => one.scrollWidth);
  expect(await page.evaluate(spill)).toEqual([360, 360]);
  const [x, y] = await pointOn(page, 'Scope', 0.6, 0.3);
  const touch = await page.context().newCDPSession(page);
  const fingers = (type, apart) =>
    touch.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: apart
        ? [
            { x: x - apart, y, id: 0 },
            { x: x + apart, y, id: 1 },
          ]
        : [],
    });
  await fingers('touchStart', 20);
  for (const apart of [40, 60, 80]) await fingers('touchMove', apart);
  await fingers('touchEnd');
  await eventually(() => length(page, 'zoom')).toBeLessThan(0.5);
});

test('an idle dashboard paints nothing and asks for nothing', async () => {
  const page = await openDemo();
  await page.evaluate(() => {
    const request = window.requestAnimationFrame;
    window.activity = 0;
    window.requestAnimationFrame = (paint) => (window.activity++, request(paint));
    new PerformanceObserver(() => window.activity++).observe({ type: 'resource' });
  });
  const busyForTwoSeconds = () =>
    page.evaluate(async () => {
      window.activity = document.getAnimations().length;
      await new Promise((done) => setTimeout(done, 2000));
      return window.activity;
    });
  await eventually(busyForTwoSeconds).toBe(0);
});
