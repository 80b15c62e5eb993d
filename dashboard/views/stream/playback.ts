// Which frame and metrics of a stream are on view: live ones from its feed, or stored ones by number.
import { keepPreviousData, useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useMemo, useState } from 'react';
import { smoothingInEffect, type StreamState } from '../../client/address';
import { getFrame, getMetrics, type StreamKey } from '../../client/api';
import { LiveFeed, type LiveFrame } from '../../client/live-feed';
import type { Frame, Metrics, Recording, Stream } from '../../client/types';
import type { ShownFrame } from '../../timeline/scope';
import { update } from '../shell/navigation';

/** Text changes no faster than it can be read. Shapes follow every frame. */
const TEXT_REFRESH_MS = 250;
/** How often to ask again for a frame of a live recording that is not there yet. */
const AWAIT_FRAME_MS = 1000;

export interface Playback {
  key: StreamKey;
  feed: LiveFeed;
  /** Whether frames are coming now, whether any more may, and whether the view follows them. */
  growing: boolean;
  open: boolean;
  following: boolean;
  /** Retention has taken its frames, so none can be opened. */
  expired: boolean;
  /** The frame that was asked for, when not following. */
  stored: ShownFrame | null;
  /** For text: while following, this lags the canvas by up to a quarter second. */
  frame: Frame | null;
  /** The smoothing that `frame` has, in seconds. */
  smooth: number;
  loading: boolean;
  error: Error | null;
  setPointing(pointing: boolean): void;
  /** Whether the view is paused only because the pointer is on it. */
  pointing: boolean;
  /** The frame on the canvas at this instant. */
  current(): Frame | null;
  /** Stops following, with the frame that is on the canvas. */
  hold(): void;
}

function useThrottledFrame(feed: LiveFeed): LiveFrame | null {
  const [live, setLive] = useState(feed.latest);
  useEffect(() => {
    let timer = 0;
    let published = feed.latest;
    const publish = () => {
      timer = feed.latest === published ? 0 : window.setTimeout(publish, TEXT_REFRESH_MS);
      setLive((published = feed.latest));
    };
    const unsubscribe = feed.frames.subscribe(() => timer || publish());
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [feed]);
  return live;
}

export function usePlayback(recording: Recording, stream: Stream, state: StreamState): Playback {
  const queries = useQueryClient();
  const key = useMemo(() => ({ recording: recording.id, stream: stream.id }), [recording.id, stream.id]);
  const feed = useMemo(() => new LiveFeed(key), [key]);
  const [pointing, setPointing] = useState(false);
  const live = useThrottledFrame(feed);
  const growing = recording.state === 'live';
  const open = recording.state !== 'ended';
  const following = open && state.frame === null;
  const expired = recording.expired.includes('frames');
  const smooth = smoothingInEffect(state);

  useEffect(
    () => feed.recordings.subscribe((changed) => queries.setQueryData(['recording', changed.id], changed)),
    [feed, queries],
  );
  useEffect(() => {
    if (!open) return;
    feed.open(state.smooth);
    return () => feed.close();
  }, [feed, open, state.smooth]);
  useEffect(() => feed.setPaused(pointing || !following), [feed, pointing, following]);

  const query = useQuery({
    queryKey: ['frame', key, state.frame, smooth],
    queryFn: async ({ signal }): Promise<ShownFrame> => ({
      frame: await getFrame(key, state.frame, smooth, signal),
      smooth,
    }),
    enabled: !following && !expired,
    placeholderData: keepPreviousData,
    structuralSharing: false,
    staleTime: Infinity,
    refetchInterval: ({ state: { error } }) =>
      growing && !!error && state.frame !== null && state.frame >= (stream.last_frame ?? 0) && AWAIT_FRAME_MS,
  });
  const error = following ? null : query.error;
  // Until a stored frame comes, the last one on view stays: the live one, if the view was following.
  const [wasFollowing, setWasFollowing] = useState(following);
  const settled = query.isSuccess && !query.isPlaceholderData;
  if (wasFollowing !== following && (following || settled)) setWasFollowing(following);
  const stored = following || error || (wasFollowing && !settled) ? null : (query.data ?? null);

  return {
    key,
    feed,
    growing,
    open,
    following,
    expired,
    stored,
    frame: error ? null : ((stored ?? live)?.frame ?? null),
    smooth: (stored ?? live)?.smooth ?? smooth,
    loading: !following && query.isFetching && !settled,
    error,
    pointing: pointing && following,
    setPointing,
    current: () => (error ? null : ((stored ?? feed.latest)?.frame ?? null)),
    hold() {
      if (!feed.latest) return;
      const { frame, smooth: applied } = feed.latest;
      queries.setQueryData<ShownFrame>(['frame', key, frame.number, applied], { frame, smooth: applied });
      update({ frame: frame.number, exact: false });
    },
  };
}

/** Four times a second while following. Otherwise the open frame's own. */
export function useMetrics({ key, feed, following }: Playback, frame: number | null): Metrics | null {
  const [live, setLive] = useState<Metrics | null>(null);
  useEffect(() => (following ? feed.metrics.subscribe(setLive) : undefined), [feed, following]);
  const { data, error } = useQuery({
    queryKey: ['metrics', key, frame],
    queryFn: ({ signal }) => getMetrics(key, frame, signal),
    enabled: !following,
    placeholderData: keepPreviousData,
  });
  return following ? (live ?? data ?? null) : error ? null : (data ?? live);
}
