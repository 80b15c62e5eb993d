// What every part of the comparison's page shares: the captures, what is on view, and the way to change that.
import { useEffect, useRef, useState } from 'react';
import type { DiffAddress, DiffState } from '../../client/diff-address';
import type { DiffModel, DiffRow } from '../../client/diff-model';
import { go } from '../shell/navigation';

/** A run of changes reaches the URL once it has rested this long: browsers refuse a flood of them. */
const SETTLE_MS = 200;

/** Name a `burst` for a change that repeats, so that Back undoes the whole run. */
export type Update = (change: Partial<DiffState>, burst?: string) => void;

export interface DiffViewProps {
  model: DiffModel;
  state: DiffState;
  /** The chosen row or, with none chosen, the one that stands for the frame. */
  row: DiffRow;
  update: Update;
}

export function useDiffState(address: DiffAddress): [DiffState, Update] {
  // It is ahead only of the address that it was made from, so Back drops it.
  const [ahead, setAhead] = useState<{ of: DiffAddress; state: DiffState } | null>(null);
  const last = useRef({ burst: '', url: '' });
  const pending = ahead?.of === address ? ahead.state : null;
  const state = pending ?? address.state;

  useEffect(() => {
    if (!pending) return;
    const settle = () => {
      go({ ...address, state: pending }, true);
      last.current.url = location.href;
    };
    const timer = setTimeout(settle, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [address, pending]);

  const update: Update = (change, burst = '') => {
    const next = { ...state, ...change };
    if (burst && burst === last.current.burst && location.href === last.current.url)
      return setAhead({ of: address, state: next });
    if (pending) go({ ...address, state }, true);
    go({ ...address, state: next });
    setAhead(null);
    last.current = { burst, url: location.href };
  };
  return [state, update];
}
