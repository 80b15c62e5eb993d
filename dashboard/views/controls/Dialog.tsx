// A modal dialog, and the key caps that the dialogs show.
import { useLayoutEffect, useRef, type ReactNode } from 'react';

interface DialogProps {
  label: string;
  className: string;
  /** A click outside it does not close it. */
  insistent?: boolean;
  onClose(): void;
  children: ReactNode;
}

export function Dialog({ label, className, insistent, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    // Closing it, and not only removing it, gives the focus back to where it was.
    return () => element.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={label}
      className={className}
      onCancel={onClose}
      onClick={(event) => !insistent && event.target === event.currentTarget && onClose()}
    >
      {children}
    </dialog>
  );
}

export function Keys({ keys = [] }: { keys?: string[] }): ReactNode {
  return (
    <span className="keys">
      {keys.slice(0, 2).map((key) => (
        <kbd key={key}>{key.replace(/\+(?=.)/g, ' ')}</kbd>
      ))}
    </span>
  );
}
