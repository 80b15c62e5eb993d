// Tells what is under the pointer in the scope.
import { useEffect, useState, type ReactNode } from 'react';
import {
  BELOW_NOISE,
  numberDraws,
  readDraw,
  readNames,
  targetName,
  typicalTime,
  UNTIMED_REASONS,
} from '../../client/describe';
import {
  describeLane,
  formatBytes,
  formatCount,
  formatMs,
  formatPartial,
  formatSize,
  plural,
} from '../../client/format';
import type { Signal } from '../../client/signal';
import { describeMove } from '../../client/traffic';
import type { Draws, Frame, Pass, Timed } from '../../client/types';
import type { Group } from '../../timeline/folding';
import { sumKnown } from '../../timeline/layout';
import type { ScopeHover } from '../../timeline/scope';
import type { Hit } from '../../timeline/scope-scene';
import { Facts, Tooltip } from '../controls/Tooltip';
import { Mark } from '../details/TrafficTable';
import { KindMark, Program } from './marks';
import { typicalText } from './ScopeControls';

const NAMES_SHOWN = 8;
const MARKS_SHOWN = 2;

function listNames(names: string[]): string {
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function describeWork(passes: Pass[]): string {
  const total = (count: (pass: Pass) => number | null) => sumKnown(passes.map(count)) ?? 0;
  const [draws, clears, dispatches] = [
    total((pass) => pass.draw_count),
    total((pass) => pass.clears),
    total((pass) => pass.dispatches),
  ];
  const vertices = formatPartial(
    total((pass) => pass.vertices),
    total((pass) => pass.unknown_draws),
  );
  return [
    draws && `${plural(draws, 'draw')}, ${vertices} vertices`,
    clears && plural(clears, 'clear'),
    dispatches && plural(dispatches, 'dispatch', 'dispatches'),
  ]
    .filter(Boolean)
    .join(', ');
}

/** One pass's times, or the sums of several. Their longest times were in different frames, and are not summed. */
function Times({ passes, smooth }: { passes: Pass[]; smooth: number }): ReactNode {
  const columns: [string, (timed: Timed) => number | null][] = [
    [typicalText(smooth), (timed) => typicalTime(timed, smooth)],
    ['This frame', ({ now }) => now],
  ];
  if (passes.length === 1) columns.push(['Recent longest', ({ longest }) => longest]);
  const belowNoise = passes.every(({ untimed }) => untimed === 'below-noise');
  const cell = (values: (number | null)[]) => {
    const sum = sumKnown(values);
    return (sum !== null && values.includes(null) ? '≥ ' : '') + formatMs(sum);
  };
  return (
    <table className="figures">
      <thead>
        <tr>
          <td />
          {columns.map(([title]) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {(['gpu_ms', 'cpu_ms'] as const).map((clock) => (
          <tr key={clock}>
            <th>{clock === 'gpu_ms' ? 'GPU' : 'CPU'}</th>
            {columns.map(([title, read], index) => (
              <td key={title}>
                {belowNoise && clock === 'gpu_ms' && index === 0
                  ? BELOW_NOISE
                  : cell(passes.map((pass) => read(pass[clock])))}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function DrawCard({ frame, draws, index }: { frame: Frame; draws: Draws; index: number }): ReactNode {
  const { kind, label, program, mode, vertices, instances, reads } = readDraw(frame, draws, index);
  const { numbers, totals } = numberDraws(draws);
  const size = vertices === null ? 'unknown' : formatCount(vertices);
  return (
    <section>
      <h3>
        {label || { draw: 'Draw', clear: 'Clear', dispatch: 'Dispatch' }[kind]}
        <small>
          {label && kind} {formatCount(numbers[index]!)} of {formatCount(totals[draws.kind[index]!]!)}
        </small>
      </h3>
      <Facts
        rows={[
          ['Program', kind !== 'clear' && program && <Program name={program} />],
          ['Mode', mode],
          [
            'Vertices',
            kind === 'draw' && size + (instances === 1 ? '' : ` × ${plural(instances, 'instance')}`),
          ],
          ['Groups', kind === 'dispatch' && size],
          ['Textures', listNames(reads)],
        ]}
      />
      {kind === 'draw' && <p className="muted">Its width is an estimate, from vertices × instances.</p>}
    </section>
  );
}

type CardProps<Rest> = Pick<ScopeHover, 'frame' | 'smooth'> & Rest;

function PassCard({ frame, smooth, pass, draw }: CardProps<{ pass: Pass; draw: number | null }>): ReactNode {
  const marks = pass.attachments?.flatMap(({ slot, marks }) => marks.map((mark) => ({ slot, mark }))) ?? [];
  const notes = [
    pass.untimed && UNTIMED_REASONS[pass.untimed],
    pass.stale && 'Its GPU time is stale: it has yet to be timed again.',
    frame.timer.method === 'differenced' &&
      pass.untimed !== 'below-noise' &&
      'Its GPU time is the difference between two runs of passes, so no one frame has a reading.',
    pass.shared && 'Done by a context that does not present, perhaps for other streams too.',
    pass.kind === 'mipmaps' && 'Making mipmaps is timed work, and does not count as a pass.',
    !pass.draws && pass.draw_count > 0 && 'Its draws were not kept.',
  ];
  return (
    <>
      <section>
        <h3>
          <KindMark kind={pass.kind} /> {pass.name} <small>{pass.kind}</small>
        </h3>
        <Times passes={[pass]} smooth={smooth} />
        <Facts
          rows={[
            [
              'Group',
              (pass.groups.at(-1) === pass.name ? pass.groups.slice(0, -1) : pass.groups).join(' › '),
            ],
            [
              'Targets',
              pass.targets.map((target, index) => (
                <div key={index}>
                  {targetName(frame, target)} <span className="muted">{target.slot}</span>
                </div>
              )),
            ],
            [
              'On a tile GPU',
              pass.attachments?.slice(0, NAMES_SHOWN).map((attachment, index) => (
                <div key={index}>
                  <span className="muted">{attachment.slot}</span> {describeMove(attachment, 'load')},{' '}
                  {describeMove(attachment, 'store')}
                </div>
              )),
            ],
            ['Size', pass.width !== null && formatSize(pass)],
            ['Work', describeWork([pass])],
            ['Reads', listNames(readNames(pass)) || 'nothing'],
          ]}
        />
        {marks.slice(0, MARKS_SHOWN).map(({ slot, mark }, index) => (
          <p key={index}>
            {slot}: <Mark mark={mark} />
          </p>
        ))}
        {notes.map(
          (note) =>
            note && (
              <p key={note} className="muted">
                {note}
              </p>
            ),
        )}
      </section>
      {pass.draws && draw !== null && <DrawCard frame={frame} draws={pass.draws} index={draw} />}
    </>
  );
}

function GroupCard({ group, passes, smooth }: { group: Group; passes: Pass[]; smooth: number }): ReactNode {
  return (
    <section>
      <h3>
        <KindMark kind="group" /> {group.name} <small>debug group</small>
      </h3>
      <Times passes={passes} smooth={smooth} />
      <Facts
        rows={[
          ['Passes', listNames(passes.map((pass) => pass.name))],
          ['Work', describeWork(passes)],
        ]}
      />
      <p className="muted">
        Times are the sums of its passes. Click to {group.folded ? 'unfold' : 'fold'} it.
      </p>
    </section>
  );
}

function Card({ frame, smooth, hit }: CardProps<{ hit: Hit }>): ReactNode {
  switch (hit.what) {
    case 'block': {
      const { group, passes } = hit.block;
      return group ? (
        <GroupCard smooth={smooth} group={group} passes={passes} />
      ) : (
        <PassCard frame={frame} smooth={smooth} pass={passes[0]!} draw={hit.draw} />
      );
    }
    case 'group':
      return (
        <GroupCard smooth={smooth} group={hit.group} passes={hit.blocks.flatMap((block) => block.passes)} />
      );
    case 'lane': {
      const { lane } = hit;
      return (
        <section>
          <h3>
            {lane.name} <small>{lane.kind === 'none' ? 'no known target' : lane.kind}</small>
          </h3>
          <Facts
            rows={[
              ['Holds', describeLane(lane)],
              ['Memory', lane.bytes !== null && `about ${formatBytes(lane.bytes)}`],
              ['Unused for', lane.idle_ms > 0 && formatMs(lane.idle_ms)],
            ]}
          />
        </section>
      );
    }
    case 'span':
      return (
        <section>
          <h3>
            {hit.span.name} <small>CPU span</small>
          </h3>
          <Facts
            rows={[
              ['This frame', formatMs(hit.span.duration_ms)],
              ['Begins at', formatMs(hit.span.offset_ms)],
              ['Context', hit.span.context],
            ]}
          />
        </section>
      );
    case 'spike':
      return (
        <section>
          <h3>
            Frame {hit.spike.frame} took {formatMs(hit.spike.ms)}
          </h3>
          <p className="muted">That runs off the axis. Click to open it with its own times.</p>
        </section>
      );
  }
}

export function ScopeTooltip({
  hovers,
  inspectable,
}: {
  hovers: Signal<[ScopeHover | null]>;
  inspectable: boolean;
}): ReactNode {
  const [hover, setHover] = useState<ScopeHover | null>(null);
  useEffect(() => hovers.subscribe(setHover), [hovers]);
  return (
    hover?.hit && (
      // Passes run down and to the right, so the lower left is most often empty.
      <Tooltip at={hover.at} preferLeft>
        <Card frame={hover.frame} smooth={hover.smooth} hit={hover.hit} />
        {inspectable && hover.hit.what === 'lane' && hover.hit.lane.kind !== 'none' && (
          <section>
            <p className="muted">Click to see its picture, live.</p>
          </section>
        )}
      </Tooltip>
    )
  );
}
