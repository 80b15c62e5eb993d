// Whether a recording is live, in a word as well as a colour.
import type { ReactNode } from 'react';
import type { Recording } from '../../client/types';

const WORDS = { live: 'Live', ended: 'Ended', disconnected: 'Disconnected' };

export function describeEnding({ state, ending }: Recording): string | null {
  return state === 'disconnected' ? 'Its agent has gone quiet, and may come back' : ending;
}

export function StateBadge({ recording }: { recording: Recording }): ReactNode {
  return (
    <span className={`badge ${recording.state}`} title={describeEnding(recording) ?? undefined}>
      {WORDS[recording.state]}
    </span>
  );
}
