/** Files of unusual shapes, as pieces of text. */
import { seededRandom } from '../../src/core/stats/random';
import { text } from './traffic';
import { sentence } from './words';

export const START_MICROS = 1_790_000_000_000_000;
export const spanId = (number: number) => (number + 1).toString(16).padStart(16, '0');

function spanLine(
  trace: number,
  number: number,
  parent: number,
  [fromMicros, toMicros]: number[],
  attributes: object[] = [],
) {
  const span = {
    traceId: spanId(trace).repeat(2),
    spanId: spanId(number),
    parentSpanId: parent < 0 ? undefined : spanId(parent),
    name: `step ${number % 20}`,
    startTimeUnixNano: `${START_MICROS + fromMicros}000`,
    endTimeUnixNano: `${START_MICROS + toMicros}000`,
    attributes,
  };
  return `${JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] })}\n`;
}

export function* chain(depth: number): Generator<string> {
  for (let at = 0; at < depth; at++) yield spanLine(0, at, at - 1, [at, 2 * depth - at]);
}

export function* fan(children: number): Generator<string> {
  yield spanLine(0, 0, -1, [0, 10 * children + 20]);
  for (let at = 1; at <= children; at++) yield spanLine(0, at, 0, [10 * at, 10 * at + 8]);
}

export const largeAttribute = (bytes: number): string[] => [
  spanLine(0, 0, -1, [0, 1000], [text('gen_ai.input.messages', 'a'.repeat(bytes))]),
];

export function* distinctValues(count: number): Generator<string> {
  const keys = Array.from({ length: 10 }, (_, at) => `app.key${at}`);
  for (let at = 0; at < count / keys.length; at++) {
    yield spanLine(
      at,
      0,
      -1,
      [1000 * at, 1000 * at + 500 + (at % 997)],
      keys.map((key) => text(key, `${key}-${at}`)),
    );
  }
}

/** Chrome's recording of long answers: each chunk is in the body, and again as a timed message. */
export function* streamsHar(answers: number, chunks: number): Generator<string> {
  const random = seededRandom(1);
  yield '{"log":{"version":"1.2","creator":{"name":"WebInspector"},"entries":[';
  for (let at = 0; at < answers; at++) {
    const startMs = START_MICROS / 1000 + 100_000 * at;
    const messages = Array.from({ length: chunks }, (_, number) => ({
      time: (startMs + 400 + 20 * number) / 1000,
      eventName: 'message',
      eventId: '',
      data: JSON.stringify({
        object: 'chat.completion.chunk',
        choices: [{ index: 0, delta: { content: sentence(random, 1) } }],
      }),
    }));
    const entry = {
      startedDateTime: new Date(startMs).toISOString(),
      time: 400 + 20 * chunks,
      request: { method: 'POST', url: 'https://chat.example/v1/chat/completions', headers: [] },
      response: {
        status: 200,
        headers: [],
        content: { mimeType: 'text/event-stream', text: messages.map(({ data }) => `data: ${data}\n\n`).join('') },
      },
      timings: { send: 0, wait: 300, receive: 100 + 20 * chunks },
      _eventSourceMessages: messages,
    };
    yield `${at > 0 ? ',' : ''}${JSON.stringify(entry)}`;
  }
  yield ']}}';
}

/** A browser's recording: each streamed answer comes with a script of about 400 kB. */
export function* har(answers: number): Generator<string> {
  const random = seededRandom(1);
  const script = sentence(() => 0.5 * random() + 0.25, 70_000);
  const chunk = () =>
    `data: ${JSON.stringify({ object: 'chat.completion.chunk', choices: [{ index: 0, delta: { content: sentence(random, 2) } }] })}\n\n`;
  const entry = (at: number, path: string, mimeType: string, body: string, postData?: object) => {
    const timings = { blocked: 1, dns: -1, connect: -1, send: 1, wait: 200 + 400 * random(), receive: 900 };
    return JSON.stringify({
      startedDateTime: new Date(START_MICROS / 1000 + 5000 * at).toISOString(),
      time: timings.wait + 902,
      request: { method: postData ? 'POST' : 'GET', url: `https://chat.example${path}`, headers: [], postData },
      response: {
        status: 200,
        headers: [{ name: 'content-type', value: mimeType }],
        content: { mimeType, text: body },
      },
      timings,
    });
  };
  yield '{"log":{"version":"1.2","entries":[';
  for (let at = 0; at < answers; at++) {
    const question = JSON.stringify({
      model: 'small',
      stream: true,
      messages: [{ role: 'user', content: sentence(random, 3000) }],
    });
    const stream = `${Array.from({ length: 500 }, chunk).join('')}data: [DONE]\n\n`;
    yield `${at > 0 ? ',' : ''}${entry(at, `/app-${at}.js`, 'text/javascript', script)},`;
    yield entry(at, '/v1/chat/completions', 'text/event-stream', stream, {
      mimeType: 'application/json',
      text: question,
    });
  }
  yield ']}}';
}
