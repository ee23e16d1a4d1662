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

it('knows a text again however it is escaped, and however long its message is', () => {
  const answer = '退款需要五天，请联系客服人员处理。';
  const escaped = JSON.stringify({ text: answer }).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16)}`,
  );
  expect(printsOf(answer)).toHaveLength(1);
  expect(printsOf(escaped)).toEqual(printsOf(answer));
  expect(printsOf({ id: 'x'.repeat(100_000), text: answer })).toEqual(printsOf(answer));
  expect(printsOf('请联系客服人员')).toEqual([]);
});

it.each(['[1] Refunds take five days.', '"Five days", says the policy.', '{"text": "Refunds take five'])(
  'takes %s for plain text',
  (answer) => {
    expect(printsOf(answer)).toHaveLength(1);
    expect(printsOf({ content: answer })).toEqual(printsOf(answer));
  },
);

it('passes over what is nested too deeply to be an answer', () => {
  const deep = `${'['.repeat(50)}"Some other text, far down."${']'.repeat(50)}`;
  expect(printsOf(`[${deep}, ${JSON.stringify(ANSWER)}]`)).toEqual(printsOf(ANSWER));
});
