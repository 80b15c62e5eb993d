// The tabs beneath the scope.
import { useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { TABS, type StreamState, type Tab } from '../../client/address';
import { attachmentsOf } from '../../client/traffic';
import type { Recording, Stream } from '../../client/types';
import { clamp } from '../../timeline/viewport';
import { useMay } from '../access/session';
import { useNotes } from '../archive/notes';
import { RecordingNotes } from '../archive/RecordingNotes';
import { BudgetsTab } from '../budgets/BudgetsTab';
import { RecordingCaptures } from '../capture/CaptureTable';
import { TabbedPanel } from '../controls/TabbedPanel';
import { useActions } from '../shell/actions';
import { update } from '../shell/navigation';
import type { Playback } from '../stream/playback';
import { EventTable } from './EventTable';
import { DrawTable, PassTable, SpanTable, TargetTable } from './frame-tables';
import { RangeStatistics } from './RangeStatistics';
import { RecordingFacts } from './RecordingFacts';
import { TrafficTable } from './TrafficTable';

const TAB_KEYS: Record<Tab, [title: string, key: string]> = {
  passes: ['Passes', '4'],
  draws: ['Draws', '5'],
  targets: ['Targets', '6'],
  tiles: ['Loads and stores', 'Shift+T'],
  spans: ['CPU spans', '7'],
  events: ['Events', '8'],
  statistics: ['Statistics', '9'],
  budgets: ['Budgets', 'Shift+U'],
  captures: ['Captures', 'J'],
  notes: ['Notes', 'Shift+I'],
  recording: ['Recording', 'I'],
};
/** Until the user sets a height, the scope has first call on the window's. */
const usualHeight = () => Math.round(clamp((innerHeight - 480) * 0.35, 122, 300));

interface DetailsPanelProps {
  recording: Recording;
  stream: Stream;
  state: StreamState;
  playback: Playback;
}

function TabContent({ recording, stream, state, playback }: DetailsPanelProps): ReactNode {
  const { frame } = playback;
  switch (state.tab) {
    case 'passes':
      return frame && <PassTable frame={frame} smooth={playback.smooth} state={state} />;
    case 'draws':
      if (recording.expired.includes('draws'))
        return <p className="note muted">The draw detail has expired. Passes has each pass&apos;s counts.</p>;
      return frame && <DrawTable frame={frame} state={state} />;
    case 'targets':
      return frame && <TargetTable frame={frame} state={state} live={playback.open} />;
    case 'tiles':
      return frame && <TrafficTable frame={frame} state={state} />;
    case 'spans':
      return frame && <SpanTable frame={frame} />;
    case 'events':
      return <EventTable playback={playback} />;
    case 'statistics':
      return <RangeStatistics playback={playback} range={state.range} />;
    case 'budgets':
      return <BudgetsTab playback={playback} range={state.range ?? state.plot} />;
    case 'captures':
      return <RecordingCaptures recording={recording} />;
    case 'notes': {
      const open = state.frame === null ? undefined : { stream: stream.id, frame: state.frame };
      return <RecordingNotes recording={recording} open={open} />;
    }
    case 'recording':
      return <RecordingFacts recording={recording} stream={stream} timer={frame?.timer} />;
  }
}

export function DetailsPanel(props: DetailsPanelProps): ReactNode {
  const { tab, range } = props.state;
  const counts: Partial<Record<Tab, number>> = {
    tiles: attachmentsOf(props.playback.frame?.passes ?? []).flatMap(({ marks }) => marks).length,
    captures: props.recording.captures.length,
    notes: useNotes(`recordings/${props.recording.id}`).notes?.length,
  };
  const mayWrite = useMay('write');
  const [notesAsked, setNotesAsked] = useState(0);

  const writeNote = () => {
    flushSync(() => {
      setNotesAsked(notesAsked + 1);
      update({ tab: 'notes' });
    });
    document.getElementById('new-note')?.focus();
  };
  useActions([
    { group: 'Archive', label: 'Leave a note', keys: ['Shift+L'], disabled: !mayWrite, run: writeNote },
  ]);

  return (
    <TabbedPanel
      tabs={TABS.map((name) => ({
        name,
        title: TAB_KEYS[name][0],
        key: TAB_KEYS[name][1],
        count: counts[name],
      }))}
      tab={tab}
      subject={`${range?.from} ${range?.to} ${notesAsked}`}
      preference="details-height"
      usualHeight={usualHeight()}
      onChoose={(chosen) => update({ tab: chosen })}
    >
      <TabContent {...props} />
    </TabbedPanel>
  );
}
