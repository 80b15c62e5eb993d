// The list of live and past recordings.
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress, LIST, recordingAddress, type ListAddress } from '../../client/address';
import { getRecordings } from '../../client/api';
import { formatClock, formatCount, formatDate, plural, sentence, UNKNOWN } from '../../client/format';
import { busiestStream } from '../../client/preferences';
import { matches } from '../../client/search';
import type { Recording } from '../../client/types';
import { OpenButton } from '../capture/FileOpener';
import { Choice } from '../controls/Choice';
import { Filter } from '../controls/Filter';
import { Icon } from '../controls/Icon';
import { Command, Message, Progress } from '../controls/Message';
import { Table, type Column } from '../controls/Table';
import { useActions } from '../shell/actions';
import { go, useTitle } from '../shell/navigation';
import { TopBar } from '../shell/TopBar';
import { ListHeading } from './ListHeading';
import { usePaged } from './paging';
import { StateBadge } from './StateBadge';

const LABELS = ['build', 'branch', 'scenario', 'device', 'gpu'] as const;

const total = ({ streams }: Recording, count: 'frames' | 'lost_frames') =>
  streams.reduce((sum, stream) => sum + stream[count], 0);

const labelColumn = (title: string, label: (typeof LABELS)[number], grow = 1): Column<Recording> => ({
  title,
  width: 72,
  grow,
  cell: (recording) => recording[label] ?? <span className="dim">{UNKNOWN}</span>,
});

const COLUMNS: Column<Recording>[] = [
  {
    title: 'App',
    // With the next two, this fits a phone.
    width: 150,
    grow: 2,
    cell: ({ id, app }) => (
      <Link href={formatAddress(recordingAddress(id))} className="row-link" tabIndex={-1}>
        {app || id}
      </Link>
    ),
  },
  { title: 'Started', width: 148, cell: ({ started }) => formatDate(started) },
  { title: 'State', width: 110, cell: (recording) => <StateBadge recording={recording} /> },
  labelColumn('Build', 'build'),
  labelColumn('Branch', 'branch'),
  labelColumn('Scenario', 'scenario'),
  labelColumn('Device', 'device'),
  labelColumn('GPU', 'gpu', 2),
  { title: 'Length', width: 76, numeric: true, cell: ({ duration_ms }) => formatClock(duration_ms) },
  {
    title: 'Frames',
    about: 'Of all its streams',
    width: 86,
    numeric: true,
    cell: (recording) => formatCount(total(recording, 'frames')),
  },
  {
    title: 'Lost',
    about: 'Frames that never reached the server',
    width: 64,
    numeric: true,
    cell: (recording) => formatCount(total(recording, 'lost_frames')),
  },
  {
    title: 'Avg FPS',
    about: 'Frames over their time, in the stream with the most frames',
    width: 84,
    numeric: true,
    cell: ({ streams }) => busiestStream(streams)?.average_fps?.toFixed(1) ?? UNKNOWN,
  },
  {
    title: 'Captures',
    width: 76,
    numeric: true,
    cell: ({ id, captures }) =>
      captures.length === 0 ? (
        '0'
      ) : (
        <Link
          href={formatAddress({ page: 'captures', filter: id })}
          className="cell-link"
          title="List its captures"
        >
          <Icon name="camera" /> {formatCount(captures.length)}
        </Link>
      ),
  },
];

export function RecordingList({ address }: { address: ListAddress }): ReactNode {
  const { rows: recordings, error, hasNextPage, loadMore } = usePaged('recordings', getRecordings);
  const [selectedId, setSelectedId] = useState<string | null>(null);
  const filter = useRef<HTMLInputElement>(null);
  const rows = (recordings ?? []).filter(
    (one) =>
      (!address.liveOnly || one.state === 'live') &&
      matches(address.filter, [one.id, one.app, ...LABELS.map((label) => one[label])]),
  );
  const selected = rows.findIndex(({ id }) => id === selectedId);
  const move = (step: number) => setSelectedId(rows[Math.max(0, selected + step)]?.id ?? selectedId);
  const open = (recording: Recording) => go(recordingAddress(recording.id));
  const openSelected = () => rows.length > 0 && open(rows[Math.max(0, selected)]!);

  useTitle('Recordings');
  useEffect(() => {
    if (rows.length === 0) loadMore?.();
  });
  useActions([
    { group: 'Recordings', label: 'Filter', keys: ['/'], run: () => filter.current?.select() },
    {
      group: 'Recordings',
      label: 'Show only live ones, or all',
      keys: ['L'],
      run: () => go({ ...address, liveOnly: !address.liveOnly }),
    },
    { group: 'Recordings', label: 'Select the next', keys: ['↓'], repeats: true, run: () => move(1) },
    { group: 'Recordings', label: 'Select the previous', keys: ['↑'], repeats: true, run: () => move(-1) },
    { group: 'Recordings', label: 'Open the selected one', keys: ['Enter'], run: openSelected },
  ]);

  let content: ReactNode;
  if (!recordings) {
    content = error && (
      <Message title="The recordings could not be listed">
        <p>{sentence(error.message)}</p>
      </Message>
    );
  } else if (recordings.length === 0) {
    content = (
      <Message title="No recordings yet">
        <p>
          Run any OpenGL or GLES program under Framescope, unmodified. It appears here as soon as it draws.
        </p>
        <Command text={`framescope run --server ${location.origin} -- glxgears`} />
        <p>An engine that uses the C API needs only this in its environment:</p>
        <Command text={`export FRAMESCOPE_SERVER=${location.origin}`} />
      </Message>
    );
  } else if (rows.length === 0) {
    content = (
      <Message
        title={
          hasNextPage
            ? 'Searching older recordings…'
            : `No ${address.liveOnly ? 'live ' : ''}recording matches`
        }
      >
        <Link href={formatAddress(LIST)}>Show them all</Link>
      </Message>
    );
  } else {
    content = (
      <Table
        label="Recordings"
        rows={rows}
        columns={COLUMNS}
        rowHeight={34}
        selected={selected}
        onSelect={({ id }) => setSelectedId(id)}
        onOpen={open}
        onEndReached={loadMore}
      />
    );
  }

  return (
    <>
      <TopBar />
      <main className="recordings panel">
        <div className="toolbar">
          <ListHeading current="Recordings" />
          {recordings && (
            <span className="muted">
              {hasNextPage ? `${formatCount(rows.length)} so far` : plural(rows.length, 'recording')}
            </span>
          )}
          <span className="spacer" />
          <Filter
            ref={filter}
            label="Filter the recordings"
            placeholder="Filter by app, build, branch, device…"
            value={address.filter}
            onChange={(text) => go({ ...address, filter: text }, address.filter !== '')}
            onEnter={openSelected}
            onMove={move}
          />
          <Choice
            label="Which recordings"
            value={address.liveOnly}
            options={[
              { value: false, text: 'All' },
              { value: true, text: 'Live' },
            ]}
            onChange={(liveOnly) => go({ ...address, liveOnly })}
          />
          <OpenButton />
        </div>
        {!recordings && !error && <Progress label="Loading the recordings" />}
        {content}
      </main>
    </>
  );
}
