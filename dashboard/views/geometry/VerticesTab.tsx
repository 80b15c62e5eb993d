// A draw's vertices as an orbiting mesh and a table, where choosing a vertex in one marks it in the other.
import { useEffect, useMemo, useRef, type ReactNode } from 'react';
import type { Attribute } from '../../client/capture-types';
import { formatComponent } from '../../client/components';
import { formatCount, sentence } from '../../client/format';
import {
  attributeName,
  readAttribute,
  readIndex,
  readVertex,
  rolesOf,
  type Place,
  type Vertices,
} from '../../client/geometry';
import { figureOf, type Decoded } from '../../client/geometry-figures';
import { MOST_ROWS, placeOf, primitiveWith, rowAt } from '../../client/geometry-mesh';
import { clamp } from '../../timeline/viewport';
import { useViewed, useViewer } from '../capture/viewer';
import { Choice } from '../controls/Choice';
import { Table, type Column } from '../controls/Table';
import { Facts } from '../controls/Tooltip';
import { IndexField, Pager, Pending, type TabProps } from '../draw/parts';
import { formatSpot, parseSpot, toTab, type Spot } from '../draw/place';
import { replaying } from '../replay/queries';
import { ShadedVertices } from '../replay/ShadedVertices';
import { useVertices } from './decoding';
import { Findings } from './Findings';
import { attributeFormat, whyNoVertices } from './GeometryTab';
import { MeshView } from './MeshView';
import { AT_REST, DIGIT_PX, ROW_PX, ROWS_PER_PAGE, useOrbit, within } from './vertex-view';

const ROWS_MEASURED = 200;
/** The tab's setting that shows the vertex shader's outputs. */
const SHADED = 'shaded';

/** The length of the longest number in rows spread through the range. */
function longestNumber(vertices: Vertices, attribute: Attribute, range: number): number {
  const { count, instances } = vertices.ranges[range]!;
  const length = attribute.divisor ? instances : count;
  const step = Math.ceil(length / ROWS_MEASURED);
  let letters = step > 1 ? 7 : 4;
  for (let at = 0; at < length; at += step) {
    const place = attribute.divisor
      ? { range, instance: at, element: 0 }
      : { range, instance: 0, element: at };
    const value = readAttribute(vertices, attribute, place);
    if (!Array.isArray(value)) continue;
    letters = Math.max(
      letters,
      ...value.map((number, index) => formatComponent(number, attribute.component, index).length),
    );
  }
  return letters;
}

interface AttributeCellProps {
  vertices: Vertices;
  attribute: Attribute;
  place: Place;
  /** In letters. A longer number is rounded, since cutting it short could hide its exponent. */
  room?: number;
}

function AttributeCell({ vertices, attribute, place, room = Infinity }: AttributeCellProps): ReactNode {
  const value = readAttribute(vertices, attribute, place);
  if (!Array.isArray(value))
    return <span className={value === 'past the end' ? 'error' : 'dim'}>{value ?? '–'}</span>;
  return (
    <span className="vertex-numbers">
      {value.map((number, index) => {
        const text = formatComponent(number, attribute.component, index);
        return (
          <span key={index} title={text} className={Number.isFinite(number) ? undefined : 'error'}>
            {text.length > room ? `≈${Number(number.toPrecision(clamp(room - 7, 1, 9)))}` : text}
          </span>
        );
      })}
    </span>
  );
}

function numberCell(value: number | string): ReactNode {
  return (
    <span className={value === 'past the end' ? 'error' : typeof value === 'string' ? 'muted' : undefined}>
      {value}
    </span>
  );
}

interface PartProps {
  vertices: Vertices;
  decoded?: Decoded;
  spot: Spot;
  place: Place;
  move(change: Spot, burst: string): void;
}

function VertexTable({ vertices, decoded, spot, place, move }: PartProps): ReactNode {
  const range = vertices.ranges[place.range]!;
  const { attributes, index_bytes } = vertices.geometry;
  const first = place.element - (place.element % ROWS_PER_PAGE);
  const length = Math.min(ROWS_PER_PAGE, range.count - first);
  const rows = useMemo(() => Array.from({ length }, (_, row) => first + row), [first, length]);
  const letters = useMemo(
    () => attributes.map((attribute) => longestNumber(vertices, attribute, place.range)),
    [vertices, attributes, place.range],
  );
  const mesh = decoded?.elements;
  const row = mesh && spot.element !== undefined ? rowAt(mesh, place) : null;
  const siblings = useMemo(
    () =>
      mesh && row !== null ? primitiveWith(mesh, row).map((corner) => placeOf(mesh, corner).element) : [],
    [mesh, row],
  );

  const counter = (title: string, about: string, width: number, cell: Column<number>['cell']) => ({
    title,
    about,
    width,
    numeric: true,
    cell,
  });
  const digits = (least: number, most = 0) =>
    Math.max(least, 18 + DIGIT_PX * String(Math.max(0, most)).length);
  const unread =
    mesh && index_bytes > 0 && typeof readIndex(vertices, range, Math.max(0, range.count - 1)) === 'string';
  const columns: Column<number>[] = [
    counter('#', 'Its place in the range', digits(34, range.count), (element) => (
      <span className={siblings.includes(element) ? 'vertex-sibling' : 'muted'}>{element}</span>
    )),
  ];
  if (index_bytes > 0) {
    columns.push(
      counter('Index', 'As it is in the index buffer', unread ? 88 : digits(52, mesh?.most), (element) => {
        const index = readIndex(vertices, range, element);
        return numberCell(index === vertices.geometry.restart_index ? 'restart' : index);
      }),
    );
  }
  if (index_bytes > 0 ? range.base_vertex !== 0 : range.first > 0) {
    const about =
      index_bytes > 0 ? `The index plus the base vertex, ${range.base_vertex}` : 'Its number in its buffers';
    columns.push(
      counter('Vertex', about, digits(52, mesh?.most), (element) => {
        const vertex = readVertex(vertices, range, element);
        return numberCell(typeof vertex === 'number' ? vertex : '–');
      }),
    );
  }
  for (const [index, attribute] of attributes.entries()) {
    if (!attribute.buffer) continue;
    columns.push({
      title: attributeName(attribute),
      about: attributeFormat(attribute),
      width:
        10 +
        Math.max(
          80,
          (8 + DIGIT_PX * letters[index]!) * attribute.components,
          Math.min(160, 8 + DIGIT_PX * attributeName(attribute).length),
        ),
      cell: (element) => (
        <div data-chosen={(index === spot.attribute && element === spot.element) || undefined}>
          <AttributeCell
            vertices={vertices}
            attribute={attribute}
            place={{ ...place, element }}
            room={letters[index]}
          />
        </div>
      ),
    });
  }

  const frame = useRef<HTMLDivElement>(null);
  // A jump puts its row in the middle, with the rest of its primitive in view. A click in the table moves nothing.
  const last = useRef(0);
  useEffect(() => {
    const jumped = Math.abs(place.element - last.current) > 1;
    last.current = place.element;
    const table = frame.current!.querySelector('.table')!;
    const top = (place.element - first) * ROW_PX;
    if (!jumped || table.matches(':hover')) return;
    const request = requestAnimationFrame(() =>
      table.scrollTo({ top: top + ROW_PX - table.clientHeight / 2 }),
    );
    return () => cancelAnimationFrame(request);
  }, [place.element, first]);
  const named = attributes[spot.attribute ?? -1];
  useEffect(() => {
    const headers = [...frame.current!.querySelectorAll('[role="columnheader"]')];
    const header = named && headers.find(({ textContent }) => textContent === attributeName(named));
    header?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [named]);

  return (
    <div ref={frame} className="vertex-table">
      <div className="toolbar draw-toolbar">
        {vertices.ranges.length > 1 && (
          <IndexField
            label="Range"
            value={place.range}
            count={vertices.ranges.length}
            onChange={(range) => move({ range, element: 0 }, 'range')}
          />
        )}
        {range.instances > 1 && (
          <IndexField
            label="Instance"
            value={place.instance}
            count={range.instances}
            onChange={(instance) => move({ instance }, 'instance')}
          />
        )}
        <IndexField
          label="Row"
          value={spot.element === undefined ? undefined : place.element}
          count={range.count}
          onChange={(element) => move({ element }, 'vertex')}
        />
        <span className="muted spacer">
          {range.count <= ROWS_PER_PAGE && `of ${formatCount(range.count)}`}
          {range.base_instance > 0 && ` · base instance ${range.base_instance}`}
        </span>
        <Pager
          what="rows"
          first={first}
          size={ROWS_PER_PAGE}
          count={range.count}
          onChange={(element) => move({ element }, 'vertex')}
        />
      </div>
      <Table
        label="Vertices"
        rows={rows}
        columns={columns}
        rowHeight={ROW_PX}
        selected={spot.element === undefined || length === 0 ? -1 : place.element - first}
        onSelect={(element) => move({ element }, 'vertex')}
      />
    </div>
  );
}

interface AttributeChoiceProps {
  label: string;
  value: number | null;
  /** Null is for none. */
  options: (number | null)[];
  attributes: Attribute[];
  onChange(value: number | undefined): void;
}

function AttributeChoice({ label, value, options, attributes, onChange }: AttributeChoiceProps): ReactNode {
  return (
    <label className="draw-field">
      {label}
      <select
        value={value ?? ''}
        onChange={({ target }) => onChange(target.value ? Number(target.value) : undefined)}
      >
        {options.map((index) => (
          <option key={index} value={index ?? ''}>
            {index === null ? 'None' : attributeName(attributes[index]!)}
          </option>
        ))}
      </select>
    </label>
  );
}

function MeshPane({ vertices, decoded, spot, place, move }: PartProps): ReactNode {
  const { attributes } = vertices.geometry;
  const stored = [...attributes.keys()].filter((index) => attributes[index]!.buffer);
  const position =
    [spot.position ?? -1, rolesOf(vertices.geometry).indexOf('position')].find((index) =>
      stored.includes(index),
    ) ??
    stored[0] ??
    -1;
  const colours = stored.filter((index) => !attributes[index]!.divisor === !attributes[position]?.divisor);
  const colour = colours.find((index) => index === spot.colour) ?? null;
  const figure = useMemo(
    () => decoded && figureOf(decoded, { position, colour }),
    [decoded, position, colour],
  );
  const orbit = useOrbit(spot);
  if (position < 0)
    return <p className="note muted">It has no attributes to picture: its shader makes the vertices.</p>;

  const mesh = typeof figure === 'object' ? figure.mesh : undefined;
  const describe = (row: number) => {
    const at = { ...place, ...placeOf(mesh!, row) };
    const vertex = readVertex(vertices, vertices.ranges[at.range]!, at.element);
    return (
      <section className="vertex-card">
        <h3>
          {mesh!.of === 'instances' ? `Instance ${at.instance}` : `Vertex ${vertex}`}
          <small>
            {[
              vertices.ranges.length > 1 && `range ${at.range}`,
              mesh!.of === 'elements' && `row ${at.element}`,
            ]
              .filter(Boolean)
              .join(', ')}
          </small>
        </h3>
        <Facts
          rows={colours.map((index) => [
            attributeName(attributes[index]!),
            <AttributeCell vertices={vertices} attribute={attributes[index]!} place={at} />,
          ])}
        />
      </section>
    );
  };
  return (
    <>
      <div className="toolbar draw-toolbar">
        <AttributeChoice
          label="Position"
          value={position}
          options={stored}
          attributes={attributes}
          onChange={(position) => move({ position, ...AT_REST }, '')}
        />
        <AttributeChoice
          label="Colour"
          value={colour}
          options={[null, ...colours]}
          attributes={attributes}
          onChange={(colour) => move({ colour }, '')}
        />
        <span className="muted spacer">
          {mesh && mesh.total > MOST_ROWS && `The first ${formatCount(MOST_ROWS)} ${mesh.of}`}
        </span>
      </div>
      <div className="mesh-pane">
        {typeof figure === 'string' && <p className="note muted">{sentence(`no picture: ${figure}`)}</p>}
        {typeof figure === 'object' && (
          <MeshView
            figure={figure}
            orbit={orbit}
            row={
              (figure.mesh.of === 'elements' ? spot.element : spot.instance) === undefined
                ? null
                : rowAt(figure.mesh, place)
            }
            onOrbit={(to) => move(to ?? AT_REST, 'orbit')}
            onChoose={(row) => move(placeOf(figure.mesh, row), 'vertex')}
            describe={describe}
          />
        )}
      </div>
    </>
  );
}

function Linked({ draw }: { draw: number }): ReactNode {
  const viewer = useViewer();
  const spot = parseSpot(useViewed(({ at }) => at));
  const { vertices, decoded, error } = useVertices(draw);
  if (!vertices) return <Pending error={error} what="the vertices" />;
  const range = within(spot.range, vertices.ranges.length);
  const { count, instances } = vertices.ranges[range]!;
  const place = { range, instance: within(spot.instance, instances), element: within(spot.element, count) };
  const move = (change: Spot, burst: string) =>
    viewer.update({ at: formatSpot({ ...parseSpot(viewer.state.at), ...change }) }, burst);
  const parts = { vertices, decoded, spot, place, move };
  return (
    <div className="vertices">
      {!decoded && <Pending error={error} what="the mesh" />}
      <Findings draw={draw} only={({ element }) => element !== null} />
      <div className="vertices-panes">
        <div className="vertices-mesh">
          <MeshPane {...parts} />
        </div>
        <VertexTable {...parts} />
      </div>
    </div>
  );
}

export function VerticesTab({ draw, setting }: TabProps): ReactNode {
  const viewer = useViewer();
  const shaded = useViewed(({ replay }) => replay !== null) && setting === SHADED;
  const why = whyNoVertices(viewer.model, draw);
  if (why) return <p className="note muted">{sentence(why)}</p>;
  const show = (after: boolean) => {
    const spot = { ...parseSpot(viewer.state.at), ...AT_REST };
    viewer.update({ ...toTab('vertices', after ? SHADED : '', spot), ...(after && replaying(viewer)) });
  };
  return (
    <>
      <div className="toolbar draw-toolbar">
        <Choice
          label="Vertices"
          value={shaded}
          options={[
            { value: false, text: 'As stored' },
            { value: true, text: 'After the vertex shader', title: 'Replays the vertex shader on this GPU' },
          ]}
          onChange={show}
        />
      </div>
      {shaded ? <ShadedVertices draw={draw} /> : <Linked draw={draw} />}
    </>
  );
}
