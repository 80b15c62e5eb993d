// What the parts of the adapter share of one context. Only the context's own wrappers keep it alive.
import type { Context } from '../core/adapter';
import type { DrawList } from '../core/draw-list';
import type { TargetId } from '../core/facts';
import type { Hooks, Values } from './hooks';
import type { Traffic } from './traffic';
import type { Kind, Resource, Tracked } from './tracked';

/** What the next draw must catch up with. */
export const enum Stale {
  Pass = 1,
  Reads = 2,
  All = 3,
}

/** A set of targets, and the way to each set that has one more, so that draws find theirs with no allocation. */
export interface ReadSet {
  readonly ids: readonly TargetId[];
  next?: WeakMap<ReadSet, ReadSet>;
}

/** A program's sampler, or an array of them. */
export interface Sampler {
  readonly name: string;
  /** Such as TEXTURE_2D. */
  readonly target: number;
  readonly size: number;
  /** The units that it points at; 0 where there is a hole. */
  readonly units: number[];
}

/** A resource, with what only recording needs. */
export interface Followed extends Resource {
  /** The planes of each level and layer that the page has given up, until something writes it. */
  invalid: Record<number, number>;
  /** It is read where no pass shows it. */
  shared?: boolean;
  /** The last target of the lane, which it may share. */
  lane: { id?: TargetId };
  replaces?: TargetId;
  /** The set of its target alone. */
  alone?: ReadSet;
  /** An old framebuffer's attachments have been asked for. */
  inspected?: boolean;
  /** A program's number in its name. */
  serial?: number;
  /** A program's integer uniforms, by name. */
  integers?: Map<string, number[]>;
  samplers?: Sampler[];
  /** The spell of detail in which its samplers' units were last known. */
  spell?: number;
}

export interface State extends Tracked, Hooks {
  readonly extensions: Map<string, object>;
  readonly targets: Map<TargetId, Followed>;
  /** From `start` to `dispose`. */
  context: Context | undefined;
  /** The context's, or until it starts our own. */
  tallies: Float64Array;
  stale: number;
  /** When the latest call began that may wait for the GPU. */
  blockedAt: number;
  /** The open render pass's draws. */
  draws: DrawList | undefined;
  traffic?: Traffic;
  /**
   * The latest arguments of `colorMask`, `depthMask`, `stencilMask`, `scissor` and `viewport`. Asking GL
   * for them would wait for the GPU process.
   */
  readonly given: { co: Values; de: Values; st: Values; sc?: Values; vi?: Values };
  /** Until one has a name, draws need not look up their vertex arrays. */
  hasNamedArrays: boolean;
  /** This frame has a clear or a viewport, which shows it without any wrapper on draws. */
  announced?: boolean;
  /** The page had multiview before the agent came, so the agent may not see it attach views. */
  hadMultiview?: boolean;
  /** The watchers that are yet to hear of the first draw. */
  readonly waiting: (() => void)[];

  resource(object: object, kind: Kind): Followed;
  screen(): Followed;
  /** What is bound to a target such as TEXTURE_2D, if it is of this kind. It raises no error. */
  bound(target: number, kind: Kind): Followed | undefined;
  /** Ends the open pass; given a resource, only if the pass writes it or through it. */
  endPass(written?: Resource): void;
}
