// What the WebGL adapter knows of a context, as the capture chunk sees it. Nothing here has state.
import type { Adapter } from '../core/adapter';
import type { NameId, Pass, TargetId } from '../core/facts';
import { GL } from './constants';

/** The first four are `TargetKind`'s. */
export const enum Kind {
  Texture,
  Renderbuffer,
  Screen,
  Buffer,
  Framebuffer,
  Program,
  Shader,
  /** A vertex array or a sampler. */
  Other,
}

/** One level of a texture or of a cube's face, or all of anything else. A buffer's sides are 0. */
export type Image = readonly [width: number, height: number, depth: number, bytes: number];

export interface Attached {
  resource: Resource;
  level: number;
  /** Or a cube's face, or the first of several views. */
  layer: number;
  views?: number;
}

/** One of the page's objects, or the screen. */
export interface Resource {
  readonly kind: Kind;
  /** For the screen, the context. */
  readonly object: WeakRef<object>;
  /** It was made before the agent came, so whatever has not been set since is unknown. */
  readonly old: boolean;
  deleted: boolean;
  /** The user's or the engine's name for it. */
  label: string | undefined;
  /** 0 until a pass uses it. A new size or format makes it 0 again. */
  id: TargetId;
  /** A texture's target, such as TEXTURE_CUBE_MAP, or a shader's type. 0 if unknown. */
  type: number;
  /** The sized format's name, such as "RGBA8" for RGBA with UNSIGNED_BYTE. Empty if unknown. */
  format: string;
  /** A texture's levels came from `texStorage`, so it is complete however few they are. */
  immutable?: boolean;
  /** At `6 * level + face`, with holes. */
  images: (Image | undefined)[];
  /** A texture's, or a vertex array's divisors by attribute, as the page last gave them, refused or not. */
  readonly parameters: Record<number, number>;
  samples: number;
  bytes: number;
  /** A program's vertex and fragment source, from its last link. Empty if they are lost. */
  sources: string[];
  /** The id of a program's name, which is its label or "program 7", or of a vertex array's label. */
  nameId: NameId;
  /** A framebuffer's, by slot: colours from 0, then `Slot.Depth` and `Slot.Stencil`. */
  attached: (Attached | undefined)[];
}

/** Told of each pass that the context is handed. It may call `raw`, if it puts all state back. */
export interface PassObserver {
  /**
   * Within the page's call, before the pass's first work reaches the browser. `written` has the
   * resource of each attachment, and `read` those that a blit, copy or mipmap generation reads.
   */
  passBegins(pass: Pass, written: readonly Resource[], read: readonly Resource[]): void;
  /**
   * Another framebuffer may be bound by now, but the pass's targets are as it left them: it ends
   * before the next pass's first work, an invalidate, an upload to or a deletion of one of its
   * targets, and when the page's code returns. A blit, copy or mipmap generation ends within its call.
   */
  passEnds(pass: Pass, written: readonly Resource[]): void;
}

export interface Tracked {
  /** The page's context. */
  readonly gl: WebGL2RenderingContext;
  /** Its constants, and its functions with no wrapper of ours. Read attributes, such as the size, from `gl`. */
  readonly raw: WebGL2RenderingContext;
  readonly isWebgl2: boolean;
  /** The page may have used the context before the agent came. */
  readonly late: boolean;
  /** The extensions that the page has enabled since the agent came, by their names in lower case. */
  readonly extensions: ReadonlyMap<string, object>;
  /** The resources that have a target now. */
  readonly targets: ReadonlyMap<TargetId, Resource>;
  /** Errors that the page's `getError` has yet to return. See `holdErrors`. */
  readonly errors: Set<number>;
  observer: PassObserver | undefined;

  /** The record of one of the page's objects. One that is new to the agent is made now, as old. */
  resource(object: object, kind: Kind): Resource;
  /** A texture's, renderbuffer's or buffer's target, made now if it has none; 0 once it is deleted. */
  targetOf(resource: Resource): TargetId;
  /** The drawing buffer, at its present size. */
  screen(): Resource;
}

export interface WebglAdapter extends Adapter {
  /** Undefined once the context has been collected. Keeping it keeps the context alive. */
  readonly tracked: Tracked | undefined;
}

/**
 * Sets the page's pending errors aside for its `getError`. Call it before work that may raise errors,
 * and afterwards call `raw.getError` until it gives 0. It waits for the GPU process.
 */
export function holdErrors({ raw, errors }: Pick<Tracked, 'raw' | 'errors'>): void {
  // Chrome can give one error twice, and a broken driver might never stop.
  for (let error, left = 32; left-- && (error = raw.getError());) errors.add(error);
}

/** Whether a draw of ours would count in a query or transform feedback of the page's. */
export function pageIsCounting({ raw, isWebgl2 }: Tracked): boolean {
  const queries = [
    GL.ANY_SAMPLES_PASSED,
    GL.ANY_SAMPLES_PASSED_CONSERVATIVE,
    GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN,
  ];
  return (
    isWebgl2 &&
    (raw.getParameter(GL.TRANSFORM_FEEDBACK_ACTIVE) ||
      queries.some((query) => raw.getQuery(query, GL.CURRENT_QUERY)))
  );
}
