// The button that names one side of a comparison, and the dialog in which that side is chosen.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { searchRecordings } from '../../client/archive-api';
import type { Asked } from '../../client/compare-address';
import { SIDE_TITLES, type SideName } from '../../client/compare-describe';
import type { Side } from '../../client/compare-types';
import { formatDate, plural, sentence } from '../../client/format';
import { matches } from '../../client/search';
import { Dialog } from '../controls/Dialog';
import { Icon } from '../controls/Icon';
import { useActions } from '../shell/actions';
import { ask, useLabels } from './place';

/** Of each kind. Typing finds the rest. */
const LISTED = 8;

interface Offer {
  value: string;
  kind: string;
  name: string;
  about?: string;
}

const NAMED_SIDES: Offer[] = [
  { value: 'baseline', kind: 'Marked', name: 'baseline', about: 'The recordings marked as baseline' },
  { value: 'latest', kind: 'Newest', name: 'latest', about: 'The newest recording' },
];

function useOffers({ app, scenario, device }: Asked, text: string): { offers: Offer[]; error: Error | null } {
  const labels = useLabels(app);
  const query = {
    q: text || undefined,
    app: app ?? undefined,
    scenario: scenario ?? undefined,
    device: device ?? undefined,
  };
  const recordings = useQuery({
    queryKey: ['compare-recordings', query],
    queryFn: ({ signal }) => searchRecordings({ ...query, limit: LISTED }, signal),
    placeholderData: keepPreviousData,
  });
  const labelled = (label: 'build' | 'branch', kind: string): Offer[] =>
    (labels.data?.[label] ?? [])
      .filter(({ value }) => matches(text, [`${label}:${value}`]))
      // The name as it was typed comes before longer ones that hold it.
      .sort((a, b) => Number(b.value === text) - Number(a.value === text))
      .slice(0, LISTED)
      .map(({ value, recordings: count }) => ({
        value: `${label}:${value}`,
        kind,
        name: value,
        about: label === 'build' ? plural(count, 'recording') : 'Its newest build',
      }));
  const named = NAMED_SIDES.filter(({ name }) => matches(text, [name]));
  const offers = [
    ...(text ? [] : named),
    ...labelled('build', 'Build'),
    ...labelled('branch', 'Branch'),
    ...(text ? named : []),
    ...(recordings.isPlaceholderData ? [] : (recordings.data?.rows ?? [])).map((one) => ({
      value: one.id,
      kind: 'Recording',
      name: [one.name ?? one.app, one.build, one.scenario, one.device].filter(Boolean).join(' · '),
      about: formatDate(one.started),
    })),
  ];
  if (/^(build|branch|commit):./.test(text) && !offers.some(({ value }) => value === text))
    offers.unshift({ value: text, kind: 'As typed', name: text });
  return { offers, error: labels.error ?? recordings.error };
}

function SideDialog({ side, asked, onClose }: { side: SideName; asked: Asked; onClose(): void }): ReactNode {
  const [text, setText] = useState('');
  const [place, setPlace] = useState(0);
  const { offers, error } = useOffers(asked, text.trim());
  const choose = ({ value }: Offer) => {
    onClose();
    ask({ [side]: value });
  };
  const steer = (event: KeyboardEvent) => {
    if (!['Enter', 'ArrowDown', 'ArrowUp'].includes(event.key) || !offers[place]) return;
    event.preventDefault();
    if (event.key === 'Enter') return choose(offers[place]);
    const next = (place + (event.key === 'ArrowUp' ? offers.length - 1 : 1)) % offers.length;
    setPlace(next);
    document.getElementById(`offer-${next}`)?.scrollIntoView({ block: 'nearest' });
  };
  return (
    <Dialog label={`Choose the ${side}`} className="palette" onClose={onClose}>
      <input
        value={text}
        placeholder={`The ${side}: a build, a branch, a recording, or commit:ID`}
        role="combobox"
        aria-label={`Find the ${side}`}
        aria-controls="offers"
        aria-activedescendant={`offer-${place}`}
        aria-expanded
        spellCheck={false}
        onKeyDown={steer}
        onChange={({ target }) => {
          setPlace(0);
          setText(target.value);
        }}
      />
      <ul id="offers" role="listbox" aria-label="Sides">
        {offers.map((offer, at) => (
          <li
            key={offer.value}
            id={`offer-${at}`}
            role="option"
            aria-selected={at === place}
            onClick={() => choose(offer)}
            onPointerMove={() => setPlace(at)}
          >
            <span className="muted">{offer.kind}</span>
            <span className="clip">{offer.name}</span>
            <span className="muted numeric">{offer.about}</span>
          </li>
        ))}
      </ul>
      {error && <p className="error">{sentence(error.message)}</p>}
      {offers.length === 0 && <p className="muted">No build, branch or recording matches.</p>}
    </Dialog>
  );
}

interface SidePickerProps {
  side: SideName;
  asked: Asked;
  /** What the server took it to mean, once that is known. */
  found?: Side;
}

export function SidePicker({ side, asked, found }: SidePickerProps): ReactNode {
  const [open, setOpen] = useState(false);
  const given = asked[side];
  useActions([
    {
      group: 'Compare',
      label: `Choose the ${side}`,
      keys: [side === 'base' ? 'B' : 'N'],
      run: () => setOpen(true),
    },
  ]);
  const about = found && [
    given !== `build:${found.build}` && found.build,
    given !== `branch:${found.branch}` && found.branch,
    !found.build?.startsWith(found.commit?.slice(0, 7) ?? '') && found.commit?.slice(0, 7),
  ];
  return (
    <>
      <button
        className="button side-picker"
        aria-haspopup="dialog"
        title={given ?? undefined}
        onClick={() => setOpen(true)}
      >
        <span className="muted">{SIDE_TITLES[side]}</span>{' '}
        <span className="clip">
          {given?.replace(/^(build|branch|commit):/, '$1 ') ?? 'Choose…'}{' '}
          <small>{about?.filter(Boolean).join(' · ')}</small>
        </span>
        <Icon name="down" />
      </button>
      {open && <SideDialog side={side} asked={asked} onClose={() => setOpen(false)} />}
    </>
  );
}
