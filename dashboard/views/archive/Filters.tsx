// The row of filters above the recordings: one for each label, the days, and the marks.
import type { ReactNode } from 'react';
import { isFiltered, LABELS, MARKS, unfiltered, type ListAddress } from '../../client/archive-address';
import { formatCount } from '../../client/format';
import { useActions } from '../shell/actions';
import { go } from '../shell/navigation';
import { useLabels } from './listing';

const MARK_NAMES = {
  live: ['Live', 'L'],
  pinned: ['Pinned', 'Shift+P'],
  baseline: ['Baseline', 'Shift+B'],
} as const;

const capital = (word: string) => word[0]!.toUpperCase() + word.slice(1);

export function Filters({ address }: { address: ListAddress }): ReactNode {
  const labels = useLabels(address.app);
  const apps = useLabels('')?.app;
  const narrow = (change: Partial<ListAddress>, replace = false) =>
    go({ ...address, ...change, pageNumber: 1 }, replace);
  const clear = () => go(unfiltered(address));
  useActions(
    [
      {
        label: 'Filter by app, build or date',
        keys: ['F'],
        run: () => document.getElementById('filter-app')?.focus(),
      },
      ...MARKS.map((mark) => ({
        label: `Show only ${mark} ones, or all`,
        keys: [MARK_NAMES[mark][1]],
        run: () => narrow({ [mark]: !address[mark] }),
      })),
      { label: 'Clear the filters', keys: ['Shift+F'], disabled: !isFiltered(address), run: clear },
    ].map((action) => ({ ...action, group: 'Archive' })),
  );
  return (
    <div
      className="filters"
      role="group"
      aria-label="Filters"
      onKeyDown={({ key, target }) => key === 'Escape' && (target as HTMLElement).blur()}
    >
      {LABELS.map((label) => {
        const [chosen, values = []] = [address[label], label === 'app' ? apps : labels?.[label]];
        return (
          <select
            key={label}
            id={`filter-${label}`}
            aria-label={capital(label)}
            className={chosen ? 'narrowing' : undefined}
            value={chosen}
            onChange={({ target }) => narrow({ [label]: target.value })}
          >
            <option value="">Any {label}</option>
            {chosen && !values.some(({ value }) => value === chosen) && (
              <option value={chosen}>{chosen}</option>
            )}
            {values.map(({ value, recordings }) => (
              <option key={value} value={value} title={`${formatCount(recordings)} recorded`}>
                {value}
              </option>
            ))}
          </select>
        );
      })}
      {(['since', 'until'] as const).map((end) => (
        <label key={end} className={address[end] ? 'text-field narrowing' : 'text-field'}>
          {end === 'since' ? 'From' : 'To'}
          <input
            type="date"
            max="9999-12-31"
            value={address[end]}
            onChange={({ target }) => narrow({ [end]: target.value }, address[end] !== '')}
          />
        </label>
      ))}
      {MARKS.map((mark) => (
        <button
          key={mark}
          className="button"
          title={`Show only these (${MARK_NAMES[mark][1]})`}
          aria-pressed={address[mark]}
          onClick={() => narrow({ [mark]: !address[mark] })}
        >
          {MARK_NAMES[mark][0]}
        </button>
      ))}
      {isFiltered(address) && (
        <button className="button quiet" title="Shift+F" onClick={clear}>
          Clear
        </button>
      )}
    </div>
  );
}
