// The archive's part of a recording's or a capture's own page: its menu, and word of what it has lost.
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress } from '../../client/address';
import { listPath } from '../../client/archive-address';
import type { CaptureSummary } from '../../client/capture-types';
import { trendsAddress } from '../../client/compare-address';
import { formatDate } from '../../client/format';
import type { Recording } from '../../client/types';
import { Icon } from '../controls/Icon';
import { Menu } from '../controls/Menu';
import { describeExpiry } from '../recordings/StateBadge';
import { currentActions, useActions } from '../shell/actions';
import { CompareCapture, CompareRecording } from './CompareWith';
import { useCuration } from './curation';
import type { Kind } from './listing';

interface ItemProps {
  kind: Kind;
  item: Recording | CaptureSummary;
}

function ItemMenu({ kind, item, children }: ItemProps & { children?: ReactNode }): ReactNode {
  const { edits, dialog } = useCuration(kind, [item]);
  const denial = edits[0]?.denial;
  useActions(
    edits.map(({ label, run }) => ({
      group: 'Archive',
      label: `${label}: this ${kind}`,
      disabled: !!denial,
      run,
    })),
  );
  return (
    <>
      <Menu label={`More for this ${kind}`} className="button quiet square" face={<Icon name="more" />}>
        {denial && <p className="muted">{denial}</p>}
        {edits.map(({ icon, label, about, run }) => (
          <button key={icon} title={about} disabled={!!denial} onClick={run}>
            <Icon name={icon} /> {label}
          </button>
        ))}
        {!item.trashed && (
          <>
            <hr />
            <button
              onClick={() =>
                currentActions()
                  .find(({ label }) => label === 'Compare with…')
                  ?.run()
              }
            >
              <Icon name="compare" /> Compare with…
            </button>
          </>
        )}
        {children}
      </Menu>
      {dialog}
    </>
  );
}

export function RecordingActions({ recording }: { recording: Recording }): ReactNode {
  const { app, build } = recording;
  return (
    <div className="cluster">
      {!recording.trashed && <CompareRecording recording={recording} />}
      <ItemMenu kind="recording" item={recording}>
        {build && <Link href={listPath({ app, build })}>This build&apos;s recordings</Link>}
        <Link href={formatAddress(trendsAddress({ app }))}>This app&apos;s trends</Link>
      </ItemMenu>
    </div>
  );
}

/** `home` is the path of its recording, if that is in this archive. */
export function CaptureActions({ capture, home }: { capture: CaptureSummary; home?: string }): ReactNode {
  return (
    <>
      {!capture.trashed && <CompareCapture capture={capture} />}
      <ItemMenu kind="capture" item={capture}>
        {home && <Link href={home}>Its recording</Link>}
      </ItemMenu>
    </>
  );
}

export function TrashedNotice({ kind, item }: ItemProps): ReactNode {
  const [restore] = useCuration(kind, [item]).edits;
  if (!item.trashed) return null;
  return (
    <p className="scope-notice archive-notice">
      <Icon name="trash" />
      <span>
        <strong>This {kind} is in the trash,</strong> since {formatDate(item.trashed)}.
      </span>
      <button
        className="button small"
        title={restore!.denial}
        disabled={!!restore!.denial}
        onClick={restore!.run}
      >
        Restore
      </button>
    </p>
  );
}

export function ExpiredNotice({ recording }: { recording: Recording }): ReactNode {
  const { expired } = recording;
  if (expired.length === 0) return null;
  return (
    <p className="scope-notice archive-notice">
      <Icon name="info" />
      <span>
        <strong>{describeExpiry(recording)}</strong>{' '}
        {expired.includes('frames')
          ? 'Its plot and summary remain, and it still counts in comparisons and trends.'
          : 'Its frames, passes and times remain.'}{' '}
        <Link href="/storage">See the retention rules</Link>
      </span>
    </p>
  );
}
