import { describe, expect, it } from 'vitest';
import { english } from '../../../src/core/text/message';
import { CHAT, day, dayWithSpike, START_EPOCH_MS, traceIdOf, traceLine } from '../../support/traces';
import { backendWith } from './support';

const SEARCH = 'retrieve_documents';
const NOTHING_TRIED = { trials: [], target: null, isSeeking: false };

describe('the first screen', () => {
  it("marks an incident, and leads to its suspect's span and to its requests", async () => {
    const { ask } = await backendWith(day(0, 100) + day(40, 800));
    const { incidents, examples } = await ask('summary');
    expect(incidents).toMatchObject([{ fromEpochMs: START_EPOCH_MS + 400_000, untilEpochMs: null }]);
    const { requestId: id, index } = incidents[0].suspect;
    expect((await ask('spanDetails', { id, index })).row).toMatchObject({ label: SEARCH, durationMs: 800 });
    const waits = await Promise.all(examples.map(({ requestId }) => ask('waterfall', { id: requestId })));
    expect(waits.map(({ ttft }) => ttft.ms)).toEqual([1100, 400]);

    const selection = { kind: 'incident', rank: 0, side: 'before', title: '' };
    const { rows } = await ask('steps', { selection });
    expect(rows.find(({ label }) => label === SEARCH)).toMatchObject({ p50Ms: 100, savedMsIfFree: 100 });
  });

  it("lists a finding's requests without losing the request that it is about", async () => {
    const { ask } = await backendWith(dayWithSpike());
    const requestId = traceIdOf(60);
    const { observations } = await ask('diagnosis', { kind: 'request', id: requestId });
    const listed = { kind: 'finding', handle: observations[0].requests.handle, title: '' };
    expect((await ask('requests', { selection: listed })).total).toBe(119);
    expect(await ask('counts', { requestId, listed })).toMatchObject({ requestId, selected: null });
  });

  it('lists the requests with no model call only when asked', async () => {
    const { ask } = await backendWith(day(0, 100) + traceLine(50, [{ name: 'POST /upload', ms: [0, 5000] }]));
    expect(await ask('requests', { onlyModelRequests: true })).toMatchObject({ total: 40, others: 1 });
    expect(await ask('requests')).toMatchObject({ total: 41, others: 1 });
  });

  it('merges key presses with clicks, and times a step in the requests that have it', async () => {
    const line = (number: number) =>
      traceLine(number, [
        { name: number % 2 ? 'click' : 'keydown', ms: [0, 1000] },
        ...(number === 0 ? [{ name: 'handshake', ms: [0, 200] as [number, number] }] : []),
        { name: 'chat small', ms: [200, 1000], attributes: CHAT },
      ]);
    const { rows } = await (await backendWith([0, 1, 2, 3].map(line).join(''))).ask('callTree');
    expect(rows.map(({ name }) => english(name))).toEqual(['Key press or click', 'handshake', 'chat small']);
    expect(rows[1]).toMatchObject({ durationMs: 200, calls: 1, requestShare: 0.25, criticalMs: 50 });
  });
});

describe('the what-if tab', () => {
  it('suggests changes, and counts only those that are on and can be made', async () => {
    const { ask } = await backendWith(day(0, 400));
    const halved = { type: 'scale', step: SEARCH, share: 0.5 };
    expect((await ask('whatIf', NOTHING_TRIED)).trials).toMatchObject([{ change: halved, isOn: false, savedMs: 200 }]);

    const trials = [
      { change: { type: 'set', step: SEARCH, ms: 100 }, isOn: true },
      { change: { type: 'remove', step: 'gone' }, isOn: true },
      { change: { type: 'scale', step: 'model', share: 0.5 }, isOn: false },
    ];
    const estimate = await ask('whatIf', { ...NOTHING_TRIED, trials });
    expect(english(estimate.title)).toContain('from 700 ms to about 400 ms');
    expect(estimate.trials.map(({ savedMs }) => savedMs)).toEqual([300, 0, 150]);
    expect(english(estimate.trials[1].problem)).toContain('"gone"');
  });

  it('looks for a way to a target only when asked, and says when there is none', async () => {
    const { ask } = await backendWith(day(0, 400));
    const toward = (ms, isSeeking) => ask('whatIf', { trials: [], target: { ms, percentile: 95 }, isSeeking });
    expect((await toward(550, false)).trials).toMatchObject([{ isOn: false }]);
    expect((await toward(550, true)).trials).toMatchObject([{ isOn: true, savedMs: 200 }]);
    expect(english((await toward(200, true)).verdict)).toMatch(/out of reach.*300 ms/);
  });
});
