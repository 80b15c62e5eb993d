// The picture pane of a capture: any output of the chosen draw's pass, or any texture that the draw read.
import { useEffect, useMemo, useRef, type ReactNode } from 'react';
import type { CaptureModel } from '../../client/capture-model';
import { whyPicturedWhole } from '../../client/capture-notes';
import { formatSize, plural, sentence } from '../../client/format';
import type { InspectorState, PictureMode } from '../../client/picture-address';
import { profileOf } from '../../client/picture-profiles';
import { prefetch } from '../../client/picture-store';
import { chosenSubject, planFor, subjectsOf, type Subject } from '../../client/picture-subjects';
import { whyNoBackend } from '../../replay/apis';
import { DrawLink, ViewLink } from '../capture/links';
import { useCapture, useViewer } from '../capture/viewer';
import { Choice } from '../controls/Choice';
import { Message } from '../controls/Message';
import { useCostMap } from '../replay/CostMap';
import { EditList } from '../replay/EditList';
import { ExactHistory } from '../replay/ExactHistory';
import { useOverdraw } from '../replay/Overdraw';
import { useReplay } from '../replay/queries';
import { CostNote, StatusNote, VerdictNote } from '../replay/ReplayNotes';
import { ReplayTools } from '../replay/ReplayTools';
import { useWire } from '../replay/Wire';
import { planesOf } from './fields';
import { Inspector, Note } from './Inspector';
import { History, PassFigures } from './PassFigures';
import { usePlannedPictures, type Loaded, type Wanted } from './planned-pictures';
import { Subjects } from './Subjects';

const MODES: { value: PictureMode; text: string; title: string }[] = [
  { value: 'picture', text: 'Picture', title: 'The target as this draw left it' },
  { value: 'change', text: 'Change', title: 'What this draw changed, amplified (X)' },
  { value: 'wipe', text: 'Wipe', title: 'Before and after the whole pass (V)' },
];

/** How the picture on view falls short of the one that was asked for. */
function Shortfalls({ loaded: { wanted, shown } }: { loaded: Loaded }): ReactNode {
  const { model, state } = useViewer();
  if (!shown) return null;
  const offer = !state.replay && wanted.plan.shown !== null && !whyNoBackend(model.capture.api) && (
    <>
      {' '}
      <ViewLink to={{ replay: 'picture' }}>Replay it</ViewLink>
    </>
  );
  const { plan, draw, mode } = wanted;
  const at = plan.shown ?? draw;
  const reduced = [shown.texels, shown.before].find(
    (texels) => texels && texels.width * texels.height < plan.full.width * plan.full.height,
  );
  const budget = model.capture.notes.filter((note) => /budget|^To keep/.test(note)).join(' ') || undefined;
  const whole = whyPicturedWhole(model.capture.notes, model.passOf(draw));
  const unkept =
    model.capture.api === 'webgpu'
      ? 'WebGPU passes are pictured whole'
      : budget
        ? 'the capture’s budget left it out'
        : 'the capture did not keep one';
  const together = mode === 'change' && plan.since !== null ? at - plan.since : 1;
  return (
    <>
      {mode !== 'picture' && !shown.before && (
        <Note trouble>
          The {mode === 'wipe' ? 'pass’s' : 'draw’s'} before and after were not both kept, so there is nothing
          to compare.
        </Note>
      )}
      {together > 1 && (
        <Note trouble>
          Some draws have no picture, so this is the change of {plural(together, 'draw')} together:{' '}
          <DrawLink draw={plan.since! + 1} /> to <DrawLink draw={at} />.{offer}
        </Note>
      )}
      {!shown.before && at !== draw && (
        <Note trouble>
          <span title={budget}>
            This draw has no picture: {whole ? `its pass is pictured whole, ${whole}` : unkept}.
          </span>{' '}
          Showing the nearest,{' '}
          {at < model.firstDraw(model.passOf(draw)) ? (
            'from before the pass'
          ) : (
            <>
              after <DrawLink draw={at} />, {plural(Math.abs(at - draw), 'draw')}{' '}
              {at < draw ? 'earlier' : 'later'}
            </>
          )}
          .{offer}
        </Note>
      )}
      {reduced && (
        <Note>
          {shown.before ? 'Approximate: compared at' : 'Reduced to'} {formatSize(reduced)} from{' '}
          {formatSize(plan.full)}
          {at === draw && offer}
        </Note>
      )}
    </>
  );
}

function factsOf(model: CaptureModel, subject: Subject): string | undefined {
  const target = model.target(subject.target);
  const output = subject.kind === 'output' && model.frame.passes[subject.pass]!.outputs[subject.output]!;
  const { name, format } = profileOf(model, subject.target, output ? output.aspect : 'Color');
  return target && [name, formatSize(target), format].filter(Boolean).join(' · ');
}

function want(model: CaptureModel, draw: number, state: InspectorState): Wanted | null {
  const subject = chosenSubject(model, subjectsOf(model, draw), state.subject);
  if (!subject) return null;
  const plan = planFor(model, subject, draw, state);
  const mode = subject.kind === 'output' ? state.mode : 'picture';
  return { plan, draw, mode, profile: profileOf(model, subject.target, plan.aspect) };
}

/** The picture that a step or two would want is fetched while this one is looked at. */
function usePrefetch(model: CaptureModel, loaded: Loaded | null, pending: boolean): void {
  const viewer = useViewer();
  const lastDraw = useRef(0);
  useEffect(() => {
    if (!loaded || pending) return;
    const { draw } = loaded.wanted;
    const way = draw < lastDraw.current ? -1 : 1;
    lastDraw.current = draw;
    const plans = [way, -way, 2 * way].map(
      (by) => model.frame.draws[draw + by] && want(model, draw + by, viewer.state.inspector)?.plan,
    );
    const fetching = new AbortController();
    void prefetch(
      model,
      plans.flatMap((plan) => (plan ? [plan.picture, plan.before] : [])),
      fetching.signal,
    );
    return () => fetching.abort();
  }, [model, viewer, loaded, pending]);
}

export function CaptureInspector(): ReactNode {
  const viewer = useViewer();
  const {
    model,
    draw,
    state: { inspector: state, replay: view },
  } = useCapture();
  const { ready, edits } = useReplay();
  const { subject: id, mode, level, layer, stencil } = state;
  const subjects = useMemo(() => subjectsOf(model, draw), [model, draw]);
  const subject = chosenSubject(model, subjects, id);
  const output = subject?.kind === 'output' ? subject : null;
  const difference = view === 'difference' && mode === 'picture';
  const wanted = useMemo(() => {
    const planned = want(model, draw, { subject: id, mode, level, layer, stencil, texel: null, zoom: null });
    return planned && ready && output
      ? { ...planned, replay: { ready, edits, output: output.output, difference } }
      : planned;
  }, [model, draw, id, mode, level, layer, stencil, ready, edits, output, difference]);
  const tool = output && mode !== 'wipe' ? view : null;
  const wire = useWire(draw, tool === 'wire');
  const overdraw = useOverdraw(draw, tool === 'overdraw' ? 'draw' : tool === 'fragments' ? 'fragment' : null);
  const cost = useCostMap(draw, tool === 'cost');
  const loaded = usePlannedPictures(model, wanted);
  const pending = !!wanted && loaded?.wanted !== wanted;
  usePrefetch(model, loaded, pending);

  const change = (part: Partial<InspectorState>, burst?: string) =>
    viewer.update({ inspector: { ...viewer.state.inspector, ...part } }, burst);
  const choose = (next: Subject) => {
    // The outputs of a pass lie on top of each other, so the place in them carries over.
    const [from, to] = [model.target(subject?.target ?? 0), model.target(next.target)];
    const place = from?.width === to?.width && from?.height === to?.height ? {} : { texel: null, zoom: null };
    change({ subject: next.id, level: 0, layer: 0, stencil: false, ...place });
  };
  const cycle = (by: number) => () =>
    choose(subjects.at((subjects.indexOf(subject!) + by) % subjects.length)!);
  // A tool that takes the picture's place gives way to another view of it.
  const show = (to: PictureMode) =>
    viewer.update({
      inspector: { ...viewer.state.inspector, mode: to },
      replay: view && view !== 'wire' ? 'picture' : view,
    });
  const toggle = (label: string, key: string, to: PictureMode) => ({
    label,
    keys: [key],
    disabled: !output,
    run: () => show(mode === to ? 'picture' : to),
  });
  const aspects = new Set(
    subject?.kind === 'input' ? subject.texture?.planes.map(({ aspect }) => aspect) : [],
  );
  const { verdict, refusal } = loaded ?? {};
  const names = verdict?.edited ? (['Unedited', 'Edited'] as const) : (['Captured', 'Replayed'] as const);
  const why = loaded?.failure ?? loaded?.wanted.plan.missing;

  return (
    <Inspector
      shown={loaded?.shown ?? null}
      pending={pending}
      state={state}
      planes={planesOf(subject, wanted?.plan)}
      pairing={verdict && loaded?.wanted.replay?.difference ? { names, wipe: 0, onWipe: null } : undefined}
      overlay={wire.overlay ?? overdraw.overlay ?? cost.overlay}
      onChange={change}
      actions={[
        toggle('Show what this draw changed', 'X', 'change'),
        toggle('Wipe between before and after the pass', 'V', 'wipe'),
        { label: 'Next output or input', keys: ['O'], disabled: subjects.length < 2, run: cycle(1) },
        {
          label: 'Previous output or input',
          keys: ['Shift+O'],
          disabled: subjects.length < 2,
          run: cycle(-1),
        },
      ]}
      head={
        <Subjects
          subjects={subjects}
          chosen={subject}
          titleOf={(one) => factsOf(model, one)}
          onChoose={choose}
        />
      }
      tools={
        <>
          {output && <Choice label="View" value={mode} options={MODES} onChange={show} />}
          {aspects.size > 1 && (
            <Choice
              label="Aspect"
              value={stencil}
              options={[false, true].map((value) => ({ value, text: value ? 'Stencil' : 'Depth' }))}
              onChange={(to) => change({ stencil: to })}
            />
          )}
        </>
      }
      lastTools={output && <ReplayTools />}
      dock={view}
      notes={
        <>
          {wire.note}
          {overdraw.note}
          {cost.note}
          <StatusNote />
          {wanted?.replay && !loaded?.wanted.replay && <Note>Replaying…</Note>}
          {refusal && ready && (
            <Note trouble>
              <b>Not replayed.</b> {sentence(refusal)}
            </Note>
          )}
          {verdict ? (
            <VerdictNote
              verdict={verdict}
              brief={!!loaded?.wanted.replay?.difference}
              onTexel={(texel) => change({ texel })}
            />
          ) : (
            loaded && <Shortfalls loaded={loaded} />
          )}
          {verdict && !pending && <CostNote step={draw} />}
        </>
      }
      findings={
        <>
          {overdraw.side}
          {cost.side}
          <EditList />
        </>
      }
      empty={
        !wanted ? (
          <Message title="No picture">
            <p>
              {draw < 0 ? 'The frame has no draws.' : 'This step writes and reads no target that is known.'}
            </p>
          </Message>
        ) : (
          why && (
            <Message title={loaded?.failure ? 'The picture could not be loaded' : 'No picture'}>
              <p>{sentence(why)}</p>
              {!loaded?.failure &&
                output &&
                model.capture.notes.slice(0, 3).map((note) => <p key={note}>{note}</p>)}
            </Message>
          )
        )
      }
      history={(texel, look) => {
        if (!output || !loaded?.shown || loaded.wanted.profile !== wanted?.profile) return null;
        const key = `${output.target} ${wanted.plan.aspect}`;
        const of = { pass: output.pass, output: output.output, texel, look };
        const pictured = <History key={key} {...of} component={loaded.shown.texels.component} />;
        return ready ? <ExactHistory key={key} {...of} fallback={pictured} /> : pictured;
      }}
    >
      {output && !!wanted?.plan.picture && <PassFigures pass={output.pass} output={output.output} />}
    </Inspector>
  );
}
