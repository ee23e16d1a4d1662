import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readChunks } from '../../../src/core/formats';
import { parseMoment, parseShare } from '../../../src/core/text/excerpt';
import { buildSet } from '../../../src/core/requests';
import { isSampled } from '../../../src/core/store/excerpt';
import { dump, messagesOf, otlpRequest, otlpSpan, nanosAt, sample } from '../formats/support';

const EPOCH_MS = 1_790_000_000_000;
const idOf = (trace) => (trace + 1).toString(16).padStart(32, '0');
const spanAt = ([trace, ms], number) =>
  otlpSpan(number, { traceId: idOf(trace), startTimeUnixNano: nanosAt(ms), endTimeUnixNano: nanosAt(ms + 5) });
const readPart = (spans, excerpt) =>
  readChunks([{ path: 'day.json', chunks: [Buffer.from(JSON.stringify(otlpRequest(spans)))] }], { excerpt });

describe('a stretch of time', () => {
  it('keeps exactly the traces that begin in it, whole, in any order of spans', () => {
    const places = fc.array(fc.tuple(fc.nat(8), fc.nat(300)), { maxLength: 40 });
    const property = fc.property(places, (others) => {
      const all = [...others, [9, 100]];
      const startOf = (trace) => Math.min(...all.filter(([one]) => one === trace).map(([, ms]) => ms));
      const spans = all.map(spanAt);
      const expected = spans.filter((_, at) => startOf(all[at][0]) >= 100 && startOf(all[at][0]) < 200);
      const input = readPart(spans, { sinceEpochMs: EPOCH_MS + 100, untilEpochMs: EPOCH_MS + 200 });
      expect(dump(input)).toEqual(dump(readPart(expected, {})));
      expect([input.counts.spans, input.files[0].spans, input.problems]).toEqual([
        expected.length,
        expected.length,
        [],
      ]);
    });
    fc.assert(property, { seed: 1 });
  });

  it('keeps a late span of a trace that it knows, and says when one came too early to be known', () => {
    const [early, late] = [
      [0, 0],
      [0, 3_600_000],
    ].map(spanAt);
    const excerpt = { untilEpochMs: EPOCH_MS + 1000 };
    expect(readPart([early, late], excerpt).counts.spans).toBe(2);
    expect(messagesOf(readPart([late, early], excerpt))).toEqual([expect.stringContaining('lack spans')]);
  });

  it('says so when nothing is in it', () => {
    expect(() => readPart([spanAt([0, 0], 1)], { sinceEpochMs: Date.UTC(2030, 0, 1) })).toThrow(
      'day.json: No trace is in the part that was asked for: traces from 2030-01-01T00:00 UTC.',
    );
  });

  it('applies to the entries of a HAR', () => {
    const requests = (excerpt) =>
      buildSet(readChunks([{ path: 'a.har', chunks: [sample('browser.har')] }], { excerpt })).requests;
    expect(requests({ sinceEpochMs: 0 }).length).toBeGreaterThan(0);
    expect(requests({ untilEpochMs: 0 })).toEqual([]);
  });
});

describe('a sample', () => {
  it('takes its share of ids that count up, and holds every smaller sample', () => {
    const ids = Array.from({ length: 20_000 }, (_, trace) => idOf(trace));
    const tenth = ids.filter((id) => isSampled({ sample: 0.1 }, id));
    // Four standard deviations of a binomial count.
    expect(Math.abs(tenth.length - 2000)).toBeLessThan(170);
    expect(tenth.every((id) => isSampled({ sample: 0.5 }, id))).toBe(true);
  });

  it('keeps traces whole', () => {
    const spans = Array.from({ length: 600 }, (_, number) => spanAt([number % 200, number], number));
    const { store } = readPart(spans, { sample: 0.25 });
    expect(store.traceCount).toBeLessThan(75);
    expect(store.rowCount).toBe(3 * store.traceCount);
  });
});

it('reads times and shares as people write them', () => {
  const moments = ['2026-09-21', '2026-09-21 14:00', '2026-09-21T22:00+08:00', '90m'].map((text) =>
    parseMoment(text, 6e6),
  );
  expect(moments).toEqual([Date.UTC(2026, 8, 21), Date.UTC(2026, 8, 21, 14), Date.UTC(2026, 8, 21, 14), 600_000]);
  for (const text of ['5', 'yesterday', '2026-02-31', '2026-13-01'])
    expect(() => parseMoment(text, 0)).toThrow('Give a time');
  expect(['10%', '0.25', '0.7%'].map(parseShare)).toEqual([0.1, 0.25, 0.007]);
  for (const text of ['0', '10', '101%', '']) expect(() => parseShare(text)).toThrow('Give a share');
});
