// The path prefix that the dashboard is served under, which the server writes into the page's <base>.

/** Such as "/framescope", or empty. Every other path in the dashboard is written as if it were empty. */
export const BASE =
  typeof document === 'undefined' ? '' : new URL(document.baseURI).pathname.replace(/\/$/, '');

/** For what does not go through the router: a plain link, a new window, a request. */
export const withBase = (path: string): string => BASE + path;

export function withoutBase(path: string): string {
  return `${path}/`.startsWith(`${BASE}/`) ? path.slice(BASE.length) || '/' : path;
}

/** The path on view, as `parseAddress` takes it. */
export const currentPath = (): string => withoutBase(location.pathname);

/** This server, as a command's --server takes it. */
export const serverUrl = (): string => location.origin + BASE;
