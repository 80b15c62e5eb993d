// A card beside a point of the window, kept inside the window, and the rows of facts that cards hold.
import { Fragment, useLayoutEffect, useRef, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import type { Point } from '../../timeline/gestures';

const GAP_PX = 16;
const MARGIN_PX = 6;

/** After the point if there is room, else before it, else as near as the window allows. */
function place(at: number, size: number, room: number): number {
  const start = at + GAP_PX + size <= room - MARGIN_PX ? at + GAP_PX : at - GAP_PX - size;
  return Math.round(Math.max(MARGIN_PX, start));
}

export function Tooltip({ at, children }: { at: Point; children: ReactNode }): ReactNode {
  const card = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { offsetWidth, offsetHeight, style } = card.current!;
    style.translate = `${place(at.x, offsetWidth, innerWidth)}px ${place(at.y, offsetHeight, innerHeight)}px`;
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
