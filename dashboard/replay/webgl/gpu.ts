// A WebGL 2 context of replay's own: its constants by name, its errors as refusals, and its own small programs.
import { Refusal } from '../backend';

export type Gl = WebGL2RenderingContext;

/** Those that a captured step may need. */
const EXTENSIONS = `EXT_clip_control EXT_color_buffer_float EXT_color_buffer_half_float EXT_conservative_depth
  EXT_depth_clamp EXT_disjoint_timer_query_webgl2 EXT_float_blend EXT_polygon_offset_clamp EXT_render_snorm
  EXT_texture_filter_anisotropic EXT_texture_mirror_clamp_to_edge EXT_texture_norm16 KHR_parallel_shader_compile
  NV_shader_noperspective_interpolation OES_draw_buffers_indexed OES_sample_variables
  OES_shader_multisample_interpolation OES_texture_float_linear WEBGL_blend_func_extended WEBGL_clip_cull_distance
  WEBGL_multi_draw WEBGL_polygon_mode WEBGL_provoking_vertex WEBGL_render_shared_exponent`.split(/\s+/);

const SWITCHES =
  `BLEND CULL_FACE DEPTH_TEST DITHER POLYGON_OFFSET_FILL RASTERIZER_DISCARD SAMPLE_ALPHA_TO_COVERAGE
  SAMPLE_COVERAGE SCISSOR_TEST STENCIL_TEST`.split(/\s+/);

const COVER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., 0, 1); }`;

export const LOST = 'The WebGL context was lost.';

const CLOSE_POLL_MS = 50;
const MOST_WAIT_S = 20;
const TOO_SLOW = `The GPU did not finish its work within ${MOST_WAIT_S} s. If you edited a shader or a uniform, revert that.`;

const withoutVendor = (name: string): string => name.replace(/_(EXT|OES|WEBGL|KHR|ANGLE|ARB|NV)$/, '');

export class Gpu {
  readonly name: string;
  readonly lost: Promise<string>;
  /** What `plain` must undo besides the state of WebGL 2 itself. */
  readonly undo = new Map<string, () => void>();
  private closed = false;
  private lose!: (why: string) => void;
  private readonly extensions = new Map<string, Record<string, unknown>>();
  private readonly constants = new Map<string, number>();
  private readonly made = new Map<string, unknown>();

  static open(): Gpu {
    const canvas = Object.assign(document.createElement('canvas'), { width: 1, height: 1 });
    const gl = canvas.getContext('webgl2', { antialias: false, depth: false });
    if (!gl) throw new Refusal('This browser gives no WebGL 2 context, which replay of this capture needs.');
    return new Gpu(gl);
  }

  private constructor(readonly gl: Gl) {
    this.lost = new Promise((resolve) => (this.lose = resolve));
    gl.canvas.addEventListener('webglcontextlost', () => this.lose(LOST));
    for (const name of EXTENSIONS) {
      const extension = gl.getExtension(name);
      if (extension) this.extensions.set(name, extension);
    }
    for (const owner of [gl, ...this.extensions.values()] as Record<string, unknown>[]) {
      for (const name in owner) {
        if (/^[A-Z]/.test(name)) this.constants.set(withoutVendor(name), owner[name] as number);
      }
    }
    const info = gl.getExtension('WEBGL_debug_renderer_info');
    this.name = gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER) ?? 'WebGL 2';
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  }

  has(extension: string): boolean {
    return this.extensions.has(extension);
  }

  /** Gives a function of an extension, or refuses. `use` says what the step does with it. */
  method(extension: string, name: string, use: string): (...values: unknown[]) => void {
    this.require(extension, use);
    const owner = this.extensions.get(extension)!;
    return (owner[name] as (...values: unknown[]) => void).bind(owner);
  }

  require(extension: string, use: string): void {
    if (!this.has(extension))
      throw new Refusal(`It ${use}, which needs ${extension}. This browser lacks that.`);
  }

  /** With or without "GL_" and a vendor's suffix. */
  find(name: string): number | undefined {
    return this.constants.get(withoutVendor(name.replace(/^GL_/, '')));
  }

  constant(name: string): number {
    const value = this.find(name);
    if (value === undefined) throw new Refusal(`It uses ${name}, which this browser’s WebGL lacks.`);
    return value;
  }

  /** For an error, or the type of a uniform or an attribute. Other values have several names. */
  nameOf(constant: number): string {
    return this.once(
      `name ${constant}`,
      () => [...this.constants].find(([, value]) => value === constant)?.[0] ?? '',
    );
  }

  limit(name: string): number {
    return this.once(name, () => this.gl.getParameter(this.constant(name)));
  }

  once<Value>(key: string, make: () => Value): Value {
    if (!this.made.has(key)) this.made.set(key, make());
    return this.made.get(key) as Value;
  }

  turn(capability: number, on: boolean): void {
    if (on) this.gl.enable(capability);
    else this.gl.disable(capability);
  }

  /** Refuses if any call since the last check failed. It waits for the browser's GPU process. */
  check(what: string): void {
    const { gl } = this;
    this.requireContext();
    const error = gl.getError();
    if (!error) return;
    while (gl.getError() && !gl.isContextLost());
    this.requireContext();
    if (error === gl.OUT_OF_MEMORY) throw new Refusal(`This GPU has no memory left for ${what}.`);
    throw new Refusal(
      `WebGL refused ${what} with GL_${this.nameOf(error)}. The browser’s console has its reason.`,
    );
  }

  requireContext(): void {
    if (!this.closed && !this.gl.isContextLost()) return;
    this.lose(LOST);
    throw new Refusal(LOST);
  }

  /** WebGL gives a query's result only once the page has been back in its event loop. */
  async until(ready: () => unknown, mostSeconds = Infinity): Promise<void> {
    const deadline = performance.now() + 1000 * mostSeconds;
    this.gl.flush();
    while (!ready()) {
      this.requireContext();
      if (performance.now() > deadline) {
        this.lose(TOO_SLOW);
        throw new Refusal(TOO_SLOW);
      }
      await new Promise((resolve) => setTimeout(resolve));
    }
  }

  /**
   * Waits for the work so far without holding up the page, as `check` and reading would. It takes a few milliseconds
   * at the least, so it is for work with edits, which may take any time.
   */
  async finished(): Promise<void> {
    const { gl } = this;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.requireContext();
    await this.until(() => gl.getSyncParameter(fence!, gl.SYNC_STATUS) === gl.SIGNALED, MOST_WAIT_S);
    gl.deleteSync(fence);
  }

  /** Deletes the query. */
  async resultOf(query: WebGLQuery): Promise<number> {
    const { gl } = this;
    await this.until(() => gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE), MOST_WAIT_S);
    const result = Number(gl.getQueryParameter(query, gl.QUERY_RESULT));
    gl.deleteQuery(query);
    return result;
  }

  /** No test, blending or mask is left. */
  plain(): void {
    const { gl } = this;
    for (const name of SWITCHES) gl.disable(this.constants.get(name)!);
    for (const undo of this.undo.values()) undo();
    this.undo.clear();
    gl.colorMask(true, true, true, true);
    gl.depthMask(true);
    gl.depthRange(0, 1);
    gl.stencilMask(0xff);
    gl.stencilFunc(gl.ALWAYS, 0, 0xff);
  }

  /** Uses a program whose `cover` runs this fragment shader everywhere. Gives its uniforms by name. */
  use(fragment: string): (name: string) => WebGLUniformLocation | null {
    const { gl } = this;
    const program = this.once(fragment, () => {
      const made = gl.createProgram();
      const head = '#version 300 es\nprecision highp float;\nprecision highp int;\n';
      for (const [type, source] of [
        [gl.VERTEX_SHADER, COVER],
        [gl.FRAGMENT_SHADER, head + fragment],
      ] as const) {
        const shader = gl.createShader(type);
        this.requireContext();
        gl.shaderSource(shader!, source);
        gl.compileShader(shader!);
        gl.attachShader(made, shader!);
        gl.deleteShader(shader);
      }
      gl.linkProgram(made);
      if (gl.getProgramParameter(made, gl.LINK_STATUS)) return made;
      this.requireContext();
      throw new Refusal(`This GPU cannot build one of replay’s own shaders: ${gl.getProgramInfoLog(made)}`);
    });
    gl.useProgram(program);
    gl.bindVertexArray(null);
    return (name) => this.once(`${name} ${fragment}`, () => gl.getUniformLocation(program, name));
  }

  /** For the sampler of one of replay's own programs. */
  sample(texture: WebGLTexture | null): void {
    const { gl } = this;
    gl.activeTexture(gl.TEXTURE0);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.bindSampler(0, null);
  }

  cover(): void {
    this.gl.drawArrays(this.gl.TRIANGLES, 0, 3);
  }

  /** Giving up a context blocks until its work is done, so that is left until it is. */
  close(): void {
    const { gl } = this;
    this.closed = true;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    const poll = setInterval(() => {
      if (!gl.isContextLost() && gl.getSyncParameter(fence!, gl.SYNC_STATUS) !== gl.SIGNALED) return;
      clearInterval(poll);
      gl.getExtension('WEBGL_lose_context')?.loseContext();
    }, CLOSE_POLL_MS);
  }
}
