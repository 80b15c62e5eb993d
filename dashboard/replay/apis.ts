// Which backend replays which API's captures. Asking costs nothing: a backend's code is fetched when it is opened.
import type { OpenBackend } from './backend';

type Load = () => Promise<{ open: OpenBackend }>;

const webgl: Load = () => import('./webgl/index');
const BACKENDS = new Map<string, Load>([
  ['webgl', webgl],
  ['webgl2', webgl],
  ['gles', webgl],
  ['gl', webgl],
  ['webgpu', () => import('./webgpu/index')],
]);

export const backendFor = (api = ''): Load | undefined => BACKENDS.get(api);

/** Null if there is one. */
export function whyNoBackend(api = ''): string | null {
  if (BACKENDS.has(api)) return null;
  const name = api === 'vulkan' ? 'Vulkan' : api ? `“${api}”` : 'a capture that names no API';
  return `Replay has no backend for ${name}: it draws WebGL, WebGPU, OpenGL ES and OpenGL captures.`;
}
