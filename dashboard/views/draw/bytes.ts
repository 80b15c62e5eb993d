// Fetches a capture's blobs once for all the views that want them at a time.
import type { QueryClient } from '@tanstack/react-query';
import { getBlob } from '../../client/capture-api';
import type { CaptureModel } from '../../client/capture-model';
import type { Ref } from '../../client/capture-types';
import type { BufferBytes } from '../../client/geometry';

/** For queries of what never changes, and is too large to compare. */
export const FIXED = { staleTime: Infinity, structuralSharing: false } as const;

/** Many draws share one large buffer, and their cards come on view over some time. */
const KEPT_MS = 20_000;

export const loadBlob = (queries: QueryClient, model: CaptureModel, blob: Ref): Promise<ArrayBuffer> =>
  queries.fetchQuery({
    queryKey: ['draw blob', model.id, blob],
    queryFn: () => getBlob(model.id, blob),
    gcTime: KEPT_MS,
    ...FIXED,
  });

/** A shader's text, with one kind of line ending. */
export const loadSource = async (queries: QueryClient, model: CaptureModel, blob: Ref): Promise<string> =>
  new TextDecoder().decode(await loadBlob(queries, model, blob)).replace(/\r\n?/g, '\n');

export async function loadBuffers(
  queries: QueryClient,
  model: CaptureModel,
  refs: Ref[],
): Promise<Map<Ref, BufferBytes>> {
  const buffers = new Map<Ref, BufferBytes>();
  await Promise.all(
    refs.map(async (ref) => {
      const buffer = model.item('buffers', ref);
      if (!buffer) return;
      const view = model.hasBlob(buffer.blob)
        ? new DataView(await loadBlob(queries, model, buffer.blob))
        : null;
      buffers.set(ref, { size: buffer.size, offset: buffer.offset, view });
    }),
  );
  return buffers;
}
