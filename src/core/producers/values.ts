/** Attribute values as producers really write them: numbers in strings, `False` as text, JSON quotes around a word. */
import type { Attributes, AttributeValue, Scalar, SpanShape } from '../store/types';
import { asAmount, parseJson, unquote } from '../formats/json/values';

function scalar(value: AttributeValue | undefined): Scalar | undefined {
  if (typeof value !== 'object') return value;
  return 'long' in value ? undefined : value[0];
}

/** Of each list of spellings, those that a shape has. Under `perShape`, for what is read from most spans. */
export function presentKeys<Name extends string>(
  shape: SpanShape,
  spellings: Record<Name, readonly string[]>,
): Record<Name, readonly string[]> {
  const present = { ...spellings };
  for (const name in present) present[name] = spellings[name].filter((key) => shape.has(key));
  return present;
}

/** The first of these keys that holds text. */
export function firstText(attributes: Attributes, keys: readonly string[]): string | undefined {
  for (const key of keys) {
    const value = scalar(attributes.get(key));
    if (value === undefined) continue;
    const text = typeof value === 'string' ? unquote(value) : String(value);
    if (text !== '' && text !== 'null') return text;
  }
  return undefined;
}

export const textAt = (attributes: Attributes, ...keys: string[]): string | undefined => firstText(attributes, keys);

export const amountAt = (attributes: Attributes, ...keys: string[]): number | undefined =>
  firstAmount(attributes, keys);

export function firstAmount(attributes: Attributes, keys: readonly string[]): number | undefined {
  for (const key of keys) {
    const value = asAmount(scalar(attributes.get(key)));
    if (value !== undefined) return value;
  }
  return undefined;
}

export const secondsToMs = (seconds: number | undefined): number | undefined =>
  seconds === undefined ? undefined : seconds * 1000;

export const flagAt = (attributes: Attributes, ...keys: string[]): boolean | undefined => firstFlag(attributes, keys);

export function firstFlag(attributes: Attributes, keys: readonly string[]): boolean | undefined {
  const text = firstText(attributes, keys);
  if (text === undefined) return undefined;
  if (text === 'true' || text === 'false') return text === 'true';
  if (/^(true|1|yes|hit)$/i.test(text)) return true;
  return /^(false|0|no|miss)$/i.test(text) ? false : undefined;
}

/** A list of numbers, also where an exporter has flattened it to JSON text. */
export function numbersAt(attributes: Attributes, key: string): number[] | undefined {
  const value = attributes.get(key);
  const list = typeof value === 'string' ? parseJson(value) : value;
  return Array.isArray(list) ? list.filter((item): item is number => Number.isFinite(item)) : undefined;
}

/** The sum of those that are known, if the first is. */
export const plus = (first: number | undefined, ...rest: (number | undefined)[]): number | undefined =>
  first === undefined ? undefined : rest.reduce<number>((sum, value) => sum + (value ?? 0), first);

/** Leaves out what is undefined, so that assigning the result overwrites nothing with it. */
export function defined<T extends object>(values: T): { [K in keyof T]?: Exclude<T[K], undefined> } {
  const result: Partial<T> = {};
  for (const key in values) if (values[key] !== undefined) result[key] = values[key];
  return result as { [K in keyof T]?: Exclude<T[K], undefined> };
}
