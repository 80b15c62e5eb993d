// The frame as a whole: its notes, its numbers with the draws behind each, and the device that drew it.
import { useMemo, type ReactNode } from 'react';
import {
  describeTarget,
  nanosecondsToMs,
  totalFrame,
  verticesDrawn,
  type FrameTotals,
  type Sum,
} from '../../client/capture-describe';
import { withPassNames } from '../../client/capture-notes';
import {
  budgetsFor,
  formatBudget,
  formatSeconds,
  limitsThatBit,
  timeToPictureAll,
  type CaptureChoices,
} from '../../client/capture-request';
import { exactTerm, type Trait } from '../../client/capture-search';
import type { CaptureSettings } from '../../client/capture-types';
import {
  formatBytes,
  formatCount,
  formatDate,
  formatMs,
  formatPartial,
  formatShortCount,
  plural,
  sentence,
} from '../../client/format';
import type { Pass } from '../../client/types';
import { sumKnown } from '../../timeline/layout';
import { Icon } from '../controls/Icon';
import { Facts } from '../controls/Tooltip';
import { FrameCheck } from '../replay/FrameCheck';
import { KindMark, Program } from '../scope/marks';
import { DrawLink, PassLink, ViewLink } from './links';
import { useViewed, useViewer } from './viewer';

/** A longer list says how many more there are. Searching finds those. */
const MOST_ROWS = 40;

const formatSum = ({ known, unknown }: Sum) => formatPartial(known, unknown, formatShortCount);

/** A number that finds the draws that it counts. */
function Figure({
  name,
  value,
  trait,
  about,
  trouble,
}: {
  name: string;
  value: string;
  trait: Trait;
  about?: string;
  trouble?: boolean;
}): ReactNode {
  const search = `is:${trait}`;
  const current = useViewed((state) => state.search === search);
  const content = (
    <>
      <small>{name}</small> <strong className={trouble ? 'error' : undefined}>{value}</strong>
    </>
  );
  return value === '0' ? (
    <span className="frame-figure dim" title={about}>
      {content}
    </span>
  ) : (
    <ViewLink
      to={{ search: current ? '' : search }}
      className="frame-figure"
      title={about ?? 'Find these'}
      current={current}
    >
      {content}
    </ViewLink>
  );
}

function Figures({ totals }: { totals: FrameTotals }): ReactNode {
  const { model } = useViewer();
  const { counts, vertices, primitives, unchecked, faults, hints } = totals;
  const count = (name: string, trait: Trait, about?: string) => (
    <Figure name={name} value={formatCount(counts[trait])} trait={trait} about={about} />
  );
  const passes = model.frame.passes.filter(({ kind }) => kind !== 'Mipmaps').length;
  const unread = model.reading.passes.filter((pass) => pass.unread).length;
  const leftOut = unchecked ? `. The vertices of ${plural(unchecked, 'draw')} were not checked` : '';
  return (
    <div className="frame-figures" role="group" aria-label="The frame's numbers">
      <Figure name="Passes" value={formatCount(passes)} trait="last" about="Find each pass's last draw" />
      {count('Draws', 'draw')}
      <Figure
        name="Vertices"
        value={formatSum(vertices)}
        trait="draw"
        about="Vertices or indices, times instances"
      />
      <Figure name="Primitives" value={formatSum(primitives)} trait="draw" />
      {count('Indexed', 'indexed')}
      {count('Instanced', 'instanced')}
      {count('Indirect', 'indirect')}
      {count('Textured', 'textured', 'Draws that read a texture')}
      {count('Clears', 'clear')}
      {count('Blits, copies', 'blit')}
      {count('Dispatches', 'dispatch')}
      {count('Mipmaps', 'mipmaps')}
      <Figure
        name="Data faults"
        value={formatPartial(faults, unchecked)}
        trait="fault"
        about={`In ${plural(counts.fault, 'draw')}${leftOut}`}
        trouble={counts.fault > 0}
      />
      <Figure
        name="Hints"
        value={formatCount(hints)}
        trait="hint"
        about={`Constant attributes and degenerate triangles, in ${plural(counts.hint, 'draw')}`}
      />
      <Figure
        name="Unread passes"
        value={formatCount(unread)}
        trait="unread"
        about="Nothing reads or presents what they write"
      />
      {count('Pictured', 'pictured', 'Draws that have their own picture')}
    </div>
  );
}

function Listing({
  title,
  columns,
  rows,
}: {
  title: string;
  columns: string[];
  rows: ReactNode[][];
}): ReactNode {
  return (
    rows.length > 0 && (
      <section>
        <table className="figures" aria-label={title}>
          <thead>
            <tr>
              {[<h3 key="">{title}</h3>, ...columns].map((column, index) => (
                <th key={index}>{column}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, MOST_ROWS).map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {rows.length > MOST_ROWS && <p className="muted">And {formatCount(rows.length - MOST_ROWS)} more.</p>}
      </section>
    )
  );
}

function Listings({ totals }: { totals: FrameTotals }): ReactNode {
  const { model } = useViewer();
  const { passes } = model.frame;
  const time = (pass: number, which: 'gpu_ns' | 'cpu_ns') =>
    formatMs(nanosecondsToMs(model.capture.history[pass]?.[which]));
  const targets = [...new Set(passes.flatMap(({ outputs }) => outputs.map(({ target }) => target)))];
  return (
    <>
      <Listing
        title={passes.some(({ kind }) => kind === 'Mipmaps') ? 'Passes and mipmap work' : 'Passes'}
        columns={['Steps', 'GPU typical', 'CPU typical']}
        rows={passes.map(({ kind, draw_count }, pass) => [
          <PassLink key="" pass={pass}>
            <KindMark kind={kind.toLowerCase() as Pass['kind']} /> {model.passName(pass)}{' '}
            {kind !== 'Render' && !model.passName(pass).toLowerCase().includes(kind.toLowerCase()) && (
              <span className="muted">{kind.toLowerCase()}</span>
            )}
          </PassLink>,
          formatCount(draw_count),
          time(pass, 'gpu_ns'),
          time(pass, 'cpu_ns'),
        ])}
      />
      <Listing
        title="Programs"
        columns={['Steps', 'Vertices']}
        rows={totals.programs.map(({ name, draws, vertices }) => [
          <ViewLink key="" to={{ search: exactTerm('program', name) }} title="Find its draws">
            <Program name={name} />
          </ViewLink>,
          formatCount(draws),
          formatSum(vertices),
        ])}
      />
      <Listing
        title="Largest draws"
        columns={['Vertices']}
        rows={totals.largest.map((draw) => [
          <DrawLink key="" draw={draw}>
            {model.drawName(draw)} <span className="muted">in {model.passName(model.passOf(draw))}</span>
          </DrawLink>,
          formatCount(verticesDrawn(model, draw)),
        ])}
      />
      <Listing
        title="Targets"
        columns={['Holds']}
        rows={targets.map((id) => [
          <ViewLink
            key=""
            to={{ search: exactTerm('target', model.targetName(id)) }}
            title="Find the draws that write it"
          >
            {model.targetName(id)}
          </ViewLink>,
          model.target(id) && describeTarget(model.target(id)!),
        ])}
      />
    </>
  );
}

function Provenance({ bytes }: { bytes: number }): ReactNode {
  const { model } = useViewer();
  const { taken, app, build, branch, scenario, device, gpu, driver, api, pause_ns, usual_ns, budget_bytes } =
    model.capture;
  const [pauseMs, usualMs] = [nanosecondsToMs(pause_ns), nanosecondsToMs(usual_ns)];
  const { calls_after } = model.frame;
  return (
    <>
      <section>
        <h3>The capture</h3>
        <Facts
          rows={[
            ['Program', app],
            ['Build', build],
            ['Branch', branch],
            ['Scenario', scenario],
            ['Taken', taken && formatDate(taken)],
            [
              'Pause',
              pauseMs !== null &&
                `${formatMs(pauseMs)} from the first pass to the present${usualMs ? `, which usually takes ${formatMs(usualMs)}` : ''}`,
            ],
            [
              'Kept',
              `${formatBytes(bytes)}${budget_bytes ? ` of a budget of ${formatBudget(budget_bytes)}` : ''}`,
            ],
            ['Id', <code key="">{model.id}</code>],
          ]}
        />
        {calls_after.length > 0 && (
          <details>
            <summary>
              Calls after the last step <small>{formatCount(calls_after.length)}</small>
            </summary>
            <pre>{calls_after.join('\n')}</pre>
          </details>
        )}
      </section>
      <section aria-label="The device">
        <h3>The device</h3>
        <Facts
          rows={[
            ['Name', device],
            ['GPU', gpu],
            ['Driver', driver],
            ['API', api],
          ]}
        />
        {model.frame.device.map((ref, index) => {
          const { name = 'More', entries = [] } = model.item('state_groups', ref) ?? {};
          return (
            <details key={index}>
              <summary>
                {name} <small>{formatCount(entries.length)}</small>
              </summary>
              {entries.some(({ value }) => value) ? (
                <Facts rows={entries.map((entry) => [entry.name ?? '', entry.value || ' '])} />
              ) : (
                <pre>{entries.map((entry) => entry.name).join('\n')}</pre>
              )}
            </details>
          );
        })}
      </section>
    </>
  );
}

export interface Again {
  settings: CaptureSettings;
  start(choices: Partial<CaptureChoices>): void;
}

/** What to do about a limit that cut the capture short. */
function Remedy({ counts, again }: { counts: FrameTotals['counts']; again?: Again }): ReactNode {
  const { notes, pause_ns, budget_bytes } = useViewer().model.capture;
  const { pictured, unpictured } = counts;
  const { time, bytes } = limitsThatBit(notes);
  const pictureMs = time && timeToPictureAll(nanosecondsToMs(pause_ns), pictured, unpictured);
  const budget = bytes && again && budgetsFor(again.settings).find((offered) => offered > budget_bytes);
  const offer = [
    pictureMs && `${formatSeconds(pictureMs)} for pictures`,
    budget && `a budget of ${formatBudget(budget)}`,
  ]
    .filter(Boolean)
    .join(' and ');
  const advice = [time && "a longer time for draws' pictures", bytes && 'a larger budget']
    .filter(Boolean)
    .join(' and ');
  if (unpictured === 0 && !advice) return null;
  return (
    <li>
      <Icon name="camera" />
      <span>
        {unpictured > 0 && (
          <>
            {plural(unpictured, 'draw')} without a picture.{' '}
            <ViewLink to={{ search: 'is:pictured' }}>Step through only the pictured ones</ViewLink>.{' '}
          </>
        )}
        {again && offer ? (
          <button
            className="button"
            onClick={() => again.start({ ...(pictureMs && { pictureMs }), ...(budget && { budget }) })}
          >
            Capture again with {offer}
          </button>
        ) : (
          advice && (again ? 'The device allows no larger budget.' : `For more, capture with ${advice}.`)
        )}
      </span>
    </li>
  );
}

/** `again` is absent when no frame can be captured now. */
export function FrameOverview({ again }: { again?: Again }): ReactNode {
  const { model } = useViewer();
  const totals = useMemo(() => totalFrame(model), [model]);
  const { frame_number, notes, history } = model.capture;
  const total = (which: 'gpu_ns' | 'cpu_ns') => {
    const times = model.frame.passes.map((_, pass) => nanosecondsToMs(history[pass]?.[which]));
    return formatPartial(sumKnown(times), times.filter((ms) => ms === null).length, formatMs);
  };
  return (
    <section className="frame-overview" aria-label="The frame">
      <header className="side-heading">
        <h2>Frame {frame_number}</h2>
        <p className="muted">
          Its passes&apos; typical times: GPU {total('gpu_ns')}, CPU {total('cpu_ns')}
        </p>
      </header>
      <div className="frame-overview-body" tabIndex={0}>
        {(notes.length > 0 || totals.counts.unpictured > 0) && (
          <ul className="frame-notes" aria-label="Notes">
            {notes.map((note, index) => (
              <li key={index}>
                <Icon name="info" />{' '}
                <span>{sentence(withPassNames(note, (pass) => model.passName(pass)))}</span>
              </li>
            ))}
            <Remedy counts={totals.counts} again={again} />
          </ul>
        )}
        <Figures totals={totals} />
        {model.frame.draws.length > 0 && <FrameCheck />}
        <Listings totals={totals} />
        <Provenance bytes={totals.bytes} />
      </div>
    </section>
  );
}
