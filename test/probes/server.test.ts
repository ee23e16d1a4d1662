import { setTimeout as sleep } from 'node:timers/promises';
import { SpanKind, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { beforeEach, describe, expect, it } from 'vitest';
import { startTurn } from '../../src/probes/server';
import { delta, sse, STREAM } from '../support/endpoint';
import { serve } from '../support/loopback';

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());

const finished = (name) => exporter.getFinishedSpans().find((span) => span.name === name);
const eventsOf = (name) => finished(name).events.map((event) => event.name);
const inServerSpan = (work) =>
  trace
    .getTracer('test')
    .startActiveSpan('server', { kind: SpanKind.SERVER }, (span) => work().finally(() => span.end()));

async function* slowly(chunks) {
  for (const chunk of chunks) yield await sleep(5, chunk);
}

async function collect(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return chunks;
}

const chunkOf = (fields) => ({ choices: [{ delta: fields }] });
const CHUNKS = [
  chunkOf({ role: 'assistant' }),
  chunkOf({ content: 'Private' }),
  chunkOf({ content: ' words' }),
  { choices: [], usage: { prompt_tokens: 9, completion_tokens: 2 } },
];

describe('callModel', () => {
  it.each([
    ['an async iterable', slowly],
    ['a web stream', (chunks) => ReadableStream.from(slowly(chunks))],
  ])('marks the first text of %s, and passes on the very same chunks', async (_, streamOf) => {
    const marksAtChunk = [];
    await inServerSpan(async () => {
      let span;
      const stream = await startTurn().callModel(() => ((span = trace.getActiveSpan()), streamOf(CHUNKS)), {
        model: 'small',
      });
      for await (const chunk of stream) expect(chunk).toBe(CHUNKS[marksAtChunk.push(span.events.length) - 1]);
    });
    const { attributes, events, parentSpanContext } = finished('generate_answer');
    expect(marksAtChunk).toEqual([0, 1, 1, 1]);
    expect(eventsOf('generate_answer')).toEqual(['ttft.first_content.received']);
    expect(parentSpanContext.spanId).toBe(finished('server').spanContext().spanId);
    expect(attributes).toMatchObject({ 'gen_ai.request.model': 'small', 'gen_ai.usage.input_tokens': 9 });
    expect(attributes['ttft.chunk_offsets_ms']).toHaveLength(2);
    expect(JSON.stringify([attributes, events])).not.toMatch(/Private|words/);
  });

  it("passes on the application's error, and records only its name", async () => {
    const error = new RangeError('the prompt was: Private');
    const stream = await startTurn().callModel(
      () => new ReadableStream({ pull: (controller) => controller.error(error) }),
    );
    await expect(collect(stream)).rejects.toBe(error);
    await expect(startTurn().callModel(() => Promise.reject(error))).rejects.toBe(error);
    expect(exporter.getFinishedSpans().map(({ attributes, status }) => [attributes['error.type'], status])).toEqual(
      Array(2).fill(['RangeError', { code: 2 }]),
    );
  });

  it('reads nothing ahead, and passes a cancellation back', async () => {
    const calls = [];
    const source = {
      pull: (controller) => controller.enqueue(calls.push('pull') && 'a'),
      cancel: (why) => void calls.push(why),
    };
    const reader = (await startTurn().callModel(() => new ReadableStream(source, { highWaterMark: 0 }))).getReader();
    await reader.read();
    await sleep(5);
    await reader.cancel('left');
    expect(calls).toEqual(['pull', 'left']);
    expect(finished('generate_answer').attributes['error.type']).toBe('AbortError');
  });

  it('throws nothing of its own, whatever it is given', async () => {
    const fail = () => {
      throw new Error('broken');
    };
    const turn = startTurn({ span: { addEvent: fail } });
    const chunks = [null, 7, 'text'];
    expect(await collect(turn.watchResponse(await turn.callModel(() => slowly(chunks), { textOf: fail })))).toEqual(
      chunks,
    );
    expect(await turn.callModel(() => 'not a stream')).toBe('not a stream');
  });
});

describe('watchResponse', () => {
  const [STATUS, TEXT] = [sse({ type: 'status', text: 'Searching' }), delta({ content: 'Private' })];
  const COMMENT =
    /: server-timing ttft.before_model;dur=[\d.]+, ttft.model_call;dur=[\d.]+, ttft.forwarding;dur=[\d.]+, ttft.application;dur=[\d.]+\n/;
  const MARKS = ['ttft.first_content.forwarded', 'ttft.last_content.forwarded'];

  async function throughNode(writes, options, headers = STREAM, status = 200) {
    const url = await serve((_, response) =>
      inServerSpan(async () => {
        const turn = startTurn();
        turn.watchResponse(response, options).setHeader('server-timing', 'db;dur=3');
        await collect(await turn.callModel(() => slowly(CHUNKS)));
        response.writeHead(status, headers);
        for (const text of writes) response.write(Buffer.from(text));
        response.end();
      }),
    );
    const response = await fetch(url);
    return { body: await response.text(), timing: response.headers.get('server-timing') };
  }

  it("changes no byte of a Node response, and adds to the application's header", async () => {
    const { body, timing } = await throughNode([STATUS, TEXT]);
    expect(body).toBe(STATUS + TEXT);
    expect(timing).toMatch(/^db;dur=3, ttft.before_model;dur=[\d.]+, ttft.model_call;dur=[\d.]+$/);
    expect(eventsOf('server')).toEqual(MARKS);
  });

  it.each([
    ['between events', [STATUS, TEXT], `${STATUS}<>\n${TEXT}`],
    ['inside an event, which it does not end', ['event: token\n', TEXT], `event: token\n<>${TEXT}`],
    ['nowhere, if a line is open', [TEXT.slice(0, 9), TEXT.slice(9)], TEXT],
  ])('puts its comment %s', async (_, writes, expected) => {
    expect((await throughNode(writes, { timingComment: true })).body.replace(COMMENT, '<>')).toBe(expected);
  });

  it('puts no comment into plain text', async () => {
    expect((await throughNode(['Private'], { timingComment: true }, { 'content-type': 'text/plain' })).body).toBe(
      'Private',
    );
    expect(eventsOf('server')).toEqual(MARKS);
  });

  it('marks neither a status line nor an error page', async () => {
    await throughNode([STATUS]);
    await throughNode(['Sorry'], {}, {}, 500);
    expect(exporter.getFinishedSpans().flatMap(({ name, events }) => (name === 'server' ? events : []))).toEqual([]);
  });

  it('watches a web Response that relays the model', async () => {
    await inServerSpan(async () => {
      const turn = startTurn();
      const body = ReadableStream.from(slowly([STATUS, TEXT])).pipeThrough(new TextEncoderStream());
      const upstream = await turn.callModel(() => new Response(body, { headers: STREAM }));
      const response = turn.watchResponse(upstream, { timingComment: true });
      expect(response.headers.get('server-timing')).toMatch(/^ttft.before_model;dur=[\d.]+$/);
      expect((await response.text()).replace(COMMENT, '<>')).toBe(`${STATUS}<>\n${TEXT}`);
    });
    expect(eventsOf('server')).toEqual(MARKS);
  });
});
