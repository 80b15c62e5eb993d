// One stream: its time plot, scope, details and metrics.
import type { ReactNode } from 'react';
import type { RecordingAddress } from '../../client/address';
import type { Recording, Stream } from '../../client/types';
import { DetailsPanel } from '../details/DetailsPanel';
import { MetricsPanel } from '../metrics/MetricsPanel';
import { PlotPanel } from '../plot/PlotPanel';
import { ScopePanel } from '../scope/ScopePanel';
import { LiveTarget } from './LiveTarget';
import { usePlayback } from './playback';

interface StreamViewProps {
  recording: Recording;
  stream: Stream;
  address: RecordingAddress;
}

export function StreamView({ recording, stream, address }: StreamViewProps): ReactNode {
  const { state, scopeOnly } = address;
  const playback = usePlayback(recording, stream, state);
  const scope = <ScopePanel recording={recording} stream={stream} address={address} playback={playback} />;
  if (scopeOnly) return <main className="scope-only">{scope}</main>;
  return (
    <main className={state.inspect === null ? 'stream' : 'stream inspecting'}>
      <PlotPanel recording={recording} stream={stream} state={state} playback={playback} />
      {scope}
      {state.inspect === null ? (
        <MetricsPanel playback={playback} frame={state.frame} ended={recording.state === 'ended'} />
      ) : (
        <LiveTarget key={state.inspect} recording={recording} state={state} playback={playback} />
      )}
      <DetailsPanel recording={recording} stream={stream} state={state} playback={playback} />
    </main>
  );
}
