// Where Chromium is, and the flags that give it WebGL and WebGPU on a machine with no GPU.
import { execFileSync } from 'node:child_process';

export const CHROMIUM = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
export const GPU_FLAGS = [
  '--use-angle=swiftshader',
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-proxy-server',
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup',
  '--js-flags=--expose-gc',
];

/** In place of SwiftShader. WebGL then needs a display. */
export const SYSTEM_GPU_FLAGS = [
  ...GPU_FLAGS.filter((flag) => !flag.endsWith('=swiftshader') && !flag.endsWith('=Vulkan')),
  '--use-gl=angle',
  '--use-angle=gles-egl',
  '--enable-gpu',
  '--ignore-gpu-blocklist',
];
