import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { english } from '../../../src/core/text/message';
import { answerLine, day } from '../../support/traces';
import { backendWith } from './support';

async function budgetsOf(text) {
  const { ask, open, folder } = await backendWith(text);
  const budgets = [
    { metric: 'application', limitMs: 1000 },
    { metric: 'modelCall', limitMs: 100 },
  ];
  writeFileSync(join(folder, 'ttft-lens.json'), JSON.stringify({ version: 1, budgets }));
  await open();
  return (await ask('budgets')).items;
}

it('leaves a budget that would pass undecided where a file is cut off', async () => {
  expect((await budgetsOf(day(0, 100))).map(({ result }) => result)).toEqual(['met', 'broken']);
  const cut = await budgetsOf(day(0, 100) + answerLine(40, 100).slice(0, 90));
  expect(cut.map(({ result }) => result)).toEqual(['undecided', 'broken']);
  expect(english(cut[0].toDecide)).toContain('could not be read whole');
});
