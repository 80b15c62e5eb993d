// Whether a recording is live, in a word as well as a colour.
import type { ReactNode } from 'react';
import type { Recording } from '../../client/types';
import { useReachable } from '../shell/reachability';

const WORDS = { live: 'Live', ended: 'Ended', disconnected: 'Disconnected' };
const TIER_NAMES = { draws: 'draw detail', captures: 'captures', frames: 'frames' };

export function describeEnding({ state, ending }: Recording): string | null {
  return state === 'disconnected' ? 'Its agent has gone quiet, and may come back' : ending;
}

export const describeExpiry = ({ expired }: Recording): string =>
  `Its ${new Intl.ListFormat('en-GB').format(expired.map((tier) => TIER_NAMES[tier]))} expired.`;

export function StateBadge({ recording }: { recording: Recording }): ReactNode {
  const reachable = useReachable();
  if (!reachable && recording.state !== 'ended') {
    return (
      <span className="badge offline" title="The server does not answer, so this may be out of date">
        Offline
      </span>
    );
  }
  if (recording.expired.length > 0) {
    return (
      <span className="badge" title={describeExpiry(recording)}>
        {recording.expired.includes('frames') ? 'Summary only' : 'Partly expired'}
      </span>
    );
  }
  return (
    <span className={`badge ${recording.state}`} title={describeEnding(recording) ?? undefined}>
      {WORDS[recording.state]}
    </span>
  );
}
