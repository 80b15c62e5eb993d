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

/** A thin bar along the top of a panel. It shows only if the wait is long enough to notice. */
export function Progress({ label }: { label: string }): ReactNode {
  return <div className="progress" role="progressbar" aria-label={label} />;
}
