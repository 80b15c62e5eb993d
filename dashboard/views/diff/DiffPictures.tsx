// The chosen row's two pictures in the inspector: by wipe, by flicker, as their difference, or either alone.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import type { DiffView } from '../../client/diff-address';
import {
  chosenPair,
  pairedSubjects,
  planPair,
  type PairedSubject,
  type PairPlan,
  type SidePicture,
} from '../../client/diff-pictures';
import { formatSize, sentence } from '../../client/format';
import type { InspectorState } from '../../client/picture-address';
import { drawnDepth, type Box } from '../../client/picture-statistics';
import { contentKey, loadPicture } from '../../client/picture-store';
import { Choice } from '../controls/Choice';
import { Message } from '../controls/Message';
import { FIXED } from '../draw/bytes';
import { planesOf } from '../inspector/fields';
import { Inspector, Note, type Shown } from '../inspector/Inspector';
import { Subjects } from '../inspector/Subjects';
import type { DiffViewProps } from './view';

/** Each side is shown this long. Twice a second is well under the rate of flashes that can cause a seizure. */
const FLICKER_MS = 500;

interface Loaded {
  plan: PairPlan;
  /** If only one side has a picture, it is `texels`. */
  shown: Omit<Shown, 'mode'> | null;
}

const union = (a: Box | null, b: Box | null): Box | null =>
  a && b
    ? {
        left: Math.min(a.left, b.left),
        top: Math.min(a.top, b.top),
        right: Math.max(a.right, b.right),
        bottom: Math.max(a.bottom, b.bottom),
      }
    : (a ?? b);

async function loadSide(side: SidePicture | null, signal: AbortSignal) {
  if (!side?.picture) return null;
  const { capture, picture, plan, profile } = side;
  const texels = await loadPicture(capture, picture, signal);
  const framing = plan.framing ? await loadPicture(capture, plan.framing, signal) : texels;
  const drawn = plan.aspect === 'Depth' ? drawnDepth(framing, profile.clear).box : null;
  return { texels, full: plan.full, profile, drawn };
}

async function load(plan: PairPlan, signal: AbortSignal): Promise<Loaded> {
  const [left, right] = await Promise.all([loadSide(plan.left, signal), loadSide(plan.right, signal)]);
  const alone = right ?? left;
  if (!left || !right) return { plan, shown: alone && { ...alone, before: null } };
  const drawn = union(left.drawn, right.drawn);
  return { plan, shown: { ...right, drawn, before: left.texels, beforeFull: left.full } };
}

/** Whether the left side is on view. With reduced motion it changes only when the user asks. */
function useFlicker(
  on: boolean,
): [left: boolean, flip: () => void, moving: boolean, setMoving: (to: boolean) => void] {
  const [left, setLeft] = useState(false);
  const [moving, setMoving] = useState(() => !matchMedia('(prefers-reduced-motion: reduce)').matches);
  useEffect(() => {
    if (!on || !moving) return;
    const timer = setInterval(() => setLeft((was) => !was), FLICKER_MS);
    return () => clearInterval(timer);
  }, [on, moving]);
  const flip = () => {
    setMoving(false);
    setLeft(!left);
  };
  return [left, flip, moving, setMoving];
}

/** How the pictures on view fall short of the two that were asked for. */
function Shortfalls({ loaded: { plan, shown } }: { loaded: Loaded }): ReactNode {
  if (!shown) return null;
  const { left, right, names, standIn } = plan;
  const [had, lacking, other] = right?.picture ? [names[1], names[0], left] : [names[0], names[1], right];
  const resized = shown.beforeFull && formatSize(shown.beforeFull) !== formatSize(shown.full);
  const reductions = [left, right].map((side) => side?.capture.item('pictures', side.picture)?.reduced);
  const reduced = reductions.includes(true);
  const sizes = [shown.before, shown.texels].flatMap((texels) => (texels ? formatSize(texels) : []));
  const unalike = reductions.every(Boolean) && sizes[0] !== sizes[1] && !resized;
  return (
    <>
      {!shown.before && (
        <Note trouble>
          {had} alone: “{lacking}” {other ? 'has no picture of it' : 'does not have it'}.
        </Note>
      )}
      {standIn && (
        <Note trouble>
          This draw’s pictures were not both kept. Showing the next that were, after {standIn.draw!.name}.
        </Note>
      )}
      {resized && (
        <Note trouble>
          {names[0]} is {formatSize(shown.beforeFull!)} and {names[1].toLowerCase()} {formatSize(shown.full)}.
          One is stretched over the other, and their nearest texels are compared.
        </Note>
      )}
      {unalike && (
        <Note trouble>
          The two were reduced differently and hold other texels, so a difference may be false.
        </Note>
      )}
      {reduced && <Note>Approximate: reduced to {[...new Set(sizes)].join(' and ')}</Note>}
    </>
  );
}

export function DiffPictures({ model, state, row, update }: DiffViewProps): ReactNode {
  const { view, inspector } = state;
  const { level, layer, stencil } = inspector;
  const pairs = useMemo(() => pairedSubjects(model, row), [model, row]);
  const subjects = useMemo(() => pairs.map(({ subject }) => subject), [pairs]);
  const pair = chosenPair(pairs, inspector.subject);
  const plan = useMemo(
    () =>
      pair &&
      planPair(model, row, pair, {
        subject: null,
        mode: 'picture',
        texel: null,
        zoom: null,
        level,
        layer,
        stencil,
      }),
    [model, row, pair, level, layer, stencil],
  );
  const contents = [plan?.left, plan?.right].map((side) => side && contentKey(side.capture, side.picture));
  const { data, error, isFetching } = useQuery({
    ...FIXED,
    queryKey: ['diff pictures', model.base.id, model.head.id, row.index, pair?.subject.id, ...contents],
    queryFn: ({ signal }) => load(plan!, signal),
    enabled: !!plan,
    placeholderData: keepPreviousData,
    // The store of pictures keeps them, within its own budget.
    gcTime: 0,
  });
  const loaded = plan && !error ? data : undefined;
  const mode = view === 'difference' ? 'change' : 'wipe';
  const shown = useMemo(
    (): Shown | null => (loaded?.shown ? { ...loaded.shown, mode } : null),
    [loaded, mode],
  );
  const [flickeredLeft, flip, moving, setMoving] = useFlicker(view === 'flicker' && !!shown?.before);
  const names = (loaded?.plan ?? plan)?.names ?? ['Base', 'Head'];
  const leftAlone = view === 'base' || (view === 'flicker' && flickeredLeft);

  const change = (part: Partial<InspectorState>, burst?: string) =>
    update({ inspector: { ...inspector, ...part } }, burst);
  const choose = (next: PairedSubject) => {
    // The outputs of a pass lie on top of each other, so the place in them carries over.
    const place = next.output && pair?.output ? {} : { texel: null, zoom: null };
    change({ subject: next.subject.id, level: 0, layer: 0, stencil: false, ...place });
  };
  const cycle = (by: number) => () => choose(pairs.at((pairs.indexOf(pair!) + by) % pairs.length)!);
  const views: { value: DiffView; text: string; title: string; key: string }[] = [
    { value: 'wipe', text: 'Wipe', title: 'Wipe between the two pictures', key: 'V' },
    { value: 'flicker', text: 'Flicker', title: 'Flicker between the two pictures', key: 'C' },
    { value: 'difference', text: 'Difference', title: 'Show the difference, amplified', key: 'X' },
    { value: 'base', text: names[0], title: `Show “${names[0]}” alone`, key: '1' },
    { value: 'head', text: names[1], title: `Show “${names[1]}” alone`, key: '2' },
  ];
  const own = plan?.right ?? plan?.left;
  const why =
    error?.message ?? (loaded && (own?.plan.missing ?? 'Neither capture kept a picture of it here.'));

  return (
    <Inspector
      shown={shown}
      pending={isFetching}
      state={inspector}
      planes={planesOf(pair?.subject, own?.plan)}
      pairing={{
        names,
        wipe: view === 'wipe' ? state.wipe : Number(leftAlone),
        onWipe: view === 'wipe' ? (wipe) => update({ wipe }, 'wipe') : null,
      }}
      onChange={change}
      actions={[
        ...views.map(({ value, title, key }) => ({
          label: title,
          keys: [key],
          run: () => update({ view: value }),
        })),
        { label: 'Flicker by hand', keys: ['Space'], disabled: view !== 'flicker', run: flip },
        { label: 'Next output or input', keys: ['O'], disabled: pairs.length < 2, run: cycle(1) },
        { label: 'Previous output or input', keys: ['Shift+O'], disabled: pairs.length < 2, run: cycle(-1) },
      ]}
      head={
        <Subjects
          subjects={subjects}
          chosen={pair?.subject}
          titleOf={(subject) => {
            const { output } = pairs[subjects.indexOf(subject)]!;
            return output
              ? [...new Set([output.base_format, output.head_format])].filter(Boolean).join(' → ')
              : undefined;
          }}
          onChoose={(subject) => choose(pairs[subjects.indexOf(subject)]!)}
        />
      }
      tools={
        <>
          <Choice
            label="View"
            value={view}
            options={views.map(({ key, ...option }) => ({ ...option, title: `${option.title} (${key})` }))}
            onChange={(to) => update({ view: to })}
          />
          {view === 'flicker' && (
            <span className="cluster">
              <button className="button quiet" title="Show the other picture (Space)" onClick={flip}>
                Switch
              </button>
              <button className="button quiet" onClick={() => setMoving(!moving)}>
                {moving ? 'Pause' : 'Play'}
              </button>
            </span>
          )}
        </>
      }
      notes={
        <>
          {shown?.before && view !== 'wipe' && view !== 'difference' && (
            <Note>
              <b className="diff-on-view">{names[leftAlone ? 0 : 1]}</b>
            </Note>
          )}
          {loaded && <Shortfalls loaded={loaded} />}
        </>
      }
      empty={
        (why || !plan) && (
          <Message title={error ? 'The pictures could not be loaded' : 'No pictures'}>
            <p>{why ? sentence(why) : 'It writes and reads no target that is known.'}</p>
          </Message>
        )
      }
    />
  );
}
