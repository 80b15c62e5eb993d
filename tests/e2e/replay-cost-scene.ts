// Captures the page whose shader loops longest in its top right quadrant. The draw is the capture's step 1.
import { inPage, openWebPage } from './web';

export const LOOPING_STEP = 1;

/** Gives the capture's id. */
export async function captureLooping(server, api, scene) {
  const { page } = await openWebPage(server);
  const id = await inPage(
    page,
    async (tools, [api, scene]) => (await import('/pages/replay-cost-scene.js'))[api](tools, scene),
    [api, scene],
  );
  await page.close();
  return id;
}
