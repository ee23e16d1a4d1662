/** Reads files and folders from disk, and goes back to them for new lines and long values. */
import { readFiles, Reading, scanForLongValue, type ReadOptions, type SourceFile } from '../../core/formats';
import { asDamage } from '../../core/formats/damage';
import { aboutFile, InputError } from '../../core/formats/input-error';
import { JsonCursor } from '../../core/formats/json/cursor';
import type { Attributes, Input, Span } from '../../core/store/types';
import { StoredLongValue } from '../../core/store/values';
import { message } from '../../core/text/message';
import { DiskFile, fileChanged } from './disk-file';
import { listFiles, type UnreadablePath } from './list-files';
import { runYielding, type YieldOptions } from './run-yielding';

export interface Progress {
  /** The file being read. The byte counts are of all files together. */
  readonly path: string;
  readonly bytesRead: number;
  readonly bytesTotal: number;
}

export interface InputOptions extends ReadOptions, YieldOptions {
  /** An earlier reading of the same paths. If the files have only grown since, only their new lines are read. */
  readonly earlier?: Input;
  /** A file that is no input even if it lies in one of the folders, such as the report that is about to be replaced. */
  readonly leftOut?: string;
  onProgress?(progress: Progress): void;
}

/** Where on a span an attribute is: a number is an index into its `events()`. */
type AttributeOwner = 'span' | 'resource' | number;

export function attributesOf(span: Span, owner: AttributeOwner = 'span'): Attributes | undefined {
  if (owner === 'span') return span;
  return owner === 'resource' ? span.resource : span.events()[owner];
}

export interface ValueAddress {
  readonly row: number;
  readonly owner?: AttributeOwner;
  readonly key: string;
}

/** The files behind an input, and the reader's state, which later inputs of the same growing files share. */
interface Origin {
  readonly reading: Reading;
  readonly files: readonly (DiskFile | UnreadablePath)[];
  readonly options: ReadOptions;
  /** False while it is being read, and for good if that failed halfway. */
  isResumable: boolean;
}

interface DiskInput extends Input {
  readonly origin: Origin;
}

const originOf = (input: Input | DiskInput): Origin | undefined => ('origin' in input ? input.origin : undefined);

const failingSource = ({ path, reason }: UnreadablePath): SourceFile => ({
  path,
  chunks: {
    [Symbol.iterator]() {
      throw new InputError(reason);
    },
  },
});

/** Gives the callback that counts a file's chunks. */
function progressOf(bytesTotal: number, { onProgress }: InputOptions) {
  let bytesRead = 0;
  return (path: string) => (bytes: number) => {
    bytesRead += bytes;
    onProgress?.({ path, bytesRead, bytesTotal: Math.max(bytesTotal, bytesRead) });
  };
}

function readWhole({ reading, files }: Origin, options: InputOptions): Generator<void, Input> {
  const counter = progressOf(
    files.reduce((sum, file) => sum + (file instanceof DiskFile ? file.bytes : 0), 0),
    options,
  );
  const sourceOf = (file: DiskFile | UnreadablePath) =>
    file instanceof DiskFile ? { path: file.path, chunks: file.chunks(0, counter(file.path)) } : failingSource(file);
  return readFiles(reading, files.map(sourceOf));
}

/** The sources that have grown. Undefined unless that is all that has happened, and each can be read further. */
function grownSources(origin: Origin, files: Origin['files'], options: InputOptions): number[] | undefined {
  const settings = ({ limits, excerpt }: ReadOptions) => JSON.stringify([limits, excerpt]);
  if (files.length !== origin.files.length || settings(options) !== settings(origin.options)) return undefined;
  const grown: number[] = [];
  for (const [source, file] of origin.files.entries()) {
    const now = files[source];
    if (!(file instanceof DiskFile && now instanceof DiskFile) || now.location !== file.location) return undefined;
    const change = file.change();
    if (change === 'none') continue;
    if (change === 'other' || origin.reading.resumesAt(source) === undefined) return undefined;
    grown.push(source);
  }
  return grown;
}

function* readGrown(
  { reading, files }: Origin,
  grown: readonly number[],
  options: InputOptions,
): Generator<void, Input> {
  const counter = progressOf(0, options);
  for (const source of grown) {
    const file = files[source] as DiskFile;
    yield* reading.resume(source, file.chunks(reading.resumesAt(source), counter(file.path)));
  }
  return yield* reading.finish();
}

/** Reads files and folders as one set. Throws an `InputError` if nothing is readable, or the signal's reason. */
export async function readInput(paths: readonly string[], options: InputOptions = {}): Promise<DiskInput> {
  const files = await listFiles(paths, options.signal, options.leftOut);
  const earlier = options.earlier && originOf(options.earlier);
  const grown = earlier?.isResumable ? grownSources(earlier, files, options) : undefined;
  const { limits, excerpt } = options;
  const origin = grown
    ? earlier!
    : { reading: new Reading(options), files, options: { limits, excerpt }, isResumable: false };
  origin.isResumable = false;
  try {
    const input = await runYielding(grown ? readGrown(origin, grown, options) : readWhole(origin, options), options);
    origin.isResumable = true;
    return { ...input, origin };
  } finally {
    for (const file of origin.files) if (file instanceof DiskFile) file.close();
  }
}

function readStringAt(file: DiskFile, offset: number, { limits }: ReadOptions): string | undefined {
  const cursor = new JsonCursor(file.chunks(offset), limits);
  try {
    cursor.scanString();
    return cursor.tokenText();
  } catch (thrown) {
    asDamage(thrown);
    return undefined;
  }
}

/** The whole text of an attribute. A long one is read from its file again; a list comes as JSON. */
export async function readLongValue(input: Input, where: ValueAddress, signal?: AbortSignal): Promise<string> {
  const value = attributesOf(input.store.span(where.row), where.owner)?.get(where.key);
  if (value === undefined) throw new InputError(message('There is no such attribute.'));
  if (!(value instanceof StoredLongValue)) return typeof value === 'string' ? value : JSON.stringify(value);

  const origin = originOf(input);
  if (!origin) throw new InputError(message('This value was not read from a file, so it cannot be read again.'));
  const { source, ordinal, offset } = origin.reading.locateLongValue(value.index);
  const file = (origin.files[source] as DiskFile).again();
  try {
    const text =
      offset === undefined
        ? await runYielding(
            scanForLongValue({ path: file.path, chunks: file.chunks() }, ordinal, origin.options.limits),
            { signal },
          )
        : readStringAt(file, offset, origin.options);
    if (text === undefined) throw new InputError(aboutFile(file.path, fileChanged()));
    return text;
  } finally {
    file.close();
  }
}
