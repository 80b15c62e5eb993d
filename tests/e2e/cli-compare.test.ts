// `compare` and its report, and the commands that keep a team's archive. Times are scripted, and so exact.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { SCRIPTED, TINY, file, framescope, json } from './cli-support';
import { ROOT, run, scratch, startServer } from './harness';

let server, env;
const cli = (...args) => framescope(args, { env });
const ask = (...args) => json(args, { env });

async function record(app, build, passes, { runs = 3, flags = [], scenario = '' } = {}) {
  const labels = {
    FRAMESCOPE_APP: app,
    FRAMESCOPE_BUILD: build,
    FRAMESCOPE_DEVICE: 'rig',
    FRAMESCOPE_SCENARIO: scenario,
  };
  const ids = Array.from({ length: runs }, async (_, seed) => {
    const noise = ['--seed', seed + 1, '--noise', 0.002, '--jitter', 0.01];
    const done = await run(SCRIPTED, [...noise, ...flags, ...passes], { env: { ...env, ...labels } });
    expect(done.status, done.stderr).toBe(0);
    return done.stdout.trim();
  });
  return Promise.all(ids);
}

const GAME = ['--app', 'game'];
let a;
beforeAll(async () => {
  server = await startServer();
  env = { FRAMESCOPE_SERVER: server.url };
  a = await record('game', 'A', ['shadows=2', 'scene=6,draws=40,code=1', 'bloom=1.5']);
  await record('game', 'same', ['shadows=2', 'scene=6,draws=40,code=1', 'bloom=1.5']);
  await record('game', 'B', ['shadows=2', 'scene=9,draws=55,code=2', 'bloom=1.5']);
});

describe('compare', () => {
  test.each([
    [0, ['build:A', 'build:same', '--check']],
    [0, ['build:B', 'build:A', '--check']],
    [1, ['build:A', 'build:B', '--check']],
    [1, ['build:A', 'build:B', '--check', '--allow-inconclusive']],
    [0, ['build:A', 'build:B']],
    [0, ['build:A', 'build:B', '--check', '--threshold', '80%']],
    [0, ['build:A', 'build:B', '--check', '--floor', '5ms']],
    [3, ['baseline', 'build:B', '--check']],
    [3, ['build:typo', 'build:B', '--check']],
    [2, ['build:A', 'build:typo', '--check', '--allow-inconclusive']],
    [3, ['build:A', 'build:same', '--check', '--frames', '5000-']],
    [0, ['baseline', 'build:B', '--check', '--allow-inconclusive']],
    [2, ['0000000000000000', 'build:B', '--check', '--allow-inconclusive']],
  ])('is status %i for %j', async (status, args) => {
    const result = await cli('compare', ...args, ...GAME);
    expect(result.status, result.stdout + result.stderr).toBe(status);
  });

  test('marks the guilty pass alone, first, with the counts that explain it', async () => {
    const { stdout } = await cli('compare', 'build:A', 'build:B');
    expect(stdout).toMatch(/^Regression: .*scene/);
    expect(stdout).toMatch(
      /PASS .*\n> scene +[\d.]+ ms +[\d.]+ ms +\+(49|50)\.\d% .*regression +Draws 40 → 55.*edited/,
    );
    expect(stdout).toMatch(/^ {2}bloom .*no change$/m);
    const { verdict, passes, url } = await ask('compare', 'build:A', 'build:B');
    expect([verdict, passes[0].name, passes[0].status]).toEqual(['regression', 'scene', 'matched']);
    expect(url).toContain(`${server.url}/compare?`);
  });

  test('takes a region, a range of frames and a rename', async () => {
    await record('zones', 'A', ['old=4'], { flags: ['--region', 'boss:61:120:1'] });
    await record('zones', 'B', ['new=4'], { flags: ['--region', 'boss:61:120:2'] });
    const pass = async (...flags) =>
      (await ask('compare', 'build:A', 'build:B', '--app', 'zones', '--rename', 'old=new', ...flags)).passes;
    expect(await pass('--region', 'boss')).toMatchObject([{ status: 'matched', verdict: 'regression' }]);
    expect(await pass('--frames', '-60', '--warmup', 0)).toMatchObject([{ verdict: 'no-change' }]);

    const printed = async (...flags) =>
      (await cli('compare', 'build:A', 'build:B', '--app', 'zones', ...flags)).stdout;
    const part = await printed('--region', 'boss', '--frames', '70-');
    expect(part).toMatch(/^Frames +region boss, from 70$/m);
    expect(part).toContain('If new is old renamed');
    expect(await printed('--region', 'Boss')).toContain('Their regions: boss.');

    const [rename] = await ask('rename-pass', 'old', 'new', '--app', 'zones');
    expect(await ask('rename-pass', '--list', '--app', 'zones')).toMatchObject([{ from: 'old', to: 'new' }]);
    await ask('rename-pass', '--remove', rename.id);
    expect(await ask('rename-pass', '--list', '--app', 'zones')).toEqual([]);
  });

  test('holds the head to a rules file, and the one in the docs is read', async () => {
    const check = (rules) =>
      cli('compare', 'build:A', 'build:same', ...GAME, '--check', '--rules', file(rules));
    const over = await check('[[budget]]\npass = "scene"\ngpu_ms = "5500 us"\ndraws = 40');
    expect(over.status).toBe(1);
    expect(over.stdout).toMatch(/^> gpu_ms of scene .* 5\.50 ms +exceeded$/m);
    expect(over.stdout).toMatch(/^ {2}draws of scene +40 +40 +met$/m);
    expect(await check('\n[[budget]]\ngpu = 1')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('file:3: gpu'),
    });
    const [, documented] = /```toml\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/ci.md'), 'utf8'));
    expect((await check(documented)).stdout).toMatch(/frame_p95_ms .* 16\.60 ms/);
  });

  test('passes once the regression is accepted, until that is withdrawn', async () => {
    const check = () => cli('compare', 'build:A', 'build:B', ...GAME, '--check');
    const [{ id }] = await ask('accept', 'build:B', ...GAME, '--pass', 'scene', '--reason', '[more, trees]');
    expect(await check()).toMatchObject({ status: 0, stdout: expect.stringContaining(': [more, trees]') });
    expect((await cli('accept', '--list')).stdout).toContain(id);
    await ask('accept', '--withdraw', id);
    expect((await check()).status).toBe(1);
  });

  test('offers a command that accepts what fails in every scenario', async () => {
    for (const [scenario, slower] of [
      ['city', ['a=4', 'b=2']],
      ['cave', ['a=2', 'b=3']],
    ]) {
      await record('two', 'A', ['a=2', 'b=2'], { scenario });
      await record('two', 'B', slower, { scenario });
    }
    const check = () => cli('compare', 'build:A', 'build:B', '--app', 'two', '--check');
    const [, words] = /framescope (accept .* --reason)/.exec((await check()).stdout);
    await ask(...words.split(' '), 'meant');
    expect((await check()).status).toBe(0);
    expect((await cli('accept', 'typo', '--app', 'two', '--reason', 'x')).stderr).toContain('no recordings');
  });

  test('keeps the link of a report with many rules, or says that it lacks them', async () => {
    const report = async (count) => {
      const rules = file('[[budget]]\npass = "scene"\ngpu_ms = 50\n'.repeat(count));
      return (await cli('compare', 'build:A', 'build:B', ...GAME, '--rules', rules, '--markdown', '-'))
        .stdout;
    };
    expect(await report(35)).toMatch(/\[Open it in Framescope\]\(\S+rules=.*\[scene\]\(/s);
    expect(await report(100)).toContain('too long for a link');
  });

  test('of two captures names the draw that differs, and how', async () => {
    const capture = async (...flags) =>
      (await server.record([...TINY, '--fps', 0, ...flags], { flags: ['--frames', 3, '--capture-frame', 3] }))
        .summary.captures[0];
    const [plain, marble] = [await capture(), await capture('--marble')];
    const { status, stdout } = await cli('compare', plain, marble, '--check');
    expect(status).toBe(3);
    expect(stdout).toMatch(/^Different: .*Floor/);
    expect(stdout).toMatch(/colour +0\.3, 0\.31, 0\.39, 0\.3 +0\.42, 0\.62, 0\.52, 0\.2$/m);
    const same = await ask('compare', plain, plain);
    expect([same.verdict, same.passes.length, same.passes[0].status]).toEqual(['no-change', 13, 'matched']);
    expect((await cli('compare', plain, 'build:A')).stderr).toContain('is a capture');

    const [note] = await ask('note', marble, 'too dear', '--draw', 'Floor #4');
    expect(note).toMatchObject({ capture: marble, pass: 1, draw: 4 });
  });
});

test("names stay text in the report, as GitHub's renderer shows it", async () => {
  const pieces = [
    '<b>',
    '<!--',
    '|',
    '\\|',
    '`',
    '``',
    '*',
    '__',
    '~~',
    '[a](b)',
    '![',
    '&amp;',
    '@octocat',
    '#1',
    ' ',
    'x',
    '\\',
    'www.example.com',
    'http://example.com',
    'a@example.com',
    ':tada:',
    '$',
    '- ',
    '1. ',
    'GH-1',
  ];
  const random = fc.sample(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }), {
    seed: 1,
    numRuns: 20,
  });
  const names = [
    ...new Set(
      [...pieces, ...random.map((each) => each.join(''))].map((name) => name.replace(/ +/g, ' ').trim()),
    ),
  ]
    .filter((name) => name && !name.startsWith('--'))
    .slice(0, 40);
  const app = '<img src> | @team `x` [a](http://example.com)';
  await record(
    app,
    'A',
    names.map((name) => `${name}=1`),
  );
  await record(
    app,
    '`B` @b',
    names.map((name) => `${name}=2`),
    { flags: ['--driver', '<i>@driver</i>\n# x'] },
  );
  const report = join(scratch(), 'report.md');
  await cli('compare', 'build:A', 'build:`B` @b', '--app', app, '--markdown', report);
  const extensions = ['table', 'autolink', 'strikethrough', 'tasklist'].flatMap((name) => ['-e', name]);
  const html = (await run('cmark-gfm', ['--unsafe', ...extensions, report])).stdout;

  const entities = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&amp;': '&' };
  const textOf = (markup) => markup.replace(/<[^>]*>/g, '').replace(/&\w+;/g, (entity) => entities[entity]);
  const rows = [
    ...html.matchAll(
      /<tr>\n<td>(?:<strong>)?<a href="[^"]*pass=[^"]*">(.*?)<\/a>(?:<\/strong>)?<\/td>\n<td[^>]*>(.*?)</g,
    ),
  ];
  expect(rows.map((row) => textOf(row[1])).sort()).toEqual(names.sort());
  for (const row of rows) expect(row[2]).toMatch(/^[\d.]+ ms$/);
  expect(html).toMatch(/^<h2>/);
  expect(textOf(html)).toContain(app);
  expect(textOf(html)).toContain('<i>@driver</i>');
  const ours = /^(h2|h3|p|a|ul|li|code|strong|table|thead|tbody|tr|th|td|details|summary)$/;
  for (const [, tag] of html.matchAll(/<\/?([^\s>]*)/g)) expect(tag).toMatch(ours);
  for (const [, link] of html.matchAll(/href="([^"]*)"/g))
    expect(link.startsWith(`${server.url}/compare?`)).toBe(true);
  // A forge finds these in the rendered text, but not in code.
  expect(textOf(html.replace(/<code>.*?<\/code>/g, ''))).not.toMatch(/[@#$]|:\w+:|GH-|example/);
});

describe('the archive', () => {
  const ids = async (...flags) => (await ask('list', ...flags)).map((recording) => recording.id).sort();

  test('is named, tagged, marked, noted and searched', async () => {
    await ask('rename', a[0], 'Boss fight');
    await ask('tag', a[0], 'baseline', '[x y]');
    await ask('pin', a[1]);
    await ask('baseline', 'build:A', ...GAME);
    await ask('note', a[0], 'A hitch\nhere', '--frame', 7);
    expect(await ids('boss', 'game')).toEqual([a[0]]);
    expect(await ids('--tag', '[x y]')).toEqual([a[0]]);
    expect(await ids('--pinned')).toEqual([a[1]]);
    expect(await ids('--baseline')).toEqual([...a].sort());
    expect(await ids('--until', '2001-01-01')).toEqual([]);
    expect((await cli('compare', 'baseline', 'build:B', ...GAME, '--check')).status).toBe(1);
    expect((await cli('show', a[0])).stdout).toMatch(/^Name +Boss fight$[^]*frame 7 +A hitch\n +here$/m);
    await ask('pin', a[1], '--remove');
    await ask('baseline', 'build:A', ...GAME, '--remove');
    expect([await ids('--pinned'), await ids('--baseline')]).toEqual([[], []]);
  });

  test('is paged, and says how to go on', async () => {
    const all = await ask('list', ...GAME);
    expect(await ask('list', ...GAME, '--limit', 2, '--offset', 3)).toEqual(all.slice(3, 5));
    expect((await cli('list', ...GAME, '--limit', 2)).stderr).toContain('1 to 2 of 9; for more: --offset 2');
  });

  test('deletes nothing if an id or an app is in doubt, and undoes and logs a deletion', async () => {
    expect((await cli('delete', a[0], '0000000000000000')).status).toBe(2);
    expect((await cli('delete', 'build:A')).stderr).toContain('several apps');
    expect(await ids('--trash')).toEqual([]);
    await ask('delete', 'build:same');
    expect(await ids('--trash')).toHaveLength(3);
    expect((await cli('storage', '--sweep')).stdout).toMatch(/^game +- +\d+ /m);
    await ask('undelete', 'build:same');
    expect(await ids('--build', 'same')).toHaveLength(3);
    expect((await cli('audit')).stdout).toMatch(/delete|trash/);
  });

  test("shows a pass's trend", async () => {
    const { stdout } = await cli('trend', ...GAME, '--pass', 'scene');
    expect(stdout).toMatch(/^A .* 3 +(5\.9|6\.0)\d ms[^]*^B .* 3 +(8\.9|9\.0)\d ms/m);
    expect((await cli('trend', ...GAME, '--list')).stdout).toContain('bloom');
  });
});
