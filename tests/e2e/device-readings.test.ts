// A phone's readings and interruptions, from the C API to the plot, the statistics and a comparison.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, openPage, painted, pointOn } from './browser';
import { framescope, SCRIPTED } from './cli-support';
import { scratch, startServer } from './harness';

const [SUSPEND, RESUME, ROTATION, SURFACE_LOST] = [1, 2, 3, 4];
/** Frames take 10 ms. From frame 51 on the phone is hot, and from 76 on its GPU's clock cannot be read. */
const HEATING = [
  '1:device/thermal_state:0,1:device/cpu_clock/1:1800,1:device/gpu_clock:800,1:device/battery:80',
  '51:device/thermal_state:3,51:device/gpu_limit:60,51:device/gpu_clock:480,76:device/gpu_clock:nan',
].join();

let server;
const record = (build, ...options) =>
  server.record([SCRIPTED, '--frames', 100, ...options, 'scene=8', 'post=2'], {
    flags: ['--app', 'game', '--build', build],
  });
const streamOf = ({ id }) => `recordings/${id}/streams/1`;

let hot;
let interrupted;
beforeAll(async () => {
  server = await startServer();
  const pauses = `20:${SUSPEND}:1000,20:${RESUME}:1,50:${ROTATION}:300,80:${SURFACE_LOST}:200`;
  [hot, interrupted] = await Promise.all([
    record('hot', '--counters', HEATING),
    record('interrupted', '--interruptions', pauses),
    record('cool', '--counters', '1:device/thermal_state:0,1:device/gpu_limit:95'),
  ]);
});

async function tooltipAt(page, across) {
  await page.mouse.move(...(await pointOn(page, 'Time plot', across, 0.3)));
  await painted(page);
  return (await page.getByRole('tooltip').allInnerTexts()).join().replace(/\s+/g, ' ');
}

describe("the device's readings", () => {
  test('are series of the plot, with units, and null wherever they are unknown', async () => {
    const { sensors, at_ms } = await server.get(`${streamOf(hot)}/plot?buckets=4096`);
    const each = (...runs) => runs.flatMap(([value, frames]) => Array(frames).fill(value));
    expect(at_ms).toHaveLength(100);
    expect(sensors).toMatchObject([
      {
        label: 'Thermal state',
        unit: '',
        max: each([0, 50], [3, 50]),
        throttled: each([false, 50], [true, 50]),
      },
      { label: 'CPU clock 1', unit: 'MHz', max: each([1800, 100]) },
      { label: 'GPU clock', unit: 'MHz', max: each([800, 50], [480, 25], [null, 25]) },
      { label: 'GPU clock limit', unit: '%', max: each([null, 50], [60, 50]) },
      { label: 'Battery', unit: '%', max: each([80, 100]) },
    ]);
    const whole = await server.get(`${streamOf(hot)}/plot?buckets=1`);
    expect(whole.sensors[2]).toMatchObject({ min: [480], max: [800] });
  });

  test('have rows beneath the times, which can be hidden, and figures in the tooltip', async () => {
    const page = await openPage(`${server.url}/recordings/${hot.id}`);
    await eventually(() => tooltipAt(page, 0.3)).toMatch(
      /Thermal state none .*GPU clock 800 MHz GPU clock limit unknown Battery 80%/,
    );
    expect(await tooltipAt(page, 0.9)).toMatch(/Thermal state severe, throttled .*GPU clock unknown/);
    const height = async () => (await page.getByRole('region', { name: 'Time plot' }).boundingBox()).height;
    const before = await height();
    await page.getByRole('button', { name: 'Device', exact: true }).click();
    await eventually(height).toBe(before - 5 * 20);
  });
});

describe('a comparison', () => {
  const WARNING =
    /The head was throttled for 5\d(\.\d)?% of its frames \(thermal state severe, GPU clock limited to 60%\)/;
  const compare = (head, ...flags) =>
    framescope(['compare', 'build:cool', `build:${head}`, '--server', server.url, ...flags]);

  test('warns of the side that was throttled, in the terminal, JSON, Markdown and the dashboard', async () => {
    const report = join(scratch(), 'report.md');
    expect((await compare('hot', '--markdown', report)).stdout.replace(/\s+/g, ' ')).toMatch(WARNING);
    expect(readFileSync(report, 'utf8').replaceAll('\\', '')).toMatch(WARNING);
    const { warnings } = JSON.parse((await compare('hot', '--json')).stdout).cases[0];
    expect(warnings.filter(({ kind }) => kind === 'throttled')).toEqual([
      { kind: 'throttled', text: expect.stringMatching(WARNING) },
    ]);
    const page = await openPage(`${server.url}/compare?base=build:cool&head=build:hot`);
    expect(await page.getByRole('list', { name: 'Warnings' }).innerText()).toMatch(WARNING);
  });

  test('has no such warning for a cool device or an unknown one, and leaves interruptions out', async () => {
    const { stdout } = await compare('interrupted', '--json');
    expect(stdout).not.toContain('throttled');
    expect(JSON.parse(stdout).cases[0].frame[0]).toMatchObject({ id: 'frame_ms', base_ms: 10, head_ms: 10 });
  });
});

describe('interruptions', () => {
  test('are events, and their frames are in no statistic and are no hitches', async () => {
    expect(interrupted.summary.streams[0]).toMatchObject({
      frames: 100,
      interrupted_frames: 3,
      frame_ms: { count: 97, max: 10 },
      average_fps: expect.closeTo(100, 0),
      hitch_count: 0,
    });
    const plot = await server.get(`${streamOf(interrupted)}/plot`);
    expect(plot.events.map(({ name }) => name).sort()).toEqual([
      'Resume',
      'Rotation',
      'Surface lost',
      'Suspend',
    ]);
    expect(plot.interrupted.map(({ first_frame }) => first_frame)).toEqual([20, 50, 80]);
    expect(Math.max(...plot.frame_ms.max)).toBe(10);
  });

  test('are on the timeline', async () => {
    const { processes } = await server.get(`recordings/${interrupted.id}/timeline?width=4000`);
    const own = JSON.stringify(processes.find(({ recording }) => recording === interrupted.id));
    expect(own.match(/"interrupted":true/g)).toHaveLength(3);
    const { events } = await server.get(`recordings/${interrupted.id}/timeline/events?q=Rotation`);
    expect(events).toMatchObject([{ name: 'Rotation' }]);
  });

  test('are bands on the plot, which say what happened and open their frame', async () => {
    const page = await openPage(`${server.url}/recordings/${interrupted.id}`);
    await eventually(() => tooltipAt(page, 0.3)).toMatch(
      /1 frame interrupted ?from frame 20.*Suspend.*Resume/,
    );
    await page.mouse.click(...(await pointOn(page, 'Time plot', 0.3)));
    await page.getByText('Interrupted frame').waitFor();
  });
});
