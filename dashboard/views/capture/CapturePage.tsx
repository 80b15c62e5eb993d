// A capture's page: it loads the capture, or says why there is none to show, and then lays out the viewer.
import { useQuery } from '@tanstack/react-query';
import { memo, useEffect, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { currentPath } from '../../client/base';
import { parseCaptureState, type CaptureState } from '../../client/capture-address';
import { getCapture, getCaptureDocument } from '../../client/capture-api';
import { CaptureModel } from '../../client/capture-model';
import { isPending, recallChoices, requestFor, stageOf } from '../../client/capture-request';
import type { CaptureSummary } from '../../client/capture-types';
import { sentence } from '../../client/format';
import { Absence } from '../access/Absence';
import { useMay } from '../access/session';
import { CaptureNotes } from '../archive/CaptureNotes';
import { TrashedNotice } from '../archive/ItemActions';
import { Message, Meter, Progress } from '../controls/Message';
import { Splitter } from '../controls/Splitter';
import { DrawDetails } from '../draw/DrawDetails';
import { CaptureInspector } from '../inspector/CaptureInspector';
import { useReplaySession } from '../replay/ReplayTools';
import { useTitle } from '../shell/navigation';
import { TopBar } from '../shell/TopBar';
import { CaptureHeading, useRecordingOf } from './CaptureHeading';
import { DrawCards } from './DrawCards';
import { DrawHeading } from './DrawHeading';
import { FrameOverview, type Again } from './FrameOverview';
import { usePanelSize } from './panel-size';
import { PeekCard } from './PeekCard';
import { useCaptureSettings, useTaking } from './taking';
import { TimelinePanel } from './TimelinePanel';
import { FollowerContext, useViewed, useViewer, Viewer, ViewerContext } from './viewer';
import './capture.css';

const PENDING_POLL_MS = 500;

/** A link from a note names its draw as `in=PASS_DRAW`, since only the capture knows which step that is. */
function stateInAddress(model: CaptureModel): CaptureState {
  const query = new URLSearchParams(location.search);
  const [, pass, draw] = /^(\d{1,9})_(\d{1,9})$/.exec(query.get('in') ?? '') ?? [];
  if (draw) query.set('draw', String(model.firstDraw(Number(pass)) + Number(draw)));
  return parseCaptureState(query);
}

function Side({ overview }: { overview: ReactNode }): ReactNode {
  const { details } = useViewer();
  const wholeFrame = useViewed(({ draw }) => draw === null);
  const [width, setWidth] = usePanelSize(
    'capture:side-width',
    Math.max(400, innerWidth * 0.3),
    320,
    innerWidth - 640,
  );
  return (
    <div className="capture-side panel" style={{ width }}>
      <Splitter label="Width of the details" edge="left" size={width} onResize={setWidth} />
      {wholeFrame ? (
        overview
      ) : (
        <FollowerContext value={details}>
          <DrawHeading />
          <DrawDetails />
        </FollowerContext>
      )}
      <FollowerContext value={details}>
        <CaptureNotes />
      </FollowerContext>
    </div>
  );
}

/** These read the viewer's own state, and need no render when the page's does. */
const Panels = memo(function Panels() {
  const { inspector } = useViewer();
  useReplaySession();
  return (
    <>
      <TimelinePanel />
      <DrawCards />
      <div className="capture-picture">
        <FollowerContext value={inspector}>
          <CaptureInspector />
        </FollowerContext>
      </div>
      <PeekCard />
    </>
  );
});

const CaptureViewer = memo(function CaptureViewer({
  model,
  summary,
}: {
  model: CaptureModel;
  summary: CaptureSummary;
}) {
  const [viewer] = useState(() => new Viewer(model, stateInAddress(model)));
  const recording = useRecordingOf(model);
  const open = !!recording && recording.state !== 'ended';
  const settings = useCaptureSettings(open ? recording.id : undefined, recording?.state);
  const mayCapture = useMay('write');
  const taking = useTaking(recording?.id);
  const start: Again['start'] = (choices) =>
    taking.start(requestFor({ ...recallChoices(), ...choices }, String(model.capture.stream)));
  const overview = (
    <FrameOverview
      again={settings?.unavailable === null && mayCapture && !taking.busy ? { settings, start } : undefined}
    />
  );

  useTitle(`${model.capture.app ?? 'Capture'}, frame ${model.capture.frame_number}`);
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const follow = () => {
      const here = currentPath() === `/captures/${viewer.model.id}`;
      if (here && location.pathname + location.search !== viewer.href({}))
        viewer.restore(stateInAddress(viewer.model));
    };
    // The second is the router's, for a move from outside the viewer such as opening this capture's own file.
    for (const name of ['popstate', 'pushState']) window.addEventListener(name, follow, { signal });
    // Whatever the press does, such as leave the page or copy its link, must find the URL up to date.
    window.addEventListener('pointerdown', viewer.settle, { signal, capture: true });
    window.addEventListener(
      'keydown',
      ({ key, altKey }) => (altKey || !key.startsWith('Arrow')) && viewer.settle(),
      { signal, capture: true },
    );
    window.addEventListener('keydown', ({ repeat }) => viewer.hold(repeat), { signal, capture: true });
    for (const name of ['keyup', 'pointerdown'])
      window.addEventListener(name, () => viewer.hold(false), { signal, capture: true });
    return () => listening.abort();
  }, [viewer]);

  return (
    <ViewerContext value={viewer}>
      <CaptureHeading recording={recording} settings={settings} taking={taking} summary={summary} />
      <TrashedNotice kind="capture" item={summary} />
      {model.frame.draws.length > 0 ? (
        <main className="capture">
          <Panels />
          <Side overview={overview} />
        </main>
      ) : (
        <main className="capture-empty panel">
          <Message title="This frame has no draws">
            <p>
              A program that draws on demand presents many such frames. Capture the next with more work than
              usual.
            </p>
          </Message>
          {overview}
        </main>
      )}
      {taking.card}
    </ViewerContext>
  );
});

export default function CapturePage({ id }: { id: string }): ReactNode {
  const { data: summary, error: unknown } = useQuery({
    queryKey: ['capture summary', id],
    queryFn: ({ signal }) => getCapture(id, signal),
    refetchInterval: ({ state }) => !!state.data && isPending(state.data) && PENDING_POLL_MS,
  });
  const { data: model, error } = useQuery({
    queryKey: ['capture', id],
    queryFn: async ({ signal }) => new CaptureModel(await getCaptureDocument(id, signal), id),
    enabled: summary?.state === 'stored',
    staleTime: Infinity,
    structuralSharing: false,
  });
  if (model && summary) return <CaptureViewer model={model} summary={summary} />;

  const failure = unknown ?? error;
  const stage = summary && summary.state !== 'stored' && stageOf(summary);
  return (
    <>
      <TopBar />
      <main className="capture-empty panel">
        {failure ? (
          <Message title="This capture could not be opened">
            <p>{sentence(failure.message)}</p>
            <Absence error={failure} />
            <Link href="/captures">See the captures</Link>
          </Message>
        ) : stage ? (
          <Message title={stage.title}>
            {isPending(summary) && <Meter label={stage.title} share={stage.share} />}
            <p>{stage.detail}</p>
            {summary.recording && <Link href={`/recordings/${summary.recording}`}>Open its recording</Link>}
          </Message>
        ) : (
          <Progress label="Loading the capture" />
        )}
      </main>
    </>
  );
}
