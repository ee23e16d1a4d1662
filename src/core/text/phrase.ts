import { formatCount, formatMs, formatShare } from './format';
import { t, type TextArgs } from './translate';

/** A sentence that programs can read too: a stable id, its raw figures, and the rendered text. */
export interface Phrase {
  readonly id: string;
  readonly args: TextArgs;
  readonly text: string;
}

/** A number's name gives its unit: `waitMs` is a duration, `slowShare` a fraction, and any other a plain number. */
function formatArg(name: string, value: string | number): string {
  if (typeof value === 'string') return value;
  if (/(^ms|Ms)$/.test(name)) return formatMs(value);
  if (/(^share|Share)$/.test(name)) return formatShare(value);
  return Number.isInteger(value) || Math.abs(value) >= 100 ? formatCount(value) : String(Number(value.toPrecision(2)));
}

/** The template is a string literal, as for `t`. */
export function phrase(id: string, template: string, args: TextArgs = {}): Phrase {
  const entries = Object.entries(args);
  const rounded = entries.map(([name, value]) => [name, typeof value === 'number' ? Number(value.toFixed(3)) : value]);
  const shown = entries.map(([name, value]) => [name, formatArg(name, value)]);
  return { id, args: Object.fromEntries(rounded), text: t(template, Object.fromEntries(shown)) };
}
