/** Reading JSON that a producer wrote, in which anything may be absent or of another type. */

export function unquote(text: string): string {
  return text[0] === '"' && text.length >= 2 && text.endsWith('"') ? text.slice(1, -1) : text;
}

/** A count or a duration. A negative one is a producer's way of saying "not known". */
export function amount(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(unquote(value)) : value;
  return typeof number === 'number' && Number.isFinite(number) && number >= 0 ? number : undefined;
}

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
  amount(dig(value, ...path));
