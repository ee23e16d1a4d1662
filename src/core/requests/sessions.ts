/** Which conversation a request belongs to. */
import type { Config } from '../config/schema';
import { sessionIdOf } from '../producers/conventions/sessions';
import { byteSource, encodeUtf8, hashOf } from '../store/utf8';
import { memoized } from '../text/memoized';
import type { PlacedTree } from './tree/placed-tree';

/** Two hashes, since one of 32 bits would merge some of a day's sessions. The same id gives the same key in every file. */
const keyOf = memoized((id) =>
  [id, `${id}\n${[...id].reverse().join('')}`]
    .map(encodeUtf8)
    .map((bytes) => (hashOf(byteSource(bytes).view, 0, bytes.length) >>> 0).toString(16).padStart(8, '0'))
    .join(''),
);

export function sessionOf({ nodes, conversation }: PlacedTree, config: Config): string | null {
  const id = sessionIdOf(nodes, config) ?? conversation;
  return id === undefined ? null : keyOf(id);
}
