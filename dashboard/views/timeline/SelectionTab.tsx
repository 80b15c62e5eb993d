// The details of what is selected on the timeline, and of the range.
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress } from '../../client/address';
import { getStatistics } from '../../client/api';
import { INTERRUPTION } from '../../client/describe';
import { formatCount } from '../../client/format';
import type { Interval } from '../../client/parameters';
import type { Selection } from '../../client/timeline-address';
import { EVENT_NAMES, formatInstant, formatParameter, formatSpan } from '../../client/timeline-describe';
import { lengthOf } from '../../timeline/viewport';
import { Progress } from '../controls/Message';
import { Facts } from '../controls/Tooltip';
import { frameInScope } from '../stream/ViewSwitch';
import { BoxCard } from './BoxCard';
import { PacketCards } from './PacketCards';
import { whyAbsent, type Selected } from './selected';
import type { SlotProps } from './slots';

const EVENTS_SHOWN = 20;

interface SelectionTabProps {
  slot: SlotProps;
  selected: Selected;
  range: Interval | null;
  onSelect(selection: Selection): void;
}

function RangeCard({ slot: { recording, stream }, range }: { slot: SlotProps; range: Interval }): ReactNode {
  const key = { recording: recording.id, stream: stream.id };
  const { data } = useQuery({
    queryKey: ['timeline-range', key, range],
    queryFn: ({ signal }) => getStatistics(key, range, signal),
  });
  return (
    <section>
      <h3>Range of {formatSpan(lengthOf(range))}</h3>
      <Facts
        rows={[
          ['Start', formatInstant(range.from)],
          ['End', formatInstant(range.to)],
          ['Frames that end in it', data && formatCount(data.frames)],
          ['Average', data?.average_fps && `${formatCount(data.average_fps)} fps`],
          ['Longest frame', data?.frame_ms.max && formatSpan(data.frame_ms.max)],
        ]}
      />
    </section>
  );
}

function SelectionCards({ selected, onSelect }: SelectionTabProps): ReactNode {
  const { selection, frame, packet, events, found, process } = selected;
  const offset = process?.offset_ms ?? 0;
  if (!selection) return null;
  const absence = whyAbsent(selected);
  if (absence) {
    return (
      <section>
        <h3>{absence.title}</h3>
        <p className="muted">{absence.reason}</p>
      </section>
    );
  }
  if (selection.kind === 'box') {
    return (
      <section>
        {found ? <BoxCard found={found} /> : <p className="muted">The selection is not on view.</p>}
      </section>
    );
  }
  if (packet) {
    return (
      <PacketCards packet={packet} recording={selection.recording} process={process} onSelect={onSelect} />
    );
  }
  if (frame && selection.kind === 'frame') {
    return (
      <section>
        <h3>
          Frame {frame.number}
          <Link href={formatAddress(frameInScope(selection.recording, selection.stream, frame.number))}>
            Open in the scope
          </Link>
        </h3>
        <Facts
          rows={[
            ['Duration', formatSpan(frame.frame_ms.now)],
            ['Start', formatInstant(frame.begin_at_ms + offset)],
            ['CPU', formatSpan(frame.cpu_ms.now)],
            ['GPU', formatSpan(frame.gpu_ms.now)],
            ['In the present call', formatSpan(frame.present_ms)],
            ['Passes', formatCount(frame.totals.passes)],
            ['Draws', formatCount(frame.totals.draws)],
            ['Slowed by', frame.captured && 'A capture or a live picture'],
            ['Interrupted by', frame.interrupted && INTERRUPTION],
            ['Missing', frame.missing],
            ['Process', process?.app],
          ]}
        />
      </section>
    );
  }
  if (!events) return <Progress label="Loading the selection" />;
  return events.slice(0, EVENTS_SHOWN).map((event) => (
    <section key={event.id}>
      <h3>{event.name}</h3>
      <Facts
        rows={[
          ['Kind', EVENT_NAMES[event.kind]],
          ['Severity', event.severity],
          ...event.parameters.map((one): [string, string] => [one.key, formatParameter(one)]),
          ['Duration', event.end > event.begin && formatSpan(event.end - event.begin)],
          ['Start', formatInstant(event.begin + offset)],
          ['Thread', event.thread_name],
          ['Process', process?.app],
        ]}
      />
    </section>
  ));
}

export function SelectionTab(props: SelectionTabProps): ReactNode {
  const { slot, selected, range } = props;
  if (!selected.selection && !range) {
    return (
      <p className="note muted">
        Click a frame, packet, span or event, or use the arrow keys. Drag to select a range.
      </p>
    );
  }
  return (
    <div className="activity-cards" aria-live="polite">
      <SelectionCards {...props} />
      {range && <RangeCard slot={slot} range={range} />}
    </div>
  );
}
