/** The options that choose a result's form and place, and the writing itself, as every command shares them. */
import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import type { TraceSet } from '../core/requests/trace-set';
import { PLAIN_STYLE, type ReportFormat, type Style } from '../core/report';
import { STANDARD_STREAM } from '../backend/input/disk-file';
import { writeReportFile } from '../backend/replace-file';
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
    .option('-o, --out <file>', 'write to this file instead of standard output, which is also -');

export const formatAskedFor = ({ json, format, out }: OutputOptions): ReportFormat | undefined =>
  format ?? (json ? 'json' : BY_EXTENSION.get(extname(out ?? '').toLowerCase()));

export function formatOf<Format extends ReportFormat>(
  options: OutputOptions<Format>,
  formats: readonly Format[],
): Format {
  const wanted = formatAskedFor(options);
  const found = formats.find((one) => one === wanted);
  if (wanted && !found)
    warn(`this command writes no ${wanted}, so ${options.out} gets ${formats[0]}. It has: ${formats.join(', ')}.`);
  return found ?? formats[0]!;
}

const isFile = (out: string | undefined): out is string => out !== undefined && out !== STANDARD_STREAM;

export function styleOf({ out }: OutputOptions): Style {
  if (isFile(out) || !process.stdout.isTTY) return PLAIN_STYLE;
  return {
    ...PLAIN_STYLE,
    columns: Math.min(120, Math.max(50, process.stdout.columns)),
    color: process.stdout.hasColors(256),
  };
}

async function identityOf(path: string): Promise<string | undefined> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  return stats?.isFile() ? `${stats.dev} ${stats.ino}` : undefined;
}

/** Also one that gave no record: whoever named it as an input did not mean to lose it. */
async function refuseInput(path: string, sets: readonly TraceSet[]): Promise<void> {
  const target = await identityOf(path);
  if (target === undefined) return;
  for (const { path: input } of sets.flatMap((set) => [...set.input.files, ...set.problems])) {
    if ((await identityOf(input)) === target)
      throw new UsageError(`--out: ${path} is one of the input files, and was left as it is.`);
  }
}

/** To the file `out`, or without one to standard output. With the flags `wx`, the file must be new, and otherwise hold no traces. */
export async function writeTo(
  out: string | undefined,
  pieces: Iterable<string>,
  flags: 'w' | 'wx' = 'w',
): Promise<void> {
  try {
    if (!isFile(out)) await pipeline(Readable.from(pieces), process.stdout, { end: false });
    else if (flags === 'w') await writeReportFile(out, pieces);
    else await pipeline(Readable.from(pieces), createWriteStream(out, { flags }));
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
  if (isFile(out)) await refuseInput(out, sets);
  await writeTo(out, pieces);
}
