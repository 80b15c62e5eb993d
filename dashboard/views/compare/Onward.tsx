// The ways on from a pass: the comparison of two captures, either side's recording, and its trend.
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { DEFAULT_STATE, formatAddress, recordingAddress, type Address } from '../../client/address';
import { getCapture } from '../../client/capture-api';
import { trendsAddress } from '../../client/compare-address';
import {
  isPass,
  pairCaptures,
  passInCaptures,
  shapeOf,
  SIDES,
  type SideName,
  type Subject,
} from '../../client/compare-describe';
import type { Case } from '../../client/compare-types';
import { diffAddress } from '../../client/diff-address';
import { Dialog } from '../controls/Dialog';
import { Icon } from '../controls/Icon';
import { useActions } from '../shell/actions';
import { go } from '../shell/navigation';
import { RunAgain } from './Outcome';

/** Of a side's newest captures, how many are searched for a frame that the other side has too. */
const CAPTURES_TRIED = 8;

const capturesOf = (of: Case, side: SideName) =>
  of[side].flatMap((run) => run.captures).slice(-CAPTURES_TRIED);

/** Undefined while the captures' frames are being asked for. */
function useCapturePair(of: Case): [string, string] | null | undefined {
  const [base, head] = [capturesOf(of, 'base'), capturesOf(of, 'head')];
  const choice = base.length * head.length > 1;
  const { data, isPending } = useQuery({
    queryKey: ['compare-captures', base, head],
    enabled: choice,
    queryFn: async ({ signal }) => {
      const read = (ids: string[]) => Promise.all(ids.map((id) => getCapture(id, signal)));
      return pairCaptures(...(await Promise.all([read(base), read(head)])));
    },
  });
  if (choice && isPending) return undefined;
  if (data) return [data[0].id, data[1].id];
  return base.length && head.length ? [base.at(-1)!, head.at(-1)!] : null;
}

function placeIn(of: Case, subject: Subject, side: SideName): Address | null {
  const [run, shape] = [of[side][0], isPass(subject) ? shapeOf(subject, side) : undefined];
  if (!run || shape === null) return null;
  const { recording, stream, frame, pass } = shape?.sample ?? { ...run, frame: run.last_frame, pass: null };
  return { ...recordingAddress(recording, stream), state: { ...DEFAULT_STATE, frame, pass } };
}

function HowToCapture({ of, onClose }: { of: Case; onClose(): void }): ReactNode {
  const lacking = SIDES.filter((side) => capturesOf(of, side).length === 0);
  const frame = Math.max(1, ...[...of.base, ...of.head].map((run) => run.first_frame ?? 1));
  return (
    <Dialog label="How to take captures" className="decision" onClose={onClose}>
      <div>
        <h2>{lacking.length > 1 ? 'Neither side has a capture' : `The ${lacking[0]} has no capture`}</h2>
        <p>
          Captures of the same frame in both builds show which draw differs, with its pictures, state,
          uniforms and shaders. Run each of these with that side’s build of the program, and come back.
        </p>
        {SIDES.map(
          (side) =>
            of[side][0] && (
              <RunAgain key={side} side={side} run={of[side][0]} flags={['--capture-frame', frame]} />
            ),
        )}
        <footer>
          <button className="button" onClick={onClose}>
            Close
          </button>
        </footer>
      </div>
    </Dialog>
  );
}

export function Onward({ of, subject }: { of: Case; subject: Subject }): ReactNode {
  const [explaining, setExplaining] = useState(false);
  const pair = useCapturePair(of);
  const pass = isPass(subject) ? subject : null;
  const captures = pair && diffAddress(...pair, pass ? passInCaptures(pass, of.passes) : {});
  const { app, scenario, device } = of;
  const trend = trendsAddress({
    app,
    scenario,
    device,
    ...(isPass(subject) ? { pass: subject.key, metric: `${subject.clock}_ms` } : { metric: subject.id }),
  });
  const ways = [
    {
      text: 'In the base',
      label: 'Open it in the base’s recording',
      key: 'Shift+B',
      to: placeIn(of, subject, 'base'),
    },
    {
      text: 'In the head',
      label: 'Open it in the head’s recording',
      key: 'Shift+N',
      to: placeIn(of, subject, 'head'),
    },
    { text: 'Trend', label: 'See its trend', key: 'R', to: trend },
  ];
  const compareCaptures = () => (captures ? go(captures) : setExplaining(true));
  useActions([
    {
      group: 'Compare',
      label: 'Compare captures',
      keys: ['C'],
      disabled: pair === undefined,
      run: compareCaptures,
    },
    ...ways.map(({ label, key, to }) => ({
      group: 'Compare',
      label,
      keys: [key],
      disabled: !to,
      run: () => go(to!),
    })),
  ]);

  return (
    <nav className="onward" aria-label="From here">
      {captures ? (
        <Link
          className="button leading"
          title="Find the draw that differs (C)"
          href={formatAddress(captures)}
        >
          <Icon name="camera" /> Compare captures
        </Link>
      ) : (
        <button className="button" disabled={pair === undefined} onClick={compareCaptures}>
          <Icon name="camera" /> {pair === undefined ? 'Compare captures' : 'Take captures…'}
        </button>
      )}
      {ways.map(
        ({ text, label, key, to }) =>
          to && (
            <Link key={text} className="button" title={`${label} (${key})`} href={formatAddress(to)}>
              {text}
            </Link>
          ),
      )}
      {explaining && <HowToCapture of={of} onClose={() => setExplaining(false)} />}
    </nav>
  );
}
