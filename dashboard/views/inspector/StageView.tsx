// The stage's place in the page: its canvas, its zoom in the address, its buttons and the wipe's handle.
import {
  useEffect,
  useLayoutEffect,
  useRef,
  useSyncExternalStore,
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
} from 'react';
import type { PictureZoom, Texel } from '../../client/picture-address';
import { clamp } from '../../timeline/viewport';
import { IconButton } from '../controls/Icon';
import { ZOOM_STEP } from './picture-actions';
import { Stage, type Scene } from './stage';

/** A zoom reaches the address once it has rested this long. */
const SETTLE_MS = 150;

interface StageViewProps {
  stage: Stage | null;
  scene: Scene | null;
  label: string;
  zoom: PictureZoom | null;
  takesFocus: boolean;
  onStage(stage: Stage): void;
  onZoom(zoom: PictureZoom | null): void;
  onTap(texel: Texel | null): void;
  children: ReactNode;
}

export function StageView(props: StageViewProps): ReactNode {
  const { stage, scene, label, zoom, takesFocus, onStage, children } = props;
  const [frame, canvas] = [useRef<HTMLDivElement>(null), useRef<HTMLCanvasElement>(null)];
  const latest = useRef(props);
  const settling = useRef(0);
  useLayoutEffect(() => {
    latest.current = props;
    stage?.show(scene);
  });

  useLayoutEffect(() => {
    const life = new AbortController();
    const made = new Stage(canvas.current!, frame.current!, life.signal);
    made.tapped.subscribe((texel) => latest.current.onTap(texel));
    made.moved.subscribe((moved) => {
      clearTimeout(settling.current);
      settling.current = window.setTimeout(() => {
        settling.current = 0;
        latest.current.onZoom(moved);
      }, SETTLE_MS);
    });
    onStage(made);
    if (takesFocus) frame.current!.focus({ preventScroll: true });
    return () => {
      clearTimeout(settling.current);
      life.abort();
    };
  }, [canvas, frame, onStage, takesFocus]);

  const { x, y, times } = zoom ?? {};
  useEffect(() => {
    // While the user is still zooming, the stage is ahead of the address.
    if (!settling.current) stage?.restore(times ? { x: x!, y: y!, times } : null);
  }, [stage, x, y, times]);

  return (
    <div
      ref={frame}
      className="picture-stage"
      data-graph="Picture"
      tabIndex={0}
      role="group"
      aria-label={label}
    >
      <canvas ref={canvas} />
      {children}
    </div>
  );
}

export function ZoomControls({ stage }: { stage: Stage }): ReactNode {
  const percent = 100 * useSyncExternalStore(stage.changed.subscribe, () => stage.magnification);
  return (
    <div className="cluster picture-zoom">
      <IconButton
        icon="minus"
        label="Zoom the picture out"
        shortcut="S"
        onClick={() => stage.zoomBy(1 / ZOOM_STEP)}
      />
      <button
        className="button quiet magnification numeric"
        title="Zoom to 100%: one texel to a pixel (Shift+Z)"
        onClick={() => stage.actualSize()}
      >
        {percent >= 1000 ? `${Math.round(percent / 100)}×` : `${percent.toFixed(percent < 10 ? 1 : 0)}%`}
      </button>
      <IconButton
        icon="plus"
        label="Zoom the picture in"
        shortcut="W"
        onClick={() => stage.zoomBy(ZOOM_STEP)}
      />
      <IconButton icon="fit" label="Fit the picture" shortcut="F" onClick={() => stage.fit()} />
    </div>
  );
}

interface WipeHandleProps {
  /** A share of the stage's width. */
  at: number;
  /** Of what is on its left, and on its right. */
  names: readonly [string, string];
  onChange(at: number): void;
}

export function WipeHandle({ at, names, onChange }: WipeHandleProps): ReactNode {
  const drag = ({ type, currentTarget, pointerId, clientX }: PointerEvent<HTMLElement>) => {
    if (type === 'pointerdown') currentTarget.setPointerCapture(pointerId);
    else if (currentTarget.hasPointerCapture(pointerId)) {
      const { left, width } = currentTarget.parentElement!.getBoundingClientRect();
      onChange(clamp((clientX - left) / width, 0, 1));
    }
  };
  const press = (event: KeyboardEvent) => {
    const to = { ArrowLeft: at - 0.02, ArrowRight: at + 0.02, Home: 0, End: 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    onChange(clamp(to, 0, 1));
  };
  return (
    <div
      className="wipe"
      style={{ left: `${at * 100}%` }}
      role="slider"
      tabIndex={0}
      aria-label={`Wipe between ${names.join(' and ').toLowerCase()}`}
      aria-valuenow={Math.round(at * 100)}
      onPointerDown={drag}
      onPointerMove={drag}
      onPointerUp={(event) => event.currentTarget.blur()}
      onKeyDown={press}
    >
      <span>{names[0]}</span>
      <span>{names[1]}</span>
    </div>
  );
}
