// A short message that comes and goes, perhaps with a way to undo what it tells of, and copying.
import { useEffect, useState, type ReactNode } from 'react';
import { sentence } from '../../client/format';
import { Signal } from '../../client/signal';
import { MODIFIER, useActions } from './actions';

const SHOWN_MS = { plain: 3000, long: 12_000 };

interface Announcement {
  text: string;
  long?: boolean;
  undo?(): void;
}

const announced = new Signal<[Announcement]>();

export const announce = (text: string, undo?: () => void): void =>
  announced.emit({ text, undo, long: !!undo });

export const announceFailure = (error: Error): void =>
  announced.emit({ text: sentence(error.message), long: true });

/** A page that came over plain http from another machine has no `navigator.clipboard`, but has this. */
function copyByCommand(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  return copied;
}

export function copy(text: string, what: string): void {
  const tell = (copied: boolean) =>
    announce(
      copied
        ? `${what} copied`
        : 'The browser does not let this page copy. Select the text and copy it by hand.',
    );
  if (!navigator.clipboard) return tell(copyByCommand(text));
  navigator.clipboard.writeText(text).then(
    () => tell(true),
    () => tell(false),
  );
}

export function Toast(): ReactNode {
  const [message, setMessage] = useState<Announcement | null>(null);
  const undo = () => {
    setMessage(null);
    message?.undo?.();
  };
  useEffect(() => announced.subscribe(setMessage), []);
  useEffect(() => {
    const timer = setTimeout(() => setMessage(null), message?.long ? SHOWN_MS.long : SHOWN_MS.plain);
    return () => clearTimeout(timer);
  }, [message]);
  useActions(message?.undo ? [{ group: 'General', label: 'Undo', keys: [`${MODIFIER}+Z`], run: undo }] : []);
  return (
    <div role="status">
      {message && (
        <div className="toast">
          {message.text}
          {message.undo && (
            <button title={`${MODIFIER}+Z`} onClick={undo}>
              Undo
            </button>
          )}
        </div>
      )}
    </div>
  );
}
