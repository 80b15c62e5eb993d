// Finds a capture's draws: by words in their names, programs and targets, and by terms such as is:clear.
import type { CaptureModel } from './capture-model';
import type { CaptureDraw } from './capture-types';

type Test = (index: number, draw: CaptureDraw) => boolean;

/** What may follow "is:". */
export const TRAITS = {
  draw: (_, draw) => draw.kind === 'Draw',
  clear: (_, draw) => draw.kind === 'Clear',
  dispatch: (_, draw) => draw.kind === 'Dispatch',
  blit: (_, draw) => draw.kind === 'Transfer',
  mipmaps: (_, draw) => draw.kind === 'Mipmaps',
  indexed: (_, draw) => draw.kind === 'Draw' && draw.indexed,
  instanced: (_, draw) => draw.kind === 'Draw' && draw.instances > 1,
  indirect: (_, draw) => draw.indirect !== 0,
  textured: (_, draw) => draw.kind === 'Draw' && draw.inputs.length > 0,
  fault: (model, _, index) => !!model.findings(index)?.some(({ fault }) => fault),
  hint: (model, _, index) => !!model.findings(index)?.some(({ fault }) => !fault),
  pictured: (model, draw, index) => draw.kind === 'Draw' && model.isPictured(index) === true,
  unpictured: (model, draw, index) => draw.kind === 'Draw' && model.isPictured(index) === false,
  unread: (model, _, index) => !!model.reading.passes[model.passOf(index)]?.unread,
  last: (model, _, index) => model.lastDraw(model.passOf(index)) === index,
} satisfies Record<string, (model: CaptureModel, draw: CaptureDraw, index: number) => boolean>;

export type Trait = keyof typeof TRAITS;

export function programName(model: CaptureModel, draw: CaptureDraw): string {
  return draw.kind === 'Clear' ? '' : (draw.program_name ?? model.item('programs', draw.program)?.name ?? '');
}

/** The term that finds exactly this program or target, whatever its name holds. */
export const exactTerm = (field: 'program' | 'target', name: string): string =>
  `${field}:${/^[^\s"]+$/.test(name) ? name : JSON.stringify(name)}`;

function unquote(text: string): string {
  if (!text.startsWith('"')) return text;
  try {
    return JSON.parse(text) as string;
  } catch {
    // Its closing quote is yet to be typed.
    return text.slice(1);
  }
}

function testOf(model: CaptureModel, field: string | undefined, value: string): Test {
  const targetsOf = (pass: number) =>
    model.frame.passes[pass]!.outputs.map(({ target }) => model.targetName(target).toLowerCase());
  const passesWhere = (test: (pass: number) => boolean) => model.frame.passes.map((_, pass) => test(pass));
  if (field === 'is') {
    const trait = Object.hasOwn(TRAITS, value) ? TRAITS[value as Trait] : null;
    return (index, draw) => !!trait?.(model, draw, index);
  }
  if (field === 'program') return (_, draw) => programName(model, draw).toLowerCase() === value;
  if (field === 'target') {
    const writes = passesWhere((pass) => targetsOf(pass).includes(value));
    return (index) => writes[model.passOf(index)]!;
  }
  const has = (text: string) => text.toLowerCase().includes(value);
  const inPass = passesWhere((pass) => has(model.passName(pass)) || targetsOf(pass).some(has));
  return (index, draw) =>
    inPass[model.passOf(index)]! || has(model.drawName(index)) || has(programName(model, draw));
}

/** The draws that every term of the query fits, in order. Null for an empty query. */
export function findDraws(model: CaptureModel, query: string): number[] | null {
  const tests = [...query.matchAll(/(?:(is|program|target):)?("(?:[^"\\]|\\.)*"?|\S+)/gi)].map(
    ([, field, value]) => testOf(model, field?.toLowerCase(), unquote(value!).toLowerCase()),
  );
  if (tests.length === 0) return null;
  const found: number[] = [];
  model.frame.draws.forEach((draw, index) => tests.every((test) => test(index, draw)) && found.push(index));
  return found;
}
