// One of the archive's lists, newest first: fetched a page at a time, and kept fresh.
import { useInfiniteQuery } from '@tanstack/react-query';
import { useMemo } from 'react';

const PAGE = 200;
const REFRESH_MS = 2000;

export interface Paged<Row> {
  rows: Row[] | undefined;
  error: Error | null;
  hasNextPage: boolean;
  /** Absent while there is nothing to ask for. */
  loadMore?(): void;
}

export function usePaged<Row extends { id: string }>(
  name: string,
  getPage: (offset: number, limit: number, signal: AbortSignal) => Promise<Row[]>,
): Paged<Row> {
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: [name],
    queryFn: ({ pageParam, signal }) => getPage(pageParam, PAGE, signal),
    initialPageParam: 0,
    getNextPageParam: (page, _, offset) => (page.length === PAGE ? offset + PAGE : undefined),
    // Each refresh asks for every page again, so a long list is refreshed less often.
    refetchInterval: ({ state }) => REFRESH_MS * (state.data?.pages.length ?? 1),
  });
  // A new row pushes one from the end of each page to the start of the next.
  const rows = useMemo(
    () => data && [...new Map(data.pages.flat().map((one) => [one.id, one])).values()],
    [data],
  );
  const loadMore = hasNextPage && !isFetching && !error ? () => void fetchNextPage() : undefined;
  return { rows, error, hasNextPage, loadMore };
}
