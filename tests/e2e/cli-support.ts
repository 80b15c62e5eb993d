// What the command line's and the resilience tests share: a quick demo, and ways to follow a `run`.
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BUILD, DEMO, FRAMESCOPE, ROOT, freePort, run, scratch, start, until } from './harness';

/** Small enough to draw hundreds of frames a second. A frame has 13 passes and 20 draws. */
export const TINY = [DEMO, '--size', '32x32', '--draws', '4'];
export const TINY_SH = `'${DEMO}' ${TINY.slice(1).join(' ')}`;
/** Reports whatever times its arguments say, and ends at once. */
export const SCRIPTED = join(BUILD, 'tests/bin/scripted_program');
export const FIXTURE = join(ROOT, 'tests/fixtures/recording-v1.framescope-recording');

const frozen = readFileSync(FIXTURE);
export const FROZEN_ID = /[0-9a-f]{16}/.exec(frozen.toString('latin1'))[0];

export function file(bytes) {
  const path = join(scratch(), 'file');
  writeFileSync(path, bytes);
  return path;
}

/** The frozen recording under another id. */
export const copy = (id) => Buffer.from(frozen.toString('latin1').replace(FROZEN_ID, id), 'latin1');

export const framescope = (args, options = {}) => run(FRAMESCOPE, args, options);

/** Runs a command with --json, which must succeed and print one JSON document and nothing else. */
export async function json(args, options = {}) {
  const result = await framescope([args[0], '--json', ...args.slice(1)], options);
  expect(result.status, result.stderr).toBe(0);
  return JSON.parse(result.stdout);
}

/** The address of a server that is not there. */
export const absentServer = async () => `http://127.0.0.1:${await freePort()}`;

/** Starts `framescope run`, in a folder of its own. The demo's --times lets `presented` count its frames. */
export function startRun(flags, command, options = {}) {
  const cwd = scratch();
  const idFile = join(cwd, 'ids');
  const process = start(FRAMESCOPE, ['run', '--id-file', idFile, ...flags, '--', ...command], {
    cwd,
    ...options,
  });
  const ids = () => (existsSync(idFile) ? readFileSync(idFile, 'utf8').split('\n').slice(0, -1) : []);
  const presented = () => process.output.stdout.match(/^frame \d+ ms/gm)?.length ?? 0;
  const presentMore = (count) => {
    const goal = presented() + count;
    return until(() => presented() >= goal, `${count} more frames`);
  };
  return { ...process, cwd, ids, presented, presentMore, firstId: () => until(() => ids()[0], 'an id') };
}

export const isAlive = (pid) => existsSync(`/proc/${pid}`);

/** The servers that commands have started in the background on one of our archives. */
export function backgroundServers(data) {
  return readdirSync('/proc')
    .filter((pid) => {
      try {
        const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
        return /^\d+$/.test(pid) && words.includes('--background') && words.includes(data);
      } catch {
        return false;
      }
    })
    .map(Number);
}

export const backgroundEnd = (data) =>
  until(() => !backgroundServers(data).length, 'the background server to end');
