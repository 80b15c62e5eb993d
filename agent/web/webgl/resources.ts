// Keeps a record of each of the page's objects, its memory, and its target in the recording.
import { Severity, Tally, type Target } from '../core/facts';
import { GL } from './constants';
import { layerBytes, nameOf } from './formats';
import { Stale, type Followed, type State } from './state';
import { Kind, type Image } from './tracked';

/** By `Kind`, as in "createTexture" and "WebGLTexture". */
const KINDS = ['Texture', 'Renderbuffer', 'Screen', 'Buffer', 'Framebuffer', 'Program', 'Shader'];
/** By `Kind`. */
const MEMORY = [Tally.MemoryTextures, Tally.MemoryRenderbuffers, Tally.MemoryScreen, Tally.MemoryBuffers];

const MISSED =
  'Objects older than the agent are left out of memory, and calls through functions that the page ' +
  'already held are not seen. Call watch() at start-up.';

const kindOf = (name: string): Kind => KINDS.findIndex((kind) => name.includes(kind)) & Kind.Other;

export interface Resources {
  /** Sets one image. A new size or format at level 0 ends the target. */
  define(resource: Followed, index: number, format: string, image: Image): void;
  name(object: object, label: string | undefined, lane?: object): void;
  /** Says that the agent came late, if it did. */
  start(): void;
  /** The context is lost, and all that it held. */
  lose(): void;
  /** The browser clears the drawing buffer once it has shown it, unless it was asked not to. */
  presented(): void;
}

export function followResources(state: State): Resources {
  const { gl, raw, late, targets, on } = state;
  const records = new WeakMap<object, Followed>();
  const lanes = new WeakMap<object, Followed['lane']>();
  /** Those that can hold memory. */
  const stored = new Set<Followed>();
  const attributes = raw.getContextAttributes();
  const bindings = new Map<number, number>();
  for (const [name, binding] of Object.entries(raw)) {
    const target = /_BINDING/.test(name) && raw[name.replace('_BINDING', '') as 'TEXTURE_2D'];
    if (target) bindings.set(target, binding);
  }
  let metOld = false;
  let warned = false;

  const tellMissed = (): void => {
    const { context } = state;
    if (late || metOld) context?.property('missed', MISSED);
    if (context && metOld && !warned) {
      warned = true;
      context.event(Severity.Warning, 'Attached late', MISSED);
    }
  };

  const describe = (resource: Followed): Target => {
    const { kind, label, format, images, samples, bytes, replaces } = resource;
    const [width = 0, height = 0, depth = 1] = images.find((image, index) => image && index < 6) ?? [];
    return {
      kind: kind as number,
      label,
      format,
      width,
      height,
      layers: resource.type === GL.TEXTURE_CUBE_MAP ? 6 : depth,
      levels: Math.ceil(images.length / 6) || 1,
      samples,
      bytes,
      replaces,
      stream: kind === Kind.Screen ? state.context!.id : 0,
    };
  };

  const update = (resource: Followed): unknown =>
    resource.id && state.context?.target(describe(resource), resource.id);

  const retire = (resource: Followed): void => {
    if (!resource.id) return;
    state.endPass(resource);
    state.context?.deleteTarget(resource.id);
    targets.delete(resource.id);
    resource.id = 0;
    resource.alone = undefined;
    state.stale = Stale.All;
  };

  const addBytes = (resource: Followed, bytes: number): void => {
    resource.bytes += bytes;
    state.tallies[MEMORY[resource.kind]] += bytes;
    state.context?.allocated(MEMORY[resource.kind], bytes);
  };

  const remove = (resource: Followed): void => {
    retire(resource);
    if (stored.delete(resource)) addBytes(resource, -resource.bytes);
    resource.deleted = true;
  };
  const collected = new FinalizationRegistry(remove);

  const create = (object: object, kind: Kind, old: boolean): Followed => {
    const resource: Followed = {
      kind,
      object: new WeakRef(object),
      old,
      deleted: false,
      label: undefined,
      id: 0,
      type: 0,
      format: '',
      images: [],
      parameters: {},
      samples: 1,
      bytes: 0,
      sources: [],
      nameId: 0,
      attached: [],
      lane: {},
      invalid: {},
      alone: undefined,
    };
    records.set(object, resource);
    if (MEMORY[kind] && object !== gl) {
      stored.add(resource);
      collected.register(object, resource);
    }
    if (old && !metOld) {
      metOld = true;
      tellMissed();
    }
    return resource;
  };

  const define: Resources['define'] = (resource, index, format, image) => {
    const before = resource.images[index];
    if (before?.every((value, at) => value === image[at]) && format === resource.format) return;
    if (index < 6) retire(resource);
    if (index < 6 || !resource.format) resource.format = format;
    resource.images[index] = image;
    addBytes(resource, image[3] - (before?.[3] ?? 0));
    update(resource);
  };

  const screen = create(gl, Kind.Screen, false);
  screen.samples = attributes?.antialias ? 0 : 1;
  // The page can copy from its canvas at any time.
  screen.shared = true;
  const presented = (): unknown => (screen.invalid = [+!attributes?.preserveDrawingBuffer]);
  presented();

  state.resource = (object, kind) => records.get(object) ?? create(object, kind, true);

  state.bound = (target, kind) => {
    const binding = bindings.get(target);
    const object = binding && raw.getParameter(binding);
    const resource = object ? state.resource(object, kind) : undefined;
    return resource?.kind === kind ? resource : undefined;
  };

  state.targetOf = (resource: Followed) => {
    if (!resource.id && !resource.deleted && state.context) {
      resource.replaces = resource.lane.id;
      targets.set((resource.lane.id = resource.id = state.context.target(describe(resource))), resource);
    }
    return resource.id;
  };

  state.screen = () => {
    const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
    const given = (gl as { drawingBufferFormat?: number }).drawingBufferFormat;
    const format = (given && nameOf(raw, given)) || (attributes?.alpha ? 'RGBA8' : 'RGB8');
    // GL tells the samples of whichever framebuffer is bound.
    if (!screen.samples && !raw.getParameter(GL.FRAMEBUFFER_BINDING)) {
      screen.samples = raw.getParameter(GL.SAMPLES) || 1;
    }
    const color = layerBytes(format, width, height);
    const depth = attributes?.depth || attributes?.stencil ? 4 * width * height : 0;
    // The browser shows one colour buffer while the page draws to another.
    const bytes = 2 * color + (screen.samples > 1 ? screen.samples * (color + depth) : depth);
    define(screen, 0, format, [width, height, 1, bytes]);
    return screen;
  };

  on(/^create(?!Q|Tr)/, ([type], name, object) => {
    if (!object) return;
    const resource = create(object, kindOf(name), false);
    if (resource.kind === Kind.Shader) resource.type = type;
    state.tallies[Tally.ResourcesMade]++;
  });

  on(/^delete(?!Q|Tr|Sy)/, undefined, ([object], name) => {
    const kind = kindOf(name);
    const resource = records.get(object);
    if (!object || (resource && (resource.deleted || resource.kind !== kind))) return;
    state.tallies[Tally.ResourcesDeleted]++;
    if (!resource) return;
    state.endPass(resource);
    remove(resource);
  });

  return {
    define,
    presented,
    start: tellMissed,
    lose: () => stored.forEach(remove),
    name(object, label, lane) {
      if (!records.has(object) && !/WebGL/.test(`${object}`)) return;
      const resource = state.resource(object, kindOf(`${object}`));
      const shared = (lane && lanes.get(lane)) || resource.lane;
      if (lane) lanes.set(lane, shared);
      if (resource.label === label && resource.lane === shared) return;
      if (resource.id && resource.lane !== shared) [resource.replaces, shared.id] = [shared.id, resource.id];
      resource.lane = shared;
      resource.label = label;
      resource.nameId = 0;
      state.hasNamedArrays ||= resource.kind === Kind.Other;
      state.stale |= Stale.Reads;
      update(resource);
    },
  };
}
