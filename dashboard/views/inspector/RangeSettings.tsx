// The range of values that is shown, on a histogram whose handles set it, with each channel's least and most.
import { useEffect, useState, type PointerEvent, type ReactNode } from 'react';
import type { Interval } from '../../client/address';
import type { Aspect } from '../../client/capture-types';
import { componentKind, formatComponent } from '../../client/components';
import { channelNames, type Display } from '../../client/picture-display';
import type { Look } from '../../client/picture-paint';
import { inSlices } from '../../client/picture-slices';
import { drawnDepth, histogram, histogramAxis, rangeOf, survey } from '../../client/picture-statistics';
import type { Texels } from '../../client/picture-texels';
import { clamp, lengthOf } from '../../timeline/viewport';
import { NumberField, Section, Toggle } from './fields';

const HEIGHT = 100;
/** With no more bins filled than this, out of many, each is drawn as a thick line, or it would be missed. */
const FEW_FILLED = 4;
const MANY_BINS = 48;

/** Heights are square roots, so that a background does not flatten all the rest. */
const topOf = (count: number, most: number) =>
  (HEIGHT - (count && clamp(Math.sqrt(count / most) * HEIGHT, 3, HEIGHT))).toFixed(1);

function outline(counts: Uint32Array, most: number): string {
  return `M0 ${HEIGHT}${Array.from(counts, (count) => `V${topOf(count, most)}h1`).join('')}V${HEIGHT}`;
}

/** `shift`, in bins, sets the channels side by side. */
function spikes(counts: Uint32Array, most: number, shift: number): string {
  const spike = (count: number, bin: number) => `M${bin + 0.5 + shift} ${HEIGHT}V${topOf(count, most)}`;
  return Array.from(counts, (count, bin) => (count ? spike(count, bin) : '')).join('');
}

/** With the digits that tell it from the other end of the range. */
function formatEnd(value: number, range: Interval): string {
  const digits = 4 + Math.ceil(Math.log10(Math.abs(value) / lengthOf(range)));
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(clamp(digits || 4, 4, 9))));
}

interface RangeSettingsProps {
  /** These two lag behind the stage while the user steps, since counting is slow. */
  texels: Texels;
  counted: Look;
  look: Look;
  aspect: Aspect;
  fit: boolean;
  set(change: Partial<Display>): void;
}

export function RangeSettings({ texels, counted, look, aspect, fit, set }: RangeSettingsProps): ReactNode {
  const { range } = look;
  /** The axis holds still while a handle is dragged. */
  const [drag, setDrag] = useState<{ end: keyof Interval; look: Look } | null>(null);
  const { channels, clear, range: axisRange } = drag?.look ?? counted;
  const values = clear === null ? rangeOf(texels, channels) : axisRange;
  const { from, to, bins } = histogramAxis(texels.component, values, axisRange);
  const listed = channels.join();
  const [bars, setBars] = useState<{ counts: Uint32Array[]; channels: number[] }>({ counts: [], channels });
  useEffect(() => {
    const channels = listed.split(',').map(Number);
    return inSlices(histogram(texels, channels, { from, to }, bins, clear), (counts) =>
      setBars({ counts, channels }),
    );
  }, [texels, listed, from, to, bins, clear]);
  const sparse = bars.counts.every(
    (counts) => counts.length >= MANY_BINS && counts.filter(Boolean).length <= FEW_FILLED,
  );
  // Black and white often outnumber all else, so the bars at the ends may run off the top.
  const most = Math.max(
    1,
    ...bars.counts.flatMap((counts) => [
      ...(counts.length > 16 && !sparse ? counts.subarray(1, -1) : counts),
    ]),
  );

  const setEnd = (end: keyof Interval, value: number) => {
    const next = { ...range, [end]: value };
    set({ fit: false, low: Math.min(next.from, next.to), high: Math.max(next.from, next.to) });
  };
  const move = (event: PointerEvent<HTMLElement>) => {
    const box = event.currentTarget.querySelector('svg')!.getBoundingClientRect();
    const value = from + clamp((event.clientX - box.left) / box.width, 0, 1) * (to - from);
    let end = drag?.end;
    if (event.type === 'pointerdown') {
      end = value < (range.from + range.to) / 2 ? 'from' : 'to';
      event.currentTarget.setPointerCapture(event.pointerId);
      setDrag({ end, look: counted });
    }
    if (!end || (end === 'from' ? value >= range.to : value <= range.from)) return;
    setEnd(end, componentKind(texels.component) === 'integer' ? Math.round(value) : value);
  };
  const share = (value: number) => clamp((value - from) / (to - from), 0, 1) * 100;
  const names = channelNames(aspect, texels.channels);
  const depth = aspect === 'Depth';
  const ends = depth ? (look.invert ? ['near', 'far'] : ['far', 'near']) : ['black', 'white'];

  const fitting = (
    <>
      <span className="muted range-words">{ends.join(' to ')}</span>
      <Toggle
        on={fit}
        title={`Fit the range to ${depth ? 'what was drawn, without the clear value' : 'the picture’s values'} (U)`}
        onChange={(on) => set({ fit: on })}
      >
        {depth ? 'Fit to drawn' : 'Auto-fit'}
      </Toggle>
    </>
  );
  return (
    <Section title="Range" tools={fitting}>
      <div
        className="histogram"
        role="img"
        aria-label={`Histogram from ${formatEnd(from, { from, to })} to ${formatEnd(to, { from, to })}`}
        title="Drag to set the range. Heights are the square roots of the counts."
        onPointerDown={move}
        onPointerMove={move}
        onLostPointerCapture={() => setDrag(null)}
      >
        <div className="histogram-plot" data-sparse={sparse}>
          <svg viewBox={`0 0 ${bars.counts[0]?.length ?? 1} ${HEIGHT}`} preserveAspectRatio="none">
            {bars.counts.map((counts, at) => (
              <path
                key={at}
                d={
                  sparse
                    ? spikes(counts, most, (2 * at + 1 - bars.counts.length) * (counts.length / 128))
                    : outline(counts, most)
                }
                data-channel={texels.channels > 1 ? names[bars.channels[at]!] : ''}
              />
            ))}
          </svg>
          <div
            className="histogram-range"
            data-invert={look.invert}
            style={{ left: `${share(range.from)}%`, right: `${100 - share(range.to)}%` }}
          />
        </div>
      </div>
      <div className="range-ends">
        <NumberField
          label="Low end"
          text={formatEnd(range.from, range)}
          onChange={(at) => setEnd('from', at)}
        />
        <span className="muted">to</span>
        <NumberField label="High end" text={formatEnd(range.to, range)} onChange={(at) => setEnd('to', at)} />
      </div>
      <table className="figures" aria-label="Least and most">
        <thead>
          <tr>
            <th />
            <th>Least</th>
            <th>Most</th>
          </tr>
        </thead>
        <tbody>
          {(clear === null ? survey(texels).ranges : [drawnDepth(texels, clear).range]).map((found, at) => (
            <tr key={at}>
              <th data-channel={names[at]}>{names[at]}</th>
              <td>{found ? formatComponent(found.from, texels.component) : '–'}</td>
              <td>{found ? formatComponent(found.to, texels.component) : '–'}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {look.clear !== null && (
        <p className="muted">
          The clear value, {formatComponent(look.clear, texels.component)}, is black and not counted.
        </p>
      )}
    </Section>
  );
}
