// A draw's details and geometry in Chromium, on a capture of the demo with every fault planted.
import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, openPage, parameter, recordCapture, rowsOf, SMALL_DEMO } from './browser';
import { startServer } from './harness';
import { MARKUP, TORUS_VERTICES, unusualDraws } from './unusual-draws';

let capture;
beforeAll(async () => {
  capture = await recordCapture(await startServer(), { command: [...SMALL_DEMO, '--fault', 'all'] });
});

const lastDrawOf = (name) => {
  const {
    capture: { frame },
    reading,
  } = capture.document;
  const pass = reading.passes.findIndex((one) => one.name.includes(name));
  return reading.passes[pass].first_draw + frame.passes[pass].draw_count - 1;
};
const open = (draw, detail = 'call', options = {}) =>
  openPage(`${capture.link}?draw=${draw}&detail=${detail}`, options);
const choose = (page, draw) =>
  page
    .getByLabel('Step number')
    .fill(String(draw + 1))
    .then(() => page.getByLabel('Step number').press('Enter'))
    .then(() => page.getByLabel('Step number').blur());

const tab = (page) => page.locator('#draw-tab');
const show = (page, name) => page.locator(`#draw-tab-${name}`).click();
const words = (locator) =>
  eventually(async () => (await locator.allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim());
const chosenRow = (page) => tab(page).locator('.table-row[aria-selected="true"]');

/** The share of a canvas's pixels that differ from its top left one. */
const inked = (canvas) =>
  canvas.evaluate((element) => {
    const pixels = new Uint32Array(
      element.getContext('2d').getImageData(0, 0, element.width, element.height).data.buffer,
    );
    return pixels.filter((pixel) => pixel !== pixels[0]).length / pixels.length;
  });

describe('the demo', () => {
  test('a draw shows its call, its pass’s clear, code whose names show their values, and uniforms that are marked where they changed', async () => {
    const page = await open(capture.drawNamed(/^Floor/));
    await words(tab(page).getByLabel('Call', { exact: true })).toMatch(
      /glDrawElements.*6 indices, making 2 triangles/,
    );
    await words(tab(page).getByLabel('Calls before it')).toMatch(/glUseProgram.*glUniform4fv/);
    await words(tab(page).getByLabel('Its pass writes')).toMatch(
      /Albedo.*cleared to 0, 0, 0, 0.*Depth.*cleared to 1/,
    );

    await show(page, 'shaders');
    await words(page.locator('.cm-line').first()).toBe('#version 320 es');
    await words(page.locator('.code-type').first()).toBe('float');
    await page.getByRole('button', { name: 'Find in the code' }).click();
    await page.keyboard.type('albedo = ');
    await page.keyboard.press('Enter');
    await page.locator('.code-mark[data-name="tiles"]').last().hover();
    await words(page.getByRole('tooltip')).toMatch(/Floor tiles 128×128.*8 mips/);
    const colour = page.locator('.code-mark[data-name="colour"]').last();
    await colour.hover();
    await words(page.getByRole('tooltip')).toMatch(/0.3 0.31 0.39 0.3/);
    await colour.click();
    await eventually(() => parameter(page, 'detail')).toBe('uniforms.colour');

    await show(page, 'call');
    await page.keyboard.press('6');
    const uniform = (name) =>
      tab(page).locator('.draw-uniform', { has: page.getByText(name, { exact: true }) });
    await words(uniform('colour')).toBe('colour vec4 0.3 0.31 0.39 0.3 was 0.52 0.5 0.58 0');
    expect(await uniform('colour').getByRole('img').first().getAttribute('aria-label')).toBe(
      'Colour rgb(77 79 99 / 0.3)',
    );
    await words(uniform('model')).toBe('model mat4 70 0 0 0 0 70 0 0 0 0 70 0 0 0 0 1');
    expect(await uniform('world_to_clip').getAttribute('data-changed')).toBeNull();

    await page.getByLabel('Filter the uniforms').fill('lamp_col');
    await words(tab(page).locator('dt')).toBe('lamp_colours vec4[3]');
    await page.getByLabel('Filter the uniforms').blur();
    await page.keyboard.press('ArrowLeft');
    await words(tab(page).locator('dt')).toBe('lamp_colours vec4[3]');
  });

  test('state marks changes, inputs lead to their writers, and a blit says that it resolves and gives the tab back', async () => {
    const page = await open(lastDrawOf('Lighting'), 'state');
    await words(tab(page).getByLabel('Depth', { exact: true }).locator('[data-changed]')).toMatch(
      /DEPTH_TEST GL_FALSE was GL_TRUE/,
    );
    await words(tab(page).locator('[data-unused] h3')).toMatch(/Blend/);

    await show(page, 'inputs');
    const shadows = tab(page).getByLabel('shadows', { exact: true });
    await words(shadows).toMatch(/binding 3 Shadow map 160×106.*linear/i);
    await eventually(() => inked(shadows.locator('canvas'))).toBeGreaterThan(0.02);
    await shadows.getByTitle(/^Inspect/).click();
    await eventually(() => parameter(page, 'show')).toMatch(/^input\d/);
    await shadows.locator('p').getByRole('link').click();
    await eventually(() => parameter(page, 'draw')).toBe(String(lastDrawOf('Shadow map')));
    await page.goBack();
    await shadows.waitFor();

    await choose(page, lastDrawOf('MSAA resolve'));
    await words(tab(page)).toMatch(
      /Copies colour From Glow 4x, 160×90 at 0, 0 Written by .* To Glow, 160×90 at 0, 0 Resolves yes, 4 samples to 1 Scales no Flips no/,
    );
    await page.keyboard.press('ArrowRight');
    await words(page.locator('.draw-details [role="tab"][aria-selected="true"]')).toBe('Inputs');
  });

  test('each planted fault links to its place, and breaks no picture', async () => {
    const page = await open(capture.drawNamed(/^Block 1/), 'geometry');
    await words(tab(page)).toMatch(/Indices 36 Instances 1 Primitives 12 No faults/);
    await words(page.getByLabel('Range of position')).toBe('min max x -1 1 y -1 1 z -1 1');

    const follow = async (fault, kind) => {
      await choose(page, capture.drawNamed(new RegExp(`Fault: ${fault}`)));
      await words(page.locator('.side-heading h2')).toContain(fault);
      await show(page, 'geometry');
      await eventually(() => inked(page.getByLabel('position: the shape'))).toBeGreaterThan(0.2);
      await page.getByLabel('Findings').locator('li', { hasText: kind }).getByRole('link').first().click();
    };
    await follow('nan', 'Fault');
    await words(chosenRow(page).locator('[data-chosen]')).toMatch(/^-?1 NaN -?1$/);
    await words(chosenRow(page)).toMatch(/^7 5 /);
    await words(page.locator('.mesh-note')).toMatch(/^1 primitive left out/);
    await follow('index-past-buffer', 'Fault');
    await words(chosenRow(page)).toMatch(/^7 1000 past the end/);
    await follow('read-past-end', 'Fault');
    await words(chosenRow(page)).toMatch(/^36 past the end/);
    await follow('degenerate', 'Hint');
    await words(page.locator('.vertex-sibling')).toBe('12 13 14');
    await follow('constant', 'Hint');
    await words(chosenRow(page).locator('[data-chosen]')).toBe('0 1 0');
    await follow('overlap', 'Fault');
    await words(page.locator('.layout', { has: page.locator('[data-chosen]') })).toMatch(
      /does not read 4 of every 24 bytes. Overlap at bytes 8–11/,
    );
  });

  test('the mesh and the table choose each other’s vertices, and the orbit is in the URL', async () => {
    const page = await open(capture.drawNamed(/^Floor/), 'vertices');
    const mesh = page.locator('.mesh-view canvas');
    await eventually(() => inked(mesh)).toBeGreaterThan(0.1);
    // The floor is seen from above, with x to the right and z downwards.
    const { x, y, width, height } = await mesh.boundingBox();
    const corner = [x + width / 2 + 0.4 * height, y + 0.1 * height];
    await page.mouse.move(...corner);
    await words(page.getByRole('tooltip')).toMatch(/position 1 0 -1/);
    await page.mouse.click(...corner);
    await words(chosenRow(page)).toMatch(/ 1 0 -1$/);

    const look = () => mesh.evaluate((canvas) => canvas.toDataURL());
    await tab(page).locator('.table-row').first().click();
    const before = await look();
    await page.keyboard.press('ArrowDown');
    await eventually(() => parameter(page, 'at')).toMatch(/element1$/);
    await eventually(async () => (await look()) !== before).toBe(true);

    await page.mouse.move(...corner);
    await page.mouse.down();
    await page.mouse.move(corner[0] - 100, corner[1] - 20);
    await page.mouse.up();
    await eventually(() => parameter(page, 'at')).toMatch(/yaw45_pitch81_zoom1_/);
    await page.keyboard.press('w');
    await eventually(() => parameter(page, 'at')).toMatch(/zoom1.5_/);
    await page.keyboard.press('f');
    await eventually(() => parameter(page, 'at')).toMatch(/element1$/);
  });

  test('on a phone, a finger turns the mesh and nothing spills sideways', async () => {
    const page = await open(capture.drawNamed(/^Knot/), 'vertices', {
      viewport: { width: 375, height: 740 },
      hasTouch: true,
    });
    const mesh = page.locator('.mesh-view canvas');
    await mesh.scrollIntoViewIfNeeded();
    await eventually(() => inked(mesh)).toBeGreaterThan(0.02);
    const { x, y } = await mesh.boundingBox();
    const device = await page.context().newCDPSession(page);
    const touch = (type, ...fingers) =>
      device.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: fingers.map((across) => ({ x: x + across, y: y + 80 })),
      });
    await touch('touchStart', 200);
    await touch('touchMove', 100);
    await touch('touchEnd');
    await eventually(() => parameter(page, 'at')).toMatch(/^yaw75_pitch22_zoom1_/);
    await touch('touchStart', 100, 150);
    await touch('touchMove', 100, 200);
    await touch('touchEnd');
    await eventually(() => parameter(page, 'at')).toMatch(/^yaw75_pitch22_zoom2_/);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  });
});

describe('draws that the demo does not make', () => {
  async function openUnusual(query) {
    const { document, blobs } = unusualDraws(capture.id);
    const page = await openPage(new URL('/healthz', capture.link).href);
    await page.route('**/document', (route) => route.fulfill({ json: document }));
    await page.route('**/blobs/*', (route) =>
      route.fulfill({ body: blobs[Number(route.request().url().split('/').at(-1)) - 1] }),
    );
    await page.goto(`${capture.link}?${query}`);
    return page;
  }

  test('a large mesh has a shape and a last row, a long array has pages, and markup stays text', async () => {
    const last = TORUS_VERTICES - 1;
    const page = await openUnusual(`draw=0&detail=vertices&at=element${last}`);
    await words(chosenRow(page)).toMatch(new RegExp(`^${last} .* 0.9975 0.5$`));
    await eventually(() => inked(page.locator('.draw-card[aria-current] canvas'))).toBeGreaterThan(0.2);

    await show(page, 'uniforms');
    await words(tab(page)).toMatch(/mat4\[1000\] 0 0 4 8 12 1 5 9 13/);
    await page.getByLabel('Go to').fill('999');
    await words(tab(page)).toMatch(/999 15984 15988 15992 15996/);
    await show(page, 'shaders');
    await words(tab(page)).toMatch(/as a binary of 2.00 KiB/);
    await page.getByRole('button', { name: 'Vertex', exact: true }).click();
    await words(page.locator('.cm-gutterElement').last()).toBe('2:40');
    await words(page.locator('.code-comment')).toContain(MARKUP);
    await show(page, 'call');
    await words(tab(page)).toContain(MARKUP);
  });

  test('the table follows ranges, restarts and instances, and what is absent says so', async () => {
    const page = await openUnusual('draw=1&detail=vertices&at=range1_instance2');
    await eventually(async () => (await rowsOf(page, 'Vertices')).slice(3, 6)).toEqual([
      ['3', '3', '5', '210', '309'],
      ['4', 'restart', '–', '–', '–'],
      ['5', '4', '6', '300', '309'],
    ]);

    const says = async (name, pattern) => {
      await show(page, name);
      await words(tab(page)).toMatch(pattern);
    };
    await choose(page, 2);
    await words(tab(page)).toMatch(/No picture: vertices not kept.*0 not kept/);
    await says('uniforms', /Its bytes were not kept.*tint vec4 not kept/);
    await says('inputs', /not kept sky.*6 faces.*The budget left it out/);
    await says('call', /70 more calls/);
    await choose(page, 3);
    await words(tab(page)).toMatch(/did not supply this step’s call.*an unknown number of vertices/);
    await says('state', /supplied no state/);
    await says('geometry', /Vertices unknown.*did not supply this draw’s vertices/);
    await choose(page, 4);
    await words(tab(page)).toMatch(/Work groups 4,096/);
    await choose(page, 5);
    await words(tab(page)).toMatch(/Scales yes, 64×32 to 32×16, linear Flips yes, vertically/);
    await choose(page, 6);
    await words(tab(page)).toMatch(/6 smaller mips of Atlas/);
  });
});
