// Every view has a URL, and every URL opens something sensible.
import { expect, test } from 'vitest';
import {
  AXES,
  DEFAULT_STATE,
  formatAddress,
  parseAddress,
  recordingAddress,
  smoothingInEffect,
  SMOOTHINGS,
  TABS,
} from '../../dashboard/client/address';
import { between, fc } from './frames';

function open(url) {
  const { pathname, search } = new URL(url, 'http://127.0.0.1');
  return parseAddress(pathname, search);
}
const withState = (state) => ({ ...recordingAddress('ab12', '1'), state: { ...DEFAULT_STATE, ...state } });
const text = fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }));

test('links that people have shared keep their meaning', () => {
  expect(open('/recordings/ab12')).toMatchObject({ recording: 'ab12', stream: null });
  expect(
    open('/recordings/ab12/streams/2/scope?frame=90&smooth=0.25&axis=cpu&zoom=-1_2.5&fold=Post%2FBloom'),
  ).toMatchObject({
    stream: '2',
    scopeOnly: true,
    state: { frame: 90, smooth: 0.25, axis: 'cpu', zoom: { from: -1, to: 2.5 }, folded: ['Post/Bloom'] },
  });
});

test('a view with nothing chosen has a bare link', () => {
  expect(formatAddress(withState({}))).toBe('/recordings/ab12/streams/1');
});

test('any choices, with any names in them, come back from their URL', () => {
  const state = fc.record({
    frame: fc.option(fc.nat()),
    smooth: fc.constantFrom(...SMOOTHINGS),
    exact: fc.boolean(),
    axis: fc.constantFrom(...AXES),
    pass: fc.option(text),
    draw: fc.option(fc.nat()),
    folded: fc.array(text),
    tab: fc.constantFrom(...TABS),
  });
  fc.assert(
    fc.property(
      state.map(withState),
      (address) => void expect(open(formatAddress(address))).toEqual(address),
    ),
  );
});

test('a zoom comes back to within a pixel, even days into a recording', () => {
  fc.assert(
    fc.property(between(0, 1e9), between(0.01, 1e7), (from, length) => {
      const { plot } = open(formatAddress(withState({ plot: { from, to: from + length } }))).state;
      expect(Math.abs(plot.from - from) + Math.abs(plot.to - from - length)).toBeLessThan(length / 4000);
    }),
  );
});

test('parameters that make no sense take their defaults', () => {
  const query = 'frame=-1&smooth=7&axis=up&zoom=5_1&plot=0_Infinity&range=x&draw=1e3&tab=__proto__';
  expect(open(`/recordings/ab12/streams/1?${query}`).state).toEqual(DEFAULT_STATE);
});

test.each(['/nope', '/recordings/a%2F..%2Fb', '/recordings/a/streams', '/recordings/a/scope'])(
  '%s is no view',
  (path) => {
    expect(open(path)).toBeNull();
  },
);

test("a frame opened for its spike is not smoothed, and going live brings the user's smoothing back", () => {
  expect(smoothingInEffect({ ...DEFAULT_STATE, smooth: 10, frame: 5, exact: true })).toBe(0);
  expect(smoothingInEffect({ ...DEFAULT_STATE, smooth: 10, frame: null, exact: true })).toBe(10);
});
