// "Compare with…" on the page of a recording or a capture: the likely choices, and a search for any other.
import { useRef, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { comparePath, diffPath, pairPath, titleOf, type Offer } from '../../client/archive-comparisons';
import type { CaptureSummary } from '../../client/capture-types';
import { formatDate, sentence } from '../../client/format';
import type { Recording } from '../../client/types';
import { Dialog } from '../controls/Dialog';
import { Filter } from '../controls/Filter';
import { Icon } from '../controls/Icon';
import { useActions } from '../shell/actions';
import { visit } from '../shell/navigation';
import { useSearch, type Kind } from './listing';

const MOST_OFFERED = 30;

const joined = (...parts: (string | null | false)[]) => parts.filter(Boolean).join(' · ');

interface ChooserProps<Row> {
  kind: Kind;
  app: string | null;
  /** Those that need no search. */
  likely: Offer[];
  /** Null for a row that is no choice. */
  offer(row: Row): Offer | null;
}

function Chooser<Row>({
  kind,
  app,
  likely,
  offer,
  onClose,
}: ChooserProps<Row> & { onClose(): void }): ReactNode {
  const [text, setText] = useState('');
  const [chosen, setChosen] = useState(0);
  const field = useRef<HTMLInputElement>(null);
  const q = text.trim() || undefined;
  const { page, error, stale } = useSearch<Row>(kind, {
    q,
    app: q ? undefined : (app ?? undefined),
    limit: MOST_OFFERED,
  });
  const offers = [...(q ? [] : likely), ...(page?.rows ?? []).flatMap((row) => offer(row) ?? [])];
  const move = (step: number) => {
    const next = Math.max(0, Math.min(offers.length - 1, chosen + step));
    setChosen(next);
    field.current?.closest('dialog')?.querySelectorAll('li')[next]?.scrollIntoView({ block: 'nearest' });
  };
  return (
    <Dialog label="Compare with" className="compare-with" onClose={onClose}>
      <Filter
        ref={field}
        label={`Search the ${kind}s`}
        placeholder={`Compare with… Type to search all ${kind}s`}
        value={text}
        onChange={(changed) => {
          setText(changed);
          setChosen(0);
        }}
        onMove={move}
        onEnter={() => !stale && offers[chosen] && visit(offers[chosen].path)}
      />
      <ul>
        {offers.map(({ label, about, path }, index) => (
          <li key={path}>
            <Link href={path} aria-current={index === chosen || undefined}>
              <span className="clip">{label}</span> <span className="clip muted">{about}</span>
            </Link>
          </li>
        ))}
      </ul>
      {error && <p className="error">{sentence(error.message)}</p>}
      {page && offers.length === 0 && (
        <p className="muted">{q ? `No other ${kind} matches.` : `This app has no other ${kind} yet.`}</p>
      )}
    </Dialog>
  );
}

function CompareWith<Row>(props: ChooserProps<Row>): ReactNode {
  const [open, setOpen] = useState(false);
  const show = () => setOpen(true);
  useActions([{ group: 'Archive', label: 'Compare with…', keys: ['Shift+B'], run: show }]);
  return (
    <>
      <button
        className="button wide-only"
        aria-label="Compare with…"
        title="Compare with… (Shift+B)"
        onClick={show}
      >
        <Icon name="compare" /> <span className="roomy-only">Compare with…</span>
      </button>
      {open && <Chooser {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

export function CompareRecording({ recording }: { recording: Recording }): ReactNode {
  const { id, app, branch } = recording;
  const likely: Offer[] = [
    {
      label: 'The baseline',
      about: 'The recordings that are marked as such',
      path: comparePath('baseline', id),
    },
  ];
  if (branch) {
    likely.push({
      label: `Branch ${branch}`,
      about: 'Its newest other build',
      path: comparePath(`branch:${branch}`, id, { app }),
    });
  }
  const offer = (other: Recording) =>
    other.id === id
      ? null
      : {
          label: joined(titleOf(other), other.build && `build ${other.build}`),
          about: joined(formatDate(other.started), other.scenario, other.device),
          path: pairPath(other, recording),
        };
  return <CompareWith kind="recording" app={app} likely={likely} offer={offer} />;
}

export function CompareCapture({ capture }: { capture: CaptureSummary }): ReactNode {
  const offer = (other: CaptureSummary) =>
    other.id === capture.id || other.state !== 'stored'
      ? null
      : {
          label: joined(other.app, `frame ${other.frame}`, other.build && `build ${other.build}`),
          about: joined(other.taken && formatDate(other.taken), other.device),
          path: diffPath(other, capture),
        };
  return <CompareWith kind="capture" app={capture.app} likely={[]} offer={offer} />;
}
