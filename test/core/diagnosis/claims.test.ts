/** The diagnosis says no more, and no less, than the requests show. */
import { expect, it } from 'vitest';
import { diagnose, headline } from '../../../src/core/diagnosis';
import { bounded, measured } from '../../../src/core/model/measure';
import { english } from '../../../src/core/text/message';
import { firstFor, segment, setOf } from './records';

const observation = (set, wanted) => diagnose(set).observations.find(({ id }) => id === wanted);
const call = (ms, more = {}) => segment('model-call', 'llm', ms, more);

it('counts requests that fail before their model call, on the routes that answer', () => {
  const set = setOf(110, (index) => {
    const early = { llm: false, status: 'error', ledger: [segment('app-step', 'lookup', 20)] };
    if (index >= 100) return { ...early, labels: { route: '/health' } };
    return { labels: { route: '/ask' }, ...(index % 2 ? early : { ledger: [call(300)] }) };
  });
  expect(observation(set, 'failed').args).toEqual({ count: 50, total: 100 });
});

it('does not call a step normal because half of all requests are slow in it', () => {
  const set = setOf(200, (index, draw) => ({
    labels: { route: index % 2 ? '/a' : '/b' },
    ledger: [segment('app-step', 'lookup', index % 2 ? 900 : 100), call(draw.ms(50))],
  }));
  const first = firstFor(diagnose(set), 'tail');
  expect(first.subject).toBe('lookup');
  expect(first.evidenceAgainst.map(({ id }) => id)).not.toContain('spread.below');
});

it('puts a step in every slice that its time may be in', () => {
  const set = setOf(30, () => ({ ledger: [call(80), call(900, { slices: ['T4', 'T5'] })] }));
  const first = firstFor(diagnose(set), 'typical');
  expect(first.slices).toEqual(['T4', 'T5']);
  expect(first.evidenceAgainst.map(({ id }) => id)).toContain('model-call.with-forwarding');
});

it("names the budget's scope where the headline's is wider", () => {
  const set = setOf(100, (index) => ({
    atMs: index * 72_000,
    ledger: [call(600), segment('client-render', 'paint', 400, { scope: 'perceived' })],
    scope: 'perceived',
    metrics: { perceived: measured(1000), client: measured(600) },
  }));
  expect(english(observation(set, 'budget.hours'))).toMatch(/scope: Client.*P50 600 ms/i);
  const noteOf = (config) =>
    headline({ ...set, config }, set.requests).detail.find(({ id }) => id === 'headline.over-budget');
  expect(english(noteOf({ ...set.config, budgets: [{ metric: 'client', percentile: 95, limitMs: 500 }] }))).toMatch(
    /client/i,
  );
  expect(noteOf(set.config), 'a guideline does not lead the page').toBeUndefined();
});

it('gives lower bounds as such', () => {
  const draft = (gapMs) => (index) => {
    const ms = index % 2 ? 4000 : 2000;
    const client = bounded(ms, null);
    return { atMs: index * gapMs, ledger: [call(ms)], scope: 'client', metrics: { client } };
  };
  expect(english(observation(setOf(100, draft(72_000)), 'budget.hours'))).toContain('P95 ≥ 4.00 s');
  expect(english(observation(setOf(100, draft(1000)), 'tail.known-part'))).toContain('are known to wait');
  expect(english(observation(setOf(100, draft(1000)), 'given-up'))).toMatch(/^At least/);
});

it('takes only those above a tie for slow, where most waits are equal', () => {
  const set = setOf(90, (index) => ({ ledger: [segment('app-step', 'lookup', index % 13 ? 100 : 2100), call(300)] }));
  expect(observation(set, 'all-alike')).toBeUndefined();
  expect(observation(set, 'tail').args).toMatchObject({ count: 7, slowMs: 2400, typicalMs: 400 });
});

it('gives a share of the known wait where the wait is a lower bound', () => {
  const titleWith = (application) => {
    const ledger = [segment('app-step', 'lookup', 600), call(400)];
    return english(firstFor(diagnose(setOf(30, () => ({ ledger, metrics: { application } }))), 'typical').title);
  };
  expect(titleWith(measured(1000))).toBe('lookup takes 60% of the wait');
  expect(titleWith(bounded(1000, 1500))).toBe('lookup takes 60% of the known wait');
});

it("gives a cohort's own prompt size under a title that names it", () => {
  const set = setOf(200, (index) => {
    const inputTokens = (index % 2 ? 2000 : 500) + (index % 20) * 10;
    return { inputTokens, labels: { template: index % 2 ? 'long' : 'short' }, ledger: [call(inputTokens / 2)] };
  });
  const { where, evidenceFor } = firstFor(diagnose(set), 'typical');
  expect(where).toMatchObject([{ value: 'long' }]);
  // The odd numbers below 20 average 10.
  expect(evidenceFor.find(({ id }) => id === 'input-size.typical-tokens').args).toEqual({ tokens: 2100 });
});

it('asks for no probe in what `measure` recorded', () => {
  const missingIn = (service) =>
    diagnose(setOf(30, () => ({ labels: { service }, ledger: [call(400)] }))).missingEvidence.map(({ id }) => id);
  expect(missingIn('shop')).toContain('missing.client');
  expect(missingIn('ttft-lens-measure')).not.toContain('missing.client');
});

it.each([
  ['langsmith', 'model.stream(messages)'],
  ['vercel-ai', 'streamText('],
  ['otel-genai', 'chat.completions.create('],
])('writes the first-content snippet for the library behind %s', (producer, call) => {
  const ledger = [segment('app-step', 'lookup', 100)];
  const set = setOf(5, () => ({ ledger, unresolvedMs: 900, call: { row: 0 }, producers: ['otel-http', producer] }));
  expect(diagnose(set).missingEvidence.find(({ id }) => id === 'missing.first-content').snippet.code).toContain(call);
});
