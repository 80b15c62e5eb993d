// What a view says when it has nothing to show.
import type { ReactNode } from 'react';
import { copy } from '../shell/Toast';
import { IconButton } from './Icon';

export function Message({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="message">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Command({ text }: { text: string }): ReactNode {
  return (
    <span className="command">
      <code>{text}</code>
      <IconButton icon="copy" label="Copy the command" onClick={() => copy(text, 'Command')} />
    </span>
  );
}

/** Lines to copy as they stand. `what` names them, with a capital. */
export function Snippet({ what, text }: { what: string; text: string }): ReactNode {
  return (
    <div className="snippet">
      <code aria-label={what}>{text}</code>
      <IconButton icon="copy" label={`Copy the ${what.toLowerCase()}`} onClick={() => copy(text, what)} />
    </div>
  );
}

/** A thin bar along the top of a panel. It shows only if the wait is long enough to notice. */
export function Progress({ label }: { label: string }): ReactNode {
  return <div className="progress" role="progressbar" aria-label={label} />;
}

/** How far some work has come. `share` is from 0 to 1, or null if that cannot be told. */
export function Meter({ label, share }: { label: string; share: number | null }): ReactNode {
  return (
    <div
      className="meter"
      role="progressbar"
      aria-label={label}
      aria-valuenow={share === null ? undefined : Math.round(share * 100)}
    >
      {share === null ? <div className="progress" /> : <i style={{ width: `${share * 100}%` }} />}
    </div>
  );
}
