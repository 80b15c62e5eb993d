// The surfaces that stand for a pass's outputs. Depth and stencil always share one, as WebGL demands.
import type { Aspect, Output } from '../../client/capture-types';
import { layoutOf } from '../../client/picture-clears';
import type { Size, Texels } from '../../client/picture-texels';
import { Refusal, type Area } from '../backend';
import { outputSize } from '../steps';
import { settingsOf, type Bench } from './bench';
import { depthFormat, kindOf, targetFormat, type Format, type Kind } from './formats';
import { load } from './load';
import { read, RGBA8 } from './read';
import type { Settings } from './settings';
import { boxOf, Framebuffer, Surface } from './surface';

export interface Plane {
  output: Output;
  surface: Surface;
  /** Of the capture's pictures of it. */
  kind: Kind;
}

/** What a step writes its colours to, by the location of the shader's output. */
export type Routes = (Plane | undefined)[];

export class Outputs {
  /** By the pass's outputs. A buffer has none. */
  readonly planes: (Plane | undefined)[] = [];
  readonly size: Size;
  private readonly framebuffers = new Map<string, Framebuffer>();
  private readonly owned = new Set<Surface>();

  /** `inherited` gives, and hands over, a surface that already holds what an output should. */
  constructor(
    private readonly bench: Bench,
    readonly pass: number,
    inherited: (output: Output, index: number) => Surface | undefined,
  ) {
    const { model } = bench.recipe;
    this.size = outputSize(model, pass);
    try {
      let depth: Surface | undefined;
      for (const [index, output] of this.listed.entries()) {
        const target = model.target(output.target);
        if (!target) throw new Refusal('The capture does not describe one of its pass’s targets.');
        if (target.kind === 'Buffer') continue;
        const kind = layoutOf(model, output) ?? this.usualKind(output);
        const colour = output.aspect === 'Color';
        const format = colour ? this.colourFormat(output, kind) : this.depthFormat();
        const surface =
          (colour ? undefined : depth) ??
          inherited(output, index) ??
          new Surface(bench.gpu, format, outputSize(model, pass, index), target.samples);
        if (!colour) depth = surface;
        this.owned.add(surface);
        this.planes[index] = { output, surface, kind };
      }
      bench.gpu.check('its targets');
    } catch (error) {
      this.destroy();
      throw error;
    }
  }

  get depth(): Surface | undefined {
    return this.planes.find((plane) => plane && plane.output.aspect !== 'Color')?.surface;
  }

  has(aspect: Aspect): boolean {
    return this.planes.some((plane) => plane?.output.aspect === aspect);
  }

  load(index: number, texels: Texels): void {
    const { surface, output } = this.planes[index]!;
    load(this.bench.gpu, surface, output.aspect, texels);
  }

  read(index: number, area?: Area): Texels | null {
    const plane = this.planes[index];
    if (!plane) return null;
    const { surface, output, kind } = plane;
    return read(this.bench.gpu, surface, output.aspect, kind, area && boxOf(area, surface));
  }

  /** Desktop GL can send any location to any attachment, and WebGL cannot, so each is attached at its location. */
  routes(settings: Settings): Routes {
    const indices = settings.indices('DRAW_BUFFER');
    const points = (indices.length ? indices : [0]).map(
      (at) => settings.text('DRAW_BUFFER', at) ?? 'GL_BACK',
    );
    return points.map((point) => {
      const slot = /^(GL_NONE|GL_ZERO|0)$/.test(point) ? -1 : Number(/ATTACHMENT(\d+)/.exec(point)?.[1] ?? 0);
      return this.planes.find((plane) => plane?.output.aspect === 'Color' && plane.output.slot === slot);
    });
  }

  /** With the depth and stencil too. Make it before setting up a draw, since that binds it. */
  framebuffer(routes: Routes): Framebuffer {
    const { gpu } = this.bench;
    const key = routes.map((plane) => plane?.output.slot).join();
    if (!this.framebuffers.has(key)) {
      let colours = routes.map((plane) => plane?.surface);
      if (!this.depth && !colours.some(Boolean)) {
        colours = [new Surface(gpu, RGBA8, this.size)];
        this.owned.add(colours[0]!);
      }
      this.framebuffers.set(key, new Framebuffer(gpu, colours, this.depth));
      if (!routes.some(Boolean)) gpu.gl.drawBuffers([gpu.gl.NONE]);
    }
    return this.framebuffers.get(key)!;
  }

  /** The caller then owns it. */
  take(surface: Surface): Surface {
    this.owned.delete(surface);
    return surface;
  }

  destroy(): void {
    for (const each of [...this.framebuffers.values(), ...this.owned]) each.destroy();
  }

  private get listed(): Output[] {
    return this.bench.recipe.model.frame.passes[this.pass]!.outputs;
  }

  private formatOf({ target }: Output): string {
    return this.bench.recipe.model.target(target)?.format ?? '';
  }

  private usualKind(output: Output): Kind {
    if (output.aspect === 'Color') return kindOf(this.formatOf(output));
    return { component: output.aspect === 'Depth' ? 'Float32' : 'Uint8', channels: 1 };
  }

  /** Native GL encodes to sRGB only while GL_FRAMEBUFFER_SRGB is on. Only its steps tell that a screen is sRGB. */
  private colourFormat(output: Output, kind: Kind): Format {
    const { recipe } = this.bench;
    const { model } = recipe;
    const steps = model.frame.draws.slice(model.firstDraw(this.pass), model.lastDraw(this.pass) + 1);
    const valuesOf = (name: string) =>
      new Set(steps.flatMap(({ state }) => settingsOf(recipe, state).text(name) ?? []));
    const onScreen = model.target(output.target)?.kind === 'Screen';
    const encodes = onScreen && valuesOf('FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING').has('GL_SRGB');
    const captured = encodes ? 'SRGB8' : this.formatOf(output);
    if (!captured.startsWith('S')) return targetFormat(captured, kind);
    const switches = valuesOf('FRAMEBUFFER_SRGB');
    if (switches.size > 1)
      throw new Refusal('Its pass turns GL_FRAMEBUFFER_SRGB on and off, and WebGL has no such switch.');
    return targetFormat(switches.has('GL_FALSE') ? '' : captured, kind);
  }

  /** The screen's format names only its colour. Chromium gives a screen with depth a stencil too. */
  private depthFormat(): Format {
    const { model } = this.bench.recipe;
    const depth = this.listed.find(({ aspect }) => aspect === 'Depth');
    const stencil = this.listed.some(({ aspect }) => aspect === 'Stencil');
    if (!depth) return depthFormat('', true);
    if (model.target(depth.target)?.kind !== 'Screen')
      return depthFormat(this.formatOf(depth), stencil || this.formatOf(depth).includes('STENCIL'));
    return layoutOf(model, depth)?.component === 'Unorm16'
      ? depthFormat('DEPTH16', stencil)
      : depthFormat('', true);
  }
}
