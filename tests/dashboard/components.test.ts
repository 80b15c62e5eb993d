// Decoding and printing the numbers that pictures, vertices and uniforms store.
import { expect, test } from 'vitest';
import {
  decodeHalf,
  formatComponent,
  readComponent,
  readVector,
  vectorBytes,
} from '../../dashboard/client/components';
import { fc } from './frames';

const bytes = (hex) => new DataView(Uint8Array.from(Buffer.from(hex, 'hex')).buffer);
const word = (bits) => new DataView(Uint32Array.of(bits).buffer);

test.each([
  ['Unorm8', '00ff33', [0, 1, 0.2]],
  ['Snorm8', '7f818000', [1, -1, -1, 0]],
  ['Uint8', 'ff01', [255, 1]],
  ['Sint8', 'ff80', [-1, -128]],
  ['Unorm16', 'ffff3333', [1, 0.2]],
  ['Snorm16', 'ff7f0080', [1, -1]],
  ['Uint16', '3412', [0x1234]],
  ['Sint16', 'feff', [-2]],
  ['Uint32', 'ffffffff', [4294967295]],
  ['Sint32', '00000080', [-2147483648]],
  ['Float16', '003c00c0ff7b0100', [1, -2, 65504, 2 ** -24]],
  ['Float16', '007c00fc007e0080', [Infinity, -Infinity, NaN, -0]],
  ['Float32', '0000c03f', [1.5]],
  ['Float64', '9a9999999999b93f', [0.1]],
  ['Unorm32', 'ffffffff', [1]],
  ['Snorm32', 'ffffff7f00000080', [1, -1]],
  ['Fixed32', '008001000000ffff', [1.5, -1]],
  ['Bool32', '0000000000010000', [0, 1]],
  ['Unorm1010102', 'ff03f07f', [1, 0, 1, 1 / 3]],
  ['Snorm1010102', 'ff010880', [1, -1, 0, -1]],
  ['Uint1010102', '010830c0', [1, 2, 3, 3]],
  ['Sint1010102', 'ff0b00e0', [-1, 2, -512, -1]],
  ['Float111110', 'c0032070', [1, 2, 0.5]],
])('%s %s is decoded as the format defines it', (component, hex, values) => {
  expect(vectorBytes(component, values.length)).toBe(hex.length / 2);
  expect(readVector(bytes(`ee${hex}`), 1, component, values.length)).toEqual(values);
});

test('a vector that runs past the end is not read', () => {
  expect(readVector(bytes('0000803f0000'), 0, 'Float32', 2)).toBeNull();
  expect(readVector(bytes('0000803f'), -1, 'Uint8', 1)).toBeNull();
});

test('packed integers come back as they were packed', () => {
  const ten = fc.integer({ min: -512, max: 511 });
  fc.assert(
    fc.property(ten, ten, ten, fc.integer({ min: -2, max: 1 }), (x, y, z, w) => {
      const bits = (x & 1023) | ((y & 1023) << 10) | ((z & 1023) << 20) | (w << 30);
      expect(readVector(word(bits), 0, 'Sint1010102', 4)).toEqual([x, y, z, w]);
    }),
  );
});

test('every normal half is the float with the same sign, exponent and mantissa', () => {
  const wrong = [];
  for (let bits = 0x400; bits < 0x7c00; bits++) {
    if (decodeHalf(bits) !== word((bits << 13) + (112 << 23)).getFloat32(0, true)) wrong.push(bits);
  }
  expect(wrong).toEqual([]);
});

test.each([
  [Math.fround(0.1), 'Float32', '0.1'],
  [Math.fround(1 / 3), 'Float32', '0.33333334'],
  [Math.fround(3.4028235e38), 'Float32', '3.4028235e+38'],
  [1 - 2 ** -24, 'Float32', '0.99999994'],
  [0.333251953125, 'Float16', '0.3333'],
  [65504, 'Float16', '65504'],
  [128 / 255, 'Unorm8', '0.502'],
  [4294967295, 'Uint32', '4294967295'],
  [-0, 'Float32', '-0'],
  [NaN, 'Float16', 'NaN'],
  [-Infinity, 'Float32', '-Inf'],
  [1, 'Bool32', 'true'],
])('%s as %s is written %s', (value, component, text) => {
  expect(formatComponent(value, component)).toBe(text);
});

test('a float’s text reads back as the same float, in nine digits or fewer', () => {
  fc.assert(
    fc.property(fc.float({ noNaN: true, noDefaultInfinity: true }), (value) => {
      const back = Number(formatComponent(value, 'Float32'));
      expect(Math.fround(back)).toBe(value);
      expect(Number(back.toPrecision(9)) + 0).toBe(back + 0);
    }),
  );
});

test.each([
  ['Float16', 0x7bff],
  ['Unorm16', 0xffff],
])('the text of every %s is no nearer to a neighbour than to itself', (component, last) => {
  const value = (code) => readComponent(word(code), 0, component);
  const wrong = [];
  for (let code = 1; code < last; code++) {
    const off = (other) => Math.abs(Number(formatComponent(value(code), component)) - value(other));
    if (off(code) > Math.min(off(code - 1), off(code + 1)) * (1 + 1e-9)) wrong.push(code);
  }
  expect(wrong).toEqual([]);
});
