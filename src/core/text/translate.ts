/** @deprecated All of this file: make a `message`, and render it with a `Language` where it is shown. */

export { translatable } from './message';

export type TextArgs = Readonly<Record<string, string | number>>;

export type Translator = (template: string, args: TextArgs) => string;

const english: Translator = (template, args) =>
  template.replace(/\{(\w+)\}/g, (whole, name: string) => (Object.hasOwn(args, name) ? String(args[name]) : whole));

let translator = english;

export function setTranslator(next: Translator): void {
  translator = next;
}

export const t = (template: string, args: TextArgs = {}): string => translator(template, args);

export function inEnglish<T>(work: () => T): T {
  const previous = translator;
  translator = english;
  try {
    return work();
  } finally {
    translator = previous;
  }
}
