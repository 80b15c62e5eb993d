// Opens pages that draw with WebGL or WebGPU in Chromium, each served from a site of the test's own.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, expect } from 'vitest';
import { CHROMIUM, GPU_FLAGS } from './chromium.js';
import { BUILD, ROOT, until } from './harness';

/** The built package. */
export const PACKAGE = process.env.FRAMESCOPE_WEB_DIST ?? join(BUILD, 'agent/web/dist');
export { CHROMIUM, GPU_FLAGS };

const FOLDERS = {
  '/framescope/': PACKAGE,
  '/modules/': join(ROOT, 'tests/node_modules'),
  '/pages/': join(ROOT, 'tests/agent/web/pages'),
};
const TYPES = { '.js': 'text/javascript', '.mjs': 'text/javascript', '.html': 'text/html' };

/** Lets a page import the package and three.js by name. */
export const IMPORT_MAP = `<script type="importmap">${JSON.stringify({
  imports: {
    framescope: '/framescope/index.js',
    'framescope/noop': '/framescope/noop.js',
    'framescope/webgl': '/framescope/webgl.js',
    'framescope/webgpu': '/framescope/webgpu.js',
    three: '/modules/three/build/three.module.js',
    'three/webgpu': '/modules/three/build/three.webgpu.js',
    'three/tsl': '/modules/three/build/three.tsl.js',
    'three/addons/': '/modules/three/examples/jsm/',
  },
})}</script>`;

/** Answers with `files` by path, or else from the package, the tests' npm packages or their pages. */
export const siteOf =
  (files, headers = {}) =>
  (request, response) => {
    const path = new URL(request.url, 'http://site').pathname;
    const [prefix, folder] = Object.entries(FOLDERS).find(([each]) => path.startsWith(each)) ?? [];
    const file = folder && join(folder, path.slice(prefix.length));
    const body = files[path] ?? (file && existsSync(file) ? readFileSync(file) : undefined);
    response.writeHead(body === undefined ? 404 : 200, {
      'Content-Type': `${TYPES[extname(path)] ?? 'text/html'}; charset=utf-8`,
      ...headers,
    });
    response.end(body);
  };

export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

let browser;
const closers = [];
const problems = [];

afterEach(async () => {
  for (const close of closers.splice(0).reverse()) await close();
  expect(problems.splice(0)).toEqual([]);
});
afterAll(() => browser?.close());

/**
 * Opens a page that has the import map, a global SERVER with the server's address, and then `html`.
 * `messages` gathers its console's lines. An uncaught error fails the test, and so does a fault that
 * the agent reports of itself.
 */
export async function openWebPage(server, html = '', { files = {}, headers = {}, ...options } = {}) {
  const head = `<!doctype html><link rel="icon" href="data:,">${IMPORT_MAP}<script>SERVER = ${JSON.stringify(server?.url ?? false)}</script>`;
  const site = createServer(siteOf({ '/': `${head}<body>${html}`, ...files }, headers)).listen(
    0,
    '127.0.0.1',
  );
  await once(site, 'listening');
  browser ??= await chromium.launch({ executablePath: CHROMIUM, args: GPU_FLAGS });
  const context = await browser.newContext({ viewport: { width: 400, height: 300 }, ...options });
  closers.push(
    () => site.close(),
    () => context.close(),
  );
  context.setDefaultTimeout(60_000);
  const messages = [];
  context.on('weberror', (error) => problems.push(error.error().stack));
  context.on('console', (message) => {
    messages.push(message.text());
    if (message.text().startsWith('Framescope: a fault')) problems.push(message.text());
  });
  const page = await context.newPage();
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  return { page, messages };
}

/**
 * Runs `script` in a page, with the package's exports and `frame`, and returns its result. `await
 * frame(draw)` calls `draw` in an animation frame, and waits until the agent has ended that frame.
 */
export const inPage = (page, script, argument = undefined) =>
  page.evaluate(`(async () => {
    const frame = (draw) => new Promise((done, fail) => requestAnimationFrame(() => {
      try { draw(); } catch (error) { fail(error); }
      setTimeout(() => setTimeout(done));
    }));
    // The test runner rewrites a script's dynamic imports to this.
    const __vite_ssr_dynamic_import__ = (name) => import(name);
    return (${script})({ ...(await import('framescope')), frame, server: SERVER }, ${JSON.stringify(argument)});
  })()`);

/** The recording's summary, as `show --json` prints it, once its first stream has this many frames. */
export const summaryWith = (server, recording, frames) =>
  until(async () => {
    const summary = await server.get(`recordings/${recording}/summary`);
    return summary.streams[0]?.frames >= frames && summary;
  }, `${frames} frames of ${recording}`);
