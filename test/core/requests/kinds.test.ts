/** Agents, queues, voice calls, conversations and held streams. Expected values are arithmetic on the spans' times. */
import { describe, expect, it } from 'vitest';
import { timelineOf } from '../../../src/core/requests';
import { fixture } from '../../support/traces';
import {
  chat,
  entry,
  figuresOf,
  har,
  open,
  otlp,
  post,
  problemsOf,
  requestOf,
  server,
  span,
  totalsOf,
  TRACE_ID,
  delta,
} from '../traces';
import {
  FORWARDED,
  liveKitTurn,
  pipecatTurn,
  pipeline,
  queued,
  round,
  shifted,
  spanIdOf,
  SPOKEN,
  tool,
  traceIdOf,
} from './shapes';

const modelRequests = (texts, settings) => open(texts, settings).requests.filter(({ llm }) => llm);
const forwarded = (ms) => ({ events: [[FORWARDED, ms]] });

describe('an agent', () => {
  const agent = (first, options = {}) =>
    server('POST /agent', 0, 7000, options, [
      round(50, 700, { chunkMs: 550, asks: true, ...first }),
      tool('lookup_order', 700, 4700, [post('http://shop/orders', 705, 4695)]),
      round(4700, 7000, { firstContentMs: 5000, attributes: { 'gen_ai.usage.output_tokens': 21 } }),
    ]);
  const atBoth = (root, settings) => {
    const set = open(otlp(root), settings);
    return [set.requests[0], set.at('final-answer').requests[0]];
  };

  it('has its first content in a step that is known to hold text, and its final answer after the tool', () => {
    const [first, final] = atBoth(agent({}, forwarded(560)));
    expect(figuresOf(first)).toMatchObject({ ttft: 560, finalAnswer: [5000, 7000], timePerOutputToken: 100 });
    expect(figuresOf(final)).toMatchObject({ ttft: [5000, 7000], modelCall: 300 });
    expect([first.rounds, first.openQuestions, totalsOf(final, 'label').lookup_order]).toEqual([2, [], 4000]);
  });

  it('has one milestone where that step is known to hold only a tool call', () => {
    const [first, final] = atBoth(agent({ says: false }));
    expect([first === final, figuresOf(first).ttft]).toEqual([true, [5000, 7000]]);
  });

  it('covers both where the output was not recorded, and says what is open', () => {
    const [first] = atBoth(agent({ recorded: false }));
    expect(figuresOf(first)).toMatchObject({ ttft: [550, 7000], beforeModelCall: [50, 4700], modelCall: [300, 650] });
    expect(first.openQuestions).toEqual(['spoke-before-tool']);
  });

  it('believes a mark that shows the early text to have stayed inside', () => {
    const [first, final] = atBoth(agent({}, forwarded(5010)));
    expect([first === final, figuresOf(first).forwarding]).toEqual([true, 10]);
  });

  it('chooses again where the client had content before the chosen call was sent', () => {
    const calls = [chat(50, 700), span('retrieve', 700, 900), chat(900, 7000, { firstContentMs: 3000 })];
    const requestHeaders = { traceparent: `00-${TRACE_ID}-00000000000000ff-01` };
    const exchange = entry({ requestHeaders, timings: { receive: 6920 }, messages: [[600, delta({ content: 'a' })]] });
    const request = requestOf([otlp(server('POST /agent', 0, 7000, {}, calls)), har(exchange)]);
    expect(figuresOf(request)).toMatchObject({ client: 600, beforeModelCall: 50, application: [50, 600] });
  });

  it('takes no router for a step of its loop', () => {
    const router = span('route_question', 0, 40, {}, [round(0, 40, { asks: true, recorded: false })]);
    const root = agent({ says: false });
    root.children.unshift(router);
    const [first] = atBoth(root);
    expect([first.rounds, figuresOf(first).ttft]).toEqual([2, [5000, 7000]]);
  });

  it('lets a setting tell calls of one name apart by their position', () => {
    const chosenMs = (position) =>
      figuresOf(atBoth(agent({ recorded: false }), { answeringCalls: [{ position }] })[0]).beforeModelCall;
    expect([1, 2, -1].map(chosenMs)).toEqual([50, 4700, 4700]);
  });

  it('numbers its rounds in the waterfall', () => {
    const set = open(otlp(agent({})));
    expect(timelineOf(set, set.requests[0]).rows.flatMap(({ round }) => round ?? [])).toEqual([1, 2]);
  });

  it("names the wait for a person's approval", () => {
    const calls = [round(0, 500, { says: false, asks: true }), tool('ask_user', 500, 9500), chat(9500, 11_000)];
    expect(totalsOf(requestOf(server('POST /agent', 0, 11_000, {}, calls)), 'step').approval).toBe(9000);
  });
});

describe('a job queue', () => {
  const worker = (takenMs, options) =>
    span('process jobs', takenMs, takenMs + 1000, options, [
      chat(takenMs + 10, takenMs + 1000, { firstContentMs: takenMs + 310 }),
    ]);
  const job = (options, workerOptions) =>
    queued({ sentMs: 10, endMs: 6005, worker: worker(5000, workerOptions), ...options });

  it.each([false, true])('is measured on one clock (by parent: %s)', (byParent) => {
    const request = requestOf([job({ byParent })]);
    expect([request.name, figuresOf(request).ttft, totalsOf(request)['queue-wait']]).toEqual([
      'POST /ask',
      [5310, 6005],
      4990,
    ]);
  });

  it('is derived on two clocks, where the API marks the first content', () => {
    const request = requestOf([job({ forwardedMs: 5310, skewMs: 3_600_000 }, { service: 'worker' })]);
    expect([figuresOf(request).ttft, totalsOf(request)['queue-wait']]).toEqual([5310, 4990]);
  });

  it('is bounded on two clocks by the quickest hand-off between them', () => {
    const elsewhere = { service: 'worker' };
    const quick = queued({
      number: 2,
      startMs: 10_000,
      sentMs: 10_010,
      endMs: 11_100,
      worker: worker(10_060, elsewhere),
      skewMs: -90_000,
    });
    const [slow] = modelRequests([job({ skewMs: -90_000 }, elsewhere), quick]);
    // 4,990 ms against 50, less a millisecond for ten seconds of drift.
    expect([totalsOf(slow)['queue-wait'], figuresOf(slow).ttft[1], slow.openQuestions]).toEqual([
      4939,
      6005,
      ['queue-wait'],
    ]);
  });

  it('does not end with a reply that is only a receipt', () => {
    expect(figuresOf(requestOf([job({ endMs: 20 })]))).toMatchObject({ ttft: [5310, 6000], total: 6000 });
    expect(figuresOf(requestOf([job({ endMs: 20 }, { service: 'worker' })])).ttft).toEqual([320, null]);
  });

  it('has no maximum where the link leads nowhere', () => {
    const links = [{ traceId: traceIdOf(9), spanId: spanIdOf(9) }];
    const request = requestOf(worker(0, { kind: 'consumer', links, ...forwarded(320) }));
    expect([figuresOf(request).ttft, figuresOf(request).forwarding, request.openQuestions]).toEqual([
      [320, null],
      10,
      ['start'],
    ]);
  });

  it("gives a batch's consumer to each of its requests", () => {
    const api = (number, startMs) =>
      otlp(
        server('POST /ask', startMs, 6005, {}, [
          span('send', startMs, startMs, { kind: 'producer', id: spanIdOf(number) }),
        ]),
        traceIdOf(number),
      );
    const links = [1, 2].map((number) => ({ traceId: traceIdOf(number), spanId: spanIdOf(number) }));
    const set = open([api(1, 0), api(2, 3000), otlp(worker(5000, { kind: 'consumer', links }), traceIdOf(3))]);
    expect(set.requests.map((request) => totalsOf(request)['queue-wait'])).toEqual([5000, 2000]);
  });

  it('loses no span to links that run in a circle', () => {
    const consumer = (own, other) =>
      otlp(
        worker(0, {
          kind: 'consumer',
          id: spanIdOf(own),
          links: [{ traceId: traceIdOf(other), spanId: spanIdOf(other) }],
        }),
        traceIdOf(own),
      );
    const set = open([consumer(1, 2), consumer(2, 1)]);
    expect(
      set.requests.flatMap((request) => timelineOf(set, request).rows.filter(({ reported }) => !reported)),
    ).toHaveLength(4);
  });

  it('leaves a background job out of an answer that was streamed before it', () => {
    const summary = { ...worker(3000), kind: 'consumer' };
    const spans = [chat(10, 2000, { firstContentMs: 400 }), span('send', 2000, 2001, { kind: 'producer' }, [summary])];
    expect(figuresOf(requestOf(server('POST /ask', 0, 2005, {}, spans))).ttft).toEqual([400, 2005]);
  });
});

describe('a voice call', () => {
  const call = (turnOf, resource) =>
    otlp(
      span(
        'call',
        0,
        30_000,
        { resource },
        [0, 10_000].flatMap((ms) => turnOf(shifted(SPOKEN, ms))),
      ),
    );
  const bySteps = { transcription: 200, 'end-of-turn': 300, 'first-sentence': 200, synthesis: 150 };

  it('recorded with LiveKit has the times that were taken beside it', () => {
    const turns = modelRequests(String(fixture('livekit/call.otlp.json')));
    const truth = JSON.parse(fixture('livekit/truth.json'));
    expect(turns.map(({ turn, rounds, isVoice }) => [turn, rounds, isVoice])).toEqual(
      truth.map(({ toolMs }, at) => [at + 1, toolMs ? 2 : 1, true]),
    );
    truth.forEach(({ speechEndEpochMs, firstAudioEpochMs, modelMs, synthesisMs, toolMs }, at) => {
      const steps = totalsOf(turns[at], 'step');
      const errorsMs = [
        turns[at].startEpochMs - speechEndEpochMs,
        turns[at].metric('application').ms - (firstAudioEpochMs - speechEndEpochMs),
        turns[at].metric('modelCall').ms - modelMs,
        steps.synthesis - synthesisMs,
        steps.transcription - 300,
      ];
      expect(Math.max(...errorsMs.map(Math.abs))).toBeLessThan(10);
      if (toolMs)
        expect(
          [steps.tool - toolMs, totalsOf(turns[at])['prior-model-call'] - modelMs].every((ms) => Math.abs(ms) < 10),
        ).toBe(true);
    });
  });

  it.each([
    ['python', 1000],
    ['nodejs', 1],
  ])("reads LiveKit's units for %s", (language, unitMs) => {
    const turns = modelRequests(
      call((at) => liveKitTurn(at, undefined, unitMs), { 'telemetry.sdk.language': language }),
    );
    expect(turns.map((turn) => figuresOf(turn).ttft)).toEqual([1250, 1250]);
    expect(totalsOf(turns[1], 'step')).toMatchObject(bySteps);
  });

  it("has a request for each of Pipecat's turns, in one session", () => {
    const turns = modelRequests(call(pipecatTurn));
    expect(turns.map((turn) => [figuresOf(turn).ttft, turn.turn, turn.labels.model])).toEqual([
      [1250, 1, 'llm'],
      [1250, 2, 'llm'],
    ]);
    expect([turns[0].session === turns[1].session, totalsOf(turns[0], 'step').synthesis]).toEqual([true, 150]);
  });

  it('is cut at its transcriptions where no span is a turn, and then has no maximum', () => {
    const turns = modelRequests(call(pipeline));
    expect(turns.map((turn) => [figuresOf(turn).ttft, turn.openQuestions])).toEqual(
      Array(2).fill([[750, null], ['start']]),
    );
  });

  it('ends with the first audio of a home-made pipeline', () => {
    const request = requestOf(server('POST /voice', SPOKEN.stops, SPOKEN.end, {}, pipeline(SPOKEN)));
    expect([figuresOf(request).ttft, totalsOf(request, 'label').tts]).toEqual([[1250, 4000], 150]);
  });

  it('takes its turns, and their starts, from a setting', () => {
    const exchange = (ms) =>
      span('exchange', ms, ms + 5000, { events: [['heard', ms + 1000]] }, [
        chat(ms + 1200, ms + 4000, { firstContentMs: ms + 1500 }),
      ]);
    const names = { spans: { exchange: 'turn' }, events: { heard: 'wait-start' } };
    const turns = modelRequests(otlp(span('socket', 0, 20_000, {}, [exchange(0), exchange(9000)])), { names });
    expect(turns.map((turn) => figuresOf(turn).ttft)).toEqual(Array(2).fill([500, 4000]));
  });
});

describe('before and after the model', () => {
  const request = (spans, options) => requestOf(server('POST /ask', 0, 12_000, options, spans));
  const toModel = (startMs) => post('https://api.test/v1/chat/completions', startMs, 11_990);

  it("gives a credential inside the SDK's span to T3, with or without a span of its own", () => {
    const withSpan = request([
      chat(0, 12_000, { firstContentMs: 10_400 }, [span('get_token', 0, 10_000), toModel(10_000)]),
    ]);
    expect([figuresOf(withSpan).T4, totalsOf(withSpan, 'label').get_token]).toEqual([400, 10_000]);
    expect(figuresOf(request([chat(0, 12_000, { firstContentMs: 10_400 }, [toModel(10_000)])]))).toMatchObject({
      T3: 10_000,
      T4: 400,
    });
  });

  const call = chat(0, 12_000, { firstContentMs: 400 });

  it('goes through a guardrail that held the first tokens', () => {
    const held = request([call, span('guardrail', 1000, 1300)], forwarded(1300));
    expect(held.ledger().slice(-2)).toMatchObject([
      { part: 'stream-buffering', ms: 600, slices: ['T5'] },
      { label: 'guardrail', ms: 300, slices: ['T5'] },
    ]);
  });

  it('goes through a check that ran beside the call, and not through work that only overlapped the hold', () => {
    expect(totalsOf(request([call, span('screen_input', 0, 900)], forwarded(900)), 'label').screen_input).toBe(500);
    expect(totalsOf(request([call, span('write_log', 500, 600)], forwarded(900)))['stream-buffering']).toBe(500);
  });

  it('notes a span that may have held the content, where t5 is not recorded', () => {
    expect(request([call, span('guardrail', 1000, 1300)]).laterSteps).toMatchObject([
      { label: 'guardrail', ms: 300, mayHoldContent: true },
    ]);
    expect(request([call, span('guardrail', 1000, 1300)], forwarded(405)).laterSteps).toMatchObject([
      { mayHoldContent: false },
    ]);
  });

  it('calls a first write after the end of the call buffering', () => {
    const drained = round(0, 5000, { chunkMs: 600 });
    const write = span('POST /ask http send', 5005, 5005, { attributes: { 'asgi.event.type': 'http.response.body' } });
    expect(request([drained, write]).ledger().at(-1)).toMatchObject({ part: 'stream-buffering', ms: 4405 });
  });

  it('folds steps of under a millisecond away', () => {
    const spans = [
      span('parse', 0, 0.4),
      span('load', 0.4, 100),
      span('acquire', 100, 100.2),
      chat(100.2, 900, { firstContentMs: 400 }),
    ];
    expect(
      request(spans)
        .ledger()
        .map(({ label }) => label)
        .slice(0, -1),
    ).toEqual(['load']);
  });
});

describe('a span around one HTTP request', () => {
  const around = (...children) =>
    requestOf(
      server('POST /ask', 0, 900, {}, [span('load', 0, 100, {}, children), chat(100, 900, { firstContentMs: 400 })]),
    );

  it.each([10, 60, 99])('keeps its name when the request takes %d of its 100 ms', (ms) => {
    expect(totalsOf(around(post('http://shop/orders', 100 - ms, 100)), 'label').load).toBe(100);
  });

  it('keeps its name when a connection is opened beside the request', () => {
    const request = around(span('tcp.connect', 2, 6), post('http://shop/orders', 1, 100));
    expect(totalsOf(request, 'label').load).toBe(100);
  });

  it('does not pass its own time off as an embedding, or hide one', () => {
    const request = around(post('https://api.test/v1/embeddings', 60, 100));
    expect([totalsOf(request, 'label').load, totalsOf(request, 'step').embedding]).toEqual([60, 40]);
  });
});

describe('a set', () => {
  const turn = (number, attributes, options) =>
    otlp(
      server('POST /ask', number * 1000, number * 1000 + 900, { attributes, ...options }, [
        chat(number * 1000, number * 1000 + 900),
      ]),
      traceIdOf(number),
    );

  it('numbers the turns of each conversation, under a key that is not its id', () => {
    const ids = ['alpha-1', 'beta-2', 'alpha-1', undefined];
    const { requests } = open(
      ids.map((id, at) => turn(at + 1, id && { 'gen_ai.conversation.id': id, 'session.id': 'visit' })),
    );
    expect(requests.map(({ turn }) => turn)).toEqual([1, 1, 2, null]);
    expect(new Set(requests.map(({ session }) => session)).size).toBe(3);
    expect(JSON.stringify(requests)).not.toMatch(/alpha|beta|visit/);
  });

  it('weighs a request as its sampler recorded', () => {
    const texts = [
      turn(1, { SampleRate: '10' }),
      turn(2, {}, { traceState: 'x=1,ot=rv:6e6d1a75832a2f;th:c' }),
      turn(3, {}),
    ];
    expect(open(texts).requests.map(({ weight }) => weight)).toEqual([10, 4, 1]);
  });

  it('sets aside a lone HTTP span that lies within a call which lost its own, and says so', () => {
    const lone = (startMs, number) =>
      otlp(post('https://api.test/v1/messages', startMs, startMs + 300), traceIdOf(number));
    const set = open([turn(1, {}), lone(1005, 2), lone(9000, 3)]);
    expect([set.requests.map(({ traceId }) => traceId), problemsOf(set)]).toEqual([
      [traceIdOf(1), traceIdOf(3)],
      [expect.stringContaining('not counted again')],
    ]);
  });

  it('makes one turn of the top-level observations of a Langfuse trace', () => {
    const observation = (id, type, start, end) => ({
      id,
      traceId: 't1',
      type,
      name: id,
      startTime: `2026-01-01T00:00:0${start}Z`,
      endTime: `2026-01-01T00:00:0${end}Z`,
    });
    const { requests } = open(
      JSON.stringify([observation('prepare', 'SPAN', 0, 2), observation('answer', 'GENERATION', 2, 5)]),
    );
    expect(requests.map((request) => figuresOf(request).ttft)).toEqual([[2000, 5000]]);
  });
});
