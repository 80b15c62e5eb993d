// Follows framebuffers, and turns work into passes.
//
// A pass begins with its first work and ends when work goes somewhere else, so binding a framebuffer
// and leaving it unused changes nothing. Calls that set state only mark what is stale.
import { guarded } from '../core/console';
import { PassFlags, PassKind, Slot, Tally, type Pass } from '../core/facts';
import { GL } from './constants';
import { Stale, type Followed, type State } from './state';
import type { Timer } from './timer';
import { followTraffic, invalidate, type Output } from './traffic';
import { holdErrors, Kind, type Attached, type Resource } from './tracked';

const DEPTH_AND_STENCIL = GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT;
const ALL_BUFFERS = GL.COLOR_BUFFER_BIT | DEPTH_AND_STENCIL;

interface OpenPass {
  pass: Pass;
  written: Resource[];
  framebuffer: Followed | undefined;
  /** Equal for work that goes to the same place. */
  key: string;
}

export interface Passes {
  /** Before a draw or a clear: opens its pass or carries on the open one, if work is being recorded. */
  render(): void;
  /** Begins a copy or a mipmap generation. With no `from`, it reads the read framebuffer. */
  transfer(kind: PassKind, to: Resource, from?: Resource, level?: number, layer?: number): void;
  end(): void;
  /** The page reads the read framebuffer's pixels. */
  readBack(): void;
  /** The frame has a pass, open or ended. */
  begun(): boolean;
  endFrame(): void;
}

export function followPasses(state: State, timer: Timer): Passes {
  const { raw, isWebgl2, on } = state;
  const beginTraffic = followTraffic(state);
  let open: OpenPass | undefined;
  /** The frame's last pass, mipmaps aside. More work to the same place resumes it. */
  let last: OpenPass | undefined;
  /** When the page turned to another framebuffer, which is where one pass's CPU time gives way to the next's. */
  let turnedAt = 0;
  let mostColors = 0;

  const hasDrawBuffers = (): boolean => isWebgl2 || state.extensions.has('webgl_draw_buffers');
  const colors = (): number =>
    hasDrawBuffers() ? (mostColors ||= raw.getParameter(GL.MAX_DRAW_BUFFERS)) : 1;

  const attach = (framebuffer: Followed, point: number, attached?: Attached): void => {
    const both = point === GL.DEPTH_STENCIL_ATTACHMENT;
    const color = point - GL.COLOR_ATTACHMENT0;
    if (color >= 0 && color < colors()) framebuffer.attached[color] = attached;
    if (both || point === GL.DEPTH_ATTACHMENT) framebuffer.attached[Slot.Depth] = attached;
    if (both || point === GL.STENCIL_ATTACHMENT) framebuffer.attached[Slot.Stencil] = attached;
  };

  /** Asks GL about a framebuffer that is older than the agent. It may refuse, as for WebXR's. */
  const inspect = (framebuffer: Followed, target: number): void => {
    const points = [GL.DEPTH_ATTACHMENT, GL.STENCIL_ATTACHMENT, GL.DEPTH_STENCIL_ATTACHMENT].slice(
      0,
      3 - +isWebgl2,
    );
    holdErrors(state);
    for (let color = colors(); color-- > 0;) points.push(GL.COLOR_ATTACHMENT0 + color);
    for (const point of points) {
      const ask = (what: number): number => raw.getFramebufferAttachmentParameter(target, point, what);
      const type = ask(GL.ATTACHMENT_OBJECT_TYPE);
      const texture = +(type === GL.TEXTURE);
      if (!type) continue;
      const face = texture && ask(GL.ATTACHMENT_TEXTURE_CUBE_MAP_FACE);
      attach(framebuffer, point, {
        resource: state.resource(
          Object(ask(GL.ATTACHMENT_OBJECT_NAME)),
          texture ? Kind.Texture : Kind.Renderbuffer,
        ),
        level: texture && ask(GL.ATTACHMENT_TEXTURE_LEVEL),
        layer: face
          ? face - GL.TEXTURE_CUBE_MAP_POSITIVE_X
          : texture && +isWebgl2 && ask(GL.ATTACHMENT_TEXTURE_LAYER),
        views: texture && state.hadMultiview ? ask(GL.ATTACHMENT_TEXTURE_NUM_VIEWS) : 0,
      });
    }
    // Any errors now are ours.
    holdErrors({ raw, errors: new Set() });
    framebuffer.inspected = true;
  };

  const framebufferAt = (target: number): Followed | undefined => state.bound(target, Kind.Framebuffer);

  /** What work with this mask writes or, from the read framebuffer, reads. */
  const outputsOf = (target: number, mask: number): Output[] => {
    const framebuffer = framebufferAt(target);
    if (!framebuffer) return [{ resource: state.screen(), level: 0, layer: 0, slot: 0 }];
    if (framebuffer.old && !framebuffer.inspected) inspect(framebuffer, target);
    const { attached } = framebuffer;
    const joined =
      attached[Slot.Depth]?.resource === attached[Slot.Stencil]?.resource && !(~mask & DEPTH_AND_STENCIL);
    // Browsers keep these buffers in the page's process, so asking does not wait for the GPU.
    const isUsed = (slot: number): unknown =>
      slot >= Slot.Depth
        ? slot === Slot.Depth
          ? mask & GL.DEPTH_BUFFER_BIT
          : mask & GL.STENCIL_BUFFER_BIT && !joined
        : mask & GL.COLOR_BUFFER_BIT &&
          (target === GL.READ_FRAMEBUFFER
            ? raw.getParameter(GL.READ_BUFFER) === GL.COLOR_ATTACHMENT0 + slot
            : hasDrawBuffers()
              ? raw.getParameter(GL.DRAW_BUFFER0 + slot)
              : !slot);
    return attached.flatMap((each, slot) =>
      each && !each.resource.deleted && isUsed(slot)
        ? { ...(each as Output), slot: joined && slot === Slot.Depth ? Slot.DepthStencil : slot }
        : [],
    );
  };

  const sourcesOf = (mask: number): Followed[] =>
    outputsOf(isWebgl2 ? GL.READ_FRAMEBUFFER : GL.FRAMEBUFFER, mask).map(({ resource }) => resource);

  const end = (): void => {
    if (!open) return;
    const { pass, written } = open;
    state.traffic?.end();
    open = state.draws = state.traffic = undefined;
    state.stale = Stale.All;
    pass.end = turnedAt || performance.now();
    turnedAt = 0;
    timer.endPass(state.context!.pass(pass));
    state.observer?.passEnds(pass, written);
  };

  /** Whether passes are wanted. If only frames are, this work makes one. */
  const records = (): boolean => {
    const { context } = state;
    if (!context || raw.isContextLost()) return false;
    context.work();
    return context.detailed;
  };

  const begin = (kind: PassKind, outputs: Output[], read: Resource[], framebuffer?: Followed): void => {
    const context = state.context!;
    const attachments = outputs.map(({ resource, layer, level, slot }) => ({
      target: state.targetOf(resource),
      layer,
      level,
      slot,
    }));
    const key = kind + JSON.stringify(attachments);
    const resumes = !kind && last?.key === key && last.framebuffer === framebuffer;
    if (!resumes || open !== last) {
      const began = turnedAt;
      end();
      const written = outputs.map(({ resource }) => resource);
      const pass: Pass = {
        kind,
        flags: resumes ? PassFlags.Resumed : 0,
        label: context.passLabel || context.name(framebuffer?.label),
        attachments,
        reads: [...new Set(read.map(state.targetOf))],
        begin: began || performance.now(),
        end: 0,
        draws: (state.draws = kind ? undefined : context.drawList()),
      };
      open = { pass, written, framebuffer, key };
      if (!kind) state.traffic = beginTraffic(attachments, outputs);
      for (const resource of written) resource.invalid = {};
      if (kind !== PassKind.Mipmaps) last = open;
      state.stale = Stale.All;
      state.observer?.passBegins(pass, written, read);
      timer.beginPass(kind + written.map(({ format, images }) => format + images[0]).join());
    }
    turnedAt = 0;
    // A multiview draw fails while a timer query is active. With no outputs, they were attached unseen.
    const multiview = outputs.length ? outputs.some(({ views }) => views! > 1) : state.hadMultiview;
    timer.run(context.capturing || !!multiview);
  };

  const turn = (): void => {
    state.stale = Stale.All;
    if (open) turnedAt ||= performance.now();
  };

  state.endPass = (resource) => {
    if (!resource || open?.written.includes(resource) || open?.framebuffer === resource) end();
  };

  on(/^bindFramebuffer/, () => {
    state.tallies[Tally.FramebufferBinds]++;
    if (open && framebufferAt(GL.FRAMEBUFFER) !== open.framebuffer) turn();
  });

  on(/^drawBuffers/, turn);

  on(/^framebuffer/, (values, call) => {
    const [target, point] = values;
    const framebuffer = framebufferAt(target);
    // The calls that take a layer have no texture target.
    const layered = /Layer|view/.test(call);
    const [object, level, ...rest] = values.slice(layered ? 2 : 3);
    // One multiview call has its samples first.
    const [layer, views] = layered ? rest.slice(-2) : [];
    const face = values[2] - GL.TEXTURE_CUBE_MAP_POSITIVE_X;
    if (!framebuffer) return;
    if (framebuffer.old && !framebuffer.inspected) inspect(framebuffer, target);
    attach(
      framebuffer,
      point,
      object && {
        resource: state.resource(object, /Render/.test(call) ? Kind.Renderbuffer : Kind.Texture),
        level: level | 0,
        layer: layered ? layer | 0 : face >= 0 && face < 6 ? face : 0,
        views,
      },
    );
    if (framebuffer === open?.framebuffer) turn();
  });

  on(/^invalidate/, undefined, ([target, ...rest]) => {
    for (const output of outputsOf(target, ALL_BUFFERS)) invalidate(output, rest);
    if (framebufferAt(target) === open?.framebuffer) end();
  });

  // A page that has resized its canvas sets its viewport again.
  on(/^viewport/, (values) => {
    state.given.vi = values;
    state.tallies[Tally.FixedFunctionChanges]++;
    state.announced = true;
    if (open?.written[0]?.kind === Kind.Screen) state.screen();
    else if (state.context?.detailed === false) records();
  });

  on(/^blit/, end, (values) => {
    if (!records()) return;
    const mask = Number(values[8]);
    const read = sourcesOf(mask);
    const outputs = outputsOf(GL.FRAMEBUFFER, mask);
    const resolves = read.some(({ samples }) => samples > 1) && !(outputs[0]?.resource.samples > 1);
    begin(resolves ? PassKind.Resolve : PassKind.Blit, outputs, read, framebufferAt(GL.FRAMEBUFFER));
  });

  return {
    render: guarded(() => {
      for (const drawing of state.waiting.splice(0)) drawing();
      if (!records()) return;
      begin(PassKind.Render, outputsOf(GL.FRAMEBUFFER, ALL_BUFFERS), [], framebufferAt(GL.FRAMEBUFFER));
      state.stale &= ~Stale.Pass;
    }),

    transfer(kind, resource, from, level = 0, layer = 0) {
      if (!records()) return;
      const depth = /^DEPTH/.test(resource.format);
      const slot = resource.kind === Kind.Buffer ? Slot.Storage : depth ? Slot.Depth : 0;
      begin(
        kind,
        [{ resource: resource as Followed, level, layer, slot }],
        from ? [from] : sourcesOf(GL.COLOR_BUFFER_BIT),
      );
    },

    end,
    readBack() {
      for (const resource of sourcesOf(GL.COLOR_BUFFER_BIT)) resource.shared = true;
    },
    begun: () => !!last,
    endFrame() {
      last = undefined;
    },
  };
}
