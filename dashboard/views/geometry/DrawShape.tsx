// A small picture of the shape that a draw's vertices make, or a few words on why it has none.
import type { ReactNode } from 'react';

/** `draw` indexes the frame's draws. It fills the element around it. */
export function DrawShape({ draw }: { draw: number }): ReactNode {
  return <span className="draw-shape" data-draw={draw} />;
}
