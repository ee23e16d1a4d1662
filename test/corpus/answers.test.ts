/** A real service, recorded before and after each change, and during three real incidents. */
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openSet } from '../../src/backend/open-set';
import { diagnose } from '../../src/core/diagnosis';
import { lowerMs } from '../../src/core/model/measure';
import { summaryAt } from '../../src/core/report/json';
import { english } from '../../src/core/text/message';
import { Recording, whatIf } from '../../src/core/what-if';

const corpus = process.env.TTFT_CORPUS;
const open = (name) => openSet([join(corpus, 'field/answers', `${name}.otlp.jsonl.gz`)]);

describe.skipIf(!corpus)('answers about real recordings', () => {
  it.each([
    ['in-series', { type: 'parallel', steps: ['load_profile', 'ai.embed'] }, 'really-parallel'],
    ['in-series', { type: 'remove', step: 'rerank' }, 'really-remove'],
    ['three-searches', { type: 'scale', step: 'search_web', share: 0.25 }, 'really-scale-beside-others'],
  ])('estimates from %s what %j really gave', async (before, change, changed) => {
    const { after, scope } = whatIf(new Recording(await open(before)), [change]);
    const real = summaryAt((await open(changed)).requests, scope);
    const errorOf = (key) => Math.abs(lowerMs(after[key]) / lowerMs(real[key]) - 1);
    expect(errorOf('mean')).toBeLessThan(0.05);
    expect(errorOf('p95')).toBeLessThan(0.1);
  });

  it.each([
    ['blocked-event-loop', 'host-contention', '/export'],
    ['pool-used-up', 'app-step', '/report'],
  ])('names the route beside the incident in %s', async (name, cause, route) => {
    const { incidents, hypotheses } = diagnose(await open(name));
    expect(incidents).toMatchObject([{ untilEpochMs: expect.any(Number) }]);
    expect(english(incidents[0].alongside[0])).toContain(route);
    expect(hypotheses[0].cause).toBe(cause);
  });

  it('tells a change that lasts from a steady run', async () => {
    expect(diagnose(await open('lasting-change')).incidents).toMatchObject([
      { subject: 'search_vector', untilEpochMs: null },
    ]);
    expect(diagnose(await open('in-series')).incidents).toEqual([]);
  });
});
