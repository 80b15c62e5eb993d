// The aligned passes and draws, as a virtual list.
import { useVirtualizer } from '@tanstack/react-virtual';
import { memo, useEffect, useMemo, useRef, type ReactNode } from 'react';
import type { DiffFilter } from '../../client/diff-address';
import type { DiffModel, DiffRow } from '../../client/diff-model';
import { formatCount } from '../../client/format';
import { Choice } from '../controls/Choice';
import { useActions } from '../shell/actions';
import { countsInWords, Mark, markOf, ownChanges } from './marks';
import type { DiffViewProps } from './view';

const ROW_PX = 26;

const FILTERS: { value: DiffFilter; text: string; title: string }[] = [
  { value: 'all', text: 'All', title: 'Every pass and draw (E)' },
  { value: 'differences', text: 'Only differences', title: 'Leave out what is the same (E)' },
  { value: 'own', text: 'Only causes', title: 'Also leave out what only inherits a difference (E)' },
];

function noteOn({ pass, draw }: DiffRow): string {
  const { status, moved } = draw ?? pass;
  if (status === 'added' || status === 'removed') return status;
  if (draw)
    return [moved && (moved === 'to' ? 'moved here' : 'moved away'), ...draw.differs]
      .filter(Boolean)
      .join(' · ');
  const own = pass.draws.some((one) => one.own) && countsInWords(ownChanges(pass));
  const reshaped = pass.outputs.some((output) => output.base_format !== output.head_format);
  return [moved && 'moved', reshaped && 'target', own].filter(Boolean).join(' · ');
}

const RowContent = memo(function RowContent({ model, row }: { model: DiffModel; row: DiffRow }) {
  const { name } = row.draw ?? row.pass;
  const { first } = model.diff;
  return (
    <>
      <Mark name={markOf(row)} />
      <span className="diff-name clip" title={name}>
        {name}
      </span>
      {first && model.rowAt(first) === row && (
        <span className="badge" title="The first draw whose picture differs">
          first
        </span>
      )}
      <small className="clip">{noteOn(row)}</small>
    </>
  );
});

type DiffListProps = Omit<DiffViewProps, 'row'> & { chosen: DiffRow | undefined };

export function DiffList({ model, state, chosen, update }: DiffListProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => model.listed(state.only, chosen), [model, state.only, chosen]);
  const place = chosen ? rows.indexOf(chosen) : -1;
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    scrollPaddingStart: 2 * ROW_PX,
    scrollPaddingEnd: 2 * ROW_PX,
    overscan: 6,
  });
  useEffect(() => {
    if (place >= 0) virtual.scrollToIndex(place);
  }, [virtual, place]);

  const step = (label: string, keys: string[], to: DiffRow | undefined) => ({
    group: 'Diff',
    label,
    keys,
    repeats: true,
    run: () => to && update(model.placeOf(to), 'step'),
  });
  const nextFilter = FILTERS[(FILTERS.findIndex(({ value }) => value === state.only) + 1) % FILTERS.length]!;
  useActions([
    step('Next row', ['↓', '→'], rows[place + 1]),
    step('Previous row', ['↑', '←'], rows[place - 1]),
    step('First row', ['Home'], rows[0]),
    step('Last row', ['End'], rows.at(-1)),
    {
      group: 'Diff',
      label: 'List all, only differences or only causes',
      keys: ['E'],
      run: () => update({ only: nextFilter.value }),
    },
  ]);

  const { passes, draws } = model.diff.counts;
  const inheriting = useMemo(
    () => model.rows.filter((row) => row.draw && markOf(row) === 'inherited').length,
    [model],
  );
  return (
    <section className="diff-list panel" aria-label="Passes and draws">
      <div className="toolbar">
        <Choice
          label="Which rows"
          value={state.only}
          options={FILTERS}
          onChange={(only) => update({ only })}
        />
      </div>
      <div
        ref={scroller}
        className="diff-rows"
        role="listbox"
        tabIndex={0}
        aria-label="Aligned passes and draws"
        aria-activedescendant={chosen && `diff-row-${chosen.index}`}
      >
        <div style={{ height: virtual.getTotalSize() }}>
          {virtual.getVirtualItems().map(({ index, start }) => {
            const row = rows[index]!;
            return (
              <div
                key={row.index}
                id={`diff-row-${row.index}`}
                className="diff-row"
                role="option"
                aria-selected={row === chosen}
                aria-posinset={index + 1}
                aria-setsize={rows.length}
                data-pass={!row.draw || undefined}
                style={{ top: start, height: ROW_PX }}
                onClick={() => update(model.placeOf(row))}
              >
                <RowContent model={model} row={row} />
              </div>
            );
          })}
        </div>
        {rows.length === 0 && <p className="note muted">No difference is known.</p>}
      </div>
      <dl className="facts diff-counts">
        <dt>Passes</dt>
        <dd>{countsInWords(passes)}</dd>
        <dt>Draws</dt>
        <dd>
          {countsInWords(draws)}
          {inheriting > 0 && <span className="muted"> ({formatCount(inheriting)} inherited)</span>}
        </dd>
      </dl>
    </section>
  );
}
