// The timeline with its toolbar: stepping, the choice of axis, the zoom, and the key to its marks.
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { stepFrom, type Step } from '../../client/capture-steps';
import { formatCount, plural } from '../../client/format';
import { AXES, type Axis } from '../../client/parameters';
import type { Frame } from '../../client/types';
import { axisOnView, freezeFrame, hasAxis } from '../../timeline/capture-lanes';
import { CaptureTimeline, HEADER_PX } from '../../timeline/capture-timeline';
import { HINT_PX } from '../../timeline/paint-scope';
import { LANE_PX } from '../../timeline/scope-scene';
import { clamp } from '../../timeline/viewport';
import { Choice } from '../controls/Choice';
import { IconButton, type IconName } from '../controls/Icon';
import { LaneCanvas } from '../controls/LaneCanvas';
import { Splitter } from '../controls/Splitter';
import { PositionBar, useZoomInAddress, zoomActions, ZoomButtons } from '../controls/Zoom';
import { useActions } from '../shell/actions';
import { usePanelSize } from './panel-size';
import { useCapture, useViewed, useViewer } from './viewer';

const FOLD = 'Fold the timeline away, for a larger picture';

const USUAL_LANE_PX = 40;

/** A third of the window, or a little more if that shows every lane. Failing that, whole lanes and the bar that tells of the rest. */
function usualHeight(lanes: number): number {
  const [least, share] = [HEADER_PX + lanes * LANE_PX.least, innerHeight * 0.32];
  if (least <= innerHeight * 0.4) return clamp(share, least, HEADER_PX + lanes * USUAL_LANE_PX);
  return HEADER_PX + Math.floor((share - HEADER_PX) / LANE_PX.least) * LANE_PX.least + HINT_PX;
}

const AXIS_WORDS: Record<Axis, [text: string, title: string]> = {
  gpu: ['GPU', 'Lay passes along GPU time'],
  cpu: ['CPU', 'Lay passes along CPU time'],
  order: ['Order', 'Lay passes in pipeline order, with their pictures'],
};

const STEPS: [step: Step, label: string, keys: string[], icon: IconName][] = [
  ['first', 'First draw', ['Home'], 'first'],
  ['previous pass', 'Previous pass', ['Shift+←', 'Shift+↑'], 'far-previous'],
  ['previous', 'Previous draw', ['←', '↑'], 'previous'],
  ['next', 'Next draw', ['→', '↓'], 'next'],
  ['next pass', 'Next pass', ['Shift+→', 'Shift+↓'], 'far-next'],
  ['last', 'Last draw', ['End'], 'last'],
];

function StepControls(): ReactNode {
  const viewer = useViewer();
  const { model, state, draw, update } = useCapture();
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string | null>(null);
  const count = model.frame.draws.length;
  useActions([
    ...STEPS.map(([step, label, keys]) => ({
      group: 'Draws',
      label,
      keys,
      repeats: true,
      run: () => viewer.step(step),
    })),
    { group: 'Draws', label: 'Go to a step by number', keys: ['#'], run: () => field.current?.focus() },
  ]);
  const buttons = STEPS.map(([step, label, [key], icon]) => (
    <IconButton
      key={step}
      data-step={step}
      icon={icon}
      label={label}
      shortcut={key}
      disabled={stepFrom(model, viewer.found, state.draw, step) === null}
      onClick={() => viewer.step(step)}
    />
  ));
  return (
    <div className="cluster">
      {buttons.slice(0, 3)}
      <input
        ref={field}
        className="frame-number"
        aria-label="Step number"
        title="Go to a step by number (#). Clears, blits and dispatches are steps too"
        inputMode="numeric"
        placeholder="End"
        value={typed ?? (state.draw === null ? '' : draw + 1)}
        onFocus={({ target }) => target.select()}
        onChange={({ target }) => setTyped(target.value.replace(/\D/g, ''))}
        onBlur={() => setTyped(null)}
        onKeyDown={({ key, currentTarget }) => {
          if (key === 'Enter' && typed) update({ draw: Math.max(0, Math.min(count, Number(typed)) - 1) });
          if (key === 'Enter' || key === 'Escape') currentTarget.blur();
        }}
      />
      {buttons.slice(3)}
      <span className="muted step-count">of {formatCount(count)}</span>
    </div>
  );
}

function AxisNote({ frame, axis }: { frame: Frame; axis: Axis }): ReactNode {
  if (axis === 'order')
    return hasAxis(frame, 'gpu') || hasAxis(frame, 'cpu') ? '' : 'No times are known from the frames before';
  const untimed = frame.passes.filter((pass) => pass[`${axis}_ms`].typical === null).length;
  return `Typical times of the frames just before${untimed ? `; ${plural(untimed, 'pass', 'passes')} untimed` : ''}. Draw widths are an estimate`;
}

export function TimelinePanel(): ReactNode {
  const viewer = useViewer();
  const { model, update } = viewer;
  const frame = useMemo(() => freezeFrame(model), [model]);
  const axis = useViewed((state) => axisOnView(frame, state.axis));
  const zoom = useViewed((state) => state.zoom);
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [timeline, setTimeline] = useState<CaptureTimeline>();
  const usual = usualHeight(frame.lanes.length);
  const [folded, setFolded] = useState(false);
  const [height, setHeight] = usePanelSize('capture:timeline-height', usual, HEADER_PX, innerHeight * 0.7);
  const marks = useMemo(() => {
    const draws = [...model.frame.draws.keys()];
    return {
      unpictured: draws.some((draw) => model.isPictured(draw) === false),
      fault: model.reading.findings.flat().some(({ fault }) => fault),
    };
  }, [model]);

  useEffect(() => {
    const created = new CaptureTimeline(model, frame, scroller.current!, content.current!, canvas.current!, {
      hover: viewer.peek,
      pick: ({ draw, output }, scrubbing) =>
        viewer.update(viewer.showing(draw, output), scrubbing ? 'step' : ''),
    });
    const configure = () =>
      created.configure({
        axis: axisOnView(frame, viewer.state.axis),
        draw: viewer.chosen,
        found: viewer.found,
      });
    const subscriptions = [
      viewer.changed.subscribe(configure),
      viewer.peeked.subscribe(() => created.light(viewer.peeking)),
    ];
    configure();
    setTimeline(created);
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe();
      created.dispose();
    };
  }, [viewer, model, frame]);
  useZoomInAddress(timeline?.viewport, 'zoom', zoom, update);

  const fit = () => timeline?.viewport.show(null);
  const setAxis = (chosen: Axis) => update({ axis: chosen, zoom: null });
  useActions([
    ...AXES.map((value, index) => ({
      group: 'Timeline',
      label: AXIS_WORDS[value][1],
      keys: [`${index + 1}`],
      disabled: !hasAxis(frame, value),
      run: () => setAxis(value),
    })),
    ...zoomActions('Timeline', timeline?.viewport, fit),
    {
      group: 'Timeline',
      label: "Zoom to the draw's pass",
      keys: ['Z'],
      run: () => timeline?.zoomToPass(model.passOf(viewer.chosen ?? model.frame.draws.length - 1)),
    },
    { group: 'Timeline', label: FOLD, keys: ['Shift+I'], run: () => setFolded(!folded) },
  ]);

  return (
    <section className="capture-timeline panel" aria-label="Timeline" data-folded={folded}>
      <div className="toolbar">
        <StepControls />
        <Choice
          label="Axis"
          value={axis}
          options={AXES.map((value, index) => ({
            value,
            text: AXIS_WORDS[value][0],
            disabled: !hasAxis(frame, value),
            title: hasAxis(frame, value)
              ? `${AXIS_WORDS[value][1]} (${index + 1})`
              : `No ${AXIS_WORDS[value][0]} times are known from the frames before this one`,
          }))}
          onChange={setAxis}
        />
        <span className="axis-note muted clip wide-only">
          <AxisNote frame={frame} axis={axis} />
        </span>
        <ul className="legend" aria-label="Key">
          <li title="A tick for each draw, coloured by its program">
            <i className="mark draws" /> Draw
          </li>
          <li>
            <i className="mark clear" /> Clear
          </li>
          {marks.unpictured && (
            <li title="The capture kept no picture of it, so another stands in">
              <i className="mark unpictured" /> No picture
            </li>
          )}
          {marks.fault && (
            <li>
              <i className="mark fault" /> Data fault
            </li>
          )}
        </ul>
        <div className="cluster wide-only">
          <ZoomButtons name="timeline" viewport={timeline?.viewport} fit={fit} />
          <IconButton
            icon="fold"
            label={FOLD}
            shortcut="Shift+I"
            aria-pressed={folded}
            onClick={() => setFolded(!folded)}
          />
        </div>
      </div>
      <div className="graph" style={{ height }}>
        <LaneCanvas
          graph="Timeline"
          label="The frame's passes and draws, one lane per target. The list of draws holds the same."
          scroller={scroller}
          content={content}
          canvas={canvas}
        />
      </div>
      {timeline && <PositionBar label="Position in the frame" viewport={timeline.viewport} />}
      <Splitter label="Height of the timeline" edge="bottom" size={height} onResize={setHeight} />
    </section>
  );
}
