/** From bytes to the span store. The readers are generators that yield now and then, so a caller can stay responsive. */
import { StoreBuilder } from '../store/builder';
import { finish } from '../store/finish';
import type { Digests, Input } from '../store/types';
import { Values } from '../store/values';
import { readFile, type SourceFile } from './read-file';
import { nothingReadable } from './refusal';

export type { SourceFile };

export interface ReadOptions {
  readonly digests?: Digests;
}

/** Where a long value is: the how-manieth of which source file, and the offset of its JSON string there, if known. */
export interface LongValuePlace {
  readonly source: number;
  readonly ordinal: number;
  readonly offset: number | undefined;
}

export interface Reading {
  readonly input: Input;
  locateLongValue(index: number): LongValuePlace;
}

/** Throws an `InputError` if nothing is readable. */
export function* readFiles(files: readonly SourceFile[], options: ReadOptions): Generator<void, Reading> {
  const values = new Values(options.digests);
  const builder = new StoreBuilder(values);
  const sources: { firstLongValue: number; isPlain: boolean }[] = [];
  for (const file of files) {
    sources.push({ firstLongValue: values.longBytes.length, isPlain: yield* readFile(file, builder) });
    yield;
  }
  if (builder.tables.records.length === 0)
    throw nothingReadable(builder.files.filter((file) => file.failure ?? file.records > 0));
  return {
    input: yield* finish(builder),
    locateLongValue(index) {
      const source = sources.findLastIndex(({ firstLongValue }) => firstLongValue <= index);
      const { firstLongValue, isPlain } = sources[source]!;
      const offset = values.longOffsets.get(index);
      return { source, ordinal: index - firstLongValue, offset: isPlain && offset >= 0 ? offset : undefined };
    },
  };
}

/** Reads a file again, as far as one of its long values. */
export function* scanForLongValue(file: SourceFile, ordinal: number): Generator<void, string | undefined> {
  let text: string | undefined;
  const values = new Values(undefined, { index: ordinal, found: (found) => (text = found) });
  const reading = readFile(file, new StoreBuilder(values));
  while (text === undefined && !reading.next().done) yield;
  return text;
}

/** Throws an `InputError` if nothing is readable. */
export function readChunks(files: readonly SourceFile[], options: ReadOptions = {}): Input {
  const reading = readFiles(files, options);
  for (;;) {
    const step = reading.next();
    if (step.done) return step.value.input;
  }
}
