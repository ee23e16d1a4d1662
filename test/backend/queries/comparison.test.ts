import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { backendHandlers } from '../../../src/backend/handlers';
import { english } from '../../../src/core/text/message';
import { pairTitle } from '../../../src/protocol/comparison';
import { answerLine, day, START_EPOCH_MS, traceIdOf, traceLine } from '../../support/traces';

const folder = mkdtempSync(join(tmpdir(), 'ttft-pair-'));
afterAll(() => rmSync(folder, { recursive: true }));

const options = { signal: new AbortController().signal, onProgress() {} };
const pair = {
  source: { kind: 'sets', names: { before: 'a', after: 'b' }, byTime: false },
  swapped: false,
  filter: '',
  groupBy: null,
};

async function backendWith(texts, thresholds?, excerpt?) {
  const backend = backendHandlers();
  const open = (set, text) => {
    writeFileSync(join(folder, `${set}.jsonl`), text);
    return backend.open(
      { set, paths: [join(folder, `${set}.jsonl`)], aliases: [], thresholds, excerpt, mayBeEmpty: true },
      options,
    );
  };
  for (const [set, text] of Object.entries(texts)) await open(set, text);
  const ask = (name, params) => backend.query({ name, params: { ...pair, from: 0, count: 100, ...params } }, options);
  return { backend, open, ask };
}

const DAYS = { before: day(0, 100), after: day(1000, 400) };

describe("a comparison's queries", () => {
  it("follow the editor's thresholds, and a new reading", async () => {
    expect((await (await backendWith(DAYS, { minChangeMs: 500 })).ask('comparison')).verdict).toBe('unchanged');
    const { ask, open } = await backendWith(DAYS);
    expect((await ask('comparison')).change.totalMs).toBe(300);
    await open('after', day(1000, 600));
    expect((await ask('comparison')).change.totalMs).toBe(500);
  });

  it('list the requests behind a figure, and all of a side that has none', async () => {
    const { ask } = await backendWith(DAYS);
    const listOf = (side, behind) => ask('comparedRequests', { side, behind, id: null });
    const where = [{ key: 'cloud.region', op: '=', value: 'eu' }];
    expect((await listOf('before', { kind: 'group', where })).total).toBe(10);
    expect((await listOf('after', { kind: 'percentile', percentile: 95 })).total).toBe(2);
    const step = await listOf('after', { kind: 'part', label: 'retrieve_documents', service: 'rag-api' });
    expect(step.rows[0].figure.ms).toBe(400);
    const { key } = (await ask('comparison')).diagnosis.hypotheses[0].requests.handle;
    expect(await listOf('after', { kind: 'finding', key })).toMatchObject({ total: 40, isWidened: false });
    expect(await listOf('before', { kind: 'finding', key })).toMatchObject({ total: 40, isWidened: true });
  });

  it("give a hypothesis's interval the comparison's confidence", async () => {
    const { diagnosis } = await (await backendWith(DAYS)).ask('comparison');
    expect(diagnosis.hypotheses[0].confidence).toBe(99);
  });

  it('name the side of a problem, and do not tick much longer prompts as alike', async () => {
    const longer = DAYS.after.replace(/"intValue":100(\d)/g, '"intValue":300$1');
    const { ask } = await backendWith({ ...DAYS, after: longer + answerLine(2000, 400).slice(0, 90) });
    const { problems, fairness } = await ask('comparison');
    expect(problems.items.map(english)).toEqual([expect.stringMatching(/^After, .*after\.jsonl/)]);
    expect(fairness.find(({ id }) => id === 'input-tokens').status).toBe('differs');
  });

  it('answer when the filter leaves nothing', async () => {
    const { ask } = await backendWith(DAYS);
    const filter = 'cloud.region = mars';
    expect(await ask('comparison', { filter })).toMatchObject({ verdict: 'inconclusive', change: null });
    expect(await ask('comparedRequests', { filter, side: 'after', behind: null, id: null })).toMatchObject({
      total: 0,
      chosen: null,
    });
    expect((await ask('comparedTree', { filter, toggled: [] })).total).toBe(0);
  });

  it('open a large call tree only where it changed', async () => {
    const trace = (slowMs) =>
      traceLine(0, [
        { name: 'job', ms: [0, 500 + slowMs] },
        { name: 'steady', ms: [0, 500] },
        { name: 'changed', ms: [500, 500 + slowMs] },
        { name: 'inner', ms: [500, 500 + slowMs], parent: 2 },
        ...Array.from({ length: 50 }, (_, at) => ({
          // Names that share a stem would be folded into one step.
          name: `${'ghijklmnop'[at % 10]}${'qrstu'[Math.floor(at / 10)]}`,
          ms: [10 * at, 10 * at + 10],
          parent: 1,
        })),
      ]);
    const { ask } = await backendWith({ before: trace(100), after: trace(400) });
    const { rows } = await ask('comparedTree', { toggled: [] });
    expect(rows.map(({ name, ownChangeMs }) => [name, ownChangeMs])).toEqual([
      ['job', 0],
      ['steady', 0],
      ['changed', 0],
      ['inner', 300],
    ]);
    expect((await ask('comparedTree', { toggled: [rows[1].key] })).total).toBe(54);
  });

  it('say which side a time range has emptied', async () => {
    const excerpt = { sinceEpochMs: START_EPOCH_MS + 3_600_000 };
    const two = await backendWith(DAYS, undefined, excerpt);
    const one = await backendWith({ whole: DAYS.before + DAYS.after }, undefined, excerpt);
    const byLabel = { kind: 'label', key: 'cloud.region', values: { before: 'mars', after: 'eu' } };
    for (const [{ ask }, source] of [
      [two, pair.source],
      [one, { kind: 'time', time: '2026-01-12T09:30' }],
      [one, byLabel],
    ]) {
      const { headline, isExcerpt } = await ask('comparison', { source });
      expect([english(headline.answer), isExcerpt]).toEqual(['Inconclusive: "Before" has no requests', true]);
      expect((await ask('comparedRequests', { source, side: 'before', behind: null, id: null })).total).toBe(0);
    }
  });

  it('name the sides in the order of a swap', async () => {
    const { names } = await (await backendWith(DAYS)).ask('comparison', { swapped: true });
    const titles = [
      pairTitle(pair.source, true, names),
      pairTitle({ kind: 'label', key: 'version', values: { before: '1', after: '2' } }, true),
      pairTitle({ kind: 'time', time: '09:30' }, true),
    ];
    expect(titles.map(english)).toEqual(['b ↔ a', 'version: 2 ↔ 1', 'From ↔ until 09:30']);
  });

  async function exported(texts, format, more = {}) {
    const path = join(folder, `report.${format}`);
    await (await backendWith(texts)).backend.writeComparison({ pair, format, path, target: path, bundle: {}, ...more });
    return readFileSync(path, 'utf8');
  }

  it('export each request of both sides as CSV', async () => {
    const [head, ...rows] = (await exported(DAYS, 'csv'))
      .trim()
      .split('\r\n')
      .map((line) => line.split(','));
    expect(rows.map((row) => `${row[head.indexOf('side')]} ${row[head.indexOf('ttftMs')]}`)).toEqual([
      ...Array(40).fill('before 400'),
      ...Array(40).fill('after 700'),
    ]);
  });

  it('draw the two requests on show in the HTML, on one scale, and the sides in no colour of a slice', async () => {
    const shown = { behind: null, requestIds: { before: null, after: traceIdOf(2000) } };
    const html = await exported({ ...DAYS, after: DAYS.after + answerLine(2000, 1300) }, 'html', { shown });
    const waterfalls = html.split('<div class="waterfall">').slice(1);
    const [before, after] = waterfalls.map((part) =>
      Number(/retrieve_documents <small>.*?width:([\d.]+)%/s.exec(part)[1]),
    );
    expect([waterfalls.length, html.includes(traceIdOf(2000))]).toEqual([2, true]);
    expect(after / before).toBeCloseTo(1300 / 100, 0);
    expect(html).not.toMatch(/stroke="var\(--T\d\)"|CANARY/);
  });

  it('never write a report over an input', async () => {
    const { backend } = await backendWith(DAYS);
    const path = join(folder, 'before.jsonl');
    await expect(backend.writeComparison({ pair, format: 'json', path, target: path })).rejects.toThrow(
      'one of the files being read',
    );
  });
});
