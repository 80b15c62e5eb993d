// Infers what a tile GPU would load and store for each pass, as a driver does: an attachment is loaded
// unless all of it is cleared or invalid before the first draw, and stored unless it is then invalidated.
//
// A set of planes has a bit for each slot: the colours, then depth, then stencil.
import { LoadOp, OpsFlags, Slot, StoreOp, Tally, type Attachment } from '../core/facts';
import { GL } from './constants';
import { layerBytes } from './formats';
import type { Values } from './hooks';
import type { Followed, State } from './state';
import { Kind, type Attached } from './tracked';

const enum Planes {
  Colors = 0xffff,
  Depth = 1 << Slot.Depth,
  Stencil = 1 << Slot.Stencil,
}

export interface Output extends Attached {
  resource: Followed;
  slot: number;
}

/** One render pass's. */
export interface Traffic {
  clear(values: Values, call: string): void;
  /** Before a draw, the first included. */
  draw(fragmentSource?: string): void;
  end(): void;
}

const planesOf = ({ slot }: Output): number =>
  slot === Slot.DepthStencil ? Planes.Depth | Planes.Stencil : 1 << slot;
const partOf = ({ level, layer }: Output): number => 32 * layer + level;
/** Those whose contents the page has not given up. */
const validPlanes = (output: Output): number => planesOf(output) & ~output.resource.invalid[partOf(output)];

function covers({ resource, level }: Output, [x, y, width, height]: Values = []): boolean {
  const image = resource.images[6 * level];
  return !!image && x <= 0 && y <= 0 && x + width >= image[0] && y + height >= image[1];
}

/** Takes the arguments of `invalidateFramebuffer` or `invalidateSubFramebuffer`, after the target. */
export function invalidate(output: Output, [points, ...area]: Values): void {
  // An iterator can be read only once, and that is for the browser.
  if (!points?.length || (area.length && !covers(output, area))) return;
  for (const point of points) {
    output.resource.invalid[partOf(output)] |=
      point === GL.DEPTH_STENCIL_ATTACHMENT
        ? Planes.Depth | Planes.Stencil
        : point === GL.DEPTH_ATTACHMENT
          ? Planes.Depth
          : point === GL.STENCIL_ATTACHMENT
            ? Planes.Stencil
            : +(point === GL.COLOR || point === GL.COLOR_ATTACHMENT0 + output.slot) << output.slot;
  }
}

/** Returns what begins a render pass's traffic, which fills in the ops of its `attachments`. */
export function followTraffic(state: State): (attachments: Attachment[], outputs: Output[]) => Traffic {
  const { raw, given } = state;
  state.on(/^((color|depth|stencil)Mask|scissor)/, (values, call) => {
    state.tallies[Tally.FixedFunctionChanges]++;
    // A clear takes the front faces' stencil mask.
    if (values[0] !== GL.BACK) given[call.slice(0, 2) as 'co'] = values;
  });

  /** The planes of which a clear or a draw can change every texel. */
  const writable = (output: Output): number =>
    (raw.isEnabled(GL.SCISSOR_TEST) && !covers(output, given.sc)) ||
    (state.isWebgl2 && raw.isEnabled(GL.RASTERIZER_DISCARD))
      ? 0
      : planesOf(output) &
        ~(
          (+given.co.some((on) => !on) && Planes.Colors) |
          (+!given.de[0] && Planes.Depth) |
          (~given.st.at(-1) & 255 && Planes.Stencil)
        );

  return (attachments, outputs) => {
    /** Of each attachment, the planes that it still needs from memory. */
    const needed = outputs.map(validPlanes);
    const each = (visit: (attachment: Attachment, output: Output, index: number) => void): void =>
      attachments.forEach((attachment, index) => visit(attachment, outputs[index], index));
    let drawn = false;
    each((attachment, { resource: { kind, format, images } }, index) => {
      attachment.load = needed[index] ? LoadOp.Load : LoadOp.Discard;
      // Its memory is that of all its buffers.
      if (kind === Kind.Screen) attachment.bytes = layerBytes(format, images[0]![0], images[0]![1]);
    });

    return {
      clear([what, buffer], call) {
        // The longer names are those of `clearBuffer`.
        const planes = call[5]
          ? ([1 << buffer, Planes.Depth, Planes.Stencil][what - GL.COLOR] ?? Planes.Depth | Planes.Stencil)
          : (what & GL.COLOR_BUFFER_BIT && Planes.Colors) |
            (what & GL.DEPTH_BUFFER_BIT && Planes.Depth) |
            (what & GL.STENCIL_BUFFER_BIT && Planes.Stencil);
        each((attachment, output, index) => {
          const cleared = planes & writable(output);
          // Depth and stencil have had their effect on the draws so far.
          if (drawn) {
            if (cleared & Planes.Colors && !output.resource.shared) attachment.flags = OpsFlags.Overwritten;
          } else if (cleared && !(needed[index] &= ~cleared)) attachment.load = LoadOp.Clear;
        });
      },
      draw(fragmentSource) {
        if (drawn) return;
        drawn = true;
        // With several colours, the shader may leave one unwritten.
        if (
          attachments[0]?.load === LoadOp.Load &&
          !(outputs[1]?.slot < Slot.Depth) &&
          writable(outputs[0]) & Planes.Colors &&
          covers(outputs[0], given.vi) &&
          ![GL.BLEND, GL.DEPTH_TEST, GL.STENCIL_TEST].some((test) => raw.isEnabled(test)) &&
          !fragmentSource?.includes('discard')
        )
          attachments[0].flags = OpsFlags.OpaqueQuad;
      },
      end: () =>
        each((attachment, output) => {
          attachment.store = validPlanes(output) ? StoreOp.Store : StoreOp.Discard;
          if (output.resource.shared) attachment.flags! |= OpsFlags.Shared;
        }),
    };
  };
}
