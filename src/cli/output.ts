/** The options that choose a result's form and place, and the writing itself, as every command shares them. */
import { createWriteStream } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { extname } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import type { TraceSet } from '../core/requests/trace-set';
import { PLAIN_STYLE, type ReportFormat, type Style } from '../core/report';
import { UsageError } from './exit';
import { warn } from './stderr';

export interface OutputOptions<Format extends ReportFormat = ReportFormat> {
  json?: boolean;
  format?: Format;
  out?: string;
}

const BY_EXTENSION = new Map<string, ReportFormat>([
  ['.md', 'markdown'],
  ['.html', 'html'],
  ['.csv', 'csv'],
  ['.json', 'json'],
  ['.jsonl', 'json'],
]);

export const withOutputOptions = (command: Command, formats: readonly ReportFormat[]): Command =>
  command
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .addOption(
      new Option('--format <format>', "the result's form (default: text, or as --out's name suggests)").choices(
        formats,
      ),
    )
    .option('-o, --out <file>', 'write to this file instead of standard output');

export function formatOf<Format extends ReportFormat>(
  { json, format, out }: OutputOptions<Format>,
  formats: readonly Format[],
): Format {
  const wanted = format ?? (json ? 'json' : BY_EXTENSION.get(extname(out ?? '').toLowerCase()));
  const found = formats.find((one) => one === wanted);
  if (wanted && !found)
    warn(`this command writes no ${wanted}, so ${out} gets ${formats[0]}. It has: ${formats.join(', ')}.`);
  return found ?? formats[0]!;
}

export function styleOf({ out }: OutputOptions): Style {
  if (out !== undefined || !process.stdout.isTTY) return PLAIN_STYLE;
  return {
    ...PLAIN_STYLE,
    columns: Math.min(120, Math.max(50, process.stdout.columns)),
    color: process.stdout.hasColors(256),
  };
}

async function refuseInput(path: string, sets: readonly TraceSet[]): Promise<void> {
  const target = await realpath(path).catch(() => undefined);
  if (target === undefined) return;
  for (const { path: input } of sets.flatMap((set) => [...set.input.files, ...set.problems])) {
    // A file inside an archive is named by a path below the archive's.
    const source = await realpath(input).catch(() =>
      realpath(input.replace(/(?<=\.zip)\W.*$/i, '')).catch(() => undefined),
    );
    if (source === target) throw new UsageError(`--out: ${path} is one of the input files, and was left as it is.`);
  }
}

/** To the file `out`, or without one to standard output. With the flags `wx`, the file must be new. */
export async function writeTo(
  out: string | undefined,
  pieces: Iterable<string>,
  flags: 'w' | 'wx' = 'w',
): Promise<void> {
  try {
    const source = Readable.from(pieces);
    await (out === undefined
      ? pipeline(source, process.stdout, { end: false })
      : pipeline(source, createWriteStream(out, { flags })));
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    // Whoever reads the pipe has seen enough, as `head` does.
    if (code === 'EPIPE') return;
    if (code === 'EEXIST') throw new UsageError(`${out} exists already, and was left as it is.`);
    throw syscall === undefined ? error : new UsageError(`Cannot write ${out ?? 'the output'} (${code}).`);
  }
}

/** Writes a report on these sets, but never over one of their files. */
export async function write(pieces: Iterable<string>, { out }: OutputOptions, ...sets: TraceSet[]): Promise<void> {
  if (out !== undefined) await refuseInput(out, sets);
  await writeTo(out, pieces);
}
