// The inspector in Chromium, on a real capture of the demo and on its live targets. Expected values are
// read here from the stored bytes.
import { beforeAll, describe, expect, test } from 'vitest';
import {
  eventually,
  graph,
  openPage,
  painted,
  parameter,
  pointOn,
  recordCapture,
  SMALL_DEMO,
  startRecording,
} from './browser';
import { DEMO, startServer } from './harness';

let server, capture, frame, gBuffer;

beforeAll(async () => {
  server = await startServer();
  // Time for every draw's picture, however busy the machine is.
  capture = await recordCapture(server, { env: { FRAMESCOPE_CAPTURE_TIME_MS: '60000' } });
  frame = capture.document.capture.frame;
  gBuffer = passWriting('Albedo');
});

function passWriting(label) {
  const { id } = frame.targets.find((target) => target.label === label);
  const index = frame.passes.findIndex(({ outputs }) => outputs.some(({ target }) => target === id));
  const first = capture.document.reading.passes[index].first_draw;
  return { ...frame.passes[index], first, last: first + frame.passes[index].draw_count - 1 };
}

/** A stored picture, with each texel's numbers from the top left. */
async function stored(ref, Numbers = Uint8Array) {
  const { blob, width, height, channels } = frame.pictures[ref - 1];
  const response = await fetch(`${server.url}/api/v1/captures/${capture.id}/blobs/${blob}`);
  const numbers = new Numbers(await response.arrayBuffer());
  const at = ({ x, y }) => {
    const start = ((height - 1 - y) * width + x) * channels;
    return [...numbers.subarray(start, start + channels)];
  };
  const texels = Array.from({ length: width * height }, (_, n) => ({
    x: n % width,
    y: Math.floor(n / width),
  }));
  const centredOn = ({ x, y }) => `look=${(x + 0.5) / width}_${(y + 0.5) / height}_2`;
  return { at, texels, centredOn };
}

const inspector = (page) => page.getByRole('region', { name: 'Inspector' });
const button = (page, name) => inspector(page).getByRole('button', { name, exact: true });
const says = (page, text) => inspector(page).getByText(text).first().waitFor();

async function open(query) {
  const page = await openPage(`${capture.link}?${query}`);
  await page.getByRole('group', { name: /^Picture of/ }).waitFor();
  return page;
}

/** The colour on the screen at a share of the stage's width, halfway down. */
const colourAt = (page, across = 0.5) =>
  graph(page, 'Picture').evaluate(
    (canvas, share) => [
      ...canvas
        .getContext('2d')
        .getImageData(canvas.width * share, canvas.height / 2, 1, 1)
        .data.slice(0, 3),
    ],
    across,
  );

const column = (page, table, index) =>
  page.getByRole('table', { name: table }).locator(`tbody td:nth-of-type(${index})`).allInnerTexts();

describe('in a capture', () => {
  test('a draw’s picture, its change, its texel’s values and its history agree with the stored bytes', async () => {
    const draw = gBuffer.first + 1;
    const [before, after] = await Promise.all(
      [draw - 1, draw].map((at) => stored(frame.draws[at].pictures[0])),
    );
    const changed = after.texels.filter((texel) => `${before.at(texel)}` !== `${after.at(texel)}`);
    const texel = changed[changed.length >> 1];
    const page = await open(`draw=${draw}&${after.centredOn(texel)}`);
    await eventually(() => colourAt(page)).toEqual(after.at(texel).slice(0, 3));

    await page.keyboard.press('ArrowLeft');
    await eventually(() => colourAt(page)).toEqual(before.at(texel).slice(0, 3));
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('g');
    await eventually(() => colourAt(page)).toEqual(Array(3).fill(after.at(texel)[1]));
    await page.keyboard.press('g');

    await page.keyboard.press('x');
    await says(page, `${changed.length.toLocaleString('en-US')} texels changed`);
    await page.keyboard.press('x');

    await page.mouse.click(...(await pointOn(page, 'Picture', 0.5)));
    await eventually(() => parameter(page, 'texel')).toBe(`${texel.x}_${texel.y}`);
    await eventually(() => column(page, 'Texel values', 2)).toEqual(after.at(texel).map(String));

    await page.keyboard.press('ArrowRight');
    const name = capture.document.reading.draw_names[draw];
    await page.getByRole('group', { name: 'Texel history' }).getByRole('link', { name, exact: true }).click();
    await eventually(() => parameter(page, 'draw')).toBe(String(draw));

    await page.mouse.move(...(await pointOn(page, 'Picture', 0.5)));
    await page.keyboard.press('e');
    await eventually(() => parameter(page, 'draw')).toBeNull();
  });

  test('the wipe has the pass’s before on its left and its after on its right, and the pass’s cover is given', async () => {
    const [before, after] = await Promise.all(
      ['before', 'after'].map((when) => stored(gBuffer.outputs[0][when])),
    );
    const texel = after.texels.findLast((one) => `${before.at(one)}` !== `${after.at(one)}`);
    const page = await open(`draw=${gBuffer.first}&as=wipe&${after.centredOn(texel)}`);
    const handle = page.getByRole('slider', { name: /^Wipe/ });
    await handle.press('End');
    await eventually(() => colourAt(page)).toEqual(before.at(texel).slice(0, 3));
    await handle.press('Home');
    await eventually(() => colourAt(page)).toEqual(after.at(texel).slice(0, 3));

    const pictures = await Promise.all(
      frame.draws.slice(gBuffer.first, gBuffer.last + 1).map(({ pictures }) => stored(pictures[0])),
    );
    const covered = after.texels.filter((one) => new Set(pictures.map(({ at }) => `${at(one)}`)).size > 1);
    await says(page, `${Math.round((100 * covered.length) / after.texels.length)}% of the target`);
    await says(page, 'Covered');
    await handle.blur();
    await page.keyboard.press('End');
    await inspector(page).getByText('Changed', { exact: true }).waitFor();
    expect(await inspector(page).getByText('Covered', { exact: true }).count()).toBe(0);
  });

  test('depth is exact and fitted so that its nearest texel is white, and stays while the next picture is on its way', async () => {
    const depth = await stored(gBuffer.outputs.find(({ aspect }) => aspect === 'Depth').after, Float32Array);
    const nearest = depth.texels.reduce((best, one) => (depth.at(one)[0] < depth.at(best)[0] ? one : best));
    const page = await open(`draw=${gBuffer.last}&show=depth&${depth.centredOn(nearest)}`);
    await eventually(() => colourAt(page)).toEqual([255, 255, 255]);
    await page.keyboard.press('p');
    await eventually(async () => (await column(page, 'Texel values', 1)).map(Math.fround)).toEqual(
      depth.at(nearest),
    );
    await page.keyboard.press('p');
    await button(page, 'Fit to drawn').click();
    await eventually(async () => (await colourAt(page))[0]).toBe(
      Math.round(255 * (1 - depth.at(nearest)[0])),
    );

    const colour = await colourAt(page);
    await page.route('**/pictures/*', () => {});
    await page.keyboard.press('End');
    await page.locator('.inspector[aria-busy=true]').waitFor();
    await painted(page);
    expect(await colourAt(page)).toEqual(colour);
  });

  test('a texture that a draw read shows each mip, and its zoom is kept in the address', async () => {
    const { planes } = frame.textures[frame.draws[gBuffer.last].inputs[0].texture - 1];
    const smallest = planes.at(-1);
    const page = await open(`draw=${gBuffer.last}`);
    await page.keyboard.press('Shift+O');
    await page.keyboard.press('Shift+M');
    await eventually(() => parameter(page, 'mip')).toBe(String(smallest.level));
    await eventually(() => colourAt(page, 0.4)).toEqual(
      (await stored(smallest.picture)).at({ x: 0, y: 0 }).slice(0, 3),
    );

    await page.keyboard.press('m');
    await page.mouse.move(...(await pointOn(page, 'Picture', 0.45)));
    await page.mouse.wheel(0, -200);
    await eventually(() => parameter(page, 'look')).toMatch(/_2$/);
    await page.keyboard.press('f');
    await eventually(() => parameter(page, 'look')).toBeNull();
  });

  test('settings stay with their target through steps and a reload, and a NaN’s count leads to it', async () => {
    const lighting = passWriting('HDR colour');
    const page = await open(`draw=${lighting.last}`);
    expect(await button(page, 'Linear').getAttribute('aria-pressed')).toBe('true');
    await page.keyboard.press(']');
    const exposure = () => page.getByLabel('Exposure in stops').inputValue();
    await page.keyboard.press('ArrowLeft');
    await eventually(exposure).toBe('0');

    const { after } = lighting.outputs[0];
    const { width, height, channels, component } = frame.pictures[after - 1];
    // The demo draws no NaN, so one is planted on the way to the page.
    await page.route(`**/pictures/${after}`, async (route) => {
      const response = await route.fetch();
      const body = await response.body();
      const at = (5 * width + 7) * channels;
      if (component === 'Float16') body.writeUInt16LE(0x7e00, at * 2);
      else body.writeFloatLE(NaN, at * 4);
      await route.fulfill({ response, body });
    });
    await page.goto(`${capture.link}?draw=${lighting.last}`);
    await eventually(exposure).toBe('+0.5');
    await button(page, '1 NaN').click();
    await eventually(() => parameter(page, 'texel')).toBe(`7_${height - 6}`);
    await eventually(async () => (await column(page, 'Texel values', 1))[0]).toBe('NaN');
  });

  test('a draw whose picture the budget left out says so, and shows the nearest', async () => {
    const hurried = await recordCapture(server, {
      command: [DEMO, '--size', '160x90', '--draws', '400'],
      env: { FRAMESCOPE_CAPTURE_TIME_MS: '1' },
    });
    const { draws } = hurried.document.capture.frame;
    const draw = draws.findIndex((_, at) => at > 100 && !draws[at].pictures[0]);
    const page = await openPage(`${hurried.link}?draw=${draw}`);
    await says(page, /This draw has no picture.*Showing the nearest/);
    await says(page, 'approximate');
    await page.keyboard.press('x');
    await says(page, /the change of \d+ draws together/);
  });
});

test('a live target refreshes unless paused or hidden, follows a resize, and says when its program has ended', async () => {
  const live = await startRecording(server, 'inspected', { command: [...SMALL_DEMO, '--resize', '96x64'] });
  const page = await openPage(`${live.link}?tab=targets`);
  let asked = 0;
  page.on('request', (request) => (asked += Number(/\/lanes\/.*\/picture/.test(request.url()))));
  await page.getByRole('row').filter({ hasText: 'Albedo' }).click();
  await says(page, '160×90 RGBA8');
  const picture = () => graph(page, 'Picture').evaluate((canvas) => canvas.toDataURL());
  await painted(page);
  await eventually(picture).not.toBe(await picture());

  await button(page, 'Pause the picture').click();
  await says(page, 'Paused');
  await painted(page);
  const askedAtPause = asked;
  live.signal('SIGUSR1');
  await page
    .getByRole('row')
    .filter({ hasText: /Albedo.*96×64/ })
    .waitFor();
  await page.waitForTimeout(600);
  expect(asked).toBe(askedAtPause);
  await says(page, '160×90 RGBA8');
  await button(page, 'Resume the picture').click();
  await says(page, '96×64 RGBA8');

  const hide = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, hidden);
  await hide(true);
  await painted(page);
  const askedWhenHidden = asked;
  await page.waitForTimeout(600);
  expect(asked).toBe(askedWhenHidden);
  await hide(false);
  await eventually(() => asked).toBeGreaterThan(askedWhenHidden);

  await live.stop();
  await says(page, 'The program has ended. This is its last picture.');
  await button(page, 'Close the inspector').click();
  await eventually(() => parameter(page, 'inspect')).toBeNull();
});
