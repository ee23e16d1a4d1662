import { describe, expect, it } from 'vitest';
import { errorsOnGraph } from '../../../bench/what-if/graphs';
import { lowerMs } from '../../../src/core/model/measure';
import { english } from '../../../src/core/text/message';
import { Recording, stepCosts, whatIf } from '../../../src/core/what-if';
import { chat, open, otlp, post, server, span } from '../traces';

/** profile 100, then web 400 beside wiki 250, then rerank 200, then the model: 200 ms and 0.1 ms a token. */
function recording({ isForwarded = true } = {}) {
  const traces = Array.from({ length: 40 }, (_, i) => {
    const [at, tokens] = [i * 10_000, i % 2 ? 2000 : 4000];
    const firstMs = at + 900 + tokens / 10;
    const events = isForwarded ? [['ttft.first_content.forwarded', firstMs]] : [];
    const root = server('POST /ask', at, at + 3000, { events }, [
      span('load_profile', at, at + 100),
      span('search_web', at + 100, at + 500),
      span('search_wiki', at + 100, at + 350),
      span('rerank', at + 500, at + 700),
      chat(at + 700, at + 2900, { firstContentMs: firstMs, attributes: { 'gen_ai.usage.input_tokens': tokens } }),
    ]);
    return otlp(root, (i + 1).toString(16).padStart(32, '0'));
  });
  return new Recording(open(traces.join('\n')));
}

const MEAN_MS = 1200;
const recorded = recording();

describe('a change', () => {
  it.each([
    [[{ type: 'remove', step: 'rerank' }], 200],
    [[{ type: 'set', step: 'rerank', ms: 50 }], 150],
    [[{ type: 'scale', step: 'rerank', share: 2 }], -200],
    [[{ type: 'scale', step: 'search_web', share: 0.25 }], 150],
    [[{ type: 'remove', step: 'search_wiki' }], 0],
    [
      [
        { type: 'remove', step: 'search_web' },
        { type: 'remove', step: 'search_wiki' },
      ],
      400,
    ],
    [[{ type: 'parallel', steps: ['load_profile', 'search_web', 'search_wiki'] }], 100],
    [[{ type: 'input-tokens', share: 0.5 }], 150],
  ])('%j saves %d ms', (changes, savedMs) => {
    const result = whatIf(recorded, changes);
    expect(result.savedMs).toBeCloseTo(savedMs, 0);
    expect(result.after.mean.ms).toBeCloseTo(MEAN_MS - savedMs, 0);
    expect(result.changes.reduce((sum, change) => sum + change.savedMs, 0)).toBeCloseTo(savedMs, 0);
  });

  it('caches about the share that it is given', () => {
    const { savedMs } = whatIf(recorded, [{ type: 'cache', step: 'rerank', share: 0.6 }]);
    expect(Math.abs(savedMs - 120)).toBeLessThanOrEqual(10);
  });

  it('keeps a bounded wait bounded', () => {
    const { after } = whatIf(recording({ isForwarded: false }), [{ type: 'remove', step: 'rerank' }]);
    expect(after.mean.basis).toBe('bounded');
    expect(lowerMs(after.mean)).toBeCloseTo(MEAN_MS - 200, 0);
  });

  it('says that timing cannot show whether steps may overlap', () => {
    const { assumptions } = whatIf(recorded, [{ type: 'parallel', steps: ['load_profile', 'search_web'] }]);
    expect(assumptions.map(english).join()).toMatch(/cannot show whether one step needs/);
  });

  it('offers the nearest names for an unknown step', () => {
    expect(() => whatIf(recorded, [{ type: 'remove', step: 'rernk' }])).toThrow(/nearest names are "rerank"/);
  });
});

describe('a target', () => {
  it('is reached by a few changes', () => {
    const { target, changes, after } = whatIf(recorded, [], { ms: 1100, percentile: 95 });
    expect(target.isReached).toBe(true);
    expect(changes.length).toBeLessThanOrEqual(3);
    expect(after.p95.ms).toBeLessThanOrEqual(1100);
  });

  it("is out of reach below the model's own time", () => {
    const { target } = whatIf(recorded, [], { ms: 300, percentile: 95 });
    expect(target.isReached).toBe(false);
    expect(target.floorMs).toBeCloseTo(600, 0);
  });
});

it('lists a step off the critical path, with nothing to save', () => {
  const costs = Object.fromEntries(
    stepCosts(recorded).map((step) => [step.label, [step.time.p50.ms, step.savedMsIfFree]]),
  );
  expect(costs).toMatchObject({ search_web: [400, 150], search_wiki: [250, 0], rerank: [200, 200] });
});

it("saves a gateway's own time, which has no span", () => {
  const app = server('POST /ask', 150, 1000, { service: 'app' }, [chat(160, 990, { firstContentMs: 500 })]);
  const root = server('POST /api', 0, 1001, { service: 'gateway' }, [
    post('http://app.test/ask', 150, 1001, {}, [app]),
  ]);
  expect(whatIf(new Recording(open(otlp(root))), [{ type: 'remove', step: 'gateway queue' }]).savedMs).toBeCloseTo(
    150,
    -1,
  );
});

it('saves the wait for a pool, which is usually shorter than a tick of the clock', () => {
  const traces = Array.from({ length: 20 }, (_, i) => {
    const [at, waitMs] = [i * 10_000, i < 5 ? 800 : 0];
    const root = server('POST /ask', at, at + 2000, {}, [
      span('pool.acquire', at + 1, at + 1.1 + waitMs),
      span('query', at + 1 + waitMs, at + 21 + waitMs),
      chat(at + 21 + waitMs, at + 1900, { firstContentMs: at + 421 + waitMs }),
    ]);
    return otlp(root, (i + 1).toString(16).padStart(32, '0'));
  });
  expect(
    whatIf(new Recording(open(traces.join('\n'))), [{ type: 'remove', step: 'pool.acquire' }]).savedMs,
  ).toBeCloseTo(200, -1);
});

it.each([0, 1, 2, 3, 4, 5, 6, 7])('comes close to the change really made on random call graph %d', (seed) => {
  const errors = errorsOnGraph(seed);
  expect(errors.mean).toBeLessThan(0.05);
  expect(errors.p95).toBeLessThan(0.1);
});
