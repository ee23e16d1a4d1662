import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { compare } from '../../src/core/compare';
import { english } from '../../src/core/text/message';
import { openSet } from '../../src/backend/open-set';

const corpus = process.env.TTFT_CORPUS;

async function sideOf(path) {
  const set = await openSet([join(corpus, path)]);
  return { name: path, set, requests: set.requests };
}

const faults = (corpus ? readdirSync(join(corpus, 'labelled')) : []).filter((name) => name.includes('-ts-'));

describe.skipIf(!corpus)('the comparison of real recordings', () => {
  it('traces a new template to its longer prompts', async () => {
    const [before, after] = await Promise.all(
      ['before', 'after'].map((side) => sideOf(`captured/pair/${side}/traces.otlp.jsonl`)),
    );
    const { verdict, change, diagnosis } = compare({ before, after });
    expect([verdict, diagnosis.hypotheses[0].cause]).toEqual(['regressed', 'input-size']);
    // The recording's own truth: a mean of 987.5 ms, then 1,409.2 ms.
    expect(change.totalMs).toBeCloseTo(421.7, -1);
    expect(diagnosis.hypotheses[0].evidenceFor.map(english).join(' ')).toContain('v11 → v12');
    expect(diagnosis.missingEvidence.map(({ id }) => id)).toContain('missing.provider');
    expect(english(diagnosis.experiments[0].title)).toBe('v11 against v12 under matched load');
    expect(JSON.stringify(diagnosis)).not.toMatch(/root cause|roll back|CANARY/i);
  });

  it.each(faults)('puts the service of %s first', async (name) => {
    const { diagnosis } = compare({
      before: await sideOf('labelled/calm.json.gz'),
      after: await sideOf(`labelled/${name}`),
    });
    expect(diagnosis.hypotheses[0].service).toBe(/ts-.*service/.exec(name)[0]);
  });

  it('draws no verdict from the halves of one run with one burst', async () => {
    const run = await sideOf('public/otlp-jsonl/vllm-codellama-heavy-queueing.json');
    const middle = run.requests.length >> 1;
    const [early, late] = [run.requests.slice(0, middle), run.requests.slice(middle)].map((requests) => ({
      ...run,
      requests,
    }));
    for (const sides of [
      { before: early, after: late },
      { before: late, after: early },
    ]) {
      expect(compare(sides)).toMatchObject({ verdict: 'inconclusive', reason: 'one-episode' });
    }
  });
});
