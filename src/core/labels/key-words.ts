/** Keys are known by their words, however those are joined. */

/** Ids that are often written as one word, as in `userid`. */
const JOINED_ID =
  /\b(user|session|request|req|trace|span|account|customer|client|device|order|message|msg|thread|conversation|chat|run|job|correlation|tenant|org)id\b/;

/** `ragIndex.version_2` becomes `rag index version 2`. */
export const wordsOf = (key: string) =>
  key
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^a-z0-9]+/gi, ' ')
    .toLowerCase()
    .replace(JOINED_ID, '$1 id');

/** Whole words or phrases, each also in the plural. `=` marks one that must be the whole key. */
export function patternOf(list: string): RegExp {
  const phrases = list
    .split(/,\s*/)
    .map((words) => (words.startsWith('=') ? `^${words.slice(1)}$` : `\\b${words}s?\\b`));
  return new RegExp(phrases.join('|'));
}
