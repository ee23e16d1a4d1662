import { english, type Args, type Message } from './message';

/** A sentence that programs can read too: it has a stable id, and its arguments are raw figures. */
export interface Phrase extends Message {
  readonly id: string;
}

/** The template is a string literal, as for `message`. */
export const phrase = (id: string, template: string, args: Args = {}): Phrase => ({ id, template, args });

/** As the JSON output has it: in English, with figures to three decimals. */
export function phraseJson(phrase: Phrase) {
  const args = Object.entries(phrase.args).map(
    ([name, value]) => [name, typeof value === 'number' ? Number(value.toFixed(3)) : english(value)] as const,
  );
  return { id: phrase.id, args: Object.fromEntries(args), text: english(phrase) };
}
