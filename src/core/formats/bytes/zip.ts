import { Unzip, UnzipInflate } from 'fflate';
import { DEFLATE_SLICE_BYTES, succeeds } from './unpack';
import { startsWith, type ByteWindow, type Chunks } from './window';

export interface ZipEntry {
  readonly name: string;
  /** Valid until the next entry is asked for. */
  readonly chunks: Chunks;
}

interface Arrival {
  readonly name: string;
  readonly pending: Uint8Array[];
  state: 'open' | 'whole' | 'damaged';
}

export const isZip = (head: Uint8Array): boolean =>
  startsWith(head, [0x50, 0x4b, 3, 4]) || startsWith(head, [0x50, 0x4b, 5, 6]);

/** The files of an archive, front to back. It needs no directory, so a cut-off archive gives what it still has. */
export function* unzip(packed: ByteWindow, onDamage: (offset: number) => void): Generator<ZipEntry> {
  const arrivals: Arrival[] = [];
  const stream = new Unzip((file) => {
    const arrival: Arrival = { name: file.name, pending: [], state: 'open' };
    arrivals.push(arrival);
    file.ondata = (error, chunk, isFinal) => {
      if (arrival.state !== 'open') return;
      if (error) arrival.state = 'damaged';
      else arrival.pending.push(chunk);
      if (!error && isFinal) arrival.state = 'whole';
    };
    if (!succeeds(() => file.start())) arrival.state = 'damaged';
  });
  stream.register(UnzipInflate);

  let hasEnded = false;
  function feed(): void {
    const slice = packed.take(DEFLATE_SLICE_BYTES);
    hasEnded = slice.length === 0;
    if (succeeds(() => stream.push(slice, hasEnded))) return;
    hasEnded = true;
    if (arrivals.length === 0) onDamage(packed.offset);
  }

  function* drain(arrival: Arrival): Chunks {
    for (;;) {
      yield* arrival.pending.splice(0);
      if (arrival.state !== 'open' || hasEnded) break;
      feed();
    }
    if (arrival.state !== 'whole') onDamage(packed.offset);
  }

  for (;;) {
    while (arrivals.length === 0 && !hasEnded) feed();
    const arrival = arrivals[0];
    if (!arrival) return;
    yield { name: arrival.name, chunks: drain(arrival) };
    // Whatever the reader left of it is dropped.
    arrival.state = 'whole';
    arrivals.shift();
  }
}
