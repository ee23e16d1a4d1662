/** Span names, routes and servers' messages, made safe to print anywhere. */
import { memoized } from '../text/memoized';
import { isSecretShaped, looksRandom, withoutSecrets } from './secrets';

/** About one line of a terminal. */
const LONGEST_NAME = 120;
/** Words that people choose as a label or a part of a path are shorter. Longer text is content or a token. */
export const LONGEST_LABEL = 64;
/** More words than this are a sentence. */
const MAX_NAME_WORDS = 4;
/** Control characters steer a terminal, and direction marks disguise what stands beside them. */
const INVISIBLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export const printable = (text: string): string =>
  text.replace(INVISIBLE, (character) => (/\s/.test(character) ? ' ' : '\ufffd'));

/** Two or three sentences: an error message, but not a whole error page. */
const LONGEST_QUOTE = 300;

/** What a server said of a failure, for the screen. It may repeat the key that it was sent. */
export const safeQuote = (text: string, key?: string): string =>
  printable(withoutSecrets(key ? text.replaceAll(key, '•••') : text).slice(0, LONGEST_QUOTE));

function isId(segment: string): boolean {
  if (/^(\d+|(?=.*\d)[0-9a-f]{8,}|[a-z]{1,8}[-_]?\d{4,})$/i.test(segment)) return true;
  return (
    looksRandom(segment) ||
    isSecretShaped(segment) ||
    segment.length > LONGEST_LABEL ||
    /%[0-9a-f]{2}|\w\+\w|\s/i.test(segment)
  );
}

const foldIds = (path: string) => path.replace(/[^/]+/g, (segment) => (isId(segment) ? '{id}' : segment));

const shorten = (text: string) => (text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME - 1)}…` : text);

/** A path with no query string, and `{id}` in place of each id. */
export const safeRoute = memoized((path) => shorten(printable(foldIds(path.split(/[?#;]/, 1)[0]!))));

/** Double quotes and digits are also found in identifiers, so they count only where a value stands. */
const SQL_LITERAL = /'(?:[^']|'')*'?|(?<=(?:[=<>]|\blike) ?)"[^"]*(?:"(?!\.)|$)|(?<=[=<>(,] ?)-?\d[\d.]*/gi;

/** A name with no query string, credentials, SQL literal or control character, and with ids in its paths folded. */
export const safeName = memoized((name) => {
  const text = name
    .slice(0, 4 * LONGEST_NAME)
    .replace(/:\/\/[^/\s@]*@/g, '://')
    .replace(/(^|\s)(\w+:\/\/[^/\s?]*)?(\/\S*)/g, (_, before, origin = '', path) => before + origin + safeRoute(path))
    .replace(/\?[\w%.-]+=\S*/g, '');
  const isSql = /^\s*(select|insert|update|delete|with)\s/i.test(text);
  return shorten(printable(withoutSecrets(isSql ? text.replace(SQL_LITERAL, '?') : text))).trim();
});

/** Some producers put the prompt into an event's name. A sentence is not a name, so it stays masked. */
export const isPublicEventName = (name: string): boolean =>
  name.length <= LONGEST_LABEL &&
  name.split(/\s+/).length <= MAX_NAME_WORDS &&
  !/[:="?]\s*\S+\s/.test(name) &&
  !isSecretShaped(name);
