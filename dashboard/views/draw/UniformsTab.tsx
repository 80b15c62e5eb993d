// A draw's uniforms and blocks as numbers, vectors, matrices and swatches.
import { useContext, useState, type ReactNode } from 'react';
import type { Field } from '../../client/capture-types';
import { formatComponent } from '../../client/components';
import { formatBytes, formatCount } from '../../client/format';
import {
  earlierValue,
  elementCount,
  isColour,
  MOST_COMPARED,
  readElement,
  swatchColour,
  uniformName,
  type Columns,
} from '../../client/uniforms';
import { whyNoBackend } from '../../replay/apis';
import { isEditable } from '../../replay/editing';
import { useViewer } from '../capture/viewer';
import { Filter } from '../controls/Filter';
import { replaying, useReplay } from '../replay/queries';
import { EditedBlockContext, UniformFields } from '../replay/UniformFields';
import { describeBinding } from './describe';
import {
  Absent,
  ComparedWith,
  IndexField,
  Pager,
  Pending,
  Section,
  Swatch,
  usePage,
  type TabProps,
} from './parts';
import { toTab } from './place';
import { useUniforms, type BlockValues, type ComparedUniform } from './uniform-values';

const UNIFORMS_PER_PAGE = 100;
/** An array shows about this many lines of numbers at once. */
const LINES_PER_PAGE = 8;
/** The binding that stands for Vulkan's push constants. */
const PUSHED = 0xffffffff;

/** A vector lies along a line, and a matrix is set out as in mathematics. */
export function Numbers({
  field,
  columns,
  other,
}: {
  field: Field;
  columns: Columns;
  other: Columns | null;
}): ReactNode {
  const matrix = field.columns > 1;
  return (
    <span className="draw-value">
      <span
        className="draw-numbers"
        data-matrix={matrix || undefined}
        style={{ gridTemplateColumns: `repeat(${matrix ? field.columns : field.rows}, auto)` }}
      >
        {columns[0]?.flatMap((_, row) =>
          columns.map(({ [row]: value = NaN }, column) => (
            <span
              key={`${row} ${column}`}
              className={
                !Number.isFinite(value)
                  ? 'error'
                  : other && !Object.is(value, other[column]![row])
                    ? 'draw-changed'
                    : matrix && value === 0
                      ? 'dim'
                      : undefined
              }
            >
              {formatComponent(value, field.component)}
            </span>
          )),
        )}
      </span>
      {isColour(field) && <Swatch colour={swatchColour(columns[0]!)} />}
    </span>
  );
}

function Element({ uniform, element }: { uniform: ComparedUniform; element: number }): ReactNode {
  const edited = useContext(EditedBlockContext);
  const value = readElement(uniform.now, element);
  if (typeof value === 'string') {
    return value === 'not kept' ? (
      <span className="muted">not kept</span>
    ) : (
      <span className="error">past the end of what is bound</span>
    );
  }
  const { component, type = '' } = uniform.now.field;
  // A sampler's number is its texture unit, which replay chooses for itself.
  if (edited && isEditable(component) && !/sampler|image/i.test(type))
    return <UniformFields block={edited} uniform={uniform.now} element={element} columns={value} />;
  const was = earlierValue(uniform.now, uniform.before, element);
  const earlier = was && <Numbers field={uniform.now.field} columns={was} other={null} />;
  return (
    <div className="draw-element">
      <Numbers field={uniform.now.field} columns={value} other={was} />
      {was &&
        (was.length > 1 ? (
          <details className="draw-was">
            <summary>was</summary>
            {earlier}
          </details>
        ) : (
          <span className="draw-was">was {earlier}</span>
        ))}
    </div>
  );
}

/** With `brief`, an array shows its start and has no controls. */
export function UniformRow({ uniform, brief }: { uniform: ComparedUniform; brief?: boolean }): ReactNode {
  const { now, changed } = uniform;
  const count = elementCount(now);
  const array = now.field.count !== 1 && (count !== 1 || now.field.array_stride > 0);
  const size = Math.max(1, Math.floor(LINES_PER_PAGE / (now.field.columns > 1 ? now.field.rows : 1)));
  const [wanted, setFirst] = useState(0);
  const first = wanted < count ? wanted : 0;
  const elements = Array.from({ length: Math.min(size, count - first) }, (_, index) => first + index);
  return (
    <div className="draw-uniform" data-changed={changed.length > 0 || undefined}>
      <dt>
        <code>{uniformName(now.field)}</code>{' '}
        <small>
          {now.field.type}
          {array && `[${count}]`}
          {now.field.row_major && now.field.columns > 1 && ' row-major'}
        </small>
      </dt>
      <dd>
        {elements.map((element) => (
          <div key={element} className="draw-indexed">
            {array && <small>{element}</small>}
            <Element uniform={uniform} element={element} />
          </div>
        ))}
        {count > size && !brief && (
          <div className="draw-array-controls">
            <Pager what="elements" first={first} size={size} count={count} onChange={setFirst} />
            {count > size * 4 && <IndexField label="Go to" value={first} count={count} onChange={setFirst} />}
            {changed.length > 0 && (
              <button
                className="link"
                title="Go to the next that changed"
                onClick={() => setFirst(changed.find((at) => at >= first + size) ?? changed[0]!)}
              >
                {formatCount(changed.length)} changed
              </button>
            )}
            {count > MOST_COMPARED && (
              <small>The first {formatCount(MOST_COMPARED)} were searched for changes.</small>
            )}
          </div>
        )}
      </dd>
    </div>
  );
}

function BlockSection({ values, filter }: { values: BlockValues; filter: string }): ReactNode {
  const { model } = useViewer();
  const { block, layout, kept } = values;
  const uniforms = values.uniforms.filter(({ now }) =>
    `${layout?.name ?? ''}.${now.field.name}`.toLowerCase().includes(filter),
  );
  const [shown, first, pager] = usePage('uniforms', uniforms, UNIFORMS_PER_PAGE);
  if (filter && uniforms.length === 0) return null;
  const bound = [
    layout?.storage ? 'storage' : 'block',
    describeBinding(model, block.binding),
    model.item('buffers', block.buffer)?.label,
    block.size > 0 &&
      `${formatBytes(block.size)}${block.offset ? ` at byte ${formatCount(block.offset)}` : ''}`,
  ];
  const about = block.binding === PUSHED ? ['push constants', formatBytes(block.size)] : bound;
  const loose = layout && !layout.name;
  return (
    <Section
      title={layout?.name || (loose ? 'Uniforms' : 'Block')}
      aside={!loose && about.filter(Boolean).join(' · ')}
    >
      {!layout && <Absent>The program did not supply this block’s layout.</Absent>}
      {!kept && (
        <Absent>{block.buffer ? 'Its bytes were not kept.' : 'No buffer was recorded for it.'}</Absent>
      )}
      <dl>
        {shown.map((uniform, index) => (
          <UniformRow key={`${first + index} ${uniform.now.field.name}`} uniform={uniform} />
        ))}
      </dl>
      {pager}
    </Section>
  );
}

export function UniformsTab({ draw, setting }: TabProps): ReactNode {
  const viewer = useViewer();
  const { model, update } = viewer;
  const { data, error, isPlaceholderData } = useUniforms(draw);
  const { status, edits } = useReplay();
  const [wantsFields, setWantsFields] = useState(() => edits.uniforms.length > 0);
  const editing = wantsFields && status.is !== 'off';
  const edit = () => {
    setWantsFields(!editing);
    if (!editing) update(replaying(viewer));
  };
  if (!data) return <Pending error={error} what="the uniforms" />;
  if (data.blocks.length === 0) {
    const known = model.frame.draws[data.draw]!.program > 0;
    return (
      <p className="note muted">
        {known
          ? 'No uniforms were recorded for this step.'
          : 'The program supplied no uniforms for this step.'}
      </p>
    );
  }
  const compared = data.blocks.flatMap(({ uniforms }) => uniforms).filter(({ before }) => before);
  const changes = compared.length > 0 ? compared.filter(({ changed }) => changed.length > 0).length : null;
  return (
    <>
      <div className="toolbar draw-toolbar">
        <ComparedWith draw={data.draw} changes={changes} />
        <Filter
          ref={null}
          label="Filter the uniforms"
          placeholder="Filter by name"
          value={setting}
          onChange={(text) => update(toTab('uniforms', text), 'uniforms')}
        />
        {!whyNoBackend(model.capture.api) && (
          <button
            className="button"
            aria-pressed={editing}
            title="Change this step’s values and replay with them. The stored capture never changes"
            onClick={edit}
          >
            Edit
          </button>
        )}
      </div>
      <div className="draw-scroll draw-blocks" aria-busy={isPlaceholderData}>
        {data.blocks.map((values, index) => (
          <EditedBlockContext key={index} value={editing ? { step: data.draw, block: index } : null}>
            <BlockSection values={values} filter={setting.trim().toLowerCase()} />
          </EditedBlockContext>
        ))}
      </div>
    </>
  );
}
