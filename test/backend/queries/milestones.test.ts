import { expect, it } from 'vitest';
import { english } from '../../../src/core/text/message';
import { traceIdOf } from '../../core/requests/shapes';
import { EPOCH_MS } from '../../core/traces';
import { agentTraces } from '../../support/agent';
import { twoCalls } from '../../support/traces';
import { backendWith } from './support';

const milestone = 'final-answer';

it('answers every view, report and piece of evidence at the milestone asked for', async () => {
  const { ask, call } = await backendWith(agentTraces());
  expect(await ask('counts', { requestId: null })).toMatchObject({ hasTwoMilestones: true });
  expect((await ask('requests')).rows[0].ttft.ms).toBe(400);
  expect((await ask('requests', { milestone })).rows[0].ttft.minMs).toBe(4100);
  expect(await ask('overview', { milestone })).toMatchObject({ otherMilestone: 'first-content' });
  expect((await ask('waterfall', { milestone, id: traceIdOf(3) })).notes.map(english).slice(1)).toEqual([
    'turn 3',
    '2 rounds',
  ]);
  expect(
    (await ask('callTree', { milestone })).rows.map(({ name, criticalMs }) => [english(name), criticalMs]),
  ).toEqual([
    ['POST /agent', 4100],
    ['Round 1: chat m', 600],
    [expect.stringContaining('lookup_order'), 3000],
    ['Round 2: chat m', 500],
  ]);

  const subject = { kind: 'subset', set: 'main', milestone, filter: '', selection: null };
  expect(await call('markdown', { ...subject, bundle: {} })).toContain('The final answer takes at least 4.10 s');
  expect(JSON.parse(await call('evidence', { subject, withRequest: false }))).toMatchObject({ milestone });
});

it('compares at the milestone asked for', async () => {
  const { ask, call, path } = await backendWith(agentTraces());
  await call('open', { set: 'whole', paths: [path], aliases: [] });
  const pair = {
    source: { kind: 'time', time: new Date(EPOCH_MS + 330_000).toISOString() },
    swapped: false,
    groupBy: null,
  };
  const meanMs = async (at) => (await ask('comparison', { ...pair, milestone: at })).figures[0].ms.after;
  expect([await meanMs('first-content'), await meanMs(milestone)]).toEqual([400, 4100]);
});

it('offers no switch where no request has a later answer', async () => {
  const { ask } = await backendWith(twoCalls());
  expect(await ask('counts', { requestId: null })).toMatchObject({ hasTwoMilestones: false });
});
