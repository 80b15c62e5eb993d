// The tabs beneath the scope, and the handle that sets their height.
import { useEffect, useRef, useState, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react';
import { TABS, type StreamState, type Tab } from '../../client/address';
import { recall, remember } from '../../client/preferences';
import type { Recording, Stream } from '../../client/types';
import { clamp } from '../../timeline/viewport';
import { IconButton } from '../controls/Icon';
import { useActions } from '../shell/actions';
import { update } from '../shell/navigation';
import type { Playback } from '../stream/playback';
import { EventTable } from './EventTable';
import { DrawTable, PassTable, SpanTable, TargetTable } from './frame-tables';
import { RangeStatistics } from './RangeStatistics';
import { RecordingFacts } from './RecordingFacts';

const TAB_KEYS: Record<Tab, [title: string, key: string]> = {
  passes: ['Passes', '4'],
  draws: ['Draws', '5'],
  targets: ['Targets', '6'],
  spans: ['CPU spans', '7'],
  events: ['Events', '8'],
  statistics: ['Statistics', '9'],
  recording: ['Recording', 'I'],
};
const HEIGHT_PX = { least: 80, keyStep: 24 };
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
      return frame && <DrawTable frame={frame} state={state} />;
    case 'targets':
      return frame && <TargetTable frame={frame} />;
    case 'spans':
      return frame && <SpanTable frame={frame} />;
    case 'events':
      return <EventTable playback={playback} />;
    case 'statistics':
      return <RangeStatistics playback={playback} range={state.range} />;
    case 'recording':
      return <RecordingFacts recording={recording} stream={stream} timer={frame?.timer} />;
  }
}

export function DetailsPanel(props: DetailsPanelProps): ReactNode {
  const { tab, range } = props.state;
  const [height, setHeight] = useState(() => Number(recall('details-height')) || usualHeight());
  const [hidden, setHidden] = useState(false);
  const body = useRef<HTMLDivElement>(null);

  const show = (chosen: Tab) => {
    setHidden(false);
    update({ tab: chosen });
  };
  const resize = (wanted: number) => {
    const pixels = Math.round(clamp(wanted, HEIGHT_PX.least, innerHeight * 0.6));
    setHeight(pixels);
    remember('details-height', String(pixels));
  };
  const drag = (event: PointerEvent<HTMLElement>) => {
    const handle = event.currentTarget;
    if (event.type === 'pointerdown') handle.setPointerCapture(event.pointerId);
    else if (handle.hasPointerCapture(event.pointerId)) {
      resize(
        body.current!.offsetHeight +
          handle.getBoundingClientRect().top +
          handle.offsetHeight / 2 -
          event.clientY,
      );
    }
  };
  const resizeByKey = (event: KeyboardEvent) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    resize(height + step * HEIGHT_PX.keyStep);
  };
  const switchByKey = (event: KeyboardEvent) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = TABS.at((TABS.indexOf(tab) + step) % TABS.length)!;
    show(next);
    document.getElementById(`tab-${next}`)?.focus();
  };

  // Whatever picks a tab, such as a range dragged in the plot, wants it seen.
  useEffect(() => setHidden(false), [tab, range?.from, range?.to]);
  useActions([
    ...TABS.map((name) => ({
      group: 'Details',
      label: `Show ${TAB_KEYS[name][0]}`,
      keys: [TAB_KEYS[name][1]],
      run: () => show(name),
    })),
    { group: 'Details', label: 'Hide or show the details', keys: ['Q'], run: () => setHidden(!hidden) },
  ]);

  return (
    <section className="details panel" aria-label="Details">
      {!hidden && (
        <div
          className="splitter"
          role="separator"
          aria-label="Height of the details"
          aria-valuenow={height}
          tabIndex={0}
          onPointerDown={drag}
          onPointerMove={drag}
          onKeyDown={resizeByKey}
        />
      )}
      <div className="tabs">
        <div role="tablist" aria-label="Details" onKeyDown={switchByKey}>
          {TABS.map((name) => (
            <button
              key={name}
              id={`tab-${name}`}
              role="tab"
              aria-selected={name === tab}
              aria-controls="details"
              tabIndex={name === tab ? 0 : -1}
              onClick={() => show(name)}
            >
              {TAB_KEYS[name][0]}
            </button>
          ))}
        </div>
        <IconButton
          icon={hidden ? 'up' : 'down'}
          label={hidden ? 'Show the details' : 'Hide the details'}
          shortcut="Q"
          onClick={() => setHidden(!hidden)}
        />
      </div>
      {!hidden && (
        <div
          ref={body}
          id="details"
          className="details-body"
          role="tabpanel"
          aria-labelledby={`tab-${tab}`}
          style={{ height }}
        >
          <TabContent {...props} />
        </div>
      )}
    </section>
  );
}
