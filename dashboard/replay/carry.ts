// Carries edits into later passes, by giving those other pictures to read than the captured ones.
//
// A pass that edits reach is replayed with and without them. The texels that differ are laid over its captured
// picture, so that what is carried on is the edit alone, and not how this GPU differs from the capture's. Backends
// know nothing of it: they read a copy of the model, to which such pictures and their textures are added.
//
// On another driver than the capture's, depth is carried too, edited or not. After a depth pre-pass a draw is tested
// against its own depth, and would vanish if the captured one were less by a rounding.
import { CaptureModel } from '../client/capture-model';
import type { Ref } from '../client/capture-types';
import { Texels } from '../client/picture-texels';
import { Refusal, type CarriedTexture, type Recipe } from './backend';
import { NO_EDITS, type Edits } from './edits';
import { depthWriter, mipmappedBefore, reachOf, type Written } from './reach';

const MOST_DEPTH_BYTES = 128 * 2 ** 20;

/** Gives an output as its pass leaves it. Null if it has no texels. */
export type Finish = (written: Written, edits: Edits) => Promise<Texels | null>;

/** What a pass gets in place of the capture's pictures and textures. */
export interface Carried {
  /** By its outputs. Short, or 0, where it is the capture's. */
  before: Ref[];
  textures: ReadonlyMap<Ref, Ref>;
}

interface Known {
  passes: Map<number, Carried>;
  /** By pass and output. Null where the edits changed nothing. */
  pictures: Map<string, { ref: Ref; texels: Texels } | null>;
  /** By pass and output. 0 where this GPU cannot draw it. */
  depths: Map<string, Ref>;
}

/** `captured`, but for the texels in which `edited` differs from `plain`. Null if there are none. */
export function laidOver(captured: Texels | null, plain: Texels, edited: Texels): Texels | null {
  const [from, to] = [new Uint8Array(plain.bytes), new Uint8Array(edited.bytes)];
  const alike = (['width', 'height', 'channels', 'component', 'bottom_up'] as const).every(
    (part) => captured?.layout[part] === edited.layout[part],
  );
  const size = to.length / (edited.width * edited.height);
  let made: Uint8Array<ArrayBuffer> | undefined;
  for (let at = 0; at < to.length; at++) {
    if (from[at] === to[at]) continue;
    if (!alike) return edited;
    made ??= new Uint8Array(captured!.bytes.slice(0));
    const start = at - (at % size);
    for (let byte = start; byte < start + size; byte++) made[byte] = to[byte]!;
    at = start + size - 1;
  }
  return made ? new Texels(edited.layout, made.buffer) : null;
}

export class Carrier {
  /** For the backend. */
  readonly recipe: Recipe;
  onAnotherDriver = false;
  private readonly known = new WeakMap<Edits, Known>();
  /** Each lasts as long as its edits do, or as it is in `depths`. */
  private readonly added = new Map<Ref, WeakRef<Texels>>();
  /** The oldest comes first. */
  private readonly depths = new Map<Ref, Texels>();
  private depthBytes = 0;
  private shown: number | null = null;

  constructor(
    private readonly captured: Recipe,
    private readonly mostDepthBytes = MOST_DEPTH_BYTES,
  ) {
    const { capture, frame, reading, id } = captured.model;
    const { blobs, pictures, textures, draws } = frame;
    const own = { blobs: [...blobs], pictures: [...pictures], textures: [...textures], draws: [...draws] };
    this.recipe = {
      model: new CaptureModel({ capture: { ...capture, frame: { ...frame, ...own } }, reading }, id),
      blob: (blob) => captured.blob(blob),
      picture: async (picture) => this.added.get(picture)?.deref() ?? captured.picture(picture),
    };
  }

  /** It replays the earlier passes that it needs, through `finish`. */
  async into(pass: number, given: Edits, finish: Finish): Promise<Carried> {
    const { model } = this.captured;
    const reached = reachOf(model, given, pass);
    const edits = reached ? given : NO_EDITS;
    const known = this.knownOf(edits);
    const earlier = known.passes.get(pass);
    if (earlier?.before.every((ref) => this.holds(ref))) return earlier;
    const picturesOf = async (list: (Written | undefined)[]) => {
      const refs: Ref[] = [];
      for (const written of list) refs.push(written ? await this.pictureOf(written, edits, finish) : 0);
      return refs;
    };
    const carried = { before: await picturesOf(reached?.before ?? []), textures: new Map<Ref, Ref>() };
    for (const [texture, planes] of reached?.textures ?? []) {
      const pictures = await picturesOf(planes);
      if (pictures.some(Boolean)) carried.textures.set(texture, this.addTexture(pass, texture, pictures));
    }
    for (const [index, output] of model.frame.passes[pass]!.outputs.entries()) {
      const written = this.onAnotherDriver && depthWriter(model, pass, output);
      const own = written && (await this.depthOf(written, edits, finish));
      if (own) carried.before[index] = own;
    }
    known.passes.set(pass, carried);
    return carried;
  }

  /** Makes the steps of this pass read what was carried into it, and those of every other what was captured. */
  show(pass: number, { textures }: Carried): void {
    const { model } = this.captured;
    const { draws } = this.recipe.model.frame;
    if (this.shown !== null) {
      for (let step = model.firstDraw(this.shown); step <= model.lastDraw(this.shown); step++)
        draws[step] = model.frame.draws[step]!;
    }
    this.shown = textures.size > 0 ? pass : null;
    for (let step = model.firstDraw(pass); this.shown !== null && step <= model.lastDraw(pass); step++) {
      const draw = draws[step]!;
      const inputs = draw.inputs.map((one) => ({
        ...one,
        texture: textures.get(one.texture) ?? one.texture,
      }));
      draws[step] = { ...draw, inputs };
    }
  }

  /** 0 if the edits changed nothing in it. */
  private async pictureOf(written: Written, edits: Edits, finish: Finish): Promise<Ref> {
    const { pictures } = this.knownOf(edits);
    const key = `${written.pass} ${written.output}`;
    if (!pictures.has(key)) {
      const { model } = this.captured;
      const { after } = model.frame.passes[written.pass]!.outputs[written.output]!;
      const edited = await finish(written, edits);
      const plain = edited && (await finish(written, NO_EDITS));
      const captured = plain && model.hasPicture(after) ? await this.captured.picture(after) : null;
      const texels = plain && laidOver(captured, plain, edited);
      pictures.set(key, texels && { ref: this.addPicture(texels), texels });
    }
    return pictures.get(key)?.ref ?? 0;
  }

  /** As this GPU draws it; 0 if it cannot. */
  private async depthOf(written: Written, given: Edits, finish: Finish): Promise<Ref> {
    const edits = reachOf(this.captured.model, given, written.pass) ? given : NO_EDITS;
    const { depths } = this.knownOf(edits);
    const key = `${written.pass} ${written.output}`;
    if (!depths.has(key) || !this.holds(depths.get(key)!)) {
      const texels = await finish(written, edits).catch((error: unknown) => {
        if (error instanceof Refusal) return null;
        throw error;
      });
      depths.set(key, texels ? this.addDepth(texels) : 0);
    }
    return depths.get(key)!;
  }

  /** False for a depth that was dropped, and must be drawn again. */
  private holds(ref: Ref): boolean {
    return !ref || this.added.has(ref);
  }

  /** Drops older ones to make room. A pass has one depth, so none of them is about to be read. */
  private addDepth(texels: Texels): Ref {
    this.depthBytes += texels.bytes.byteLength;
    for (const [old, { bytes }] of this.depths) {
      if (this.depthBytes <= this.mostDepthBytes) break;
      this.depthBytes -= bytes.byteLength;
      this.depths.delete(old);
      this.added.delete(old);
    }
    const ref = this.addPicture(texels);
    this.depths.set(ref, texels);
    return ref;
  }

  private knownOf(edits: Edits): Known {
    if (!this.known.has(edits))
      this.known.set(edits, { passes: new Map(), pictures: new Map(), depths: new Map() });
    return this.known.get(edits)!;
  }

  private addPicture(texels: Texels): Ref {
    const { blobs, pictures } = this.recipe.model.frame;
    const blob = blobs.push({ hash: `carried ${blobs.length}`, size: texels.bytes.byteLength });
    const ref = pictures.push({ ...texels.layout, blob, reduced: false });
    this.added.set(ref, new WeakRef(texels));
    return ref;
  }

  private addTexture(pass: number, ref: Ref, pictures: Ref[]): Ref {
    const { model } = this.recipe;
    const texture = model.item('textures', ref)!;
    const planes = texture.planes.map((plane, at) =>
      pictures[at] ? { ...plane, picture: pictures[at], original: 0 } : plane,
    );
    const staleLevels =
      planes.some(({ level, aspect }, at) => pictures[at] && level === 0 && aspect === 'Color') &&
      mipmappedBefore(model, pass, texture.target);
    // Given its target, a backend would draw a multisampled texture's samples again, without the edits.
    const target = texture.samples > 1 ? 0 : texture.target;
    const carried: CarriedTexture = { ...texture, planes, target, staleLevels };
    return model.frame.textures.push(carried);
  }
}
