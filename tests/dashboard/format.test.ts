// Figures carry their units, and unknown is never zero.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import {
  formatBytes,
  formatClock,
  formatCommand,
  formatCount,
  formatMs,
  formatPartial,
  formatShortCount,
} from '../../dashboard/client/format';
import { matches } from '../../dashboard/client/search';
import { between, fc } from './frames';

test.each([
  [formatMs, 16.6667, '16.7 ms'],
  [formatMs, 9.999, '10.0 ms'],
  [formatMs, 0.0123, '0.012 ms'],
  [formatMs, 0.0001, '<0.001 ms'],
  [formatMs, 999.7, '1.00 s'],
  [formatMs, 0, '0 ms'],
  [formatCount, 393258, '393,258'],
  [formatCount, 0.25, '0.25'],
  [formatShortCount, 12_345_678, '12.3M'],
  [formatBytes, 512, '512 B'],
  [formatBytes, 480 * 270 * 8, '1,013 KiB'],
  [formatBytes, 1024 * 1024 - 1, '1.00 MiB'],
  [formatBytes, 1920 * 1080 * 4, '7.91 MiB'],
  [formatClock, 59_600, '1:00'],
  [formatClock, 26 * 3_600_000 + 61_000, '26:01:01'],
])('%o writes %f as %s', (format, value, text) => expect(format(value)).toBe(text));

test('an unknown figure is a dash, and a sum with unknown parts is a lower bound', () => {
  expect([formatMs, formatCount, formatShortCount, formatBytes].map((format) => format(null))).toEqual(
    Array(4).fill('–'),
  );
  expect([formatPartial(900, 0), formatPartial(900, 2), formatPartial(0, 3)]).toEqual([
    '900',
    '≥ 900',
    'unknown',
  ]);
});

test('a written time reads back to three digits or a microsecond', () => {
  fc.assert(
    fc.property(between(0.001, 1e8), (ms) => {
      const [number, unit] = formatMs(ms).replaceAll(',', '').split(' ');
      expect(Math.abs(number * (unit === 's' ? 1000 : 1) - ms)).toBeLessThanOrEqual(
        Math.max(0.00051, ms * 0.0051),
      );
    }),
  );
});

test('a shell reads a copied command line back as the same words', () => {
  const words = ['plain', 'two words', "it's", '$HOME', '*', '', '"quoted"', 'a\\b', '#', '~'];
  const printed = execFileSync('sh', ['-c', formatCommand(['printf', '%s\\n', ...words])], {
    encoding: 'utf8',
  });
  expect(printed.split('\n').slice(0, -1)).toEqual(words);
});

test('a filter needs all its words, in any field and any case, and takes them as plain text', () => {
  const fields = ['Racer', null, 'main', 'c++ (debug)'];
  expect(['', 'MAIN rac', 'c++ (', 'racer beta', '.*'].map((query) => matches(query, fields))).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
});
