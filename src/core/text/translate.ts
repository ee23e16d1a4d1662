/** Every sentence that a person reads goes through `t`. The command line leaves it in English. */

export type TextArgs = Readonly<Record<string, string | number>>;

/** Has the signature of `t` in `@vscode/l10n`, which the editor's engine and webview install. */
export type Translator = (template: string, args: TextArgs) => string;

const english: Translator = (template, args) =>
  template.replace(/\{(\w+)\}/g, (whole, name: string) => (Object.hasOwn(args, name) ? String(args[name]) : whole));

let translator = english;

export function setTranslator(next: Translator): void {
  translator = next;
}

/** The template is a string literal with `{named}` placeholders, so that it can be collected for translation. */
export const t = (template: string, args: TextArgs = {}): string => translator(template, args);

/** Marks a literal that is stored in English and passed to `t` when it is shown. */
export const translatable = (text: string): string => text;

/** JSON output is English in every editor. */
export function inEnglish<T>(work: () => T): T {
  const previous = translator;
  translator = english;
  try {
    return work();
  } finally {
    translator = previous;
  }
}
