// Still pictures of meshes: a draw's shape for its card, and any figure for the details.
import { useQuery, useQueryClient } from '@tanstack/react-query';
import { memo, useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import type { CaptureModel } from '../../client/capture-model';
import type { CaptureDraw, Geometry } from '../../client/capture-types';
import { decodeAll, figureOf, shapeGeometry, whyNoShape } from '../../client/geometry-figures';
import { closestOrbit, rasterize, type Figure } from '../../client/geometry-raster';
import { inSlices } from '../../client/geometry-work';
import { useViewer } from '../capture/viewer';
import { Progress } from '../controls/Message';
import { FIXED } from '../draw/bytes';
import { loadVertices } from './decoding';
import './geometry.css';

/** Pictures are made this much finer than CSS pixels, which also smooths their edges. */
const DENSITY = 2;
const CARD_PX = 48;
/** A card that scrolls past within this time costs nothing. */
const LINGER_MS = 100;
const KEPT_MS = 30_000;

/** Strokes in a box of 16 by 16, for steps with no shape. */
const SIGNS: Record<CaptureDraw['kind'], string> = {
  Draw: 'M8 2.5l6 10.5h-12z',
  Clear: 'M2.5 2.5h11v11h-11zM2.5 8L8 2.5M2.5 13.5l11-11M8 13.5L13.5 8',
  Dispatch: 'M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z',
  Transfer: 'M1.5 4.5h4v7h-4zM7.5 8h7M12 5.5L14.5 8L12 10.5',
  Mipmaps: 'M1.5 4h8v8h-8zM9.5 4h4v4h-4M9.5 10h2V8',
};

async function picture(figure: Figure, sidePx: number, signal: AbortSignal): Promise<ImageData> {
  const frame = { width: sidePx * DENSITY, height: sidePx * DENSITY, density: DENSITY };
  const orbit = await inSlices(closestOrbit(figure), signal);
  const { rgba } = await inSlices(rasterize(figure, orbit, frame), signal);
  return new ImageData(rgba, frame.width);
}

function Still({ image, label }: { image: ImageData; label: string }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  // A canvas kept in memory spares the GPU a texture for each card.
  useLayoutEffect(
    () => canvas.current!.getContext('2d', { willReadFrequently: true })!.putImageData(image, 0, 0),
    [image],
  );
  return (
    <canvas
      ref={canvas}
      className="mesh-still"
      role="img"
      aria-label={label}
      width={image.width}
      height={image.height}
    />
  );
}

export function FigurePicture({
  figure,
  sidePx,
  label,
}: {
  figure: Figure;
  sidePx: number;
  label: string;
}): ReactNode {
  const [made, setMade] = useState<{ figure: Figure; image: ImageData }>();
  useEffect(() => {
    const wanted = new AbortController();
    picture(figure, sidePx, wanted.signal).then(
      (image) => setMade({ figure, image }),
      (error: unknown) => wanted.signal.aborted || reportError(error),
    );
    return () => wanted.abort();
  }, [figure, sidePx]);
  return made?.figure === figure ? (
    <Still image={made.image} label={label} />
  ) : (
    <Progress label={`Drawing ${label}`} />
  );
}

function NoShape({ kind, why }: { kind: CaptureDraw['kind']; why: string }): ReactNode {
  return (
    <svg
      className="mesh-none"
      viewBox="-8 -8 32 32"
      role="img"
      aria-label={`No shape: ${why}`}
      data-kind={kind}
    >
      <title>{`No shape: ${why}`}</title>
      <path d={SIGNS[kind]} />
    </svg>
  );
}

/** Equal for draws that make the same shape. */
function shapeKey(model: CaptureModel, { mode, ranges }: CaptureDraw, geometry: Geometry): string {
  const { buffer, offset, stride, component, components } = geometry.attributes[0]!;
  const runs = ranges.map(({ first, count, base_vertex }) => [first, count, base_vertex]);
  const indices = [geometry.index_buffer, geometry.index_bytes, geometry.restart_index];
  return [model.id, mode, buffer, offset, stride, component, components, indices, runs].join();
}

function Shape({ draw, geometry, name }: { draw: CaptureDraw; geometry: Geometry; name: string }): ReactNode {
  const { model } = useViewer();
  const queries = useQueryClient();
  const { data, error } = useQuery({
    ...FIXED,
    queryKey: ['shape', name],
    gcTime: KEPT_MS,
    queryFn: async ({ signal }) => {
      const decoded = await inSlices(decodeAll(await loadVertices(queries, model, draw, geometry)), signal);
      const figure = figureOf(decoded, { position: 0, colour: null });
      if (typeof figure === 'string') return figure;
      const image = await picture(figure, CARD_PX, signal);
      return image.data.some(Boolean) ? image : 'its primitives have no area';
    },
  });
  if (error || typeof data === 'string') return <NoShape kind="Draw" why={error?.message ?? String(data)} />;
  return data && <Still image={data} label="Its shape" />;
}

/** `draw` indexes the frame's draws. It fills the element around it. */
export const DrawShape = memo(function DrawShape({ draw }: { draw: number }): ReactNode {
  const { model } = useViewer();
  const queries = useQueryClient();
  const [lingered, setLingered] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setLingered, LINGER_MS, true);
    return () => clearTimeout(timer);
  }, []);
  const why = whyNoShape(model, draw);
  const step = model.frame.draws[draw]!;
  if (why) return <NoShape kind={step.kind} why={why} />;
  const geometry = shapeGeometry(model.item('geometries', step.geometry)!);
  const name = shapeKey(model, step, geometry);
  return (
    (lingered || queries.getQueryData(['shape', name]) !== undefined) && (
      <Shape draw={step} geometry={geometry} name={name} />
    )
  );
});
