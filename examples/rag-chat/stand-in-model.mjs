/** Speaks OpenAI's streaming API, and answers with the first passage that it was given. */
import { json } from 'node:stream/consumers';
import { pause } from './telemetry.mjs';

const PREFILL_MS_PER_TOKEN = 0.5;
const MS_PER_OUTPUT_TOKEN = 20;

export const standInModel = (delaysMs) => async (request, response) => {
  const { model, messages } = await json(request);
  const send = (fields) => response.write(`data: ${JSON.stringify({ model, choices: [], ...fields })}\n\n`);
  const inputTokens = Math.ceil(JSON.stringify(messages).length / 4);
  const words = (messages[0].content.split('\n\n')[1] || 'No passage says anything about that.').match(/\s*\S+/g);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({ choices: [{ delta: { role: 'assistant', content: '' } }] });
  await pause(delaysMs.model + inputTokens * PREFILL_MS_PER_TOKEN);
  for (const content of words) {
    send({ choices: [{ delta: { content } }] });
    await pause(MS_PER_OUTPUT_TOKEN);
  }
  send({ choices: [{ delta: {}, finish_reason: 'stop' }] });
  send({ usage: { prompt_tokens: inputTokens, completion_tokens: words.length } });
  response.end('data: [DONE]\n\n');
};
