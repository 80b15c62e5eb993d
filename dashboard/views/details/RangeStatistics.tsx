// Statistics of the range selected in the plot, or of the whole stream, each with its formula.
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Interval } from '../../client/address';
import { getStatistics } from '../../client/api';
import { formatClock, formatCount, formatMs, sentence } from '../../client/format';
import type { Distribution } from '../../client/types';
import { Progress } from '../controls/Message';
import { Facts } from '../controls/Tooltip';
import { SeriesFigures, type SeriesName } from '../plot/series';
import { openFrame, update } from '../shell/navigation';
import type { Playback } from '../stream/playback';

const REFRESH_MS = 2000;

export function RangeStatistics({
  playback,
  range,
}: {
  playback: Playback;
  range: Interval | null;
}): ReactNode {
  const { key, growing } = playback;
  const { data, error } = useQuery({
    queryKey: ['statistics', key, range, growing],
    queryFn: ({ signal }) => getStatistics(key, range, signal),
    refetchInterval: growing && !range && REFRESH_MS,
  });
  if (error) return <p className="note trouble">{sentence(error.message)}</p>;
  if (!data) return <Progress label="Working out the statistics" />;
  const { frames, first_frame, last_frame, slowest_frame, average_fps, lost_frames } = data;
  const time = (figure: keyof Distribution) => (name: SeriesName) => formatMs(data[name][figure]);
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
              'Interrupted',
              data.interrupted_frames > 0 && (
                <>
                  {formatCount(data.interrupted_frames)}{' '}
                  <span className="muted">left out of the figures</span>
                </>
              ),
            ],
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
                <button className="link" disabled={playback.expired} onClick={() => openFrame(slowest_frame)}>
                  Frame {slowest_frame}
                </button>
              ),
            ],
          ]}
        />
      </div>
      <div>
        <SeriesFigures
          columns={{
            Mean: time('mean'),
            Min: time('min'),
            p50: time('p50'),
            p95: time('p95'),
            p99: time('p99'),
            Max: time('max'),
            Readings: (name) => formatCount(data[name].count),
          }}
        />
        <p className="muted">
          Raw readings of the presented frames that end in the range. The mean is their sum over their count.
          Percentiles are nearest-rank: p95 is the reading at place ⌈0.95 × n⌉ from the shortest.
        </p>
      </div>
    </div>
  );
}
