// The marks that tell kinds of pass apart without colour: SVG paths to stroke, in a box of 10 by 10.
import type { Block } from './layout';

export const KIND_GLYPHS: Record<Block['kind'], string | null> = {
  render: null,
  blit: 'M0.5 5H9M5.5 1.5L9 5L5.5 8.5',
  copy: 'M0.5 3.5H6.5V9.5H0.5ZM3.5 3.5V0.5H9.5V6.5H6.5',
  resolve: 'M0.5 1.5L4 5L0.5 8.5M5 1.5L8.5 5L5 8.5',
  compute: 'M3 0.5V9.5M7 0.5V9.5M0.5 3H9.5M0.5 7H9.5',
  mipmaps: 'M0.5 8.5H9.5M2.5 5.5H7.5M4 2.5H6',
  group: 'M3 1.5L7 5L3 8.5Z',
};

export const OPEN_GROUP_GLYPH = 'M1.5 3L5 7L8.5 3Z';

/** The design token that colours each kind. */
export const KIND_TOKENS = {
  render: 'render',
  blit: 'transfer',
  copy: 'transfer',
  resolve: 'transfer',
  mipmaps: 'transfer',
  compute: 'compute',
  group: 'group',
} as const satisfies Record<Block['kind'], string>;
