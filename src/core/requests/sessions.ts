/** Which conversation a request belongs to, and its place there. */
import type { Config } from '../config/schema';
import { groupInto } from '../lists';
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

/** Numbers each session's model requests, which are given by their start. A producer's own number stands. */
export function numberTurns(requests: readonly { session: string | null; llm: boolean; turn: number | null }[]): void {
  const turns = requests.filter(({ session, llm }) => session !== null && llm);
  for (const members of groupInto(turns, ({ session }) => session).values())
    members.forEach((request, at) => (request.turn ??= at + 1));
}
