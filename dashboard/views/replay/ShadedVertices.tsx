// A draw's vertices after its vertex shader: in clip space with the frustum, and every output in a table.
import { useMemo, type ReactNode } from 'react';
import type { Component } from '../../client/capture-types';
import { formatComponent } from '../../client/components';
import { formatCount, plural, sentence } from '../../client/format';
import { primitiveWith } from '../../client/geometry-mesh';
import type { VertexOutput } from '../../replay/backend';
import type { ClipSpace } from '../../replay/clip-space';
import type { Shaded } from '../../replay/shaded';
import { useViewed, useViewer } from '../capture/viewer';
import { Progress } from '../controls/Message';
import { Table, type Column } from '../controls/Table';
import { Facts } from '../controls/Tooltip';
import { IndexField, Pager } from '../draw/parts';
import { formatSpot, parseSpot, type Spot } from '../draw/place';
import { MeshView } from '../geometry/MeshView';
import { AT_REST, DIGIT_PX, ROW_PX, ROWS_PER_PAGE, useOrbit, within } from '../geometry/vertex-view';
import { useReplayed } from './queries';
import { useAbsence } from './ReplayNotes';

/** Room for a float's shortest exact text, such as -0.000123456. */
const LETTERS = 12;

function valuesAt({ mesh }: Shaded, { values, components }: VertexOutput, row: number): number[] | null {
  const at = (mesh.ids[row]! - mesh.least) * components;
  return Number.isNaN(at) ? null : [...values.subarray(at, at + components)];
}

function Numbers({ values, output }: { values: number[] | null; output?: VertexOutput }): ReactNode {
  const component: Component = !output || output.values instanceof Float32Array ? 'Float32' : 'Sint32';
  if (!values) return <span className="dim">–</span>;
  return (
    <span className="vertex-numbers">
      {values.map((number, index) => {
        const text = formatComponent(number, component);
        return (
          <span key={index} title={text} className={Number.isFinite(number) ? undefined : 'error'}>
            {text.length > LETTERS ? `≈${number.toExponential(4)}` : text}
          </span>
        );
      })}
    </span>
  );
}

function columnsOf(shaded: Shaded, siblings: number[]): Column<number>[] {
  const { mesh, outputs } = shaded;
  const digits = (most: number) => Math.max(52, 18 + DIGIT_PX * String(most).length);
  const widthOf = (components: number) => 10 + (4 + DIGIT_PX * LETTERS) * components;
  const columns = outputs.map((output): Column<number> => ({
    title: output.name,
    width: widthOf(output.components),
    cell: (row) => <Numbers values={valuesAt(shaded, output, row)} output={output} />,
  }));
  const divided: Column<number> = {
    title: 'Divided by w',
    about: 'Normalised device coordinates',
    width: widthOf(3),
    cell: (row) => {
      const position = valuesAt(shaded, outputs[0]!, row);
      return (
        <Numbers values={position && position.slice(0, 3).map((part) => Math.fround(part / position[3]!))} />
      );
    },
  };
  return [
    {
      title: '#',
      about: 'Its place in the range',
      width: digits(mesh.ids.length),
      numeric: true,
      cell: (row) => <span className={siblings.includes(row) ? 'vertex-sibling' : 'muted'}>{row}</span>,
    },
    {
      title: 'Vertex',
      about: 'Its number in its buffers',
      width: digits(mesh.most),
      numeric: true,
      cell: (row) => (Number.isNaN(mesh.ids[row]) ? '–' : mesh.ids[row]),
    },
    columns[0]!,
    divided,
    ...columns.slice(1),
  ];
}

function describeSpace({ near, far, cut, outside }: ClipSpace): string {
  const planes =
    near !== null && `near ≈${formatCount(near)}, far ${far! < Infinity ? `≈${formatCount(far)}` : '∞'}`;
  return [
    outside ? `${plural(outside, 'row')} outside the frustum` : 'All inside the frustum',
    planes,
    cut !== null && `drawn to ${formatCount(cut)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

const AXES = {
  box: 'Clip space: x, y and z over w',
  pyramid: 'Clip space: x, y and w. The planes are estimated from how z follows w',
};

export function ShadedVertices({ draw }: { draw: number }): ReactNode {
  const viewer = useViewer();
  const spot = parseSpot(useViewed(({ at }) => at));
  const { ranges } = viewer.model.frame.draws[draw]!;
  const range = within(spot.range, ranges.length);
  const { instances } = ranges[range]!;
  const instance = within(spot.instance, instances);
  const absence = useAbsence();
  const orbit = useOrbit(spot);
  const { data, error, isFetching } = useReplayed(
    ['shaded', draw, range, instance],
    async ({ engine, session }, asking) => {
      const shaded = await engine.shaded(session, draw, { range, instance }, asking);
      return { ...shaded, space: engine.clipSpace(shaded) };
    },
    { keep: true },
  );
  const count = data?.mesh.ids.length ?? 0;
  const row = spot.element === undefined ? null : within(spot.element, count);
  const first = (row ?? 0) - ((row ?? 0) % ROWS_PER_PAGE);
  const length = Math.min(ROWS_PER_PAGE, count - first);
  const rows = useMemo(() => Array.from({ length }, (_, index) => first + index), [first, length]);
  if (absence || error) return <p className="note muted">{absence ?? sentence(error!.message)}</p>;
  if (!data) return <Progress label="Running the vertex shader" />;

  const move = (change: Spot, burst: string) =>
    viewer.update({ at: formatSpot({ ...parseSpot(viewer.state.at), ...change }) }, burst);
  const choose = (element: number) => move({ element }, 'vertex');
  const describe = (row: number) => (
    <section className="vertex-card">
      <h3>
        Vertex {data.mesh.ids[row]}
        <small>row {row}</small>
      </h3>
      <Facts
        rows={data.outputs.map((output) => [
          output.name,
          <Numbers values={valuesAt(data, output, row)} output={output} />,
        ])}
      />
    </section>
  );
  return (
    <div className="vertices" aria-busy={isFetching}>
      <div className="vertices-panes">
        <div className="vertices-mesh">
          <div className="toolbar draw-toolbar muted" title={AXES[data.space.shape]}>
            {describeSpace(data.space)}
          </div>
          <div className="mesh-pane">
            <MeshView
              figure={data.space.figure}
              orbit={orbit}
              row={row}
              onOrbit={(to) => move(to ?? AT_REST, 'orbit')}
              onChoose={choose}
              describe={describe}
            />
          </div>
        </div>
        <div className="vertex-table">
          <div className="toolbar draw-toolbar">
            {ranges.length > 1 && (
              <IndexField
                label="Range"
                value={range}
                count={ranges.length}
                onChange={(range) => move({ range, element: 0 }, 'range')}
              />
            )}
            {instances > 1 && (
              <IndexField
                label="Instance"
                value={instance}
                count={instances}
                onChange={(instance) => move({ instance }, 'instance')}
              />
            )}
            <IndexField label="Row" value={row ?? undefined} count={count} onChange={choose} />
            <span className="muted spacer">
              {count < data.mesh.total
                ? `of the first ${formatCount(count)}`
                : count <= ROWS_PER_PAGE && `of ${formatCount(count)}`}
            </span>
            <Pager what="rows" first={first} size={ROWS_PER_PAGE} count={count} onChange={choose} />
          </div>
          <Table
            label="Vertex shader outputs"
            rows={rows}
            columns={columnsOf(data, row === null ? [] : primitiveWith(data.mesh, row))}
            rowHeight={ROW_PX}
            selected={row === null ? -1 : row - first}
            onSelect={choose}
          />
        </div>
      </div>
    </div>
  );
}
