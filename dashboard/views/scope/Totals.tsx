// The frame's totals, above the scope.
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress } from '../../client/address';
import { captureAddress } from '../../client/capture-address';
import { INTERRUPTION, typicalTime } from '../../client/describe';
import { formatClock, formatCount, formatMs, formatPartial, formatShortCount } from '../../client/format';
import type { Recording, Timed } from '../../client/types';
import { useRecordingCaptures } from '../capture/CaptureTable';
import { Icon } from '../controls/Icon';
import { useReachable } from '../shell/reachability';
import type { Playback } from '../stream/playback';
import { smoothingText, typicalText } from './ScopeControls';

function Total({ name, value, about }: { name: string; value: string; about?: string }): ReactNode {
  return (
    <div title={about}>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </div>
  );
}

function CapturedMark({
  recording,
  stream,
  frame,
}: {
  recording: Recording;
  stream: string;
  frame: number;
}): ReactNode {
  const { captures } = useRecordingCaptures(recording);
  const own = captures?.find((one) => one.state === 'stored' && one.stream === stream && one.frame === frame);
  const title = 'Taking its pictures slowed this frame, so typical times and statistics leave it out';
  return own ? (
    <Link className="button captured-mark" title={title} href={formatAddress(captureAddress(own.id))}>
      <Icon name="camera" /> Captured frame: open it
    </Link>
  ) : (
    <span className="badge captured-mark" title={title}>
      <Icon name="camera" /> Slowed by a capture or a live picture
    </span>
  );
}

export function Totals({ recording, playback }: { recording: Recording; playback: Playback }): ReactNode {
  const { frame, following, pointing, smooth } = playback;
  const newest = useReachable() ? 'Newest frame' : 'Last frame received';
  const time = (name: string, meaning: string, timed: Timed | undefined) => (
    <Total
      name={smooth ? `${name} typical` : name}
      value={formatMs(timed?.smoothed ?? null)}
      about={[
        meaning,
        `${typicalText(smooth)}: ${formatMs(timed ? typicalTime(timed, smooth) : null)}. It leaves out waits and interruptions, so the mean can be higher.`,
        `This frame: ${formatMs(timed?.now ?? null)}`,
        `Recent longest: ${formatMs(timed?.longest ?? null)}`,
      ].join('\n')}
    />
  );
  const totals = frame?.totals;
  const unknownDraws = totals?.unknown_draws ?? 0;
  const sized = (count: number | null | undefined) =>
    formatPartial(count ?? null, unknownDraws, formatShortCount);
  const leftOut = unknownDraws ? `Leaves out ${formatCount(unknownDraws)} draws of unknown size` : undefined;
  return (
    <div className="totals">
      <dl aria-label="Frame totals">
        {time('Frame', 'From one present to the next.', frame?.frame_ms)}
        {time('GPU', "The time that the GPU was busy with the frame's passes.", frame?.gpu_ms)}
        {time('CPU', "From the start of the frame's work to the present call.", frame?.cpu_ms)}
        <Total name="Passes" value={formatCount(totals?.passes ?? null)} />
        <Total name="Draws" value={formatCount(totals?.draws ?? null)} />
        <Total name="Vertices" value={sized(totals?.vertices)} about={leftOut} />
        <Total name="Primitives" value={sized(totals?.primitives)} about={leftOut} />
        <Total name="Clears" value={formatCount(totals?.clears ?? null)} />
      </dl>
      {frame?.captured && (
        <CapturedMark recording={recording} stream={playback.key.stream} frame={frame.number} />
      )}
      {frame?.interrupted && !frame.captured && (
        <span
          className="badge captured-mark"
          title={`${INTERRUPTION}, so typical times and statistics leave it out`}
        >
          <Icon name="pause" /> Interrupted frame
        </span>
      )}
      {frame && (
        <p className="totals-note">
          <span className={pointing ? 'paused' : undefined}>
            {pointing
              ? 'Paused while you point'
              : following
                ? newest
                : `Frame ${frame.number} at ${formatClock(frame.begin_at_ms, 3)}`}
          </span>
          <span>{smooth ? `Typical times over ${smoothingText(smooth)}` : 'Its own times'}</span>
        </p>
      )}
    </div>
  );
}
