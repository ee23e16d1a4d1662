import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { readInput, readLongValue } from '../../../src/backend/input';
import { dump, otlpRequest, otlpSpan, spanId, spansOf, textAttribute } from '../../core/formats/support';
import { scratchPath } from '../../support/loopback';

const textOf = (number) => `${number} `.repeat(200);
const attributesOf = (number) => [
  textAttribute('text', textOf(number)),
  { key: 'list', value: { arrayValue: { values: [{ stringValue: textOf(number) }] } } },
];
const line = (number, fields = {}) =>
  `${JSON.stringify(otlpRequest([otlpSpan(number, { attributes: attributesOf(number), ...fields })]))}\n`;
const contentOf = (input) => ({
  // A trace that grows gets new rows, after all the others.
  spans: dump(input)
    .map(({ parentRow, ...span }) => ({ ...span, parent: parentRow < 0 ? null : input.store.span(parentRow).id }))
    .sort((a, b) => `${a.traceId} ${a.id}`.localeCompare(`${b.traceId} ${b.id}`)),
  files: input.files,
  problems: input.problems,
  counts: input.counts,
});

/** Also holds it equal to a reading from the start. */
async function readAgain(paths, earlier) {
  let bytes = 0;
  const input = await readInput(paths, { earlier, onProgress: ({ bytesRead }) => (bytes = bytesRead) });
  expect(contentOf(input)).toEqual(contentOf(await readInput(paths)));
  return { input, bytes };
}

it('reads only the new lines, which may hold a parent, a repeat, an event with no time or damage', async () => {
  const path = scratchPath('live.jsonl');
  writeFileSync(path, line(2, { parentSpanId: spanId(1), events: [{ name: 'timeless' }] }));
  const first = await readInput([path]);
  const firstSpans = dump(first);
  let input = first;
  for (const added of [line(1), line(1), '', `{"resourceSpans":[}\n${line(3)}`, `text\n${line(4)}`]) {
    if (added) appendFileSync(path, added);
    const again = await readAgain([path], input);
    expect(again.bytes).toBe(added.length);
    input = again.input;
  }
  expect(input.counts.spans).toBe(4);
  expect(dump(first)).toEqual(firstSpans);
});

it('finds long values of files that grow in turn, also before they are read again', async () => {
  const a = scratchPath('a.jsonl');
  const paths = [a, join(dirname(a), 'b.jsonl')];
  paths.forEach((path, at) => writeFileSync(path, line(at + 1)));
  let input = await readInput(paths);
  for (const number of [3, 4, 5]) {
    input = (await readAgain(paths, input)).input;
    appendFileSync(paths[(number + 1) % 2], line(number));
  }
  expect(input.counts.spans).toBe(4);
  for (const { row } of spansOf(input)) {
    expect(await readLongValue(input, { row, key: 'text' })).toBe(textOf(row + 1));
    expect(await readLongValue(input, { row, key: 'list' })).toBe(JSON.stringify([textOf(row + 1)]));
  }
});

it.each([
  ['ended inside a line', line(1) + line(2).slice(0, 300), line(1) + line(2)],
  ['was replaced by a longer one', line(1), line(2) + line(3)],
  ['was cut', line(1) + line(2), line(1)],
])('starts over with a file that %s', async (_, before, after) => {
  const path = scratchPath('live.jsonl');
  writeFileSync(path, before);
  const earlier = await readInput([path]);
  writeFileSync(path, after);
  expect((await readAgain([path], earlier)).bytes).toBe(readFileSync(path).length);
});

it('starts over after a reading that was cancelled', async () => {
  const path = scratchPath('live.jsonl');
  writeFileSync(path, line(1));
  const earlier = await readInput([path]);
  appendFileSync(path, line(2).repeat(1000));
  const controller = new AbortController();
  const options = { earlier, signal: controller.signal, onProgress: () => controller.abort() };
  await expect(readInput([path], options)).rejects.toMatchObject({ name: 'AbortError' });
  expect((await readAgain([path], earlier)).bytes).toBe(readFileSync(path).length);
});
