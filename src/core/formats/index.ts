/** From bytes to the span store. The readers are generators that yield now and then, so a caller can stay responsive. */
import { excerptWords } from '../text/excerpt';
import { StoreBuilder } from '../store/builder';
import type { Excerpt } from '../model/excerpt';
import { finish } from '../store/finish';
import { LimitExceeded, type Limits } from '../store/limits';
import type { Digests, Input } from '../store/types';
import { Values } from '../store/values';
import { message } from '../text/message';
import type { Chunks } from './bytes/window';
import { aboutFile, InputError } from './input-error';
import { readAppended, readFile, type ReadOutcome, type SourceFile } from './read-file';
import { nothingReadable } from './refusal';

export type { SourceFile };

const PATHS_NAMED = 3;

export interface ReadOptions {
  readonly digests?: Digests;
  readonly limits?: Limits;
  readonly excerpt?: Excerpt;
  /** An excerpt that holds no trace is then no error, as on one side of a comparison. */
  readonly mayBeEmpty?: boolean;
}

/** Where a long value is: its source file, its number among that file's long values, and the offset of its JSON string there, if known. */
export interface LongValuePlace {
  readonly source: number;
  readonly ordinal: number;
  readonly offset: number | undefined;
}

interface Source {
  readonly fileIndex: number;
  longValues: number;
  outcome: ReadOutcome;
}

/** Files read into one store, which can take more. An `Input` that it has given stays as it was. */
export class Reading {
  private readonly builder: StoreBuilder;
  private readonly sources: Source[] = [];
  /** As it was last finished. */
  private store: Input['store'] | undefined;
  /** Each is what was read of one source in one go. */
  private readonly stretches: { source: number; firstLongValue: number; firstOrdinal: number }[] = [];

  private readonly mayBeEmpty: boolean;

  constructor({ digests, limits, excerpt, mayBeEmpty = false }: ReadOptions) {
    this.mayBeEmpty = mayBeEmpty;
    this.builder = new StoreBuilder(new Values(digests), limits, excerpt);
  }

  *add(file: SourceFile): Generator<void> {
    this.sources.push({ fileIndex: this.builder.files.length, longValues: 0, outcome: { isPlain: false } });
    yield* this.readStretch(this.sources.length - 1, readFile(file, this.builder));
  }

  /** The offset from which a source can be read further, if it is plain text that ended with a whole line. */
  resumesAt(source: number): number | undefined {
    const { fileIndex, outcome } = this.sources[source]!;
    return this.builder.files[fileIndex]!.failure === undefined ? outcome.resumePoint?.offset : undefined;
  }

  *resume(source: number, appended: Chunks): Generator<void> {
    const { fileIndex, outcome } = this.sources[source]!;
    this.builder.fileIndex = fileIndex;
    yield* this.readStretch(source, readAppended(appended, this.builder, outcome.resumePoint!));
  }

  /** Throws an `InputError` if nothing is readable. */
  *finish(): Generator<void, Input> {
    const { builder } = this;
    if (builder.tables.records.length === 0 && builder.files.every(({ leftOut }) => leftOut === 0)) {
      throw nothingReadable(builder.files.filter((file) => file.failure ?? file.records > 0));
    }
    const input = yield* finish(builder, this.store);
    this.store = input.store;
    if (input.store.rowCount > 0 || this.mayBeEmpty) return input;
    const paths = input.files
      .slice(0, PATHS_NAMED)
      .map(({ path }) => path)
      .join(', ');
    throw new InputError(
      message('{paths}: No trace is in the part that was asked for: {part}.', {
        paths,
        part: excerptWords(input.excerpt),
      }),
    );
  }

  locateLongValue(index: number): LongValuePlace {
    const { source, firstLongValue, firstOrdinal } = this.stretches.findLast((one) => one.firstLongValue <= index)!;
    const offset = this.builder.values.longOffsets.get(index);
    const isDirect = this.sources[source]!.outcome.isPlain && offset >= 0;
    return { source, ordinal: firstOrdinal + index - firstLongValue, offset: isDirect ? offset : undefined };
  }

  private *readStretch(source: number, reading: Generator<void, ReadOutcome>): Generator<void> {
    const { longBytes } = this.builder.values;
    const state = this.sources[source]!;
    const firstLongValue = longBytes.length;
    this.stretches.push({ source, firstLongValue, firstOrdinal: state.longValues });
    try {
      state.outcome = yield* reading;
    } catch (error) {
      throw error instanceof LimitExceeded ? new InputError(aboutFile(this.builder.file.path, error.text)) : error;
    }
    state.longValues += longBytes.length - firstLongValue;
    yield;
  }
}

/** Reads a file again, as far as one of its long values. It keeps no trace, so it needs little memory. */
export function* scanForLongValue(
  file: SourceFile,
  ordinal: number,
  limits?: Limits,
): Generator<void, string | undefined> {
  let text: string | undefined;
  const values = new Values(undefined, { index: ordinal, found: (found) => (text = found) });
  const reading = readFile(file, new StoreBuilder(values, limits, { sample: 0 }));
  while (text === undefined && !reading.next().done) yield;
  return text;
}

/** Whether a file holds traces: in a format that is read or refused by name, or in an archive or other binary form. */
export function* holdsTraces(file: SourceFile): Generator<void, boolean> {
  const builder = new StoreBuilder(new Values(), undefined, { sample: 0 });
  const reading = readFile(file, builder);
  const isRecognised = () => builder.files.some(({ format }) => format !== '');
  for (;;) {
    const step = reading.next();
    if (isRecognised()) return true;
    if (step.done) return builder.file.isBinary;
    yield;
  }
}

export function* readFiles(reading: Reading, files: readonly SourceFile[]): Generator<void, Input> {
  for (const file of files) yield* reading.add(file);
  return yield* reading.finish();
}

/** Throws an `InputError` if nothing is readable. */
export function readChunks(files: readonly SourceFile[], options: ReadOptions = {}): Input {
  const steps = readFiles(new Reading(options), files);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
