// One of a capture's pictures, small, in a square box.
import { useLayoutEffect, useRef, useState, useSyncExternalStore, type ReactNode } from 'react';
import type { CaptureModel } from '../../client/capture-model';
import type { Ref } from '../../client/capture-types';
import { choicesChanged, choicesFor } from '../../client/picture-display';
import { profileOfPicture } from '../../client/picture-profiles';
import { cachedThumbnail, thumbnail } from '../../client/picture-thumbnails';
import { useReachable } from '../shell/reachability';
import './inspector.css';

export { texturePicture } from '../../client/picture-profiles';

interface ThumbnailProps {
  capture: CaptureModel;
  picture: Ref;
  /** In CSS pixels. */
  side: number;
  /** Whose display settings apply, if it is known. */
  target?: number;
}

/** The last picture stays until the next has come, so that stepping does not flash. */
export function Thumbnail({ capture, picture, side, target }: ThumbnailProps): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [failure, setFailure] = useState<string | null>(null);
  const profile = profileOfPicture(capture, picture, target);
  const choices = useSyncExternalStore(choicesChanged.subscribe, () => choicesFor(profile));
  const reachable = useReachable();
  const missing = capture.hasPicture(picture) ? failure : 'No picture was kept.';

  useLayoutEffect(() => {
    const element = canvas.current!;
    const show = (image: HTMLCanvasElement) => {
      [element.width, element.height] = [image.width, image.height];
      element.getContext('2d')!.drawImage(image, 0, 0);
      setFailure(null);
    };
    const pixels = Math.round(side * devicePixelRatio);
    const known = cachedThumbnail(capture, picture, pixels, target);
    if (known) return show(known);
    const asking = new AbortController();
    thumbnail(capture, picture, pixels, { target, signal: asking.signal }).then(
      (image) => asking.signal.aborted || show(image),
      (error: Error) => asking.signal.aborted || setFailure(error.message),
    );
    return () => asking.abort();
  }, [capture, picture, side, target, choices, reachable]);

  return (
    <span
      className="picture-thumbnail"
      style={{ width: side, height: side }}
      role="img"
      aria-label={missing ?? profile.name}
      title={missing ?? undefined}
      data-missing={missing !== null}
    >
      <canvas ref={canvas} width={0} height={0} />
    </span>
  );
}
