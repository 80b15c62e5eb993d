// A titled part of a page that scrolls as a whole.
import type { CSSProperties, ReactNode } from 'react';

const MOST_ROWS = 14;

/** The height of a table in a section. A longer one scrolls by itself. */
export const rowsHeight = (rows: number): CSSProperties => ({
  height: 38 + 24 * Math.min(rows, MOST_ROWS + 0.5),
});

interface SectionProps {
  title: string;
  /** Follows the title. */
  about?: ReactNode;
  /** Goes at the end of the title's line. */
  control?: ReactNode;
  children: ReactNode;
}

export function Section({ title, about, control, children }: SectionProps): ReactNode {
  return (
    <section className="sheet-section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span className="muted spacer">{about}</span>
        {control}
      </header>
      {children}
    </section>
  );
}
