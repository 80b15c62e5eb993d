// The chosen draw's details, in tabs.
import type { ReactNode } from 'react';

export function DrawDetails(): ReactNode {
  return <section className="draw-details panel" aria-label="Draw details" />;
}
