import { encodeUtf8 } from '../../store/utf8';
import { startsWith, type Chunks } from './window';

/** By the byte order mark, or else by where ASCII characters have their zero byte. */
export function findUtf16(head: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if (startsWith(head, [0xff, 0xfe])) return 'utf-16le';
  if (startsWith(head, [0xfe, 0xff])) return 'utf-16be';
  const zeros = [0, 0];
  head.forEach((byte, index) => (zeros[index & 1]! += Number(byte === 0)));
  const [even, odd] = zeros as [number, number];
  if (Math.max(even, odd) <= head.length / 8 || Math.min(even, odd) > head.length / 32) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

export function* toUtf8(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding);
  for (const chunk of chunks) yield encodeUtf8(decoder.decode(chunk, { stream: true }));
}
