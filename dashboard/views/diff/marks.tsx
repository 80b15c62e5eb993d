// How a row's status is marked and put in words. Each status has a sign of its own, besides its colour.
import type { ReactNode } from 'react';
import type { DiffRow } from '../../client/diff-model';
import type { DiffCounts, DiffDraw, DiffPass } from '../../client/diff-types';
import { formatCount } from '../../client/format';

const MARKS = {
  added: ['+', 'Added'],
  removed: ['−', 'Removed'],
  moved: ['↕', 'Moved'],
  changed: ['●', 'Changed'],
  inherited: ['○', 'Inherits a difference'],
  unknown: ['?', 'No known difference'],
  same: ['', 'Same'],
} as const;
type MarkName = keyof typeof MARKS;

export function markOf({ pass, draw }: DiffRow): MarkName {
  const { status, moved } = draw ?? pass;
  if (status === 'added' || status === 'removed') return status;
  if (moved) return 'moved';
  if (status === 'same')
    return (draw ? draw.unknown.length > 0 : pass.picture === 'unknown') ? 'unknown' : 'same';
  const own = (one: DiffDraw) => one.own || one.origin === 'here';
  const reshaped = pass.outputs.some((output) => output.base_format !== output.head_format);
  return (draw ? own(draw) : reshaped || pass.draws.length === 0 || pass.draws.some(own))
    ? 'changed'
    : 'inherited';
}

export function Mark({ name }: { name: MarkName }): ReactNode {
  const [sign, words] = MARKS[name];
  return (
    <span className="diff-mark" data-mark={name} role="img" aria-label={words} title={words}>
      {sign}
    </span>
  );
}

/** Such as "2 added, 1 changed". */
export function countsInWords(counts: DiffCounts): string {
  const kinds = (['added', 'removed', 'moved', 'changed'] as const).filter((kind) => counts[kind] > 0);
  return kinds.map((kind) => `${formatCount(counts[kind])} ${kind}`).join(', ') || 'none changed';
}

/** Only the draws' own changes, since one change can make every later picture differ. */
export function ownChanges({ draws }: DiffPass): DiffCounts {
  const counts = { same: 0, changed: 0, added: 0, removed: 0, moved: 0 };
  for (const { own, moved, status } of draws) if (own && moved !== 'from') counts[moved ? 'moved' : status]++;
  return counts;
}

const lists = new Intl.ListFormat('en-GB');
const list = (words: string[]) => lists.format(words);

export function drawInWords({ status, moved, differs, unknown, origin, reduced }: DiffDraw): string {
  const facets = differs.filter((facet) => facet !== 'picture');
  const unsure = unknown.filter((facet) => facet !== 'picture');
  const picture = {
    here: 'The picture differs because of it.',
    inherited: 'The picture differs, but it inherits that from earlier.',
    unknown: 'The picture differs, which it may inherit from earlier.',
  };
  const alike = reduced ? 'The reduced pictures are the same.' : 'The picture is the same.';
  return [
    status === 'added' && 'Only the head has it.',
    status === 'removed' && 'Only the base has it.',
    moved &&
      (moved === 'from'
        ? 'The base has it here, and the head elsewhere.'
        : 'The head has it here, and the base elsewhere.'),
    facets.length > 0 && `It differs in its ${list(facets)}.`,
    origin ? picture[origin] : unknown.includes('picture') ? 'Its pictures could not be compared.' : alike,
    unsure.length > 0 && `Not all of its ${list(unsure)} could be compared.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function passInWords(pass: DiffPass): string {
  const { status, moved, name, base_name, picture } = pass;
  if (status === 'added' || status === 'removed')
    return `Only the ${status === 'added' ? 'head' : 'base'} has it.`;
  const outcome = {
    same: 'It leaves the same pictures.',
    differs: 'It leaves different pictures.',
    unknown: 'Its pictures could not be compared.',
  };
  return [
    moved && 'It has moved.',
    base_name !== name && `The base calls it “${base_name}”.`,
    outcome[picture],
  ]
    .filter(Boolean)
    .join(' ');
}
