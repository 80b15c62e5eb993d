// A card beside a point of the window, kept inside the window, and the rows of facts that cards hold.
import { Fragment, useLayoutEffect, useRef, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import type { Point } from '../../timeline/gestures';

const GAP_PX = 16;
const MARGIN_PX = 6;

/** On the preferred side of the point if there is room, else on the other, else as near as the window allows. */
function place(at: number, size: number, room: number, preferBefore = false): number {
  const [before, after] = [at - GAP_PX - size, at + GAP_PX];
  const fits = (start: number) => start >= MARGIN_PX && start + size <= room - MARGIN_PX;
  return Math.round(
    (preferBefore ? [before, after] : [after, before]).find(fits) ??
      Math.max(MARGIN_PX, room - MARGIN_PX - size),
  );
}

interface TooltipProps {
  at: Point;
  preferLeft?: boolean;
  /** It stays level with the point, sliding up as far as it must, and never goes above it. */
  level?: boolean;
  children: ReactNode;
}

export function Tooltip({ at, preferLeft, level, children }: TooltipProps): ReactNode {
  const card = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { offsetWidth, offsetHeight, style } = card.current!;
    const top = level
      ? Math.round(Math.max(MARGIN_PX, Math.min(at.y, innerHeight - MARGIN_PX - offsetHeight)))
      : place(at.y, offsetHeight, innerHeight);
    style.translate = `${place(at.x, offsetWidth, innerWidth, preferLeft)}px ${top}px`;
  });
  return createPortal(
    <div ref={card} id="tooltip" className="tooltip" role="tooltip">
      {children}
    </div>,
    document.body,
  );
}

/** A row whose value is null, false or empty is left out. */
export function Facts({ rows }: { rows: [string, ReactNode][] }): ReactNode {
  return (
    <dl className="facts">
      {rows.map(
        ([name, value], index) =>
          (value || value === 0) && (
            <Fragment key={index}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
