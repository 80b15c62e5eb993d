// How a draw's attributes lie in their buffers: one stride of each, with its gaps and overlaps.
import type { Geometry, Ref } from './capture-types';
import { attributeBytes } from './geometry';

/** Bytes from the start of a stride. `to` is past the last. */
export interface Span {
  from: number;
  to: number;
}

/** Attributes that step through one stretch of a buffer together. */
export interface BufferLayout {
  buffer: Ref;
  /** Of the first attribute's first item. */
  offset: number;
  stride: number;
  divisor: number;
  /** The stride, or more if an attribute runs on into the next item. */
  length: number;
  /** `attribute` indexes the geometry's. Parts that overlap are on different rows. */
  parts: (Span & { attribute: number; row: number })[];
  /** What this draw does not read. */
  gaps: Span[];
  overlaps: Span[];
}

/** The stretches of `length` bytes where the number of spans that cover a byte passes `test`. */
function stretches(spans: Span[], length: number, test: (covers: number) => boolean): Span[] {
  const edges = [...new Set([0, length, ...spans.flatMap(({ from, to }) => [from, to])])];
  const found: Span[] = [];
  edges
    .filter((edge) => edge <= length)
    .sort((a, b) => a - b)
    .reduce((from, to) => {
      if (!test(spans.filter((span) => span.from <= from && to <= span.to).length)) return to;
      if (found.at(-1)?.to === from) found.at(-1)!.to = to;
      else found.push({ from, to });
      return to;
    });
  return found;
}

export function layOut({ attributes }: Geometry): BufferLayout[] {
  const layouts: BufferLayout[] = [];
  const inOrder = [...attributes.entries()]
    .filter(([, { buffer }]) => buffer)
    .sort(([, a], [, b]) => a.buffer - b.buffer || a.offset - b.offset);
  for (const [index, attribute] of inOrder) {
    const { buffer, offset, stride, divisor } = attribute;
    let layout = layouts.find(
      (one) =>
        one.buffer === buffer &&
        one.stride === stride &&
        one.divisor === divisor &&
        offset < one.offset + one.length,
    );
    if (!layout) {
      layout = { buffer, offset, stride, divisor, length: stride, parts: [], gaps: [], overlaps: [] };
      layouts.push(layout);
    }
    const from = offset - layout.offset;
    const to = from + attributeBytes(attribute);
    const taken = layout.parts.filter((part) => part.to > from).map((part) => part.row);
    let row = 0;
    while (taken.includes(row)) row++;
    layout.parts.push({ attribute: index, from, to, row });
    layout.length = Math.max(layout.length, to);
  }
  for (const layout of layouts) {
    const { parts, stride, length } = layout;
    // What runs past the stride lies on the start of the next item.
    const shifted = (by: number) => parts.map(({ from, to }) => ({ from: from + by, to: to + by }));
    const spill = stride ? shifted(-stride).filter(({ to }) => to > 0) : [];
    const spans = [...parts, ...spill.map(({ from, to }) => ({ from: Math.max(0, from), to }))];
    layout.gaps = stretches(spans, length, (covers) => covers === 0);
    layout.overlaps = stretches(
      [...spans, ...(stride ? shifted(stride) : [])],
      length,
      (covers) => covers > 1,
    );
  }
  return layouts;
}
