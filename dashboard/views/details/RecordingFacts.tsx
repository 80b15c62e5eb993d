// All that is known about a recording: what ran, on what, and how it went.
import type { ReactNode } from 'react';
import { formatClock, formatCommand, formatCount, formatDate, plural, sentence } from '../../client/format';
import type { Recording, Stream, Timer } from '../../client/types';
import { Command } from '../controls/Message';
import { Facts } from '../controls/Tooltip';
import { describeEnding } from '../recordings/StateBadge';
import { TIMER_NAMES } from '../scope/ScopeStatus';

const given = (value: ReactNode) => value ?? <span className="dim">not given</span>;

const withReason = (what: string | null, reason: string | null) =>
  what && (
    <>
      {what} {reason && <span className="muted">{sentence(reason)}</span>}
    </>
  );

interface RecordingFactsProps {
  recording: Recording;
  stream?: Stream;
  timer?: Timer;
}

export function RecordingFacts({ recording, stream, timer }: RecordingFactsProps): ReactNode {
  const unpresented = recording.never_presented_passes;
  return (
    <div className="recording-facts">
      <Facts
        rows={[
          ['Name', recording.name],
          ['App', recording.app],
          ['Build', given(recording.build)],
          ['Branch', given(recording.branch)],
          ['Commit', recording.commit && <code>{recording.commit}</code>],
          ['Committed', recording.commit_time && formatDate(recording.commit_time)],
          ['Tags', recording.tags.join(', ')],
          ['Scenario', given(recording.scenario)],
          ['Quality', given(recording.quality)],
          ['Render scale', given(recording.render_scale)],
          [
            'Command line',
            recording.command_line.length > 0 && <Command text={formatCommand(recording.command_line)} />,
          ],
          ...Object.entries(recording.properties),
        ]}
      />
      <Facts
        rows={[
          ['Device', given(recording.device)],
          ['GPU', given(recording.gpu)],
          ['Driver', given(recording.driver)],
          ['OS', given(recording.os)],
          ['Backend', given(withReason(recording.backend, recording.backend_reason))],
          ['GPU timer', timer && withReason(TIMER_NAMES[timer.method], timer.reason)],
        ]}
      />
      <Facts
        rows={[
          ['Started', formatDate(recording.started)],
          ['Length', formatClock(recording.duration_ms, 1)],
          ['Ending', recording.state === 'live' ? 'Still running' : (describeEnding(recording) ?? 'Ended')],
          ['Stream', stream && `${stream.name} (${stream.api})`],
          [
            'Frames',
            stream && `${formatCount(stream.frames)} stored, ${formatCount(stream.lost_frames)} lost`,
          ],
          ['Not presented', unpresented > 0 && plural(unpresented, 'pass', 'passes')],
          [
            'Detail',
            recording.detail === 'always' ? 'Always recorded' : 'Recorded only while someone watches',
          ],
          ['Id', <code>{recording.id}</code>],
        ]}
      />
    </div>
  );
}
