// Unmodified games and engines, recorded and captured, against apitrace's trace of another run.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { json } from '../../e2e/cli-support';
import { ROOT, run, scratch, start, startDisplay, startServer, until } from '../../e2e/harness';

const HERE = join(ROOT, 'tests/platforms/games');
const DRAW = /^\d+ gl(Draw(Range)?(Arrays|Elements)\w*|CallList)\(/gm;

let server;
let display;
beforeAll(async () => {
  [server, display] = await Promise.all([startServer(), startDisplay()]);
});

/** A first run: no saved settings, but for SuperTuxKart's that forbids the internet. */
function freshEnvironment() {
  const home = scratch();
  const settings = join(home, 'supertuxkart/config-0.10');
  mkdirSync(settings, { recursive: true });
  writeFileSync(join(settings, 'config.xml'), '<stkconfig version="8"><enable_internet value="2"/></stkconfig>');
  const folders = { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, XDG_CACHE_HOME: home };
  return { ...display, ...folders, SDL_AUDIODRIVER: 'dummy', ALSOFT_DRIVERS: 'null' };
}

/** The number of draw calls in each frame. The game is stopped once it has drawn `frames`. */
async function tracedDraws(command, frames) {
  const file = join(scratch(), 'game.trace');
  const env = { ...freshEnvironment(), FLUSH_EVERY_MS: '200' };
  const game = start('timeout', ['--kill-after=2', 600, 'apitrace', 'trace', '-o', file, ...command], { env });
  const draws = await until(
    async () => {
      const { stdout } = await run('apitrace', ['dump', '--multiline=false', '--grep=Draw|CallList|Swap', file]);
      const whole = stdout.split(/^\d+ \w+SwapBuffers\(/m).slice(0, -1);
      return whole.length >= frames && whole.map((frame) => frame.match(DRAW)?.length ?? 0);
    },
    'the trace',
    600_000,
  );
  await game.stop();
  return draws.slice(0, frames);
}

// Preparing its image-based lighting takes a software renderer many minutes.
const RACE = ['--disable-ibl', '--race-now', '--track=hacienda', '--numkarts=2', '--seed=1', '--profile-time=60'];

describe.each([
  ['Neverball', ['/usr/games/neverball'], 2],
  ['SuperTuxKart', ['/usr/games/supertuxkart', '--screensize=640x480', '--enable-dynamic-lights', ...RACE], 60],
  ['Godot 3', ['godot3', '--audio-driver', 'Dummy', '--fixed-fps', 60, '--path', join(HERE, 'godot')], 8],
  ['LÖVE', ['love', join(HERE, 'love')], 8],
])('%s', (name, command, captured) => {
  let summary;
  let frames;
  beforeAll(async () => {
    const flags = ['--frames', captured + 2, '--capture-frame', captured, '--capture-time', 60];
    ({ summary } = await server.record(command, { env: freshEnvironment(), flags }));
    const route = `recordings/${summary.id}/streams/${summary.streams.at(-1).id}/frames`;
    frames = await Promise.all(Array.from({ length: captured }, (_, i) => server.get(`${route}/${i + 1}`)));
  });

  test('is recorded with the draws that apitrace counts', async () => {
    expect(frames.map((frame) => frame.totals.draws)).toEqual(await tracedDraws(command, captured));
    expect(frames.at(-2).gpu_ms.now).toBeGreaterThan(0);
  });

  test('is captured whole, with a picture of the screen', async () => {
    expect(summary.captures).toHaveLength(1);
    const [id] = summary.captures;
    const { passes, notes } = await json(['inspect', '--server', server.url, id]);
    const draws = passes.flatMap((pass) => pass.draws);
    const pictured = draws.filter((draw) => draw.has_picture).length;
    console.log(`${name}: ${passes.length} passes, ${draws.length} draws, ${pictured} pictured`, notes);
    expect(draws.length).toBe(frames.at(-1).totals.draws);
    expect(pictured).toBeGreaterThan(0);

    const { frame } = (await server.get(`captures/${id}/document`)).capture;
    const screen = frame.passes.at(-1).outputs.find((output) => output.aspect === 'Color');
    const picture = await fetch(`${server.url}/api/v1/captures/${id}/pictures/${screen.after}`);
    expect(new Set(new Uint32Array(await picture.arrayBuffer())).size).toBeGreaterThan(50);
  });
});
