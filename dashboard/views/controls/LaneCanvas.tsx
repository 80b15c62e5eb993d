// The canvas of a graph of lanes, which stays in place while the lanes scroll.
import type { ReactNode, Ref } from 'react';

interface LaneCanvasProps {
  graph: string;
  label: string;
  scroller: Ref<HTMLDivElement>;
  content: Ref<HTMLDivElement>;
  canvas: Ref<HTMLCanvasElement>;
}

export function LaneCanvas({ graph, label, scroller, content, canvas }: LaneCanvasProps): ReactNode {
  return (
    <div
      ref={scroller}
      className="scope-scroller"
      data-graph={graph}
      tabIndex={0}
      role="img"
      aria-label={label}
    >
      <div ref={content}>
        <canvas ref={canvas} />
      </div>
    </div>
  );
}
