/** A model's endpoint whose replies a test scripts, and which remembers what it was sent. */
import { json } from 'node:stream/consumers';
import { serve } from './loopback';

export const sse = (event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;
export const delta = (fields) => sse({ choices: [{ delta: fields }] });
export const STREAM = { 'content-type': 'text/event-stream' };

export function answer(response, last = {}) {
  if (!response.headersSent) response.writeHead(200, STREAM);
  response.write(delta({ content: 'Confidential' }) + delta({ content: ' reply' }));
  response.end(sse({ choices: [{ delta: {}, finish_reason: 'stop' }], ...last }) + sse('[DONE]'));
}

export async function endpoint(reply = (response, _seen) => answer(response)) {
  const seen = [];
  let inFlight = 0;
  const url = await serve(async (request, response) => {
    const { url: path, headers, socket } = request;
    const one = { path, headers, socket, inFlight: ++inFlight, body: await json(request), number: seen.length };
    seen.push(one);
    response.on('close', () => inFlight--);
    await reply(response, one);
  });
  return { url, seen };
}
