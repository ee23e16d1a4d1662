/** The language of the filter box and of `--where`: `route = /answer ttft > 1s timeout`. All must hold, up to an OR. */
import type { Condition } from '../model/condition';
import { message, type Text } from '../text/message';

export interface Filter {
  readonly conditions: readonly Condition[];
  /** Free text, each word of which must be in the request's name, id, labels or steps. */
  readonly words: readonly string[];
  /** What is wrong with the text. The rest of it still applies, so a half-typed filter does no harm. */
  readonly error: Text | null;
  /** What follows an OR. A request that passes it passes the whole filter. */
  readonly or?: Filter;
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?`;
/** As the table shows it, with a space before the time of day. */
const MOMENT = String.raw`\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?![^\s,])`;
/** A comma ends a value where a space or another condition follows it. */
const BARE_VALUE = String.raw`[^\s"=<>,](?:[^\s,]|,(?!\s|$|[^\s=!<>,]+\s*(?:!=|[=<>])))*`;
const TERM = new RegExp(
  String.raw`(${QUOTED}|${MOMENT}|[^\s=!<>",]+)\s*(?:(!=|<=|>=|==?|<|>)\s*(${QUOTED}|${MOMENT}|${BARE_VALUE})?)?|([^\s,])`,
  'g',
);
const IS_MOMENT = new RegExp(`^${MOMENT}$`);
const UNIT_MS: Record<string, number> = { us: 0.001, ms: 1, s: 1000, min: 60_000 };

function unquote(text: string): string {
  const [, , inside] = /^(["'])((?:\\.|.)*?)\1?$/s.exec(text) ?? [];
  return inside === undefined ? text : inside.replace(/\\(.)/g, '$1');
}

/** A bare number after `=` stays text, so that the version `1.10` is not `1.1`. */
function valueOf(text: string, op: Condition['op']): string | number {
  const [, number, unit] = /^(-?\d+(?:\.\d+)?)(us|ms|s|min)?$/.exec(text) ?? [];
  if (number === undefined || op === '=' || op === '!=') return unquote(text);
  return Number(number) * (unit ? UNIT_MS[unit]! : 1);
}

/** `800`, `800ms` or `1.2 s`, in ms. NaN for anything else. */
export const durationMsOf = (text: string): number => Number(valueOf(text.replace(/\s/g, ''), '<') || NaN);

export const undecidedText = (count: number): Text =>
  message('{count} more may match: their figure is only a bound, or is not recorded.', { count });

/** Each side of its ORs. */
export function alternativesOf(filter: Filter): Filter[] {
  const alternatives: Filter[] = [];
  for (let next: Filter | undefined = filter; next; next = next.or) alternatives.push(next);
  return alternatives;
}

export function parseFilter(text: string): Filter {
  const sides = [{ conditions: [] as Condition[], words: [] as string[] }];
  let error: Text | null = null;
  const joined = text.replace(/([<>]=?\s*[\d.]+) (ms|s)\b(?!\s*[=!<>])/g, '$1$2');
  for (const [, key, operator, value, stray] of joined.matchAll(TERM)) {
    const { conditions, words } = sides.at(-1)!;
    const op = (operator === '==' ? '=' : operator) as Condition['op'] | undefined;
    if (key === undefined) error ??= message('"{text}" needs a key before it.', { text: stray ?? '' });
    else if (op && value === undefined) error ??= message('"{text}" needs a value after it.', { text: `${key} ${op}` });
    else if (op) conditions.push({ key: unquote(key), op, value: valueOf(value!, op) });
    else if (/^(or|\|\|)$/i.test(key)) sides.push({ conditions: [], words: [] });
    else if (IS_MOMENT.test(key)) conditions.push({ key: 'time', op: '=', value: key });
    else if (!/^(and|&&)$/i.test(key)) words.push(unquote(key).toLowerCase());
  }
  // An empty side would let everything pass.
  const filled = sides.filter(({ conditions, words }) => conditions.length + words.length > 0);
  if (sides.length > Math.max(1, filled.length)) error ??= message('OR needs a condition on each side.');
  const linked = filled.reduceRight<Filter | null>((or, side) => ({ ...side, error, ...(or && { or }) }), null);
  return linked ?? { conditions: [], words: [], error };
}

const quoteIfNeeded = (text: string) => (/^[^\s"'=!<>\\,]+$/.test(text) ? text : `"${text.replace(/["\\]/g, '\\$&')}"`);

/** Text that `parseFilter` reads back as the same condition. */
export const formatCondition = ({ key, op, value }: Condition): string =>
  `${quoteIfNeeded(key)} ${op} ${typeof value === 'number' ? value : quoteIfNeeded(value)}`;
