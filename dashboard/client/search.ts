// The one rule by which the command palette is filtered.

/** Whether every word of the query is somewhere in the texts, in any case. */
export function matches(query: string, texts: (string | null | undefined)[]): boolean {
  const haystack = texts.join('\n').toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word));
}
