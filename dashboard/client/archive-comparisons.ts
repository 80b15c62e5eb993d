// The comparisons that some selected recordings or captures lead to. The older side is always the base.
import { formatAddress } from './address';
import type { CaptureSummary } from './capture-types';
import { compareAddress } from './compare-address';
import { diffAddress } from './diff-address';
import type { Recording } from './types';

export interface Offer {
  label: string;
  /** What it compares. */
  about: string;
  path: string;
}

/** What else narrows both sides of a comparison of builds. */
export interface Narrowing {
  scenario?: string;
  device?: string;
}

export const titleOf = ({ name, app, id }: Recording): string => name || app || id;

export const comparePath = (base: string, head: string, within: Narrowing & { app?: string } = {}): string =>
  formatAddress(compareAddress({ base, head, ...within }));

/** By their commits if all have one, since an old build may be recorded late. */
function oldestFirst(recordings: Recording[]): Recording[] {
  const byCommit = recordings.every(({ commit_time }) => commit_time);
  return [...recordings].sort(
    (a, b) =>
      (byCommit && Date.parse(a.commit_time!) - Date.parse(b.commit_time!)) ||
      Date.parse(a.started) - Date.parse(b.started),
  );
}

export function pairPath(one: Recording, other: Recording): string {
  const [base, head] = oldestFirst([one, other]);
  return comparePath(base!.id, head!.id);
}

/** The likeliest first: whole builds have more runs to judge by than two recordings have. */
export function recordingOffers(selected: Recording[], { scenario, device }: Narrowing = {}): Offer[] {
  const [first, second] = selected;
  if (!first) return [];
  const within = { app: first.app, scenario: scenario || undefined, device: device || undefined };
  const ofOneApp = selected.every(({ app, build }) => app === first.app && build);
  const builds = ofOneApp ? [...new Set(oldestFirst(selected).map(({ build }) => build))] : [];
  const offers: (Offer | false)[] = [
    builds.length === 2 && {
      label: 'Compare builds',
      about: `Every recording of build ${builds[1]} against build ${builds[0]}`,
      path: comparePath(`build:${builds[0]}`, `build:${builds[1]}`, within),
    },
    selected.length === 2 && {
      label: 'Compare these two',
      about: 'The newer recording against the older',
      path: pairPath(first, second!),
    },
    (!second || builds.length === 1) && {
      label: 'Compare with the baseline',
      about: `${second ? `Build ${first.build}` : 'This recording'} against the app's baseline`,
      path: comparePath('baseline', second ? `build:${first.build}` : first.id, second ? within : {}),
    },
  ];
  return offers.filter((offer) => !!offer);
}

export function diffPath(one: CaptureSummary, other: CaptureSummary): string {
  const [base, head] =
    Date.parse(one.taken ?? '') > Date.parse(other.taken ?? '') ? [other, one] : [one, other];
  return formatAddress(diffAddress(base.id, head.id));
}

export const captureOffers = (selected: CaptureSummary[]): Offer[] =>
  selected.length === 2 && selected.every(({ state }) => state === 'stored')
    ? [
        {
          label: 'Compare these two',
          about: 'The newer capture against the older, draw by draw',
          path: diffPath(selected[0]!, selected[1]!),
        },
      ]
    : [];
