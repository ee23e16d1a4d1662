/** HARs of chat products: which entry is a turn, and which event is its first content. */
import { describe, expect, it } from 'vitest';
import { delta, entry, figuresOf, har, open, requestOf, sse, totalsOf } from '../traces';

const turnsOf = (...entries) => open(har(...entries)).requests.filter(({ llm }) => llm);
const clientsOf = (...entries) => turnsOf(...entries).map((request) => figuresOf(request).client);
const figuresIn = (messages) => figuresOf(requestOf(har(entry({ messages }))));
const socket = (frames) =>
  entry({ method: 'GET', url: 'wss://chat.test/ws', status: 101, mimeType: 'x-unknown', socket: frames });
const receipt = (startMs, url = 'https://chat.test/api/chat/completions') =>
  entry({
    startMs,
    url,
    mimeType: 'application/json',
    body: '{"status":true,"task_id":"t1"}',
    timings: { wait: 80, receive: 1 },
  });

describe('what is not an answer', () => {
  it('a page of server components', () => {
    expect(turnsOf(entry({ method: 'GET', mimeType: 'text/x-component', body: '0:"$L1"\n1:["$","div"]\n' }))).toEqual(
      [],
    );
  });

  it('the id of a task', () => expect(turnsOf(receipt(0))).toEqual([]));

  it('a stream that only reports progress', () => {
    expect(turnsOf(entry({ body: sse({ type: 'progress', percent: 5 }, { type: 'done' }) }))).toEqual([]);
  });

  it("a socket's handshake, and what the server says to it", () => {
    const hello = [0, 1, 2].map((at) => [30 + at, 'receive', `42["usage",{"models":["m${at}"]}]`]);
    expect(turnsOf(socket([[10, 'receive', '0{"sid":"a"}'], [11, 'send', '40{}'], ...hello]))).toEqual([]);
  });

  it('leading white space, and reasoning between think tags', () => {
    const texts = ['\n', '<think>', 'hm', '</think>', '\n\n', 'Yes'];
    expect(figuresIn(texts.map((content, at) => [200 + 100 * at, delta({ content })]))).toMatchObject({
      client: 700,
      firstOutput: 300,
    });
  });

  it("a workflow's many events, before two of text", () => {
    const nodes = [200, 300, 400, 500].map((ms) => [
      ms,
      { event: 'node_finished', data: { title: 'Search', outputs: { text: 'a' } } },
    ]);
    const answer = [1500, 1550].map((ms) => [ms, { event: 'message', answer: 'a' }]);
    expect(figuresIn([...nodes, ...answer]).client).toBe(1500);
    const unknown = [200, 300, 400].map((ms) => [ms, { event: 'agent_update', note: 'Searching' }]);
    expect(figuresIn([...unknown, ...answer]).client).toEqual([200, 1500]);
  });

  it('an error that a gateway sends as a chunk', () => {
    const failure = { error: { code: 502 }, choices: [{ delta: { content: '' }, finish_reason: 'error' }] };
    expect(requestOf(har(entry({ messages: [[300, failure]] }))).status).toBe('error');
  });
});

describe('reasoning with no text of its own', () => {
  it.each([
    [
      'Anthropic',
      { type: 'content_block_start', content_block: { type: 'thinking' } },
      { type: 'content_block_delta', delta: { text: 'a' } },
    ],
    [
      'Responses',
      { type: 'response.output_item.added', item: { type: 'reasoning' } },
      { type: 'response.output_text.delta', delta: 'a' },
    ],
    [
      'Gemini',
      { event_type: 'step.start', step: { type: 'thought' } },
      { event_type: 'step.delta', delta: { type: 'text', text: 'a' } },
    ],
    [
      'Mistral',
      delta({ content: [{ type: 'thinking', thinking: [] }] }),
      delta({ content: [{ type: 'text', text: 'a' }] }),
    ],
  ])('is the first output with %s', (_, reasoning, text) => {
    expect(
      figuresIn([
        [400, reasoning],
        [900, text],
      ]),
    ).toMatchObject({ client: 900, firstOutput: 400 });
  });
});

it("gives Ollama's wait for a slot to the queue", () => {
  const last = {
    model: 'm',
    done: true,
    total_duration: 19e8,
    load_duration: 4e7,
    prompt_eval_duration: 2e8,
    eval_duration: 5e8,
  };
  const body = [{ model: 'm', done: false, response: 'a' }, last].map((line) => JSON.stringify(line)).join('\n');
  const request = requestOf(har(entry({ mimeType: 'application/x-ndjson', body })));
  expect([totalsOf(request)['engine-queue'], request.coldStart]).toEqual([1200, null]);
});

describe('an answer that comes after the POST has ended', () => {
  it('is timed from that POST, on a socket', () => {
    const words = (ms) =>
      [0, 50].map((at) => [
        ms + at,
        'receive',
        `42["events",{"data":{"type":"chat:completion","data":{"content":"a"}}}]`,
      ]);
    const status = [
      1200,
      'receive',
      '42["events",{"data":{"type":"status","data":{"description":"Searching the web"}}}]',
    ];
    const frames = [[5, 'send', '40{}'], status, ...words(1900), [25_000, 'send', '3'], ...words(41_000)];
    expect(clientsOf(socket(frames), receipt(1000), receipt(10_000))).toEqual([900, 31_000]);
  });

  it('is timed from that POST, on a stream of its own', () => {
    const stream = entry({
      startMs: 1100,
      method: 'GET',
      url: 'https://chat.test/stream/1',
      messages: [[700, delta({ content: 'a' })]],
    });
    expect(clientsOf(receipt(1000, 'https://chat.test/api/ask'), stream)).toEqual([800]);
  });
});

describe('OpenAI Realtime', () => {
  const sent = (ms, type, fields) => [ms, 'send', { type, ...fields }];
  const got = (ms, type, fields) => [ms, 'receive', { type, ...fields }];
  const microphone = (fromMs) =>
    [0, 100, 200].map((ms) => sent(fromMs + ms, 'input_audio_buffer.append', { audio: 'AAAA' }));
  const speech = (ms) => [
    got(ms - 100, 'response.output_audio_transcript.delta', { delta: 'Hi' }),
    ...[0, 40].map((at) => got(ms + at, 'response.output_audio.delta', { delta: 'AAAA' })),
    got(ms + 500, 'response.done'),
  ];
  const spoken = (ms) => [
    got(ms, 'input_audio_buffer.speech_stopped'),
    ...microphone(ms + 10),
    got(ms + 20, 'response.created'),
  ];

  it('has a turn from each end of speech to the first audio, with the silence that the session waits for', () => {
    const session = got(10, 'session.created', { session: { turn_detection: { silence_duration_ms: 500 } } });
    const turns = turnsOf(
      socket([session, ...microphone(100), ...spoken(3000), ...speech(3700), ...spoken(9000), ...speech(10_200)]),
    );
    expect(
      turns.map((turn) => [figuresOf(turn).client, figuresOf(turn).perceived[0], turn.turn, turn.isVoice]),
    ).toEqual([
      [700, 1200, 1, true],
      [1200, 1700, 2, true],
    ]);
    expect(totalsOf(turns[0], 'step')['end-of-turn']).toBe(500);
  });

  it('keeps a tool call inside its turn, and starts a typed one with its message', () => {
    const frames = [
      sent(1000, 'conversation.item.create', { item: { type: 'message' } }),
      sent(1005, 'response.create'),
      got(1400, 'response.function_call_arguments.delta', { delta: '{' }),
      sent(2000, 'conversation.item.create', { item: { type: 'function_call_output' } }),
      sent(2005, 'response.create'),
      ...speech(2600),
    ];
    expect(clientsOf(socket(frames))).toEqual([1600]);
  });
});

it('names the compression of a stream that arrives all at once', () => {
  const messages = [0, 1, 2, 3].map((at) => [1995 + at, delta({ content: 'a' })]);
  const request = requestOf(har(entry({ messages, headers: { 'content-encoding': 'gzip' } })));
  expect(request.ledger().at(-1)).toMatchObject({
    part: 'stream-buffering',
    label: expect.stringContaining('gzip'),
    slices: ['T3', 'T4', 'T5'],
  });
});
