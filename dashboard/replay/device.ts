// Opens a backend, and trusts it only once it has drawn a known pixel in time.
import { backendFor, whyNoBackend } from './apis';
import { Refusal, type Backend, type OpenBackend, type Recipe } from './backend';

/** No two alike, so that swapped or premultiplied channels show. */
const KNOWN_PIXEL = [51, 102, 204, 153];
const CHECK_MS = 20_000;
const CACHE_BYTES = 512 * 2 ** 20;

export interface DeviceOptions {
  /** In place of the backend for the capture's API. */
  open?: OpenBackend;
  checkMs?: number;
  /** How much of the capture's data may stay on the GPU between steps. */
  cacheBytes?: number;
}

async function check(backend: Backend): Promise<Backend> {
  const drawn = await Promise.race([backend.drawKnownPixel(KNOWN_PIXEL), backend.lost]);
  if (typeof drawn === 'string') throw new Refusal(drawn);
  if (drawn.join() === KNOWN_PIXEL.join()) return backend;
  throw new Refusal(
    `${backend.gpu} drew a test pixel as ${drawn.join(', ')} in place of ${KNOWN_PIXEL.join(', ')}, so its pictures cannot be trusted. A browser’s guard against fingerprinting can cause this.`,
  );
}

export async function openDevice(recipe: Recipe, options: DeviceOptions): Promise<Backend> {
  const { api } = recipe.model.capture;
  const { checkMs = CHECK_MS, open = (await backendFor(api)?.())?.open } = options;
  if (!open) throw new Refusal(whyNoBackend(api)!);
  const opening = open(recipe, { cacheBytes: options.cacheBytes ?? CACHE_BYTES });
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => {
    const why = `This browser’s GPU did not draw a test pixel within ${checkMs / 1000} s.`;
    timer = setTimeout(() => reject(new Refusal(why)), checkMs);
  });
  try {
    return await Promise.race([opening.then(check), late]);
  } catch (error) {
    // It may yet open, long after it was given up.
    opening.then((backend) => backend.close()).catch(() => null);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
