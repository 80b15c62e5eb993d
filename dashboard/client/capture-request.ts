// Asking for a capture: the choices on offer, what is remembered of them, and a request's progress in words.
import type { CaptureRequest } from './capture-api';
import type { CaptureSettings, CaptureSummary, When } from './capture-types';
import { formatBytes, formatCount, sentence } from './format';
import { recall, remember } from './preferences';

const MIB = 2 ** 20;
const BUDGETS = [256, 512, 1024, 2048, 4096].map((mebibytes) => mebibytes * MIB);
export const WAITS_MS = [10_000, 30_000, 120_000, 600_000];
export const PICTURE_TIMES_MS = [5000, 30_000, 120_000];

export interface CaptureChoices {
  when: When;
  /** For `slow`. Null is twice the usual frame. */
  overMs: number | null;
  waitMs: number;
  /** Null is automatic. */
  pictureMs: number | null;
  /** In bytes. Null is the last one asked for on this device. */
  budget: number | null;
}

export const formatSeconds = (ms: number): string => (ms < 60_000 ? `${ms / 1000} s` : `${ms / 60_000} min`);
export const formatBudget = (bytes: number): string => formatBytes(bytes).replace(/\.0+ /, ' ');

/** The usual sizes that the device allows, with its own limit and its present budget if they are others. */
export function budgetsFor({ budget_bytes, most_bytes }: CaptureSettings): number[] {
  return [...new Set([...BUDGETS, budget_bytes].map((bytes) => Math.min(bytes, most_bytes)))].sort(
    (a, b) => a - b,
  );
}

export const budgetInEffect = ({ budget }: CaptureChoices, settings: CaptureSettings): number =>
  Math.min(budget ?? settings.budget_bytes, settings.most_bytes);

/** The trigger is not remembered: a later press of Capture that silently waited for an input would look broken. */
export function recallChoices(): CaptureChoices {
  const time = Number(recall('capture:time'));
  return {
    when: 'next',
    overMs: null,
    waitMs: 30_000,
    pictureMs: PICTURE_TIMES_MS.includes(time) ? time : null,
    budget: null,
  };
}

export const rememberChoices = ({ pictureMs }: CaptureChoices): void =>
  remember('capture:time', String(pictureMs));

export function requestFor(choices: CaptureChoices, stream: string): CaptureRequest {
  const { when, overMs, waitMs, pictureMs, budget } = choices;
  return { when, stream, over: when === 'slow' ? overMs : null, within: waitMs, time: pictureMs, budget };
}

/** The shortest time on offer that should picture every draw, going by a capture that pictured only some. */
export function timeToPictureAll(pauseMs: number | null, pictured: number, unpictured: number): number {
  const neededMs = ((pauseMs ?? 0) * (pictured + unpictured)) / Math.max(1, pictured);
  return PICTURE_TIMES_MS.find((ms) => ms > neededMs) ?? PICTURE_TIMES_MS.at(-1)!;
}

/** Which limits cut a capture short. Only its notes say, in the agent's words. */
export function limitsThatBit(notes: string[]): { time: boolean; bytes: boolean } {
  const any = (pattern: RegExp) => notes.some((note) => pattern.test(note));
  return {
    time: any(/^To keep within \d+ ms/),
    bytes: any(/^(To keep within (\d+ ms and )?|The budget of )\d+ MiB/),
  };
}

export const isPending = ({ state }: CaptureSummary): boolean =>
  state === 'waiting' || state === 'capturing' || state === 'sending';

const AWAITED: Record<NonNullable<CaptureSummary['when']>, string> = {
  next: 'the next frame',
  work: 'a frame with more work',
  input: 'an input, then a frame with more work',
  slow: 'a slow frame',
  numbered: 'its frame',
};

export interface Stage {
  title: string;
  detail: string;
  /** From 0 to 1; null if it cannot be told. */
  share: number | null;
}

export function stageOf({ state, when, progress, reason }: CaptureSummary): Stage {
  const { done = 0, total = null } = progress ?? {};
  const share = total ? Math.min(1, done / total) : null;
  const stage = (title: string, detail = '') => ({
    title,
    detail: reason ? sentence(reason) : detail,
    share,
  });
  const outOf = (format: (value: number) => string) =>
    total ? `${format(done)} of ${format(total)}` : format(done);
  switch (state) {
    case 'waiting':
      return stage(
        `Waiting for ${AWAITED[when ?? 'next']}`,
        total ? `${Math.ceil(Math.max(0, total - done) / 1000)} s left` : '',
      );
    case 'capturing':
      return stage('Capturing the frame', done ? `Step ${outOf(formatCount)}` : '');
    case 'sending':
      return stage('Sending it', progress ? outOf(formatBytes) : '');
    case 'stored':
      return stage('Stored');
    case 'expired':
      return stage('No frame was captured');
    case 'cancelled':
      return stage('Cancelled');
    case 'failed':
      return stage('The capture failed');
  }
}
