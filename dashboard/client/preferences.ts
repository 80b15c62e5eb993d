// What this browser remembers between visits.
import type { Recording, Stream } from './types';

type Preference =
  | 'theme'
  | 'details-height'
  | 'timeline-details-height'
  | 'flame-height'
  | 'inspector-side'
  | 'device-rows'
  | `${'stream' | 'capture' | 'picture' | 'inspector' | 'draw'}:${string}`;

// A browser may forbid storage or have none left. The dashboard then works without a memory.
export function recall(name: Preference): string | null {
  try {
    return localStorage.getItem(`framescope:${name}`);
  } catch {
    return null;
  }
}

export function remember(name: Preference, value: string): void {
  try {
    localStorage.setItem(`framescope:${name}`, value);
  } catch {
    return;
  }
}

/** Kept for the app, so that the choice carries over to its next run. */
export function rememberStream(recording: Recording, stream: Stream): void {
  remember(`stream:${recording.app}`, `${stream.id}/${stream.name}`);
}

/** The stream last chosen for this app, or one of its name, or else the one with the most frames. */
export function preferredStream({ app, streams }: Recording): Stream | undefined {
  const chosen = recall(`stream:${app}`);
  return (
    streams.find((stream) => `${stream.id}/${stream.name}` === chosen) ??
    streams.find((stream) => stream.name === chosen?.slice(chosen.indexOf('/') + 1)) ??
    busiestStream(streams)
  );
}

export function busiestStream(streams: Stream[]): Stream | undefined {
  return streams.reduce<Stream | undefined>(
    (best, next) => (best && best.frames >= next.frames ? best : next),
    undefined,
  );
}
