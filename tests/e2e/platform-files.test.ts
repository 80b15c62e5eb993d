// What builds on every system reaches the system only through its platform files.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './harness';

const PORTABLE = ['schema', 'storage', 'server', 'agent/core', 'agent/include', 'agent/transport'];
const PLATFORM_FILE = /\/(platform|linux)\/|\/platform_\w+\.\w+$|_(posix|linux|android|windows)\.\w+$/;

/** Besides C++'s own, which have no suffix. */
const ALLOWED_HEADER = new RegExp(
  '^((boost|CLI|curl|flatbuffers|openssl|spdlog|toml\\+\\+)/.*' +
    '|(framescope\\w*|qrencode|spng|sqlite3|xxhash|zip|zstd\\w*|stddef|stdint|string)\\.h(pp)?)$',
);
/** Standard headers let these through on Linux. */
const NOT_STANDARD = new RegExp(
  '\\b(popen|mkdtemp|setenv|strptime|timegm|gmtime_r|localtime_r|strn?casecmp|isatty|getpid|ssize_t|pid_t' +
    '|SIG(HUP|KILL|PIPE|CHLD|QUIT|USR[12])|__int128|__builtin_\\w+|__attribute__)\\b',
);

/** The lines of a source that tie it to one system or compiler. */
function offences(source) {
  const code = source.replace(/\/\*[^]*?\*\/|\/\/.*|"(\\.|[^"\\\n])*"/g, '');
  // A compiler's extension may stand under a test for that compiler.
  const unguarded = code.replace(/^#\s*(el)?if.*(__GNUC__|__clang__|_MSC_VER)[^]*?^#\s*endif/gm, '');
  const headers = [...code.matchAll(/^#\s*include <(.*\..*)>/gm)].map((match) => match[1]);
  return [
    ...headers.filter((header) => !ALLOWED_HEADER.test(header)),
    ...unguarded.split('\n').flatMap((line) => NOT_STANDARD.exec(line)?.[0] ?? []),
  ];
}

const sources = PORTABLE.flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`),
).filter((file) => /\.(c|cpp|h|hpp|inc)$/.test(file));
const read = (file) => readFileSync(join(ROOT, file), 'utf8');

test('the check finds system headers, POSIX calls and GNU extensions, but not in comments', () => {
  const source = [
    '#include <unistd.h>',
    '#include <sys/mman.h>',
    '#include <windows.h>',
    '#include <vector>',
    '#include <boost/asio/post.hpp>',
    '// It raises no SIGPIPE.',
    'auto* pipe = popen("setenv", "r");',
    '#if defined(__GNUC__)',
    '__attribute__((cold))',
    '#endif',
    'int bits = __builtin_clz(1);',
  ];
  expect(offences(source.join('\n'))).toEqual([
    'unistd.h',
    'sys/mman.h',
    'windows.h',
    'popen',
    '__builtin_clz',
  ]);
});

test('only platform files include system headers', () => {
  const files = sources.filter((file) => !PLATFORM_FILE.test(file));
  expect(files).toContain('storage/lock.cpp');
  expect(files.flatMap((file) => offences(read(file)).map((offence) => `${file}: ${offence}`))).toEqual([]);
});
