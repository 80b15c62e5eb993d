// From a picture's texels to what the inspector shows: values, colours, ranges, differences and the view.
import { describe, expect, test } from 'vitest';
import { inspectorEntries, parseInspector } from '../../dashboard/client/picture-address';
import { choose, displayFor, guessSpace, parseChoices } from '../../dashboard/client/picture-display';
import { lookOf, paint } from '../../dashboard/client/picture-paint';
import { atOnce } from '../../dashboard/client/picture-slices';
import {
  difference,
  drawnDepth,
  histogram,
  histogramAxis,
  survey,
} from '../../dashboard/client/picture-statistics';
import { Texels } from '../../dashboard/client/picture-texels';
import { FITTED, Lens } from '../../dashboard/client/picture-view';
import { between, fc } from './frames';

const ARRAYS = {
  Unorm8: Uint8Array,
  Snorm8: Int8Array,
  Uint8: Uint8Array,
  Float16: Uint16Array,
  Uint32: Uint32Array,
  Float32: Float32Array,
};

function picture(component, values, { channels = 1, height = 1, bottom_up = false } = {}) {
  const width = values.length / channels / height;
  return new Texels({ component, channels, width, height, bottom_up }, ARRAYS[component].from(values).buffer);
}

const profile = (rest = {}) => ({
  app: 'game',
  name: 'target',
  aspect: 'Color',
  format: '',
  screen: false,
  uses: [],
  clear: null,
  reversed: null,
  ...rest,
});

const look = (texels, chosen = {}, facts = {}) =>
  lookOf(texels, displayFor(profile(facts), texels.layout, chosen), profile(facts));
const colours = (texels, chosen = {}, facts = {}) => [...paint(texels, look(texels, chosen, facts))];
const greys = (texels, chosen = {}, facts = {}) =>
  colours(texels, chosen, facts).filter((_, at) => at % 4 === 0);
const count = (length) => Array.from({ length }, (_, at) => at);
const side = fc.integer({ min: 1, max: 40 });

describe('texels', () => {
  test('rows count from the top whichever way they are stored', () => {
    const upward = picture('Unorm8', [51, 255], { height: 2, bottom_up: true });
    expect(upward.values({ x: 0, y: 0 })).toEqual([1]);
    expect(upward.integers({ x: 0, y: 1 })).toEqual([51]);
    expect(greys(upward)).toEqual([255, 51]);
  });

  test('too few bytes, or an unknown component, are refused in words', () => {
    const layout = { component: 'Float32', channels: 1, width: 2, height: 2, bottom_up: false };
    expect(() => new Texels(layout, new ArrayBuffer(12))).toThrow('12 bytes came for a picture of 2×2');
    expect(() => new Texels({ ...layout, component: 'Float8' }, new ArrayBuffer(4))).toThrow('Float8');
  });

  test('a reduction takes the texel under the middle of each, in stored order', () => {
    const reduced = picture('Uint8', count(16), { height: 4, bottom_up: true }).reducedTo({
      width: 2,
      height: 2,
    });
    expect([...new Uint8Array(reduced.bytes)]).toEqual([5, 7, 13, 15]);
  });

  test('each texel of a reduced picture names the texel whose value it holds, which leads back to it', () => {
    fc.assert(
      fc.property(side, side, side, side, fc.boolean(), (a, b, c, d, bottom_up) => {
        const full = picture('Uint32', count(Math.max(a, b) * Math.max(c, d)), {
          height: Math.max(c, d),
          bottom_up,
        });
        const reduced = full.reducedTo({ width: Math.min(a, b), height: Math.min(c, d) });
        const cells = count(reduced.height).flatMap((y) => count(reduced.width).map((x) => ({ x, y })));
        const origins = cells.map((cell) => reduced.origin(cell, full));
        expect(origins.map((origin) => full.values(origin))).toEqual(
          cells.map((cell) => reduced.values(cell)),
        );
        expect(origins.map((origin) => reduced.covering(origin, full))).toEqual(cells);
      }),
      { numRuns: 60 },
    );
  });
});

describe('colours', () => {
  test.each(['srgb', 'data'])('an 8-bit picture taken as %s is shown to the bit', (space) => {
    expect(greys(picture('Unorm8', count(256)), { space })).toEqual(count(256));
  });

  test('alpha 0 hides nothing until alpha is asked for', () => {
    const clear = picture('Unorm8', [10, 20, 30, 0], { channels: 4 });
    expect(colours(clear)).toEqual([10, 20, 30, 255]);
    expect(colours(clear, { channels: 'rgba' })).toEqual([10, 20, 30, 0]);
    expect(colours(clear, { channels: 'g' })).toEqual([20, 20, 20, 255]);
    expect(colours(clear, { channels: 'a' })).toEqual([0, 0, 0, 255]);
  });

  test('two channels are red and green', () => {
    expect(colours(picture('Unorm8', [10, 20], { channels: 2 }))).toEqual([10, 20, 0, 255]);
  });

  test('linear light is encoded as sRGB: 18% grey is 118, and a half is 188', () => {
    const lights = picture('Float32', [-1, 0.18, 0.5, 1, 1e30]);
    expect(greys(lights, { space: 'linear', fit: false })).toEqual([0, 118, 188, 255, 255]);
  });

  test('a stop of exposure doubles the light, in either colour space', () => {
    expect(greys(picture('Float32', [0.5 / 4096]), { space: 'linear', fit: false, exposure: 12 })).toEqual([
      188,
    ]);
    expect(greys(picture('Unorm8', [255]), { space: 'srgb', exposure: -1 })).toEqual([188]);
  });

  test('a tone map tells bright values apart, and leaves numbers that are no colour alone', () => {
    const bright = picture('Float32', [1, 3]);
    expect(greys(bright, { space: 'linear', fit: false, tone: 'reinhard' })).toEqual([188, 225]);
    expect(greys(bright, { space: 'data', fit: false, tone: 'reinhard' })).toEqual([255, 255]);
  });

  test('a larger value is never darker, whatever the settings', () => {
    const settings = fc.record({
      space: fc.constantFrom('srgb', 'linear', 'data'),
      tone: fc.constantFrom('none', 'reinhard', 'aces'),
      exposure: fc.constantFrom(-12, 0, 3),
      fit: fc.boolean(),
      low: between(-4, 0.5),
      high: between(0.5, 100),
    });
    const values = fc.array(fc.oneof(between(-1, 4), between(-1e30, 1e30)), { minLength: 2 });
    fc.assert(
      fc.property(settings, values, (chosen, unsorted) => {
        const shown = greys(
          picture(
            'Float32',
            unsorted.sort((a, b) => a - b),
          ),
          chosen,
        );
        expect(shown).toEqual([...shown].sort((a, b) => a - b));
      }),
      { numRuns: 80 },
    );
  });

  test('halves look the same through their table as the same values do as floats', () => {
    const halves = picture('Float16', count(65536));
    const floats = picture('Float32', [...halves.readRow(0, halves.newRow())]);
    const chosen = { space: 'linear', tone: 'aces', fit: false, exposure: -2 };
    const [left, right] = [halves, floats].map((texels) => Buffer.from(paint(texels, look(texels, chosen))));
    expect(left.equals(right)).toBe(true);
  });

  test('a patch holds every other texel from its corner', () => {
    const texels = picture('Unorm8', count(36), { height: 6 });
    const bytes = paint(texels, look(texels), { left: 1, top: 2, columns: 3, rows: 2, step: 2 });
    expect([...bytes].filter((_, at) => at % 4 === 0)).toEqual([13, 15, 17, 25, 27, 29]);
  });

  test('any patch has the colours that the whole picture has there', () => {
    const small = fc.integer({ min: 1, max: 4 });
    fc.assert(
      fc.property(
        fc.constantFrom('Unorm8', 'Float16', 'Float32'),
        small,
        small,
        small,
        fc.boolean(),
        (component, channels, left, step, bottom_up) => {
          const texels = picture(
            component,
            count(400 * channels).map((at) => (at * 37) % 251),
            { channels, height: 20, bottom_up },
          );
          const settings = look(texels, { fit: true, channels: 'rgba' });
          const whole = new Int32Array(paint(texels, settings).buffer);
          const patch = new Int32Array(
            paint(texels, settings, { left, top: 3, columns: 4, rows: 2, step }).buffer,
          );
          expect([...patch]).toEqual(
            count(8).map((at) => whole[(3 + (at >> 2) * step) * 20 + left + (at % 4) * step]),
          );
        },
      ),
      { numRuns: 60 },
    );
  });

  test('signed norms span -1 to 1, and integers their own values', () => {
    expect(greys(picture('Snorm8', [-127, 127]))).toEqual([0, 255]);
    expect(greys(picture('Uint32', [0, 4e9 / 5, 4e9]))).toEqual([0, 51, 255]);
    expect(greys(picture('Uint8', [0, 0]), {}, { aspect: 'Stencil' })).toEqual([0, 0]);
    expect(greys(picture('Uint8', [1, 1]), {}, { aspect: 'Stencil' })).toEqual([255, 255]);
  });
});

describe('NaN and infinity', () => {
  const texels = picture('Float32', [NaN, NaN, 2, 3, Infinity, -Infinity, -1, Infinity], { channels: 2 });

  test('are counted by texel, located, and left out of the range', () => {
    const { ranges, unusual } = survey(texels);
    expect(ranges).toEqual([
      { from: -1, to: 2 },
      { from: 3, to: 3 },
    ]);
    expect(unusual.NaN).toEqual({ count: 1, places: [{ x: 0, y: 0 }] });
    expect([unusual['+Inf'].count, unusual['-Inf'].count]).toEqual([2, 1]);
  });

  test('each have a colour of their own, unless marks are off', () => {
    const bad = picture('Float32', [NaN, Infinity, -Infinity]);
    expect(colours(bad)).toEqual([255, 0, 255, 255, 0, 229, 255, 255, 255, 214, 0, 255]);
    expect(greys(bad, { marks: false })).toEqual([0, 255, 0]);
  });
});

describe('depth', () => {
  const depth = (values, facts = {}, chosen = {}) =>
    greys(picture('Float32', values), chosen, { aspect: 'Depth', ...facts });

  test('is fitted to what was drawn, with near bright and only the clear value black', () => {
    const [clear, near, middle, far] = depth([1, 0.999, 0.99905, 0.9991], { clear: 1 });
    expect([clear, near]).toEqual([0, 255]);
    expect(far).toBeGreaterThan(30);
    expect(middle).toBeCloseTo((near + far) / 2, -1);
  });

  test('looks the same reversed, whether or not its clear value is known', () => {
    const drawn = fc.array(fc.integer({ min: 1, max: 1023 }), { minLength: 1 });
    fc.assert(
      fc.property(drawn, fc.boolean(), (steps, known) => {
        const ordinary = [1, ...steps.map((step) => step / 1024)];
        const reversed = ordinary.map((value) => 1 - value);
        expect(depth(reversed, known ? { clear: 0 } : {})).toEqual(
          depth(ordinary, known ? { clear: 1 } : {}),
        );
      }),
    );
  });

  test('one flat quad is visible, and unfitted depth spans 0 to 1', () => {
    expect(depth([1, 0.5, 0.5], { clear: 1 })).toEqual([0, 255, 255]);
    expect(depth([1, 0.8, 0], { clear: 1 }, { fit: false })).toEqual([0, 51, 255]);
  });

  test('what was drawn is boxed, with a clear value that the buffer rounded left out', () => {
    const clear = 49151 / 65535;
    const texels = picture('Float32', [clear, clear, clear, clear, clear, 0.25, 0.5, clear], { height: 2 });
    expect(drawnDepth(texels, 0.75)).toMatchObject({
      range: { from: 0.25, to: 0.5 },
      box: { left: 0.25, top: 0.5, right: 0.75, bottom: 1 },
    });
    expect(drawnDepth(picture('Float32', [1, 1]), null).box).toBeNull();
  });
});

describe('the histogram', () => {
  test('of every byte once has bars of one height', () => {
    const axis = histogramAxis('Unorm8', { from: 0, to: 1 }, { from: 0, to: 1 });
    const [bars] = atOnce(histogram(picture('Unorm8', count(256)), [0], axis, axis.bins, null));
    expect([...bars]).toEqual(Array(128).fill(2));
  });

  test('counts each finite value on its axis once', () => {
    fc.assert(
      fc.property(
        fc.array(fc.oneof(fc.float(), fc.float({ min: 0, max: 1 })), { minLength: 1 }),
        (values) => {
          const [bars] = atOnce(histogram(picture('Float32', values), [0], { from: 0, to: 1 }, 16, null));
          expect(bars.reduce((sum, bar) => sum + bar)).toBe(
            values.filter((value) => value >= 0 && value <= 1).length,
          );
        },
      ),
    );
  });
});

describe('a draw’s change', () => {
  test('of one step in one texel is brighter than any texel that stayed', () => {
    const [before, after] = [picture('Unorm8', [255, 0, 0]), picture('Unorm8', [255, 1, 255])];
    const change = difference(before, after, [0]);
    const [stayed, , , , least] = paint(after, look(after), undefined, change);
    expect(change).toMatchObject({ changed: 2, largest: 1, box: { left: 1 / 3, right: 1 } });
    expect(least).toBeGreaterThan(3 * stayed);
  });

  test('counts the texels that differ in any channel, and a NaN that stays is no change', () => {
    const value = fc.constantFrom(0, 1e-45, 1, NaN, Infinity, -Infinity);
    const texel = fc.tuple(value, value);
    fc.assert(
      fc.property(fc.array(fc.tuple(texel, texel), { minLength: 1 }), (pairs) => {
        const [before, after] = [0, 1].map((at) =>
          picture(
            'Float32',
            pairs.flatMap((pair) => pair[at]),
            { channels: 2 },
          ),
        );
        expect(difference(before, after, [0, 1]).changed).toBe(
          pairs.filter(([a, b]) => `${a}` !== `${b}`).length,
        );
      }),
    );
  });

  test('between a full picture and its own reduction is none', () => {
    const full = picture('Uint32', count(70), { height: 7, bottom_up: true });
    expect(difference(full, full.reducedTo({ width: 5, height: 3 }), [0]).changed).toBe(0);
  });
});

describe('settings', () => {
  test.each([
    ['srgb', 'Unorm8', 4, { format: 'RGBA8' }],
    ['srgb', 'Unorm8', 4, { format: 'SRGB8_ALPHA8', name: 'normals' }],
    ['srgb', 'Unorm8', 4, { name: 'abnormal video' }],
    ['linear', 'Float16', 4, { name: 'HDR scene' }],
    ['data', 'Float16', 4, { name: 'gbuffer_normal' }],
    ['data', 'Unorm8', 4, { uses: ['tNormalMap'] }],
    ['data', 'Float32', 1, {}],
    ['data', 'Uint8', 4, {}],
  ])('the first guess is %s for %s × %i with %j', (space, component, channels, facts) => {
    expect(guessSpace(profile(facts), { component, channels })).toBe(space);
  });

  test('belong to one target of one app', () => {
    const layout = { component: 'Float16', channels: 4 };
    choose(profile({ name: 'bloom' }), { exposure: 2 });
    const exposures = [{ name: 'bloom' }, { name: 'sky' }, { name: 'bloom', app: 'other' }].map(
      (facts) => displayFor(profile(facts), layout).exposure,
    );
    expect(exposures).toEqual([2, 0, 0]);
  });

  test('that make no sense are dropped, and the rest kept', () => {
    expect(parseChoices('{"space":"xyz","exposure":1e9,"low":"1","flip":true}')).toEqual({ flip: true });
    for (const text of ['null', '{', '7', null]) expect(parseChoices(text)).toEqual({});
  });
});

describe('the view', () => {
  const stage = { width: 620, height: 420 };

  test('fits the whole picture in the middle', () => {
    const placed = new Lens(stage, { width: 1200, height: 400 }).place(FITTED);
    expect(placed).toEqual({ left: 10, top: 110, width: 600, height: 200 });
  });

  test('keeps what is under the pointer there while it zooms, flipped or not', () => {
    fc.assert(
      fc.property(between(1, 100), between(20, 600), between(20, 400), fc.boolean(), (factor, x, y, flip) => {
        const lens = new Lens(stage, { width: 1200, height: 800 }, flip);
        const [was, is] = [FITTED, lens.zoomBy(FITTED, factor, { x, y })].map((zoom) =>
          lens.shareAt(zoom, { x, y }),
        );
        expect(Math.hypot(was.x - is.x, was.y - is.y)).toBeLessThan(1e-9);
      }),
    );
  });

  test('follows a drag, and cannot lose the picture', () => {
    const lens = new Lens(stage, { width: 600, height: 400 }, true);
    expect(lens.place(lens.panBy(FITTED, 30, 50))).toMatchObject({ left: 40, top: 60 });
    expect(lens.place(lens.panBy(FITTED, 1e9, 0)).left).toBe(310);
  });

  test('comes back from its address, and nonsense there takes the default', () => {
    const state = {
      subject: 'input2',
      mode: 'wipe',
      texel: { x: 0, y: 7 },
      level: 3,
      layer: 5,
      stencil: true,
      zoom: { x: 0.25, y: 0.125, times: 8 },
    };
    expect(parseInspector(new URLSearchParams(inspectorEntries(state)))).toEqual(state);
    const nonsense = parseInspector(new URLSearchParams('as=x&texel=-1_2&mip=1e9&look=1_1_0'));
    expect(inspectorEntries(nonsense).filter(([, value]) => value !== null)).toEqual([]);
  });
});
