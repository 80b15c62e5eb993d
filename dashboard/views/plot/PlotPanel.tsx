// The time plot of the whole stream, with its key, keys and tooltip.
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import type { Interval, StreamState } from '../../client/address';
import { captureAddress } from '../../client/capture-address';
import { INTERRUPTION } from '../../client/describe';
import { formatClock, formatMs, plural, sentence } from '../../client/format';
import { recall, remember } from '../../client/preferences';
import { formatReading } from '../../client/sensors';
import type { Plot, Recording, Stream } from '../../client/types';
import { bucketsIn, placeCaptures, SERIES, worstOf } from '../../timeline/plot-reading';
import { SENSOR_ROW_PX, sensorKinds } from '../../timeline/sensor-rows';
import { TimePlot, type PlotHover } from '../../timeline/time-plot';
import { useNotes } from '../archive/notes';
import { useRecordingCaptures } from '../capture/CaptureTable';
import { Icon } from '../controls/Icon';
import { Progress } from '../controls/Message';
import { Facts, Tooltip } from '../controls/Tooltip';
import { PositionBar, useZoomInAddress, zoomActions, ZoomButtons } from '../controls/Zoom';
import { useActions } from '../shell/actions';
import { go, openFrame, update } from '../shell/navigation';
import type { Playback } from '../stream/playback';
import { usePlotData } from './plot-data';
import { SeriesFigures, SeriesLabel, type SeriesName } from './series';

const EVENTS_SHOWN = 4;

const selectRange = (range: Interval) => update({ range, tab: 'statistics' });

function Readings({ plot, bucket }: { plot: Plot; bucket: number }): ReactNode {
  return (
    <Facts
      rows={plot.sensors.map((series) => {
        const [min, max] = [series.min[bucket], series.max[bucket]];
        if (min == null || max == null) return [series.label, <span className="muted">unknown</span>];
        const text = formatReading(series, min, max);
        return [
          series.label,
          series.throttled[bucket] ? <span className="trouble">{text}, throttled</span> : text,
        ];
      })}
    />
  );
}

function PlotTooltip({
  hover: { at, plot, bucket, gap, events, slowed, interrupted, capture, notes },
  expired,
}: {
  hover: PlotHover;
  expired: boolean;
}): ReactNode {
  if (capture) {
    return (
      <Tooltip at={at}>
        <section>
          <h3>Capture of frame {capture.frame}</h3>
          <p className="muted">Click to step through it.</p>
        </section>
      </Tooltip>
    );
  }
  if (notes.length > 0) {
    return (
      <Tooltip at={at}>
        {notes.slice(0, EVENTS_SHOWN).map(({ frame, by, text }, index) => (
          <section key={index}>
            <h3>
              Note on frame {frame} <small>by {by}</small>
            </h3>
            <p>{text}</p>
          </section>
        ))}
      </Tooltip>
    );
  }
  if (bucket === null && !gap && !slowed && !interrupted && events.length === 0) return null;
  const frames = bucket === null ? 0 : plot.frames[bucket]!;
  const figure = (which: 'min' | 'mean' | 'max') => (name: SeriesName) =>
    formatMs(plot[name][which][bucket ?? -1] ?? null);
  return (
    <Tooltip at={at}>
      {bucket !== null && (
        <section>
          <h3>
            Frame {worstOf(plot, bucket).frame}
            <small>
              {frames > 1 && `the worst of ${frames}, `}at {formatClock(plot.at_ms[bucket]!, 3)}
            </small>
          </h3>
          <SeriesFigures
            columns={
              frames > 1
                ? { Longest: figure('max'), Mean: figure('mean'), Shortest: figure('min') }
                : { Time: figure('max') }
            }
          />
          {plot.sensors.length > 0 && (
            <div className="readings">
              <Readings plot={plot} bucket={bucket} />
            </div>
          )}
          <p className="muted">{!expired && 'Click to open it.'} Drag for statistics.</p>
        </section>
      )}
      {slowed && (
        <section>
          <h3>
            {plural(slowed.frames, 'frame')} slowed <small>from frame {slowed.first_frame}</small>
          </h3>
          <p className="muted">
            By a capture or a live picture. The plot and statistics leave such frames out.
          </p>
        </section>
      )}
      {interrupted && (
        <section>
          <h3>
            {plural(interrupted.frames, 'frame')} interrupted{' '}
            <small>from frame {interrupted.first_frame}</small>
          </h3>
          <p className="muted">{INTERRUPTION} is no hitch. The plot and statistics leave such frames out.</p>
        </section>
      )}
      {gap && (
        <section>
          <h3>
            {plural(gap.frames, 'frame')} lost <small>from frame {gap.first_frame}</small>
          </h3>
          <p>{sentence(gap.reason)}</p>
        </section>
      )}
      {events.slice(0, EVENTS_SHOWN).map((event, index) => (
        <section key={index}>
          <h3>
            {event.name} <small>{event.severity}</small>
          </h3>
          {event.text && <p>{event.text}</p>}
        </section>
      ))}
    </Tooltip>
  );
}

interface PlotPanelProps {
  recording: Recording;
  stream: Stream;
  state: StreamState;
  playback: Playback;
}

export function PlotPanel({ recording, stream, state, playback }: PlotPanelProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [plot, setPlot] = useState<TimePlot>();
  const [hover, setHover] = useState<PlotHover | null>(null);
  const { whole, detail, loading, error } = usePlotData(playback, state.plot);
  const listed = useRecordingCaptures(recording).captures;
  const captures = useMemo(() => {
    const own = (listed ?? []).flatMap(({ id, state, frame, ...rest }) =>
      state === 'stored' && rest.stream === stream.id && frame !== null ? { id, frame } : [],
    );
    return whole ? placeCaptures(own, whole, detail) : [];
  }, [listed, stream.id, whole, detail]);
  const written = useNotes(`recordings/${recording.id}`).notes;
  const notes = useMemo(
    () =>
      (written ?? []).flatMap(({ frame, by, text, ...place }) =>
        frame !== null && place.stream === stream.id && place.capture === null ? { frame, by, text } : [],
      ),
    [written, stream.id],
  );
  const [deviceShown, setDeviceShown] = useState(() => recall('device-rows') !== 'hidden');
  const kinds = useMemo(() => sensorKinds(whole), [whole]);
  const sensors = useMemo(() => (deviceShown ? kinds : []), [deviceShown, kinds]);
  const toggleDevice = () => {
    remember('device-rows', deviceShown ? 'hidden' : 'shown');
    setDeviceShown(!deviceShown);
  };
  // A live stream's count can be a second older than the frame on view.
  const framesSince = Math.max(0, (playback.frame?.number ?? 0) - (stream.last_frame ?? 0));
  const opened = playback.stored?.frame;
  const [openedFrom, openedTo] = opened
    ? [opened.begin_at_ms, opened.begin_at_ms + (opened.frame_ms.now ?? 0)]
    : [];

  useEffect(() => {
    const created = new TimePlot(frame.current!, canvas.current!, {
      hover: setHover,
      openFrame,
      openCapture: (id) => go(captureAddress(id)),
      openNote: (note) => update({ frame: note.frame, exact: true, draw: null, tab: 'notes' }),
      selectRange,
    });
    setPlot(created);
    return () => created.dispose();
  }, []);
  useEffect(() => {
    const cursor =
      openedFrom === undefined || openedTo === undefined ? null : { from: openedFrom, to: openedTo };
    plot?.show({ whole, detail, range: state.range, cursor, captures, notes, sensors });
  }, [plot, whole, detail, state.range, captures, notes, sensors, openedFrom, openedTo]);
  useZoomInAddress(plot?.viewport, 'plot', state.plot);

  const fit = () => plot?.viewport.show(null);
  const openSlowest = () => {
    const source = state.plot ? detail : whole;
    if (!source || !plot) return;
    const { max, max_frame } = source.frame_ms;
    const [slowest = -1] = bucketsIn(source, plot.viewport.state.view).sort((a, b) => max[b]! - max[a]!);
    const number = max_frame[slowest];
    if (number != null) openFrame(number);
  };
  /** Moves one end of the range to the frame on view. The other stays, unless that would cross them. */
  const markRange = (end: 'from' | 'to') => {
    const shown = playback.current();
    if (!shown || !whole) return;
    // A range holds the frames that end in it, so each mark goes half a frame clear of an end.
    const at = shown.begin_at_ms + (shown.frame_ms.now ?? 0) * (end === 'from' ? 0.5 : 1.01);
    const [all, moved] = [
      { from: whole.from_at_ms, to: Math.max(whole.to_at_ms, at + 1), [end]: at },
      state.range && { ...state.range, [end]: at },
    ];
    selectRange(moved && moved.from < moved.to ? moved : all);
  };
  useActions([
    ...zoomActions('Time plot', plot?.viewport, fit),
    { group: 'Time plot', label: 'Open the slowest frame on view', keys: ['X'], run: openSlowest },
    { group: 'Time plot', label: 'Start the range at this frame', keys: ['['], run: () => markRange('from') },
    { group: 'Time plot', label: 'End the range at this frame', keys: [']'], run: () => markRange('to') },
    {
      group: 'Time plot',
      label: 'Zoom to the range',
      keys: ['Shift+Z'],
      disabled: !state.range,
      run: () => plot?.viewport.show(state.range),
    },
    {
      group: 'Time plot',
      label: "Hide or show the device's readings",
      keys: ['Shift+D'],
      disabled: kinds.length === 0,
      run: toggleDevice,
    },
  ]);

  return (
    <section
      className="plot panel"
      aria-label="Time plot"
      style={{ height: `calc(var(--plot-height) + ${sensors.length * SENSOR_ROW_PX}px)` }}
    >
      <div className="toolbar slim">
        <h2 className="wide-only">Time plot</h2>
        <ul className="legend" aria-label="Key" title="Each line follows the longest frame at that point">
          {SERIES.map((name) => (
            <li key={name}>
              <SeriesLabel name={name} />
            </li>
          ))}
        </ul>
        <span className="spacer" />
        {error ? (
          <span className="trouble clip">
            <Icon name="warning" /> {sentence(error.message)}
          </span>
        ) : (
          <span className="muted wide-only">{plural(stream.frames + framesSince, 'frame')}</span>
        )}
        {kinds.length > 0 && (
          <button
            className="button"
            aria-pressed={deviceShown}
            title="Thermal state, clocks and battery (Shift+D)"
            onClick={toggleDevice}
          >
            Device
          </button>
        )}
        <div className="cluster">
          <ZoomButtons name="plot" viewport={plot?.viewport} fit={fit} />
        </div>
      </div>
      <div
        ref={frame}
        className="graph"
        data-graph="Time plot"
        tabIndex={0}
        role="img"
        aria-label="Frame, GPU and CPU time over the recording. The Statistics tab sums it up."
      >
        {loading && <Progress label="Loading the plot" />}
        <canvas ref={canvas} />
      </div>
      {plot && <PositionBar label="Position in the recording" viewport={plot.viewport} />}
      {hover && <PlotTooltip hover={hover} expired={playback.expired} />}
    </section>
  );
}
