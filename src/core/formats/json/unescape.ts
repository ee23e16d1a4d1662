const BACKSLASH = 0x5c;

/** What each letter after a backslash stands for, or 0. */
const MEANINGS = new Uint8Array(256);
for (const letter of '"\\/bfnrt')
  MEANINGS[letter.charCodeAt(0)] = (JSON.parse(`"\\${letter}"`) as string).charCodeAt(0);

/** Copies a JSON string's content without its escapes, and without making a string. False at a `\u`, which it leaves to others. */
export function unescapeInto(into: Uint8Array, bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start, length = 0; at < end; at++) {
    const byte = bytes[at] === BACKSLASH ? MEANINGS[bytes[++at]!]! : bytes[at]!;
    if (byte === 0) return false;
    into[length++] = byte;
  }
  return true;
}
