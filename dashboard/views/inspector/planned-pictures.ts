// Loads the pictures of a plan. The last ones stay on view until the next have all come, so stepping never flashes.
import { useEffect, useRef, useState } from 'react';
import type { CaptureModel } from '../../client/capture-model';
import type { PictureMode } from '../../client/picture-address';
import type { Profile } from '../../client/picture-display';
import { drawnDepth } from '../../client/picture-statistics';
import { loadPicture } from '../../client/picture-store';
import type { Plan } from '../../client/picture-subjects';
import { loadReplayed, type Verdict, type WantedReplay } from '../replay/replayed-pictures';
import { useReachable } from '../shell/reachability';
import type { Shown } from './Inspector';

/** A new object only when something in it changes. */
export interface Wanted {
  plan: Plan;
  draw: number;
  mode: PictureMode;
  profile: Profile;
  /** With this the pictures are replayed, and the plan is for when they cannot be. */
  replay?: WantedReplay;
}

export interface Loaded {
  wanted: Wanted;
  shown: Shown | null;
  failure: string | null;
  /** Of a replayed picture; or else why one that was wanted is not. */
  verdict?: Verdict;
  refusal?: string;
}

async function loadCaptured(model: CaptureModel, wanted: Wanted, signal: AbortSignal): Promise<Shown | null> {
  const { plan, mode, profile } = wanted;
  const [texels, before, framing] = await Promise.all(
    [plan.picture, plan.before, plan.framing].map((picture) =>
      picture ? loadPicture(model, picture, signal) : null,
    ),
  );
  if (!texels) return null;
  const drawn = plan.aspect === 'Depth' ? drawnDepth(framing ?? texels, profile.clear).box : null;
  return { texels, before: before ?? null, mode, full: plan.full, profile, drawn };
}

async function load(model: CaptureModel, wanted: Wanted, signal: AbortSignal): Promise<Partial<Loaded>> {
  let refusal: string | undefined;
  try {
    if (wanted.replay) return await loadReplayed(wanted, wanted.replay, signal);
  } catch (error) {
    signal.throwIfAborted();
    refusal = (error as Error).message;
  }
  return { shown: await loadCaptured(model, wanted, signal), refusal };
}

/**
 * While a key is held, requests come faster than answers. The oldest is left to finish, so that the picture keeps
 * moving, and those between it and the newest are cancelled.
 */
export function usePlannedPictures(model: CaptureModel, wanted: Wanted | null): Loaded | null {
  const [loaded, setLoaded] = useState<Loaded | null>(null);
  const running = useRef<AbortController[]>([]);
  const reachable = useReachable();

  useEffect(() => {
    if (!wanted) return;
    const [requests, request] = [running.current, new AbortController()];
    for (const passed of requests.splice(1, Infinity, request)) passed.abort();
    const finish = (found: Partial<Loaded>) => {
      if (request.signal.aborted) return;
      for (const older of requests.splice(0, requests.indexOf(request) + 1)) older.abort();
      setLoaded({ wanted, shown: null, failure: null, ...found });
    };
    load(model, wanted, request.signal).then(finish, (error: Error) => finish({ failure: error.message }));
  }, [model, wanted, reachable]);

  useEffect(() => {
    const requests = running.current;
    return () => requests.splice(0).forEach((request) => request.abort());
  }, []);

  return wanted && loaded;
}
