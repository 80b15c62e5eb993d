// A comparison's and a trend's links, words and layout.
import { describe, expect, test } from 'vitest';
import { formatAddress, parseAddress } from '../../dashboard/client/address';
import { compareAddress, trendsAddress } from '../../dashboard/client/compare-address';
import {
  briefChange,
  caseKey,
  differences,
  formatChange,
  pairCaptures,
  passInCaptures,
  parsePercent,
  qualifiedVerdict,
  select,
  toPercent,
} from '../../dashboard/client/compare-describe';
import { comparisonAt, nextMarked, passChoices } from '../../dashboard/client/trend-reading';
import { alignScopes, blockAt, histogram, placeChange } from '../../dashboard/timeline/compare-layout';
import { stretches, valueRange, valueTicks } from '../../dashboard/timeline/trend-layout';
import { between, fc } from './frames';

const shape = (places, more = {}) => ({
  width: 64,
  height: 64,
  members: places.length,
  places,
  share: 1,
  ...more,
});

/** Each side is its time and its places, or null. */
const pass = (name, base, head, more = {}) => ({
  key: `key of ${name}`,
  name,
  base_name: null,
  case: 0,
  verdict: 'no-change',
  gated: true,
  accepted: null,
  base_ms: base && base[0],
  head_ms: head && head[0],
  base_shape: base && shape(base.slice(1)),
  head_shape: head && shape(head.slice(1)),
  counts: [],
  programs: [],
  ...more,
});

const reparse = (address) => {
  const { pathname, search } = new URL(formatAddress(address), 'http://server');
  return parseAddress(pathname, search);
};

describe('links', () => {
  const text = fc.option(fc.string({ minLength: 1, unit: 'grapheme' }));

  test('any names survive the trip through a URL', () => {
    fc.assert(
      fc.property(
        fc.record({ app: text, scenario: text, device: text, pass: text }),
        text,
        (labels, build) => {
          const zoom = { from: 1.5, to: 4 };
          const comparison = compareAddress({ ...labels, base: build, rules: build, tab: 'runs', zoom });
          const trend = trendsAddress({ ...labels, build, builds: 50, zoom });
          expect([reparse(comparison), reparse(trend)]).toEqual([comparison, trend]);
        },
      ),
    );
  });

  test('a threshold that is no number is kept for the server to refuse, and an empty one is not given', () => {
    expect(parseAddress('/compare', '?threshold=lots&warmup=')).toEqual(
      compareAddress({ threshold: 'lots' }),
    );
  });
});

describe('words', () => {
  test.each([
    [0.12, '+12%'],
    [-0.034, '−3.4%'],
    [0.05, '+5.0%'],
    [0.0999, '+10%'],
    [-0.0001, '0%'],
    [12.5, '+1,250%'],
    [null, '–'],
  ])('a change of %s reads %s', (change, text) => expect(formatChange(change)).toBe(text));

  test('a threshold is read as people type it, and shown as it was typed', () => {
    expect(['7', '7%', ' 7.0 % ', '2,5', '.5'].map(parsePercent)).toEqual([0.07, 0.07, 0.07, 0.025, 0.005]);
    expect(['', 'five', '-5', '1,000', '5 ms'].map(parsePercent)).toEqual([null, null, null, null, null]);
    expect(toPercent(0.07)).toBe(7);
  });

  test('a pass that fails by a count is known by that count, and not by its unchanged time', () => {
    const counts = [{ name: 'Draws', base: 40, head: 60, verdict: 'regression', accepted: null }];
    const changes = [0.001, 0.3].map((change) =>
      pass('scene', [6, 0], [6, 0], { status: 'matched', change, threshold: 0.05, counts }),
    );
    expect(changes.map(briefChange)).toEqual(['draws +50%', '+30%']);
  });

  test('the differences of a pass name its size, counts and programs, and nothing that is unknown', () => {
    const count = (id, name, base, head) => ({ id, name, base, head, unit: 'count', estimate: false });
    const changed = pass('bloom', [1, 0], [2, 0], {
      head_shape: shape([0], { width: 128 }),
      counts: [
        count('draws', 'Draws', 4, 1200),
        count('vertices', 'Vertices', null, 9),
        count('clears', 'Clears', 1, 1),
        count('target_pixels', 'Target pixels', 4096, 8192),
      ],
      programs: [{ name: 'Blur', status: 'edited' }],
    });
    expect(differences(changed)).toEqual(['target 64×64 → 128×64', 'draws 4 → 1,200', 'shader edited: Blur']);
  });
});

describe('selection', () => {
  const one = (scenario) => ({
    app: 'game',
    scenario,
    device: null,
    stream: 'main',
    frame: [],
    base: [{}],
    head: [{}],
  });
  const comparison = {
    cases: [one('city'), one('cave')],
    passes: [
      pass('meant', [1, 0], [9, 0], { verdict: 'regression', accepted: { reason: 'Meant' } }),
      pass('ignored', [1, 1], [8, 1], { verdict: 'regression', gated: false }),
      pass('guilty', [1, 2], [2, 2], { verdict: 'regression' }),
      pass('drips', [1, 0], [1, 0], { case: 1 }),
    ],
  };
  const selected = (wanted) => {
    const found = select(comparison, { case: null, pass: null, figure: null, ...wanted });
    return [found.case.scenario, found.subject.name];
  };

  test('with nothing named, it is the worst pass that fails the gate', () => {
    expect(selected({})).toEqual(['city', 'guilty']);
    expect(selected({ case: '7', pass: 'gone' })).toEqual(['city', 'guilty']);
  });

  test('a case is named by its place or its labels, and a pass by its key or name', () => {
    for (const wanted of [
      { case: '1' },
      { case: caseKey(one('cave')) },
      { pass: 'drips' },
      { pass: 'key of drips' },
    ])
      expect(selected(wanted)).toEqual(['cave', 'drips']);
  });

  test('a numbered pass is found in captures by its plain name, unless the number is its own', () => {
    const passes = ['Blur', 'Blur (2)', 'Cascade (2)'].map((name) => ({ name }));
    expect(passes.map((one) => passInCaptures(one, passes))).toEqual([
      { pass: 'Blur', nth: 1 },
      { pass: 'Blur', nth: 2 },
      { pass: 'Cascade (2)' },
    ]);
  });

  test('captures of one frame number are paired ahead of newer ones', () => {
    const [a, b, c, d] = [10, 50, 10, 70].map((frame, id) => ({ id, frame }));
    expect(pairCaptures([a, b], [c, d])).toEqual([a, c]);
    expect(pairCaptures([a, b], [d])).toEqual([b, d]);
    expect(pairCaptures([], [d])).toBeNull();
  });
});

describe('two scopes', () => {
  const scopes = alignScopes([
    pass('blur', [2, 2, 3], [6, 0, 2, 3]),
    pass('scene', [4, 0], [4, 1]),
    pass('old', [1, 1], null),
    pass('untimed', null, [null, 4]),
  ]);
  const read = (blocks) => blocks.map(({ pass, from, to, twin }) => [pass.name, from, to, twin?.from]);

  test('each side keeps its own order, and only what both have is joined', () => {
    expect(read(scopes.base)).toEqual([
      ['scene', 0, 4, 2],
      ['old', 4, 5, undefined],
      ['blur', 5, 6, 0],
      ['blur', 6, 7, 6],
    ]);
    expect(read(scopes.head)).toEqual([
      ['blur', 0, 2, 5],
      ['scene', 2, 6, 0],
      ['blur', 6, 8, 6],
      ['blur', 8, 10, undefined],
      ['untimed', 10, 10, undefined],
    ]);
  });

  test('a pass with no width can be pointed at', () => {
    const names = [3, 9.95, 11].map((ms) => blockAt(scopes.head, ms, 0.1)?.pass.name);
    expect(names).toEqual(['scene', 'untimed', undefined]);
  });
});

describe('distributions and intervals', () => {
  test('evenly spread times fill their bins evenly, and one exact time fills one bin', () => {
    const even = Array.from({ length: 101 }, (_, percentile) => 2 + percentile / 50);
    expect(histogram(even, [1, 2, 2.5, 3, 5]).map((share) => Math.round(share * 1000))).toEqual([
      0, 250, 250, 500,
    ]);
    expect(histogram(Array(101).fill(2), [0, 1, 2, 3, 4])).toEqual([0, 0, 1, 0]);
  });

  test('a histogram holds every frame once', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(40), { minLength: 101, maxLength: 101 }), (times) => {
        const shares = histogram(
          times.sort((a, b) => a - b),
          [0, 7, 7.5, 20, 41],
        );
        expect(Math.min(...shares)).toBeGreaterThanOrEqual(0);
        expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(1, 9);
      }),
    );
  });

  test("every row's threshold is drawn at one place, and a change past it is drawn past it", () => {
    fc.assert(
      fc.property(between(0.001, 2), between(1.01, 1000), (threshold, times) => {
        expect(placeChange(threshold, threshold)).toBeCloseTo(placeChange(0.05, 0.05), 9);
        expect(placeChange(threshold * times, threshold)).toBeGreaterThan(placeChange(threshold, threshold));
        expect(placeChange(threshold * times, threshold)).toBeLessThanOrEqual(1);
      }),
    );
  });
});

describe('trends', () => {
  const points = [
    { value: 10 },
    { value: null },
    { value: 10 },
    { value: 20, step: { base_build: 'b0' } },
    { value: 20, break: 'Another driver' },
    { value: 20 },
  ].map((point, index) => ({ build: `b${index}`, runs: [point.value], step: null, break: null, ...point }));
  const series = { branch: 'main', scenario: 'city', device: 'deck', points };

  test('the line crosses neither an unknown value nor a break', () => {
    expect(stretches(points)).toEqual([[0], [2, 3], [4, 5]]);
  });

  test('a step opens its own base, and another build the last one that was measured', () => {
    const opened = (index) => comparisonAt(series, index, { app: 'game', pass: 'p', unit: 'ms' }).state;
    expect([0, 2, 3, 5].map((index) => opened(index).base)).toEqual([
      null,
      'build:b0',
      'build:b0',
      'build:b4',
    ]);
    expect(opened(3)).toMatchObject({
      head: 'build:b3',
      app: 'game',
      scenario: 'city',
      device: 'deck',
      pass: 'p',
    });
  });

  test('a key that is another pass in another scenario is offered for each', () => {
    const passes = ['city', 'cave'].flatMap((scenario) => [
      { scenario, key: 'bloom', name: 'Bloom' },
      { scenario, key: 'pass-1', name: scenario === 'city' ? 'screen' : '64×64 R8' },
    ]);
    const offered = (scenario) => passChoices(passes, scenario).map((one) => [one.name, one.scenario]);
    expect(offered(null)).toEqual([
      ['Bloom', null],
      ['screen (city)', 'city'],
      ['64×64 R8 (cave)', 'cave'],
    ]);
    expect(offered('cave')).toEqual([
      ['Bloom', null],
      ['64×64 R8', null],
    ]);
  });

  test('the keys find the steps and breaks, both ways', () => {
    expect([nextMarked(series, -1, 1), nextMarked(series, 3, 1), nextMarked(series, 4, 1)]).toEqual([
      3, 4, -1,
    ]);
    expect(nextMarked(series, 4, -1)).toBe(3);
  });

  test('noise is drawn small, and one stray run does not flatten a step', () => {
    const flat = valueRange([10, 10.01].map((value) => ({ value, runs: [] })));
    expect(0.01 / (flat.to - flat.from)).toBeLessThan(0.01);
    const stepped = valueRange([
      { value: 10, runs: [10, 900] },
      { value: 20, runs: [20] },
    ]);
    expect(10 / (stepped.to - stepped.from)).toBeGreaterThan(0.5);
  });

  test('counts have whole ticks, and bytes round ones in their own unit', () => {
    expect(valueTicks({ from: 2.6, to: 4.4 }, 'count', 8)).toEqual([3, 4]);
    expect(valueTicks({ from: 0, to: 5 * 2 ** 20 }, 'bytes', 3)).toEqual([0, 2 ** 21, 2 ** 22]);
  });
});

test('no change reads "Not slower" where the time may have fallen by the threshold', () => {
  const time = { verdict: 'no-change', gated: true, accepted: null, threshold: 0.05 };
  expect(qualifiedVerdict({ ...time, interval: [-0.3, 0.01] })).toBe('Not slower');
  expect(qualifiedVerdict({ ...time, interval: [-0.04, 0.01] })).toBeUndefined();
  expect(qualifiedVerdict({ ...time, verdict: 'inconclusive', interval: [-0.3, 0.2] })).toBeUndefined();
});
