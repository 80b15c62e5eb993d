// Rewrites a shader so that it hands over what it works out.
//
// The entry point becomes a plain function, by blanking its attributes. A new one, after the last line, takes
// the same inputs, calls it, and passes on the bits of one result, chosen by a uniform. So every character of
// the user's code keeps its line and column, and one pipeline serves all of the results.
import { Refusal } from '../backend';
import type { Scalar } from './formats';
import { attributeOf, LINE_BREAKS, signatureOf, type Declaration, type Outline, type Typed } from './wgsl';

/** The texels in a row of the picture that vertices are drawn into, one to a texel. */
export const VERTICES_IN_ROW = 1024;

/** An input or result of an entry point. */
export interface Value {
  name: string;
  /** How the new entry point reaches it. */
  path: string;
  builtin?: string;
  location?: number;
  /** Halves are widened. */
  scalar: Scalar;
  components: number;
}

export interface Rewritten {
  code: string;
  entryPoint: string;
  /** The uniform's first number picks one of these. */
  results: Value[];
}

function valuesOf(outline: Outline, typed: Typed, path: string): Value[] {
  const members = outline.membersOf(typed.type);
  return (members ?? [typed]).flatMap((each) => {
    // The second colour of dual-source blending goes to no target.
    if (outline.numberOf(attributeOf(each, 'blend_src')?.values) === 1) return [];
    const type = outline.typeText(each.type);
    const builtin = attributeOf(each, 'builtin')?.values[0]?.text;
    const located = attributeOf(each, 'location');
    const kind = /(?:^|<|^vec\d)([iu])(?:32|$)/.exec(type)?.[1] ?? 'f';
    return {
      name: each.name || (builtin ?? ''),
      path: members ? `${path}.${each.name}` : path,
      builtin,
      location: located && outline.numberOf(located.values),
      scalar: `${kind}32` as Scalar,
      components: Number(/^vec(\d)/.exec(type)?.[1] ?? 1),
    };
  });
}

/** An expression for its bits as a vec4u. */
function bitsOf({ path, scalar, components }: Value): string {
  const words = [0, 1, 2, 3].map((index) =>
    index < components ? `bitcast<u32>(${scalar}(${path}${components > 1 ? `[${index}]` : ''}))` : '0u',
  );
  return `vec4u(${words.join(', ')})`;
}

class Wrapper {
  /** Starts every new name. It is nowhere in the module. */
  readonly own: string = 'framescope_';
  readonly results: Value[];
  /** A statement that calls the old entry point. */
  readonly call: string;
  private readonly inputs: Value[];
  private readonly parameters: string[];
  private readonly blanks: { start: number; end: number }[];

  constructor(
    private readonly outline: Outline,
    entry: Declaration,
  ) {
    const { code } = outline;
    while (code.includes(this.own)) this.own += 'x';
    const { parameters, result } = signatureOf(entry);
    const names = parameters.map((_, index) => `${this.own}in${index}`);
    this.inputs = parameters.flatMap((each, index) => valuesOf(outline, each, names[index]!));
    this.results = result ? valuesOf(outline, result, `${this.own}result`) : [];
    this.parameters = parameters.map(({ attributes, type }, index) => {
      const before = attributes.map(({ start, end }) => code.slice(start, end)).join(' ');
      return `${before} ${names[index]}: ${outline.typeText(type)}`;
    });
    this.call = `${result ? `let ${this.own}result = ` : ''}${entry.name}(${names.join(', ')});`;
    this.blanks = [entry, ...parameters, ...(result ? [result] : [])]
      .flatMap(({ attributes }) => attributes)
      .filter(({ name }) => name !== 'diagnostic');
  }

  /** An expression for a built-in input. It is added to the parameters unless it is among them. */
  input(builtin: string, type: string): string {
    const known = this.inputs.find((each) => each.builtin === builtin);
    if (!known) this.parameters.push(`@builtin(${builtin}) ${this.own}${builtin}: ${type}`);
    return known?.path ?? this.own + builtin;
  }

  dropDiscards(): void {
    this.blanks.push(...this.outline.tokens.filter(({ text }) => text === 'discard'));
  }

  /** Statements that set `$bits` to the chosen one of `choices`. */
  choose(choices: string[]): string {
    const cases = choices.map((bits, index) => `if ($asked.x == ${index}u) { $bits = ${bits}; }`);
    return `var $bits = vec4u(); ${cases.join('\n')}`;
  }

  /** In `added`, `$` starts a new name, and `$parameters` stands for the new entry point's. */
  finish(binding: number, added: string, results: Value[]): Rewritten {
    const { code } = this.outline;
    const visible = new RegExp(`[^${LINE_BREAKS}]`, 'g');
    let [kept, at] = ['', 0];
    for (const { start, end } of this.blanks.sort((one, other) => one.start - other.start)) {
      kept += code.slice(at, start) + code.slice(start, end).replace(visible, ' ');
      at = end;
    }
    const tail = `@group(0) @binding(${binding}) var<uniform> $asked: vec4u;\n${added}`.replace(
      /\$(parameters)?/g,
      (_, list) => (list ? this.parameters.join(', ') : this.own),
    );
    return { code: `${kept}${code.slice(at)}\n${tail}`, entryPoint: `${this.own}main`, results };
  }
}

/**
 * A vertex shader that draws each vertex as a point on a texel of its own, in rows from the top left, with the
 * bits of a result at location 0. The uniform holds the choice, the first vertex, the first instance and the
 * vertices of one instance. The picture has `rows` rows. The position is the first result.
 */
export function showingVertices(
  outline: Outline,
  entry: Declaration,
  binding: number,
): Rewritten & { rows: string } {
  const wrapper = new Wrapper(outline, entry);
  const position = wrapper.results.find(({ builtin }) => builtin === 'position');
  if (!position) throw new Refusal(`The position that ${entry.name} returns could not be found in its WGSL.`);
  const results = [position, ...wrapper.results.filter(({ builtin }) => !builtin)];
  const [vertex, instance] = [wrapper.input('vertex_index', 'u32'), wrapper.input('instance_index', 'u32')];
  const added = `override $rows: f32;
    struct $Point { @builtin(position) place: vec4f, @location(0) @interpolate(flat) bits: vec4u }
    @vertex fn $main($parameters) -> $Point {
      ${wrapper.call}
      ${wrapper.choose(results.map(bitsOf))}
      let $at = (${instance} - $asked.z) * $asked.w + ${vertex} - $asked.y;
      let $centre = vec2f(vec2u($at % ${VERTICES_IN_ROW}u, $at / ${VERTICES_IN_ROW}u)) + 0.5;
      let $share = $centre / vec2f(${VERTICES_IN_ROW}, $rows);
      return $Point(vec4f(2 * $share.x - 1, 1 - 2 * $share.y, 0.5, 1), $bits);
    }`;
  return { ...wrapper.finish(binding, added, results), rows: `${wrapper.own}rows` };
}

/**
 * A fragment shader that gives the low and high halves of a colour's bits at locations 1 and 2, as 16-bit
 * integers can have several samples. The choice after the last colour is the fragment's depth, then the
 * uniform's second number. Location 0 has the shader's own alpha, for alpha to coverage.
 */
export function showingFragments(
  outline: Outline,
  entry: Declaration,
  binding: number,
  discard: boolean,
): Rewritten {
  const wrapper = new Wrapper(outline, entry);
  if (!discard) wrapper.dropDiscards();
  const colours = wrapper.results.filter(({ builtin }) => !builtin);
  const [depth, mask] = ['frag_depth', 'sample_mask'].map((name) =>
    wrapper.results.find(({ builtin }) => builtin === name),
  );
  const first = colours.find(({ location, components }) => location === 0 && components === 4);
  const z = depth?.path ?? `${wrapper.input('position', 'vec4f')}.z`;
  const members = [
    ['@location(0) alpha: vec4f', `vec4f(${first ? `f32(${first.path}.w)` : '1'})`],
    ['@location(1) low: vec4u', '$bits & vec4u(0xffff)'],
    ['@location(2) high: vec4u', '$bits >> vec4u(16)'],
    ...(depth ? [['@builtin(frag_depth) depth: f32', depth.path]] : []),
    ...(mask && discard ? [['@builtin(sample_mask) mask: u32', mask.path]] : []),
  ];
  const added = `struct $Shown { ${members.map(([member]) => member).join(', ')} }
    @fragment fn $main($parameters) -> $Shown {
      ${wrapper.call}
      ${wrapper.choose([...colours.map(bitsOf), `vec4u(bitcast<u32>(${z}), $asked.y, 0u, 0u)`])}
      return $Shown(${members.map(([, value]) => value).join(', ')});
    }`;
  return wrapper.finish(binding, added, colours);
}

/** The lowest binding of group 0 that none of the modules declares. */
export function freeBinding(outlines: Outline[]): number {
  const taken = new Set(
    outlines.flatMap((each) => [...each.declarations.values()].map((one) => each.bindingOf(one))),
  );
  let binding = 0;
  while (taken.has(binding)) binding++;
  return binding;
}
