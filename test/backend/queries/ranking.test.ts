import { expect, it } from 'vitest';
import { english } from '../../../src/core/text/message';
import { CHAT, traceLine } from '../../support/traces';
import { backendWith } from './support';

/** The quickest model fails every other request. */
const WAITS_MS = { slow: 900, flaky: 50, quick: 200 };

function traces() {
  return Array.from({ length: 300 }, (_, number) => {
    const [model, ms] = Object.entries(WAITS_MS)[number % 3];
    const failed = model === 'flaky' && number % 2 === 0;
    const attributes = { ...CHAT, 'gen_ai.request.model': model };
    const events = failed ? {} : { 'ttft.first_content.received': ms };
    return traceLine(number, [{ name: 'chat', ms: [0, ms + 100], attributes, events, failed }]);
  }).join('');
}

it('ranks three groups with their failures, and leaves two to a comparison', async () => {
  const { ask } = await backendWith(traces());
  const { items } = await ask('ranking', { key: 'model' });
  expect(
    items.map(({ value, rank, failed, figure }) => [value, rank, failed, english(figure).replace(/\s/, ' ')]),
  ).toEqual([
    ['quick', 1, 0, '200 ms'],
    ['slow', 2, 0, '900 ms'],
    ['flaky', 3, 50, 'no answer'],
  ]);
  expect(await ask('ranking', { key: 'model', filter: 'model != slow' })).toBeNull();
});
