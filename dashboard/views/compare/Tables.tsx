// A case as tables: its passes with the largest slowdown first, the frame's counts, its budgets and its runs.
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress, recordingAddress } from '../../client/address';
import { COMPARE_TABS, trendsAddress, type CompareTab } from '../../client/compare-address';
import {
  differences,
  differs,
  formatBounds,
  formatChange,
  formatChangeMs,
  formatCountChange,
  formatCountOf,
  remarks,
  SIDE_TITLES,
  SIDES,
  qualifiedVerdict,
  toneOf,
  toPercent,
  type Selection,
  type SideName,
} from '../../client/compare-describe';
import type { BudgetResult, Case, Comparison, Count, PassChange, Run } from '../../client/compare-types';
import { formatCount, formatMetric, formatMs, plural, UNKNOWN } from '../../client/format';
import { placeChange } from '../../timeline/compare-layout';
import { clamp } from '../../timeline/viewport';
import { Choice } from '../controls/Choice';
import { Message } from '../controls/Message';
import { Table, type Column } from '../controls/Table';
import { KindMark } from '../scope/marks';
import { useActions } from '../shell/actions';
import { Verdict } from './parts';
import { selectSubject, updateComparison } from './place';

const TAB_NAMES = { passes: 'Passes', counts: 'Counts', budgets: 'Budgets', runs: 'Runs' };
const NOISE_SOURCES = {
  runs: 'Noise from these runs',
  history: 'Noise from earlier runs',
  none: 'Noise unknown, so times are not gated',
};

/** The change as a dot and its interval as a bar, over the band of changes too small to matter. */
function IntervalBar({ pass, threshold }: { pass: PassChange; threshold: number }): ReactNode {
  const { change, interval } = pass;
  if (change === null) return null;
  const at = (value: number) => placeChange(value, threshold) * 100;
  const span = (from: number, to: number) => ({ left: `${at(from)}%`, width: `${at(to) - at(from)}%` });
  const limit = Math.max(threshold, 1e-4);
  const text = `${interval ? formatBounds(interval) : 'No interval'}, against a threshold of ${formatChange(threshold)}`;
  return (
    <div className="interval" data-tone={toneOf(pass)} role="img" aria-label={text} title={text}>
      <i className="interval-band" style={span(-limit, limit)} />
      {interval && <i className="interval-bar" style={span(...interval)} />}
      <i className="interval-dot" style={{ left: `${at(change)}%` }} />
    </div>
  );
}

const passColumns = (threshold: number): Column<PassChange>[] => [
  {
    title: 'Pass',
    width: 170,
    grow: 3,
    cell: (pass) => (
      <span title={pass.name}>
        <KindMark kind={(pass.head_shape ?? pass.base_shape)?.kind ?? 'render'} /> {pass.name}
        {remarks(pass).map(
          ({ tag, text }) =>
            tag && (
              <small key={tag} className="remark" title={text}>
                {' '}
                {tag}
              </small>
            ),
        )}
      </span>
    ),
  },
  {
    title: 'Verdict',
    width: 114,
    cell: (pass) => (
      <Verdict tone={toneOf(pass)} title={pass.reason}>
        {qualifiedVerdict(pass)}
      </Verdict>
    ),
  },
  {
    title: 'Change',
    about: "Of the base's time. For an added or removed pass, of the base's frame",
    width: 64,
    numeric: true,
    cell: (pass) => formatChange(pass.change),
  },
  {
    title: 'Interval',
    about:
      'Faster is to the left. The grey band is within the threshold, and the scale is logarithmic beyond it',
    width: 132,
    cell: (pass) => <IntervalBar pass={pass} threshold={pass.threshold ?? threshold} />,
  },
  { title: 'Base', width: 76, numeric: true, cell: (pass) => formatMs(pass.base_ms) },
  { title: 'Head', width: 76, numeric: true, cell: (pass) => formatMs(pass.head_ms) },
  { title: 'Difference', width: 84, numeric: true, cell: (pass) => formatChangeMs(pass.change_ms) },
  {
    title: 'What changed',
    about: 'Exact counts and programs, and why a pass is not gated',
    width: 170,
    grow: 4,
    cell: (pass) => {
      const changed = [
        ...(pass.status === 'matched' ? [] : [pass.status]),
        ...differences(pass),
        ...(pass.base_name === null ? [] : [`was ${pass.base_name}`]),
      ].join('; ');
      const why = pass.accepted?.reason ?? (pass.gated ? '' : pass.reason);
      return (
        <span title={[changed, why].filter(Boolean).join('\n')}>
          {changed}
          <span className="muted">{changed && why ? ` · ${why}` : why}</span>
        </span>
      );
    },
  },
];

/** A count's change, with its verdict if it is gated. */
export function CountChange({ count }: { count: Count }): ReactNode {
  if (!differs(count)) return null;
  const text = formatCountChange(count);
  const tone = count.accepted ? 'accepted' : count.verdict;
  return tone && tone !== 'no-change' ? <Verdict tone={tone}>{text}</Verdict> : text;
}

const countColumns = ({ app, scenario, device }: Case): Column<Count>[] => [
  {
    title: 'In each frame',
    width: 170,
    cell: ({ id, name }) => (
      <Link title="See its trend" href={formatAddress(trendsAddress({ app, scenario, device, metric: id }))}>
        {name}
      </Link>
    ),
  },
  ...SIDES.map((side) => ({
    title: SIDE_TITLES[side],
    width: 110,
    numeric: true,
    cell: (count: Count) => formatCountOf(count, side),
  })),
  { title: 'Change', width: 90, numeric: true, cell: (count) => <CountChange count={count} /> },
  {
    title: 'Verdict',
    width: 130,
    grow: 1,
    cell: ({ accepted, verdict }) => (
      <Verdict tone={accepted ? 'accepted' : (verdict ?? 'ungated')} title={accepted?.reason} />
    ),
  },
];

const BUDGET_STATES = {
  met: <Verdict tone="no-change">Met</Verdict>,
  exceeded: <Verdict tone="regression">Exceeded</Verdict>,
  unknown: <Verdict tone="inconclusive">Not measured</Verdict>,
};

const BUDGET_COLUMNS: Column<BudgetResult>[] = [
  { title: 'Of', width: 150, cell: ({ pass }) => pass ?? 'The frame' },
  { title: 'Metric', width: 130, cell: ({ metric }) => metric },
  { title: 'Head', width: 110, numeric: true, cell: ({ value, unit }) => formatMetric(value, unit, true) },
  { title: 'Budget', width: 110, numeric: true, cell: ({ max, unit }) => formatMetric(max, unit, true) },
  { title: 'State', width: 130, grow: 1, cell: ({ state }) => BUDGET_STATES[state] },
];

const RUN_COLUMNS: Column<Run & { side: SideName }>[] = [
  { title: 'Side', width: 60, cell: ({ side }) => SIDE_TITLES[side] },
  {
    title: 'Recording',
    width: 150,
    cell: (run) => (
      <Link href={formatAddress(recordingAddress(run.recording, run.stream))}>{run.recording}</Link>
    ),
  },
  { title: 'Frames used', width: 90, numeric: true, cell: (run) => formatCount(run.frames) },
  {
    title: 'Range',
    width: 120,
    numeric: true,
    cell: (run) => (run.first_frame === null ? UNKNOWN : `${run.first_frame} to ${run.last_frame}`),
  },
  { title: 'Warm-up', width: 80, numeric: true, cell: (run) => formatCount(run.warmup_frames) },
  { title: 'Lost', width: 60, numeric: true, cell: (run) => formatCount(run.lost_frames) },
  { title: 'Captures', width: 80, numeric: true, cell: (run) => formatCount(run.captures.length) },
  { title: 'GPU timer', width: 110, grow: 1, cell: (run) => run.timer },
];

interface TablesProps {
  comparison: Comparison;
  selection: Selection;
  tab: CompareTab;
}

export function Tables({ comparison, selection, tab }: TablesProps): ReactNode {
  const { case: chosen, passes, subject } = selection;
  const selected = passes.findIndex((pass) => pass === subject);
  const runs = SIDES.flatMap((side) => chosen[side].map((run) => ({ ...run, side })));
  const counts = chosen.counts.toSorted((a, b) => Number(differs(b)) - Number(differs(a)));
  const changedCounts = counts.filter(differs).length;
  const sizes = {
    passes: passes.length,
    counts: changedCounts && `${changedCounts} changed`,
    budgets: chosen.budgets.length,
    runs: `${chosen.base.length} + ${chosen.head.length}`,
  };
  const move = (by: number) => selectSubject(passes[clamp(selected + by, 0, passes.length - 1)]!, 'step');
  const rows = { group: 'Compare', repeats: true, disabled: passes.length === 0 };
  useActions([
    { ...rows, label: 'Select the pass above', keys: ['↑'], run: () => move(-1) },
    { ...rows, label: 'Select the pass below', keys: ['↓'], run: () => move(1) },
    ...COMPARE_TABS.map((name, index) => ({
      group: 'Compare',
      label: `Show the ${name}`,
      keys: [String(index + 1)],
      run: () => updateComparison({ tab: name }),
    })),
  ]);

  return (
    <section className="panel case-tables" aria-label="Tables">
      <div className="toolbar">
        <Choice
          label="Table"
          value={tab}
          options={COMPARE_TABS.map((value) => ({
            value,
            text: TAB_NAMES[value] + (sizes[value] ? ` (${sizes[value]})` : ''),
          }))}
          onChange={(value) => updateComparison({ tab: value })}
        />
        <span className="spacer" />
        <span className="muted">
          {NOISE_SOURCES[chosen.noise]}. A change matters from {toPercent(comparison.threshold)}% and{' '}
          {comparison.floor_ms} ms.
        </span>
      </div>
      {tab === 'passes' && (
        <Table
          label="Passes"
          rows={passes}
          columns={passColumns(comparison.threshold)}
          selected={selected}
          onSelect={(pass) => selectSubject(pass, 'step')}
        />
      )}
      {tab === 'counts' && <Table label="Counts" rows={counts} columns={countColumns(chosen)} />}
      {tab === 'budgets' &&
        (chosen.budgets.length > 0 ? (
          <Table label="Budgets" rows={chosen.budgets} columns={BUDGET_COLUMNS} />
        ) : (
          <Message title="No budgets">
            <p>
              Budgets come from the rules file that <code>framescope compare</code> is given. The link in its
              report shows them here.
            </p>
          </Message>
        ))}
      {tab === 'runs' && <Table label={plural(runs.length, 'run')} rows={runs} columns={RUN_COLUMNS} />}
    </section>
  );
}
