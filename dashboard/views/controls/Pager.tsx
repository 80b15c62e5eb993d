// Where a page is in a long list, and the way to its neighbours.
import type { ReactNode } from 'react';
import { PAGE_ROWS } from '../../client/archive-address';
import type { Page } from '../../client/archive-api';
import { formatCount } from '../../client/format';
import { useActions } from '../shell/actions';
import { IconButton } from './Icon';

interface PagerProps {
  /** From 1. */
  pageNumber: number;
  page: Page<unknown>;
  onTurn(pageNumber: number): void;
}

export function Pager({ pageNumber, page: { rows, total }, onTurn }: PagerProps): ReactNode {
  const before = (pageNumber - 1) * PAGE_ROWS;
  const more = total === null ? rows.length === PAGE_ROWS : before + PAGE_ROWS < total;
  const turns = [
    { icon: 'previous', label: 'Previous page', key: '←', disabled: pageNumber === 1, to: pageNumber - 1 },
    { icon: 'next', label: 'Next page', key: '→', disabled: !more, to: pageNumber + 1 },
  ] as const;
  useActions(
    turns.map(({ label, key, disabled, to }) => ({
      group: 'Archive',
      label,
      keys: [key],
      disabled,
      run: () => onTurn(to),
    })),
  );
  if (pageNumber === 1 && !more) return null;
  return (
    <nav className="cluster pager" aria-label="Pages">
      {rows.length > 0 && (
        <span className="muted numeric">
          {formatCount(before + 1)}–{formatCount(before + rows.length)}
          {total !== null && ` of ${formatCount(total)}`}
        </span>
      )}
      {turns.map(({ icon, label, key, disabled, to }) => (
        <IconButton
          key={key}
          icon={icon}
          label={label}
          shortcut={key}
          disabled={disabled}
          onClick={() => onTurn(to)}
        />
      ))}
    </nav>
  );
}
