/** Span names, routes and servers' messages, made safe to print anywhere. */
import { memoized } from '../text/memoized';
import { isSecretShaped, looksLikeToken, looksRandom, withoutHomeFolder, withoutSecrets } from './secrets';
import { statementSummaryOf } from './statements';

/** About one line of a terminal. */
const LONGEST_NAME = 120;
/** Words that people choose as a label or a part of a path are shorter. Longer text is content or a token. */
const LONGEST_LABEL = 64;
/** A statement may have a long comment or list of columns before its table. */
const LONGEST_STATEMENT = 4096;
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
    looksLikeToken(segment) ||
    isSecretShaped(segment) ||
    segment.length > LONGEST_LABEL ||
    /%[0-9a-f]{2}|\w\+\w|\s/i.test(segment)
  );
}

const foldIds = (path: string) => path.replace(/[^/]+/g, (segment) => (isId(segment) ? '{id}' : segment));

/** What follows one of these in a path is how the caller proves who it is. Slack's starts with a team's id. */
const BEFORE_SECRET = /\/(?:\w*hook\w*|tokens?|secrets?|invites?|services(?=\/T[A-Z\d]{2,}\/))(?=\/)/i;
/** Short lower-case words, a version, or a route's own placeholder. */
const PLAIN_SEGMENT = /^([a-z]{1,12}([-_.][a-z]{1,12}){0,2}|v\d+|[{:<*].*)$/;

function foldSecretTail(path: string): string {
  const found = BEFORE_SECRET.exec(path);
  const end = found ? found.index + found[0].length : path.length;
  return (
    path.slice(0, end) +
    path.slice(end).replace(/[^/]+/g, (segment) => (PLAIN_SEGMENT.test(segment) ? segment : '{id}'))
  );
}

const shorten = (text: string) => (text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME - 1)}…` : text);

/** A path with no query string, and `{id}` in place of each id. */
export const safeRoute = memoized((path) => shorten(printable(foldIds(foldSecretTail(path.split(/[?#;]/, 1)[0]!)))));

/** A name with no query string, credentials, home folder or control character, cut short if it is a statement, and with ids in its paths folded. */
export const safeName = memoized((name) => {
  const text = withoutHomeFolder(
    statementSummaryOf(name.slice(0, LONGEST_STATEMENT)) ?? name.slice(0, 4 * LONGEST_NAME),
  )
    .replace(/:\/\/[^/\s@]*@/g, '://')
    .replace(/(^|\s)(\w+:\/\/[^/\s?]*)?(\/\S*)/g, (_, before, origin = '', path) => before + origin + safeRoute(path))
    .replace(/\?[\w%.-]+=\S*/g, '');
  return shorten(printable(withoutSecrets(text))).trim();
});

/** Some producers put the prompt into an event's name. A sentence is not a name, so it stays masked. */
export const isPublicEventName = (name: string): boolean =>
  name.length <= LONGEST_LABEL &&
  name.split(/\s+/).length <= MAX_NAME_WORDS &&
  !/[:="?]\s*\S+\s/.test(name) &&
  !isSecretShaped(name);

/** Short, on one line, at most a few words, and not shaped like a secret. */
export const isLabelShaped = memoized(
  (text) =>
    text.length <= LONGEST_LABEL &&
    /^[\p{L}\p{N}_.:/@+#~()[\]{}-]+( [\p{L}\p{N}_.()+-]+){0,2}$/u.test(text) &&
    !isSecretShaped(text),
);
