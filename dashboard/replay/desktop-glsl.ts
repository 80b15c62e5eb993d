// Turns a desktop OpenGL shader into GLSL ES 3.00, through the server's glslang and SPIRV-Cross.
//
// SPIR-V for OpenGL starts at GLSL 3.30 and lacks the old texture functions, so the source is first brought up to
// that, keeping its lines. What comes back is then made fit for WebGL, which links stages by their names.
import { Refusal as ServerRefusal, send } from '../client/api';
import { SharedCache } from '../client/picture-cache';
import type { ShaderTranslation } from '../client/shader-types';
import { Refusal } from './backend';

export interface Translated {
  /** Empty if there are errors. */
  source: string;
  /** The captured name of each identifier that had to change, by its new one. */
  renamed: ReadonlyMap<string, string>;
  /** Lines are those of the source that was given, from 1. */
  errors: { line: number | null; message: string }[];
}

const LEAST_VERSION = 330;
const MOST_KEPT = 1024;
const VERSION = /^[ \t]*#[ \t]*version[ \t]+(\d+)[ \t]*(\w*).*/m;
const IDENTIFIER = /\b[A-Za-z_]\w*/g;
/** Before GLSL 1.30 a program could use these as names. */
const LATER_WORDS = /\b(texture|flat|smooth|noperspective|uint)\b/g;
const FIXED_FUNCTION =
  /\b(ftransform|gl_(Vertex|Normal|\w*Color(?<!FragColor)|\w*TexCoord\d?|\w*Matrix\w*|Light\w+|\w+Material|Fog\w*))\b/;

/** By each old function's stem: its sampler, and the coordinates that it takes plain and projected. */
const OLD_TEXTURES: [stem: string, sampler: string, plain: string, projected: string[]][] = [
  ['texture1D', 'sampler1D', 'float', ['vec2', 'vec4']],
  ['texture2D', 'sampler2D', 'vec2', ['vec3', 'vec4']],
  ['texture3D', 'sampler3D', 'vec3', ['vec4']],
  ['textureCube', 'samplerCube', 'vec3', []],
  ['shadow2D', 'sampler2DShadow', 'vec3', ['vec4']],
];

/** Definitions of the old texture functions that are `wanted`, on one line. */
function oldFunctions(stage: string, wanted: (name: string) => boolean): string {
  const made: string[] = [];
  for (const [stem, sampler, plain, projected] of OLD_TEXTURES) {
    const slope = sampler.includes('2D') ? 'vec2' : plain;
    const forms: [old: string, modern: string, more: string[]][] = [
      ['', '', []],
      ['Lod', 'Lod', ['float']],
      ['GradARB', 'Grad', [slope, slope]],
    ];
    if (stage === 'fragment') forms.push(['', '', ['float']]);
    for (const place of [plain, ...projected]) {
      const projection = place === plain ? '' : 'Proj';
      for (const [old, modern, more] of forms.filter(([old]) => wanted(stem + projection + old))) {
        const types = [sampler, place, ...more];
        const call = `texture${projection}${modern}(${types.map((_, at) => `a${at}`).join()})`;
        const parameters = types.map((type, at) => `${type} a${at}`).join();
        made.push(`vec4 ${stem}${projection}${old}(${parameters}) { return vec4(${call}); }`);
      }
    }
  }
  return made.join(' ');
}

/** With no comments, continued lines or `#line`, and each statement still on its line. */
function plainLines(source: string): string {
  const breaks = (text: string) => text.replace(/[^\n]/g, '');
  return source
    .replace(/\r\n?/g, '\n')
    .replace(/^(.*\\\n)+.*/gm, (lines) => lines.replaceAll('\\\n', '') + breaks(lines))
    .replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, (comment) => ` ${breaks(comment)}`)
    .replace(/^[ \t]*#[ \t]*line\b.*/gm, '');
}

/** As glslang takes it for SPIR-V. */
export function modernised(stage: string, source: string): string {
  let text = plainLines(source);
  const version = Number(VERSION.exec(text)?.[1] ?? 110);
  text = text.replace(VERSION, '').replace(/\b__VERSION__\b/g, String(version));
  if (version < 130) text = text.replace(LATER_WORDS, '_$1');
  const words = new Set(text.match(IDENTIFIER));
  const functions = oldFunctions(stage, (name) => words.has(name));
  return `#version ${Math.max(LEAST_VERSION, version)}\n${functions}\n#line 1\n${text}\n`;
}

/** SPIRV-Cross names the members of an `in` or `out` block after its instance, which stages need not share. */
function withBlockMembersMatched(made: string, source: string): string {
  const blocks = source.matchAll(/\b(?:in|out)\s+(\w+)\s*\{([^{}]*)\}\s*(\w*)/g);
  for (const [, block, body = '', instance] of blocks) {
    const members = [...body.matchAll(/\b(\w+)\s*(?:\[[^\]]*\]\s*)?[;,]/g)].map(([, member]) => member);
    const flattened = new RegExp(`\\b${instance || '_\\d+'}_(${members.join('|')})\\b`, 'g');
    made = made.replace(flattened, `${block}_$1`);
  }
  return made;
}

/** SPIRV-Cross's text as WebGL takes it. */
export function fitted(stage: string, made: string, source: string): string {
  const fixed = '_RESERVED_IDENTIFIER_FIXUP_gl_Frag';
  const written = [...made.matchAll(/(?<!vec4 \w*)gl_FragData\[(\d+)\]/g)].map(([, index]) => Number(index));
  const text = withBlockMembersMatched(made, plainLines(source))
    .replace(/\b(mediump|lowp)\b/g, 'highp')
    .replace(/^(uniform [^=;{\n]+) = .*;$/gm, '$1;')
    .replace(/^out (.*gl_FragData)\[\d+\]/m, `layout(location = 0) out $1[${Math.max(0, ...written) + 1}]`)
    .replaceAll(fixed, 'out_Frag');
  // The locations are glslang's choice. The program's own are in the capture.
  return stage === 'vertex' ? text.replace(/^layout\(location = \d+\) in /gm, 'in ') : text;
}

function renamings(made: string, source: string): Map<string, string> {
  const [before, after] = [plainLines(source), made].map((text) => new Set(text.match(IDENTIFIER)));
  const renamed = new Map<string, string>();
  for (const name of before!) {
    for (const other of [`_${name}`, name.replace(/_{2,}/g, '_')])
      if (after!.has(other) && !before!.has(other)) renamed.set(other, name);
  }
  return renamed;
}

export function errorsIn(log: string): Translated['errors'] {
  const found = [...log.matchAll(/^ERROR: (?:shader:(\d+): )?(.*?)\s*$/gm)]
    .map(([, line, message = '']) => ({ line: line ? Number(line) : null, message }))
    .filter(({ message }) => !/compilation (terminated|errors)/.test(message));
  return found.length ? found : [{ line: null, message: log.trim() }];
}

/** A refusal is returned, so that it is kept: each draw with the program would otherwise ask again. */
async function ask(stage: string, source: string): Promise<Translated | Refusal> {
  const answer = await send<ShaderTranslation>('POST', 'shaders/translation', {
    stage,
    source: modernised(stage, source),
  }).catch((error: Error) => {
    throw error instanceof ServerRefusal
      ? new Refusal(`Its shader was not translated: ${error.message}`)
      : error;
  });
  if (answer.refusal !== null) return new Refusal(answer.refusal);
  const errors = answer.errors === null ? [] : errorsIn(answer.errors);
  const [state] = FIXED_FUNCTION.exec(answer.source ?? errors.map(({ message }) => message).join()) ?? [];
  if (state)
    return new Refusal(`Its ${stage} shader uses ${state}, and a capture has no fixed-function state.`);
  if (answer.source === null) return { source: '', renamed: new Map(), errors };
  const made = fitted(stage, answer.source, source);
  return { source: made, renamed: renamings(made, source), errors };
}

const translations = new SharedCache<Translated | Refusal>(MOST_KEPT, () => 1);

/** A shader that is GLSL ES already, as a desktop context may take, comes back as it is. */
export async function translate(stage: string, source: string): Promise<Translated> {
  if (stage !== 'vertex' && stage !== 'fragment')
    throw new Refusal(`Its program has a ${stage} shader, and WebGL has no such stage.`);
  const [, version, profile] = VERSION.exec(plainLines(source)) ?? [];
  if (version === '100' || profile === 'es') return { source, renamed: new Map(), errors: [] };
  const made = await translations.get(`${stage} ${source}`, () => ask(stage, source));
  if (made instanceof Refusal) throw made;
  return made;
}
