// Replays the whole frame on request, and says how many draws match the capture, and why any was refused.
import { useState, type ReactNode } from 'react';
import { formatCount, plural, sentence } from '../../client/format';
import { outputSubject } from '../../client/picture-address';
import { whyNoBackend } from '../../replay/apis';
import type { Report } from '../../replay/report';
import { DrawLink } from '../capture/links';
import { useViewer } from '../capture/viewer';
import { Meter } from '../controls/Message';
import { Facts } from '../controls/Tooltip';
import { describeDifference, formatDifference } from './describe';
import { replaying, useReplayed } from './queries';
import { useAbsence } from './ReplayNotes';

const MOST_LISTED = 8;
/** Long enough to follow each of its links, and come back. */
const KEPT_MS = 600_000;

function Findings({ report }: { report: Report }): ReactNode {
  const { model, state } = useViewer();
  const { draws, replayed, compared, identical, identical_later, largest_difference, differences, refusals } =
    report;
  const unpictured = replayed - compared;
  const more = Math.max(0, differences.length - MOST_LISTED);
  return (
    <>
      <Facts
        rows={[
          ['On', report.replayed_on],
          ['Replayed', `${formatCount(replayed)} of ${plural(draws, 'draw')}`],
          ['Identical', `${formatCount(identical)} of the ${formatCount(compared)} with a captured picture`],
          [
            'No picture',
            unpictured > 0 &&
              `${formatCount(unpictured)}, of which ${formatCount(identical_later)} lead to an identical one`,
          ],
          ['Largest difference', largest_difference !== null && formatDifference(largest_difference)],
        ]}
      />
      <ul className="check-findings">
        {refusals.map(({ reason, steps }) => (
          <li key={reason}>
            <DrawLink draw={steps[0]!} />{' '}
            {steps.length > 1 ? `and ${plural(steps.length - 1, 'other step')} were` : 'was'} refused.{' '}
            {reason}
          </li>
        ))}
        {differences.slice(0, MOST_LISTED).map((found) => {
          const subject = outputSubject(model.frame.passes[model.passOf(found.step)]!, found.output);
          return (
            <li key={found.step}>
              <DrawLink
                draw={found.step}
                to={{ replay: 'difference', inspector: { ...state.inspector, subject } }}
              />
              : {describeDifference(found)}.
            </li>
          );
        })}
        {more > 0 && (
          <li className="muted">And {plural(more, 'later step differs', 'later steps differ')}.</li>
        )}
      </ul>
    </>
  );
}

export function FrameCheck(): ReactNode {
  const viewer = useViewer();
  const { model } = viewer;
  const [asked, setAsked] = useState(false);
  const [percent, setPercent] = useState(0);
  const absence = useAbsence();
  const onProgress = (steps: number) => setPercent(Math.floor((100 * steps) / model.frame.draws.length));
  const { data, error, isFetching } = useReplayed(
    ['report'],
    ({ engine, session }, { signal }) => engine.report(session, { signal, onProgress }),
    { enabled: asked, keptMs: KEPT_MS },
  );
  const impossible = whyNoBackend(model.capture.api);
  const check = () => {
    setAsked(true);
    viewer.update(replaying(viewer));
  };
  return (
    <section aria-label="Replay">
      <h3>Replay</h3>
      {data ? (
        <Findings report={data} />
      ) : isFetching ? (
        <Meter label="Replaying every step" share={percent / 100} />
      ) : impossible || absence || error ? (
        <p className="muted">{impossible ?? absence ?? sentence(error!.message)}</p>
      ) : (
        <p className="muted">
          <button className="button" onClick={check}>
            Check every draw
          </button>{' '}
          Draws the frame again on this GPU, and compares it with the capture.
        </p>
      )}
    </section>
  );
}
