// The man page through man, and the completions through the shells themselves.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { framescope } from './cli-support';
import { run, scratch } from './harness';

const [scripts, cwd] = [scratch(), scratch()];
beforeAll(async () => {
  writeFileSync(join(cwd, 'settings.toml'), '');
  // A package is built with no home, and so no default archive.
  const env = { HOME: undefined, XDG_DATA_HOME: undefined };
  const files = {
    page: 'manual',
    bash: 'completion bash',
    _framescope: 'completion zsh',
    fish: 'completion fish',
  };
  for (const [name, command] of Object.entries(files)) {
    const printed = await framescope(command.split(' '), { env });
    expect(printed).toMatchObject({ status: 0, stderr: '' });
    writeFileSync(join(scripts, name), printed.stdout);
  }
});

test('the man page has every command and flag that --help has, and no fault', async () => {
  const shown = await run('man', ['--warnings', '--local-file', join(scripts, 'page')], {
    env: { MANWIDTH: '200', LC_ALL: 'C.UTF-8' },
  });
  expect(shown).toMatchObject({ status: 0, stderr: '' });
  const sections = shown.stdout.split(/^ {3}(?=framescope )/m);
  const check = async (path) => {
    const { stdout } = await framescope([...path, '--help']);
    const own = sections.find((text) => text.startsWith(`framescope ${path.join(' ')} `));
    const flags = stdout.match(/(?<=^ {2}(-\w,)?)--[\w-]+/gm).filter((flag) => flag !== '--version');
    for (const flag of flags) expect(`${sections[0]}${own}`, path.join(' ')).toContain(flag);
    if (path.length) expect(own, path.join(' ')).toBeDefined();
    let count = 1;
    for (const name of stdout.match(/(?<=^ {2})[a-z][a-z-]+(?= {2})/gm) ?? []) {
      count += await check([...path, name]);
    }
    return count;
  };
  expect(await check([])).toBeGreaterThan(30);
  expect(shown.stdout).not.toContain('--background');
});

/** Types a line and a tab into an interactive shell, and gives the line that results. */
const TYPIST = `
zmodload zsh/zpty
zpty shell $1
zpty -w shell "$2; framescope() { echo \\"<\\$*>\\"; }"
zpty -w shell 'echo READ""Y'
zpty -r shell line '*READY*'
shift 2
for typed; do
  zpty -w shell "framescope $typed"$'\\t'
  zpty -r shell line '*<*>*'
  print -r -- \${\${line##*<}%%>*}
done`;

const CASES = [
  ['doc', 'doctor'],
  ['token cre', 'token create'],
  ['token create x --ro', 'token create x --role'],
  ['run --gpu-timing diff', 'run --gpu-timing differenced'],
  ['--json list --fing', '--json list --fingerprint'],
  ['list --json --pinn', 'list --json --pinned'],
  ['token --json cre', 'token --json create'],
  ['serve --config sett', 'serve --config settings.toml'],
  ['import sett', 'import settings.toml'],
  ['run --frames 3 -- vulkaninf', 'run --frames 3 -- vulkaninfo'],
  ['run -- ls --gpu-t', 'run -- ls --gpu-t'],
  ['list --gpu-t', 'list --gpu-t'],
];

test.each([
  ['bash', 'bash --norc -i', () => `source '${scripts}/bash'`],
  ['zsh', 'zsh -f -i', () => `fpath+='${scripts}'; autoload compinit; compinit -u -D`],
])('%s completes commands, flags, choices, files and programs', async (_, shell, setUp) => {
  const typed = CASES.map(([start]) => start);
  const done = await run('zsh', ['-fc', TYPIST, 'typist', shell, setUp(), ...typed], {
    cwd,
    env: { TERM: 'dumb', HOME: scripts },
  });
  expect(done.stdout.trim().split('\n')).toEqual(CASES.map(([, whole]) => whole));
});

test('fish completes the same', async () => {
  const script = `source $argv[1]
    for typed in $argv[2..]; echo (complete -C "framescope $typed" | string split -f1 \\t)[1]; end`;
  const typed = CASES.map(([start]) => start);
  const done = await run('fish', ['--no-config', '-c', script, '--', join(scripts, 'fish'), ...typed], {
    cwd,
    env: { HOME: scripts },
  });
  expect(done.stderr).toBe('');
  expect(done.stdout.split('\n').slice(0, -1)).toEqual(
    CASES.map(([start, whole]) => (start === whole ? '' : whole.split(' ').at(-1))),
  );
});
