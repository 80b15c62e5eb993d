// The top bar of a capture: whose frame it is, the way to its recording's other captures, and its file.
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress, recordingAddress } from '../../client/address';
import { getRecording } from '../../client/api';
import { captureAddress } from '../../client/capture-address';
import type { CaptureModel } from '../../client/capture-model';
import type { CaptureSettings, CaptureSummary } from '../../client/capture-types';
import { formatDate } from '../../client/format';
import type { Recording } from '../../client/types';
import { Marks } from '../archive/curation';
import { CaptureActions } from '../archive/ItemActions';
import { IconButton } from '../controls/Icon';
import { MODIFIER, useActions } from '../shell/actions';
import { go } from '../shell/navigation';
import { TopBar } from '../shell/TopBar';
import { CaptureButton } from './CaptureButton';
import { chooseFile } from './FileOpener';
import { SaveButton } from './SaveButton';
import type { Taking } from './taking';
import { useViewer } from './viewer';

const RECORDING_POLL_MS = 3000;

/** Undefined for an imported capture whose recording is not in this archive. */
export function useRecordingOf({ capture }: CaptureModel): Recording | undefined {
  const id = capture.recording ?? '';
  return useQuery({
    queryKey: ['recording', id],
    queryFn: ({ signal }) => getRecording(id, signal),
    enabled: /^[\w-]+$/.test(id),
    refetchInterval: ({ state: { data } }) => !!data && data.state !== 'ended' && RECORDING_POLL_MS,
  }).data;
}

interface CaptureHeadingProps {
  recording: Recording | undefined;
  settings: CaptureSettings | undefined;
  taking: Taking;
  summary: CaptureSummary;
}

export function CaptureHeading({ recording, settings, taking, summary }: CaptureHeadingProps): ReactNode {
  const viewer = useViewer();
  const { model } = viewer;
  const { app = 'Capture', stream, frame_number, taken, build, device } = model.capture;
  const siblings = recording?.captures ?? [];
  const place = siblings.indexOf(model.id);
  const home = recording && recordingAddress(recording.id, String(stream));
  const sibling = (step: number) => (place < 0 ? undefined : siblings[place + step]);

  // Two frames of one program are much alike, so the view carries over, and flipping between them compares a draw.
  const flip = (step: number) => () => go(captureAddress(sibling(step)!, { ...viewer.state, zoom: null }));
  useActions([
    {
      group: 'Capture',
      label: "The recording's previous capture",
      keys: [','],
      disabled: !sibling(-1),
      run: flip(-1),
    },
    {
      group: 'Capture',
      label: "The recording's next capture",
      keys: ['.'],
      disabled: !sibling(1),
      run: flip(1),
    },
    { group: 'Capture', label: 'Go to its recording', keys: ['L'], disabled: !home, run: () => go(home!) },
  ]);

  return (
    <TopBar>
      <h1 className="clip">
        {home ? (
          <Link href={formatAddress(home)} title="Go to its recording (L)">
            {app}
          </Link>
        ) : (
          app
        )}
      </h1>
      <strong className="capture-frame-number">Frame {frame_number}</strong>
      <Marks item={summary} />
      {place >= 0 && siblings.length > 1 && (
        <div className="cluster muted">
          <IconButton
            icon="previous"
            label="Previous capture"
            shortcut=","
            disabled={!sibling(-1)}
            onClick={flip(-1)}
          />
          <span className="notice wide-only">
            Capture {place + 1} of {siblings.length}
          </span>
          <IconButton
            icon="next"
            label="Next capture"
            shortcut="."
            disabled={!sibling(1)}
            onClick={flip(1)}
          />
        </div>
      )}
      <span className="labels clip muted">
        <span className="wide-only">
          {[taken && formatDate(taken), build, device].filter(Boolean).join(' · ')}
        </span>
      </span>
      {settings && (
        <CaptureButton text="Capture again" stream={String(stream)} settings={settings} taking={taking} />
      )}
      <div className="cluster">
        <SaveButton model={model} />
        <span className="wide-only">
          <IconButton
            icon="open"
            label="Open a capture file"
            shortcut={`${MODIFIER}+O`}
            onClick={chooseFile}
          />
        </span>
        <CaptureActions capture={summary} home={home && formatAddress(home)} />
      </div>
    </TopBar>
  );
}
