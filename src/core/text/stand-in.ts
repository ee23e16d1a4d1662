/**
 * What is printed in place of a value that may be private. It depends on the value alone, so it is the same in every
 * report and on both sides of a comparison.
 */
import { memoized } from './memoized';

/** Without vowels, so that none spells a word. */
const LETTERS = 'BCDFGHJKLMNPQRSTVWXZ';
/** Two of 20 values share one in under 0.01% of sets, and two of 200, the most that a label has, in 0.6%. */
const LENGTH = 5;

type Kind = 'value' | 'route' | 'span' | 'service' | 'model';

const lettersOf = memoized((value) => {
  // FNV-1a.
  let hash = 0x811c9dc5;
  for (let at = 0; at < value.length; at++) hash = Math.imul(hash ^ value.charCodeAt(at), 0x01000193);
  return Array.from({ length: LENGTH }, (_, at) => {
    return LETTERS[Math.floor((hash >>> 0) / LETTERS.length ** at) % LETTERS.length];
  }).join('');
});

export const standInFor = (value: string, kind: Kind = 'value'): string => `${kind} ${lettersOf(value)}`;

const STAND_IN = new RegExp(`^(?:value|route|span|service|model) ([${LETTERS}]{${LENGTH}})$`);

export const isStandIn = (text: string): boolean => STAND_IN.test(text);

export const mentionsHiddenValue = (text: string): boolean =>
  new RegExp(`\\bvalue [${LETTERS}]{${LENGTH}}\\b`).test(text);

/** Whether two texts are equal, or one stands in for the other. */
export const isSameValue = (a: string, b: string): boolean =>
  a === b || STAND_IN.exec(a)?.[1] === lettersOf(b) || STAND_IN.exec(b)?.[1] === lettersOf(a);
