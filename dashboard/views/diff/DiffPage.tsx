// The page that compares two captures: it loads them, or says why it cannot, and lays out the comparison.
import { useQuery } from '@tanstack/react-query';
import { useMemo, type ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress } from '../../client/address';
import { captureAddress } from '../../client/capture-address';
import { getCaptureDocument } from '../../client/capture-api';
import { CaptureModel } from '../../client/capture-model';
import { swapped, type DiffAddress, type SideName } from '../../client/diff-address';
import { DiffModel, differs, getCaptureDiff, SIDES, type DiffRow } from '../../client/diff-model';
import { chosenPair, pairedSubjects } from '../../client/diff-pictures';
import type { FirstDifference } from '../../client/diff-types';
import { sentence } from '../../client/format';
import { usePanelSize } from '../capture/panel-size';
import { Icon, IconButton } from '../controls/Icon';
import { Message, Progress } from '../controls/Message';
import { Splitter } from '../controls/Splitter';
import { FIXED } from '../draw/bytes';
import { useActions } from '../shell/actions';
import { go, useTitle } from '../shell/navigation';
import { TopBar } from '../shell/TopBar';
import { DiffDetails } from './DiffDetails';
import { DiffList } from './DiffList';
import { DiffPictures } from './DiffPictures';
import { drawInWords, Mark, markOf, passInWords } from './marks';
import { useDiffState, type DiffViewProps } from './view';
import './diff.css';

const TITLES: Record<SideName, string> = { base: 'Base', head: 'Head' };

/** The same draw, or the pass's last, in each side's own viewer. */
function ViewerLinks({ model, row: { pass, draw }, state }: DiffViewProps): ReactNode {
  return SIDES.map((side) => {
    const index = pass[side];
    const last =
      index !== null && model[side].frame.passes[index]!.draw_count > 0 ? model[side].lastDraw(index) : null;
    const at = draw ? draw[side] : last;
    if (at === null) return null;
    const address = captureAddress(model[side].id, {
      draw: at,
      detail: state.tab,
      inspector: state.inspector,
    });
    return (
      <Link
        key={side}
        className="button quiet"
        href={formatAddress(address)}
        title={`Open it in the ${side}’s capture`}
      >
        <Icon name="pop-out" />
        {TITLES[side]}
      </Link>
    );
  });
}

function Heading(props: DiffViewProps & { chosen: boolean; onFirst: (() => void) | undefined }): ReactNode {
  const { model, row, chosen, onFirst } = props;
  const { pass, draw } = row;
  const first = pass.first && pass.first.pass !== model.diff.first?.pass && model.rowAt(pass.first) === row;
  return (
    <header className="diff-heading toolbar">
      <h2 className="clip">
        <Mark name={markOf(row)} />
        {draw ? (
          <>
            {draw.name} <span className="muted">in {pass.name}</span>
          </>
        ) : (
          <>
            {pass.name} {!chosen && <span className="muted">is the frame’s last pass</span>}
          </>
        )}
      </h2>
      <p className="muted">
        {draw ? drawInWords(draw) : passInWords(pass)}
        {first && pass.first!.from !== pass.first!.to && ` ${pass.first!.text}`}
      </p>
      <span className="cluster">
        <button
          className="button"
          title="The pass’s first draw whose picture differs, or else its first that changed (Shift+L)"
          disabled={!onFirst}
          onClick={onFirst}
        >
          First in this pass
        </button>
        <ViewerLinks {...props} />
      </span>
    </header>
  );
}

function Comparison({ model, address }: { model: DiffModel; address: DiffAddress }): ReactNode {
  const [state, update] = useDiffState(address);
  const { diff } = model;
  const { draw, pass, nth } = state;
  const chosen = useMemo(() => model.find({ draw, pass, nth }), [model, draw, pass, nth]);
  const row = chosen ?? model.outcome;
  const [height, setHeight] = usePanelSize('capture:diff-height', innerHeight * 0.32, 90, innerHeight - 440);
  useTitle(
    `${diff.head.app ?? 'Captures'}: ${diff.base.build ?? 'base'} against ${diff.head.build ?? 'head'}`,
  );

  /** A change can cost time and leave the picture alone, so with no differing picture it goes to the first change. */
  const toFirst = (first: FirstDifference | null, rows: DiffRow[]) => {
    const to = first ? model.rowAt(first) : rows.find((one) => differs(one, true));
    if (!to) return undefined;
    return () => {
      const pairs = pairedSubjects(model, to);
      const guilty = pairs[first?.output ?? -1];
      const subject = guilty && guilty !== chosenPair(pairs, null) ? guilty.subject.id : null;
      update({ ...model.placeOf(to), tab: null, inspector: { ...state.inspector, subject } });
    };
  };
  const first = toFirst(diff.first, model.rows);
  const firstInPass = row && toFirst(row.pass.first, model.drawsOf(row));
  const step = (by: 1 | -1, ownOnly: boolean) => () => {
    const to = model.seek(chosen, by, (one) => differs(one, ownOnly || state.only === 'own'));
    if (to) update(model.placeOf(to), 'step');
  };
  const swap = () => go(swapped({ ...address, state }));
  useActions(
    [
      { label: 'Go to the first differing draw', keys: ['L'], disabled: !first, run: () => first?.() },
      {
        label: 'Go to the first in this pass',
        keys: ['Shift+L'],
        disabled: !firstInPass,
        run: () => firstInPass?.(),
      },
      { label: 'Next difference', keys: ['J'], repeats: true, run: step(1, false) },
      { label: 'Previous difference', keys: ['K'], repeats: true, run: step(-1, false) },
      {
        label: 'Next difference that is not inherited',
        keys: ['Shift+J'],
        repeats: true,
        run: step(1, true),
      },
      {
        label: 'Previous difference that is not inherited',
        keys: ['Shift+K'],
        repeats: true,
        run: step(-1, true),
      },
      { label: 'Swap the base and the head', keys: ['Shift+X'], run: swap },
    ].map((action) => ({ ...action, group: 'Diff' })),
  );

  const [base, head] = SIDES.map((side) => {
    const { id, build, frame } = diff[side];
    return (
      <Link
        className="diff-side clip"
        href={formatAddress(captureAddress(id))}
        title={`Open the ${side}’s capture`}
      >
        <small className="wide-only">{TITLES[side]}</small> {build ?? id}{' '}
        <small className="wide-only">frame {frame}</small>
      </Link>
    );
  });
  const unsure = diff.warnings.some(({ kind }) => kind === 'unknown');
  const none = `No picture ${unsure ? 'is known to differ' : 'differs'}${first ? ', but some draws changed.' : ', and no draw.'}`;
  const props = row && { model, state, row, update };
  return (
    <>
      <TopBar>
        <h1 className="clip wide-only">{diff.head.app ?? 'Captures'}</h1>
        {base}
        <button
          className="button quiet square"
          aria-label="Swap the base and the head"
          title="Swap the base and the head (Shift+X)"
          onClick={swap}
        >
          <svg className="icon" viewBox="0 0 16 16" aria-hidden>
            <path d="M2.5 5h11L11 2.5M13.5 11h-11L5 13.5" />
          </svg>
        </button>
        {head}
      </TopBar>
      <main className="diff">
        <section className="diff-summary panel" aria-label="Summary">
          <div className="toolbar">
            <button
              className="button primary"
              title="Go to the first draw whose picture differs (L)"
              disabled={!first}
              onClick={first}
            >
              First differing draw
            </button>
            <span className="cluster">
              <IconButton icon="up" label="Previous difference" shortcut="K" onClick={step(-1, false)} />
              <IconButton icon="down" label="Next difference" shortcut="J" onClick={step(1, false)} />
            </span>
            <p>{diff.first?.text ?? none}</p>
          </div>
          <ul className="diff-warnings trouble">
            {diff.warnings.map(({ text }) => (
              <li key={text}>
                <Icon name="info" /> {text}
              </li>
            ))}
            {!chosen && (draw || pass !== null) && (
              <li>
                <Icon name="info" /> Neither capture has {draw ? 'the draw' : `the pass “${pass}”`} that the
                link names.
              </li>
            )}
          </ul>
        </section>
        <DiffList model={model} state={state} chosen={chosen} update={update} />
        {props ? (
          <div className="diff-pair panel">
            <Heading {...props} chosen={!!chosen} onFirst={firstInPass} />
            <DiffPictures {...props} />
            <div className="diff-below panel" style={{ height }}>
              <Splitter label="Height of the differences" edge="top" size={height} onResize={setHeight} />
              <DiffDetails {...props} />
            </div>
          </div>
        ) : (
          <div className="diff-pair panel">
            <Message title="Neither frame has a pass" />
          </div>
        )}
      </main>
    </>
  );
}

/** Under the key that the capture viewer uses, so that going between the two loads nothing again. */
const useModel = (id: string | undefined) =>
  useQuery({
    ...FIXED,
    queryKey: ['capture', id],
    queryFn: async ({ signal }) => new CaptureModel(await getCaptureDocument(id!, signal), id),
    enabled: !!id,
  });

export default function DiffPage({ address }: { address: DiffAddress }): ReactNode {
  const { data: diff, error } = useQuery({
    ...FIXED,
    queryKey: ['capture diff', address.base, address.head],
    queryFn: ({ signal }) => getCaptureDiff(address.base, address.head, signal),
  });
  const { data: base, error: baseError } = useModel(diff?.base.id);
  const { data: head, error: headError } = useModel(diff?.head.id);
  const model = useMemo(() => diff && base && head && new DiffModel(diff, base, head), [diff, base, head]);
  if (model) return <Comparison model={model} address={address} />;

  const failure = error ?? baseError ?? headError;
  return (
    <>
      <TopBar />
      <main className="diff-empty panel">
        {failure ? (
          <Message title="These captures could not be compared">
            <p>{sentence(failure.message)}</p>
            <Link href="/captures">See the captures</Link>
          </Message>
        ) : (
          <Progress label="Comparing the captures" />
        )}
      </main>
    </>
  );
}
