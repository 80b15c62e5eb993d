// A comparison in words and figures, and which of its parts a link selects.
import type { CompareState } from './compare-address';
import type {
  Bounds,
  Case,
  Comparison,
  Count,
  FrameFigure,
  PassChange,
  PassShape,
  Side,
  TimeChange,
  Verdict,
} from './compare-types';
import { formatMetric, formatMs, formatPercent, formatSize, UNKNOWN } from './format';

export const SIDES = ['base', 'head'] as const;
export type SideName = (typeof SIDES)[number];
export const SIDE_TITLES = { base: 'Base', head: 'Head' } as const;

/** A time that both sides have: a pass's, or the frame's. */
export type Subject = PassChange | FrameFigure;
export const isPass = (subject: Subject): subject is PassChange => 'key' in subject;

/** A verdict as it is shown. A regression that does not count is told apart from one that does. */
export type Tone = Verdict | 'accepted' | 'ungated';

export const TONES: Record<Tone, { sign: string; word: string }> = {
  regression: { sign: '▲', word: 'Regression' },
  improvement: { sign: '▼', word: 'Improvement' },
  'no-change': { sign: '=', word: 'No change' },
  inconclusive: { sign: '?', word: 'Inconclusive' },
  accepted: { sign: '✓', word: 'Accepted' },
  ungated: { sign: '○', word: 'Not gated' },
};

/** A verdict of no change rules out only a slowdown, so it gets other words if the time may have fallen. */
export function qualifiedVerdict(time: TimeChange): string | undefined {
  const mayBeFaster =
    time.interval !== null && time.threshold !== null && time.interval[0] <= -time.threshold;
  return toneOf(time) === 'no-change' && mayBeFaster ? 'Not slower' : undefined;
}

export function toneOf({ verdict, gated, accepted }: TimeChange): Tone {
  return accepted ? 'accepted' : gated ? verdict : 'ungated';
}

const signOf = (value: number) => (value > 0 ? '+' : value < 0 ? '−' : '');

/** Such as "+12%", with a decimal under 10%. */
export function formatChange(change: number | null): string {
  if (change === null) return UNKNOWN;
  const percent = Number((change * 100).toFixed(Math.abs(change) < 0.0995 ? 1 : 0));
  const decimals = percent !== 0 && Math.abs(percent) < 10 ? 1 : 0;
  return `${signOf(percent)}${Math.abs(percent).toLocaleString('en-US', { minimumFractionDigits: decimals })}%`;
}

export function formatChangeMs(ms: number | null): string {
  if (ms === null) return UNKNOWN;
  return (Math.abs(ms) < 0.0005 ? '' : signOf(ms)) + formatMs(Math.abs(ms));
}

/** Such as "2.15 → 4.90 ms". */
export function formatTimes({ base_ms, head_ms }: TimeChange): string {
  return `${formatMs(base_ms)} → ${formatMs(head_ms)}`.replace(/ ms(?= .* ms$)/, '');
}

export function formatBounds(bounds: Bounds | null, format = formatChange): string {
  return bounds ? `${format(bounds[0])} to ${format(bounds[1])}` : UNKNOWN;
}

/** A fraction as the percentage that was typed for it: 0.07 is 7, and not 7.000000000000001. */
export const toPercent = (fraction: number): number => Number((fraction * 100).toPrecision(10));

/** Reads "5", "2.5 %" or "2,5" as a fraction. Null if it is no percentage. */
export function parsePercent(text: string): number | null {
  const digits = /^\s*(\d+(?:[.,]\d{0,2})?|[.,]\d{1,2})\s*%?\s*$/.exec(text)?.[1];
  return digits ? Number((Number(digits.replace(',', '.')) / 100).toPrecision(10)) : null;
}

/** A pass's change in a few characters. One that came or went has no percentage of its own. */
export function briefChange(subject: Subject): string {
  const count = isPass(subject) && subject.status === 'matched' && subject.counts.find(failsGate);
  // A count can fail a pass whose time is the same, or unknown.
  if (count && (subject.change ?? 0) <= (subject.threshold ?? 0))
    return `${countName(count)} ${formatCountChange(count)}`;
  if (!isPass(subject) || subject.status === 'matched') return formatChange(subject.change);
  return subject.change_ms === null
    ? subject.status
    : `${subject.status}, ${formatChangeMs(subject.change_ms)}`;
}

export function formatCountOf(count: Count, side: SideName): string {
  const value = count[side];
  return (count.estimate && value !== null ? '~' : '') + formatMetric(value, count.unit, true);
}

export function formatCountChange({ base, head }: Count): string {
  return base === null || head === null ? UNKNOWN : base === 0 ? 'from 0' : formatChange(head / base - 1);
}

/** Unknown on one side is not a difference. */
export const differs = ({ base, head }: Count): boolean => base !== null && head !== null && base !== head;

export const failsGate = ({ verdict, accepted }: Count): boolean => verdict === 'regression' && !accepted;

export const shapeOf = (pass: PassChange, side: SideName): PassShape | null => pass[`${side}_shape`];

const PROGRAM_CHANGES = { edited: 'shader edited', added: 'program added', removed: 'program removed' };

/** What is exactly different in a matched pass, as clauses. */
export function differences(pass: PassChange): string[] {
  const { base_shape: base, head_shape: head } = pass;
  if (!base || !head) return [];
  const [before, after] = [formatSize(base), formatSize(head)];
  const resized = before !== after && before !== UNKNOWN && after !== UNKNOWN;
  return [
    ...(base.members === head.members ? [] : [`passes ${base.members} → ${head.members}`]),
    ...(resized ? [`target ${before} → ${after}`] : []),
    ...pass.counts
      .filter(
        (count) => differs(count) && !(resized && count.id === 'target_pixels') && count.id !== 'passes',
      )
      .map(
        (count) => `${countName(count)} ${formatCountOf(count, 'base')} → ${formatCountOf(count, 'head')}`,
      ),
    ...pass.programs.map(({ name, status }) => `${PROGRAM_CHANGES[status]}: ${name}`),
  ];
}

/** For the middle of a sentence. "GPU memory" keeps its capitals. */
export const countName = ({ name }: Count): string => name.replace(/^[A-Z](?=[a-z])/, (c) => c.toLowerCase());

/** What a reader must know to take a pass's row rightly: a sentence, and perhaps a short tag for it. */
export function remarks(pass: PassChange): { tag: string | null; text: string }[] {
  const shape = pass.head_shape ?? pass.base_shape;
  const members = Math.max(pass.base_shape?.members ?? 1, pass.head_shape?.members ?? 1);
  return [
    pass.status !== 'matched' && {
      tag: pass.status,
      text: `Only the ${pass.status === 'added' ? 'head' : 'base'} has this pass. Its change is a share of the base's frame.`,
    },
    pass.base_name !== null && { tag: null, text: `The base calls it “${pass.base_name}”.` },
    members > 1 && {
      tag: `×${shape?.members ?? members}`,
      text: 'A group of passes that cannot be told apart. Their times and counts are summed.',
    },
    shape !== null &&
      shape.share < 0.95 && {
        tag: `${formatPercent(shape.share)} of frames`,
        text: `It is in ${formatPercent(shape.share)} of the frames.`,
      },
    pass.statistic === 'median' && {
      tag: 'median',
      text: 'These are the runs’ medians: their means were too noisy to tell.',
    },
    pass.clock === 'cpu' && { tag: 'CPU', text: 'These are CPU times: neither side has the GPU’s.' },
  ].filter((remark) => remark !== false);
}

/** Names a case whatever its place in the list, which changes with the verdicts. */
export const caseKey = ({
  app,
  scenario,
  device,
  stream,
}: Pick<Case, 'app' | 'scenario' | 'device' | 'stream'>): string => [app, scenario, device, stream].join('/');

/** Its scenario and device, and its app and stream if the cases differ in those. */
export function caseName(one: Case, cases: Case[]): string {
  const telling = (label: 'app' | 'stream') =>
    cases.some((other) => other[label] !== one[label]) && one[label];
  return [telling('app'), one.scenario, one.device, telling('stream')].filter(Boolean).join(' · ') || one.app;
}

/** What a side came to: its build, or else what was asked. */
export const sideName = (side: Side): string => side.build ?? side.asked;

export interface Selection {
  case: Case;
  /** The case's passes, the largest slowdown first. */
  passes: PassChange[];
  /** Those of them, and then the frame's figures, that fail the gate. */
  guilty: Subject[];
  subject: Subject | null;
}

/** What the link names, or else the worst. Null if the sides have no case in common. */
export function select(
  comparison: Comparison,
  wanted: Pick<CompareState, 'case' | 'pass' | 'figure'>,
): Selection | null {
  const named = (pass: PassChange) =>
    [pass.key, pass.name, pass.base_name ?? pass.name].includes(wanted.pass!);
  const linked = comparison.cases.findIndex((one, at) => [caseKey(one), String(at)].includes(wanted.case!));
  const lead =
    comparison.passes.find(named) ?? comparison.passes.find((pass) => toneOf(pass) === 'regression');
  const index = linked >= 0 ? linked : (lead?.case ?? 0);
  const chosen = comparison.cases[index];
  if (!chosen) return null;
  // A case that lacks a side has passes, but no ranking of them, and none has come or gone.
  const lacksSide = chosen.base.length === 0 || chosen.head.length === 0;
  const ranked = comparison.passes.filter((pass) => pass.case === index);
  const listed = ranked.length > 0 ? ranked : chosen.passes;
  const passes = lacksSide ? listed.map((pass): PassChange => ({ ...pass, status: 'matched' })) : listed;
  const withTone = (tone: Tone) => [...passes, ...chosen.frame].filter((one) => toneOf(one) === tone);
  const guilty = withTone('regression');
  const subject =
    passes.find(({ key }) => key === wanted.pass) ??
    passes.find(named) ??
    chosen.frame.find(({ id }) => id === wanted.figure) ??
    guilty[0] ??
    withTone('accepted')[0] ??
    withTone('inconclusive')[0] ??
    withTone('improvement')[0] ??
    passes[0] ??
    chosen.frame[0] ??
    null;
  return { case: chosen, passes, guilty, subject };
}

/** A comparison numbers the passes that share a name, as in "Blur (2)". A capture does not. */
export function passInCaptures({ name }: PassChange, passes: PassChange[]): { pass: string; nth?: number } {
  const [, shared, number] = /^(.*) \((\d+)\)$/s.exec(name) ?? [];
  if (shared !== undefined && passes.some((other) => other.name === shared))
    return { pass: shared, nth: Number(number) };
  return passes.some((other) => other.name === `${name} (2)`) ? { pass: name, nth: 1 } : { pass: name };
}

/** The newest two captures of one frame number, since those show the same moment; else the newest two. */
export function pairCaptures<Capture extends { frame: number | null }>(
  base: Capture[],
  head: Capture[],
): [Capture, Capture] | null {
  const twin = (one: Capture) => base.findLast(({ frame }) => frame === one.frame);
  const newest = head.findLast(twin) ?? head.at(-1);
  const other = newest && (twin(newest) ?? base.at(-1));
  return newest && other ? [other, newest] : null;
}
