/**
 * Words for people, kept as data until they are shown. The core and the backend only make messages. A report, the
 * command line or a page renders them, each in its own language, so one result serves every reader.
 */
import type { Args, Joined, Message, Text } from '../model/text';
import { formatCount, formatMs, formatShare } from './numbers';

export type { Args, Joined, Message, Text };

/** The template is a string literal, or one marked with `translatable`, so that `npm run l10n` can collect it. */
export const message = (template: string, args: Args = {}): Message => ({ template, args });

export const joined = (parts: readonly Text[], separator: Text = ' '): Joined => ({ parts, separator });

/** `a, b, c, …` */
export const listed = (names: readonly Text[], most = 3): Joined =>
  joined(names.length > most ? [...names.slice(0, most), '…'] : names, ', ');

/** Marks a literal that is stored in English, as the JSON output has it, and made a `message` where it is shown. */
export const translatable = (template: string): string => template;

/** Translations by their English template. */
export type Bundle = Readonly<Record<string, string>>;

/** Gives a text its words in one language. */
export type Language = (text: Text) => string;

function formatNumber(name: string, value: number): string {
  if (/(^ms|Ms)$/.test(name)) return formatMs(value);
  if (/(^share|Share)$/.test(name)) return formatShare(value);
  return Number.isInteger(value) || Math.abs(value) >= 100 ? formatCount(value) : String(Number(value.toPrecision(2)));
}

export function languageOf(bundle: Bundle): Language {
  const render: Language = (text) => {
    if (typeof text === 'string') return text;
    if ('parts' in text) return text.parts.map(render).join(render(text.separator));
    const template = (Object.hasOwn(bundle, text.template) && bundle[text.template]) || text.template;
    const sentence = template.replace(/\{(\w+)\}/g, (placeholder, name: string) => {
      if (!Object.hasOwn(text.args, name)) return placeholder;
      const value = text.args[name]!;
      return typeof value === 'number' ? formatNumber(name, value) : render(value);
    });
    // An ellipsis at the end of an argument takes the place of the full stop.
    return [sentence.replace('….', '…'), ...(text.followedBy ?? []).map(render)].join(' ');
  };
  return render;
}

/** The language of the command line, of JSON and of assistants' evidence. */
export const english = languageOf({});

/** An error whose words are for the user. `message` is their English. */
export class UserError extends Error {
  constructor(readonly text: Text) {
    super(english(text));
  }
}

export const textOfError = (error: unknown): Text =>
  error instanceof UserError ? error.text : error instanceof Error ? error.message : String(error);
