import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { HAR } from '../../../src/core/store/har-keys';
import { readInput, readLongValue } from '../../../src/backend/input';
import { nanosAt, otlpRequest, otlpSpan, PROMPT, sample, textAttribute } from '../../core/formats/support';

let folder;
beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'ttft-input-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function write(name, content) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

it('reads a folder by name, each file once, and goes on after a bad one', async () => {
  for (const name of ['b/spans.json', 'ttft-lens.json', '.git/x.json', 'node_modules/x.json'])
    write(name, sample('otlp.json'));
  const har = write('c.har', sample('browser.har'));
  write('a.txt', 'notes');
  symlinkSync(folder, join(folder, 'b/loop'), 'junction');
  const input = await readInput([folder, har]);
  expect(input.files.map(({ path }) => relative(folder, path))).toEqual([join('b', 'spans.json'), 'c.har']);
  expect(input.problems.map(({ path }) => relative(folder, path))).toEqual(['a.txt']);
});

it('names each path when nothing is readable', async () => {
  const [empty, missing] = [write('sub/empty.json', ''), join(folder, 'missing.json')];
  await expect(readInput([empty, missing])).rejects.toThrow(
    `${empty}: The file is empty.\n${missing}: There is no such file or folder.`,
  );
  rmSync(empty);
  await expect(readInput([folder])).rejects.toThrow(/no files to read/);
});

it("says so when a folder's only file is where the report would go", async () => {
  const leftOut = write('spans.jsonl', sample('otlp.jsonl'));
  await expect(readInput([folder], { leftOut })).rejects.toThrow('Its only file is the one that the report');
});

it('reports progress up to the total, and stops when it is cancelled', async () => {
  const path = write('many.jsonl', sample('otlp.jsonl').toString().repeat(1000));
  const seen = [];
  await readInput([path], { onProgress: ({ bytesRead, bytesTotal }) => seen.push(bytesRead / bytesTotal) });
  expect([seen[0] < 1, seen.at(-1)]).toEqual([true, 1]);

  const controller = new AbortController();
  const reading = readInput([path], { signal: controller.signal, onProgress: () => controller.abort() });
  await expect(reading).rejects.toMatchObject({ name: 'AbortError' });
});

it.each(['otlp.json', 'otlp.jsonl.gz', 'otlp.zip', 'otlp.pb', 'collector-zstd.pb', 'jaeger.json', 'js-console.log'])(
  'reads a long value again from %s',
  async (name) => {
    const input = await readInput([write('first.har', sample('browser.har')), write(name, sample(name))]);
    const rows = Array.from({ length: input.store.rowCount }, (_, row) => row);
    const rowWith = (key) => ({ row: rows.findLast((row) => input.store.span(row).get(key)), key });
    expect(await readLongValue(input, rowWith('prompt'))).toBe(PROMPT);
    expect(await readLongValue(input, rowWith(HAR.requestBody))).toBe(PROMPT);
  },
);

it.each(['utf8', 'utf16le'])('tells long values of a span, an event and a list apart in %s', async (encoding) => {
  const [a, b, c] = ['a', 'b', 'c'].map((letter) => letter.repeat(300_000));
  const span = otlpSpan(1, {
    attributes: [textAttribute('text', a), { key: 'list', value: { arrayValue: { values: [{ stringValue: c }] } } }],
    events: [{ timeUnixNano: nanosAt(2), attributes: [textAttribute('text', b)] }],
  });
  const input = await readInput([
    write('spans.json', Buffer.from(`\ufeff${JSON.stringify(otlpRequest([span]))}`, encoding)),
  ]);
  const places = [
    { key: 'text' },
    { key: 'text', owner: 0 },
    { key: 'list' },
    { key: 'service.name', owner: 'resource' },
  ];
  expect(await Promise.all(places.map((place) => readLongValue(input, { row: 0, ...place })))).toEqual([
    a,
    b,
    `["${c}"]`,
    'api',
  ]);
});

it('says so when the file has changed or gone', async () => {
  const path = write('spans.json', sample('otlp.json'));
  const input = await readInput([path]);
  writeFileSync(path, ` ${sample('otlp.json')}`);
  await expect(readLongValue(input, { row: 2, key: 'prompt' })).rejects.toThrow(`${path}: The file has changed`);
  rmSync(path);
  await expect(readLongValue(input, { row: 2, key: 'prompt' })).rejects.toThrow(`${path}: There is no such file`);
});
