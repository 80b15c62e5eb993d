// Taking a capture and stepping through it in Chromium, against the real server and the demo.
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  eventually,
  framesAdvance,
  graph,
  openPage,
  painted,
  parameter,
  recordCapture,
  rowsOf,
  SMALL_DEMO,
  startRecording,
} from './browser';
import { DEMO, startServer, until } from './harness';

/** From the timeline's top, the row of ticks and the first lane. */
const [TICKS_Y, FIRST_LANE_Y] = [37, 55];

const chosenCard = (page) => page.locator('.draw-card[aria-current] strong').innerText();
const figure = (page, name) => page.locator('.frame-figure', { has: page.getByText(name, { exact: true }) });
const captureOnView = (page) =>
  until(() => /^\/captures\/(\w+)$/.exec(new URL(page.url()).pathname)?.[1], 'a capture');

async function openCapture(url, options = {}) {
  const page = await openPage(url, { reducedMotion: 'reduce', ...options });
  await page.locator('.draw-card').first().waitFor();
  return page;
}

async function pressAndRead(page, ...keys) {
  const names = [];
  for (const key of keys) {
    await page.keyboard.press(key);
    await painted(page);
    names.push(await chosenCard(page));
  }
  return names;
}

/** The pixels of a part of a graph's canvas, as text. */
const pixels = (page, name, ...box) =>
  graph(page, name).evaluate(
    (canvas, box) =>
      canvas
        .getContext('2d')
        .getImageData(...box)
        .data.join(),
    box,
  );

describe('a live demo', () => {
  let server, demo;
  beforeAll(async () => {
    server = await startServer();
    demo = await startRecording(server, 'demo', {
      command: [DEMO, '--size', '160x90', '--draws', '16', '--fps', '5'],
    });
    return () => demo.stop();
  });

  test('is captured by the button and again by the key, and its page then leads to both captures', async () => {
    const page = await openPage(demo.link);
    await page.getByRole('button', { name: 'Capture', exact: true }).click();
    const first = await captureOnView(page);
    // The demo's own account of a frame: 13 passes, 3 clears, and 16 draws more than --draws.
    expect(
      await Promise.all(
        ['Passes', 'Draws', 'Clears'].map((name) => figure(page, name).locator('strong').innerText()),
      ),
    ).toEqual(['13', '32', '3']);

    await page.getByRole('button', { name: 'Capture again' }).waitFor();
    await page.keyboard.press('k');
    await page.getByText('Capture 2 of 2').waitFor();
    await page.keyboard.press('Home');
    await page.keyboard.press(',');
    await page.getByText('Capture 1 of 2').waitFor();
    expect([await captureOnView(page), parameter(page, 'draw')]).toEqual([first, '0']);

    const { frame } = await server.get(`captures/${first}`);
    const { begin_at_ms } = await until(() => server.get(`recordings/${demo.id}/streams/1/frames/${frame}`));
    await page.goto(
      `${demo.link}/streams/1?frame=${frame}&tab=captures&plot=${begin_at_ms - 5000}_${begin_at_ms + 5000}`,
    );
    await eventually(async () => (await rowsOf(page, 'Captures')).at(1)?.[0]).toBe(`Frame ${frame}`);
    expect(await page.getByRole('link', { name: /Captured frame/ }).getAttribute('href')).toBe(
      `/captures/${first}`,
    );
    const box = await graph(page, 'Time plot').boundingBox();
    let x = box.x + box.width / 2;
    await until(async () => {
      await page.mouse.move((x += 6), box.y + 20);
      await painted(page);
      return (await page.getByRole('tooltip').allInnerTexts()).join().includes(`Capture of frame ${frame}`);
    }, "the capture's flag");
    await page.mouse.click(x, box.y + 20);
    expect(await captureOnView(page)).toBe(first);
  });

  test('waits for a slow frame until cancelled, remembers its limits, and says why a wait ran out', async () => {
    const page = await openPage(demo.link);
    const card = page.getByLabel('Capture progress');
    const waitForSlow = async () => {
      await page.getByRole('button', { name: 'Capture options' }).click();
      await page.getByLabel('Slow is over').fill('500000');
    };
    await waitForSlow();
    await page.getByRole('button', { name: '512 MiB' }).click();
    await page.getByRole('button', { name: '5 s' }).click();
    const asked = page.waitForRequest((request) => request.method() === 'POST');
    await page.getByRole('dialog').getByRole('button', { name: 'Capture' }).click();
    expect(Object.fromEntries(new URL((await asked).url()).searchParams)).toEqual({
      when: 'slow',
      stream: '1',
      over: '500000',
      within: '30000',
      time: '5000',
      budget: '536870912',
    });
    await eventually(() => card.innerText()).toMatch(/Waiting for a slow frame\s+\d+ s left/);
    await card.getByRole('button', { name: 'Cancel' }).click();
    await page.getByText('Capture cancelled').waitFor();

    await page.reload();
    await waitForSlow();
    expect(await page.getByRole('dialog').getByRole('button', { pressed: true }).allInnerTexts()).toEqual([
      '30 s',
      '512 MiB',
      '5 s',
    ]);
    // The shortest wait on offer would add ten seconds to the test.
    await page.route(/within=/, (route) =>
      route.continue({
        url: route
          .request()
          .url()
          .replace(/within=\d+/, 'within=200'),
      }),
    );
    await page.getByRole('dialog').getByRole('button', { name: 'Capture' }).click();
    await card.getByRole('button', { name: 'Try again' }).waitFor();
    const [{ state, reason }] = await server.get(`captures?recording=${demo.id}`);
    expect(state).toBe('expired');
    expect((await card.innerText()).toLowerCase()).toContain(reason.toLowerCase());
  });

  test('opens a target in the inspector from its lane or its row, and has a link for it', async () => {
    const page = await openPage(`${demo.link}/streams/1?tab=targets`);
    await framesAdvance(page, 1);
    await page.getByRole('gridcell', { name: 'Albedo', exact: true }).click();
    await eventually(() => page.locator('.live-target').innerText()).toContain('Albedo');
    expect(parameter(page, 'inspect')).not.toBeNull();
    await graph(page, 'Scope').click({ position: { x: 40, y: 69 } });
    await eventually(() => page.locator('.live-target').innerText()).toContain('Shadow map');
    await page.keyboard.press('Escape');
    await eventually(() => parameter(page, 'inspect')).toBeNull();
  });
});

test('a capture that is asked for outlasts a restart of the server', async () => {
  const server = await startServer();
  const demo = await startRecording(server, 'idle', { command: [...SMALL_DEMO, '--on-demand'] });
  onTestFinished(() => demo.stop());
  const page = await openPage(demo.link);
  await framesAdvance(page, 5);
  await page.getByRole('button', { name: 'Capture options' }).click();
  await page.getByLabel('The next with more work than usual').check();
  await page.getByRole('group', { name: 'Wait' }).getByRole('button', { name: '10 min' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Capture' }).click();
  const card = page.getByLabel('Capture progress');
  await eventually(() => card.innerText()).toMatch(/\d+ s left/);

  await server.stop();
  await eventually(() => card.innerText()).toContain('The server does not answer');
  demo.signal('SIGUSR1');
  await startServer(server);
  await captureOnView(page);
  expect(await figure(page, 'Passes').locator('strong').innerText()).toBe('13');
});

describe('a stored capture', () => {
  let server, capture;
  beforeAll(async () => {
    server = await startServer();
    capture = await recordCapture(server, { command: [...SMALL_DEMO, '--fault', 'nan'], frame: 12 });
  });

  test('steps by draw and by pass, and Back undoes a whole run of steps', async () => {
    const page = await openCapture(capture.link);
    const [names, { passes }] = [capture.document.reading.draw_names, capture.document.capture.frame];
    const [shadows, gBuffer] = [passes[0].draw_count, passes[0].draw_count + passes[1].draw_count];
    expect(
      await pressAndRead(
        page,
        'Home',
        'ArrowRight',
        'Shift+ArrowRight',
        'Shift+ArrowRight',
        'ArrowLeft',
        'End',
      ),
    ).toEqual([0, 1, shadows - 1, gBuffer - 1, gBuffer - 2, -1].map((draw) => names.at(draw)));
    await eventually(() => parameter(page, 'draw')).toBe(String(names.length - 1));
    await page.goBack();
    await page
      .getByRole('region', { name: 'The frame' })
      .getByRole('link', { name: 'G-buffer', exact: true })
      .click();
    expect(await page.getByLabel('Step number').inputValue()).toBe(String(gBuffer));
    await page.goBack();
    await page.getByRole('region', { name: 'The frame' }).waitFor();
  });

  test("is scrubbed along the timeline, where a lane's picture follows the playhead and a tick lights its card", async () => {
    const page = await openCapture(`${capture.link}?draw=0`);
    const box = await graph(page, 'Timeline').boundingBox();
    const shadowMap = () => pixels(page, 'Timeline', 14, FIRST_LANE_Y - 5, 16, 10);
    const shades = async () => new Set((await shadowMap()).split(',')).size;
    const entries = await page.evaluate(() => history.length);
    const cleared = await shades();
    await page.mouse.move(box.x + 260, box.y + TICKS_Y);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width - 2, box.y + TICKS_Y, { steps: 8 });
    await page.mouse.up();
    await eventually(() => parameter(page, 'draw')).toBe(
      String(capture.document.reading.draw_names.length - 1),
    );
    await eventually(shades).toBeGreaterThan(cleared + 4);
    expect(await page.evaluate(() => history.length)).toBe(entries + 1);

    await page.keyboard.press('Home');
    await page.mouse.move(box.x + 262, box.y + TICKS_Y);
    const lit = await page.locator('.draw-card.lit strong').innerText();
    expect(await page.getByRole('tooltip').innerText()).toContain(lit);
    await page.getByRole('tooltip').locator('canvas').waitFor();

    const ticks = () => pixels(page, 'Timeline', 220, TICKS_Y, 200, 1);
    await page.mouse.move(0, 0);
    await painted(page);
    const unlit = await ticks();
    await page.locator('.draw-card').nth(2).hover();
    await eventually(ticks).not.toBe(unlit);

    await page.keyboard.press('2');
    await page.getByText('Typical times of the frames just before').waitFor();
    await page.getByRole('separator', { name: 'Height of the timeline' }).press('ArrowDown');
    await page.reload();
    await eventually(async () => (await graph(page, 'Timeline').boundingBox())?.height).toBe(box.height + 24);
    expect(await page.getByRole('button', { name: 'CPU', pressed: true }).count()).toBe(1);
  });

  test('finds draws by name and from its numbers, and then steps through only those', async () => {
    const page = await openCapture(capture.link);
    await figure(page, 'Data faults').click();
    await eventually(() => page.locator('.draw-card').allInnerTexts()).toEqual([
      expect.stringMatching(/Fault: nan[^]*1 fault/),
    ]);

    const notches = () => pixels(page, 'Timeline', 220, 25, 1000, 1);
    await page.keyboard.press('Escape');
    await painted(page);
    const plain = await notches();
    await page.keyboard.press('/');
    await page.keyboard.type('blur');
    await eventually(notches).not.toBe(plain);
    await page.keyboard.press('Enter');
    const passOnView = () => page.locator('.side-heading p a').first().innerText();
    for (const pass of ['Blur X 1', 'Blur Y 1', 'Blur X 2', 'Blur Y 2', 'Blur Y 2']) {
      await eventually(passOnView).toBe(pass);
      await page.keyboard.press('ArrowRight');
    }
  });

  test('is saved with a warning, and opens on another server by button, drop and link', async () => {
    const page = await openCapture(capture.link);
    await page.keyboard.press('Control+s');
    expect(await page.getByRole('dialog').innerText()).toContain("holds the program's shaders and assets");
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('dialog').getByRole('button', { name: 'Save' }).click(),
    ]);
    const file = {
      name: download.suggestedFilename(),
      mimeType: 'application/zip',
      buffer: readFileSync(await download.path()),
    };
    expect(file.name).toBe('framescope-demo-frame-12.framescope-capture');

    const other = await startServer();
    const there = await openPage(`${other.url}/captures`);
    const choose = async (chosen) => {
      const [chooser] = await Promise.all([
        there.waitForEvent('filechooser'),
        there.getByRole('button', { name: 'Open a capture' }).click(),
      ]);
      await chooser.setFiles(chosen);
    };
    const refusal = async () => {
      const text = await there.getByRole('dialog').getByRole('alert').innerText();
      await there.getByRole('button', { name: 'Close' }).click();
      return text;
    };
    await choose({ ...file, buffer: Buffer.from('<b>notes</b>') });
    expect(await refusal()).toContain('not a capture file');
    await choose({ ...file, buffer: file.buffer.subarray(0, file.buffer.length / 2) });
    expect(await refusal()).toMatch(/truncated|damaged|cut short/);
    await there.goto(`${other.url}/?file=${server.url}/api/v1/captures/${capture.id}/file`);
    expect(await refusal()).toContain(`Only a file on ${other.url}`);
    await there.goto(`${other.url}/?file=/nope.framescope-capture`);
    expect(await refusal()).toContain('no file at that address');
    expect(await other.get('captures')).toEqual([]);

    const dataTransfer = await there.evaluateHandle((base64) => {
      const dragged = new DataTransfer();
      dragged.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], 'a'));
      return dragged;
    }, file.buffer.toString('base64'));
    await there.dispatchEvent('main', 'dragenter', { dataTransfer });
    await there.getByText("It is added to this server's archive").waitFor();
    await there.dispatchEvent('main', 'drop', { dataTransfer });
    const id = await captureOnView(there);
    expect(await figure(there, 'Draws').locator('strong').innerText()).toBe('33');

    await there.goto(`${other.url}/?file=/api/v1/captures/${id}/file`);
    expect(await captureOnView(there)).toBe(id);
    await there.goto(other.url);
    await there.getByRole('link', { name: 'Captures' }).click();
    await eventually(async () => (await rowsOf(there, 'Captures')).map(([, name]) => name)).toEqual([
      'framescope-demo, frame 12 Imported',
    ]);
  });

  test("fits a phone's width, and steps by touch", async () => {
    const page = await openCapture(capture.link, {
      viewport: { width: 375, height: 740 },
      hasTouch: true,
      isMobile: true,
    });
    await page.locator('.draw-card').nth(1).tap();
    await page.getByRole('button', { name: 'Next draw' }).tap();
    expect(await page.getByLabel('Step number').inputValue()).toBe('3');
    expect(
      await page.locator('html, main, .top-bar').evaluateAll((all) => all.map((one) => one.scrollWidth)),
    ).toEqual([375, 375, 375]);
  });
});

test('a large capture has only the cards on view, and offers more time for the draws left unpictured', async () => {
  const server = await startServer();
  const demo = await startRecording(server, 'large', {
    command: [DEMO, '--size', '160x90', '--draws', '1200', '--fps', '4'],
  });
  onTestFinished(() => demo.stop());
  const { id } = await (
    await fetch(`${server.url}/api/v1/recordings/${demo.id}/captures?time=1`, { method: 'POST' })
  ).json();
  const page = await openCapture(`${server.url}/captures/${id}`);
  const offer = page.getByRole('button', { name: /^Capture again with .* for pictures/ });
  await offer.waitFor();
  await page.keyboard.press('#');
  await page.keyboard.type('1100\n');
  await eventually(() => page.locator('.draw-card[aria-current]').innerText()).toMatch(/1,100/);
  expect(await page.locator('.draw-card').count()).toBeLessThan(30);
  expect(await page.locator('.card-row.stuck').innerText()).toContain('G-buffer');

  await page.keyboard.press('e');
  const [asked] = await Promise.all([
    page.waitForRequest((request) => request.method() === 'POST'),
    offer.click(),
  ]);
  expect(Number(new URL(asked.url()).searchParams.get('time'))).toBeGreaterThanOrEqual(5000);
  const again = await (await asked.response()).json();
  await fetch(`${server.url}/api/v1/captures/${again.id}/cancel`, { method: 'POST' });
});
