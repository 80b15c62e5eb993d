// A draw's vertices as queries, which draws of the same geometry share.
import { useQuery, useQueryClient, type QueryClient } from '@tanstack/react-query';
import type { CaptureModel } from '../../client/capture-model';
import type { CaptureDraw, Geometry } from '../../client/capture-types';
import type { Vertices } from '../../client/geometry';
import { buffersOf, decodeAll, type Decoded } from '../../client/geometry-figures';
import { inSlices } from '../../client/geometry-work';
import { useViewer } from '../capture/viewer';
import { FIXED, loadBuffers } from '../draw/bytes';

export async function loadVertices(
  queries: QueryClient,
  model: CaptureModel,
  { mode, ranges }: CaptureDraw,
  geometry: Geometry,
): Promise<Vertices> {
  return { mode, ranges, geometry, buffers: await loadBuffers(queries, model, buffersOf(geometry)) };
}

/** The bytes come first, and are all that a table needs. The draw must have a geometry. */
export function useVertices(index: number): { vertices?: Vertices; decoded?: Decoded; error: Error | null } {
  const { model } = useViewer();
  const queries = useQueryClient();
  const draw = model.frame.draws[index]!;
  const key = [model.id, draw.geometry, draw.mode, draw.ranges];
  const bytes = useQuery({
    ...FIXED,
    queryKey: ['vertices', ...key],
    queryFn: () => loadVertices(queries, model, draw, model.item('geometries', draw.geometry)!),
  });
  const decoded = useQuery({
    ...FIXED,
    queryKey: ['decoded vertices', ...key],
    enabled: !!bytes.data,
    retry: false,
    queryFn: ({ signal }) => inSlices(decodeAll(bytes.data!), signal),
  });
  return { vertices: bytes.data, decoded: decoded.data, error: bytes.error ?? decoded.error };
}
