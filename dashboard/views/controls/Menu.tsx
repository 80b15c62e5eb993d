// A button that drops a list of links and buttons. The arrows move through them, and Esc closes it.
import { useId, useRef, type KeyboardEvent, type ReactNode } from 'react';

const MARGIN_PX = 6;

interface MenuProps {
  label: string;
  className?: string;
  /** What the button shows. */
  face: ReactNode;
  children: ReactNode;
}

export function Menu({ label, className = 'button', face, children }: MenuProps): ReactNode {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const items = () => [...list.current!.querySelectorAll<HTMLElement>('a, button:enabled')];

  const place = () => {
    const { left, right, bottom } = button.current!.getBoundingClientRect();
    const fromLeft = left < innerWidth / 2;
    const inset = Math.max(MARGIN_PX, fromLeft ? left : innerWidth - right);
    Object.assign(list.current!.style, {
      inset: `${bottom + 4}px ${fromLeft ? 'auto' : `${inset}px`} auto ${fromLeft ? `${inset}px` : 'auto'}`,
      maxWidth: `${Math.min(360, innerWidth - inset - MARGIN_PX)}px`,
      maxHeight: `${innerHeight - bottom - 2 * MARGIN_PX}px`,
    });
  };
  const press = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const all = items();
    all.at((all.indexOf(event.target as HTMLElement) + step) % all.length)?.focus();
  };

  return (
    <>
      <button ref={button} className={className} aria-label={label} title={label} popoverTarget={id}>
        {face}
      </button>
      <div
        ref={list}
        id={id}
        popover="auto"
        className="drop-menu"
        role="group"
        aria-label={label}
        onBeforeToggle={place}
        onToggle={({ newState }) => newState === 'open' && items()[0]?.focus()}
        onKeyDown={press}
        onClickCapture={({ target }) =>
          (target as Element).closest('a, button') && list.current!.hidePopover()
        }
      >
        {children}
      </div>
    </>
  );
}
