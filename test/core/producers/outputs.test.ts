import { expect, it } from 'vitest';
import { digestOutput } from '../../../src/core/producers/outputs';

const ANSWER = 'Refunds take "five" days.\nAsk support.';
const digestOf = (output) => digestOutput(typeof output === 'string' ? output : JSON.stringify(output));
const printsOf = (output) => digestOf(output)['digest.output.prints'];

it.each([
  [{ choices: [{ finish_reason: 'tool_calls' }] }, true],
  [{ finishReason: 'tool-calls' }, true],
  [{ stop_reason: 'tool_use' }, true],
  [[{ role: 'assistant', parts: [{ type: 'tool_call', name: 'search' }] }], true],
  [{ message: { tool_calls: [{ id: 'a' }] } }, true],
  [{ message: { tool_calls: [] }, finish_reason: 'stop' }, false],
  [{ content: '{"finish_reason": "tool_calls"}' }, false],
  ['It said "type": "tool_call".', false],
])('tells whether %j asks for a tool', (output, asks) => {
  expect(digestOf(output)['digest.output.tool_call'] === true).toBe(asks);
});

it('tells whether an output holds reasoning', () => {
  const reasons = (type) => digestOf([{ parts: [{ type, content: ANSWER }] }])['digest.output.reasons'] === true;
  expect(['reasoning', 'thinking', 'text'].map(reasons)).toEqual([true, true, false]);
});

it('knows one text again, plain or inside messages, and leaves short ones and ids out', () => {
  const messages = [{ id: 'chatcmpl-0123456789', parts: [{ content: 'yes' }, { content: ` ${ANSWER}` }] }];
  expect(printsOf(ANSWER)).toHaveLength(1);
  expect(printsOf(messages)).toEqual(printsOf(ANSWER));
  expect(printsOf(`${ANSWER}!`)).not.toEqual(printsOf(ANSWER));
});
