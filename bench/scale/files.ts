/** The benchmark's files, each written when it is first needed. */
import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { toProtobuf } from './protobuf';
import { chain, distinctValues, fan, har, largeAttribute } from './shapes';
import { blockOfBatches, repeated } from './traffic';

/** About 300,000 spans. */
const BLOCKS = 5;

let batches: string[] | undefined;
const traffic = (blocks: number, first?: number) => repeated((batches ??= blockOfBatches()), blocks, first);

function* each<Piece>(pieces: Iterable<string>, convert: (piece: string) => Piece): Generator<Piece> {
  for (const piece of pieces) yield convert(piece);
}

export const lines = (blocks: number, first?: number) =>
  each(traffic(blocks, first), (batch) => `{"resourceSpans":[${batch}]}\n`);

function* document(blocks: number): Generator<string> {
  let before = '{"resourceSpans":[';
  for (const batch of traffic(blocks)) {
    yield before + batch;
    before = ',';
  }
  yield ']}';
}

const FILES = {
  'day.json': () => document(BLOCKS),
  'day.jsonl': () => lines(BLOCKS),
  'next-day.jsonl': () => lines(BLOCKS, BLOCKS),
  'day.jsonl.gz': () => each(lines(BLOCKS), (line) => gzipSync(line)),
  'day.pb': () => each(traffic(BLOCKS), toProtobuf),
  'ten-days.json': () => document(10 * BLOCKS),
  'million.jsonl': () => lines(17),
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
