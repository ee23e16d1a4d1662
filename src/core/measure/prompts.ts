/** The messages of each trial. */
import { seededRandom } from '../stats/random';
import type { Plan } from './plan';
import type { Trial } from './schedule';

export interface Message {
  readonly role: string;
  readonly content: unknown;
}

export interface Prompt {
  /** Goes ahead of everything else, since a prefix cache works from the start. */
  readonly opening: string;
  readonly messages: readonly Message[];
}

export const asked = (content: string): Message[] => [{ role: 'user', content }];

/** Each needs a long answer, so that the output cap is what ends it. */
export const BUILT_IN_PROMPTS = ['a refrigerator', 'a suspension bridge', 'a camera', 'a piano', 'a canal lock'].map(
  (thing) => asked(`Explain in detail how ${thing} works.`),
);

/** Short and common, so that most tokenizers make one token of each. */
const WORDS =
  'the of and to in is it on as at by we he or an do if my up so no go day way man new old sea sun map'.split(' ');

/** Lengths differ by up to this share within an arm, so that their effect can be seen apart from the arm's. */
const LENGTH_SPREAD = 0.25;

/** The nonces are texts that no cache has seen: one for the whole run, and one for this trial. */
export function promptOf(
  { seed, varies }: Plan,
  { arm, number }: Trial,
  prompts: readonly (readonly Message[])[],
  nonces: { readonly run: string; readonly trial: string },
): Prompt {
  const random = seededRandom(arm.prefix === 'cached' ? seed : seed + 7919 * number);
  const scale = 1 + (varies === 'input-length' ? LENGTH_SPREAD : 0) * (2 * random() - 1);
  const filler = Array.from(
    { length: Math.round(arm.inputLength * scale) },
    () => WORDS[Math.floor(random() * WORDS.length)],
  );
  const nonce = { fresh: [nonces.trial], cached: [nonces.run], given: [] }[arm.prefix];
  return { opening: [...nonce, ...filler].join(' '), messages: prompts.at(number % prompts.length)! };
}
