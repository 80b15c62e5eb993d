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
import { Refusal, type Recipe } from './backend';
import { NO_EDITS, type Edits } from './edits';
import { depthWriter, reachOf, type Written } from './reach';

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
  /** Each lasts as long as its edits do. */
  private readonly added = new Map<Ref, WeakRef<Texels>>();
  private shown: number | null = null;

  constructor(private readonly captured: Recipe) {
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
    if (known.passes.has(pass)) return known.passes.get(pass)!;
    const picturesOf = async (list: (Written | undefined)[]) => {
      const refs: Ref[] = [];
      for (const written of list) refs.push(written ? await this.pictureOf(written, edits, finish) : 0);
      return refs;
    };
    const carried = { before: await picturesOf(reached?.before ?? []), textures: new Map<Ref, Ref>() };
    for (const [texture, planes] of reached?.textures ?? []) {
      const pictures = await picturesOf(planes);
      if (pictures.some(Boolean)) carried.textures.set(texture, this.addTexture(texture, pictures));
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
    const { pictures } = this.knownOf(edits);
    const key = `depth ${written.pass} ${written.output}`;
    if (!pictures.has(key)) {
      const texels = await finish(written, edits).catch((error: unknown) => {
        if (error instanceof Refusal) return null;
        throw error;
      });
      pictures.set(key, texels && { ref: this.addPicture(texels), texels });
    }
    return pictures.get(key)?.ref ?? 0;
  }

  private knownOf(edits: Edits): Known {
    if (!this.known.has(edits)) this.known.set(edits, { passes: new Map(), pictures: new Map() });
    return this.known.get(edits)!;
  }

  private addPicture(texels: Texels): Ref {
    const { blobs, pictures } = this.recipe.model.frame;
    const blob = blobs.push({ hash: `carried ${blobs.length}`, size: texels.bytes.byteLength });
    const ref = pictures.push({ ...texels.layout, blob, reduced: false });
    this.added.set(ref, new WeakRef(texels));
    return ref;
  }

  private addTexture(ref: Ref, pictures: Ref[]): Ref {
    const { model } = this.recipe;
    const texture = model.item('textures', ref)!;
    const planes = texture.planes.map((plane, at) =>
      pictures[at] ? { ...plane, picture: pictures[at], original: 0 } : plane,
    );
    // Given its target, a backend would draw a multisampled texture's samples again, without the edits.
    return model.frame.textures.push({
      ...texture,
      planes,
      target: texture.samples > 1 ? 0 : texture.target,
    });
  }
}
