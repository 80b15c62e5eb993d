// Debug groups: which passes fold into one block, and the brackets that show the groups.
import type { Pass } from '../client/types';

type Grouped = Pick<Pass, 'name' | 'groups'>;

/** Names the group at `depth` around a pass, by its whole path. */
export function groupKey(groups: string[], depth: number): string {
  return groups
    .slice(0, depth + 1)
    .map((name) => name.replace(/[\\/]/g, '\\$&'))
    .join('/');
}

/** One visit to a group: consecutive passes, from `first` to `last`. */
export interface Group {
  key: string;
  name: string;
  depth: number;
  first: number;
  last: number;
  folded: boolean;
}

/** The groups on view, outer before inner. Those inside a folded group are not. */
export function findGroups(passes: Grouped[], folded: ReadonlySet<string>): Group[] {
  const groups: Group[] = [];
  let open: Group[] = [];
  passes.forEach((pass, index) => {
    const around: Group[] = [];
    for (const [depth, name] of pass.groups.entries()) {
      const key = groupKey(pass.groups, depth);
      let group = open[depth];
      if (group?.key !== key) {
        group = { key, name, depth, first: index, last: index, folded: folded.has(key) };
        groups.push(group);
      }
      group.last = index;
      around.push(group);
      if (group.folded) break;
    }
    open = around;
  });
  // A group that only gives one pass its name would repeat the block beneath it.
  return groups.filter((group) => {
    const pass = passes[group.first];
    return group.last > group.first || group.name !== pass?.name || group.depth < pass.groups.length - 1;
  });
}

/** The passes that make one block. */
export interface Run {
  first: number;
  last: number;
  group: Group | null;
}

export function foldPasses(passCount: number, groups: Group[]): Run[] {
  const folds = new Map(groups.filter((group) => group.folded).map((group) => [group.first, group]));
  const runs: Run[] = [];
  for (let first = 0; first < passCount;) {
    const group = folds.get(first) ?? null;
    const last = group?.last ?? first;
    runs.push({ first, last, group });
    first = last + 1;
  }
  return runs;
}

/** What "fold all" folds: the outermost groups, but for one around the whole frame if it has others inside. */
export function foldableKeys(passes: Grouped[]): string[] {
  const groups = findGroups(passes, new Set());
  const parts = groups.filter((group) => group.last - group.first + 1 < passes.length);
  const chosen = parts.length ? parts : groups;
  const depth = chosen.reduce((least, group) => Math.min(least, group.depth), Infinity);
  return [...new Set(chosen.filter((group) => group.depth === depth).map((group) => group.key))];
}
