import { withoutHomeFolder, withoutSecrets } from '../privacy';
import { bySide, type BySide } from './types';

/** The shortest ends of two paths that tell them apart. A report is passed on, and folders often hold a user's name. */
export function sideNames(paths: BySide<string>): BySide<string> {
  const parts = bySide((side) => withoutHomeFolder(paths[side]).split(/[\\/]/).filter(Boolean).reverse());
  const depth = parts.before.findIndex((part, at) => part !== parts.after[at]);
  return bySide((side) =>
    parts[side]
      .slice(0, Math.max(0, depth) + 1)
      .reverse()
      .map(withoutSecrets)
      .join('/'),
  );
}
