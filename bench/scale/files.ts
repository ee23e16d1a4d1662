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

export const lines = (days: number, firstDay?: number) =>
  each(traffic(days, firstDay), (batch) => `{"resourceSpans":[${batch}]}\n`);

function* document(days: number): Generator<string> {
  let before = '{"resourceSpans":[';
  for (const batch of traffic(days)) {
    yield before + batch;
    before = ',';
  }
  yield ']}';
}

const FILES = {
  'day.json': () => document(1),
  'day.jsonl': () => lines(1),
  'next-day.jsonl': () => lines(1, 1),
  'day.jsonl.gz': () => each(lines(1), (line) => gzipSync(line)),
  'day.pb': () => each(traffic(1), toProtobuf),
  'ten-days.json': () => document(10),
  'million.jsonl': () => lines(10 / 3),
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
