// Fetches the time plot's buckets: for the whole stream, and finer ones for a zoom.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Interval } from '../../client/address';
import { getPlot } from '../../client/api';
import type { Plot } from '../../client/types';
import { roundSpan } from '../../timeline/axis';
import { bucketsIn } from '../../timeline/plot-reading';
import { lengthOf } from '../../timeline/viewport';
import type { Playback } from '../stream/playback';

const REFRESH_MS = 1000;
/** GPU readings and a reconnected agent's frames come late, so buckets this recent may still change. */
const UNSETTLED_MS = 5000;
const BUCKETS = 640;

export interface PlotData {
  whole: Plot | null;
  detail: Plot | null;
  loading: boolean;
  error: Error | null;
}

export function useWholePlot({ key, growing }: Playback): Pick<PlotData, 'whole' | 'error'> {
  const { data, error } = useQuery({
    // With `growing` in the key, the end of the recording asks once more.
    queryKey: ['plot', key, growing],
    queryFn: ({ signal }) => getPlot(key, null, BUCKETS, signal),
    placeholderData: keepPreviousData,
    // In a long recording, one second moves nothing on view.
    refetchInterval: ({ state }) =>
      growing &&
      Math.max(REFRESH_MS, state.data ? (state.data.to_at_ms - state.data.from_at_ms) / BUCKETS / 2 : 0),
  });
  return { whole: data ?? null, error };
}

/** Adds room to pan into. A frame is sent only if it ends in the range, so the longest on view must fit too. */
function withMargin(zoom: Interval, whole: Plot): Interval {
  const longest = Math.max(0, ...bucketsIn(whole, zoom).map((bucket) => whole.frame_ms.max[bucket] ?? 0));
  const margin = lengthOf(zoom) / 2;
  return { from: Math.max(0, zoom.from - margin), to: zoom.to + Math.max(margin, roundSpan(longest)) };
}

export function usePlotData(playback: Playback, zoom: Interval | null): PlotData {
  const { whole, error } = useWholePlot(playback);
  const range = zoom && whole && withMargin(zoom, whole);
  const unsettled = playback.growing && !!range && range.to > (whole?.to_at_ms ?? 0) - UNSETTLED_MS;
  const detail = useQuery({
    queryKey: ['plot', playback.key, range, unsettled],
    queryFn: ({ signal }) => getPlot(playback.key, range, 2 * BUCKETS, signal),
    enabled: range !== null,
    placeholderData: keepPreviousData,
    refetchInterval: unsettled && REFRESH_MS,
  });
  return {
    whole,
    detail: detail.data ?? null,
    loading: (!whole && !error) || (detail.isFetching && (detail.isPlaceholderData || !detail.data)),
    error: error ?? detail.error,
  };
}
