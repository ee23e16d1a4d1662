/** The benchmark's files, each written when it is firstDay needed. */
import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { toProtobuf } from './protobuf';
import { chain, distinctValues, fan, har, largeAttribute } from './shapes';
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

const FILES = {
  'day.json': () => document(day()),
  'day.jsonl': () => lines(day()),
  'next-day.jsonl': () => lines(traffic(1, 1)),
  'day.jsonl.gz': () => each(lines(day()), (line) => gzipSync(line)),
  'day.pb': () => each(day(), toProtobuf),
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
