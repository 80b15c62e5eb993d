// A trend's series in words, and the comparison that each of its builds opens.
import { compareAddress, type CompareAddress } from './compare-address';
import { caseKey } from './compare-describe';
import type { TrendSeries, TrendSubjects, TrendUnit } from './compare-types';

export interface TrendSubject {
  app: string;
  pass: string | null;
  unit: TrendUnit;
}

export const seriesKey = ({ branch, scenario, device, stream }: TrendSeries): string =>
  [branch, scenario, device, stream].join('/');

/** Its stream is named only if the series differ in that. */
export function seriesName({ branch, scenario, device, stream }: TrendSeries, all: TrendSeries[]): string {
  const telling = all.some((other) => other.stream !== stream) && stream;
  return [branch ?? 'No branch', scenario, device, telling].filter(Boolean).join(' · ');
}

export type PassChoice = TrendSubjects['passes'][number];

/**
 * The passes to choose from, each once. An unlabelled pass's key holds only within its scenario, so where
 * scenarios disagree on a key's name, each has its own choice, which has the `scenario` to narrow to.
 */
export function passChoices(passes: PassChoice[], scenario: string | null): PassChoice[] {
  const byKey = new Map<string, PassChoice[]>();
  for (const pass of passes) {
    if (scenario === null || pass.scenario === scenario)
      byKey.set(pass.key, [...(byKey.get(pass.key) ?? []), pass]);
  }
  return [...byKey.values()].flatMap((same) =>
    same.every(({ name }) => name === same[0]!.name)
      ? { ...same[0]!, scenario: null }
      : same.map((one) => ({ ...one, name: one.scenario ? `${one.name} (${one.scenario})` : one.name })),
  );
}

/** The build that a step rose from, or else the last earlier one with a value. */
export function buildBefore({ points }: TrendSeries, index: number): string | null {
  const earlier = points.slice(0, index);
  const previous = earlier.findLast(({ value }) => value !== null) ?? earlier.at(-1);
  return points[index]?.step?.base_build ?? previous?.build ?? null;
}

/** The oldest build has no base, which is then left to choose. */
export function comparisonAt(series: TrendSeries, index: number, subject: TrendSubject): CompareAddress {
  const base = buildBefore(series, index);
  return compareAddress({
    base: base === null ? null : `build:${base}`,
    head: `build:${series.points[index]!.build}`,
    app: subject.app,
    scenario: series.scenario,
    device: series.device,
    case: caseKey({ ...series, app: subject.app }),
    // With no pass, the comparison selects the guilty one, which is what a step in the frame's time asks.
    pass: subject.pass,
    tab: subject.pass === null && subject.unit !== 'ms' ? 'counts' : 'passes',
  });
}

/** The nearest step or break after `index`, or before it if `direction` is -1. -1 if there is none. */
export function nextMarked({ points }: TrendSeries, index: number, direction: 1 | -1): number {
  const marked = points.flatMap((point, at) => (point.step || point.break ? at : []));
  return (direction > 0 ? marked.find((at) => at > index) : marked.findLast((at) => at < index)) ?? -1;
}
