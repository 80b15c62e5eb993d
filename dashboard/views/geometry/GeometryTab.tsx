// A draw's geometry: its counts and findings, how its buffers are laid out, and each attribute's range and picture.
import { useEffect, useMemo, useRef, type CSSProperties, type ReactNode } from 'react';
import type { CaptureModel } from '../../client/capture-model';
import type { Attribute, Geometry } from '../../client/capture-types';
import { formatComponent } from '../../client/components';
import { formatBytes, formatCount, plural, sentence } from '../../client/format';
import { attributeName } from '../../client/geometry';
import { figureOf, plottingOf, type Decoded } from '../../client/geometry-figures';
import { layOut, type BufferLayout, type Span } from '../../client/geometry-layout';
import { MOST_ROWS, type Values } from '../../client/geometry-mesh';
import { PROGRAM_COLOURS } from '../../timeline/theme';
import { ViewLink } from '../capture/links';
import { useViewed, useViewer } from '../capture/viewer';
import { Icon } from '../controls/Icon';
import { modeName } from '../draw/describe';
import { Absent, Pending, Section, type TabProps } from '../draw/parts';
import { parseSpot, toTab } from '../draw/place';
import { useVertices } from './decoding';
import { FigurePicture } from './DrawShape';
import { Findings } from './Findings';

const PICTURE_PX = 112;

/** Such as "3 × Float32, per instance". */
export function attributeFormat({
  buffer,
  constant,
  component,
  components,
  bgra,
  integer,
  divisor,
}: Attribute): string {
  if (!buffer) return constant ? `always ${constant.replaceAll(' ', ', ')}` : 'no buffer was recorded';
  const rate = divisor > 1 ? `every ${divisor} instances` : divisor > 0 && 'per instance';
  return [`${components} × ${component}`, bgra && 'BGRA', integer && 'as integers', rate]
    .filter(Boolean)
    .join(', ');
}

/** A sentence, if there is nothing for the Geometry and Vertices tabs to read. */
export function whyNoVertices(model: CaptureModel, index: number): string | null {
  const draw = model.frame.draws[index]!;
  const geometry = model.item('geometries', draw.geometry);
  if (!geometry) return 'The program did not supply this draw’s vertices.';
  if (draw.ranges.length > 0) return null;
  return (
    geometry.missing ??
    (draw.vertices === 0 ? 'This draw has no vertices.' : 'Which vertices it drew is not known.')
  );
}

const colourOf = (attribute: number) =>
  ({ '--attribute': `var(--program-${attribute % PROGRAM_COLOURS})` }) as CSSProperties;

function Counts({ draw: index }: { draw: number }): ReactNode {
  const { model } = useViewer();
  const { mode, vertices, indexed, instances, ranges } = model.frame.draws[index]!;
  const known = (count: number | null) => (count === null || count < 0 ? 'unknown' : formatCount(count));
  const counts = [
    ['Mode', modeName(mode)],
    [indexed ? 'Indices' : 'Vertices', known(vertices)],
    ['Instances', known(vertices < 0 && instances === 0 ? null : instances)],
    ['Primitives', known(model.reading.draw_primitives[index] ?? null)],
    ...(ranges.length > 1 ? [['Ranges', formatCount(ranges.length)]] : []),
  ];
  return (
    <dl className="geometry-counts">
      {counts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function LayoutBar({
  geometry,
  layout,
  chosen,
}: {
  geometry: Geometry;
  layout: BufferLayout;
  chosen?: number;
}): ReactNode {
  const buffer = useViewer().model.item('buffers', layout.buffer);
  const { offset, stride, divisor, length, parts, gaps, overlaps } = layout;
  const along = ({ from, to }: Span) => ({
    left: `${(from / length) * 100}%`,
    width: `${((to - from) / length) * 100}%`,
  });
  const bytes = ({ from, to }: Span) => (to - from > 1 ? `bytes ${from}–${to - 1}` : `byte ${from}`);
  const about = [
    buffer && formatBytes(buffer.size),
    offset > 0 && `from byte ${formatCount(offset)}`,
    `stride ${stride}`,
    divisor > 0 && 'per instance',
  ];
  const edges = [...new Set([...parts.flatMap(({ from, to }) => [from, to]), length])].sort((a, b) => a - b);
  // Letters, since a number would be taken for the graphics API's name for it.
  const letter = String.fromCharCode(
    65 +
      [...new Set(geometry.attributes.map((one) => one.buffer).filter(Boolean))]
        .sort((a, b) => a - b)
        .indexOf(layout.buffer),
  );
  const unread = gaps.reduce((sum, { from, to }) => sum + to - from, 0);
  return (
    <figure className="layout">
      <figcaption>
        <span className="clip">{buffer?.label ?? `Vertex buffer ${letter}`}</span>
        <small>{about.filter(Boolean).join(' · ')}</small>
      </figcaption>
      <div
        className="layout-bar"
        style={{ '--rows': Math.max(...parts.map(({ row }) => row)) + 1 } as CSSProperties}
      >
        {gaps.map((gap) => (
          <span
            key={gap.from}
            className="layout-gap"
            style={along(gap)}
            title={`Not read by this draw: ${bytes(gap)}`}
          />
        ))}
        {parts.map((part) => {
          const attribute = geometry.attributes[part.attribute]!;
          return (
            <span
              key={part.attribute}
              className="layout-part"
              data-chosen={part.attribute === chosen || undefined}
              style={{ ...along(part), ...colourOf(part.attribute), '--row': part.row } as CSSProperties}
            >
              <ViewLink
                className="clip"
                to={toTab('geometry', '', { attribute: part.attribute })}
                title={`${attributeName(attribute)}: ${attributeFormat(attribute)}, ${bytes(part)}`}
              >
                {attributeName(attribute)}
              </ViewLink>
            </span>
          );
        })}
        {overlaps.map((overlap) => (
          <span key={overlap.from} className="layout-overlap" style={along(overlap)} />
        ))}
      </div>
      <div className="layout-edges" aria-hidden>
        {edges
          .filter((edge, index) => edge === length || (edges[index + 1]! - edge) / length > 0.045)
          .map((edge) => (
            <small
              key={edge}
              style={{
                left: `${(edge / length) * 100}%`,
                translate: `${edge === 0 ? 0 : edge === length ? -100 : -50}%`,
              }}
            >
              {edge}
            </small>
          ))}
      </div>
      {unread > 0 && (
        <small>
          This draw does not read {unread} of every {stride} bytes.
        </small>
      )}
      {overlaps.length > 0 && (
        <small className="error">
          <Icon name="warning" /> Overlap at {overlaps.map(bytes).join(' and ')}.
        </small>
      )}
    </figure>
  );
}

function Indices({ geometry, decoded }: { geometry: Geometry; decoded?: Decoded }): ReactNode {
  const buffer = useViewer().model.item('buffers', geometry.index_buffer);
  const { least = Infinity, most = -Infinity } = decoded?.elements ?? {};
  const about = [
    buffer && formatBytes(buffer.size),
    `${geometry.index_bytes * 8}-bit indices`,
    least <= most && `vertices ${formatCount(least)} to ${formatCount(most)}`,
    geometry.restart_index >= 0 && `restart at ${geometry.restart_index}`,
  ];
  return (
    <figure className="layout">
      <figcaption>
        <span className="clip">{buffer?.label ?? 'Index buffer'}</span>
        <small>{about.filter(Boolean).join(' · ')}</small>
      </figcaption>
    </figure>
  );
}

function Ranges({ attribute, values }: { attribute: Attribute; values: Values }): ReactNode {
  const { least, most, read, notFinite, pastEnd, notKept } = values;
  const end = (ends: number[], index: number) =>
    least[index]! <= most[index]! ? formatComponent(ends[index]!, attribute.component, index) : '–';
  return (
    <>
      {read > 0 && (
        <table className="figures" aria-label={`Range of ${attributeName(attribute)}`}>
          <tbody>
            <tr>
              <td />
              <th scope="col">min</th>
              <th scope="col">max</th>
            </tr>
            {least.map((_, index) => (
              <tr key={index}>
                <th scope="row">{'xyzw'[index]}</th>
                <td>{end(least, index)}</td>
                <td>{end(most, index)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {notFinite > 0 && <p className="error">{plural(notFinite, 'read')} of NaN or infinity</p>}
      {pastEnd > 0 && <p className="error">{plural(pastEnd, 'read')} past the end</p>}
      {notKept > 0 && <p className="muted">{plural(notKept, 'value')} not kept</p>}
    </>
  );
}

interface AttributeProps {
  geometry: Geometry;
  index: number;
  decoded?: Decoded;
  chosen: boolean;
}

function AttributeCard({ geometry, index, decoded, chosen }: AttributeProps): ReactNode {
  const attribute = geometry.attributes[index]!;
  const plotting = useMemo(() => plottingOf(geometry, index), [geometry, index]);
  const figure = useMemo(() => decoded && plotting && figureOf(decoded, plotting), [decoded, plotting]);
  const values = decoded?.values[index];
  const name = attributeName(attribute);
  return (
    <li className="attribute" aria-label={name} data-chosen={chosen || undefined} style={colourOf(index)}>
      {plotting && (
        <ViewLink
          className="draw-picture"
          to={toTab('vertices', '', { position: plotting.position, colour: plotting.colour ?? undefined })}
          title="Open in Vertices"
        >
          <span style={{ width: PICTURE_PX, height: PICTURE_PX }}>
            {typeof figure === 'string' ? (
              <small>{figure}</small>
            ) : (
              figure && (
                <FigurePicture figure={figure} sidePx={PICTURE_PX} label={`${name}: ${plotting.caption}`} />
              )
            )}
          </span>
        </ViewLink>
      )}
      <div>
        <h4>
          <code>{name}</code> <small>location {attribute.location}</small>
        </h4>
        <p className="muted">{[attributeFormat(attribute), plotting?.caption].filter(Boolean).join(' · ')}</p>
        {values && <Ranges attribute={attribute} values={values} />}
      </div>
    </li>
  );
}

function Contents({ draw, geometry }: { draw: number; geometry: Geometry }): ReactNode {
  const { decoded, error } = useVertices(draw);
  const chosen = useViewed(({ at }) => parseSpot(at).attribute);
  const buffers = useRef<HTMLDivElement>(null);
  useEffect(() => {
    buffers.current?.querySelector('[data-chosen]')?.closest('figure')?.scrollIntoView({ block: 'nearest' });
  }, [chosen]);
  const layouts = layOut(geometry);
  const cut = [decoded?.elements, decoded?.instances].find((mesh) => mesh && mesh.total > MOST_ROWS);
  return (
    <>
      {!decoded && <Pending error={error} what="the vertices" />}
      {layouts.length + geometry.index_bytes > 0 && (
        <Section title="Buffers">
          <div ref={buffers} className="layouts">
            {layouts.map((layout, index) => (
              <LayoutBar key={index} geometry={geometry} layout={layout} chosen={chosen} />
            ))}
            {geometry.index_bytes > 0 && <Indices geometry={geometry} decoded={decoded} />}
          </div>
        </Section>
      )}
      <Section title="Attributes">
        {cut && (
          <Absent>{`Ranges and pictures cover the first ${formatCount(MOST_ROWS)} of ${formatCount(cut.total)} ${cut.of}.`}</Absent>
        )}
        {geometry.attributes.length === 0 && !geometry.missing && (
          <p className="muted">None: its shader makes the vertices.</p>
        )}
        <ul className="attributes">
          {geometry.attributes.map((_, index) => (
            <AttributeCard
              key={index}
              geometry={geometry}
              index={index}
              decoded={decoded}
              chosen={index === chosen}
            />
          ))}
        </ul>
      </Section>
    </>
  );
}

export function GeometryTab({ draw }: TabProps): ReactNode {
  const { model } = useViewer();
  const geometry = model.item('geometries', model.frame.draws[draw]!.geometry);
  const why = whyNoVertices(model, draw);
  const absent = why ?? geometry?.missing;
  const findings = model.findings(draw);
  return (
    <div className="draw-scroll">
      <section className="draw-section" aria-label="Counts">
        <Counts draw={draw} />
        {absent && <Absent>{sentence(absent)}</Absent>}
        <Findings draw={draw} />
        {!why && !findings?.length && (
          <p className="muted">
            {findings ? 'No faults were found in its vertices.' : 'Its vertices were not checked for faults.'}
          </p>
        )}
      </section>
      {geometry && !why && <Contents draw={draw} geometry={geometry} />}
    </div>
  );
}
