// What is known of each of the page's WebGPU objects, and how calls on them are followed.
//
// Wrappers go on the prototypes, since encoders are made by the hundred and a late attach never saw
// its textures. A record lives as long as its object, and refers only to what WebGPU keeps alive too.
import type { Context } from '../core/adapter';
import { guarded } from '../core/console';
import type { NameId, Severity, TargetId } from '../core/facts';
import type { Method, Patches } from '../core/patches';
import type { Uses } from './bindings';
import type { Run } from './draws';
import type { Encoding } from './passes';
import type { Readings } from './readings';
import type { Memory } from './resources';
import type { Made, TrackedDevice } from './tracked';

export interface Device extends TrackedDevice {
  readonly targets: Map<TargetId, WeakRef<GPUTexture | GPUBuffer>>;
  /** The last target in each of an engine's lanes. */
  readonly lanes: WeakMap<object, TargetId>;
  readonly readings: Readings;
  /** Absent until the adapter starts. */
  context?: Context;
  /** The context's, or until there is one, what its first frame will start with. */
  tallies: Float64Array;
  disposed?: boolean;
  /** A pass has begun in this frame. */
  midFrame?: boolean;
  pipelines: number;
  /** Starts the adapter if a watcher is waiting, and opens a frame. */
  work(): Context | undefined;
  /** An event, once for each text. */
  say(severity: Severity, name: string, text: string): void;
  /** Passes on an error that the page has been given. */
  erred(error: GPUError, severity: Severity): void;
  /** Something has turned up that was made before the agent came. */
  missed(): void;
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each kind of object has its own members
export interface Known<Subject = any> extends Made {
  object: Subject;
  /** Absent from a view of an unknown texture until it is used. */
  device: Device;
  /** From `name`. It wins over the object's own. */
  label?: string;
  lane?: object;
  memory?: Memory;
  uses?: Uses;
  /** A pipeline's name for now, its ordinal, its `Mode` and a bit for each `Binding` that it can use. */
  program?: NameId;
  ordinal?: number;
  mode?: number;
  mask?: number;
  /** A pipeline's draws replace the colour that they cover. */
  opaque?: boolean;
  /** A shader module's writable declarations, without their spaces. */
  writable?: string[];
  /** Of a pass encoder or a bundle. */
  run?: Run;
  /** Of a command encoder, and then of its command buffer. */
  encoding?: Encoding;
  /** Called when a pass encoder ends. */
  ended?: () => void;
}

/** The draw path reads this itself: `recordOf` sees records of every shape, which makes it slow. */
export let records = new WeakMap<object, Known>();
/** The call in progress is the agent's own. */
export let ownCall = false;

export function forgetAll(): void {
  records = new WeakMap();
}

export function recordOf(object: object | null | undefined): Known | undefined {
  const record = records.get(object!);
  return record?.device?.disposed ? undefined : record;
}

export function remember(
  device: Device,
  object: object,
  by?: string,
  descriptor?: unknown,
  parent?: object,
): Known {
  // Members that the draw path reads are there from the start, so that records share a few shapes.
  const record = { object, device, by, descriptor, parent, uses: undefined, program: 0, run: undefined };
  records.set(object, record);
  return record;
}

/** Runs the agent's own calls, which no wrapper records or alters. */
export function quietly<Result>(work: () => Result): Result {
  const before = ownCall;
  ownCall = true;
  try {
    return work();
  } finally {
    ownCall = before;
  }
}

export const prototypeOf = (type: string): object =>
  (globalThis as unknown as Record<string, { prototype: object } | undefined>)['GPU' + type]?.prototype ?? {};

/**
 * Called before the browser's method, whose arguments it may replace. What it returns is called with
 * the result, unless the browser threw, and may return another in its place.
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each method has its own arguments
export type Hook = (self: Known, values: any[], method: string) => Method | undefined | void;

/** Hooks methods, whose names are separated by spaces. Only `strangers` lets in unknown objects. */
export type Follow = (type: string, methods: string, hook: Hook, strangers?: boolean) => void;

export function follower(patches: Patches): Follow {
  // A wrapper that another tool has wrapped in turn stays, and must not act beside its successor.
  let live = true;
  patches.onRemove(() => (live = false));
  return (type, methods, hook, strangers) => {
    const before = guarded(hook);
    for (const method of methods.split(' ')) {
      patches.wrap(
        prototypeOf(type),
        method,
        (original) =>
          function (...values) {
            const self = live && !ownCall && (recordOf(this) ?? (strangers && ({ object: this } as Known)));
            const after = self && before(self, values, method);
            const result = original.apply(this, values);
            return (after && guarded(after)(result)) || result;
          },
      );
    }
  };
}
