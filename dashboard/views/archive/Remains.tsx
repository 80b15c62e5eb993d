// What is left of a recording whose frames expired: its plot, summary, pinned captures, notes and facts.
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { StreamState } from '../../client/address';
import { get } from '../../client/api';
import { formatCount, formatMs, formatSize, sentence } from '../../client/format';
import type { Recording, Stream } from '../../client/types';
import { RecordingCaptures } from '../capture/CaptureTable';
import { Table, type Column } from '../controls/Table';
import { RangeStatistics } from '../details/RangeStatistics';
import { RecordingFacts } from '../details/RecordingFacts';
import { PlotPanel } from '../plot/PlotPanel';
import { usePlayback } from '../stream/playback';
import { RecordingNotes } from './RecordingNotes';
import { rowsHeight, Section } from './Section';

interface SummaryPass extends Record<
  'width' | 'height' | 'draws' | 'vertices' | 'gpu_ms' | 'cpu_ms',
  number | null
> {
  name: string;
  target: string | null;
}

/** Of GET recordings/{id}/summary. */
interface Summary {
  streams: { passes: SummaryPass[] }[];
}

const COLUMNS: Column<SummaryPass>[] = [
  { title: 'Pass', width: 140, grow: 2, cell: ({ name }) => name },
  { title: 'GPU', width: 84, numeric: true, cell: ({ gpu_ms }) => formatMs(gpu_ms) },
  { title: 'CPU', width: 84, numeric: true, cell: ({ cpu_ms }) => formatMs(cpu_ms) },
  { title: 'Draws', width: 70, numeric: true, cell: ({ draws }) => formatCount(draws) },
  { title: 'Vertices', width: 96, numeric: true, cell: ({ vertices }) => formatCount(vertices) },
  { title: 'Target', width: 140, grow: 2, cell: ({ target }) => target },
  { title: 'Size', width: 100, cell: formatSize },
];

interface RemainsProps {
  recording: Recording;
  stream: Stream;
  state: StreamState;
}

export function Remains({ recording, stream, state }: RemainsProps): ReactNode {
  const playback = usePlayback(recording, stream, state);
  const { data, error } = useQuery({
    queryKey: ['summary', recording.id],
    queryFn: ({ signal }) => get<Summary>(`recordings/${recording.id}/summary`, {}, signal),
  });
  const passes = data?.streams[recording.streams.indexOf(stream)]?.passes ?? [];
  return (
    <main className="sheet">
      <div className="remains-plot">
        <PlotPanel recording={recording} stream={stream} state={state} playback={playback} />
      </div>
      <Section title="Statistics">
        <RangeStatistics playback={playback} range={state.range} />
      </Section>
      <Section title="Passes" about="Of the most common frame">
        {error && <p className="trouble">{sentence(error.message)}</p>}
        <div className="sheet-table" style={rowsHeight(passes.length)}>
          <Table label="Passes" rows={passes} columns={COLUMNS} />
        </div>
      </Section>
      {recording.captures.length > 0 && (
        <Section title="Captures">
          <div className="sheet-table" style={rowsHeight(recording.captures.length + 1)}>
            <RecordingCaptures recording={recording} />
          </div>
        </Section>
      )}
      <Section title="Notes">
        <RecordingNotes recording={recording} />
      </Section>
      <Section title="Recording">
        <RecordingFacts recording={recording} />
      </Section>
    </main>
  );
}
