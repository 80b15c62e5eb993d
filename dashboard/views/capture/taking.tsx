// A capture on its way: the request, its progress, and the move to the viewer once it is stored.
import { keepPreviousData, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, type ReactNode } from 'react';
import { captureAddress } from '../../client/capture-address';
import {
  cancelCapture,
  getCapture,
  getCaptureSettings,
  requestCapture,
  type CaptureRequest,
} from '../../client/capture-api';
import { isPending, stageOf, type Stage } from '../../client/capture-request';
import type { CaptureSettings } from '../../client/capture-types';
import { sentence } from '../../client/format';
import { Icon } from '../controls/Icon';
import { Meter } from '../controls/Message';
import { useActions } from '../shell/actions';
import { go } from '../shell/navigation';
import { useReachable } from '../shell/reachability';
import { announce } from '../shell/Toast';

const PROGRESS_POLL_MS = 200;
const SETTINGS_POLL_MS = 3000;

/** Undefined without a recording. It is asked for again at once when the recording's `state` changes. */
export function useCaptureSettings(
  recording: string | undefined,
  state: string | undefined,
): CaptureSettings | undefined {
  const { data } = useQuery({
    queryKey: ['capture settings', recording, state],
    queryFn: ({ signal }) => getCaptureSettings(recording!, signal),
    enabled: !!recording,
    placeholderData: keepPreviousData,
    refetchInterval: SETTINGS_POLL_MS,
  });
  return recording ? data : undefined;
}

export function cancel(id: string): void {
  cancelCapture(id).catch((error: Error) => announce(`Could not cancel: ${error.message}`));
}

export interface Taking {
  start(request: CaptureRequest): void;
  busy: boolean;
  /** The card that shows its progress, or why it came to nothing. */
  card: ReactNode;
}

export function useTaking(recording: string | undefined): Taking {
  const queries = useQueryClient();
  const reachable = useReachable();
  const asked = useMutation({
    mutationFn: (request: CaptureRequest) => requestCapture(recording!, request),
    onSuccess: () => {
      for (const key of ['captures', 'capture settings']) void queries.invalidateQueries({ queryKey: [key] });
    },
  });
  const id = asked.data?.id;
  const followed = useQuery({
    queryKey: ['capture summary', id],
    queryFn: ({ signal }) => getCapture(id!, signal),
    enabled: !!id,
    refetchInterval: ({ state }) => (!state.data || isPending(state.data)) && PROGRESS_POLL_MS,
    // The user may well be in the program's window, giving it the input that is awaited.
    refetchIntervalInBackground: true,
  });
  const summary = id ? (followed.data ?? asked.data) : undefined;
  const error = asked.error ?? followed.error;
  const busy = asked.isPending || (!!summary && isPending(summary) && !error);
  const { reset } = asked;

  useEffect(() => {
    if (!id || (summary?.state !== 'stored' && summary?.state !== 'cancelled')) return;
    reset();
    if (summary.state === 'stored') go(captureAddress(id));
    else announce('Capture cancelled');
  }, [id, summary?.state, reset]);
  useActions([
    { group: 'Capture', label: 'Cancel the capture', disabled: !busy || !id, run: () => cancel(id!) },
  ]);

  let stage: Stage | null = summary
    ? stageOf(summary)
    : asked.isPending
      ? { title: 'Asking the program', detail: '', share: null }
      : null;
  if (error) stage = { title: 'No frame was captured', detail: sentence(error.message), share: null };
  else if (stage && busy && !reachable)
    stage = { ...stage, detail: 'The server does not answer. The capture goes on when it is back.' };

  const card = stage && summary?.state !== 'stored' && summary?.state !== 'cancelled' && (
    <section className="capture-progress" role={busy ? 'status' : 'alert'} aria-label="Capture progress">
      <h2 className={busy ? undefined : 'trouble'}>
        <Icon name={busy ? 'camera' : 'warning'} /> {stage.title}
      </h2>
      {busy && <Meter label={stage.title} share={stage.share} />}
      <p className="muted">{stage.detail}</p>
      <footer>
        {busy ? (
          <button className="button" disabled={!id || !reachable} onClick={() => cancel(id!)}>
            Cancel
          </button>
        ) : (
          <>
            <button className="button quiet" onClick={reset}>
              Close
            </button>
            <button className="button" onClick={() => asked.mutate(asked.variables!)}>
              Try again
            </button>
          </>
        )}
      </footer>
    </section>
  );
  return { start: (request) => busy || asked.mutate(request), busy, card };
}
