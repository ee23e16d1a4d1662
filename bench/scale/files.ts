/** The benchmark's files, each written when it is first needed. */
import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { simulate } from '../../src/core/simulate';
import { prometheusReplies, savedPages, scrapedPages } from './metrics';
import { toProtobuf } from './protobuf';
import { chain, distinctValues, fan, har, largeAttribute, streamsHar } from './shapes';
import { traffic } from './traffic';

function* each<Piece>(pieces: Iterable<string>, convert: (piece: string) => Piece): Generator<Piece> {
  for (const piece of pieces) yield convert(piece);
}

export const lines = (batches: Iterable<string>) => each(batches, (batch) => `{"resourceSpans":[${batch}]}\n`);

function* document(batches: Iterable<string>): Generator<string> {
  let before = '{"resourceSpans":[';
  for (const batch of batches) {
    yield before + batch;
    before = ',';
  }
  yield ']}';
}

/** Simulated once for its four formats. */
let dayBatches: string[] | undefined;
const day = () => (dayBatches ??= [...traffic(1)]);

const SMALL_FILES = 10_000;
/** One request's trace on each line. */
const smallTraces = () =>
  each(
    simulate({ seed: 1, instrumentation: 'full', faults: [], requests: SMALL_FILES, meanGapMs: 1000 }),
    (line) => `${line}\n`,
  );

const FILES = {
  'small-traces.jsonl': smallTraces,
  'streams.har': () => streamsHar(100, 4000),
  'day.json': () => document(day()),
  'day.jsonl': () => lines(day()),
  'next-day.jsonl': () => lines(traffic(1, 1)),
  'day.jsonl.gz': () => each(lines(day()), (line) => gzipSync(line)),
  'day.pb': () => each(day(), toProtobuf),
  'day.prom': savedPages,
  'day-scraped.jsonl': scrapedPages,
  'day-pulled.jsonl': () => prometheusReplies(16),
  'ten-days.json': () => document(traffic(10)),
  'million.jsonl': () => lines(traffic(10 / 3)),
  'session.har': () => har(400),
  'chain.jsonl': () => chain(100_000),
  'fan.jsonl': () => fan(200_000),
  'attribute.jsonl': () => largeAttribute(40e6),
  'distinct.jsonl': () => distinctValues(1e6),
};

export type FileName = keyof typeof FILES;

export function fileIn(folder: string, name: FileName): string {
  const path = join(folder, name);
  if (existsSync(path)) return path;
  mkdirSync(folder, { recursive: true });
  const descriptor = openSync(`${path}.partial`, 'w');
  for (const piece of FILES[name]()) writeFileSync(descriptor, piece);
  closeSync(descriptor);
  renameSync(`${path}.partial`, path);
  return path;
}

/** A folder with the bytes of `small-traces.jsonl`, a file for each trace. */
export function smallFilesIn(folder: string): string {
  const path = join(folder, 'small-traces');
  if (existsSync(path)) return path;
  mkdirSync(`${path}.partial`, { recursive: true });
  let number = 0;
  for (const line of smallTraces()) writeFileSync(join(`${path}.partial`, `${number++}.json`), line);
  renameSync(`${path}.partial`, path);
  return path;
}
