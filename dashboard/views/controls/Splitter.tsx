// A handle along one edge of a panel, which sets the panel's size by drag or by the arrow keys.
import { useRef, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react';

const KEY_STEP_PX = 24;

interface SplitterProps {
  label: string;
  edge: 'top' | 'bottom' | 'left';
  /** In pixels. */
  size: number;
  onResize(size: number): void;
}

export function Splitter({ label, edge, size, onResize }: SplitterProps): ReactNode {
  const grip = useRef({ at: 0, size });
  const grows = edge === 'bottom' ? 1 : -1;
  const drag = (event: PointerEvent<HTMLElement>) => {
    const at = edge === 'left' ? event.clientX : event.clientY;
    if (event.type === 'pointerdown') {
      event.currentTarget.setPointerCapture(event.pointerId);
      grip.current = { at, size };
    } else if (event.currentTarget.hasPointerCapture(event.pointerId)) {
      onResize(grip.current.size + grows * (at - grip.current.at));
    }
  };
  const press = (event: KeyboardEvent) => {
    const [back, on] = edge === 'left' ? ['ArrowLeft', 'ArrowRight'] : ['ArrowUp', 'ArrowDown'];
    if (event.key !== back && event.key !== on) return;
    event.preventDefault();
    onResize(size + grows * (event.key === on ? KEY_STEP_PX : -KEY_STEP_PX));
  };
  return (
    <div
      className={`splitter ${edge}`}
      role="separator"
      aria-label={label}
      aria-orientation={edge === 'left' ? 'vertical' : 'horizontal'}
      aria-valuenow={size}
      tabIndex={0}
      onPointerDown={drag}
      onPointerMove={drag}
      onKeyDown={press}
    />
  );
}
