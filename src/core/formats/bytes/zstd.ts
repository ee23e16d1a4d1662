import { byteSource } from '../../store/utf8';
import { Decompress } from 'fzstd';
import { FIXED_LIMITS } from '../limits';
import { succeeds, type Unpack } from './unpack';
import { startsWith, type ByteWindow } from './window';
import { Xxh64 } from './xxh64';

export const ZSTD_MAGIC = [0x28, 0xb5, 0x2f, 0xfd];

const isSkippableFrame = (head: Uint8Array): boolean => head[0]! >> 4 === 5 && startsWith(head, [0x2a, 0x4d, 0x18], 1);

/** The length of a zstd frame's header, or nothing if there is none or it asks for too much memory. */
function frameHeaderLength(packed: ByteWindow): number | undefined {
  const head = packed.look(18);
  if (head.length < 6 || !startsWith(head, ZSTD_MAGIC)) return undefined;
  const descriptor = head[4]!;
  const isSingleSegment = (descriptor >> 5) & 1;
  const sizeStart = 6 - isSingleSegment + [0, 1, 2, 4][descriptor & 3]!;
  const length = sizeStart + [isSingleSegment, 2, 4, 8][descriptor >> 6]!;
  const windowBytes = isSingleSegment
    ? head.subarray(sizeStart, length).reduceRight((size, byte) => size * 256 + byte, 0)
    : 2 ** (10 + (head[5]! >> 3));
  return windowBytes <= FIXED_LIMITS.zstdWindowBytes ? length : undefined;
}

/** Feeds the decoder block by block, which bounds what one step can produce. False unless the frame is whole and sound. */
function* unpackFrame(packed: ByteWindow): Generator<Uint8Array, boolean> {
  const headerLength = frameHeaderLength(packed);
  if (headerLength === undefined) return false;
  const checksumLength = packed.look(5)[4]! & 4;
  const output: Uint8Array[] = [];
  // fzstd does not check it, and one changed digit in a time would otherwise pass unseen.
  const checksum = checksumLength > 0 ? new Xxh64() : undefined;
  const stream = new Decompress((chunk) => {
    checksum?.add(chunk);
    output.push(chunk);
  });
  for (let before = headerLength, isLast = false; !isLast; before = 0) {
    if (!packed.has(before + 3)) return false;
    const header = packed.view.getUint32(packed.position + before, true) & 0xffffff;
    const isRun = ((header >> 1) & 3) === 1;
    isLast = (header & 1) === 1;
    const length = before + 3 + (isRun ? 1 : header >> 3) + (isLast ? checksumLength : 0);
    if (!packed.has(length)) return false;
    const block = packed.take(length);
    if (!succeeds(() => stream.push(block, isLast))) return false;
    yield* output.splice(0);
    if (isLast && checksum) return byteSource(block).view.getUint32(length - checksumLength, true) === checksum.low32();
  }
  return true;
}

export const unzstd: Unpack = function* (packed, onDamage) {
  while (packed.has(1)) {
    const { offset } = packed;
    if (isSkippableFrame(packed.look(4)) && packed.has(8)) {
      packed.take(Math.min(8 + packed.view.getUint32(packed.position + 4, true), FIXED_LIMITS.bodyBytes));
    } else if (!(yield* unpackFrame(packed))) {
      onDamage(offset);
      if (packed.offset === offset) packed.take(1);
      packed.seek(ZSTD_MAGIC);
    }
  }
};

export const isZstd = (head: Uint8Array): boolean => startsWith(head, ZSTD_MAGIC) || isSkippableFrame(head);
