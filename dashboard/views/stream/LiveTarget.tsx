// A lane's target, open in the inspector beside the scope. The inspector loads only when it is first needed.
import { lazy, Suspense, useState, type ReactNode } from 'react';
import type { StreamState } from '../../client/address';
import type { Lane, Recording } from '../../client/types';
import { Message, Progress } from '../controls/Message';
import { inspectLane } from '../shell/navigation';
import type { Playback } from './playback';

const LiveInspector = lazy(async () => ({
  default: (await import('../inspector/LiveInspector')).LiveInspector,
}));

interface LiveTargetProps {
  recording: Recording;
  state: StreamState;
  playback: Playback;
}

export function LiveTarget({ recording, state, playback }: LiveTargetProps): ReactNode {
  // A lane that goes for a while, as in a resize, stays open.
  const [known, setKnown] = useState<Lane>();
  const lane = playback.frame?.lanes.find(({ id }) => id === state.inspect) ?? known;
  if (lane !== known) setKnown(lane);
  const close = () => inspectLane(null);
  const loading = <Progress label="Loading the inspector" />;
  const absent = (title: string, text: string) => (
    <Message title={title}>
      <p>{text}</p>
      <button className="button" onClick={close}>
        Close
      </button>
    </Message>
  );

  let content = playback.frame
    ? absent('This frame has no such target', 'Click a lane to look at its target.')
    : loading;
  if (recording.state === 'ended' && !known) {
    content = absent(
      'The program has ended',
      'A target can be seen only while its program runs, or in a capture.',
    );
  } else if (lane) {
    content = (
      <LiveInspector
        streamKey={playback.key}
        app={recording.app}
        lane={lane}
        state={state.inspector}
        onClose={close}
      />
    );
  }
  return (
    <div className="live-target panel">
      <Suspense fallback={loading}>{content}</Suspense>
    </div>
  );
}
