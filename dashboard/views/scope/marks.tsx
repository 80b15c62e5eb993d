// The canvas's marks, for use beside text.
import type { ReactNode } from 'react';
import { KIND_GLYPHS, KIND_TOKENS } from '../../timeline/glyphs';
import type { Block } from '../../timeline/layout';
import { programSlot } from '../../timeline/theme';

export function KindMark({ kind }: { kind: Block['kind'] }): ReactNode {
  return (
    <svg
      className="kind-mark"
      viewBox="-3 -2 16 14"
      style={{ background: `var(--${KIND_TOKENS[kind]})` }}
      aria-hidden
    >
      <path d={KIND_GLYPHS[kind] ?? ''} />
    </svg>
  );
}

export function Program({ name }: { name: string }): ReactNode {
  return (
    <>
      <i className="mark" style={{ background: `var(--program-${programSlot(name)})` }} /> {name}
    </>
  );
}
