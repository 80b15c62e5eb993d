// The heading of the archive's two lists, which leads from each to the other.
import type { ReactNode } from 'react';
import { Link } from 'wouter';

const LISTS = { Recordings: '/', Captures: '/captures' };

export function ListHeading({ current }: { current: keyof typeof LISTS }): ReactNode {
  return (
    <nav className="list-heading" aria-label="Lists">
      {Object.entries(LISTS).map(([name, href]) =>
        name === current ? (
          <h1 key={name}>{name}</h1>
        ) : (
          <Link key={name} href={href}>
            {name}
          </Link>
        ),
      )}
    </nav>
  );
}
