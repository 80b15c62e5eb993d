// Reads a shader's text for the numbers that a driver gives its lines, and for where it names a draw's values.

/** What `#line` can set. */
export interface LineNumber {
  source: number;
  line: number;
}

/** Offsets into the text. */
export interface Mention {
  from: number;
  to: number;
  name: string;
}

/** The same length, with the same lines. */
const withoutComments = (text: string) =>
  text.replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, (comment) => comment.replace(/[^\n]/g, ' '));

/** `es` says which GLSL a shader without `#version` is. */
export function lineNumbers(text: string, language: string, es: boolean): LineNumber[] {
  const code = withoutComments(text);
  const [, version = es ? '100' : '110', profile] =
    /^[ \t]*#[ \t]*version[ \t]+(\d+)[ \t]*(es)?/m.exec(code) ?? [];
  // Desktop GLSL before 3.30 gives the number to the directive's own line, and all others to the next.
  const older = language === 'glsl' && !profile && version !== '100' && Number(version) < 330;
  let next: LineNumber = { source: 0, line: 1 };
  return code.split('\n').map((line) => {
    const own = next;
    const [, number, source] = /^\s*#\s*line\s+(\d+)(?:\s+(\d+))?/.exec(line) ?? [];
    next = {
      source: Number(source ?? own.source),
      line: number ? Number(number) + Number(older) : own.line + 1,
    };
    return own;
  });
}

/** The identifier by which a shader reaches a value: "Lights.spots[2].cone" in block Lights is `spots`. */
export function identifierOf(name = '', block = ''): string {
  const prefix = `${block.replace(/\[\d+\]$/, '')}.`;
  return /^\w*/.exec(name.startsWith(prefix) ? name.slice(prefix.length) : name)![0];
}

/** Only `members`, those of a block, count after a dot: any other is some structure's own member. */
export function mentions(text: string, names: ReadonlySet<string>, members: ReadonlySet<string>): Mention[] {
  const found: Mention[] = [];
  for (const { 0: word, index } of withoutComments(text).matchAll(/\.?\w+/g)) {
    const name = word.replace('.', '');
    const to = index + word.length;
    if ((name === word ? names : members).has(name)) found.push({ from: to - name.length, to, name });
  }
  return found;
}
