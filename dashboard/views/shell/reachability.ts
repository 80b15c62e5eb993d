// Whether the server answers, for the views that must not look live when it does not.
import { useSyncExternalStore } from 'react';
import { isReachable, reachabilityChanged } from '../../client/connection';

export const useReachable = (): boolean => useSyncExternalStore(reachabilityChanged.subscribe, isReachable);
