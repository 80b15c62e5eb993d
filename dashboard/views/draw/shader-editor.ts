// CodeMirror, set up to show a shader: coloured, numbered as a driver would, with names marked.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { clike } from '@codemirror/legacy-modes/mode/clike';
import { highlightSelectionMatches, search, searchKeymap } from '@codemirror/search';
import { Compartment, EditorState, type Extension, type StateEffect } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers, WidgetType } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { LineNumber, Mention } from '../../client/uniforms-shader';
import { wgsl } from './wgsl-tokens';

/** GLSL's words, with the commonest of HLSL. */
const KEYWORDS = `attribute break buffer case cbuffer centroid coherent const continue default discard do else flat
  for highp if in inout invariant layout lowp mediump noperspective out patch precise precision readonly
  register restrict return shared smooth static struct subroutine switch uniform varying volatile while writeonly`;
const TYPES =
  /^(void|atomic_uint|(bool|u?int|float|half|double)([1-4](x[1-4])?)?|[biud]?vec[234]|d?mat[234](x[234])?|[iu]?(sampler|image)(\d|Cube|Buffer|External)\w*|(RW)?Texture\w+|Sampler\w*State)$/;

const glsl = clike({
  name: 'shader',
  keywords: Object.fromEntries(KEYWORDS.split(/\s+/).map((word) => [word, true])),
  types: (word: string) => TYPES.test(word),
  atoms: (word: string) => /^(true|false|gl_\w+)$/.test(word),
  hooks: {
    '#': (stream: { match(pattern: RegExp): unknown }) => (stream.match(/^\s*\w*/), 'meta'),
    token: (stream: { peek(): string | undefined }, _: unknown, style: string) =>
      style === 'variable' && stream.peek() === '(' ? 'builtin' : undefined,
  },
});

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, class: 'code-keyword' },
  { tag: tags.typeName, class: 'code-type' },
  { tag: [tags.number, tags.atom, tags.string], class: 'code-literal' },
  { tag: tags.standard(tags.variableName), class: 'code-call' },
  { tag: tags.meta, class: 'code-directive' },
  { tag: tags.comment, class: 'code-comment' },
]);

export interface Mark extends Mention {
  kind: 'uniform' | 'input' | 'attribute';
  changed: boolean;
  /** Written at the end of its line. */
  value?: string;
}

class ValueWidget extends WidgetType {
  constructor(readonly text: string) {
    super();
  }

  eq(other: ValueWidget): boolean {
    return other.text === this.text;
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement('span'), { className: 'code-value', textContent: this.text });
  }
}

const decorations = new Compartment();

/** `onLine` gets a line of the text, from 1, when its number is clicked. */
export function codeExtensions(
  language: string,
  numbers: LineNumber[],
  onLine?: (line: number) => void,
): Extension {
  const several = numbers.some(({ source }) => source > 0);
  return [
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ tabindex: '0', 'aria-label': 'Shader code' }),
    language === 'wgsl' ? StreamLanguage.define(wgsl) : StreamLanguage.define(glsl),
    syntaxHighlighting(COLOURS),
    search({ top: true }),
    highlightSelectionMatches(),
    keymap.of(searchKeymap),
    lineNumbers({
      formatNumber: (place) => {
        const { source, line } = numbers[place - 1] ?? { source: 0, line: place };
        return several ? `${source}:${line}` : String(line);
      },
      domEventHandlers: { click: (view, { from }) => (onLine?.(view.state.doc.lineAt(from).number), true) },
    }),
    decorations.of([]),
  ];
}

/** For code that is only read. */
export const shaderExtensions: typeof codeExtensions = (...settings) => [
  EditorState.readOnly.of(true),
  EditorView.editable.of(false),
  codeExtensions(...settings),
];

export function markShader(
  { doc }: EditorState,
  marks: Mark[],
  line: number | undefined,
): StateEffect<unknown> {
  const valued = marks.filter(({ value }) => value).map(({ to }) => doc.lineAt(to).number);
  const shared = new Set(valued.filter((number, index) => number === valued[index + 1]));
  const ranges = marks.flatMap(({ from, to, name, kind, changed, value }) => {
    const attributes = { 'data-name': name, 'data-kind': kind, ...(changed && { 'data-differs': '' }) };
    const mark = Decoration.mark({ class: 'code-mark', attributes }).range(from, to);
    return value
      ? [
          mark,
          Decoration.widget({
            widget: new ValueWidget(`${shared.has(doc.lineAt(to).number) ? name : ''} = ${value}`.trim()),
            side: 1,
          }).range(doc.lineAt(to).to),
        ]
      : mark;
  });
  if (line) ranges.push(Decoration.line({ class: 'code-chosen' }).range(doc.line(line).from));
  return decorations.reconfigure(EditorView.decorations.of(Decoration.set(ranges, true)));
}
