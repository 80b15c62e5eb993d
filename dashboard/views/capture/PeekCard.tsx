// The picture of the draw or pass that is pointed at, beside the pointer.
import { useSyncExternalStore, type CSSProperties, type ReactNode } from 'react';
import { describeTarget, nanosecondsToMs, whatItDrew } from '../../client/capture-describe';
import { formatMs, plural } from '../../client/format';
import { profileOf } from '../../client/picture-profiles';
import { Tooltip } from '../controls/Tooltip';
import { Thumbnail } from '../inspector/Thumbnail';
import { useViewer } from './viewer';

const SIDE_PX = 256;

export function PeekCard(): ReactNode {
  const viewer = useViewer();
  const peek = useSyncExternalStore(viewer.peeked.subscribe, () => viewer.peeking);
  const { model } = viewer;
  if (!peek?.at || !model.frame.draws[peek.draw]) return null;
  const { draw, wholePass, unwritten, output = 0 } = peek;
  const pass = model.passOf(draw);
  const { outputs, draw_count } = model.frame.passes[pass]!;
  const { target: id = -1, aspect = 'Color' } = outputs[output] ?? {};
  const written = model.target(id);
  // The screen's own format is that of its colour alone.
  const target = written && { ...written, format: profileOf(model, id, aspect).format ?? undefined };
  const shown = unwritten ? model.pictureBefore(draw, output) : model.pictureAfter(draw, output);
  const { width = 1, height = 1 } = model.item('pictures', shown.picture) ?? {};
  const { gpu_ns, cpu_ns } = model.capture.history[pass] ?? {};
  const time = (name: string, ns?: number) =>
    `${name} ${nanosecondsToMs(ns) === null ? 'unknown' : formatMs(nanosecondsToMs(ns))}`;

  let note = '';
  if (!shown.picture) note = 'No picture of it was kept.';
  else if (unwritten) note = 'Not yet written in this frame. This is what it held before.';
  else if (!shown.exact)
    note = `Not pictured. This is from ${shown.draw === null ? 'before its pass' : `after ${model.drawName(shown.draw)}`}.`;
  else if (wholePass && model.reading.passes[pass]?.unread) note = 'Nothing reads what this pass writes.';

  return (
    <Tooltip at={peek.at} level={peek.beside}>
      <section
        className="peek"
        style={{ '--peek-height': `${SIDE_PX * Math.min(1, height / width)}px` } as CSSProperties}
      >
        <h3>
          {wholePass ? model.passName(pass) : model.drawName(draw)}
          <small>{wholePass ? plural(draw_count, 'step') : `in ${model.passName(pass)}`}</small>
        </h3>
        <p className="muted">
          {wholePass
            ? `Typical times: ${time('GPU', gpu_ns)}, ${time('CPU', cpu_ns)}`
            : whatItDrew(model, draw)}
        </p>
        {shown.picture !== 0 && (
          <Thumbnail capture={model} picture={shown.picture} side={SIDE_PX} target={target?.id} />
        )}
        {target && (
          <p className="muted">
            {model.targetName(target.id)}{' '}
            {!model.targetName(target.id).includes(target.format ?? '') && `· ${describeTarget(target)}`}
          </p>
        )}
        {note && <p className="trouble">{note}</p>}
      </section>
    </Tooltip>
  );
}
