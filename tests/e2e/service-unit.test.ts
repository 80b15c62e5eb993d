// deploy/framescope.service, through systemd's own tools, and against what a server really does.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FIXTURE, json } from './cli-support';
import { FRAMESCOPE, ROOT, run, scratch } from './harness';
import { serve } from './network';

const unit = readFileSync(join(ROOT, 'deploy/framescope.service'), 'utf8');
const setting = (name) => [...unit.matchAll(new RegExp(`^${name}=(.*)`, 'gm'))].map((match) => match[1]);
const analyze = (...args) => run('systemd-analyze', ['--no-pager', ...args]);
const present = (await run('sh', ['-c', 'command -v systemd-analyze'])).status === 0;
if (!present) console.warn('skipped, since there is no systemd-analyze');

/** The system calls of groups such as "@privileged @resources". */
async function calls(groups) {
  const { stdout } = await analyze('syscall-filter', ...groups);
  const names = stdout.match(/(?<=^ {4})[@\w-]+$/gm);
  const inner = names.filter((name) => name.startsWith('@'));
  return [...names, ...(inner.length ? await calls(inner) : [])];
}

describe.skipIf(!present)('the unit', () => {
  test('is valid, and its exposure is under 2 of 10', async () => {
    const file = join(scratch(), 'framescope.service');
    writeFileSync(file, unit.replace('/usr/bin/framescope', `"${FRAMESCOPE}"`));
    const verified = await analyze('verify', '--man=no', '--recursive-errors=no', file);
    expect(verified).toMatchObject({ status: 0, stderr: expect.not.stringContaining('framescope.service') });
    expect((await analyze('security', '--offline=true', '--threshold=19', file)).status).toBe(0);
  });

  test('allows every system call and kind of socket that a working server uses', async () => {
    const trace = join(scratch(), 'trace');
    const server = await serve(['--tls', '--require-tokens'], { through: ['strace', '-Dfqqo', trace] });
    const at = ['--data', server.data];
    const [{ id }] = await json(['import', FIXTURE, ...at]);
    await json(['compare', id, id, ...at]);
    await json(['backup', join(scratch(), 'backup'), ...at]);
    await json(['delete', id, ...at]);
    await json(['storage', '--empty-trash', ...at]);
    await server.stop();

    const [allowing, denying] = setting('SystemCallFilter').map((line) => line.replace('~', '').split(' '));
    const denied = await calls(denying);
    const allowed = (await calls(allowing)).filter((name) => !denied.includes(name));
    // SQLite hands its files to the database's owner, but only as root.
    if (process.getuid() === 0) allowed.push('fchown');
    const text = readFileSync(trace, 'utf8');
    const used = [...new Set(text.match(/(?<=^\d+ +)\w+(?=\()/gm))];
    expect(used).toContain('listen');
    expect(used.filter((name) => !allowed.includes(name))).toEqual([]);
    const families = setting('RestrictAddressFamilies')[0].split(' ');
    for (const family of text.match(/(?<= socket\()\w+/g)) expect(families).toContain(family);
    expect(text).not.toContain('PROT_WRITE|PROT_EXEC');
  });
});
