// The orbiting mesh with its buttons and keys, and a tooltip for the vertex that is pointed at.
import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { plural } from '../../client/format';
import type { Figure, Orbit } from '../../client/geometry-raster';
import type { Point } from '../../timeline/gestures';
import { IconButton } from '../controls/Icon';
import { Tooltip } from '../controls/Tooltip';
import { useActions } from '../shell/actions';
import { OrbitingMesh } from './orbit';

const TURN_DEGREES = 15;
const PAN_PX = 30;
const ZOOM_STEP = 1.5;

interface MeshViewProps {
  figure: Figure;
  orbit: Orbit | null;
  /** The marked row of the figure's mesh. */
  row: number | null;
  onOrbit(orbit: Orbit | null): void;
  onChoose(row: number): void;
  describe(row: number): ReactNode;
}

export function MeshView(props: MeshViewProps): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const latest = useRef(props);
  const [mesh, setMesh] = useState<OrbitingMesh>();
  const [pointed, setPointed] = useState<{ figure: Figure; row: number; at: Point } | null>(null);
  const [broken, setBroken] = useState(0);
  const { figure, orbit, row } = props;

  useLayoutEffect(() => {
    latest.current = props;
  });
  useEffect(() => {
    const life = new AbortController();
    const events = {
      moved: (to: Orbit | null) => latest.current.onOrbit(to),
      choose: (chosen: number) => latest.current.onChoose(chosen),
      hover: (row: number | null, at: Point) =>
        setPointed(row === null ? null : { figure: latest.current.figure, row, at }),
      drawn: setBroken,
    };
    setMesh(new OrbitingMesh(canvas.current!, events, life.signal));
    return () => life.abort();
  }, []);
  useEffect(() => mesh?.show(figure, orbit, row), [mesh, figure, orbit, row]);

  const action = (label: string, keys: string[], run: () => void) => ({
    group: 'Geometry',
    label,
    near: { graph: 'Mesh', keys },
    repeats: true,
    run,
  });
  useActions([
    action('Zoom the mesh in', ['W', '+', '='], () => mesh?.zoom(ZOOM_STEP)),
    action('Zoom the mesh out', ['S', '-'], () => mesh?.zoom(1 / ZOOM_STEP)),
    action('Turn the mesh left', ['Q'], () => mesh?.turn(TURN_DEGREES, 0)),
    action('Turn the mesh right', ['Shift+Q'], () => mesh?.turn(-TURN_DEGREES, 0)),
    action('Tilt the mesh up', ['J'], () => mesh?.turn(0, -TURN_DEGREES)),
    action('Tilt the mesh down', ['Shift+J'], () => mesh?.turn(0, TURN_DEGREES)),
    action('Pan the mesh left', ['A'], () => mesh?.pan(PAN_PX, 0)),
    action('Pan the mesh right', ['D'], () => mesh?.pan(-PAN_PX, 0)),
    action('Pan the mesh up', ['PageUp'], () => mesh?.pan(0, PAN_PX)),
    action('Pan the mesh down', ['PageDown'], () => mesh?.pan(0, -PAN_PX)),
    action('Fit the mesh', ['F'], () => mesh?.fit()),
  ]);

  return (
    <>
      <div
        className="mesh-view"
        data-graph="Mesh"
        tabIndex={0}
        role="application"
        aria-label="Mesh. A, D and the up and down arrows turn it, W and S zoom, and F fits."
      >
        <canvas ref={canvas} />
      </div>
      <span className="cluster mesh-buttons">
        <IconButton
          icon="minus"
          label="Zoom the mesh out"
          shortcut="S"
          onClick={() => mesh?.zoom(1 / ZOOM_STEP)}
        />
        <IconButton icon="plus" label="Zoom the mesh in" shortcut="W" onClick={() => mesh?.zoom(ZOOM_STEP)} />
        <IconButton icon="fit" label="Fit the mesh" shortcut="F" onClick={() => mesh?.fit()} />
      </span>
      {broken > 0 && (
        <small className="mesh-note error">
          {plural(broken, 'primitive')} left out: a corner has no position
        </small>
      )}
      {pointed?.figure === figure && <Tooltip at={pointed.at}>{props.describe(pointed.row)}</Tooltip>}
    </>
  );
}
