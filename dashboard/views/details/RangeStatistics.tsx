// Statistics of the range selected in the plot, or of the whole stream, each with its formula.
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Interval } from '../../client/address';
import { getStatistics } from '../../client/api';
import { formatClock, formatCount, formatMs, sentence } from '../../client/format';
import { SERIES } from '../../timeline/plot-reading';
import { Progress } from '../controls/Message';
import { Facts } from '../controls/Tooltip';
import { SERIES_NAMES } from '../plot/PlotPanel';
import { openFrame, update } from '../shell/navigation';
import type { Playback } from '../stream/playback';

const REFRESH_MS = 2000;
const FIGURES = { mean: 'Mean', min: 'Min', p50: 'p50', p95: 'p95', p99: 'p99', max: 'Max' } as const;

export function RangeStatistics({
  playback,
  range,
}: {
  playback: Playback;
  range: Interval | null;
}): ReactNode {
  const { key, open } = playback;
  const { data, error } = useQuery({
    queryKey: ['statistics', key, range, open],
    queryFn: ({ signal }) => getStatistics(key, range, signal),
    refetchInterval: open && !range && REFRESH_MS,
  });
  if (error) return <p className="note trouble">{sentence(error.message)}</p>;
  if (!data) return <Progress label="Working out the statistics" />;
  const { frames, first_frame, last_frame, slowest_frame, average_fps, lost_frames } = data;
  return (
    <div className="statistics">
      <div>
        <h3>
          {range ? `${formatClock(range.from, 3)} to ${formatClock(range.to, 3)}` : 'The whole stream'}
          {range ? (
            <>
              <button className="link" onClick={() => update({ plot: range })}>
                Zoom to it
              </button>
              <button className="link" onClick={() => update({ range: null })}>
                Clear
              </button>
            </>
          ) : (
            <small>Drag in the plot for a range</small>
          )}
        </h3>
        <Facts
          rows={[
            [
              'Frames',
              frames
                ? `${formatCount(frames)}, from ${first_frame} to ${last_frame}`
                : 'None end in this range',
            ],
            ['Lost', <span className={lost_frames ? 'trouble' : undefined}>{formatCount(lost_frames)}</span>],
            [
              'Average FPS',
              average_fps !== null && (
                <>
                  {average_fps.toFixed(1)} <span className="muted">frames over their total time</span>
                </>
              ),
            ],
            [
              'Slowest',
              slowest_frame !== null && (
                <button className="link" onClick={() => openFrame(slowest_frame)}>
                  Frame {slowest_frame}
                </button>
              ),
            ],
          ]}
        />
      </div>
      <div>
        <table className="figures" aria-label="Statistics">
          <thead>
            <tr>
              <td />
              {Object.values(FIGURES).map((title) => (
                <th key={title}>{title}</th>
              ))}
              <th>Readings</th>
            </tr>
          </thead>
          <tbody>
            {SERIES.map((name) => (
              <tr key={name}>
                <th>
                  <i className={`mark ${name}`} /> {SERIES_NAMES[name]}
                </th>
                {(Object.keys(FIGURES) as (keyof typeof FIGURES)[]).map((figure) => (
                  <td key={figure}>{formatMs(data[name][figure])}</td>
                ))}
                <td>{formatCount(data[name].count)}</td>
              </tr>
            ))}
          </tbody>
        </table>
        <p className="muted">
          Raw readings of the presented frames that end in the range. The mean is their sum over their count.
          Percentiles are nearest-rank: p95 is the reading at place ⌈0.95 × n⌉ from the shortest.
        </p>
      </div>
    </div>
  );
}
