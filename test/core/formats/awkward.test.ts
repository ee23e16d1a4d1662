import { expect, it } from 'vitest';
import { readChunks } from '../../../src/core/formats';
import { dump, fixture, read } from './support';

const { cases } = JSON.parse(fixture('awkward/expected.json').toString());
const open = (path) => readChunks([{ path, chunks: [fixture(`awkward/${path}`)] }]);
const CAUSES = {
  'empty.json': /is empty/,
  'null.json': /single JSON value/,
  'not-a-trace.json': /JSON, but no spans/,
  'login-page.json': /HTML page/,
  'metrics-only.json': /only metrics/,
};

it.each(cases.filter(({ exit }) => exit === 2))('refuses $file', ({ file }) => {
  expect(() => open(file)).toThrow(`${file}: `);
  expect(() => open(file)).toThrow(CAUSES[file]);
});

it.each(cases.filter(({ exit }) => exit !== 2))('reads $file', ({ file, equals }) => {
  const input = open(file);
  expect(input.store.rowCount).toBeGreaterThan(0);
  if (equals?.['analysis.input.spans']) expect(input.counts.spans).toBe(equals['analysis.input.spans']);
});

it.each([
  ['powershell-utf16.json', 0],
  ['bom-crlf-blank-lines.jsonl', 0],
  ['mixed-signals.jsonl', 0],
  ['keys-reversed.json', 0],
  ['protobuf-printer.json', 0],
  ['rotated.jsonl.gz', 0],
  ['collector-zstd.bin', 0],
  ['with-log-lines.log', 1],
  ['exported-twice.jsonl', 1],
  ['cut-last-line.jsonl', 1],
  ['cut-document.json', 1],
])('gives the clean file’s store from %s, with %i problems', (file, problems) => {
  expect(dump(open(file))).toEqual(dump(read(fixture('awkward/clean.json'))));
  expect(open(file).problems).toHaveLength(problems);
});
