// The inspector that captures and live targets share: a picture on a stage, with its controls and its figures.
import { useEffect, useMemo, useRef, useState, useSyncExternalStore, type ReactNode } from 'react';
import { componentKind } from '../../client/components';
import { formatCount, formatPercent, formatSize, plural } from '../../client/format';
import type { InspectorState, PictureMode, Texel } from '../../client/picture-address';
import {
  channelSets,
  choicesChanged,
  choicesFor,
  choose,
  displayFor,
  type ChannelSet,
  type Display,
  type Profile,
} from '../../client/picture-display';
import { CHANGE_COLOURS, lookOf, MARK_COLOURS, type Look } from '../../client/picture-paint';
import { inSlices } from '../../client/picture-slices';
import {
  difference,
  survey,
  surveying,
  UNUSUAL,
  type Box,
  type Difference,
} from '../../client/picture-statistics';
import { contains, type Size, type Texels } from '../../client/picture-texels';
import { recall, remember } from '../../client/preferences';
import { Choice } from '../controls/Choice';
import { Progress } from '../controls/Message';
import { useActions } from '../shell/actions';
import { DisplaySettings } from './DisplaySettings';
import { DockedNotes } from './DockedNotes';
import { PlaneControls, type Planes } from './fields';
import {
  displayActions,
  placeActions,
  planeActions,
  texelActions,
  viewActions,
  type PictureAction,
} from './picture-actions';
import { ChosenTexel, Readout, type Probed } from './Probe';
import { RangeSettings } from './RangeSettings';
import type { Scene, Stage } from './stage';
import type { Overlay } from './stage-paint';
import { StageView, WipeHandle, ZoomControls } from './StageView';
import './inspector.css';

export interface Shown {
  texels: Texels;
  /** What `mode` compares it with. Without one, the picture is shown by itself. */
  before: Texels | null;
  mode: PictureMode;
  /** Of the picture before any reduction. */
  full: Size;
  /** Likewise, if `before` is of another capture's target. */
  beforeFull?: Size;
  profile: Profile;
  /** Depth: where something was drawn. */
  drawn: Box | null;
}

/** For two pictures that are not one target before and after its own capture's work. */
export interface Pairing {
  /** Of `before`, and of the picture. */
  names: readonly [string, string];
  /** The share of the stage's width, from its left, that shows `before`. */
  wipe: number;
  /** Null shows no handle. */
  onWipe: ((wipe: number) => void) | null;
}

interface InspectorProps {
  shown: Shown | null;
  /** Another picture is on its way. */
  pending: boolean;
  state: InspectorState;
  planes: Planes | null;
  besideScope?: boolean;
  pairing?: Pairing;
  overlay?: Overlay;
  actions: PictureAction[];
  onChange(change: Partial<InspectorState>, burst?: string): void;
  /** The first row, the start and the end of the second, and the end of the first. */
  head: ReactNode;
  tools?: ReactNode;
  lastTools?: ReactNode;
  corner?: ReactNode;
  /** Over the picture, and in its place when there is none. */
  notes: ReactNode;
  empty: ReactNode;
  /** Puts the notes below the picture. Their strip is sized afresh when this changes. */
  dock?: string | null;
  /** In the side panel: first, for the chosen texel; before the settings; and after them. */
  history?(texel: Texel, look: Look): ReactNode;
  findings?: ReactNode;
  children?: ReactNode;
}

const BEFORE_AND_AFTER = ['Before', 'After'] as const;
const REST_MS = 100;
/** Where a capture's page stacks its panes, the side panel starts closed, and is remembered apart. */
const NARROW = '(max-width: 1080px)';
const sidePreference = () => (matchMedia(NARROW).matches ? 'inspector:narrow-side' : 'inspector-side');

function sideStartsOpen({ texel }: InspectorState): boolean {
  const remembered = recall(sidePreference());
  return remembered ? remembered === 'open' : !!texel || !matchMedia(NARROW).matches;
}

/** The last picture that stayed on view long enough to be surveyed, which must never slow stepping. */
function useRested<Viewed extends Shown>(viewed: Viewed | null): Viewed | null {
  const [rested, setRested] = useState<Viewed | null>(null);
  useEffect(() => {
    if (viewed) return inSlices(surveying(viewed.texels), () => setRested(viewed), REST_MS);
    setRested(null);
  }, [viewed]);
  return rested;
}

const CHANNEL_TITLES: Record<ChannelSet, string> = {
  rgb: 'The colours, whatever the alpha',
  r: 'Red alone (R)',
  g: 'Green alone (G)',
  b: 'Blue alone (B)',
  a: 'Alpha alone (Shift+A)',
  rgba: 'Alpha as opacity, over a chequerboard',
};

export function Note({ trouble, children }: { trouble?: boolean; children: ReactNode }): ReactNode {
  return (
    <p className="picture-note" data-trouble={!!trouble}>
      {children}
    </p>
  );
}

interface ChangeNoteProps {
  change: Difference;
  paired: boolean;
  onFrame(box: Box): void;
}

function ChangeNote({ change, paired, onFrame }: ChangeNoteProps): ReactNode {
  const { changed, largest, box, after } = change;
  if (!box) return <Note>No texel {paired ? 'differs' : 'changed'}</Note>;
  const ramp = CHANGE_COLOURS.map((colour) => `rgb(${colour.join()})`).join();
  return (
    <Note>
      {paired ? plural(changed, 'texel differs', 'texels differ') : `${plural(changed, 'texel')} changed`} (
      {formatPercent(changed / (after.width * after.height))})
      {largest > 0 && (
        <>
          <span className="change-ramp" style={{ background: `linear-gradient(90deg,${ramp})` }} />
          by up to {Number(largest.toPrecision(3))}
        </>
      )}{' '}
      <button className="link" onClick={() => onFrame(box)}>
        Zoom to it
      </button>
    </Note>
  );
}

/** Each count goes to its texels, a part of the picture at a time. */
function UnusualCounts({ texels, onFind }: { texels: Texels; onFind(cell: Texel): void }): ReactNode {
  const [visits, setVisits] = useState(0);
  const { unusual } = survey(texels);
  if (UNUSUAL.every((kind) => unusual[kind].count === 0)) return <span className="muted">All finite</span>;
  return UNUSUAL.map((kind) => {
    const { count, places } = unusual[kind];
    const visit = () => {
      onFind(places[visits % places.length]!);
      setVisits(visits + 1);
    };
    return (
      count > 0 && (
        <button
          key={kind}
          className="button small unusual"
          title={`Go to a texel with ${kind}`}
          onClick={visit}
        >
          <span aria-hidden style={{ background: `rgb(${MARK_COLOURS[kind].join()})` }}>
            {{ NaN: '×', '+Inf': '△', '-Inf': '▽' }[kind]}
          </span>
          {formatCount(count)} {kind}
        </button>
      )
    );
  });
}

/** Two captures' pictures share one range, so that equal values look the same, unless their formats differ. */
function looksOf(shown: Shown, display: Display, chosen: Partial<Display>): [own: Look, before: Look] {
  const { texels, before, beforeFull, profile } = shown;
  const own = lookOf(texels, display, profile);
  if (!before || !beforeFull) return [own, own];
  const other = lookOf(before, displayFor(profile, before.layout, chosen), profile);
  if (before.channels !== texels.channels || other.space !== own.space) return [own, other];
  const range = {
    from: Math.min(own.range.from, other.range.from),
    to: Math.max(own.range.to, other.range.to),
  };
  return [
    { ...own, range },
    { ...own, range, clear: other.clear },
  ];
}

/** The picture on view with its target's settings, worked out again only when either changes. */
function useViewed(shown: Shown | null) {
  const chosen = useSyncExternalStore(choicesChanged.subscribe, () => shown && choicesFor(shown.profile));
  const viewed = useMemo(() => {
    if (!shown || !chosen) return null;
    const display = displayFor(shown.profile, shown.texels.layout, chosen);
    const [look, beforeLook] = looksOf(shown, display, chosen);
    return { ...shown, display, look, beforeLook, altered: Object.keys(chosen).length > 0 };
  }, [shown, chosen]);
  const alone = viewed?.display.channels.length === 1 ? viewed.look.channels[0]! : null;
  const change = useMemo(
    () =>
      shown?.mode === 'change' && shown.before
        ? difference(shown.before, shown.texels, alone === null ? [0, 1, 2, 3] : [alone])
        : undefined,
    [shown, alone],
  );
  return { viewed, change };
}

export function Inspector(props: InspectorProps): ReactNode {
  const { shown, pending, state, planes, besideScope = false, pairing, overlay, onChange } = props;
  const [stage, setStage] = useState<Stage | null>(null);
  const side = useRef<HTMLElement>(null);
  const [ownWipe, setWipe] = useState(0.5);
  const { names, wipe, onWipe } = pairing ?? { names: BEFORE_AND_AFTER, wipe: ownWipe, onWipe: setWipe };
  const [sideOpen, setSideOpen] = useState(() => sideStartsOpen(state));
  const { viewed, change } = useViewed(shown);
  const rested = useRested(viewed);

  const texel = viewed && state.texel && contains(viewed.full, state.texel) ? state.texel : null;
  const floats = !!rested && componentKind(rested.texels.component) === 'float';
  const sets = channelSets(viewed?.texels.channels ?? 1);
  const probed: Probed | null = viewed && { ...viewed, names, aspect: viewed.profile.aspect };
  const scene: Scene | null = viewed && {
    layer: { texels: change?.after ?? viewed.texels, look: viewed.look, change },
    before:
      viewed.mode === 'wipe' && viewed.before ? { texels: viewed.before, look: viewed.beforeLook } : null,
    wipe,
    full: viewed.full,
    flip: viewed.display.flip,
    home: viewed.display.framed ? viewed.drawn : null,
    marks:
      floats && viewed.look.marks && !change && rested.texels === viewed.texels
        ? survey(rested.texels)
        : null,
    chosen: texel,
    overlay,
  };

  const set = (settings: Partial<Display> | null) => {
    if (viewed) choose(viewed.profile, settings);
    // A zoom of the user's own would hide the effect.
    if (settings?.framed !== undefined) stage?.fit();
  };
  const openSide = (open: boolean) => {
    remember(sidePreference(), open ? 'open' : 'closed');
    setSideOpen(open);
  };
  const chooseTexel = (next: Texel | null, close = false) => {
    onChange({ texel: next }, 'texel');
    if (!next) return;
    setSideOpen(true);
    side.current?.scrollTo(0, 0);
    stage?.reveal(next, close);
  };
  const stepTexel = (right: number, down: number) => {
    if (!texel || !viewed) return chooseTexel(stage?.pointed ?? stage?.middle() ?? null);
    const next = { x: texel.x + right, y: texel.y + (viewed.display.flip ? -down : down) };
    if (contains(viewed.full, next)) chooseTexel(next);
  };
  const findUnusual = (cell: Texel) => rested && chooseTexel(rested.texels.origin(cell, rested.full), true);
  const unusual = floats
    ? UNUSUAL.flatMap((kind) => survey(rested.texels).unusual[kind].places)[0]
    : undefined;

  const actions: PictureAction[] = [
    ...props.actions,
    ...viewActions(stage),
    ...(viewed ? displayActions(viewed.display, viewed.profile.aspect, sets, !viewed.look.invert, set) : []),
    ...planeActions(planes, onChange),
    ...texelActions(texel, stepTexel, () => chooseTexel(null)),
    { label: 'Go to a NaN or an infinity', disabled: !unusual, run: () => unusual && findUnusual(unusual) },
    { label: 'Hide or show the side panel', keys: ['I'], run: () => openSide(!sideOpen) },
  ];
  useActions(placeActions(actions, besideScope));
  const notes = (
    <>
      {change && <ChangeNote change={change} paired={!!pairing} onFrame={(box) => stage?.frame(box)} />}
      {viewed?.profile.aspect === 'Depth' && !viewed.drawn && <Note>Nothing is drawn in it</Note>}
      {props.notes}
    </>
  );

  return (
    <section className="panel inspector" aria-label="Inspector" aria-busy={pending}>
      {pending && <Progress label="Loading the picture" />}
      <div className="inspector-head">
        {props.head}
        <button
          className="button quiet square"
          aria-label="Side panel"
          title="Hide or show the side panel (I)"
          aria-pressed={sideOpen}
          onClick={() => openSide(!sideOpen)}
        >
          <svg className="icon" viewBox="0 0 16 16" aria-hidden>
            <path d="M2 3h12v10H2zM10 3v10" />
          </svg>
        </button>
        {props.corner}
      </div>
      <div className="inspector-body">
        <div className="inspector-main">
          <div className="toolbar">
            {props.tools}
            {viewed && sets.length > 0 && (
              <Choice
                label="Channels"
                value={viewed.display.channels}
                options={sets.map((value) => ({
                  value,
                  text: (value === 'rgb' ? value.slice(0, viewed.texels.channels) : value).toUpperCase(),
                  title: CHANNEL_TITLES[value],
                }))}
                onChange={(channels) => set({ channels })}
              />
            )}
            {planes && <PlaneControls planes={planes} onChange={onChange} />}
            {props.lastTools}
          </div>
          <StageView
            stage={stage}
            scene={scene}
            label={viewed ? `Picture of ${viewed.profile.name}` : 'No picture'}
            zoom={state.zoom}
            takesFocus={besideScope}
            onStage={setStage}
            onZoom={(zoom) => onChange({ zoom }, 'look')}
            onTap={chooseTexel}
          >
            {scene?.before && onWipe && <WipeHandle at={wipe} names={names} onChange={onWipe} />}
            {!viewed && <div className="picture-empty">{props.empty}</div>}
            {!props.dock && <div className="picture-notes">{notes}</div>}
          </StageView>
          {props.dock && <DockedNotes key={props.dock}>{notes}</DockedNotes>}
          <div className="inspector-foot">
            {stage && probed && viewed && (
              <Readout
                stage={stage}
                probed={probed}
                overlay={overlay}
                idle={
                  <span className="readout clip muted">
                    {formatSize(viewed.full)} {viewed.profile.format}
                    {viewed.profile.samples > 1 && `, resolved from ${viewed.profile.samples} samples`}
                    {!texel && <span className="dim"> · Click a texel to keep it</span>}
                  </span>
                }
              />
            )}
            {stage && viewed && <ZoomControls stage={stage} />}
            {viewed && floats && <UnusualCounts texels={rested.texels} onFind={findUnusual} />}
          </div>
        </div>
        {sideOpen && (viewed || pending) && (
          <aside ref={side} className="inspector-side" aria-label="Picture settings and figures">
            {probed && texel && (
              <ChosenTexel
                probed={probed}
                texel={texel}
                choose={chooseTexel}
                magnify={() => stage?.reveal(texel, true)}
              >
                {props.history?.(texel, probed.look)}
              </ChosenTexel>
            )}
            {props.findings}
            <div className="side-column">
              {viewed && (
                <DisplaySettings
                  display={viewed.display}
                  look={viewed.look}
                  aspect={viewed.profile.aspect}
                  altered={viewed.altered}
                  canBeUnusual={componentKind(viewed.texels.component) === 'float'}
                  set={set}
                />
              )}
              {props.children}
            </div>
            {viewed && rested && (
              <RangeSettings
                texels={rested.texels}
                counted={rested.look}
                look={viewed.look}
                aspect={rested.profile.aspect}
                fit={viewed.display.fit}
                set={set}
              />
            )}
          </aside>
        )}
      </div>
    </section>
  );
}
