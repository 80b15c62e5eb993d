// What each of the frame's passes would load and store on a tile GPU, and how to move less.
import { useState, type ReactNode } from 'react';
import type { StreamState } from '../../client/address';
import {
  attachmentName,
  attachmentsOf,
  describeMove,
  MARK_NAMES,
  totalMoved,
  totalWasted,
  type Move,
} from '../../client/traffic';
import type { Attachment, Frame, Pass, TrafficMark } from '../../client/types';
import { Icon } from '../controls/Icon';
import { Table, type Column } from '../controls/Table';
import { KindMark } from '../scope/marks';
import { update } from '../shell/navigation';

interface Row {
  pass: Pass;
  attachment: Attachment;
}

export function Mark({ mark: { kind, text } }: { mark: TrafficMark }): ReactNode {
  const certain = kind !== 'load-under-quad';
  return (
    <span title={text}>
      <span className={certain ? 'trouble' : undefined}>
        <Icon name={certain ? 'warning' : 'info'} /> {MARK_NAMES[kind]}.
      </span>{' '}
      <span className="muted">{text} </span>
    </span>
  );
}

const moveColumn = (title: string, move: Move, about: string): Column<Row> => ({
  title,
  about,
  width: 124,
  cell: ({ attachment }) => {
    const text = describeMove(attachment, move);
    return attachment[move] === move ? text : <span className="muted">{text}</span>;
  },
});

const COLUMNS: Column<Row>[] = [
  {
    title: 'Pass',
    width: 130,
    grow: 1,
    cell: ({ pass, attachment }) =>
      attachment === pass.attachments![0] && (
        <>
          <KindMark kind={pass.kind} /> {pass.name}
        </>
      ),
  },
  {
    title: 'Attachment',
    width: 170,
    grow: 1.5,
    cell: ({ attachment }) => (
      <>
        {attachmentName(attachment)}{' '}
        <span className="muted">
          {attachment.slot} {attachment.resolved && 'resolve'}
        </span>
      </>
    ),
  },
  moveColumn(
    'Begins with',
    'load',
    'A load copies it from memory into the tiles. A clear or an invalidate is free',
  ),
  moveColumn('Ends with', 'store', 'A store copies it from the tiles to memory. An invalidate is free'),
  {
    title: 'Could be saved',
    width: 260,
    grow: 4,
    cell: ({ attachment }) => attachment.marks.map((mark) => <Mark key={mark.kind} mark={mark} />),
  },
];

export function TrafficTable({ frame, state }: { frame: Frame; state: StreamState }): ReactNode {
  /** Among the selected pass's attachments. */
  const [place, setPlace] = useState(0);
  const rows = frame.passes.flatMap(
    (pass) => pass.attachments?.map((attachment) => ({ pass, attachment })) ?? [],
  );
  if (rows.length === 0)
    return (
      <p className="note muted">
        {frame.missing ??
          'This frame has no loads or stores. An engine on the C API reports them with framescope_pass_ops.'}
      </p>
    );
  const attachments = attachmentsOf(frame.passes);
  const wasted = totalWasted(attachments);
  const first = rows.findIndex(({ pass }) => pass.id === state.pass);
  const selected = first >= 0 && rows[first + place]?.pass.id === state.pass ? first + place : first;
  return (
    <div className="traffic">
      <p>
        A tile GPU would load <b>{totalMoved(attachments, 'load')}</b> and store{' '}
        <b>{totalMoved(attachments, 'store')}</b> in this frame
        {wasted && (
          <>
            , <b className="trouble">{wasted}</b> of it needlessly
          </>
        )}
        . <span className="muted">Bytes are estimates from formats and sizes, before any compression.</span>
      </p>
      <Table
        label="Loads and stores"
        rows={rows}
        columns={COLUMNS}
        selected={selected}
        onSelect={({ pass, attachment }) => {
          setPlace(pass.attachments!.indexOf(attachment));
          update({ pass: pass.id, draw: null }, 'select');
        }}
      />
      {rows[selected]?.attachment.marks.map((mark) => (
        <p key={mark.kind}>
          <Mark mark={mark} />
        </p>
      ))}
    </div>
  );
}
