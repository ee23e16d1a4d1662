import type { ByteWindow, Chunks } from './window';

/** Yields what can be unpacked, and tells where the packed stream is damaged or cut off. */
export type Unpack = (packed: ByteWindow, onDamage: (offset: number) => void) => Chunks;

/** Damage costs all that its slice holds, and deflate can expand a slice a thousand times, so slices are small. */
export const DEFLATE_SLICE_BYTES = 1 << 13;

/** The libraries report bad data by throwing, in many ways. */
export function succeeds(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}
