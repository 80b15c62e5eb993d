// A table of any length: only the rows on view exist. The arrow keys move through it.
import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useId, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { clamp } from '../../timeline/viewport';

export interface Column<Row> {
  title: string;
  /** Stands in the header in place of the title. */
  head?: ReactNode;
  /** What the column means, shown on hover. */
  about?: string;
  /** In pixels: the least, if it also has a `grow` share of what is spare. */
  width: number;
  grow?: number;
  numeric?: boolean;
  cell(row: Row, index: number): ReactNode;
}

interface TableProps<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  rowHeight?: number;
  /** An index, or -1. */
  selected?: number;
  onSelect?(row: Row, index: number): void;
  /** Enter, or a double click. */
  onOpen?(row: Row, index: number): void;
}

const HEADER_PX = 26;
const PAGE_ROWS = 10;

export function Table<Row>(props: TableProps<Row>): ReactNode {
  const { label, rows, columns, rowHeight = 24, selected = -1, onSelect, onOpen } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    paddingStart: HEADER_PX,
    scrollPaddingStart: HEADER_PX,
    overscan: 4,
  });
  const items = virtual.getVirtualItems();

  useEffect(() => {
    if (selected >= 0) virtual.scrollToIndex(selected);
  }, [selected, virtual]);

  const press = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget || event.altKey) return;
    const step = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: PAGE_ROWS,
      PageUp: -PAGE_ROWS,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    const index = clamp(selected + (step ?? 0), 0, rows.length - 1);
    const act = step ? onSelect : event.key === 'Enter' && selected >= 0 ? onOpen : undefined;
    // A table with no selection scrolls by these keys, and the page's own use of them must not prevent it.
    if (step) event.stopPropagation();
    if (!act || index < 0) return;
    event.preventDefault();
    act(rows[index]!, index);
  };

  const gridTemplateColumns = columns
    .map(({ width, grow }) => (grow ? `minmax(${width}px, ${grow}fr)` : `${width}px`))
    .join(' ');
  const minWidth = columns.reduce((sum, { width }) => sum + width, 0);
  return (
    <div
      ref={scroller}
      className="table"
      role={onSelect ? 'grid' : 'table'}
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={selected >= 0 ? `${id}-${selected}` : undefined}
      onKeyDown={press}
    >
      <div role="rowgroup" style={{ height: virtual.getTotalSize(), minWidth }}>
        <div
          role="row"
          className="table-head"
          aria-rowindex={1}
          style={{ gridTemplateColumns, height: HEADER_PX }}
        >
          {columns.map(({ title, head, about, numeric }) => (
            <div key={title} role="columnheader" title={about} className={numeric ? 'numeric' : undefined}>
              {head ?? title}
            </div>
          ))}
        </div>
        {items.map(({ index, start }) => (
          <div
            key={index}
            id={`${id}-${index}`}
            role="row"
            className="table-row"
            aria-rowindex={index + 2}
            aria-selected={onSelect && index === selected}
            style={{ gridTemplateColumns, height: rowHeight, top: start }}
            onClick={() => onSelect?.(rows[index]!, index)}
            onDoubleClick={() => onOpen?.(rows[index]!, index)}
          >
            {columns.map(({ title, numeric, cell }) => {
              const content = cell(rows[index]!, index);
              return (
                <div
                  key={title}
                  role={onSelect ? 'gridcell' : 'cell'}
                  className={
                    numeric ? (content === '0' || content === '–' ? 'numeric dim' : 'numeric') : undefined
                  }
                  title={typeof content === 'string' && !numeric ? content : undefined}
                >
                  {content}
                </div>
              );
            })}
          </div>
        ))}
      </div>
    </div>
  );
}
