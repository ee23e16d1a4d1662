import crc32 from 'crc-32';
import { Gunzip } from 'fflate';
import { DEFLATE_SLICE_BYTES, succeeds, type Unpack } from './unpack';
import { startsWith, type ByteWindow } from './window';

const GZIP_MAGIC = [0x1f, 0x8b, 0x08];
const TRAILER_BYTES = 8;

export const isGzip = (head: Uint8Array): boolean => startsWith(head, GZIP_MAGIC);

/** Unpacks member after member. At damage it stops, at a position from which to look for the next member. */
function* unpackMembers(packed: ByteWindow, onDamage: (offset: number) => void): Generator<Uint8Array> {
  const first = packed.offset;
  const output: Uint8Array[] = [];
  let memberStart = first;
  // fflate does not check it, and one changed digit in a time would otherwise pass unseen.
  let crc = 0;
  const stream = new Gunzip((chunk) => {
    crc = crc32.buf(chunk, crc);
    output.push(chunk);
  });
  function endMember(end: number): void {
    const trailer = end - TRAILER_BYTES - packed.base;
    if (trailer < packed.mark || packed.view.getInt32(trailer, true) !== crc) onDamage(memberStart);
    memberStart = end;
    crc = 0;
  }
  stream.onmember = (offset) => endMember(first + offset);

  for (;;) {
    const slice = packed.look(DEFLATE_SLICE_BYTES).slice();
    const isValid = succeeds(() => stream.push(slice, slice.length === 0));
    yield* output.splice(0);
    if (!isValid) {
      onDamage(Math.max(memberStart, packed.offset));
      packed.position = Math.min(Math.max(packed.mark, memberStart + 1 - packed.base), packed.end);
      return;
    }
    if (slice.length === 0) return endMember(packed.offset);
    // The slice before stays in the window, since a trailer may lie there.
    if (slice.length === DEFLATE_SLICE_BYTES) packed.release();
    packed.position += slice.length;
  }
}

export const gunzip: Unpack = function* (packed, onDamage) {
  while (packed.seek(GZIP_MAGIC)) yield* unpackMembers(packed, onDamage);
};
