/** Open models send leading white space, and reasoning between `<think>` tags, as content. Neither is the answer. */
import type { EventClass } from './shape';

/** What a piece of content is, as far as it shows by itself. */
export const MARKUPS = ['words', 'blank', 'opens', 'closes', 'closes-then-words'] as const;
export type Markup = (typeof MARKUPS)[number];

export function markupOf(text: string): Markup {
  const closing = text.includes('</think') ? /<\/think(?:ing)?>(\s*\S)?/.exec(text) : null;
  if (closing) return closing[1] ? 'closes-then-words' : 'closes';
  if (text.trim() === '') return 'blank';
  return text.includes('<think') && /^\s*<think(ing)?>/.test(text) ? 'opens' : 'words';
}

/** Returns a function to give a stream's events to, in order, which says what each one holds after all. */
export function answerReader(): (event: { class: EventClass; markup: Markup }) => EventClass {
  let state: 'before' | 'thinking' | 'answering' = 'before';
  return ({ class: eventClass, markup }) => {
    if (eventClass !== 'text' || state === 'answering') return eventClass;
    if (markup === 'opens' || markup === 'closes') {
      state = markup === 'opens' ? 'thinking' : 'before';
      return 'reasoning';
    }
    if (state === 'thinking' && markup !== 'closes-then-words') return 'reasoning';
    if (markup === 'blank') return 'meta';
    state = 'answering';
    return 'text';
  };
}
