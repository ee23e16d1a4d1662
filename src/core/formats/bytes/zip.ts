import { Unzip, UnzipInflate } from 'fflate';
import { DEFLATE_SLICE_BYTES, succeeds } from './unpack';
import { startsWith, type ByteWindow, type Chunks } from './window';

export interface ZipEntry {
  readonly name: string;
  /** Valid until the next entry is asked for. */
  readonly chunks: Chunks;
}

interface PendingEntry {
  readonly name: string;
  readonly pending: Uint8Array[];
  state: 'open' | 'whole' | 'damaged';
}

export const isZip = (head: Uint8Array): boolean =>
  startsWith(head, [0x50, 0x4b, 3, 4]) || startsWith(head, [0x50, 0x4b, 5, 6]);

/** The files of an archive, front to back. It needs no directory, so a cut-off archive gives what it still has. */
export function* unzip(packed: ByteWindow, onDamage: (offset: number) => void): Generator<ZipEntry> {
  const entries: PendingEntry[] = [];
  const stream = new Unzip((file) => {
    const entry: PendingEntry = { name: file.name, pending: [], state: 'open' };
    entries.push(entry);
    file.ondata = (error, chunk, isFinal) => {
      if (entry.state !== 'open') return;
      if (error) entry.state = 'damaged';
      else entry.pending.push(chunk);
      if (!error && isFinal) entry.state = 'whole';
    };
    if (!succeeds(() => file.start())) entry.state = 'damaged';
  });
  stream.register(UnzipInflate);

  let hasEnded = false;
  function feed(): void {
    const slice = packed.take(DEFLATE_SLICE_BYTES);
    hasEnded = slice.length === 0;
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
    if (!entry) return;
    yield { name: entry.name, chunks: drain(entry) };
    // Whatever the reader left of it is dropped.
    entry.state = 'whole';
    entries.shift();
  }
}
