// The metrics: a cell for each, the modes as a bar, and what is in trouble.
import { memo, useState, type ReactNode, type SyntheticEvent } from 'react';
import { formatMetric, formatPercent } from '../../client/format';
import type { Metric } from '../../client/types';
import type { Point } from '../../timeline/gestures';
import { PROGRAM_COLOURS } from '../../timeline/theme';
import { Icon } from '../controls/Icon';
import { Facts, Tooltip } from '../controls/Tooltip';
import { useMetrics, type Playback } from '../stream/playback';

/** Longer labels take a whole row. */
const HALF_ROW_LETTERS = 18;

interface CellProps {
  id: string;
  label: string;
  text: string;
  look: 'dim' | 'trouble' | '';
  colour?: string;
}

const Cell = memo(function Cell({ id, label, text, look, colour }: CellProps) {
  return (
    <div
      className={`metric ${look} ${label.length > HALF_ROW_LETTERS ? 'long' : ''}`}
      data-metric={id}
      tabIndex={0}
      aria-describedby="tooltip"
    >
      <dt className="clip">
        {colour && <i className="mark" style={{ background: colour }} />}
        {look === 'trouble' && <Icon name="warning" />} {label}
      </dt>
      <dd>{text}</dd>
    </div>
  );
});

function cellOf(group: string, metric: Metric, colour?: string): ReactNode {
  const { id, label, value, unit, estimate, trouble } = metric;
  const text = value === null ? 'unknown' : (estimate && value ? '~' : '') + formatMetric(value, unit);
  return (
    <Cell
      key={id}
      id={`${group}/${id}`}
      label={label}
      text={text}
      look={trouble ? 'trouble' : value ? '' : 'dim'}
      colour={colour}
    />
  );
}

/** The scope's totals give typical times under the same names, and those can be far lower. */
const namedAsMean = (metric: Metric): Metric =>
  metric.unit === 'ms' ? { ...metric, label: `${metric.label} mean` } : metric;

const modeColour = (index: number) => `var(--program-${index % PROGRAM_COLOURS})`;

function ModeBar({ modes }: { modes: Metric[] }): ReactNode {
  const total = modes.reduce((sum, { value }) => sum + (value ?? 0), 0);
  const shares = modes.map(
    ({ label, value }) => `${label} ${formatPercent(total ? (value ?? 0) / total : null)}`,
  );
  return (
    <div className="mode-bar" role="img" aria-label={shares.join(', ')}>
      {modes.map(
        ({ id, value }, index) =>
          !!value && (
            <i
              key={id}
              title={shares[index]}
              style={{ flexGrow: value / total, background: modeColour(index) }}
            />
          ),
      )}
    </div>
  );
}

function MetricCard({ metric }: { metric: Metric }): ReactNode {
  const { label, meaning, value, min, max, unit, estimate, trouble } = metric;
  const figure = (number: number | null) => (number === null ? 'unknown' : formatMetric(number, unit, true));
  return (
    <section>
      <h3>
        {label} {estimate && <small>an estimate</small>}
      </h3>
      <p>{meaning}</p>
      <Facts
        rows={[
          ['Value', value === null ? 'Not measured' : figure(value)],
          [
            'Last 10 s',
            min !== null && (min === max ? `always ${figure(min)}` : `${figure(min)} to ${figure(max)}`),
          ],
        ]}
      />
      {trouble && (
        <p className="trouble">
          <Icon name="warning" /> {trouble}
        </p>
      )}
    </section>
  );
}

interface Props {
  playback: Playback;
  frame: number | null;
  ended: boolean;
}

export function MetricsPanel({ playback, frame, ended }: Props): ReactNode {
  const metrics = useMetrics(playback, frame);
  // Of a recording that has ended, the server sends the last frame's own values.
  const means = frame === null && !ended;
  const [pointed, setPointed] = useState<{ id: string; at: Point } | null>(null);
  const groups = metrics?.groups.filter((group) => group.metrics.length) ?? [];
  const all = groups.flatMap((group) =>
    group.metrics.map((metric) => ({ id: `${group.id}/${metric.id}`, metric })),
  );
  const troubled = all.filter(({ metric }) => metric.trouble).map(({ metric }) => metric.label);
  const explained = all.find(({ id }) => id === pointed?.id)?.metric;

  const point = (event: SyntheticEvent) => {
    const cell = (event.target as Element).closest<HTMLElement>('[data-metric]');
    const box = cell?.getBoundingClientRect();
    setPointed(
      cell && box ? { id: cell.dataset.metric!, at: { x: box.left + 8, y: box.bottom - 12 } } : null,
    );
  };
  const leave = () => setPointed(null);

  return (
    <section className="metrics panel" aria-label="Metrics">
      <div className="toolbar slim">
        <h2>Metrics</h2>
        {metrics && <span className="muted">{means ? 'mean per frame' : `of frame ${metrics.frame}`}</span>}
        {troubled.length > 0 && (
          <span className="trouble clip trouble-list" title={troubled.join(', ')}>
            <Icon name="warning" /> {troubled.join(', ')}
          </span>
        )}
      </div>
      <div
        className="metric-groups"
        onPointerOver={point}
        onFocus={point}
        onPointerLeave={leave}
        onBlur={leave}
      >
        {playback.error && <p className="note muted">No frame is open.</p>}
        {groups.map(({ id, label, metrics: cells }) => (
          <section key={id} aria-label={label}>
            <h3>{label}</h3>
            {id === 'modes' && <ModeBar modes={cells} />}
            <dl>
              {cells.map((metric, index) =>
                cellOf(
                  id,
                  means && id === 'frame' ? namedAsMean(metric) : metric,
                  id === 'modes' ? modeColour(index) : undefined,
                ),
              )}
            </dl>
          </section>
        ))}
      </div>
      {pointed && explained && (
        <Tooltip at={pointed.at}>
          <MetricCard metric={explained} />
        </Tooltip>
      )}
    </section>
  );
}
