// `inspect`, `export` and `import` on captures of the demo, clean and with each data fault.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { FIXTURE, TINY, file, framescope, json } from './cli-support';
import { FRAMESCOPE, run, scratch, start, startServer, until } from './harness';

const FAULTS = ['nan', 'index-past-buffer', 'read-past-end', 'overlap'];
const HINTS = ['constant', 'degenerate'];
const drawsOf = (inspection) => inspection.passes.flatMap((pass) => pass.draws);

let server, at, clean, faulty, exported;
beforeAll(async () => {
  server = await startServer();
  at = ['--server', server.url];
  const capture = async (...demoFlags) => {
    const flags = ['--frames', 3, '--capture-frame', 3, '--build', 'b1'];
    const { id, summary } = await server.record([...TINY, '--fps', 0, ...demoFlags], { flags });
    return { recording: id, id: summary.captures[0] };
  };
  clean = await capture();
  faulty = await capture(...[...FAULTS, ...HINTS].flatMap((name) => ['--fault', name]));
  exported = join(scratch(), 'no extension');
  await json(['export', faulty.id, '--format', 'capture', '-o', exported, ...at]);
});

/** The capture's document, and a digest of each blob that was kept. */
async function contents(on, id) {
  const document = await on.get(`captures/${id}/document`);
  const blobs = [];
  for (const [index, blob] of document.capture.frame.blobs.entries()) {
    const response = await fetch(`${on.url}/api/v1/captures/${id}/blobs/${index + 1}`);
    const bytes = Buffer.from(await response.arrayBuffer());
    expect([response.status, bytes.length]).toEqual([200, blob.size]);
    blobs.push(createHash('sha256').update(bytes).digest('hex'));
  }
  return { document, blobs };
}

test('the clean demo has no problem and no hint', async () => {
  const draws = drawsOf(await json(['inspect', clean.id, ...at]));
  expect(draws).toHaveLength(20);
  for (const draw of draws) expect(draw).toMatchObject({ checked: true, problems: [], hints: [] });
  expect((await framescope(['inspect', clean.id, ...at])).stdout).toContain('No problems were found.');
});

test('each planted fault is found, as itself alone and on its own draw', async () => {
  const { reading } = await server.get(`captures/${faulty.id}/document`);
  const found = reading.draw_names.flatMap((name, draw) =>
    (reading.findings[reading.draw_findings[draw]] ?? []).map(
      (finding) => `${name.split(' #')[0]} = ${finding.kind}`,
    ),
  );
  expect([...new Set(found)]).toEqual([...FAULTS, ...HINTS].map((name) => `Fault: ${name} = ${name}`));
});

test('inspect gives passes, draws and problems, of the latest too', async () => {
  const inspection = await json(['inspect', 'latest', ...at]);
  expect(inspection.id).toBe(faulty.id);
  expect(inspection.passes).toHaveLength(13);
  expect(inspection.passes.at(-1)).toMatchObject({
    name: 'Tone map',
    draws: [{ vertices: 3, has_picture: true }],
  });
  const { stdout } = await framescope(['inspect', faulty.id, ...at]);
  const [problems, hints] = stdout.split('\nProblems:\n')[1].split('\nHints:\n');
  for (const name of FAULTS) expect(problems).toContain(`G-buffer, Fault: ${name} #`);
  for (const name of HINTS) expect(hints).toContain(`G-buffer, Fault: ${name} #`);
});

test('inspect reads a file as it does the stored capture, and makes no archive', async () => {
  const data = join(scratch(), 'archive');
  expect(await json(['inspect', exported, '--data', data])).toEqual(
    await json(['inspect', faulty.id, ...at]),
  );
  expect(existsSync(data)).toBe(false);
});

test("a recording's id in place of a capture's gets the ids that were meant", async () => {
  const { status, stderr } = await framescope(['inspect', clean.recording, ...at]);
  expect(status).toBe(2);
  expect(stderr).toContain(`its captures are: ${clean.id}`);
});

test('export then import into another archive gives the same capture', async () => {
  const other = await startServer();
  const to = ['--server', other.url];
  expect(await json(['import', exported, FIXTURE, exported, ...to])).toMatchObject([
    { kind: 'recording', app: 'demo', build: 'v1' },
    { kind: 'capture', id: faulty.id, recording: faulty.recording, app: 'framescope-demo', build: 'b1' },
  ]);
  const original = await contents(server, faulty.id);
  expect(original.blobs.length).toBeGreaterThan(50);
  expect(await contents(other, faulty.id)).toEqual(original);

  const second = join(scratch(), 'second');
  const { stderr } = await framescope(['export', clean.id, '-o', second, ...at]);
  expect(stderr).toContain('shaders and assets');
  expect(await json(['import', second, '--app', 'A & B', ...to])).toMatchObject([
    { app: 'A & B', build: 'b1' },
  ]);
  await other.stop();
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, bytes.length >> 1)],
  ['cut to its first bytes', (bytes) => bytes.subarray(0, 10)],
  ['damaged', (bytes) => bytes.fill(0x55, bytes.length >> 1, (bytes.length >> 1) + 400)],
  [
    'given a path that escapes',
    async (bytes) => {
      const folder = scratch();
      writeFileSync(join(folder, 'file.zip'), bytes);
      writeFileSync(join(folder, 'xx_escaped'), 'text');
      expect((await run('zip', ['file.zip', 'xx_escaped'], { cwd: folder })).status).toBe(0);
      const zip = readFileSync(join(folder, 'file.zip'), 'latin1');
      return Buffer.from(zip.replaceAll('xx_escaped', '../escaped'), 'latin1');
    },
  ],
])('a file that is %s is refused, and changes nothing', async (_, spoil) => {
  const path = file(await spoil(readFileSync(exported)));
  const folder = scratch();
  for (const command of ['inspect', 'import']) {
    const { status, stdout, stderr } = await framescope([command, path, '--json', '--data', 'archive'], {
      cwd: folder,
    });
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(new RegExp(`cannot ${command} ${path}: .*(cut short|damaged|escape)`));
  }
  expect(readdirSync(folder)).toEqual([]);
  expect(readdirSync(join(path, '..'))).toEqual(['file']);
});

test.each(['the connection breaks', 'Ctrl-C comes'])('export keeps the old file whole if %s', async (how) => {
  let download;
  const fake = createServer((request, response) => {
    if (!request.url.endsWith('/file')) return void response.end('{"id":"a","state":"stored"}');
    response.writeHead(200, { 'Content-Length': 1e6 }).write(Buffer.alloc(1e5), () => (download = response));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void fake.close());
  await once(fake, 'listening');

  const path = file('the old one');
  const saving = start(FRAMESCOPE, [
    'export',
    'a',
    '-o',
    path,
    '--server',
    `127.0.0.1:${fake.address().port}`,
  ]);
  await until(() => download);
  if (how === 'Ctrl-C comes') saving.child.kill('SIGINT');
  else download.destroy();
  expect((await saving.done).status).toBe(how === 'Ctrl-C comes' ? 130 : 2);
  expect([readdirSync(join(path, '..')), readFileSync(path, 'utf8')]).toEqual([['file'], 'the old one']);
});
