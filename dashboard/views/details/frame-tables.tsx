// What the scope draws, as tables: the frame's passes, a pass's draws, the targets and the CPU spans.
import { useMemo, type ReactNode } from 'react';
import type { StreamState } from '../../client/address';
import {
  BELOW_NOISE,
  numberDraws,
  numberPasses,
  readDraw,
  readNames,
  targetName,
  typicalTime,
  UNTIMED_REASONS,
  type Draw,
} from '../../client/describe';
import {
  formatBytes,
  formatCount,
  formatMs,
  formatPartial,
  formatPercent,
  formatSize,
  plural,
  UNKNOWN,
} from '../../client/format';
import type { Frame, Lane, Pass, Span } from '../../client/types';
import { CLEAR } from '../../timeline/draw-strip';
import { axisInEffect, sumKnown, timeOn } from '../../timeline/layout';
import { Table, type Column } from '../controls/Table';
import { KindMark, Program } from '../scope/marks';
import { smoothingText } from '../scope/ScopeControls';
import { inspectLane, update } from '../shell/navigation';

const figure = <Row,>(
  title: string,
  width: number,
  cell: Column<Row>['cell'],
  about?: string,
): Column<Row> => ({
  title,
  width,
  numeric: true,
  cell,
  about,
});

const Note = ({ children }: { children: ReactNode }) => <p className="note muted">{children}</p>;

function typicalGpuCell({ gpu_ms, stale, untimed }: Pass, smooth: number): ReactNode {
  const text =
    untimed === 'below-noise' ? (
      <span className="muted" title={UNTIMED_REASONS[untimed]}>
        {BELOW_NOISE}
      </span>
    ) : (
      formatMs(typicalTime(gpu_ms, smooth))
    );
  return stale ? (
    <span className="stale-time" title="Stale">
      {text}
    </span>
  ) : (
    text
  );
}

interface PassTableProps {
  frame: Frame;
  smooth: number;
  state: StreamState;
}

export function PassTable({ frame, smooth, state }: PassTableProps): ReactNode {
  if (frame.passes.length === 0) return <Note>{frame.missing ?? 'This frame has no passes.'}</Note>;
  const axis = axisInEffect(state.axis === 'cpu' ? 'cpu' : 'gpu', frame);
  const total = sumKnown(frame.passes.map((pass) => timeOn(axis, pass).smoothed));
  const numbers = numberPasses(frame.passes);
  const averaged = smooth ? `. Averaged over ${smoothingText(smooth)}, as in the scope` : '';
  const columns: Column<Pass>[] = [
    figure('#', 40, (_, index) => <span className="muted">{numbers[index]}</span>),
    {
      title: 'Pass',
      width: 180,
      grow: 2,
      cell: ({ kind, name }) => (
        <>
          <KindMark kind={kind} /> {name}{' '}
          {kind !== 'render' && !name.toLowerCase().includes(kind) && <span className="muted">{kind}</span>}
        </>
      ),
    },
    figure(
      `${axis.toUpperCase()} share`,
      104,
      (pass) => {
        const ms = timeOn(axis, pass).smoothed;
        const share = total && ms !== null ? ms / total : null;
        return (
          <span className="share">
            <i style={{ width: `${Math.round((share ?? 0) * 100)}%` }} />
            {formatPercent(share)}
          </span>
        );
      },
      `Of the sum of the passes' ${smooth ? 'typical times' : 'times in this frame'}, as the scope draws them`,
    ),
    figure(
      'GPU typical',
      90,
      (pass) => typicalGpuCell(pass, smooth),
      `The 4th lowest of the last 15 readings, or their median if differenced${averaged}`,
    ),
    figure(
      'GPU now',
      80,
      ({ gpu_ms, untimed }) =>
        untimed && untimed !== 'below-noise' ? (
          <span className="muted" title={UNTIMED_REASONS[untimed]}>
            {untimed}
          </span>
        ) : (
          formatMs(gpu_ms.now)
        ),
      "This frame's raw reading",
    ),
    figure(
      'CPU typical',
      90,
      ({ cpu_ms }) => formatMs(typicalTime(cpu_ms, smooth)),
      `The mean of the last 15 readings, with interruptions left out${averaged}`,
    ),
    ...(axis === 'cpu'
      ? [figure<Pass>('CPU now', 80, ({ cpu_ms }) => formatMs(cpu_ms.now), "This frame's raw reading")]
      : []),
    figure('Draws', 60, ({ draw_count }) => formatCount(draw_count)),
    figure(
      'Vertices',
      84,
      (pass) => (pass.draw_count ? formatPartial(pass.vertices, pass.unknown_draws) : '0'),
      'Vertices times instances',
    ),
    figure('Size', 90, formatSize),
    {
      title: 'Targets',
      width: 120,
      grow: 2,
      cell: ({ targets }) => targets.map((target) => targetName(frame, target)).join(', '),
    },
    { title: 'Reads', width: 120, grow: 2, cell: (pass) => readNames(pass).join(', ') },
  ];
  return (
    <Table
      label="Passes"
      rows={frame.passes}
      columns={columns}
      selected={frame.passes.findIndex(({ id }) => id === state.pass)}
      onSelect={({ id }) => update({ pass: id, draw: null }, 'select')}
      onOpen={({ id }) => update({ pass: id, tab: 'draws' })}
    />
  );
}

export function DrawTable({ frame, state }: { frame: Frame; state: StreamState }): ReactNode {
  const pass = frame.passes.find(({ id }) => id === state.pass);
  const draws = pass?.draws;
  const count = draws?.kind.length ?? 0;
  const rows = useMemo(() => Array.from({ length: count }, (_, index) => index), [count]);
  if (!pass)
    return (
      <Note>
        {state.pass
          ? 'The selected pass is not in this frame.'
          : 'Select a pass in the scope, or with ↑ and ↓, to list its draws.'}
      </Note>
    );
  if (!draws) return <Note>The draws of {pass.name} were not kept.</Note>;
  if (count === 0) return <Note>{pass.name} has no draws.</Note>;

  const { numbers } = numberDraws(draws);
  const of = (cell: (draw: Draw) => ReactNode) => (index: number) => cell(readDraw(frame, draws, index));
  const columns: Column<number>[] = [
    figure('#', 60, (index) => (
      <span className="muted">{draws.kind[index] !== CLEAR && numbers[index]}</span>
    )),
    {
      title: `Draw in ${pass.name}`,
      width: 160,
      grow: 2,
      cell: of(({ label, kind }) => label || <span className="muted">{kind}</span>),
    },
    {
      title: 'Program',
      width: 130,
      grow: 1.5,
      cell: of(({ kind, program }) => kind !== 'clear' && program && <Program name={program} />),
    },
    { title: 'Mode', width: 150, grow: 1.5, cell: of(({ kind, mode }) => mode || kind) },
    figure(
      'Vertices',
      90,
      of(({ kind, vertices }) =>
        kind === 'clear' ? '' : vertices === null ? 'unknown' : formatCount(vertices),
      ),
      "Of one instance, or a dispatch's work groups",
    ),
    figure(
      'Instances',
      80,
      of(({ kind, instances }) => (kind === 'draw' ? formatCount(instances) : '')),
    ),
    { title: 'Textures read', width: 150, grow: 3, cell: of(({ reads }) => reads.join(', ')) },
  ];
  const selected = state.draw !== null && state.draw < count ? state.draw : -1;
  return (
    <Table
      label="Draws"
      rows={rows}
      columns={columns}
      selected={selected}
      onSelect={(draw) => update({ draw }, 'select')}
    />
  );
}

export function TargetTable({
  frame,
  state,
  live,
}: {
  frame: Frame;
  state: StreamState;
  live: boolean;
}): ReactNode {
  const lanes = frame.lanes.filter(({ kind }) => kind !== 'none');
  if (lanes.length === 0) return <Note>{frame.missing ?? 'This frame wrote no known target.'}</Note>;
  const sizes = lanes.map(({ bytes }) => bytes);
  const total = formatPartial(sumKnown(sizes), sizes.filter((bytes) => bytes === null).length, formatBytes);
  const writers = (lane: Lane) =>
    frame.passes.filter(({ targets }) => targets.some((target) => target.lane === lane.id));
  const columns: Column<Lane>[] = [
    { title: `${plural(lanes.length, 'target')}, ${total}`, width: 170, grow: 2, cell: ({ name }) => name },
    { title: 'Kind', width: 100, cell: ({ kind }) => kind },
    figure('Size', 96, formatSize),
    { title: 'Format', width: 150, grow: 1, cell: ({ format }) => format ?? UNKNOWN },
    figure(
      'Memory',
      90,
      ({ bytes }) => (bytes === null ? 'unknown' : `~${formatBytes(bytes)}`),
      'An estimate from the format and size',
    ),
    figure('Layers', 62, ({ layers }) => formatCount(layers)),
    figure('Mips', 52, ({ levels }) => formatCount(levels)),
    figure('MSAA', 62, ({ samples }) => (samples > 1 ? `${samples}×` : 'none'), 'Samples per pixel'),
    {
      title: 'Written by',
      width: 150,
      grow: 3,
      cell: (lane) =>
        writers(lane)
          .map(({ name }) => name)
          .join(', ') || (
          <span className="muted">
            {lane.idle_ms ? `unused for ${formatMs(lane.idle_ms)}` : 'an earlier frame'}
          </span>
        ),
    },
  ];
  return (
    <Table
      label="Targets"
      rows={lanes}
      columns={columns}
      selected={lanes.findIndex(({ id }) => id === state.inspect)}
      onSelect={live ? ({ id }) => inspectLane(id) : undefined}
    />
  );
}

const SPAN_COLUMNS: Column<Span>[] = [
  {
    title: 'Span',
    width: 200,
    grow: 2,
    cell: ({ name, depth }) => <span style={{ paddingLeft: Math.min(depth, 12) * 12 }}>{name}</span>,
  },
  figure('Begins at', 90, ({ offset_ms }) => formatMs(offset_ms), "From the start of the frame's CPU work"),
  figure('Takes', 90, ({ duration_ms }) => formatMs(duration_ms)),
  { title: 'Context', width: 140, grow: 2, cell: ({ context }) => context },
];

export function SpanTable({ frame }: { frame: Frame }): ReactNode {
  if (frame.spans.length === 0)
    return (
      <Note>
        This frame has no CPU spans. A program adds them through the C API, and the scope draws them along CPU
        time.
      </Note>
    );
  const spans = frame.spans.toSorted(
    (a, b) => a.context.localeCompare(b.context) || a.offset_ms - b.offset_ms || a.depth - b.depth,
  );
  return <Table label="CPU spans" rows={spans} columns={SPAN_COLUMNS} />;
}
