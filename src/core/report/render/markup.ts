/** HTML that cannot be built from unescaped text: whatever is put into `markup` is escaped unless `markup` made it. */
import { printable } from '../../privacy';

export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | null | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (typeof content === 'number') return String(Number(content.toFixed(2)));
  if (typeof content !== 'string') return '';
  return content
    .split('\n')
    .map(printable)
    .join('\n')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const markup = (strings: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(strings.reduce((source, text, at) => source + sourceOf(contents[at - 1]) + text));
