/** The two sides of a comparison. */
export const SIDE_KEYS = ['before', 'after'] as const;
export type SideKey = (typeof SIDE_KEYS)[number];
export type BySide<T> = Readonly<Record<SideKey, T>>;

export const bySide = <T>(valueOf: (side: SideKey) => T): BySide<T> => ({
  before: valueOf('before'),
  after: valueOf('after'),
});

export const otherSide = (side: SideKey): SideKey => (side === 'before' ? 'after' : 'before');
