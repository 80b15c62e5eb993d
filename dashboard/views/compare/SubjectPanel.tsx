// The selected pass or frame figure: its verdict, where to go from it, its distributions and its exact counts.
import { useEffect, type ReactNode } from 'react';
import {
  differs,
  formatBounds,
  formatChange,
  formatChangeMs,
  formatCountOf,
  isPass,
  remarks,
  shapeOf,
  SIDE_TITLES,
  SIDES,
  qualifiedVerdict,
  toneOf,
  type Selection,
  type SideName,
  type Subject,
} from '../../client/compare-describe';
import type { Comparison } from '../../client/compare-types';
import { formatMs, formatPercent, formatSize, sentence, UNKNOWN } from '../../client/format';
import type { Interval } from '../../client/parameters';
import { DistributionChart } from '../../timeline/compare-distributions';
import { shareBelow } from '../../timeline/compare-layout';
import { Facts, Tooltip } from '../controls/Tooltip';
import { useZoomInAddress, zoomActions } from '../controls/Zoom';
import { Program } from '../scope/marks';
import { useActions } from '../shell/actions';
import { Acceptances, Renaming } from './decisions';
import { Onward } from './Onward';
import { ChartCanvas, useChart, Verdict } from './parts';
import { updateComparison } from './place';
import { CountChange } from './Tables';

function Distributions({ subject, zoom }: { subject: Subject; zoom: Interval | null }): ReactNode {
  const { base_stats: base, head_stats: head } = subject;
  const { canvas, chart, hover } = useChart(DistributionChart);
  useEffect(() => chart?.show({ base, head }), [chart, base, head]);
  useZoomInAddress(chart?.viewport, 'plot', zoom, updateComparison);
  useActions(
    zoomActions('Distributions', chart?.viewport, () => chart?.viewport.show(null)).map((action) => ({
      ...action,
      group: 'Compare',
      label: `Distributions: ${action.label.replace('the frame', 'them').toLowerCase()}`,
      keys: [`Shift+${action.keys![0]}`],
    })),
  );
  return (
    <figure className="distributions">
      <ul className="legend" aria-label="Key">
        {SIDES.map((side) => (
          <li key={side}>
            <i className={`side-mark ${side}`} /> {SIDE_TITLES[side]}
          </li>
        ))}
      </ul>
      <ChartCanvas
        graph="Distributions"
        label="Both sides' histograms, percentile curves and runs. The table below has the figures."
        canvas={canvas}
        viewport={chart?.viewport}
      />
      {hover && (
        <Tooltip at={hover.at} preferLeft>
          <section>
            <h3>Frames under {formatMs(hover.hit)}</h3>
            <Facts
              rows={SIDES.map((side) => {
                const percentiles = { base, head }[side]?.distribution;
                return [
                  SIDE_TITLES[side],
                  percentiles ? formatPercent(shareBelow(percentiles, hover.hit)) : UNKNOWN,
                ];
              })}
            />
          </section>
        </Tooltip>
      )}
    </figure>
  );
}

function SideBySide({ subject, selection }: { subject: Subject; selection: Selection }): ReactNode {
  const row = (name: string, figure: (side: SideName) => string, change?: ReactNode, changed = false) => (
    <tr key={name} className={changed ? 'changed' : undefined}>
      <th scope="row">{name}</th>
      {SIDES.map((side) => (
        <td key={side}>{figure(side)}</td>
      ))}
      <td>{change}</td>
    </tr>
  );
  const pass = isPass(subject) ? subject : null;
  const size = (side: SideName) => formatSize((pass && shapeOf(pass, side)) ?? { width: null, height: null });
  const counts = (pass?.counts ?? selection.case.counts).filter(({ base, head }) => base !== 0 || head !== 0);
  return (
    <table className="figures side-by-side" aria-label="Side by side">
      <thead>
        <tr>
          <td />
          <th>Base</th>
          <th>Head</th>
          <th>Change</th>
        </tr>
      </thead>
      <tbody>
        {pass && row('Target', size, null, pass.status === 'matched' && size('base') !== size('head'))}
        {counts.map((count) =>
          row(
            count.name,
            (side) => formatCountOf(count, side),
            <CountChange count={count} />,
            differs(count),
          ),
        )}
      </tbody>
      <tbody>
        {(['p50', 'p95', 'p99'] as const).map((percentile) => {
          const of = (side: SideName) => subject[`${side}_stats`]?.[percentile] ?? null;
          const [base, head] = [of('base'), of('head')];
          return row(
            percentile,
            (side) => formatMs(of(side)),
            base && head !== null ? formatChange(head / base - 1) : null,
          );
        })}
      </tbody>
    </table>
  );
}

interface SubjectPanelProps {
  comparison: Comparison;
  selection: Selection;
  subject: Subject;
  zoom: Interval | null;
}

export function SubjectPanel({ comparison, selection, subject, zoom }: SubjectPanelProps): ReactNode {
  const pass = isPass(subject) ? subject : null;
  const runs = (side: SideName) => subject[`${side}_stats`]?.runs.map(formatMs).join(', ');
  return (
    <aside className="panel subject" aria-label="Selection">
      <section>
        <header>
          <h2>{subject.name}</h2>
          <Verdict tone={toneOf(subject)}>{qualifiedVerdict(subject)}</Verdict>
        </header>
        {subject.change_ms !== null && (
          <p className="numeric">
            <strong className="subject-change">
              {formatChangeMs(subject.change_ms)}, {formatChange(subject.change)}
            </strong>{' '}
            {subject.interval && (
              <span className="muted" title={`At ${(comparison.confidence * 100).toFixed(1)}% confidence`}>
                interval {formatBounds(subject.interval)}
              </span>
            )}
          </p>
        )}
        <p className="muted">
          {[sentence(subject.reason), ...(pass ? remarks(pass) : []).map(({ text }) => text)].join(' ')}
        </p>
        {!!pass?.programs.length && (
          <ul aria-label="Programs that changed">
            {pass.programs.map(({ name, status }, index) => (
              <li key={index}>
                <Program name={name} />{' '}
                <strong>{status === 'edited' ? 'has an edited shader' : `was ${status}`}</strong>
              </li>
            ))}
          </ul>
        )}
        <Onward of={selection.case} subject={subject} />
        <Acceptances
          build={comparison.head.build ?? comparison.head.recordings[0]!}
          of={selection.case}
          subject={subject}
        />
        {pass && <Renaming key={pass.key} of={selection.case} pass={pass} />}
      </section>
      {(subject.base_stats ?? subject.head_stats) && <Distributions subject={subject} zoom={zoom} />}
      <section>
        <SideBySide subject={subject} selection={selection} />
        <Facts rows={SIDES.map((side) => [`${SIDE_TITLES[side]}’s runs`, runs(side)])} />
      </section>
    </aside>
  );
}
