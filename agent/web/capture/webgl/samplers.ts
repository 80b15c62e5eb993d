// The state group of how a draw samples a texture. Asking GL for a setting waits for the GPU process,
// so a value that the adapter saw is believed, unless GL may have refused it.
import { Kind } from '../../webgl/tracked';
import type { FrameCapture } from '../frame-capture';
import type { Id } from '../items';
import { groupOf } from './device';
import { flagText, numberText } from './number-text';
import type { Workbench } from './workbench';

const WRAPS = ['REPEAT', 'CLAMP_TO_EDGE', 'MIRRORED_REPEAT'];
const BLENDING_LEVELS = ['NEAREST_MIPMAP_LINEAR', 'LINEAR_MIPMAP_LINEAR'];
/** The values that every device takes, the default first. */
const CHOICES: Record<string, string[]> = {
  MIN_FILTER: [...BLENDING_LEVELS, 'NEAREST', 'LINEAR', 'NEAREST_MIPMAP_NEAREST', 'LINEAR_MIPMAP_NEAREST'],
  MAG_FILTER: ['LINEAR', 'NEAREST'],
  WRAP_S: WRAPS,
  WRAP_T: WRAPS,
  WRAP_R: WRAPS,
  COMPARE_MODE: ['NONE', 'COMPARE_REF_TO_TEXTURE'],
  COMPARE_FUNC: ['LEQUAL', 'LESS', 'GEQUAL', 'GREATER'],
};
/** The default, and the least and greatest whole numbers that every device takes as they are. */
const NUMBERS: Record<string, [usual: number, least: number, most: number]> = {
  MIN_LOD: [-1000, -1000, 1000],
  MAX_LOD: [1000, -1000, 1000],
  BASE_LEVEL: [0, 0, 1000],
  MAX_LEVEL: [1000, 0, 1000],
  MAX_ANISOTROPY: [1, 1, 2],
};
const TEXTURE_MAX_ANISOTROPY = 0x84fe;

export class SamplerStates {
  /** By texture, and then by sampler. */
  private readonly ids = new Map<object, Map<object | null, Id>>();
  /** What GL has told of a texture or a sampler. */
  private readonly told = new Map<object, Map<number, number>>();

  constructor(
    private readonly bench: Workbench,
    private readonly capture: FrameCapture,
  ) {}

  /** The page has set this on a texture or a sampler. */
  changed(object: object, name: number): void {
    this.told.get(object)?.delete(name);
    if (!this.ids.delete(object)) for (const ids of this.ids.values()) ids.delete(object);
  }

  of(target: number, texture: WebGLTexture, sampler: WebGLSampler | null): Id {
    let ids = this.ids.get(texture);
    if (!ids) this.ids.set(texture, (ids = new Map()));
    if (!ids.has(sampler)) ids.set(sampler, this.describe(target, texture, sampler));
    return ids.get(sampler)!;
  }

  private describe(target: number, texture: WebGLTexture, sampler: WebGLSampler | null): Id {
    const { bench } = this;
    const { device } = bench;
    const { gl } = device;
    const { old, parameters, immutable } = device.tracked.resource(texture, Kind.Texture);
    const valueOf = (name: string, asked: number): number => {
      if (sampler && !name.endsWith('LEVEL'))
        return this.ask(sampler, asked, () => gl.getSamplerParameter(sampler, asked));
      const choices = CHOICES[name]?.map((each) => device.constant(each));
      const [usual, least, most] = NUMBERS[name] ?? [choices[0]];
      const value = parameters[asked] ?? (old ? NaN : usual);
      if (choices ? choices.includes(value) : Number.isInteger(value) && value >= least && value <= most)
        return value;
      return this.ask(texture, asked, () =>
        bench.during((loan) => (loan.bindTexture(target, texture), gl.getTexParameter(target, asked))),
      );
    };

    const filter = device.nameOf(valueOf('MIN_FILTER', gl.TEXTURE_MIN_FILTER))!;
    if (TEXTURE_MAX_ANISOTROPY in parameters || ((old || sampler) && BLENDING_LEVELS.includes(filter)))
      bench.findAnisotropy();
    const entries: Record<string, string> = {};
    for (const name of Object.keys({ ...CHOICES, ...NUMBERS })) {
      const asked = device.constant(`TEXTURE_${name}`);
      if (!asked) continue;
      const value = valueOf(name, asked);
      entries[`GL_TEXTURE_${name}`] = name in CHOICES ? device.enumText(value) : numberText(value);
    }
    if (device.isWebGl2 && (immutable || !old)) entries.GL_TEXTURE_IMMUTABLE_FORMAT = flagText(immutable);
    return this.capture.state(groupOf('Sampler', entries));
  }

  private ask(owner: object, name: number, question: () => number): number {
    let told = this.told.get(owner);
    if (!told) this.told.set(owner, (told = new Map()));
    if (!told.has(name)) told.set(name, question());
    return told.get(name)!;
  }
}
