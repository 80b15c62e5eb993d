// The JSON that only scripts read or send, so that the dashboard's own types do not describe it.
import type { Role } from '../client/archive-types';
import type { DiagnosisFinding, Hitch } from '../client/diagnosis-types';
import type { Attachment, Distribution, Recording, Stream, TimerMethod } from '../client/types';

export interface Empty {
  [name: string]: never;
}

/** What `framescope show --json` prints. */
export interface Summary extends Omit<Recording, 'streams'> {
  streams: StreamSummary[];
}

export interface StreamSummary extends Stream {
  /** Those of `frames` that span a suspend, a resume, a rotation or a lost surface. No statistic counts them. */
  interrupted_frames: number;
  frame_ms: Distribution;
  cpu_ms: Distribution;
  gpu_ms: Distribution;
  timer: { method: TimerMethod; reason: string | null };
  /** Medians. */
  per_frame: Record<'passes' | 'draws' | 'vertices' | 'clears', number | null>;
  /** The most common frame's, in order, with their medians. */
  passes: {
    name: string;
    kind: string;
    target: string | null;
    width: number | null;
    height: number | null;
    draws: number | null;
    vertices: number | null;
    gpu_ms: number | null;
    cpu_ms: number | null;
    reads: string[];
    /** Of the last such frame. Absent if no load or store is known. */
    attachments?: Attachment[];
  }[];
  /** Of the frames whose passes were recorded, the share that have that list. */
  passes_share: number | null;
  /** The kinds that have a tenth of the frames or more, the largest share first. */
  diagnosis: DiagnosisFinding[];
  diagnosed_frames: number;
  /** What limits the diagnosis. */
  diagnosis_notes: string[];
  /** The share of the stream that it is from, in pieces spread over it. */
  diagnosis_coverage: number;
  /** In those pieces. Null once the frames have expired. */
  hitch_count: number | null;
  /** The five longest, in order of time. */
  hitches: Hitch[];
}

/** What `framescope inspect --json` prints. */
export interface Inspection {
  id: string | null;
  recording: string | null;
  app: string | null;
  build: string | null;
  device: string | null;
  gpu: string | null;
  api: string | null;
  frame: number;
  taken: string | null;
  pause_ms: number | null;
  usual_ms: number | null;
  bytes: number;
  draws: number;
  pictured_draws: number;
  problems: number;
  notes: string[];
  passes: {
    name: string;
    target: string | null;
    width: number | null;
    height: number | null;
    kind: string;
    gpu_ms: number | null;
    cpu_ms: number | null;
    reads: string[];
    unread: boolean;
    clears: number;
    draws: InspectedDraw[];
    /** Its clears, blits and dispatches. */
    other_steps: InspectedStep[];
  }[];
}

export interface InspectedStep {
  name: string;
  /** Its place among the frame's steps, from 0. */
  step: number;
  kind: string;
  call: string | null;
  has_picture: boolean;
}

export interface InspectedDraw extends InspectedStep {
  program: string | null;
  mode: string;
  vertices: number | null;
  instances: number | null;
  primitives: number | null;
  /** Whether its data was checked for problems. */
  checked: boolean;
  problems: string[];
  hints: string[];
}

export interface SignIn {
  token: string;
}

export interface TokenRequest {
  name: string;
  roles: Role[];
  /** Without it, every app. */
  apps?: string[];
}

export interface CaptureEdit {
  pinned?: boolean;
}

export interface RecordingNoteRequest {
  text: string;
  stream?: string | null;
  frame?: number | null;
}

export interface CaptureNoteRequest {
  text: string;
  pass?: number | null;
  draw?: number | null;
}

export interface AcceptanceRequest {
  app: string;
  build: string;
  reason: string;
  pass?: string | null;
  scenario?: string | null;
  device?: string | null;
}

export interface RenameRequest {
  app: string;
  from: string;
  to: string;
}
