/** HTML that cannot be built from unescaped text: whatever is put into `markup` is escaped unless `markup` made it. */
import { printable } from '../../privacy';
import type { Language, Text } from '../../text/message';

/** Like a `Text`, it gets its words at the end. */
export class Markup {
  constructor(readonly render: (words: Language) => string) {}
}

type Content = Markup | Text | number | false | null | undefined | readonly Content[];

function sourceOf(content: Content, words: Language): string {
  if (content instanceof Markup) return content.render(words);
  if (Array.isArray(content)) return content.map((item) => sourceOf(item, words)).join('');
  if (typeof content === 'number') return String(Number(content.toFixed(2)));
  if (!content) return '';
  return words(content as Text)
    .split('\n')
    .map(printable)
    .join('\n')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const markup = (strings: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup((words) => strings.reduce((source, text, at) => source + sourceOf(contents[at - 1], words) + text));
