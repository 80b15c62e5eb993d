// A running program's target in the inspector, refreshed for as long as it is on view.
import { useQuery } from '@tanstack/react-query';
import { useEffect, useState, useSyncExternalStore, type ReactNode } from 'react';
import { parseAddress } from '../../client/address';
import { getRecording, type StreamKey } from '../../client/api';
import { currentPath } from '../../client/base';
import { getLivePicture } from '../../client/capture-api';
import type { Aspect } from '../../client/capture-types';
import { describeLane, sentence } from '../../client/format';
import type { InspectorState } from '../../client/picture-address';
import type { Profile } from '../../client/picture-display';
import { PictureFeed, type FeedTrouble } from '../../client/picture-feed';
import { formatOf } from '../../client/picture-profiles';
import { drawnDepth, type Box } from '../../client/picture-statistics';
import { Texels } from '../../client/picture-texels';
import type { Lane, Recording } from '../../client/types';
import { Choice } from '../controls/Choice';
import { IconButton } from '../controls/Icon';
import { Message } from '../controls/Message';
import { update } from '../shell/navigation';
import { Inspector, Note, type Shown } from './Inspector';

interface LiveInspectorProps {
  streamKey: StreamKey;
  app: string;
  lane: Lane;
  state: InspectorState;
  onClose(): void;
}

const SUBJECTS: Record<Aspect, { id: string | null; text: string }> = {
  Color: { id: null, text: 'Colour' },
  Depth: { id: 'depth', text: 'Depth' },
  Stencil: { id: 'stencil', text: 'Stencil' },
};

function aspectsOf({ kind, format }: Lane): Aspect[] {
  if (kind === 'screen') return ['Color', 'Depth', 'Stencil'];
  const [depth, stencil] = [/depth|^d\d/i.test(format ?? ''), /stencil|(^|[\d_])s8/i.test(format ?? '')];
  if (depth) return stencil ? ['Depth', 'Stencil'] : ['Depth'];
  return [stencil ? 'Stencil' : 'Color'];
}

/** Only ever grows, so that the view does not jump about with what moves in it. */
function widen(box: Box | null, other: Box | null): Box | null {
  if (!box || !other) return box ?? other;
  const [left, top] = [Math.min(box.left, other.left), Math.min(box.top, other.top)];
  return { left, top, right: Math.max(box.right, other.right), bottom: Math.max(box.bottom, other.bottom) };
}

function onVisibility(notify: () => void): () => void {
  document.addEventListener('visibilitychange', notify);
  return () => document.removeEventListener('visibilitychange', notify);
}

function wordsFor(
  trouble: FeedTrouble,
  state: Recording['state'] | undefined,
): [badge: string, title: string, text: string] {
  if (state === 'ended')
    return [
      'Ended',
      'The program has ended',
      'Only a running program can show its targets. A capture keeps them.',
    ];
  if (trouble.kind === 'unreachable')
    return ['Offline', 'The server does not answer', 'The picture comes back when it does.'];
  if (state === 'disconnected')
    return ['Disconnected', 'The program is disconnected', 'The picture comes back when it does.'];
  if (trouble.kind === 'idle')
    return ['Waiting', 'The program is drawing no frames', 'The picture comes with its next.'];
  return ['No picture', 'This target cannot be read', sentence(trouble.text)];
}

function change(part: Partial<InspectorState>, burst?: string): void {
  const address = parseAddress(currentPath(), location.search);
  if (address?.page === 'recording') update({ inspector: { ...address.state.inspector, ...part } }, burst);
}

export function LiveInspector({ streamKey, app, lane, state, onClose }: LiveInspectorProps): ReactNode {
  const { recording, stream } = streamKey;
  const { id, name, format, samples, kind } = lane;
  const aspects = aspectsOf(lane);
  const aspect = aspects.find((one) => SUBJECTS[one].id === state.subject) ?? aspects[0]!;
  const level = Math.max(0, Math.min(state.level, lane.levels - 1));
  const layer = Math.max(0, Math.min(state.layer, lane.layers - 1));
  const plane = [recording, stream, id, aspect, level, layer].join();

  const [feed] = useState(() => new PictureFeed());
  const [latest, setLatest] = useState<{ plane: string; shown: Shown } | null>(null);
  const [failure, setFailure] = useState<(FeedTrouble & { plane: string }) | null>(null);
  const trouble = failure?.plane === plane ? failure : null;
  const [paused, setPaused] = useState(false);
  const visible = useSyncExternalStore(onVisibility, () => !document.hidden);
  const { data: programState } = useQuery({
    queryKey: ['program-state', recording],
    queryFn: async ({ signal }) => (await getRecording(recording, signal)).state,
    enabled: !!trouble,
    refetchInterval: ({ state }) => state.data !== 'ended' && 1000,
  });
  const current = latest?.plane === plane;
  // Another mip or aspect is fetched once even while paused.
  const asking = visible && !(trouble && programState === 'ended') && !(paused && (current || trouble));

  useEffect(() => {
    if (!asking) return;
    const screen = kind === 'screen';
    const profile: Profile = {
      app,
      name,
      aspect,
      format: format ?? '',
      samples,
      screen,
      uses: [],
      clear: null,
      reversed: null,
    };
    const fetchOne = async (signal: AbortSignal) => {
      const { layout, bytes } = await getLivePicture(
        { recording, stream },
        id,
        { level, layer, aspect },
        signal,
      );
      return new Texels(layout, bytes);
    };
    const show = (texels: Texels) => {
      const box = aspect === 'Depth' ? drawnDepth(texels, null).box : null;
      profile.format = formatOf(format ?? '', screen, aspect, texels.component);
      setFailure(null);
      setLatest((last) => {
        const drawn = widen(box, last?.plane === plane ? last.shown.drawn : null);
        return { plane, shown: { texels, before: null, mode: 'picture', full: texels, profile, drawn } };
      });
    };
    const running = new AbortController();
    void feed.run(fetchOne, show, (met) => setFailure({ ...met, plane }), running.signal);
    return () => running.abort();
  }, [feed, asking, plane, recording, stream, id, aspect, level, layer, app, name, format, samples, kind]);

  const [badge, title, text] = trouble ? wordsFor(trouble, programState) : [paused ? 'Paused' : 'Live'];
  const pause = paused ? 'Resume the picture' : 'Pause the picture';
  return (
    <Inspector
      besideScope
      shown={latest && (current || !trouble) ? latest.shown : null}
      pending={!current && !trouble}
      state={state}
      planes={{ level, levels: lane.levels, layer, layers: lane.layers, layerName: 'Layer' }}
      onChange={change}
      actions={[
        { label: pause, keys: ['Space'], run: () => setPaused(!paused) },
        { label: 'Close the inspector', keys: ['Esc'], run: onClose },
      ]}
      head={
        <>
          <h2 className="clip" title={describeLane(lane)}>
            {name}
          </h2>
          <span className={`badge ${trouble ? 'disconnected' : paused ? '' : 'live'}`}>{badge}</span>
          <span className="spacer" />
          <IconButton
            icon={paused ? 'play' : 'pause'}
            label={pause}
            shortcut="Space"
            onClick={() => setPaused(!paused)}
          />
        </>
      }
      corner={<IconButton icon="close" label="Close the inspector" shortcut="Esc" onClick={onClose} />}
      tools={
        aspects.length > 1 && (
          <Choice
            label="Aspect"
            value={aspect}
            options={aspects.map((value) => ({ value, text: SUBJECTS[value].text }))}
            onChange={(to) => change({ subject: SUBJECTS[to].id })}
          />
        )
      }
      notes={
        title &&
        current && (
          <Note trouble>
            {title}. This is its last picture. {trouble?.kind === 'refused' && badge === 'No picture' && text}
          </Note>
        )
      }
      empty={
        <Message title={title ?? 'Waiting for the program’s next frame'}>
          <p>{text}</p>
        </Message>
      }
    />
  );
}
