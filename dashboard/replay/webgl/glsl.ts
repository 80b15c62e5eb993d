// Rewrites the text of GLSL ES shaders. Every rewrite keeps each line at its number, so errors need no mapping.

export type Stage = 'vertex' | 'fragment';

/** Starts every name that a rewrite brings in. */
export const OWN = 'framescope_';

/** GLSL ES 3.00 has these built in, and WebGL 2 does not offer them to 1.00. */
const BUILT_IN =
  /\bGL_(OES_standard_derivatives|OES_texture_3D|EXT_(shader_texture_lod|frag_depth|draw_buffers|shadow_samplers))\b/g;

/** Free for a 1.00 shader's own use, and taken in 3.00. */
const TAKEN = new Set(
  `layout centroid smooth case uint uvec2 uvec3 uvec4 sample patch filter common partition active resource coherent
  restrict readonly writeonly subroutine noperspective texture textureProj textureLod textureProjLod textureGrad
  textureProjGrad textureSize textureOffset texelFetch round roundEven trunc modf isnan isinf sinh cosh tanh asinh
  acosh atanh inverse transpose determinant outerProduct floatBitsToInt intBitsToFloat packHalf2x16
  unpackHalf2x16`.split(/\s+/),
);

const blank = (text: string): string => text.replace(/[^\n]+/g, ' ');

export const renamed = (source: string, from: string, to: string): string =>
  source.replace(new RegExp(`\\b${from}\\b`, 'g'), to);

export const mentions = (source: string, name: string): boolean => new RegExp(`\\b${name}\\b`).test(source);

export const isModern = (source: string): boolean => /^\s*#\s*version\s+3/.test(source);

export const needsUpgrade = (source: string): boolean => !isModern(source) && source.search(BUILT_IN) >= 0;

/** GLSL ES 3.10 can give a binding or a location to what 3.00 matches by name, as replay does. */
function withoutPlaces(source: string, stage: Stage): string {
  return source.replace(/\blayout\s*\(([^()]*)\)(?=([^;{]*))/g, (whole, list: string, declared: string) => {
    const keepsLocation = mentions(declared, stage === 'vertex' ? 'in' : 'out');
    const dropped = keepsLocation ? /^\s*binding\b/ : /^\s*(binding|location)\b/;
    const kept = list.split(',').filter((qualifier) => !dropped.test(qualifier));
    return (kept.length ? `layout(${kept.join().replaceAll('\n', ' ')})` : '') + blank(whole);
  });
}

/** Without comments or `#line`, with its version first, and asking for no more than WebGL 2 has. */
export function tidied(source: string, stage: Stage): string {
  const text = source
    .replace(/\r\n?/g, '\n')
    .replace(/\0+$/, '')
    .replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, blank)
    .replace(/^[ \t]*#[ \t]*(line\b|extension\s+GL_OES_EGL_image_external).*/gm, '')
    .replace(/\bsamplerExternalOES\b/g, 'sampler2D');
  const [head, before, minor] = /^(\s*)#[ \t]*version[ \t]+3([012])0[ \t]+es\b/.exec(text) ?? [];
  if (!head) return text;
  const body = text.slice(head.length);
  return `#version 300 es${before}${minor === '0' ? body : withoutPlaces(body, stage)}`;
}

/** Adds declarations where they may first stand: after the last `#extension`, and outside any `#if`. */
export function declaring(source: string, declarations: string): string {
  const lines = source.split('\n');
  let [depth, place, waiting] = [0, 0, false];
  lines.forEach((line, at) => {
    const directive = /^\s*#\s*(\w+)/.exec(line)?.[1] ?? '';
    depth += Number(directive.startsWith('if')) - Number(directive === 'endif');
    waiting ||= directive === 'version' || directive === 'extension';
    if (waiting && !depth) [place, waiting] = [at + 1, false];
  });
  lines.splice(place, 0, declarations, `#line ${place + 1}`);
  return lines.join('\n');
}

function modernName(name: string, stage: Stage): string {
  if (TAKEN.has(name)) return OWN + name;
  const lookUp = /^(?:texture|shadow)(?:2D|3D|Cube)(Proj)?(Lod|Grad)?(?:EXT|OES)?$/.exec(name);
  if (lookUp) return `texture${lookUp[1] ?? ''}${lookUp[2] ?? ''}`;
  switch (name) {
    case 'attribute':
      return 'in';
    case 'varying':
      return stage === 'vertex' ? 'out' : 'in';
    case 'invariant':
      return stage === 'vertex' ? name : '';
    case 'gl_FragColor':
    case 'gl_FragData':
      return OWN + name.slice(3);
    case 'gl_FragDepthEXT':
      return 'gl_FragDepth';
    case '__VERSION__':
      return '100';
    default:
      return name;
  }
}

/** From GLSL ES 1.00 to 3.00, which has its extensions and none of WebGL's limits on loops and indexing. */
export function upgraded(source: string, stage: Stage): string {
  const body = source
    .replace(/^[ \t]*#[ \t]*(version|extension)\b.*/gm, (line) =>
      /version/.test(line) || line.search(BUILT_IN) >= 0 ? '' : line,
    )
    .replace(BUILT_IN, 'GL_ES')
    .replace(/\b[A-Za-z_]\w*/g, (name) => modernName(name, stage));
  const places = [...source.matchAll(/\bgl_FragData\s*\[\s*(\d*)/g)].map(([, place]) => Number(place));
  const colour = places.length ? `FragData[${Math.max(...places) + 1}]` : 'FragColor';
  const writes = stage === 'fragment' && /\bgl_Frag(Color|Data)\b/.test(source);
  return `#version 300 es\n#line 1\n${writes ? declaring(body, `out mediump vec4 ${OWN}${colour};`) : body}`;
}

/** A fragment shader that goes with this vertex shader, and writes 1 everywhere. */
export const writingOne = (vertex: string): string =>
  isModern(vertex)
    ? '#version 300 es\nout highp vec4 one; void main() { one = vec4(1); }'
    : 'void main() { gl_FragColor = vec4(1); }';

/** Runs a statement after the shader's own `main`. */
export const followedBy = (source: string, statement: string): string =>
  `${renamed(source, 'main', `${OWN}main`)}\nvoid main() { ${OWN}main(); ${statement} }`;

const OUTPUT = /\b(?:out|varying)\s+(?:(?:lowp|mediump|highp)\s+)?(\w+)\s+([^;(){}#]+);/g;

export interface Declared {
  type: string;
  name: string;
  isArray: boolean;
  /** Where its declaration ends. */
  end: number;
}

/** The outputs that the text declares, even those that its `#if`s leave out. */
export const declaredOutputs = (source: string): Declared[] =>
  [...source.matchAll(OUTPUT)].flatMap(({ 0: whole, 1: type, 2: names, index }) =>
    names!.split(',').map((name) => ({
      type: type!,
      name: /\w+/.exec(name)?.[0] ?? '',
      isArray: name.includes('['),
      end: index + whole.length,
    })),
  );
