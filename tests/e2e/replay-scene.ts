// A frame with known answers, captured from a page, and the ways to open it for replay.
import { inPage, openWebPage } from './web';

export const SIDE = 32;
export const [BLACK, RED, GREEN, BLUE, WHITE] = [
  [0, 0, 0, 1],
  [1, 0, 0, 1],
  [0, 1, 0, 1],
  [0, 0, 1, 1],
  [1, 1, 1, 1],
];

/** Steps 1 to 8, after the clear. Each box is its left, top, right and bottom. All but one hold TEXEL. */
export const BOXES = [
  { box: [0, 0, 24, 20], depth: 0.5, colour: RED },
  { box: [8, 6, 32, 30], depth: 0.75, colour: GREEN },
  { box: [8, 8, 16, 16], depth: 0.25, colour: [1, 1, 1, 0] },
  { box: [26, 1, 30, 4], depth: 0.25, colour: WHITE },
  { box: [4, 4, 12, 12], depth: 0.25, colour: WHITE, masked: true },
  { box: [2, 2, 20, 14], depth: 0.25, colour: WHITE, away: true },
  { box: [0, 0, 16, 16], depth: 0.25, colour: WHITE, cut: true },
  { box: [10, 7, 14, 22], depth: 0.125, colour: BLUE, instances: 2 },
];
export const TEXEL = { x: 11, y: 9 };

/** The last step. Its matrix is a perspective, with planes at 1 and 9, from 4 units back. No index names vertex 0. */
export const MESH_STEP = BOXES.length + 2;
export const MESH = {
  places: [
    [9, 9, 9],
    [-1, -1, 0],
    [1, -1, -1],
    [0, 1, 0.5],
    [-0.5, 0.25, 1],
  ],
  indices: [3, 1, 2, 4, 1, 3],
  instances: 2,
  matrix: [1.5, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1.25, -1, 0, 0, 2.75, 4],
};

/** Gives the capture's id. */
export async function captureScene(server, api) {
  const { page } = await openWebPage(server);
  const id = await inPage(
    page,
    async (tools, [api, scene]) => (await import('/pages/replay-scenes.js'))[api](tools, scene),
    [api, { boxes: BOXES, mesh: MESH }],
  );
  await page.close();
  return id;
}

/** A page of the server's, in a browser that has a GPU. Its `devices` are the contexts and devices that it made. */
export async function openWithGpu(server, path, options = {}) {
  // In this browser the software GPU also composites the page, so a moving progress bar would starve replay.
  const usual = { viewport: { width: 1280, height: 720 }, reducedMotion: 'reduce' };
  const { page } = await openWebPage(server, '', { ...usual, ...options });
  await page.addInitScript(() => {
    globalThis.devices = [];
    for (const [{ prototype }, name] of [
      [globalThis.HTMLCanvasElement, 'getContext'],
      [globalThis.OffscreenCanvas, 'getContext'],
      [globalThis.GPUAdapter, 'requestDevice'],
    ]) {
      const make = prototype[name];
      prototype[name] = function (...values) {
        const made = make.apply(this, values);
        if (values[0] !== '2d') globalThis.devices.push(made);
        return made;
      };
    }
  });
  await page.goto(server.url + path);
  return page;
}

export const loseDevices = (page) =>
  page.evaluate(async () => {
    for (const device of await Promise.all(globalThis.devices)) {
      if (device.destroy) device.destroy();
      else device.getExtension('WEBGL_lose_context')?.loseContext();
    }
  });

/** Runs `script` with the engine's exports and a `session` on the capture, in a page from `openWithGpu`. */
export const inSession = (page, id, script, argument = undefined) =>
  page.evaluate(`(async () => {
    const engine = await import('/replay.js');
    const session = await engine.Session.open(await engine.loadRecipe(${JSON.stringify(id)}));
    return (${script})({ ...engine, session }, ${JSON.stringify(argument)}).finally(() => session.close());
  })()`);
