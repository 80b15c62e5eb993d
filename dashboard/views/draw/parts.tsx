// The small pieces that the draw's tabs share.
import { useState, type ReactNode } from 'react';
import { formatCount } from '../../client/format';
import { DrawLink } from '../capture/links';
import { useViewer } from '../capture/viewer';
import { Icon, IconButton } from '../controls/Icon';
import { Progress } from '../controls/Message';
import { stepBefore } from './describe';

export interface TabProps {
  /** An index into the frame's draws. */
  draw: number;
  /** What follows the tab's name in the URL. */
  setting: string;
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="draw-section" aria-label={title}>
      <header>
        <h3 className="clip">{title}</h3>
        {aside && <span className="muted">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

/** Says that something is not there, and why. */
export function Absent({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="draw-absent">
      <Icon name="info" />
      <span>{children}</span>
    </p>
  );
}

/** Stands in for what a query has not given. */
export function Pending({ error, what }: { error: Error | null; what: string }): ReactNode {
  if (!error) return <Progress label={`Loading ${what}`} />;
  return (
    <p className="note error" role="alert">
      Could not load {what}. {error.message}
    </p>
  );
}

/** `changes` is null if the two steps have nothing to compare. */
export function ComparedWith({ draw, changes }: { draw: number; changes: number | null }): ReactNode {
  const before = stepBefore(useViewer().model, draw);
  return (
    <span className="muted clip">
      {before === null ? (
        'The frame’s first of its kind'
      ) : changes === null ? (
        <>
          None in common with <DrawLink draw={before} />
        </>
      ) : (
        <>
          <b className={changes ? 'draw-changed' : undefined}>{changes ? formatCount(changes) : 'None'}</b>{' '}
          changed since <DrawLink draw={before} />
        </>
      )}
    </span>
  );
}

interface PagerProps {
  /** A plural noun. */
  what: string;
  first: number;
  size: number;
  count: number;
  onChange(first: number): void;
}

/** Steps through a long list, whose items count from 0. A short one needs none. */
export function Pager({ what, first, size, count, onChange }: PagerProps): ReactNode {
  if (count <= size) return null;
  return (
    <span className="cluster draw-pager numeric muted">
      <IconButton
        icon="previous"
        label={`Earlier ${what}`}
        disabled={first === 0}
        onClick={() => onChange(Math.max(0, first - size))}
      />
      {formatCount(first)}–{formatCount(Math.min(count, first + size) - 1)} of {formatCount(count)}
      <IconButton
        icon="next"
        label={`Later ${what}`}
        disabled={first + size >= count}
        onClick={() => onChange(first + size)}
      />
    </span>
  );
}

/** The items on a list's page, the index of the first, and the pager that turns it. */
export function usePage<Item>(what: string, items: Item[], size: number): [Item[], number, ReactNode] {
  const [wanted, onChange] = useState(0);
  const first = wanted < items.length ? wanted : 0;
  return [
    items.slice(first, first + size),
    first,
    <Pager {...{ what, first, size, onChange }} count={items.length} />,
  ];
}

interface IndexFieldProps {
  label: string;
  value: number | undefined;
  count: number;
  onChange(value: number): void;
}

export function IndexField({ label, value, count, onChange }: IndexFieldProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <label className="draw-field">
      {label}
      <input
        type="number"
        min={0}
        max={count - 1}
        style={{ width: `calc(${String(count).length}ch + 32px)` }}
        value={typed ?? value ?? ''}
        onBlur={() => setTyped(null)}
        onChange={({ target }) => {
          setTyped(target.value);
          if (target.value && target.validity.valid) onChange(target.valueAsNumber);
        }}
      />
    </label>
  );
}

export function Swatch({ colour }: { colour: string | null }): ReactNode {
  return (
    colour && (
      <span className="draw-swatch" role="img" aria-label={`Colour ${colour}`}>
        <i style={{ background: colour.replace(/ \/.*\)/, ')') }} />
        <i style={{ background: colour }} />
      </span>
    )
  );
}
