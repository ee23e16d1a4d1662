/** Text that must not be shown, told by its shape alone. */

const SHAPES = [
  /\b(sk|pk|rk|gsk|hf|ghp|gho|ghs|glpat|xox[a-z]|xai|pplx|nvapi|r8)[-_][\w-]{8,}/,
  /\b(AKIA|ASIA|AIza|ya29\.)[\w-]{12,}/,
  /\beyJ[\w-]{8,}(\.[\w-]*)*/,
  /\b(bearer|basic) +[\w.~+/=-]{8,}/i,
  /\bauthorization["']? ?[=:] ?\S+( \S+)?/i,
  // A bot's token, and the user and password of a connection string.
  /\d{6,12}:[\w-]{30,}/,
  /[\w.+-]{0,64}:[^\s/@:]{1,128}@(?!sha256:)/,
  // Bounded, so that a long run of letters with no @ in it takes linear time.
  /[\w\u00c0-\uffff.+-]{1,64}(@|%40)[\w\u00c0-\uffff-]{1,63}(\.[\w-]{1,63})*\.[a-z]{2,}\b/i,
  /\b\w{0,40}(secret|passw(or)?d|api[-_]?key|token)["']? ?[=:] ?\S+/i,
];
const SECRET = new RegExp(SHAPES.map((shape) => `(?:${shape.source})`).join('|'), 'gi');

/** A long run of letters and digits that is no word: a key, a hash or an id. */
export function looksRandom(text: string): boolean {
  if (/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/i.test(text)) return true;
  return (text.match(/[a-z0-9+=]{16,}/gi) ?? []).some(
    (run) => (run.match(/\d+/g) ?? []).length >= 3 || /\d{12}/.test(run),
  );
}

export const withoutSecrets = (text: string): string => text.replace(SECRET, '•••');

export const isSecretShaped = (text: string): boolean =>
  withoutSecrets(text) !== text || /secret|passw(or)?d|api[-_]?key/i.test(text);

/** In words joined by their capitals, as in `getUserProfile`, a run of small letters is longer than this on average. */
const WORD_LIKE_RUN = 2.5;

/** A random string of both cases, which may have few digits or none. */
export function looksLikeToken(text: string): boolean {
  if (!/^[\w-]{20,}$/.test(text)) return false;
  const runs = text.match(/[a-z]+/g) ?? [];
  return runs.length >= 5 && /[A-Z]/.test(text) && runs.join('').length < WORD_LIKE_RUN * runs.length;
}

/** After an HTTP method or a host, `/home/…` is a route. */
const HOME_FOLDER =
  /(?<![\w.]|\b(?:GET|POST|PUT|PATCH|DELETE) )(?:\/(?:mnt|data|export|var|nfs|System\/Volumes\/Data)(?:\/\w+)?)?\/(?:home|Users)\/[^/\s]+(?=\/)|\b[A-Za-z]:[\\/]+Users[\\/]+[^\\/]+(?=[\\/])/g;

/** A home folder is named after its owner. */
export const withoutHomeFolder = (text: string): string => text.replace(HOME_FOLDER, '~');
