/** The language of the filter box and of `--where`: `route = /answer ttft > 1s timeout`. Everything must hold. */
import type { Condition } from '../model/condition';
import { message, type Text } from '../text/message';

export interface Filter {
  readonly conditions: readonly Condition[];
  /** Free text, each word of which must be in the request's name, id, labels or steps. */
  readonly words: readonly string[];
  /** What is wrong with the text. The rest of it still applies, so a half-typed filter does no harm. */
  readonly error: Text | null;
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"?`;
const TERM = new RegExp(
  String.raw`(${QUOTED}|[^\s=!<>"]+)\s*(?:(!=|<=|>=|==?|<|>)\s*(${QUOTED}|[^\s"=<>][^\s]*)?)?|(\S)`,
  'g',
);
const UNIT_MS: Record<string, number> = { us: 0.001, ms: 1, s: 1000, min: 60_000 };

const unquote = (text: string) => (text.startsWith('"') ? text.replace(/^"|"$/g, '').replace(/\\(.)/g, '$1') : text);

/** A bare number after `=` stays text, so that the version `1.10` is not `1.1`. */
function valueOf(text: string, op: Condition['op']): string | number {
  const [, number, unit] = /^(-?\d+(?:\.\d+)?)(us|ms|s|min)?$/.exec(text) ?? [];
  if (number === undefined || op === '=' || op === '!=') return unquote(text);
  return Number(number) * (unit ? UNIT_MS[unit]! : 1);
}

export function parseFilter(text: string): Filter {
  const conditions: Condition[] = [];
  const words: string[] = [];
  let error: Text | null = null;
  const joined = text.replace(/([<>]=?\s*[\d.]+) (ms|s)\b(?!\s*[=!<>])/g, '$1$2');
  for (const [, key, operator, value, stray] of joined.matchAll(TERM)) {
    const op = (operator === '==' ? '=' : operator) as Condition['op'] | undefined;
    if (key === undefined) error ??= message('"{text}" needs a key before it.', { text: stray ?? '' });
    else if (op === undefined) words.push(...(/^and$/i.test(key) ? [] : [unquote(key).toLowerCase()]));
    else if (value === undefined) error ??= message('"{text}" needs a value after it.', { text: `${key} ${op}` });
    else conditions.push({ key: unquote(key), op, value: valueOf(value, op) });
  }
  return { conditions, words, error };
}

const quoteIfNeeded = (text: string) => (/^[^\s"=!<>\\]+$/.test(text) ? text : `"${text.replace(/["\\]/g, '\\$&')}"`);

/** Text that `parseFilter` reads back as the same condition. */
export const formatCondition = ({ key, op, value }: Condition): string =>
  `${quoteIfNeeded(key)} ${op} ${typeof value === 'number' ? value : quoteIfNeeded(value)}`;
