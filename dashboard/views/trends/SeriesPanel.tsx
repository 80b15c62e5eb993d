// One series of a trend: its chart, the build that is selected, and its steps and breaks as a list.
import { useCallback, useEffect, useRef, type ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress, parseAddress } from '../../client/address';
import { currentPath } from '../../client/base';
import { trendsAddress, type TrendsState } from '../../client/compare-address';
import { formatChange } from '../../client/compare-describe';
import type { TrendPoint, TrendSeries, TrendUnit } from '../../client/compare-types';
import { formatDate, formatMetric, plural, sentence } from '../../client/format';
import {
  buildBefore,
  comparisonAt,
  nextMarked,
  seriesKey,
  type TrendSubject,
} from '../../client/trend-reading';
import { TrendChart } from '../../timeline/trend-chart';
import { ChartCanvas, useChart, Verdict } from '../compare/parts';
import { Icon } from '../controls/Icon';
import { Facts, Tooltip } from '../controls/Tooltip';
import { useZoomInAddress, zoomActions, ZoomButtons } from '../controls/Zoom';
import { useActions, type Action } from '../shell/actions';
import { go, goInBurst } from '../shell/navigation';

/** A change of series drops the last one's build and zoom. */
export function updateTrends(change: Partial<TrendsState>, burst = ''): void {
  const address = parseAddress(currentPath(), location.search);
  if (address?.page !== 'trends') return;
  const moved = change.series !== undefined && change.series !== address.state.series;
  goInBurst(trendsAddress({ ...address.state, ...(moved && { build: null, zoom: null }), ...change }), burst);
}

function Step({ step, unit }: { step: NonNullable<TrendPoint['step']>; unit: TrendUnit }): ReactNode {
  return (
    <span className="numeric">
      <Verdict tone={step.after > step.before ? 'regression' : 'improvement'}>
        {step.change === null ? 'from zero' : formatChange(step.change)}
      </Verdict>{' '}
      {formatMetric(step.before, unit, true)} → {formatMetric(step.after, unit, true)}
    </span>
  );
}

function BuildCard({
  series,
  index,
  unit,
}: {
  series: TrendSeries;
  index: number;
  unit: TrendUnit;
}): ReactNode {
  const [point, base] = [series.points[index], buildBefore(series, index)];
  if (!point) return null;
  return (
    <section>
      <h3>{point.build}</h3>
      <Facts
        rows={[
          ['Value', point.value === null ? 'Not measured' : formatMetric(point.value, unit, true)],
          ['Step', point.step && <Step step={point.step} unit={unit} />],
          ['Break', point.break && sentence(point.break)],
          ['Runs', point.runs.map((run) => formatMetric(run, unit, true)).join(', ')],
          ['Commit', point.commit?.slice(0, 12)],
          ['Date', formatDate(point.at)],
        ]}
      />
      <p className="muted">Click to compare it with {base ?? 'another build'}.</p>
    </section>
  );
}

interface SeriesPanelProps {
  name: string;
  series: TrendSeries;
  subject: TrendSubject;
  /** The selection and zoom, for the one chart that they and the keys belong to. */
  place: Pick<TrendsState, 'series' | 'build' | 'zoom'> | null;
}

export function SeriesPanel({ name, series, subject, place }: SeriesPanelProps): ReactNode {
  const [{ points }, { app, unit }, key] = [series, subject, seriesKey(series)];
  const selected = points.findIndex(({ build }) => build === place?.build);
  const panel = useRef<HTMLElement>(null);
  const choose = (index: number) => {
    if (points[index]) updateTrends({ app, series: key, build: points[index].build }, 'build');
  };
  const open = (index: number) => go(comparisonAt(series, index, subject));
  // A finger cannot hover, so its first tap only tells of the build.
  const { canvas, chart, hover } = useChart(TrendChart, (index, touch) =>
    touch && index !== selected ? choose(index) : open(index),
  );
  useEffect(() => chart?.show({ points, unit, selected }), [chart, points, unit, selected]);
  const writeZoom = useCallback(
    (change: Pick<Partial<TrendsState>, 'zoom'>, burst: string) =>
      updateTrends({ app, series: key, ...change }, burst),
    [app, key],
  );
  useZoomInAddress(chart?.viewport, 'zoom', place?.zoom ?? null, writeZoom);
  const linked = place?.series === key;
  useEffect(() => {
    if (linked) panel.current?.scrollIntoView({ block: 'nearest' });
  }, [linked]);

  const fit = () => chart?.viewport.show(null);
  const move = (label: string, keys: string, index: number): Action => ({
    group: 'Trend',
    label,
    keys: [keys],
    repeats: true,
    run: () => {
      choose(index);
      if (points[index]) chart?.reveal(index);
    },
  });
  const from = selected < 0 ? points.length : selected;
  const actions = [
    ...zoomActions('Trend', chart?.viewport, fit),
    move('Select the build before', '←', from - 1),
    move('Select the build after', '→', selected < 0 ? from - 1 : from + 1),
    move('Select the step or break before', 'Shift+←', nextMarked(series, from, -1)),
    move('Select the step or break after', 'Shift+→', nextMarked(series, selected, 1)),
    {
      group: 'Trend',
      label: 'Compare the selected build',
      keys: ['Enter'],
      disabled: selected < 0,
      run: () => open(selected),
    },
  ];
  useActions(place ? actions : []);

  const shown = points[selected] ?? points.at(-1);
  const comparing = (index: number) => formatAddress(comparisonAt(series, index, subject));
  const marked = points
    .flatMap((point, index) => (point.step || point.break ? { point, index } : []))
    .reverse();
  return (
    <section ref={panel} className="series" aria-label={name} aria-current={linked}>
      <div className="toolbar">
        <h2 className="clip">{name}</h2>
        <span className="muted">{plural(points.length, 'build')}</span>
        <span className="spacer" />
        {shown && (
          <span className="clip numeric" aria-live={place ? 'polite' : undefined}>
            <span className="muted">{selected < 0 ? 'Newest' : 'Selected'}</span>{' '}
            <Link title="Compare it with the build before" href={comparing(points.indexOf(shown))}>
              {shown.build}
            </Link>{' '}
            <strong>{formatMetric(shown.value, unit, true)}</strong>
          </span>
        )}
        <div className="cluster wide-only">
          <ZoomButtons name="trend" viewport={chart?.viewport} fit={fit} />
        </div>
      </div>
      <ChartCanvas
        graph="Trend"
        label="The builds in commit order. The arrows select one, and Enter compares it."
        canvas={canvas}
        viewport={chart?.viewport}
        onFocus={({ target }) =>
          !place && target.matches(':focus-visible') && updateTrends({ app, series: key }, 'series')
        }
      />
      {marked.length > 0 && (
        <ul className="steps" aria-label="Steps and breaks">
          {marked.map(({ point, index }) => (
            <li key={index}>
              <Link href={comparing(index)}>
                <strong className="clip">{point.build}</strong>{' '}
                <span>
                  {point.step && <Step step={point.step} unit={unit} />}{' '}
                  {point.break && (
                    <span className="trouble">
                      <Icon name="warning" /> {sentence(point.break)}
                    </span>
                  )}
                </span>{' '}
                <span className="muted numeric wide-only">{formatDate(point.at)}</span>{' '}
                <span className="link clip">
                  Compare with {buildBefore(series, index) ?? 'another build'}
                </span>
              </Link>
            </li>
          ))}
        </ul>
      )}
      {hover && (
        <Tooltip at={hover.at}>
          <BuildCard series={series} index={hover.hit} unit={unit} />
        </Tooltip>
      )}
    </section>
  );
}
