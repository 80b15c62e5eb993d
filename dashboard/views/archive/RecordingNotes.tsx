// The notes on a recording, its frames and its captures, each with the way to what it is on.
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { DEFAULT_STATE, formatAddress, recordingAddress } from '../../client/address';
import type { Note } from '../../client/archive-types';
import { sentence } from '../../client/format';
import type { Recording } from '../../client/types';
import { Choice } from '../controls/Choice';
import { Icon } from '../controls/Icon';
import { NoteForm, NoteList, useNotes } from './notes';

interface RecordingNotesProps {
  recording: Recording;
  /** The frame that is open, if one is. */
  open?: { stream: string; frame: number };
}

export function RecordingNotes({ recording, open }: RecordingNotesProps): ReactNode {
  const owner = `recordings/${recording.id}`;
  const { notes, error } = useNotes(owner);
  const [onFrame, setOnFrame] = useState(true);
  const frameOpen = onFrame ? open : undefined;

  const place = ({ stream, frame, capture, pass, draw }: Note) => {
    if (capture !== null) {
      return (
        <Link href={`/captures/${capture}${draw === null ? '' : `?in=${pass}_${draw}`}`}>
          <Icon name="camera" /> {draw === null ? 'A capture' : 'A draw of a capture'}
        </Link>
      );
    }
    if (frame === null) return null;
    if (recording.expired.includes('frames')) return `Frame ${frame}`;
    const state = { ...DEFAULT_STATE, frame, exact: true, tab: 'notes' as const };
    return (
      <Link href={formatAddress({ ...recordingAddress(recording.id, stream), state })}>
        Frame {frame}
        {recording.streams.length > 1 && ` of stream ${stream}`}
      </Link>
    );
  };

  return (
    <div className="recording-notes">
      <div>
        {error && <p className="trouble">{sentence(error.message)}</p>}
        {notes?.length === 0 && (
          <p className="muted">
            No notes yet. Leave one on the recording, or open a frame to leave one on that.
          </p>
        )}
        <NoteList notes={notes ?? []} place={place} />
      </div>
      <NoteForm
        owner={owner}
        place={frameOpen ?? {}}
        on={frameOpen ? `frame ${frameOpen.frame}` : 'this recording'}
      >
        {open && (
          <Choice
            label="What the note is on"
            value={onFrame}
            options={[
              { value: true, text: `Frame ${open.frame}` },
              { value: false, text: 'The recording' },
            ]}
            onChange={setOnFrame}
          />
        )}
      </NoteForm>
    </div>
  );
}
