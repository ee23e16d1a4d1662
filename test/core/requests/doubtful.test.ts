/** Traces that invite a wrong figure. */
import { describe, expect, it } from 'vitest';
import { checkBudgets, limitOf } from '../../../src/core/budgets';
import { diagnose } from '../../../src/core/diagnosis';
import { segment, setOf } from '../diagnosis/records';
import { chat, delta, entry, figuresOf, har, open, otlp, post, problemsOf, requestOf, server, span } from '../traces';

const streamed = (startMs, endMs, tokens, firstChunkS = 0.4) =>
  chat(startMs, endMs, {
    attributes: { 'gen_ai.response.time_to_first_chunk': firstChunkS, 'gen_ai.usage.output_tokens': tokens },
  });
const whole = (startMs, endMs, tokens) =>
  chat(startMs, endMs, { attributes: { 'gen_ai.usage.output_tokens': tokens } });
const sentMs = (...calls) => figuresOf(requestOf(server('POST /answer', 0, 3000, {}, calls))).beforeModelCall;

describe('the answering call, with nothing to name it', () => {
  it('is not a title that is written after the stream', () => {
    expect(sentMs(streamed(100, 2000, 200), whole(2000, 2600, 8))).toBe(100);
  });

  it('is not a request to another service whose path looks like a model API', () => {
    const saving = post('http://history/v1/messages', 2000, 2050, { status: 201 });
    expect(sentMs(streamed(100, 2000, 200), saving)).toBe(100);
    expect(sentMs(whole(100, 2000, 200), saving)).toBe(100);
  });

  it('is the last call after a router, streamed or not', () => {
    expect(sentMs(streamed(100, 600, 3), whole(600, 2900, 200))).toBe(600);
  });

  it('may be either of two streamed calls, unless the first is too small to be an answer', () => {
    expect(sentMs(streamed(100, 2000, 200), streamed(2000, 2900, 20))).toEqual([100, 2000]);
    expect(sentMs(streamed(100, 600, 20), streamed(600, 2900, 200))).toBe(600);
  });
});

it('reports a first chunk that is in the wrong unit, and does not use it', () => {
  const { problems, requests } = open(otlp(server('POST /answer', 0, 3000, {}, [streamed(100, 2900, 200, 450)])));
  expect(problemsOf({ problems })).toEqual([expect.stringContaining('check its unit')]);
  expect(figuresOf(requests[0]).modelCall).toEqual([0, 2800]);
});

it('warns where a HAR joins none of the traces beside it', () => {
  const turn = entry({ messages: [[500, delta({ content: 'Hi' })]] });
  const { problems } = open([har(turn), otlp(server('POST /answer', 0, 3000, {}, [streamed(100, 2900, 200)]))]);
  expect(problemsOf({ problems })).toEqual([expect.stringContaining('count twice')]);
});

it('warns where two HARs hold the same requests', () => {
  const [first, second] = [0, 5000].map((startMs) => entry({ startMs, messages: [[500, delta({ content: 'Hi' })]] }));
  expect(open([har(first), har(second)]).problems).toEqual([]);
  const set = open([har(first), har(first, second)]);
  expect(set.problems.map(({ path }) => path)).toEqual(['text-2']);
  expect(problemsOf(set)[0]).toContain('another file: 1.');
});

it('gives the longest stall as a lower bound where chunk events were dropped', () => {
  const events = [1000, 1010, 1020, 1050].map((atMs) => ['llm.content.completion.chunk', atMs]);
  const stallOf = (droppedEvents) => {
    const call = span('openai.chat', 0, 1100, { attributes: { 'llm.request.type': 'chat' }, events, droppedEvents });
    return figuresOf(requestOf(call)).longestStall;
  };
  expect([stallOf(0), stallOf(72)]).toEqual([30, [30, null]]);
});

it('sets no latest time for the first content of a call that was cancelled without any', () => {
  const waitOf = (attributes) => {
    const call = chat(100, 900, { failed: true, attributes: { 'error.type': 'AbortError', ...attributes } });
    const request = requestOf(server('POST /answer', 0, 900, {}, [call]));
    return [request.status, figuresOf(request).ttft];
  };
  expect(waitOf({})).toEqual(['cancelled', [100, null]]);
  expect(waitOf({ 'gen_ai.usage.output_tokens': 12 })).toEqual(['cancelled', [100, 900]]);
});

describe('people who give up waiting', () => {
  const setWith = (waitedMs) =>
    setOf(60, (index) =>
      index % 4
        ? { ledger: [segment('model-call', 'call', 300)] }
        : { status: 'cancelled', ledger: [segment('app-step', 'lookup', 50)], unresolvedMs: waitedMs - 50 },
    );
  const resultOf = (waitedMs) =>
    checkBudgets(setWith(waitedMs).requests, [limitOf(500, { metric: 'application' })]).result;

  it('keep a budget from passing, if they waited longer than it', () => {
    expect([resultOf(8000), resultOf(200)]).toEqual(['undecided', 'met']);
  });

  it('are reported with how long they waited', () => {
    expect(diagnose(setWith(8000)).observations.find(({ id }) => id === 'cancelled').args).toEqual({
      count: 15,
      ms: 8000,
    });
  });
});
