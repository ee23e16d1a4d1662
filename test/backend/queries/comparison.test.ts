import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { backendHandlers } from '../../../src/backend/handlers';
import { day, traceLine } from '../../support/traces';

const folder = mkdtempSync(join(tmpdir(), 'ttft-pair-'));
afterAll(() => rmSync(folder, { recursive: true }));

const options = { signal: new AbortController().signal, onProgress() {} };
const pair = {
  source: { kind: 'sets', names: { before: 'a', after: 'b' }, byTime: false },
  swapped: false,
  filter: '',
  groupBy: null,
};

async function backendWith(texts, thresholds) {
  const backend = backendHandlers();
  const open = (set, text) => {
    writeFileSync(join(folder, `${set}.jsonl`), text);
    return backend.open({ set, paths: [join(folder, `${set}.jsonl`)], aliases: [], thresholds }, options);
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
          name: `part-${'x'.repeat(at + 1)}`,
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

  it('never write a report over an input', async () => {
    const { backend } = await backendWith(DAYS);
    const path = join(folder, 'before.jsonl');
    await expect(backend.writeComparison({ pair, format: 'json', path, target: path })).rejects.toThrow(
      'one of the files being read',
    );
  });
});
