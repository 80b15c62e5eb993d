// The bars of a list: its heading and search on top, and under it what can be done with the selection.
import { useRef, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { send } from '../../client/api';
import type { Offer } from '../../client/archive-comparisons';
import { plural } from '../../client/format';
import { useDenial } from '../access/session';
import { OpenButton } from '../capture/FileOpener';
import { Choice } from '../controls/Choice';
import { Filter } from '../controls/Filter';
import { Icon, IconButton } from '../controls/Icon';
import { Pager } from '../controls/Pager';
import { Prompt } from '../controls/Prompt';
import { useActions } from '../shell/actions';
import { go, useTitle, visit } from '../shell/navigation';
import { announce } from '../shell/Toast';
import { useCuration, useRefresh } from './curation';
import type { Listing } from './listing';

const TRASH = { recording: '/trash', capture: '/trash/captures' };

function EmptyTrash(): ReactNode {
  const denial = useDenial('admin');
  const refresh = useRefresh();
  const [asking, setAsking] = useState(false);
  const ask = () => setAsking(true);
  const empty = async () => {
    await send('DELETE', 'trash');
    await refresh();
    announce('The trash is empty');
  };
  useActions([{ group: 'Archive', label: 'Empty the trash…', disabled: !!denial, run: ask }]);
  return (
    <>
      <button className="button" disabled={!!denial} title={denial} onClick={ask}>
        <Icon name="trash" /> Empty the trash
      </button>
      {asking && (
        <Prompt
          title="Empty the trash?"
          verb="Delete for good"
          final
          onConfirm={empty}
          onClose={() => setAsking(false)}
        >
          <p>
            Every recording and capture in the trash goes for good, with its notes, whoever deleted it and
            whatever the filters show. So do pinned ones and baselines. This cannot be undone.
          </p>
        </Prompt>
      )}
    </>
  );
}

interface ListHeadingProps<Row> {
  listing: Listing<Row>;
  placeholder: string;
  /** Goes after the search. */
  children?: ReactNode;
}

export function ListHeading<Row>({ listing, placeholder, children }: ListHeadingProps<Row>): ReactNode {
  const { kind, address, page } = listing;
  const field = useRef<HTMLInputElement>(null);
  const title = address.trash ? 'Trash' : kind === 'recording' ? 'Recordings' : 'Captures';
  useTitle(title);
  useActions([{ group: 'Archive', label: 'Search', keys: ['/'], run: () => field.current?.select() }]);
  return (
    <div className="toolbar">
      <h1>{title}</h1>
      {address.trash && (
        <Choice
          label="Which trash"
          value={TRASH[kind]}
          options={[
            { value: TRASH.recording, text: 'Recordings' },
            { value: TRASH.capture, text: 'Captures' },
          ]}
          onChange={(path) => visit(path)}
        />
      )}
      {page?.total != null && <span className="muted">{plural(page.total, kind)}</span>}
      <span className="spacer" />
      <Filter
        ref={field}
        label={`Search the ${kind}s`}
        placeholder={placeholder}
        value={address.filter}
        onChange={(filter) => go({ ...address, filter, pageNumber: 1 }, address.filter !== '')}
        onEnter={listing.openCurrent}
        onMove={listing.move}
      />
      {children}
      {address.trash ? (
        <EmptyTrash />
      ) : (
        <div className="cluster">
          <OpenButton />
          <Link href={TRASH[kind]} className="button quiet" aria-label="Trash">
            <Icon name="trash" /> <span className="wide-only">Trash</span>
          </Link>
        </div>
      )}
    </div>
  );
}

interface SelectionBarProps<Row> {
  listing: Listing<Row>;
  offers(rows: Row[]): Offer[];
  /** How to select something that can be compared. */
  hint: string;
}

export function SelectionBar<Row extends { id: string; pinned: boolean; trashed: string | null }>(
  props: SelectionBarProps<Row>,
): ReactNode {
  const { kind, address, page, selected, subjects, select } = props.listing;
  // The selection may have changed while the server worked.
  const latest = useRef(props.listing);
  latest.current = props.listing;
  const { edits, dialog } = useCuration(kind, subjects, (gone) => {
    if (document.contains(bar.current))
      latest.current.select(latest.current.address.selected.filter((id) => !gone.includes(id)));
  });
  const bar = useRef<HTMLDivElement>(null);
  const offers = address.trash ? [] : props.offers(subjects);
  const hidden = selected.filter((row) => !page?.rows.includes(row)).length;
  const none = subjects.length === 0;

  useActions([
    ...(address.trash
      ? []
      : [
          {
            group: 'Selection',
            label: offers[0]?.label ?? 'Compare',
            keys: ['C'],
            disabled: !offers[0],
            run: () => visit(offers[0]!.path),
          },
        ]),
    ...offers.slice(1).map(({ label, path }) => ({ group: 'Selection', label, run: () => visit(path) })),
    ...(address.trash && none ? [] : edits).map(({ label, key, denial, run }) => ({
      group: 'Selection',
      label,
      keys: [key],
      disabled: none || !!denial,
      run,
    })),
  ]);

  return (
    <div
      ref={bar}
      className="toolbar selection-bar"
      role="group"
      aria-label="Selection"
      hidden={!page?.rows.length && none}
    >
      {selected.length === 0 ? (
        <span className="muted">{address.trash ? 'Select rows to restore them.' : props.hint}</span>
      ) : (
        <>
          <div className="cluster">
            <IconButton icon="close" label="Select nothing" shortcut="Esc" onClick={() => select([])} />
            <strong>{selected.length} selected</strong>
            {hidden > 0 && <span className="muted">, {hidden} not on view</span>}
          </div>
          {offers.map(({ label, about, path }, index) => (
            <Link
              key={label}
              href={path}
              className={index ? 'button' : 'button primary'}
              title={index ? about : `${about} (C)`}
            >
              <Icon name="compare" /> {label}
            </Link>
          ))}
          {offers.length === 0 && !address.trash && <span className="muted roomy-only">{props.hint}</span>}
          <div className="cluster">
            {edits.map(({ icon, label, key, about, denial, run }) => (
              <button
                key={key}
                className="button quiet"
                aria-label={label}
                title={denial ?? `${about ?? label} (${key})`}
                disabled={!!denial}
                onClick={run}
              >
                <Icon name={icon} /> <span className={address.trash ? undefined : 'wide-only'}>{label}</span>
              </button>
            ))}
          </div>
        </>
      )}
      <span className="spacer" />
      {page && (
        <Pager
          pageNumber={address.pageNumber}
          page={page}
          onTurn={(pageNumber) => go({ ...address, pageNumber })}
        />
      )}
      {dialog}
    </div>
  );
}
