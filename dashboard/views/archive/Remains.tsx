// What is left of a recording whose frames expired: its summary, its facts, its pinned captures and its notes.
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { get } from '../../client/api';
import { formatCount, formatMs, formatSize, plural, sentence } from '../../client/format';
import type { Distribution, Recording } from '../../client/types';
import { RecordingCaptures } from '../capture/CaptureTable';
import { Table, type Column } from '../controls/Table';
import { RecordingFacts } from '../details/RecordingFacts';
import { SeriesFigures, type SeriesName } from '../plot/series';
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
interface StreamSummary extends Record<SeriesName, Partial<Distribution> | null> {
  api: string;
  frames: number;
  passes: SummaryPass[];
}

const FIGURES = { Mean: 'mean', Median: 'p50', '95th': 'p95', '99th': 'p99', Longest: 'max' } as const;

const COLUMNS: Column<SummaryPass>[] = [
  { title: 'Pass', width: 140, grow: 2, cell: ({ name }) => name },
  { title: 'GPU', width: 84, numeric: true, cell: ({ gpu_ms }) => formatMs(gpu_ms) },
  { title: 'CPU', width: 84, numeric: true, cell: ({ cpu_ms }) => formatMs(cpu_ms) },
  { title: 'Draws', width: 70, numeric: true, cell: ({ draws }) => formatCount(draws) },
  { title: 'Vertices', width: 96, numeric: true, cell: ({ vertices }) => formatCount(vertices) },
  { title: 'Target', width: 140, grow: 2, cell: ({ target }) => target },
  { title: 'Size', width: 100, cell: formatSize },
];

export function Remains({ recording }: { recording: Recording }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['summary', recording.id],
    queryFn: ({ signal }) =>
      get<{ streams: StreamSummary[] }>(`recordings/${recording.id}/summary`, {}, signal),
  });
  return (
    <main className="sheet">
      {error && <p className="trouble">{sentence(error.message)}</p>}
      {data?.streams.map((stream, index) => (
        <Section
          key={index}
          title={recording.streams[index]?.name ?? stream.api}
          about={plural(stream.frames, 'frame')}
        >
          <div className="remains-figures">
            <SeriesFigures
              columns={Object.fromEntries(
                Object.entries(FIGURES).map(([title, figure]) => [
                  title,
                  (name) => formatMs(stream[name]?.[figure] ?? null),
                ]),
              )}
            />
          </div>
          <div className="sheet-table" style={rowsHeight(stream.passes.length)}>
            <Table label="Passes" rows={stream.passes} columns={COLUMNS} />
          </div>
        </Section>
      ))}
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
