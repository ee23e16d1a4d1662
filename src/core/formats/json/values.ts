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
  if (typeof value !== 'string') return value;
  try {
    const inner: unknown = JSON.parse(value);
    return isShallow(inner) ? inner : value;
  } catch {
    return value;
  }
}

/** A string as it is, any other value as JSON, and nothing for null. */
export const asJsonText = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : value == null ? undefined : JSON.stringify(value);
