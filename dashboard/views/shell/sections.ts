// The dashboard's sections, as the top bar and the palette offer them.

export interface Section {
  name: string;
  path: string;
  /** The `page` of its address. */
  page: string;
  /** Its name in the palette. */
  action: string;
  keys?: string[];
}

export const SECTIONS: Section[] = [
  { name: 'Archive', path: '/', page: 'list', action: 'Go to the recordings', keys: ['H'] },
  { name: 'Captures', path: '/captures', page: 'captures', action: 'Go to the captures', keys: ['Shift+H'] },
  { name: 'Compare', path: '/compare', page: 'compare', action: 'Compare recordings or builds' },
  { name: 'Trends', path: '/trends', page: 'trends', action: 'Go to the trends' },
  { name: 'Connect a device', path: '/connect', page: 'connect', action: 'Connect a device' },
  { name: 'Storage', path: '/storage', page: 'storage', action: 'See what uses the storage' },
];
