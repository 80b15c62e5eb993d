// The state groups of a step, under the names that the native GL agent gives them.
import { Slot } from '../../core/facts';
import { Kind } from '../../webgl/tracked';
import type { FrameCapture } from '../frame-capture';
import type { Id } from '../items';
import { groupOf, type Device } from './device';
import { ASPECT_WORDS, Aspects } from './formats';
import { flagText, numbersText } from './number-text';
import type { Settings } from './settings';

const DRAW_GROUPS = [
  'Viewport and scissor',
  'Rasterizer',
  'Depth',
  'Stencil',
  'Blend',
  'Colour output',
  'Multisample',
] as const;
type Title = (typeof DRAW_GROUPS)[number] | 'Clear' | 'Source';
const KEEP = 0x1e00;

export class PipelineState {
  private aspects = 0;
  private samples = 1;
  private depthWritten = false;
  private stencilWritten = false;
  private readonly ids = new Map<string, Id>();
  private ofDraw: Id[] | undefined;
  private entries: Record<string, string> = {};

  constructor(
    private readonly device: Device,
    private readonly settings: Settings,
    private readonly capture: FrameCapture,
  ) {}

  /** Which groups have an effect depends on what the pass writes to. */
  beginPass(aspects: number, samples: number): void {
    this.aspects = aspects;
    this.samples = samples;
    this.ids.clear();
    this.ofDraw = undefined;
  }

  /** Steps share the array. */
  draw(): Id[] {
    this.forgetTouched();
    return (this.ofDraw ??= DRAW_GROUPS.map((title) => this.group(title)));
  }

  /** The aspects that a draw can change. Call `draw` first. */
  written(): number {
    return (
      Aspects.Color | (this.depthWritten ? Aspects.Depth : 0) | (this.stencilWritten ? Aspects.Stencil : 0)
    );
  }

  clear(): Id[] {
    return [this.describe('Clear'), ...this.output()];
  }

  blit(): Id[] {
    return [...this.output(), ...this.copy()];
  }

  copy(): Id[] {
    return [this.describe('Source')];
  }

  /** Where each of the fragment shader's outputs goes, up to the last that goes anywhere. */
  drawBuffers(): number[] {
    const { device } = this;
    const first = device.constant('DRAW_BUFFER0');
    if (!first) return [];
    // The screen has one, which Chromium gives for every index.
    if (!device.gl.getParameter(device.gl.FRAMEBUFFER_BINDING)) return [device.gl.getParameter(first)];
    const buffers = Array.from({ length: device.limit('MAX_DRAW_BUFFERS') }, (_, i) =>
      device.gl.getParameter(first + i),
    );
    while (buffers.length > 1 && !buffers.at(-1)) buffers.pop();
    return buffers;
  }

  private output(): Id[] {
    this.forgetTouched();
    return [this.group('Viewport and scissor'), this.group('Colour output')];
  }

  private forgetTouched(): void {
    const { touched } = this.settings;
    if (!touched.size) return;
    for (const title of touched) this.ids.delete(title);
    if (touched.has('Colour output')) this.ids.delete('Blend');
    touched.clear();
    this.ofDraw = undefined;
  }

  private group(title: Title): Id {
    if (!this.ids.has(title)) this.ids.set(title, this.describe(title));
    return this.ids.get(title)!;
  }

  private describe(title: Title): Id {
    this.entries = {};
    const used = this.fill(title);
    return this.capture.state(groupOf(title, this.entries, !used));
  }

  /** Returns whether the group has any effect. */
  private fill(title: Title): boolean {
    switch (title) {
      case 'Viewport and scissor':
        this.numbers('VIEWPORT', 'DEPTH_RANGE');
        this.switched('SCISSOR_TEST');
        this.numbers('SCISSOR_BOX');
        this.choices('CLIP_ORIGIN', 'CLIP_DEPTH_MODE');
        return true;
      case 'Rasterizer':
        this.rasterizer();
        return true;
      case 'Depth': {
        const tests = this.switched('DEPTH_TEST');
        this.choices('DEPTH_FUNC');
        this.depthWritten = this.flag('DEPTH_WRITEMASK') && tests;
        return tests && (this.aspects & Aspects.Depth) !== 0;
      }
      case 'Stencil':
        return this.stencil() && (this.aspects & Aspects.Stencil) !== 0;
      case 'Blend':
        return this.blend() && (this.aspects & Aspects.Color) !== 0;
      case 'Colour output':
        this.colorOutput();
        return (this.aspects & Aspects.Color) !== 0;
      case 'Multisample':
        this.entries.GL_SAMPLES = String(this.samples > 1 ? this.samples : 0);
        this.switched('SAMPLE_ALPHA_TO_COVERAGE');
        this.switched('SAMPLE_COVERAGE');
        this.numbers('SAMPLE_COVERAGE_VALUE');
        this.flag('SAMPLE_COVERAGE_INVERT');
        return this.samples > 1;
      case 'Clear':
        this.numbers('COLOR_CLEAR_VALUE', 'DEPTH_CLEAR_VALUE', 'STENCIL_CLEAR_VALUE');
        this.flag('DEPTH_WRITEMASK');
        this.mask('STENCIL_WRITEMASK');
        this.switched('RASTERIZER_DISCARD');
        return true;
      case 'Source':
        this.source();
        return true;
    }
  }

  private source(): void {
    const { gl, isWebGl2, tracked } = this.device;
    const point = isWebGl2 ? gl.getParameter(gl.READ_BUFFER) : gl.COLOR_ATTACHMENT0;
    if (isWebGl2) this.entries.GL_READ_BUFFER = this.device.enumText(point);
    const framebuffer = gl.getParameter(isWebGl2 ? gl.READ_FRAMEBUFFER_BINDING : gl.FRAMEBUFFER_BINDING);
    if (!framebuffer) return;
    const { attached } = tracked.resource(framebuffer, Kind.Framebuffer);
    [point - gl.COLOR_ATTACHMENT0, Slot.Depth, Slot.Stencil].forEach((slot, aspect) => {
      const { level, layer } = attached[slot] ?? {};
      if (level || layer) this.entries[`${ASPECT_WORDS[aspect]} level and layer`] = `${level} ${layer}`;
    });
  }

  private rasterizer(): void {
    this.switched('RASTERIZER_DISCARD');
    this.switched('CULL_FACE');
    this.choices('CULL_FACE_MODE', 'FRONT_FACE');
    this.switched('POLYGON_OFFSET_FILL');
    this.numbers('POLYGON_OFFSET_FACTOR', 'POLYGON_OFFSET_UNITS', 'POLYGON_OFFSET_CLAMP', 'LINE_WIDTH');
    this.choices('POLYGON_MODE');
    this.switched('POLYGON_OFFSET_LINE');
    this.switched('DEPTH_CLAMP');
    this.choices('PROVOKING_VERTEX', 'FRAGMENT_SHADER_DERIVATIVE_HINT');
    for (let i = 0; this.has(`CLIP_DISTANCE${i}`) && i < this.device.limit('MAX_CLIP_DISTANCES'); i++) {
      if (this.settings.enabled(`CLIP_DISTANCE${i}`)) this.entries[`GL_CLIP_DISTANCE[${i}]`] = flagText(true);
    }
  }

  private stencil(): boolean {
    const tests = this.switched('STENCIL_TEST');
    this.stencilWritten = false;
    for (const face of ['STENCIL_', 'STENCIL_BACK_']) {
      this.choices(`${face}FUNC`);
      this.numbers(`${face}REF`);
      this.mask(`${face}VALUE_MASK`);
      this.mask(`${face}WRITEMASK`);
      for (const outcome of ['FAIL', 'PASS_DEPTH_FAIL', 'PASS_DEPTH_PASS']) {
        if (this.factor(face + outcome) !== KEEP && tests) this.stencilWritten = true;
      }
    }
    return tests;
  }

  /** The draw buffers that have settings of their own; one undefined if they share them. */
  private ownSettings(): (number | undefined)[] {
    const buffers = this.device.extension('OES_draw_buffers_indexed') ? this.drawBuffers() : [];
    return buffers.length > 1 ? [...buffers.keys()] : [undefined];
  }

  private blend(): boolean {
    let blends = false;
    for (const index of this.ownSettings()) {
      const on = this.settings.blends(index ?? 0);
      this.add('BLEND', flagText(on), index);
      blends ||= on;
      for (const part of ['RGB', 'ALPHA']) {
        for (const name of ['SRC', 'DST', 'EQUATION']) this.factor(`BLEND_${name}_${part}`, index);
      }
    }
    this.numbers('BLEND_COLOR');
    return blends;
  }

  private colorOutput(): void {
    const buffers = this.drawBuffers();
    const own = this.ownSettings();
    for (let i = 0; i < Math.max(buffers.length, 1); i++) {
      if (buffers.length)
        this.add('DRAW_BUFFER', this.device.enumText(buffers[i]), buffers.length > 1 ? i : undefined);
      if (i < own.length)
        this.add(
          'COLOR_WRITEMASK',
          this.settings.get<boolean[]>('COLOR_WRITEMASK', own[i]).map(flagText).join(' '),
          own[i],
        );
    }
    this.switched('DITHER');
  }

  /** State that the context's version and enabled extensions lack is left out. */
  private has(name: string): boolean {
    return this.device.constant(name) !== undefined;
  }

  private add(name: string, value: string, index?: number): void {
    this.entries[index === undefined ? `GL_${name}` : `GL_${name}[${index}]`] = value;
  }

  private switched(name: string): boolean {
    if (!this.has(name)) return false;
    const on = this.settings.enabled(name);
    this.add(name, flagText(on));
    return on;
  }

  private flag(name: string): boolean {
    const on = this.settings.get<boolean>(name);
    this.add(name, flagText(on));
    return on;
  }

  private numbers(...names: string[]): void {
    for (const name of names) if (this.has(name)) this.add(name, numbersText(this.settings.get(name)));
  }

  private choices(...names: string[]): void {
    for (const name of names)
      if (this.has(name)) this.add(name, this.device.enumText(this.settings.get(name)));
  }

  private factor(name: string, index?: number): number {
    const value = this.settings.get(name, index);
    this.add(name, this.device.factorText(value), index);
    return value;
  }

  /** No format has more than 8 bits of stencil, and drivers differ in how they report the others. */
  private mask(name: string): void {
    const bits = this.settings.get(name) & 0xff;
    this.add(name, bits ? `0x${bits.toString(16)}` : '0');
  }
}
