// What the lists of recordings and of captures share: a page kept fresh, its cursor, and its selection.
import { keepPreviousData, useQueries, useQuery } from '@tanstack/react-query';
import { useEffect, useRef, useState, type MouseEvent, type ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress } from '../../client/address';
import { get, Refusal } from '../../client/api';
import {
  isFiltered,
  PAGE_ROWS,
  unfiltered,
  type CaptureListAddress,
  type ListAddress,
} from '../../client/archive-address';
import { getLabels, getPage, type CaptureQuery, type Page } from '../../client/archive-api';
import type { LabelValues } from '../../client/archive-types';
import { sentence } from '../../client/format';
import { Message, Progress } from '../controls/Message';
import { Table, type Column } from '../controls/Table';
import { useActions } from '../shell/actions';
import { go } from '../shell/navigation';

const REFRESH_MS = 2000;
const LABELS_REFRESH_MS = 10_000;
/** A search is sent once the typing has rested this long. */
const TYPING_MS = 150;

export type Kind = 'recording' | 'capture';
type AnyList = ListAddress | CaptureListAddress;

export function useLabels(app: string): LabelValues | undefined {
  return useQuery({
    queryKey: ['labels', app],
    queryFn: ({ signal }) => getLabels(app, signal),
    placeholderData: keepPreviousData,
    refetchInterval: LABELS_REFRESH_MS,
  }).data;
}

export interface Found<Row> {
  page: Page<Row> | undefined;
  error: Error | null;
  /** `page` is that of an earlier search. */
  stale: boolean;
}

export function useSearch<Row>(kind: Kind, query: CaptureQuery): Found<Row> {
  const [q, setQ] = useState(query.q);
  useEffect(() => {
    const timer = setTimeout(() => setQ(query.q), TYPING_MS);
    return () => clearTimeout(timer);
  }, [query.q]);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: [`${kind}s`, { ...query, q }],
    queryFn: ({ signal }) => getPage<Row>(`${kind}s`, { ...query, q }, signal),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
  return { page: data, error, stale: isPlaceholderData || q !== query.q };
}

export interface Listing<Row> extends Found<Row> {
  kind: Kind;
  address: AnyList;
  /** The selected rows, of any page. */
  selected: Row[];
  /** What a key acts on: those, or else the row under the cursor. */
  subjects: Row[];
  cursor: number;
  setCursor(row: Row): void;
  move(step: number): void;
  select(ids: string[]): void;
  open(row: Row): void;
  /** Opens the row under the cursor, or the first, once the search on its way has come. */
  openCurrent(): void;
}

export function useListing<Row extends { id: string }>(
  address: AnyList,
  query: CaptureQuery,
  open: (row: Row) => void,
): Listing<Row> {
  const kind = address.page === 'list' ? 'recording' : 'capture';
  const found = useSearch<Row>(kind, query);
  const rows = found.page?.rows ?? [];
  const [cursorId, setCursorId] = useState<string | null>(null);
  const [opening, setOpening] = useState(false);
  const cursor = rows.findIndex(({ id }) => id === cursorId);
  const ticked = (id: string) => address.selected.includes(id);

  // Only what was never on view is asked for, so turning a page of selected rows costs nothing.
  const seen = useRef(new Map<string, Row>());
  seen.current = new Map([
    ...[...seen.current].filter(([id]) => ticked(id)),
    ...rows.map((row) => [row.id, row] as const),
  ]);
  const elsewhere = found.page ? address.selected.filter((id) => !rows.some((row) => row.id === id)) : [];
  const fetched = useQueries({
    queries: elsewhere.map((id) => ({
      queryKey: [kind === 'recording' ? kind : 'capture summary', id],
      queryFn: ({ signal }: { signal: AbortSignal }) => get<Row>(`${kind}s/${id}`, {}, signal),
      initialData: seen.current.get(id),
      staleTime: Infinity,
    })),
  });
  const selected = [
    ...rows.filter(({ id }) => ticked(id)),
    ...fetched.flatMap(({ data, error }) => (data && !(error instanceof Refusal) ? [data] : [])),
  ];

  const select = (ids: string[]) => go({ ...address, selected: [...new Set(ids)].slice(-PAGE_ROWS) }, true);
  const move = (step: number) => setCursorId(rows[Math.max(0, cursor + step)]?.id ?? cursorId);
  const current = rows[Math.max(0, cursor)];
  useEffect(() => {
    if (!opening || found.stale) return;
    setOpening(false);
    if (current) open(current);
  }, [opening, found.stale, current, open]);

  // Deleting the last page's rows leaves an address past the list's end.
  const total = found.stale ? null : (found.page?.total ?? null);
  const lastPage = total === null ? Infinity : Math.max(1, Math.ceil(total / PAGE_ROWS));
  useEffect(() => {
    if (address.pageNumber > lastPage) go({ ...address, pageNumber: lastPage }, true);
  }, [address, lastPage]);

  const toggle = () => {
    const { id } = current!;
    setCursorId(id);
    select(ticked(id) ? address.selected.filter((other) => other !== id) : [...address.selected, id]);
  };
  useActions(
    [
      { label: 'Go to the next row', keys: ['↓'], repeats: true, run: () => move(1) },
      { label: 'Go to the previous row', keys: ['↑'], repeats: true, run: () => move(-1) },
      { label: 'Open the row', keys: ['Enter'], run: () => setOpening(true) },
      { label: 'Select the row, or leave it out', keys: ['X', 'Space'], disabled: !current, run: toggle },
      { label: 'Select the whole page', keys: ['Shift+X'], run: () => select(rows.map(({ id }) => id)) },
      {
        label: 'Select nothing',
        keys: ['Esc'],
        disabled: address.selected.length === 0,
        run: () => select([]),
      },
    ].map((action) => ({ ...action, group: 'Archive' })),
  );

  return {
    ...found,
    kind,
    address,
    selected,
    subjects:
      selected.length > 0 || fetched.some(({ isPending }) => isPending) || cursor < 0
        ? selected
        : [rows[cursor]!],
    cursor,
    setCursor: ({ id }) => setCursorId(id),
    move,
    select,
    open,
    openCurrent: () => setOpening(true),
  };
}

function tickColumn<Row extends { id: string }>(
  listing: Listing<Row>,
  name: (row: Row) => string,
): Column<Row> {
  const { selected } = listing.address;
  const ids = listing.page?.rows.map(({ id }) => id) ?? [];
  const set = (some: string[], on: boolean) =>
    listing.select(on ? [...selected, ...some] : selected.filter((id) => !some.includes(id)));
  const box = (label: string, checked: boolean, tick: (shift: boolean) => void, tabIndex?: number) => (
    <label className="tick" onDoubleClick={(event) => event.stopPropagation()}>
      <input
        type="checkbox"
        data-tick
        aria-label={label}
        tabIndex={tabIndex}
        checked={checked}
        onChange={({ nativeEvent, target }) => {
          const { shiftKey, detail } = nativeEvent as MouseEvent['nativeEvent'];
          tick(shiftKey);
          // With the focus, it would take Space and Enter from the list.
          if (detail > 0) target.blur();
        }}
      />
    </label>
  );
  const all = ids.every((id) => selected.includes(id));
  return {
    title: 'Selected',
    head: box('Select the whole page', all, () => set(ids, !all)),
    width: 32,
    cell: (row, index) => {
      const checked = selected.includes(row.id);
      const tick = (shift: boolean) => {
        const last = ids.indexOf(selected.at(-1) ?? '');
        const from = shift && last >= 0 ? last : index;
        set(ids.slice(Math.min(from, index), Math.max(from, index) + 1), !checked);
      };
      return box(`Select ${name(row)}`, checked, tick, -1);
    },
  };
}

interface ListingTableProps<Row> {
  listing: Listing<Row>;
  columns: Column<Row>[];
  /** Tells a row from the others, for a screen reader. */
  name(row: Row): string;
  /** What to say when there has never been a row. */
  children: ReactNode;
}

/** The rows, or why there are none. */
export function ListingTable<Row extends { id: string }>(props: ListingTableProps<Row>): ReactNode {
  const { listing, columns, name, children } = props;
  const { kind, address, page, error, stale } = listing;
  if (error && (!page || error instanceof Refusal)) {
    return (
      <Message title={`The ${kind}s could not be listed`}>
        <p>{sentence(error.message)}</p>
      </Message>
    );
  }
  const progress = <Progress label={`Loading the ${kind}s`} />;
  if (!page || (stale && page.rows.length === 0)) return progress;
  if (page.rows.length > 0) {
    return (
      <>
        {stale && progress}
        <Table
          key={address.pageNumber}
          label={kind === 'recording' ? 'Recordings' : 'Captures'}
          rows={page.rows}
          columns={[tickColumn(listing, name), ...columns]}
          rowHeight={34}
          selected={listing.cursor}
          onSelect={listing.setCursor}
          onOpen={listing.open}
        />
      </>
    );
  }
  if (address.pageNumber > 1) return progress;
  if (isFiltered(address)) {
    return (
      <Message title={`No ${kind} matches`}>
        <Link href={formatAddress(unfiltered(address))}>Show them all</Link>
      </Message>
    );
  }
  if (!address.trash) return children;
  return (
    <Message title={`No ${kind} is in the trash`}>
      <p>What is deleted waits here, and can be restored until the trash is emptied.</p>
    </Message>
  );
}
