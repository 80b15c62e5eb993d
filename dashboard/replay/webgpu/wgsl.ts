// Finds a WGSL module's declarations, and where each lies in its text, so that it can be rewritten in place.
// It reads only as far as that needs and rejects nothing: the browser's compiler is the judge.

export interface Token {
  text: string;
  start: number;
  end: number;
}

export interface Attribute {
  name: string;
  /** Between its parentheses. */
  values: Token[];
  start: number;
  end: number;
}

/** A parameter, a struct's member or a function's result. */
export interface Typed {
  name: string;
  attributes: Attribute[];
  type: Token[];
}

export interface Declaration {
  /** "fn", "struct", "var", "const", "override" or "alias". */
  keyword: string;
  name: string;
  attributes: Attribute[];
  /** Of a variable: what stands between `var<` and `>`. */
  space: string[];
  /** All that follows its name. */
  rest: Token[];
}

export const LINE_BREAKS = '\\n\\v\\f\\r\\u0085\\u2028\\u2029';
const PIECE = new RegExp(
  `([\\s\\u0085\\u200e\\u200f]+|//[^${LINE_BREAKS}]*)|/\\*|[_\\p{XID_Start}]\\p{XID_Continue}*|\\d[\\w.]*|[^]`,
  'uy',
);
const NAMED = new Set(['fn', 'struct', 'var', 'const', 'override', 'alias']);
const CLOSERS: Partial<Record<string, string>> = { '(': ')', '{': '}', '<': '>' };

function tokensOf(code: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0, end; start < code.length; start = end) {
    PIECE.lastIndex = start;
    const [text, blank] = PIECE.exec(code)!;
    end = start + text.length;
    if (text !== '/*') {
      if (!blank) tokens.push({ text, start, end });
      continue;
    }
    for (let depth = 1; depth && end < code.length;) {
      const step = code.startsWith('/*', end) ? 1 : code.startsWith('*/', end) ? -1 : 0;
      depth += step;
      end += step ? 2 : 1;
    }
  }
  return tokens;
}

/** The place of the bracket that closes the one at `open`, or the end. */
function closing(tokens: Token[], open: number): number {
  const opener = tokens[open]?.text ?? '';
  for (let at = open, depth = 0; at < tokens.length; at++) {
    const { text } = tokens[at]!;
    if (text === opener) depth++;
    else if (text === CLOSERS[opener] && !--depth) return at;
  }
  return tokens.length;
}

function find(tokens: Token[], text: string, from: number): number {
  while (from < tokens.length && tokens[from]!.text !== text) from++;
  return from;
}

function attributesAt(tokens: Token[], at: number): [Attribute[], next: number] {
  const attributes: Attribute[] = [];
  while (tokens[at]?.text === '@') {
    const last = tokens[at + 2]?.text === '(' ? closing(tokens, at + 2) : at + 1;
    const { end } = tokens[last] ?? tokens.at(-1)!;
    const name = tokens[at + 1]?.text ?? '';
    attributes.push({ name, values: tokens.slice(at + 3, last), start: tokens[at]!.start, end });
    at = last + 1;
  }
  return [attributes, at];
}

/** A list of parameters or members. */
function typedList(tokens: Token[]): Typed[] {
  const list: Typed[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const [attributes, named] = attributesAt(tokens, at);
    for (at = named + 2; at < tokens.length && tokens[at]!.text !== ','; at++)
      if (tokens[at]!.text === '<') at = closing(tokens, at);
    list.push({ name: tokens[named]?.text ?? '', attributes, type: tokens.slice(named + 2, at) });
  }
  return list;
}

export const attributeOf = (owner: { attributes: Attribute[] }, name: string): Attribute | undefined =>
  owner.attributes.find((attribute) => attribute.name === name);

export function signatureOf({ rest }: Declaration): { parameters: Typed[]; result?: Typed; body: Token[] } {
  const close = closing(rest, 0);
  const open = find(rest, '{', close);
  const parameters = typedList(rest.slice(1, close));
  if (rest[close + 1]?.text !== '-') return { parameters, body: rest.slice(open) };
  const [attributes, typed] = attributesAt(rest, close + 3);
  const type = rest.slice(typed, Math.min(open, find(rest, '@', typed)));
  return { parameters, result: { name: '', attributes, type }, body: rest.slice(open) };
}

/** The names in a function that are not its own parameters or locals. */
function freeNames(declaration: Declaration): Set<string> {
  const { parameters, body } = signatureOf(declaration);
  const scopes = [new Set(parameters.map(({ name }) => name))];
  const names = new Set<string>();
  let declared: string | undefined;
  /** What a `for` declares has a scope of its own, which ends with the loop's body. */
  const loops: number[] = [];
  for (let at = 0; at < body.length; at++) {
    const { text } = body[at]!;
    if (text === 'let' || text === 'var' || text === 'const') {
      if (body[at + 1]?.text === '<') at = closing(body, at + 1);
      declared = body[++at]?.text;
    } else if (text === ';') {
      if (declared) scopes.at(-1)?.add(declared);
      declared = undefined;
    } else if (text === 'for') loops.push(scopes.push(new Set()));
    else if (text === '{') scopes.push(new Set());
    else if (text === '}') {
      scopes.pop();
      if (loops.at(-1) === scopes.length) scopes.length = loops.pop()! - 1;
    } else if (!/^[.@]$/.test(body[at - 1]?.text ?? '') && !scopes.some((scope) => scope.has(text)))
      names.add(text);
  }
  return names;
}

export class Outline {
  readonly tokens: Token[];
  readonly declarations = new Map<string, Declaration>();

  constructor(readonly code: string) {
    const tokens = (this.tokens = tokensOf(code));
    for (let at = 0; at < tokens.length; at++) {
      const [attributes, first] = attributesAt(tokens, at);
      const keyword = tokens[first]?.text ?? '';
      const braced = keyword === 'fn' || keyword === 'struct';
      at = braced ? closing(tokens, find(tokens, '{', first)) : find(tokens, ';', first);
      if (!NAMED.has(keyword)) continue;
      const named = tokens[first + 1]?.text === '<' ? closing(tokens, first + 1) + 1 : first + 1;
      const space = tokens.slice(first + 2, named - 1).flatMap(({ text }) => (text === ',' ? [] : text));
      const name = tokens[named]?.text ?? '';
      const rest = tokens.slice(named + 1, braced ? at + 1 : at);
      this.declarations.set(name, { keyword, name, attributes, space, rest });
    }
  }

  /** With no name, the first of its stage. */
  entryPoint(stage: string, name?: string): Declaration | undefined {
    return [...this.declarations.values()].find(
      (each) => each.keyword === 'fn' && attributeOf(each, stage) && each.name === (name ?? each.name),
    );
  }

  /** The module's variables that a function uses, itself or through its calls. */
  variablesOf(entry: Declaration): Declaration[] {
    const reached = new Set([entry]);
    for (const each of reached) {
      for (const name of each.keyword === 'fn' ? freeNames(each) : []) {
        const declaration = this.declarations.get(name);
        if (declaration) reached.add(declaration);
      }
    }
    return [...reached].filter(({ keyword }) => keyword === 'var');
  }

  /** With no spaces, aliases or trailing commas, as in "vec4<f32>". */
  typeText(type: Token[], depth = 0): string {
    const parts = type.map(({ text }) => {
      const named = this.declarations.get(text);
      return named?.keyword === 'alias' && depth < 16 ? this.typeText(named.rest.slice(1), depth + 1) : text;
    });
    return parts.join('').replaceAll(',>', '>');
  }

  /** Undefined unless the type is a struct. */
  membersOf(type: Token[]): Typed[] | undefined {
    const named = this.declarations.get(this.typeText(type));
    return named?.keyword === 'struct' ? typedList(named.rest.slice(1, -1)) : undefined;
  }

  /** An attribute's whole number, from literals, constants and + - * / %. NaN for any other expression. */
  numberOf(tokens: Token[] = [], depth = 0): number {
    let at = 0;
    const operand = (): number => {
      const text = tokens[at++]?.text ?? '';
      if (text === '-') return -operand();
      if (text === 'u32' || text === 'i32') return operand();
      if (text === '(') {
        const inner = sum();
        at++;
        return inner;
      }
      const named = this.declarations.get(text);
      if (named?.keyword !== 'const') return /^\d/.test(text) ? Number(text.replace(/[iu]$/, '')) : NaN;
      return depth < 16 ? this.numberOf(named.rest.slice(find(named.rest, '=', 0) + 1), depth + 1) : NaN;
    };
    const product = (): number => {
      let value = operand();
      while (/^[*/%]$/.test(tokens[at]?.text ?? '')) {
        const [sign, other] = [tokens[at++]!.text, operand()];
        value = sign === '*' ? value * other : sign === '/' ? Math.trunc(value / other) : value % other;
      }
      return value;
    };
    const sum = (): number => {
      let value = product();
      while (/^[+-]$/.test(tokens[at]?.text ?? ''))
        value += (tokens[at++]!.text === '+' ? 1 : -1) * product();
      return value;
    };
    const value = sum();
    return tokens.slice(at).every(({ text }) => text === ',') ? value : NaN;
  }

  /** As a capture numbers it: 1,000 times its group, plus its binding. NaN if it cannot be worked out. */
  bindingOf(variable: Declaration): number {
    const number = (name: string): number => this.numberOf(attributeOf(variable, name)?.values);
    return 1000 * number('group') + number('binding');
  }
}
