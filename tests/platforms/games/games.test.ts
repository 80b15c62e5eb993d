// Unmodified games and engines, recorded and captured.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { json } from '../../e2e/cli-support';
import { ROOT, run, scratch, startDisplay, startServer } from '../../e2e/harness';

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
  writeFileSync(
    join(settings, 'config.xml'),
    '<stkconfig version="8"><enable_internet value="2"/></stkconfig>',
  );
  const folders = { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, XDG_CACHE_HOME: home };
  return { ...display, ...folders, SDL_AUDIODRIVER: 'dummy', ALSOFT_DRIVERS: 'null' };
}

async function record(command, flags) {
  const { summary } = await server.record(command, { env: freshEnvironment(), flags });
  const route = `recordings/${summary.id}/streams/${summary.streams.at(-1).id}/frames`;
  return { summary, frame: (number) => server.get(`${route}/${number}`) };
}

// Preparing its deferred renderer's image-based lighting takes a software renderer many minutes.
const RACE = [
  '--disable-dynamic-lights',
  '--race-now',
  '--track=hacienda',
  '--numkarts=2',
  '--profile-time=60',
];

describe.each([
  ['Neverball', ['/usr/games/neverball'], 4],
  ['SuperTuxKart', ['/usr/games/supertuxkart', '--screensize=640x480', ...RACE], 32],
  ['Godot 3', ['godot3', '--audio-driver', 'Dummy', '--path', join(HERE, 'godot')], 8],
  ['LÖVE', ['love', join(HERE, 'love')], 8],
])('%s', (name, command, last) => {
  test('is recorded with the draws that apitrace counts', async () => {
    const file = join(scratch(), 'game.trace');
    const flags = ['--frames', last + 2];
    const together = await record(['apitrace', 'trace', '-o', file, ...command], flags);
    // Only a race differs from run to run. Under apitrace, some of Neverball's draws bypass the agent.
    const { frame } = name === 'SuperTuxKart' ? together : await record(command, flags);
    const frames = await Promise.all(Array.from({ length: last }, (_, index) => frame(index + 1)));
    const { stdout } = await run('apitrace', [
      'dump',
      '--multiline=false',
      '--grep=Draw|CallList|Swap',
      file,
    ]);
    const traced = stdout.split(/^\d+ \w+SwapBuffers\(/m).map((calls) => calls.match(DRAW)?.length ?? 0);
    // The trace of the first frame also has the draws with which the agent tests the driver's timers.
    expect(frames.slice(1).map(({ totals }) => totals.draws)).toEqual(traced.slice(1, last));
    expect(frames.at(-1).totals.draws).toBeGreaterThan(2);
    expect(frames.at(-1).gpu_ms.now).toBeGreaterThan(0);
  });

  test('is captured whole, with a picture of the screen', async () => {
    const flags = ['--frames', last + 2, '--capture-frame', last, '--capture-time', 60];
    const { summary, frame: recorded } = await record(command, flags);
    expect(summary.captures).toHaveLength(1);
    const [id] = summary.captures;
    const { passes, notes } = await json(['inspect', '--server', server.url, id]);
    const draws = passes.flatMap((pass) => pass.draws);
    const pictured = draws.filter((draw) => draw.has_picture).length;
    console.log(`${name}: ${passes.length} passes, ${draws.length} draws, ${pictured} pictured`, notes);
    expect(draws.length).toBe((await recorded(last)).totals.draws);
    expect(pictured).toBe(draws.length);

    const { frame } = (await server.get(`captures/${id}/document`)).capture;
    const screen = frame.passes.at(-1).outputs.find((output) => output.aspect === 'Color');
    const picture = await fetch(`${server.url}/api/v1/captures/${id}/pictures/${screen.after}`);
    expect(new Set(new Uint32Array(await picture.arrayBuffer())).size).toBeGreaterThan(50);
  });
});
