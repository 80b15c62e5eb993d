// Runs the Windows build's programs under Wine, from a folder whose name is hard to get right.
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { freePort, scratch, start, until } from '../../e2e/harness';

/** No single code page has all of these letters, and one takes two units of UTF-16. */
export const AWKWARD = 'Zoë’s 游戏 проба 🎮 #1';

export function awkwardFolder() {
  const folder = join(scratch(), AWKWARD);
  mkdirSync(folder);
  return folder;
}

/** What a Windows program calls a file of ours. */
export const windowsPath = (path) => `Z:${path.replaceAll('/', '\\')}`;

const bin = awkwardFolder();
cpSync(join(process.env.WINDOWS_BUILD, 'bin'), bin, { recursive: true });

export const example = (name) => windowsPath(join(bin, `framescope-example-${name}.exe`));

export const startExe = (exe, args, options = {}) => start('wine', [exe, ...args], options);

export const startCli = (args, options = {}) => startExe(join(bin, 'framescope.exe'), args, options);
export const cli = (args, options = {}) => startCli(args, options).done;

/** Runs a command with --json, which must succeed. */
export async function json(args, options = {}) {
  const result = await cli([args[0], '--json', ...args.slice(1)], options);
  expect(result.status, result.stderr).toBe(0);
  return JSON.parse(result.stdout);
}

export async function serve({ folder = awkwardFolder(), port = undefined, flags = [] } = {}) {
  port ??= await freePort();
  const data = windowsPath(folder);
  const process = startCli(['serve', '--json', '--data', data, '--listen', `127.0.0.1:${port}`, ...flags]);
  const started = await until(() => JSON.parse(process.output.stdout), 'the server to start');
  const get = async (route) => (await fetch(`${started.url}/api/v1/${route}`)).json();
  return { ...process, ...started, folder, data, port, get };
}
