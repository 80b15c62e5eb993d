// How the comparison's controls change its address, and the lists that they choose from.
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { parseAddress } from '../../client/address';
import { getLabels } from '../../client/archive-api';
import type { LabelValues } from '../../client/archive-types';
import { currentPath } from '../../client/base';
import { compareAddress, type CompareState } from '../../client/compare-address';
import { isPass, type Subject } from '../../client/compare-describe';
import { goInBurst } from '../shell/navigation';

/** Name a `burst` for a change that repeats, so that Back undoes the whole run. */
export function updateComparison(change: Partial<CompareState>, burst = ''): void {
  const address = parseAddress(currentPath(), location.search);
  if (address?.page === 'compare') goInBurst(compareAddress({ ...address.state, ...change }), burst);
}

/** Another question or case has other times, which the zooms would not fit. */
export const ask = (change: Partial<CompareState>): void =>
  updateComparison({ ...change, zoom: null, plot: null });

export function selectSubject(subject: Subject, burst = ''): void {
  const [pass, figure] = isPass(subject) ? [subject.key, null] : [null, subject.id];
  updateComparison({ pass, figure, plot: null }, burst);
}

export function useLabels(app: string | null): UseQueryResult<LabelValues> {
  return useQuery({ queryKey: ['compare-labels', app], queryFn: ({ signal }) => getLabels(app, signal) });
}
