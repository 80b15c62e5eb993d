// How views reach the replay session: its state, and its answers as queries that are cancelled on leaving.
import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useSyncExternalStore } from 'react';
import type { CaptureState } from '../../client/capture-address';
import { editsKey, type Edits } from '../../replay/edits';
import { useViewer, type Viewer } from '../capture/viewer';
import type { Ready, Status } from './replayer';

export function useReplay(): { status: Status; ready: Ready | null; edits: Edits } {
  const { replayer } = useViewer();
  const status = useSyncExternalStore(replayer.changed.subscribe, () => replayer.status);
  const edits = useSyncExternalStore(replayer.changed.subscribe, () => replayer.edits);
  return { status, ready: status.is === 'ready' ? status : null, edits };
}

/** The change of view that turns replay on, if it is not. */
export const replaying = ({ state }: Viewer): Partial<CaptureState> => ({
  replay: state.replay ?? 'picture',
});

const REST_MS = 300;

/** Before work that holds the GPU for a while, so that what is only stepped past costs nothing. */
export async function rest(signal: AbortSignal): Promise<void> {
  await new Promise((rested) => setTimeout(rested, REST_MS));
  signal.throwIfAborted();
}

interface Options {
  enabled?: boolean;
  /** The last answer stands in while the next is on its way. */
  keep?: boolean;
  /** How long an answer is kept once no view shows it. Until then it is given even when not `enabled`. */
  keptMs?: number;
}

/** `key` need not name the session or the edits. It waits while there is no session. */
export function useReplayed<Answer>(
  key: unknown[],
  ask: (ready: Ready, asking: { edits: Edits; signal: AbortSignal }) => Promise<Answer>,
  { enabled = true, keep = false, keptMs }: Options = {},
): UseQueryResult<Answer> {
  const { ready, edits } = useReplay();
  const wanted = enabled && !!ready;
  return useQuery({
    queryKey: ['replay', ready?.key, enabled || !!keptMs, editsKey(edits), ...key],
    queryFn: ({ signal }) => ask(ready!, { edits, signal }),
    enabled: wanted,
    placeholderData: keep && wanted ? keepPreviousData : undefined,
    retry: false,
    staleTime: Infinity,
    gcTime: keptMs ?? 1000,
    structuralSharing: false,
  });
}
