// What the views of vertices before and after the vertex shader share.
import { useMemo } from 'react';
import type { Orbit } from '../../client/geometry-raster';
import { clamp } from '../../timeline/viewport';
import type { Spot } from '../draw/place';

/** Browsers cannot scroll an element of more than about a million rows. */
export const ROWS_PER_PAGE = 100_000;
export const ROW_PX = 21;
export const DIGIT_PX = 7.5;

export const AT_REST: Spot = {
  yaw: undefined,
  pitch: undefined,
  zoom: undefined,
  x: undefined,
  y: undefined,
};

export const within = (index: number | undefined, count: number): number =>
  clamp(Math.floor(index ?? 0), 0, Math.max(0, count - 1));

/** Null while the mesh is at rest. */
export function useOrbit({ yaw, pitch = 0, zoom = 1, x = 0, y = 0 }: Spot): Orbit | null {
  return useMemo(() => (yaw === undefined ? null : { yaw, pitch, zoom, x, y }), [yaw, pitch, zoom, x, y]);
}
