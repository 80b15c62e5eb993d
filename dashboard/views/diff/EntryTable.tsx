// A pair's state, uniforms, inputs or geometry, with each side's value in a column.
import { Fragment, type ReactNode } from 'react';
import type { DiffTab, SideName } from '../../client/diff-address';
import { SIDES } from '../../client/diff-model';
import type { DiffDraw, DiffEntry, DiffValues, DrawDiff } from '../../client/diff-types';
import { formatCount, plural, UNKNOWN } from '../../client/format';
import { inputSubject, showing } from '../../client/picture-address';
import type { Columns } from '../../client/uniforms';
import { textureName } from '../draw/InputsTab';
import { usePage } from '../draw/parts';
import { Numbers } from '../draw/UniformsTab';
import { texturePicture, Thumbnail } from '../inspector/Thumbnail';
import { Mark } from './marks';
import type { DiffViewProps } from './view';

const ENTRIES_PER_PAGE = 100;
const THUMBNAIL_PX = 64;

/** The server has read the values, so where they lay is of no more use. */
const UNPLACED = { count: 1, offset: 0, array_stride: 0, matrix_stride: 0, row_major: false };

type TableProps = DiffViewProps & { tab: DiffTab; draw: DiffDraw };

function columnsAt(values: DiffValues | null | undefined, at: number): Columns | null {
  const numbers = values?.numbers[at]?.map(Number);
  if (!values || !numbers) return null;
  const { rows } = values;
  return Array.from({ length: Math.ceil(numbers.length / rows) }, (_, column) =>
    numbers.slice(column * rows, (column + 1) * rows),
  );
}

function Element({ entry, side, at }: { entry: DiffEntry; side: SideName; at: number }): ReactNode {
  const [own, other] = [entry[side], entry[side === 'base' ? 'head' : 'base']];
  const columns = columnsAt(own?.values, at);
  if (!own?.values)
    return own ? <span className="muted">{own.index === null ? own.text : 'not kept'}</span> : UNKNOWN;
  if (!columns) return UNKNOWN;
  const { component, rows } = own.values;
  const field = { ...UNPLACED, name: entry.name, component, rows, columns: columns.length };
  const theirs = columnsAt(other?.values, at);
  return (
    <Numbers field={field} columns={columns} other={theirs?.length === columns.length ? theirs : null} />
  );
}

function Texture({
  model,
  state,
  draw,
  update,
  entry,
  side,
}: TableProps & { entry: DiffEntry; side: SideName }) {
  const capture = model[side];
  const input = capture.frame.draws[draw[side]!]!.inputs[entry[side]!.index!]!;
  const texture = capture.item('textures', input.texture);
  const subject = inputSubject((entry.head ?? entry.base)!.index ?? 0);
  return (
    <button
      className="diff-texture"
      title="Compare the two textures’ pictures"
      aria-pressed={state.inspector.subject === subject}
      onClick={() => update({ inspector: showing(subject) })}
    >
      <Thumbnail capture={capture} picture={texturePicture(texture)} side={THUMBNAIL_PX} />
      <span>
        {textureName(capture, input)}
        <small>{entry[side]!.text}</small>
      </span>
    </button>
  );
}

function EntryRows(props: TableProps & { entry: DiffEntry }): ReactNode {
  const { entry, tab, draw } = props;
  const { name, likeness, unused, differing, elements } = entry;
  const changed = likeness === 'differs' && draw.base !== null && draw.head !== null;
  const counts = SIDES.map((side) => entry[side]?.values?.count ?? 0);
  const several = Math.max(...counts) > 1;
  const retyped = !!entry.base && !!entry.head && entry.base.text !== entry.head.text;
  const [one, many] =
    tab === 'uniforms' ? ['element'] : name === 'Indices' ? ['index', 'indices'] : ['value'];
  const cell = (side: SideName) => {
    const own = entry[side];
    if (!own) return UNKNOWN;
    if (tab === 'inputs' && own.index !== null) return <Texture {...props} side={side} />;
    if (elements.length > 0 && !several && !retyped) return <Element entry={entry} side={side} at={0} />;
    if (own.values) return `${own.text}, ${plural(own.values.count, one!, many)}`;
    return likeness === 'unknown' ? [own.text, 'not kept'].filter(Boolean).join(', ') : own.text;
  };
  return (
    <>
      <tr data-changed={changed || undefined} data-unused={unused || undefined}>
        <th>
          {changed && <Mark name={!entry.base ? 'added' : !entry.head ? 'removed' : 'changed'} />}
          {likeness === 'unknown' && <Mark name="unknown" />}
          {name.replace(/\[0\]$/, '')}{' '}
          <small>
            {unused && 'unused'}
            {several &&
              !!differing &&
              `${formatCount(differing)} of ${formatCount(Math.max(...counts))} differ`}
            {several && (differing ?? 0) > elements.length && `; the first ${elements.length}:`}
          </small>
        </th>
        {SIDES.map((side) => (
          <td key={side}>{cell(side)}</td>
        ))}
      </tr>
      {(several || retyped) &&
        elements.map((element, at) => (
          <tr key={element} className="diff-element" data-changed={changed || undefined}>
            <th>{formatCount(element)}</th>
            {SIDES.map((side) => (
              <td key={side}>
                <Element entry={entry} side={side} at={at} />
              </td>
            ))}
          </tr>
        ))}
    </>
  );
}

export function EntryTable(props: TableProps & { facet: DrawDiff[DiffTab] }): ReactNode {
  const { facet, tab, state, update } = props;
  const entries = facet.entries.filter(({ likeness }) => state.everything || likeness !== 'same');
  const [shown, first, pager] = usePage('values', entries, ENTRIES_PER_PAGE);
  if (entries.length === 0) {
    return (
      <p className="note muted">
        {facet.likeness === 'unknown'
          ? `Not all of the ${tab} was supplied or kept, and none that was differs.`
          : facet.entries.length === 0
            ? `It has no ${tab}.`
            : `No difference in the ${tab}.`}{' '}
        {facet.entries.length > 0 && (
          <button className="link" onClick={() => update({ everything: true })}>
            Show everything
          </button>
        )}
      </p>
    );
  }
  return (
    <div className="draw-scroll">
      <table className="diff-table">
        <thead>
          <tr>
            <th>Name</th>
            <th>Base</th>
            <th>Head</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((entry, at) => (
            <Fragment key={first + at}>
              {entry.group !== shown[at - 1]?.group && (
                <tr className="diff-group">
                  <th colSpan={3}>{entry.group}</th>
                </tr>
              )}
              <EntryRows {...props} entry={entry} />
            </Fragment>
          ))}
        </tbody>
      </table>
      {pager}
      {facet.left_out > 0 && <p className="note muted">{formatCount(facet.left_out)} more are not listed.</p>}
    </div>
  );
}
