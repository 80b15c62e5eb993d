// Captures as a table: those of one recording, with any that are on their way, or the whole archive's.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress } from '../../client/address';
import { captureAddress } from '../../client/capture-address';
import { getCaptures } from '../../client/capture-api';
import { isPending, stageOf } from '../../client/capture-request';
import type { CaptureSummary } from '../../client/capture-types';
import { formatBytes, formatCount, formatDate, formatMs, sentence, UNKNOWN } from '../../client/format';
import type { Recording } from '../../client/types';
import { useMay } from '../access/session';
import { Marks } from '../archive/curation';
import { Icon } from '../controls/Icon';
import { Table, type Column } from '../controls/Table';
import { go } from '../shell/navigation';
import { cancel } from './taking';

const MOST_LISTED = 1000;
const POLL_MS = { pending: 500, open: 3000 };

/** Newest first. */
export function useRecordingCaptures({ id, state, captures }: Recording): {
  captures?: CaptureSummary[];
  error: Error | null;
} {
  const open = state !== 'ended';
  const { data, error } = useQuery({
    queryKey: ['captures', id, captures.length, open],
    queryFn: ({ signal }) => getCaptures({ recording: id, limit: MOST_LISTED }, signal),
    placeholderData: keepPreviousData,
    refetchInterval: (query) => (query.state.data?.some(isPending) ? POLL_MS.pending : open && POLL_MS.open),
  });
  return { captures: data, error };
}

function Outcome({ capture }: { capture: CaptureSummary }): ReactNode {
  const { id, state, notes } = capture;
  const mayCancel = useMay('write');
  if (state === 'stored') {
    return (
      notes.length > 0 && (
        <span className="muted" title={notes.join('\n')}>
          <Icon name="info" /> {notes.join(' ')}
        </span>
      )
    );
  }
  const { title, detail } = stageOf(capture);
  return (
    <span className="capture-outcome clip" title={detail}>
      {isPending(capture) && mayCancel && (
        <button className="button small" onClick={() => cancel(id)}>
          Cancel
        </button>
      )}{' '}
      <span className={state === 'failed' || state === 'expired' ? 'trouble' : undefined}>{title}.</span>{' '}
      <span className="muted">{detail}</span>
    </span>
  );
}

function nameColumn(withApp: boolean): Column<CaptureSummary> {
  return {
    title: 'Capture',
    width: withApp ? 220 : 130,
    grow: withApp ? 2 : 0,
    cell: ({ id, app, frame, state, when, pinned }) => {
      const name = [withApp && app, frame !== null && `${withApp && app ? 'frame' : 'Frame'} ${frame}`]
        .filter(Boolean)
        .join(', ');
      if (state !== 'stored') return name || <span className="dim">{UNKNOWN}</span>;
      return (
        <>
          <Link href={formatAddress(captureAddress(id))} className="row-link" tabIndex={-1}>
            <Icon name="camera" /> {name || id}
          </Link>{' '}
          {when === null && <span className="badge">Imported</span>} <Marks item={{ pinned }} />
        </>
      );
    },
  };
}

const LABELS: Column<CaptureSummary>[] = [
  {
    title: 'Build',
    width: 80,
    grow: 1,
    cell: ({ build }) => build ?? <span className="dim">{UNKNOWN}</span>,
  },
  {
    title: 'Device',
    width: 80,
    grow: 1,
    cell: ({ device }) => device ?? <span className="dim">{UNKNOWN}</span>,
  },
];

const FIGURES: Column<CaptureSummary>[] = [
  { title: 'Taken', width: 148, cell: ({ taken }) => (taken ? formatDate(taken) : UNKNOWN) },
  { title: 'Passes', width: 60, numeric: true, cell: ({ passes }) => formatCount(passes) },
  { title: 'Draws', width: 64, numeric: true, cell: ({ draws }) => formatCount(draws) },
  {
    title: 'Pictured',
    about: 'Draws that have their own picture',
    width: 72,
    numeric: true,
    cell: ({ pictured_draws }) => formatCount(pictured_draws),
  },
  { title: 'Size', about: 'Uncompressed', width: 84, numeric: true, cell: ({ bytes }) => formatBytes(bytes) },
  {
    title: 'Pause',
    about: "From the captured frame's first pass to its present",
    width: 76,
    numeric: true,
    cell: ({ pause_ms }) => formatMs(pause_ms),
  },
  { title: 'Remarks', width: 240, grow: 4, cell: (capture) => <Outcome capture={capture} /> },
];

/** A capture that is not stored has no figures, and its outcome takes their room. */
const onceStored = (column: Column<CaptureSummary>): Column<CaptureSummary> =>
  column.numeric
    ? { ...column, cell: (capture, index) => capture.state === 'stored' && column.cell(capture, index) }
    : column;

/** `mixed` is for captures of many recordings. */
export const captureColumns = (mixed: boolean): Column<CaptureSummary>[] => [
  nameColumn(mixed),
  ...(mixed ? LABELS : []),
  ...FIGURES.map(onceStored),
];

export function openCapture({ id, state }: CaptureSummary): void {
  if (state === 'stored') go(captureAddress(id));
}

function CaptureTable({ captures }: { captures: CaptureSummary[] }): ReactNode {
  const [selectedId, setSelectedId] = useState<string | null>(null);
  return (
    <Table
      label="Captures"
      rows={captures}
      columns={captureColumns(false)}
      rowHeight={26}
      selected={captures.findIndex(({ id }) => id === selectedId)}
      onSelect={({ id }) => setSelectedId(id)}
      onOpen={openCapture}
    />
  );
}

export function RecordingCaptures({ recording }: { recording: Recording }): ReactNode {
  const { captures, error } = useRecordingCaptures(recording);
  if (!captures) return error && <p className="note trouble">{sentence(error.message)}</p>;
  if (captures.length > 0) return <CaptureTable captures={captures} />;
  return (
    <p className="note muted">
      {recording.expired.includes('captures') ? (
        'Any captures that it had have expired. Pin a capture to keep it.'
      ) : recording.state === 'ended' ? (
        <>
          No frame of it was captured. Press Capture while a program runs, or give <code>framescope run</code>{' '}
          a <code>--capture-frame N</code>.
        </>
      ) : (
        <>
          Press Capture, or <kbd>K</kbd>, to keep a frame and step through it draw by draw.
        </>
      )}
    </p>
  );
}
