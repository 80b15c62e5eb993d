// What the notes over the picture say of replay: its state, how its picture compares, and what an edit costs.
import type { ReactNode } from 'react';
import { formatCount, plural, sentence } from '../../client/format';
import type { Texel } from '../../client/picture-address';
import { editsStep } from '../../replay/editing';
import { NO_EDITS } from '../../replay/edits';
import { DrawLink } from '../capture/links';
import { useViewer } from '../capture/viewer';
import { Note } from '../inspector/Inspector';
import { describeDifference, formatNs } from './describe';
import { rest, useReplay, useReplayed } from './queries';
import type { Verdict } from './replayed-pictures';

/** Why there is no session, in a sentence with a way to try again. Nothing if there is one, or none is wanted. */
export function useAbsence(): ReactNode {
  const { replayer } = useViewer();
  const { status } = useReplay();
  if (status.is === 'starting') return 'Starting replay…';
  if (status.is !== 'failed') return null;
  return (
    <>
      {sentence(status.reason)}{' '}
      {status.mayRetry && (
        <button className="link" onClick={() => void replayer.start()}>
          Start replay again
        </button>
      )}
    </>
  );
}

export function StatusNote(): ReactNode {
  const failed = useReplay().status.is === 'failed';
  const absence = useAbsence();
  return (
    absence && (
      <Note trouble={failed}>
        {failed && <b>Showing captured pictures. </b>}
        {absence}
      </Note>
    )
  );
}

export function CostNote({ step }: { step: number }): ReactNode {
  const { model } = useViewer();
  const { ready, edits } = useReplay();
  const enabled = model.frame.draws[step]?.kind === 'Draw' && editsStep(model, edits, step);
  const { data, error } = useReplayed(
    ['time', step],
    async ({ engine, session }, asking) => {
      await rest(asking.signal);
      return engine.timeChange(session, step, asking);
    },
    { enabled },
  );
  if (!enabled || !ready) return null;
  if (error) return <Note trouble>Its cost is unknown. {sentence(error.message)}</Note>;
  if (!data) return <Note>Timing the draw…</Note>;
  const { before, after, unclear, blended } = data;
  const { gpu, timer } = ready.session;
  return (
    <Note>
      <span title={`Timed on ${gpu}, by ${timer.kind === 'gpu' ? 'its own timer' : 'the page’s clock'}`}>
        <b>Cost</b> {formatNs(before.ns)} → {formatNs(after.ns)} ({formatCount(after.ns / before.ns)}×)
        {unclear && ', within the noise'}
        {(before.rough || after.rough) && '; rough, since the draw is very quick for this timer'}
        {blended && '; timed with blending on, since this GPU skips repeats of an opaque draw'}
      </span>
    </Note>
  );
}

export function VerdictNote({
  verdict,
  brief,
  onTexel,
}: {
  verdict: Verdict;
  /** Another note has the figures. */
  brief: boolean;
  onTexel(texel: Texel): void;
}): ReactNode {
  const { model } = useViewer();
  const { ready, edits } = useReplay();
  const { edited, match, detour } = verdict;
  const against = edited ? 'the unedited replay' : 'the capture';
  const { gpu } = model.capture;
  const elsewhere = !edited && gpu && gpu !== ready?.session.gpu ? ' on another driver' : '';
  const gpus = `Captured on ${gpu || 'an unnamed GPU'}. Replayed on ${ready?.session.gpu}.`;
  return (
    <>
      <Note trouble={!edited && !!match?.beyond_rounding}>
        <span title={gpus}>
          <b>{edited ? 'Edited' : 'Replayed'}</b>
          {!match
            ? ': no captured picture to compare with'
            : match.differing
              ? `${elsewhere}, against ${against}${brief ? '' : `: ${describeDifference(match, !edited)}`}`
              : `: identical to ${against}${match.reduced ? `, in the ${plural(match.compared, 'texel')} that it kept` : ''}`}
          {!edited && edits !== NO_EDITS && '. Your edits do not reach it'}
        </span>
        {match?.worst && (
          <button className="link" onClick={() => onTexel(match.worst!)}>
            Choose the largest
          </button>
        )}
      </Note>
      {detour && (
        <Note trouble>
          Starts from the captured picture of <DrawLink draw={detour.from} />, since{' '}
          {detour.refused === null ? 'the pass’s start' : <DrawLink draw={detour.refused} />} cannot be
          replayed. {detour.reason}
        </Note>
      )}
    </>
  );
}
