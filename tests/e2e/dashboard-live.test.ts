// The live scope in Chromium, against the real server and the demo.
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  eventually,
  findInScope,
  frameOnView,
  framesAdvance,
  graph,
  openPage,
  painted,
  parameter,
  pointOn,
  rowsOf,
  startRecording,
} from './browser';
import { startServer, until } from './harness';

const total = (page, name) => page.locator(`.totals dt:text-is("${name}") + dd`).innerText();

describe('a live demo', () => {
  let server, demo;
  beforeAll(async () => {
    server = await startServer();
    demo = await startRecording(server, 'demo');
    return () => demo.stop();
  });

  /** Returns once the server has stored several frames more than it had. */
  async function demoMovesOn() {
    const newest = async () => (await server.get(`recordings/${demo.id}`)).streams[0].last_frame;
    const from = await newest();
    await until(async () => (await newest()) > from + 12, 'more frames');
  }

  test('is opened from the list, and its frames, totals and metrics follow it', async () => {
    const page = await openPage(server.url);
    await page
      .getByRole('row', { name: /demo .* Live/ })
      .getByRole('link')
      .click();
    await framesAdvance(page);
    // The demo's own account of a frame: 13 passes, 3 clears, and 16 draws more than --draws.
    expect(await Promise.all(['Passes', 'Draws', 'Clears'].map((name) => total(page, name)))).toEqual([
      '13',
      '32',
      '3',
    ]);
    await eventually(() => total(page, 'GPU typical')).toMatch(/\d ms/);
    expect((await rowsOf(page, 'Passes')).slice(0, 3).map((row) => row[1])).toEqual([
      'Shadow map',
      'G-buffer',
      'Lighting',
    ]);

    const picture = await graph(page, 'Scope').evaluate((canvas) => canvas.toDataURL());
    await eventually(() =>
      graph(page, 'Scope').evaluate((canvas, old) => canvas.toDataURL() === old, picture),
    ).toBe(false);

    const draws = page.locator('[data-metric="frame/draws"]');
    await eventually(() => draws.locator('dd').innerText()).toBe('32');
    await draws.hover();
    await eventually(() => page.getByRole('tooltip').innerText()).toMatch(/Last 10 s/);
  });

  test('pauses under the pointer, which tells the pass and the draw', async () => {
    const page = await openPage(`${demo.link}?axis=order`);
    await framesAdvance(page);
    const { text } = await findInScope(page, 0.4, /^\s*G-buffer/);
    expect(text).toMatch(/Typical, 3 s\s+This frame/);
    expect(text).toMatch(/Size\s+160×90/);
    expect(text).toMatch(/Program\s+\S+[^]*estimate/);
    await page.getByText('Paused while you point').waitFor();
    await demoMovesOn();
    const paused = await frameOnView(page);
    await demoMovesOn();
    expect(await frameOnView(page)).toBe(paused);
    await page.mouse.move(0, 0);
    await framesAdvance(page);
  });

  test('is held by Space and stepped by the arrows, and Back goes live again', async () => {
    const page = await openPage(demo.link);
    await framesAdvance(page);
    await page.keyboard.press('Space');
    const held = Number(await until(() => parameter(page, 'frame')));
    await demoMovesOn();
    await page.getByText(`Frame ${held} at`).waitFor();
    await page.keyboard.press('ArrowRight');
    await page.getByText(`Frame ${held + 1} at`).waitFor();
    await page.goBack();
    await page.getByText(`Frame ${held} at`).waitFor();
    await page.goBack();
    await framesAdvance(page);
  });

  test('pops out into a window of its own, with the same choices', async () => {
    const page = await openPage(`${demo.link}?axis=cpu`);
    const [popup] = await Promise.all([
      page.waitForEvent('popup'),
      page.getByLabel('Pop out the scope').click(),
    ]);
    await page.close();
    await framesAdvance(popup);
    expect(await popup.getByRole('button', { name: 'CPU', pressed: true }).count()).toBe(1);
    expect(await popup.getByRole('region', { name: 'Metrics' }).count()).toBe(0);
  });

  test('grows its time plot', async () => {
    const page = await openPage(demo.link);
    const newestPlotted = async () => {
      await page.mouse.move(...(await pointOn(page, 'Time plot', 0.97)));
      await painted(page);
      return Number(/Frame (\d+)/.exec(await page.getByRole('tooltip').allInnerTexts())?.[1]);
    };
    const first = await until(newestPlotted);
    await eventually(newestPlotted).toBeGreaterThan(first + 15);
  });

  test('says that the server is gone, carries on when it is back, and shows the end', async () => {
    const page = await openPage(demo.link);
    await framesAdvance(page);
    const place = await graph(page, 'Scope').boundingBox();
    await server.stop('SIGKILL');
    await page.getByRole('alert').getByText('Connection lost').waitFor();
    expect(await page.locator('.badge').innerText()).toBe('Offline');
    expect(await graph(page, 'Scope').boundingBox()).toEqual(place);
    server = await startServer(server);
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await framesAdvance(page);

    await demo.stop();
    await page.getByText('Ended', { exact: true }).waitFor();
    const [{ last_frame }] = (await server.get(`recordings/${demo.id}`)).streams;
    await eventually(() => frameOnView(page)).toBe(last_frame);
  });
});

async function openWithTiming(timing) {
  const demo = await startRecording(await startServer(), timing, { env: { FRAMESCOPE_GPU_TIMING: timing } });
  onTestFinished(() => demo.stop());
  return openPage(demo.link);
}

test('Re-time counts down the passes left, and marks their times as stale meanwhile', async () => {
  const page = await openWithTiming('differenced');
  const button = page.getByRole('button', { name: 'Re-time' });
  const left = page.getByText(/\d+ pass(es)? left/);
  await button.waitFor();
  await left.waitFor({ state: 'detached' });
  // The last pass stays stale the longest. A busy browser can still skip those frames, so it asks again.
  await page.getByRole('grid', { name: 'Passes' }).press('End');
  await until(async () => {
    await button.click();
    await page.getByTitle('Stale').first().waitFor({ timeout: 3000 });
    return left.isVisible();
  }, 'stale times and passes left');
  await left.waitFor({ state: 'detached' });
});

test('with timing off, it says why GPU time is unavailable and shows CPU time', async () => {
  const page = await openWithTiming('off');
  await eventually(() => page.locator('.scope-notice').innerText()).toMatch(/GPU time unavailable.*off/is);
  expect(await page.getByRole('button', { name: 'CPU', pressed: true }).count()).toBe(1);
  expect(await total(page, 'GPU typical')).toBe('–');
  expect(await total(page, 'CPU typical')).toMatch(/\d m?s/);
  expect(await page.getByRole('button', { name: 'Re-time' }).count()).toBe(0);
});
