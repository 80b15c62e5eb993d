// Measures a draw's cost map for as long as a view shows it. A finished map is kept while its session lasts.
import { useEffect, useState } from 'react';
import type { Across } from '../../client/cost-grid';
import type { CostMap } from '../../client/cost-types';
import type { CostProgress } from '../../replay/cost-map';
import { editsKey } from '../../replay/edits';
import type { Session } from '../../replay/session';
import { useReplay } from './queries';

/** A draw that is only stepped past is not timed. */
const REST_MS = 300;
/** Painting takes the same GPU, so it is rare. */
const PAINT_MS = 250;
const MOST_KEPT = 64;

const kept = new WeakMap<Session, Map<string, CostMap>>();

export interface Measuring extends CostProgress {
  finished: boolean;
  failure?: string;
  again(): void;
}

export function useMeasuring(step: number, across: Across, enabled: boolean): Measuring {
  const { ready, edits } = useReplay();
  const [round, setRound] = useState(0);
  const [latest, setLatest] = useState<CostProgress & { of: string; failure?: string }>();
  const key = [step, across, editsKey(edits)].join();
  const of = [ready?.key, round, key].join();
  const finished = ready && kept.get(ready.session)?.get(key);

  useEffect(() => {
    if (!enabled || !ready || finished) return;
    const { engine, session } = ready;
    const leaving = new AbortController();
    const { signal } = leaving;
    const measure = async () => {
      let due = 0;
      const onProgress = (progress: CostProgress) => {
        if (performance.now() < due) return;
        due = performance.now() + PAINT_MS;
        setLatest({ ...progress, of });
      };
      const map = await engine.costMap(session, step, across, { edits, signal, onProgress });
      const maps = [...(kept.get(session) ?? [])].slice(1 - MOST_KEPT);
      kept.set(session, new Map(maps).set(key, map));
      setLatest({ map, done: 1, of });
    };
    const fail = ({ message }: Error) =>
      signal.aborted || setLatest({ map: null, done: 0, of, failure: message });
    const resting = setTimeout(() => void measure().catch(fail), REST_MS);
    return () => {
      clearTimeout(resting);
      leaving.abort();
      setLatest(undefined);
    };
  }, [enabled, ready, finished, step, across, edits, key, of]);

  const again = () => {
    if (ready) kept.get(ready.session)?.delete(key);
    setRound(round + 1);
  };
  if (finished) return { map: finished, done: 1, finished: true, again };
  return { map: null, done: 0, ...(latest?.of === of && latest), finished: false, again };
}
