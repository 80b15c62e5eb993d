// One image that can be drawn to, and the framebuffers that hold such images.
import type { Size } from '../../client/picture-texels';
import { Refusal, type Area } from '../backend';
import { internalFormat, isDepth, type Format } from './formats';
import type { Gpu } from './gpu';

/** GL's x, y, width and height, which count from the bottom left. */
export type Box = [x: number, y: number, width: number, height: number];

export const boxOf = ({ x, y, width, height }: Area, full: Size): Box => [
  x,
  full.height - y - height,
  width,
  height,
];

export function overlap(one: Box, other: Box): Box {
  const [x, y] = [Math.max(one[0], other[0]), Math.max(one[1], other[1])];
  const end = (axis: 0 | 1) => Math.min(one[axis] + one[axis + 2]!, other[axis] + other[axis + 2]!);
  return [x, y, Math.max(0, end(0) - x), Math.max(0, end(1) - y)];
}

export function pointOf({ gl }: Gpu, format: Format): number {
  if (!isDepth(format)) return gl.COLOR_ATTACHMENT0;
  return format.name.includes('STENCIL') ? gl.DEPTH_STENCIL_ATTACHMENT : gl.DEPTH_ATTACHMENT;
}

export class Surface implements Size {
  readonly width: number;
  readonly height: number;
  /** Null if it has several samples. */
  readonly texture: WebGLTexture | null = null;
  private readonly renderbuffer: WebGLRenderbuffer | null = null;
  private alone?: Framebuffer;

  constructor(
    private readonly gpu: Gpu,
    readonly format: Format,
    { width, height }: Size,
    readonly samples = 1,
  ) {
    const { gl } = gpu;
    [this.width, this.height] = [width, height];
    const most = gpu.limit('MAX_TEXTURE_SIZE');
    if (Math.max(width, height) > most)
      throw new Refusal(`Its target is ${width}×${height}, and this GPU’s are at most ${most} each way.`);
    const internal = internalFormat(gpu, format);
    if (samples > 1) {
      const offered = gpu.once(`samples ${internal}`, (): number[] => [
        ...(gl.getInternalformatParameter(gl.RENDERBUFFER, internal, gl.SAMPLES) ?? []),
      ]);
      if (!offered.some((count) => count >= samples)) {
        gl.getError();
        throw new Refusal(
          `Its target of ${format.name} has ${samples} samples, and this GPU gives that at most ${offered[0] ?? 1}.`,
        );
      }
      gl.bindRenderbuffer(gl.RENDERBUFFER, (this.renderbuffer = gl.createRenderbuffer()));
      gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, internal, width, height);
    } else {
      gpu.sample((this.texture = gl.createTexture()));
      gl.texStorage2D(gl.TEXTURE_2D, 1, internal, width, height);
      for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
        gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    }
  }

  get whole(): Box {
    return [0, 0, this.width, this.height];
  }

  /** With nothing else attached. */
  get framebuffer(): Framebuffer {
    return (this.alone ??= this.newFramebuffer());
  }

  attach(point: number): void {
    const { gl } = this.gpu;
    if (this.texture) gl.framebufferTexture2D(gl.FRAMEBUFFER, point, gl.TEXTURE_2D, this.texture, 0);
    else gl.framebufferRenderbuffer(gl.FRAMEBUFFER, point, gl.RENDERBUFFER, this.renderbuffer);
  }

  /** Copies a box to the same place in one of the same format and of one sample, which resolves it. */
  copyTo(other: Surface, box: Box = this.whole): void {
    const { gl } = this.gpu;
    // ANGLE's blit misses a clear that was made through another framebuffer since this one was last drawn to.
    const [to, from] = [other.framebuffer, this.newFramebuffer()];
    to.bind();
    from.bind(gl.READ_FRAMEBUFFER);
    this.gpu.plain();
    const corners = [box[0], box[1], box[0] + box[2], box[1] + box[3]] as const;
    const mask = isDepth(this.format) ? gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT : gl.COLOR_BUFFER_BIT;
    gl.blitFramebuffer(...corners, ...corners, mask, gl.NEAREST);
    from.destroy();
  }

  destroy(): void {
    this.alone?.destroy();
    this.gpu.gl.deleteTexture(this.texture);
    this.gpu.gl.deleteRenderbuffer(this.renderbuffer);
  }

  private newFramebuffer(): Framebuffer {
    return isDepth(this.format) ? new Framebuffer(this.gpu, [], this) : new Framebuffer(this.gpu, [this]);
  }
}

export class Framebuffer {
  private readonly object: WebGLFramebuffer;

  /** A fragment shader's output goes to the colour at its location. */
  constructor(
    private readonly gpu: Gpu,
    readonly colours: readonly (Surface | undefined)[],
    readonly depth?: Surface,
  ) {
    const { gl } = gpu;
    const most = gpu.limit('MAX_DRAW_BUFFERS');
    if (colours.length > most)
      throw new Refusal(`It draws to ${colours.length} colour outputs, and this GPU has ${most}.`);
    gl.bindFramebuffer(gl.FRAMEBUFFER, (this.object = gl.createFramebuffer()));
    colours.forEach((colour, at) => colour?.attach(gl.COLOR_ATTACHMENT0 + at));
    depth?.attach(pointOf(gpu, depth.format));
    gl.drawBuffers(Array.from(colours, (colour, at) => (colour ? gl.COLOR_ATTACHMENT0 + at : gl.NONE)));
    if (!colours.length) gl.drawBuffers([gl.NONE]);
    const status = gl.checkFramebufferStatus(gl.FRAMEBUFFER);
    if (status === gl.FRAMEBUFFER_COMPLETE) return;
    this.destroy();
    gpu.check('its targets');
    const names = [...colours, depth].flatMap((each) =>
      each ? `${each.format.name} at ${each.width}×${each.height}` : [],
    );
    throw new Refusal(
      status === gl.FRAMEBUFFER_INCOMPLETE_DIMENSIONS
        ? `WebGL cannot draw to targets of different sizes at once: ${names.join(', ')}.`
        : `This browser’s WebGL cannot draw to ${names.join(' with ')}.`,
    );
  }

  bind(target: number = this.gpu.gl.FRAMEBUFFER): void {
    this.gpu.gl.bindFramebuffer(target, this.object);
  }

  destroy(): void {
    this.gpu.gl.deleteFramebuffer(this.object);
  }
}

/** Gives `work` a way to make surfaces and framebuffers that last until it returns. */
export function borrowing<Result>(
  work: (borrow: <Item extends { destroy(): void }>(item: Item) => Item) => Result,
): Result {
  const items: { destroy(): void }[] = [];
  try {
    return work((item) => (items.push(item), item));
  } finally {
    for (const item of items) item.destroy();
  }
}
