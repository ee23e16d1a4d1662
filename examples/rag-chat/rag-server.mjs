/** Finds passages, asks the model, and streams its answer. The three lines with `turn` are all that the probe needs. */
import { json } from 'node:stream/consumers';
import { createParser } from 'eventsource-parser';
import { startTurn } from 'ttft-lens/server';
import { search } from './passages.mjs';
import { inServerSpan, inSpan, pause, traceHeaders } from './telemetry.mjs';

function askModel({ url, model, key }, messages, signal) {
  return fetch(`${url.replace(/\/$/, '')}/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...traceHeaders() },
    body: JSON.stringify({ model, messages, max_tokens: 200, stream: true, stream_options: { include_usage: true } }),
    signal,
  });
}

async function* textsOf(reply) {
  const events = [];
  const parser = createParser({ onEvent: ({ data }) => data !== '[DONE]' && events.push(JSON.parse(data)) });
  for await (const chunk of reply.body.pipeThrough(new TextDecoderStream())) {
    parser.feed(chunk);
    yield* events.splice(0).flatMap((event) => event.choices?.[0]?.delta?.content || []);
  }
}

async function answer(tracer, upstream, delaysMs, request, response) {
  const turn = startTurn();
  turn.watchResponse(response, { timingComment: true });
  const left = new AbortController();
  response.on('close', () => left.abort());
  const sendEvent = (event) => response.write(`data: ${JSON.stringify(event)}\n\n`);

  const { question } = await json(request);
  // As in many products, the headers and a status line leave long before the first token.
  response.setHeader('content-type', 'text/event-stream');
  sendEvent({ type: 'status', text: 'Searching…' });

  const passages = await inSpan(tracer, 'retrieve_documents', async (span) => {
    await pause(delaysMs.retrieval);
    const found = search(String(question));
    span.setAttribute('retrieval.document_count', found.length);
    return found;
  });
  const messages = await inSpan(tracer, 'construct_prompt', () => [
    { role: 'system', content: `Answer from these passages.\n\n${passages.join('\n\n')}` },
    { role: 'user', content: question },
  ]);

  const reply = await turn.callModel(() => askModel(upstream, messages, left.signal), { model: upstream.model });
  if (!reply.ok) throw new Error(`The model answered with status ${reply.status}.`);
  // A planted delay holds text back while the model's stream is still read, as an output filter would.
  let sending;
  for await (const text of textsOf(reply)) {
    sending = (sending ?? pause(delaysMs.forwarding)).then(() => sendEvent({ type: 'text', text }));
  }
  await sending;
  response.end();
}

export const ragServer = (tracer, upstream, delaysMs) => (request, response) =>
  inServerSpan(tracer, request, response, () => answer(tracer, upstream, delaysMs, request, response));
