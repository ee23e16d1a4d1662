import { readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readChunks } from '../../../src/core/formats';
import { InputError } from '../../../src/core/formats/input-error';
import { cutUp, dump, messagesOf, namesOf, otlpRequest, otlpSpan, read, sample, sampleJson, spansOf } from './support';

const SAMPLES = readdirSync(new URL('../../fixtures/formats', import.meta.url));
const RUNS = { seed: 7, numRuns: Number(process.env.TTFT_FUZZ_RUNS ?? 60) };
const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1, maxLength: 5 });

/** A sound store with its problems, or a refusal. Anything else fails the test. */
function outcome(chunks) {
  try {
    const input = readChunks([{ path: 'file', chunks }]);
    const spans = dump(input);
    for (const { startMs, endMs, events } of spans) {
      expect(startMs >= 0 && startMs <= endMs && Number.isFinite(endMs)).toBe(true);
      expect(events.every(({ timeMs }) => Number.isFinite(timeMs))).toBe(true);
    }
    return { spans, problems: input.problems };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refusal: error.message };
  }
}

function expectSameInAnyChunks(bytes, chunkSizes) {
  expect(outcome(cutUp(bytes, chunkSizes))).toEqual(outcome([bytes]));
}

describe.each(SAMPLES)('%s', (name) => {
  const bytes = sample(name);
  const index = fc.noBias(fc.nat(bytes.length - 1));

  it('reads the same wherever chunks are cut', () => {
    fc.assert(
      fc.property(sizes, (chunkSizes) => expectSameInAnyChunks(bytes, chunkSizes)),
      { ...RUNS, numRuns: 10 },
    );
  });

  it('survives being cut off', () => {
    fc.assert(
      fc.property(index, sizes, (end, chunkSizes) => expectSameInAnyChunks(bytes.subarray(0, end), chunkSizes)),
      RUNS,
    );
  });

  it('survives changed bytes', () => {
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('{}[]",:\\\n')));
    const property = fc.property(
      fc.array(fc.tuple(index, byte), { minLength: 1, maxLength: 3 }),
      sizes,
      (changes, chunkSizes) => {
        const changed = Buffer.from(bytes);
        for (const [at, value] of changes) changed[at] = value;
        expectSameInAnyChunks(changed, chunkSizes);
      },
    );
    fc.assert(property, RUNS);
  });

  it('survives its parts changing places', () => {
    const property = fc.property(index, index, sizes, (a, b, chunkSizes) =>
      expectSameInAnyChunks(Buffer.concat([bytes.subarray(a), bytes.subarray(0, b)]), chunkSizes),
    );
    fc.assert(property, RUNS);
  });
});

it.each(SAMPLES.filter((name) => /\.(jsonl?|har)$|^python/.test(name)))(
  '%s survives values of another type',
  (name) => {
    const text = sample(name).toString();
    const members = [...text.matchAll(/(?<=[^\\]": ?)("(?:[^"\\]|\\.)*"|[\w.-]+|\{[^{}]*\}|\[[^[\]]*\])/g)];
    const other = fc.constantFrom(
      'null',
      'true',
      '-1',
      '1e308',
      '1e999',
      '0.5',
      '""',
      '"text"',
      '[]',
      '[null]',
      '{}',
      '{"toString":1,"valueOf":1}',
    );
    const property = fc.property(fc.noBias(fc.constantFrom(...members)), other, (member, value) => {
      const { spans, refusal } = outcome([
        Buffer.from(text.slice(0, member.index) + value + text.slice(member.index + member[0].length)),
      ]);
      expect(spans?.length || refusal).toBeTruthy();
    });
    fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns * 3 });
  },
);

describe('complete records are kept, and the loss is reported', () => {
  const lines = [1, 2, 3].map((number) => JSON.stringify(otlpRequest([otlpSpan(number)], `service ${number}`)));
  const document = JSON.stringify(otlpRequest([1, 2, 3].map((number) => otlpSpan(number))));

  it('after a line that is cut at any byte', () => {
    for (const separator of ['\n', '']) {
      for (let end = 2; end < lines[1].length; end++) {
        const input = read(`${lines[0]}\n${lines[1].slice(0, end)}${separator}${lines[2]}\n`);
        const others = spansOf(input).filter(({ name }) => name !== 'span 2');
        expect(
          others.map(({ resource }) => resource.service),
          `cut at ${end}`,
        ).toEqual(['service 1', 'service 3']);
        expect(input.problems, `cut at ${end}`).not.toEqual([]);
      }
    }
  });

  it('around a span that lost any one byte', () => {
    const start = document.indexOf(JSON.stringify(otlpSpan(2)));
    for (let at = start; at < start + JSON.stringify(otlpSpan(2)).length; at++) {
      const spans = spansOf(read(document.slice(0, at) + document.slice(at + 1)));
      const others = spans.filter(({ name }) => name === 'span 1' || name === 'span 3');
      expect(
        others.map(({ resource }) => resource.service),
        `byte ${at}`,
      ).toEqual(['api', 'api']);
    }
  });

  it.each([
    'otlp.json',
    'otlp.pb',
    'collector.pb',
    'collector-zstd.pb',
    'otlp.jsonl.gz',
    'otlp.jsonl.zst',
    'zipkin.json',
    'mlflow-3.json',
    'phoenix.jsonl',
  ])('in %s, cut inside its last span', (name) => {
    const input = read(sample(name).subarray(0, -100));
    expect(namesOf(input)).toEqual(['POST /answer', 'search']);
    expect(messagesOf(input).join()).toMatch(/cut off/);
  });

  it('in an array that was never closed', () => {
    const input = read(JSON.stringify(sampleJson('zipkin.json')).slice(0, -1));
    expect([input.counts.spans, messagesOf(input)]).toEqual([3, [expect.stringMatching(/cut off/)]]);
  });

  it('after a damaged Collector record', () => {
    const bytes = sample('collector.pb');
    const second = 4 + bytes.readUInt32BE(0);
    const input = read(bytes.fill(0xff, second, second + 8));
    expect([namesOf(input), messagesOf(input)]).toEqual([
      ['POST /answer', 'chat'],
      [`Damaged records were skipped: 1, at byte ${second}.`],
    ]);
  });

  it('after a damaged gzip member or zstd frame', () => {
    for (const name of ['otlp.jsonl.gz', 'otlp.jsonl.zst']) {
      const input = read(sample(name).fill(0xff, 4, 40));
      expect([namesOf(input), messagesOf(input)]).toEqual([['search', 'chat'], [expect.stringMatching(/damaged/)]]);
    }
  });

  it('in gzip members of any size, with no false alarm', () => {
    const members = Array.from({ length: 1500 }, (_, number) =>
      gzipSync(JSON.stringify(otlpRequest([otlpSpan(number, { spanId: String(1e15 + number) })]))),
    );
    const input = read(Buffer.concat(members));
    expect([input.counts.spans, input.problems]).toEqual([1500, []]);
  });

  it('among log lines that are JSON themselves', () => {
    const input = read(`{"level":"info","traceId":"a03ee8fff1dcd9b9","id":7}\n${document}`);
    expect([input.counts.spans, messagesOf(input)]).toEqual([3, [expect.stringMatching(/no known kind.*: 1,/)]]);
  });

  it('before damage in a gzip stream, which its checksum shows', () => {
    const stored = gzipSync(lines.join('\n'), { level: 0 });
    stored[stored.indexOf('span 2')] ^= 1;
    expect(messagesOf(read(stored))).toEqual([expect.stringMatching(/compressed data is damaged/)]);
    expect(messagesOf(read(gzipSync(lines.join('\n')).subarray(0, -3)))).toEqual([expect.stringMatching(/cut off/)]);
  });

  it('beside files that cannot be read', () => {
    const input = read('<html>', document, '');
    expect([input.files.length, spansOf(input)[0].file]).toEqual([1, 0]);
    expect(input.problems.map(({ path }) => path)).toEqual(['file-0', 'file-2']);
  });
});

describe('refusals', () => {
  it.each([
    ['endless nesting', '{"CANARY":'.repeat(50_000), /too deeply nested/],
    ['endless wrappers', '{"data":['.repeat(50_000), /too deeply nested/],
    ['endless brackets', '['.repeat(200_000), /no complete record/],
    ['endless archives', [1, 2, 3, 4, 5, 6].reduce((inner) => gzipSync(inner), 'CANARY'), /too many archives/],
    ['a cut-off start', '{"log":{"entries":[{"CANARY', /is cut off, and has no complete record\.$/],
    ['a table', 'id,traceId,name,type\nCANARY,1,2,3', /CSV/],
    ['other JSON', '{"CANARY":"CANARY"}', /holds JSON/],
    ['prose', 'CANARY was here', /holds text/],
    ['an image', Buffer.from('\x89PNG\r\n\x1a\n\0\0CANARY', 'latin1'), /binary/],
    ['an export of nothing', '{"resourceSpans":[]}', /no spans/],
  ])('name the file and describe %s without quoting it', (_, content, cause) => {
    const { refusal } = outcome([Buffer.from(content)]);
    expect(refusal).toMatch(cause);
    expect(refusal).toMatch(/^file: (?!.*CANARY)/);
  });
});
