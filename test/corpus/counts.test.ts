import { english } from '../../src/core/text/message';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readInput } from '../../src/backend/input';
import { dump, spansOf } from '../core/formats/support';

const corpus = process.env.TTFT_CORPUS;
const open = (path) => readInput([join(corpus, path)]);
const published = corpus ? JSON.parse(readFileSync(join(corpus, 'public/expected.json'), 'utf8')).files : {};
const captured = corpus ? readdirSync(join(corpus, 'captured'), { recursive: true }) : [];

describe.skipIf(!corpus)('the corpus', () => {
  it.each(Object.entries(published))('%s gives its counts', async (path, expected) => {
    const input = await open(`public/${path}`);
    expect(input.files).toMatchObject([
      { format: expected.format.replace('sdk-dump', 'span-rows'), bytes: expected.bytes },
    ]);
    expect(input.counts).toEqual({
      traces: expected.traces ?? 0,
      spans: expected.distinctSpans ?? 0,
      harEntries: expected.entries ?? 0,
    });
    if (expected.format === 'har') return;

    const spans = spansOf(input);
    const distinct = (isWanted) => new Set(spans.filter(isWanted).map((span) => `${span.trace} ${span.id}`)).size;
    expect(distinct((span) => span.parentId === null)).toBe(expected.rootSpans);
    expect(distinct((span) => span.parentId !== null && span.parentRow < 0)).toBe(expected.orphanSpans);
    expect(spans.filter((span) => !span.hasEnd)).toHaveLength(expected.recordsWithoutEnd);
    const ends = spans.filter((span) => span.hasEnd).map((span) => input.store.traceEpochMs(span.trace) + span.endMs);
    expect(input.store.traceEpochMs(0)).toBeCloseTo(expected.earliestStartUnixNano / 1e6, 2);
    expect(Math.max(...ends)).toBeCloseTo(expected.latestEndUnixNano / 1e6, 2);
  });

  it.each(captured.filter((path) => /\.(jsonl|har|log|pb)$/.test(path)))('%s reads without damage', async (path) => {
    const paths = path.endsWith('logs.otlp.jsonl') ? [path, path.replace('logs.', 'traces.')] : [path];
    const input = await readInput(paths.map((each) => join(corpus, 'captured', each)));
    expect(input.files).toHaveLength(paths.length);
    expect(
      input.problems.filter(({ message }) => !/^(Lines of other text|Event times)/.test(english(message))),
    ).toEqual([]);
  });

  it.each([
    ['public/otlp-protobuf/otel-demo-19-spans.pb', 'public/otlp-jsonl/otel-demo-base64-ids.jsonl'],
    ['captured/protobuf/traces.otlp.pb', 'captured/protobuf/traces.otlp.jsonl'],
    ['captured/python-fastapi/traces.otlp.pb', 'captured/python-fastapi/traces.otlp.jsonl'],
  ])('%s equals its twin', async (path, twin) => {
    expect(dump(await open(path))).toEqual(dump(await open(twin)));
  });

  it('MLflow’s own file equals its OTLP export, which alone has a resource and a scope', async () => {
    const load = async (name) =>
      dump(await open(`captured/python-langgraph-mlflow/${name}`)).map(({ resource, scope, ...rest }) => rest);
    expect(await load('traces.mlflow.jsonl')).toEqual(await load('traces.otlp.jsonl'));
  });

  it('Jaeger equals its OTLP twin, to the microsecond', async () => {
    const near = (ms) => expect.closeTo(ms, 2);
    const expected = dump(await open('public/otlp-json/inventory-error-base64.json')).map((span) => ({
      ...span,
      epochMs: near(span.epochMs),
      startMs: near(span.startMs),
      endMs: near(span.endMs),
      events: span.events.map((event) => ({ ...event, timeMs: near(event.timeMs) })),
    }));
    expect(dump(await open('public/jaeger/inventory-error.json'))).toEqual(expected);
  });
});
