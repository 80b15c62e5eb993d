// What uses the archive's space, what retention will take, and a way to apply it now.
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { get, send } from '../../client/api';
import { listPath } from '../../client/archive-address';
import type { Sweep, TierBytes, Usage } from '../../client/archive-types';
import {
  formatBytes,
  formatCount,
  formatDate,
  formatPercent,
  plural,
  sentence,
  UNKNOWN,
} from '../../client/format';
import { useDenial } from '../access/session';
import { Icon } from '../controls/Icon';
import { Message, Progress, Snippet } from '../controls/Message';
import { Table, type Column } from '../controls/Table';
import { Facts } from '../controls/Tooltip';
import { useActions } from '../shell/actions';
import { useTitle } from '../shell/navigation';
import { announce, announceFailure } from '../shell/Toast';
import { TopBar } from '../shell/TopBar';
import { useRefresh } from './curation';
import { rowsHeight, Section } from './Section';

/** In the order in which they expire. */
const TIERS: { id: keyof TierBytes; name: string; about: string }[] = [
  { id: 'draws', name: 'Draw detail', about: 'Each draw of each frame. It expires first' },
  { id: 'captures', name: 'Captures', about: 'Pictures, buffers and state. They expire next' },
  { id: 'frames', name: 'Frames', about: 'Each frame and pass, with its times. They expire last' },
  { id: 'summaries', name: 'Summaries', about: 'For comparisons and trends. They never expire' },
];

const EXAMPLE_RULES = `[retention]
max_size = "200 GB"
trash = "30d"

[[retention.rules]]
branch = "*"
draws = "7d"
captures = "30d"
frames = "90d"`;

const sumOf = (bytes: TierBytes) => TIERS.reduce((sum, { id }) => sum + bytes[id], 0);

/** The bar is full at `most`. */
function TierBar({ bytes, most }: { bytes: TierBytes; most: number }): ReactNode {
  return (
    <span className="tier-bar" aria-hidden>
      {TIERS.map(
        ({ id, name }) =>
          bytes[id] > 0 && (
            <i
              key={id}
              className={`tier-${id}`}
              title={name}
              style={{ width: `${(100 * bytes[id]) / most}%` }}
            />
          ),
      )}
    </span>
  );
}

const groupColumns = (most: number): Column<Usage['groups'][number]>[] => [
  {
    title: 'App',
    width: 120,
    grow: 2,
    cell: ({ app, branch }) => (
      <Link href={listPath({ app, branch: branch ?? '' })} className="row-link">
        {app}
      </Link>
    ),
  },
  { title: 'Branch', width: 100, grow: 2, cell: ({ branch }) => branch ?? UNKNOWN },
  { title: 'Size', width: 84, numeric: true, cell: ({ bytes }) => formatBytes(sumOf(bytes)) },
  { title: 'By tier', width: 110, grow: 2, cell: ({ bytes }) => <TierBar bytes={bytes} most={most} /> },
  ...TIERS.map(({ id, name }) => ({
    title: name,
    width: 88,
    numeric: true,
    cell: ({ bytes }: Usage['groups'][number]) => formatBytes(bytes[id]),
  })),
  { title: 'Recordings', width: 88, numeric: true, cell: ({ recordings }) => formatCount(recordings) },
];

const LARGEST: Column<Usage['largest'][number]>[] = [
  {
    title: 'Recording',
    width: 120,
    grow: 2,
    cell: ({ recording, name, app }) => (
      <Link href={`/recordings/${recording}`} className="row-link">
        {name ? `${name} (${app})` : app}
      </Link>
    ),
  },
  { title: 'Build', width: 100, grow: 2, cell: ({ build }) => build ?? UNKNOWN },
  { title: 'Size', width: 84, numeric: true, cell: ({ bytes }) => formatBytes(bytes) },
];

function describeSweep({ draws, captures, frames, purged, freed_bytes }: Sweep): string {
  const parts = [
    draws && `draw detail of ${plural(draws, 'recording')} expired`,
    captures && `captures of ${plural(captures, 'recording')} expired`,
    frames && `frames of ${plural(frames, 'recording')} expired`,
    purged && `${formatCount(purged)} left the trash for good`,
    freed_bytes && `${formatBytes(freed_bytes)} freed`,
  ];
  return sentence(parts.filter(Boolean).join(', ') || 'there was nothing to remove');
}

function Retention({ usage: { retention, last_sweep } }: { usage: Usage }): ReactNode {
  const [refresh, denial] = [useRefresh(), useDenial('admin')];
  const { mutate, isPending } = useMutation({
    mutationFn: () => send<Sweep>('POST', 'storage/sweep'),
    onSuccess: (sweep) => refresh().then(() => announce(describeSweep(sweep))),
    onError: announceFailure,
  });
  const disabled = !!denial || isPending;
  useActions([{ group: 'Archive', label: 'Sweep now', disabled, run: () => mutate() }]);
  const button = (
    <button
      className="button"
      title={denial ?? 'Apply the rules, and remove the blobs that nothing uses'}
      disabled={disabled}
      onClick={() => mutate()}
    >
      <Icon name="reset" /> {isPending ? 'Sweeping…' : 'Sweep now'}
    </button>
  );
  return (
    <Section title="Retention" about="Pinned items and baselines never expire" control={button}>
      {retention.length > 0 ? (
        <ul className="rules">
          {retention.map((rule, index) => (
            <li key={index}>{sentence(rule)}</li>
          ))}
        </ul>
      ) : (
        <>
          <p>
            <strong>Nothing expires:</strong> no rules are set. To set some, put lines like these in a file,
            and start the server with <code>framescope serve --config FILE</code>.
          </p>
          <Snippet what="Rules" text={EXAMPLE_RULES} />
        </>
      )}
      {!!last_sweep?.over_bytes && (
        <p className="trouble">
          <Icon name="warning" /> What never expires keeps the archive {formatBytes(last_sweep.over_bytes)}{' '}
          over its size limit. Unpin something, or raise the limit.
        </p>
      )}
      {last_sweep && (
        <p className="muted">
          Last swept {formatDate(last_sweep.at)}. {describeSweep(last_sweep)}
        </p>
      )}
    </Section>
  );
}

function Report({ usage }: { usage: Usage }): ReactNode {
  const { tiers, groups, largest, total_bytes, free_bytes } = usage;
  const stored = sumOf(tiers);
  const hasRules = usage.retention.length > 0;
  return (
    <main className="sheet">
      <h1>Storage</h1>
      <Section
        title="By tier"
        about={
          tiers.captures > 0 &&
          'What several captures share is counted for each, so these can add up to more than is on disk'
        }
      >
        <TierBar bytes={tiers} most={stored} />
        <div className="sheet-columns">
          <table className="figures tiers">
            <tbody>
              {TIERS.map(({ id, name, about }) => (
                <tr key={id}>
                  <th scope="row">
                    <i className={`tier-${id}`} /> {name}
                  </th>
                  <td>{formatBytes(tiers[id])}</td>
                  <td className="muted">{formatPercent(stored ? tiers[id] / stored : null)}</td>
                  <td className="muted wide-only">{about}</td>
                </tr>
              ))}
            </tbody>
          </table>
          <Facts
            rows={[
              ['On disk', total_bytes !== null && formatBytes(total_bytes)],
              ['Free', free_bytes !== null && formatBytes(free_bytes)],
              ['Pins, baselines', formatBytes(usage.protected_bytes)],
              ['In the trash', <Link href="/trash">{formatBytes(usage.trash_bytes)}</Link>],
            ]}
          />
        </div>
        {groups.length === 0 && (
          <p className="muted">
            Nothing is recorded yet. <Link href="/connect">Connect a device</Link>
          </p>
        )}
      </Section>
      {hasRules && <Retention usage={usage} />}
      {groups.length > 0 && (
        <Section title="By app and branch">
          <div className="sheet-table" style={rowsHeight(groups.length)}>
            <Table label="Apps and branches" rows={groups} columns={groupColumns(sumOf(groups[0]!.bytes))} />
          </div>
        </Section>
      )}
      {largest.length > 0 && (
        <Section title="The largest recordings">
          <div className="sheet-table" style={rowsHeight(largest.length)}>
            <Table label="Largest recordings" rows={largest} columns={LARGEST} />
          </div>
        </Section>
      )}
      {!hasRules && <Retention usage={usage} />}
    </main>
  );
}

export default function StoragePage(): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['storage'],
    queryFn: ({ signal }) => get<Usage>('storage', {}, signal),
  });
  useTitle('Storage');
  return (
    <>
      <TopBar />
      {data ? (
        <Report usage={data} />
      ) : error ? (
        <Message title="The storage could not be measured">
          <p>{sentence(error.message)}</p>
        </Message>
      ) : (
        <Progress label="Measuring the storage" />
      )}
    </>
  );
}
