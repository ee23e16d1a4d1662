import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { english } from '../../../src/core/text/message';
import { answerLine, CHAT, dayWithSpike, fixture, START_EPOCH_MS, traceIdOf, traceLine } from '../../support/traces';
import { backendWith } from './support';

const lengthOf = (bar) => bar.pieces.reduce((sum, piece) => sum + piece.ms, bar.unresolvedMs);
const SPIKE = { kind: 'region', plot: 'time', x: [START_EPOCH_MS, START_EPOCH_MS + 1_200_000], y: [1000, 3000] };

describe('queries about a set', () => {
  it('gives percentiles by scope, and says which scopes are unknown', async () => {
    const { metrics, cohorts } = await (await backendWith(dayWithSpike())).ask('overview');
    const row = (metric) => metrics.find((other) => other.metric === metric);
    expect([row('application').p50.ms, row('application').p95.ms, row('modelCall').p95.ms]).toEqual([400, 2400, 300]);
    expect(row('client')).toMatchObject({ known: 0, p50: { basis: 'unknown' } });
    expect(lengthOf(cohorts[0].bar)).toBeCloseTo(400);
  });

  it('counts the figures that are more than bounds', async () => {
    const unmarked = traceLine(3, [
      { name: 'POST /answer', ms: [0, 900] },
      { name: 'chat', ms: [100, 800], attributes: CHAT },
    ]);
    const { metrics } = await (await backendWith(answerLine(1, 100) + answerLine(2, 100) + unmarked)).ask('overview');
    expect(metrics.find(({ metric }) => metric === 'modelCall')).toMatchObject({ known: 3, exact: 2 });
  });

  it('applies one filter to every view', async () => {
    const { ask } = await backendWith(dayWithSpike());
    const eu = { filter: 'cloud.region = eu' };
    expect((await ask('counts', eu)).filtered).toBe(30);
    expect((await ask('requests', eu)).total).toBe(30);
    for (const name of ['overview', 'streaming', 'callTree']) expect((await ask(name, eu)).requests).toBe(30);
    expect((await ask('plot', { ...eu, plot: 'time' })).requests).toBe(30);
  });

  it('completes keys and values', async () => {
    const { ask } = await backendWith(dayWithSpike());
    expect((await ask('completions', { text: 'ttft > 1s regi' }))[0].text).toBe('ttft > 1s cloud.region = ');
    expect((await ask('completions', { text: 'cloud.region != e' })).map(({ text }) => text)).toEqual([
      'cloud.region != eu ',
    ]);
  });

  it('sorts, and gives only the rows asked for', async () => {
    const { ask } = await backendWith(dayWithSpike());
    const table = await ask('requests', { from: 8, count: 4 });
    expect(table.rows.map((row) => row.ttft.ms)).toEqual([2400, 2400, 400, 400]);
    const latestFirst = { sort: { column: 'start', descending: true } };
    expect(await ask('requestPosition', { ...latestFirst, id: traceIdOf(117) })).toBe(2);
  });

  it('counts every request once in each plot', async () => {
    const { ask } = await backendWith(dayWithSpike());
    for (const plot of ['time', 'distribution', 'inputTokens', 'inFlight', 'stalls', 'tokenTime']) {
      const { dots, bins } = await ask('plot', { plot });
      expect(
        [...dots, ...bins].reduce((sum, { count }) => sum + count, 0),
        plot,
      ).toBe(120);
    }
  });

  it('explains a dragged region against the rest', async () => {
    const { ask } = await backendWith(dayWithSpike());
    expect((await ask('counts', { selection: SPIKE })).selected).toBe(10);
    const [first] = (await ask('diagnosis', { kind: 'subset', selection: SPIKE })).hypotheses;
    expect(english(first.text)).toContain('retrieve_documents');
    expect(first.explainsMs).toBeCloseTo(2000);
  });

  it("finds a finding's requests by its handle, also after the file has grown", async () => {
    const { ask, path, open } = await backendWith(dayWithSpike());
    const { hypotheses } = await ask('diagnosis', { kind: 'subset', selection: SPIKE });
    const selection = { kind: 'finding', handle: hypotheses[0].requests.handle, title: '' };
    expect((await ask('counts', { selection })).selected).toBe(10);
    appendFileSync(path, answerLine(-1, 100));
    await open();
    const { rows } = await ask('requests', { selection });
    expect(rows.map((row) => row.ttft.ms)).toEqual(Array(10).fill(2400));
  });

  it('merges call trees into means that add up to the mean wait', async () => {
    const { rows } = await (await backendWith(dayWithSpike())).ask('callTree', { selection: SPIKE });
    expect(rows.map((row) => [row.name, row.criticalMs])).toEqual([
      ['POST /answer', 2400],
      ['retrieve_documents', 2100],
      ['chat small', 300],
    ]);
  });

  it('groups by a label', async () => {
    const { items } = await (await backendWith(dayWithSpike())).ask('groups', { key: 'cloud.region' });
    expect(Object.fromEntries(items.map((group) => [group.value, group.requests]))).toEqual({ eu: 30, us: 90 });
  });

  it('selects as many requests as a group counts', async () => {
    const healthCheck = traceLine(200, [{ name: 'GET /health', ms: [0, 5], attributes: { 'cloud.region': 'eu' } }]);
    const { ask } = await backendWith(dayWithSpike() + healthCheck);
    const selection = { kind: 'group', key: 'cloud.region', value: 'eu' };
    expect(await ask('counts', { selection })).toMatchObject({ all: 121, selected: 30 });
  });

  it("names a budget's scope in a plot of a wider one", async () => {
    const { ask, folder, open } = await backendWith(dayWithSpike());
    expect(await ask('plot', { plot: 'time' })).toMatchObject({ budgetMs: 500, budgetScope: null });
    const budgets = [{ metric: 'modelCall', limitMs: 350 }];
    writeFileSync(join(folder, 'ttft-lens.json'), JSON.stringify({ version: 1, budgets }));
    await open();
    expect(await ask('plot', { plot: 'time' })).toMatchObject({ budgetMs: 350, budgetScope: 'modelCall' });
  });

  it('names no slowest 5% of a few answers', async () => {
    const { ask } = await backendWith(answerLine(0, 100) + answerLine(1, 100));
    expect((await ask('streaming')).tokensPerSecond).toEqual({ known: 2, p50: 50, p5: null });
  });

  it('gives the pace of the answers', async () => {
    const { ask } = await backendWith(dayWithSpike());
    expect((await ask('streaming')).tokensPerSecond).toEqual({ known: 120, p50: 50, p5: 50 });
    expect((await ask('requestStream', { id: traceIdOf(0) })).lines[0]).toMatchObject({
      chunks: 11,
      lengthMs: 200,
      stallsMs: [],
    });
  });

  it("lets a narrower scope's figure break a budget, but never pass it", async () => {
    const { ask, folder, open } = await backendWith(dayWithSpike());
    const budgets = [
      { metric: 'client', limitMs: 1000 },
      { metric: 'client', limitMs: 5000 },
      { metric: 'application', limitMs: 5000 },
    ];
    writeFileSync(join(folder, 'ttft-lens.json'), JSON.stringify({ budgets }));
    await open();
    expect((await ask('budgets')).items.map(({ result }) => result)).toEqual(['broken', 'undecided', 'met']);
  });

  it('drops a query that is cancelled while it waits', async () => {
    const { ask, received } = await backendWith(dayWithSpike());
    const controller = new AbortController();
    const dropped = ask('overview', {}, { signal: controller.signal }).catch(() => 'dropped');
    controller.abort();
    await ask('counts');
    expect(await dropped).toBe('dropped');
    expect(received.join()).not.toContain('headline');
  });

  it('says in every report that it is of a selection', async () => {
    const { call, folder } = await backendWith(dayWithSpike());
    const subject = { kind: 'subset', bundle: {}, set: 'main', filter: '', selection: SPIKE };
    expect(await call('markdown', subject)).toContain('10 of 120 selected');
    expect(await call('evidence', { subject, withRequest: false })).toContain('10 of 120 selected');
    for (const format of ['html', 'markdown', 'json']) {
      const path = join(folder, `report.${format}`);
      await call('writeReport', { ...subject, format, waterfallIds: [], path, target: path });
      expect(readFileSync(path, 'utf8'), format).toContain('10 of 120 selected');
    }
  });

  it('never writes a report over an input file', async () => {
    const { call, path } = await backendWith(dayWithSpike());
    const report = { set: 'main', filter: '', selection: null, format: 'csv', waterfallIds: [], path, target: path };
    await expect(call('writeReport', report)).rejects.toThrow('one of the files being read');
    expect(readFileSync(path, 'utf8')).toBe(dayWithSpike());
  });

  const AWKWARD = [
    'hostile-text.json',
    'parent-cycle.json',
    'missing-parent.json',
    'end-before-start.json',
    'beacons.jsonl',
    'time-null.har',
    'role-then-reasoning.har',
    'engine-clock-an-hour-off.json',
  ];
  it.each(AWKWARD)('answers every query on %s, and on none of its requests', async (name) => {
    const { ask, received } = await backendWith(fixture(`awkward/${name}`));
    for (const filter of ['', 'no-such-word']) {
      for (const query of [
        'counts',
        'overview',
        'requests',
        'callTree',
        'streaming',
        'sources',
        'budgets',
        'columns',
        'summary',
        'steps',
        'changeable',
      ])
        await ask(query, { filter });
      await ask('diagnosis', { kind: 'subset', filter });
      for (const plot of ['time', 'distribution', 'inputTokens', 'inFlight']) {
        const { x, y } = await ask('plot', { plot, filter });
        for (const { domain } of [x, y]) expect(domain[1]).toBeGreaterThan(domain[0]);
      }
    }
    for (const { id } of (await ask('requests')).rows) {
      await ask('diagnosis', { kind: 'request', id });
      expect((await ask('waterfall', { id })).placedMs.every(Number.isFinite)).toBe(true);
      for (const { index } of (await ask('waterfallRows', { id })).rows) await ask('spanDetails', { id, index });
    }
    expect(received.join()).not.toMatch(/NaN|undefined/);
  });
});
