// A draw's cost map, as a viewer measures it and as the server keeps it.

/** What makes a map rough. docs/cost-map.md explains each. */
export type Roughness = 'timer-steps' | 'vertex-cost' | 'noise' | 'skipped-repeats';

export interface CostMap {
  /** An index into the frame's draws. */
  step: number;
  /** The GPU that timed it, as its browser names it. */
  gpu: string;
  /** The GPU's own timer, or the page's clock around work that was waited for. */
  timer: 'gpu' | 'clock';
  /** Of the pass's outputs, in pixels. */
  width: number;
  height: number;
  /** The side of a tile in pixels. The last column and row may be cut short. At most 64 fit each way. */
  tile: number;
  /** Each tile's time over its area, row by row from the top left. 0 where the draw costs nothing, and null where it is unknown. */
  ns_per_pixel: (number | null)[];
  /** The whole draw, timed with no tiles, in nanoseconds. */
  draw_ns: number | null;
  /** What the draw costs whatever the scissor, which was taken off each tile: mostly its vertices. */
  vertex_ns: number | null;
  rough: Roughness[];
}

export interface SavedCostMap extends CostMap {
  id: string;
  by: string;
  /** ISO 8601. */
  at: string;
  /** Whether the caller may delete it. */
  mine: boolean;
}
