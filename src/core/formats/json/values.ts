/** Reading parsed JSON, in which any value can have any type. */
import { DEFAULT_LIMITS } from '../../store/limits';

export type JsonObject = Readonly<Record<string, unknown>>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asObjects = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : typeof value === 'number' ? String(value) : '';

/** Also from a string of digits. */
export function asNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

export const unquote = (text: string): string =>
  text[0] === '"' && text.length >= 2 && text.endsWith('"') ? text.slice(1, -1) : text;

/** A count or a duration, perhaps in quotes. A negative one is a producer's way of saying "not known". */
export function asAmount(value: unknown): number | undefined {
  const number = asNumber(typeof value === 'string' ? unquote(value) : value);
  return number !== undefined && number >= 0 ? number : undefined;
}

/** A 64-bit integer: a number where a double holds it exactly, else its digits. */
export const asInteger = (value: unknown): unknown =>
  typeof value === 'string' && Number.isSafeInteger(asNumber(value)) ? Number(value) : value;

function isShallow(root: unknown): boolean {
  let level = [root];
  for (let depth = 0; depth < DEFAULT_LIMITS.nesting && level.length > 0; depth++) {
    level = level.flatMap((value) => (typeof value === 'object' && value !== null ? Object.values(value) : []));
  }
  return level.length === 0;
}

/** The value inside a string of JSON. Anything else comes back as it is. */
export function unwrapJson(value: unknown): unknown {
  const inner = typeof value === 'string' ? parseJson(value) : undefined;
  return inner !== undefined && isShallow(inner) ? inner : value;
}

/** A string as it is, any other value as JSON, and nothing for null. */
export const asJsonText = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : value == null ? undefined : JSON.stringify(value);

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Follows a path into parsed JSON of any shape. */
export function dig(value: unknown, ...path: (string | number)[]): unknown {
  let current = value;
  for (const step of path) {
    if (typeof current !== 'object' || current === null || !Object.hasOwn(current, step)) return undefined;
    current = (current as Record<string | number, unknown>)[step];
  }
  return current;
}

export const listIn = (value: unknown, ...path: (string | number)[]): readonly unknown[] => {
  const found = dig(value, ...path);
  return Array.isArray(found) ? found : [];
};

export function textIn(value: unknown, ...path: (string | number)[]): string | undefined {
  const found = dig(value, ...path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

export const amountIn = (value: unknown, ...path: (string | number)[]): number | undefined =>
  asAmount(dig(value, ...path));
