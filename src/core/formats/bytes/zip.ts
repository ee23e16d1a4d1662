import crc32 from 'crc-32';
import { Unzip, UnzipInflate } from 'fflate';
import { DEFLATE_SLICE_BYTES, succeeds } from './unpack';
import { ByteWindow, startsWith, type Chunks } from './window';

export interface ZipEntry {
  readonly name: string;
  /** Valid until the next entry is asked for. */
  readonly chunks: Chunks;
}

interface PendingEntry {
  readonly name: string;
  readonly pending: Uint8Array[];
  state: 'open' | 'whole' | 'damaged';
  crc: number;
}

const DIRECTORY_MAGIC = [0x50, 0x4b, 1, 2];
const DIRECTORY_CRC_AT = 16;
/** The directory of about half a million files. A longer tail is not kept, and its checksums go unread. */
const MAX_TAIL_SLICES = 2 ** 13;

/** The checksums that the directory at the archive's end lists. fflate reads none of them. */
function listedChecksums(tail: Chunks): number[] {
  const window = new ByteWindow(tail);
  const listed: number[] = [];
  for (; window.seek(DIRECTORY_MAGIC) && window.has(DIRECTORY_CRC_AT + 4); window.position += DIRECTORY_CRC_AT)
    listed.push(window.view.getInt32(window.position + DIRECTORY_CRC_AT, true));
  return listed;
}

export const isZip = (head: Uint8Array): boolean =>
  startsWith(head, [0x50, 0x4b, 3, 4]) || startsWith(head, [0x50, 0x4b, 5, 6]);

/**
 * The files of an archive, front to back. It needs no directory, so a cut-off archive gives what it still has.
 * `onWrongChecksum` hears of a file by its name, once all have been read.
 */
export function* unzip(
  packed: ByteWindow,
  onDamage: (offset: number) => void,
  onWrongChecksum: (name: string) => void,
): Generator<ZipEntry> {
  const entries: PendingEntry[] = [];
  const unpacked: PendingEntry[] = [];
  let entryCount = 0;
  /** What has come since the last file's data, and the slice before that. */
  const tail: Uint8Array[] = [];
  const stream = new Unzip((file) => {
    const entry: PendingEntry = { name: file.name, pending: [], state: 'open', crc: 0 };
    entries.push(entry);
    entryCount++;
    file.ondata = (error, chunk, isFinal) => {
      tail.splice(0, tail.length - 2);
      if (entry.state !== 'open') return;
      if (error) return void (entry.state = 'damaged');
      entry.pending.push(chunk);
      entry.crc = crc32.buf(chunk, entry.crc);
      if (!isFinal) return;
      entry.state = 'whole';
      unpacked.push(entry);
    };
    if (!succeeds(() => file.start())) entry.state = 'damaged';
  });
  stream.register(UnzipInflate);

  let hasEnded = false;
  function feed(): void {
    const slice = packed.take(DEFLATE_SLICE_BYTES);
    hasEnded = slice.length === 0;
    if (tail.length < MAX_TAIL_SLICES) tail.push(slice);
    if (succeeds(() => stream.push(slice, hasEnded))) return;
    hasEnded = true;
    if (entries.length === 0) onDamage(packed.offset);
  }

  function* drain(entry: PendingEntry): Chunks {
    for (;;) {
      yield* entry.pending.splice(0);
      if (entry.state !== 'open' || hasEnded) break;
      feed();
    }
    if (entry.state !== 'whole') onDamage(packed.offset);
  }

  for (;;) {
    while (entries.length === 0 && !hasEnded) feed();
    const entry = entries[0];
    if (!entry) break;
    yield { name: entry.name, chunks: drain(entry) };
    // Whatever the reader left of it is dropped.
    entry.state = 'whole';
    entry.pending.length = 0;
    entries.shift();
  }
  const listed = listedChecksums(tail);
  // Of a directory that is cut off, there is no telling which checksums it lacks.
  if (listed.length < entryCount) return;
  const sound = new Set(listed);
  for (const { name, crc } of unpacked) if (!sound.has(crc)) onWrongChecksum(name);
}
