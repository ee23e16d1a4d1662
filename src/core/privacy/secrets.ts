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
