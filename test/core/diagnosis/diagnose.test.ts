import { describe, expect, it } from 'vitest';
import { diagnose, diagnoseRequest, diagnoseSelection, headline } from '../../../src/core/diagnosis';
import { sampleSize } from '../../../src/core/stats/distributions';
import { PARTS } from '../../../src/core/model/request';
import { bounded, measured } from '../../../src/core/model/measure';
import { english } from '../../../src/core/text/message';
import { firstFor, segment, setOf, START_EPOCH_MS, wordsOf } from './records';

const labelsFrom = (draw) => ({
  zone: draw.of(['n', 'e', 's', 'w']),
  plan: draw.of(['free', 'team', 'pro']),
  shard: draw.of(['a', 'b', 'c', 'd', 'e', 'f']),
});

/** A service in which `extraMs` slows the lookup. */
const service = (count, extraMs, options?) =>
  setOf(
    count,
    (i, draw) => {
      const labels = labelsFrom(draw);
      const lookup = segment('app-step', 'kb.lookup', draw.ms(120) + extraMs(labels, i, draw));
      return { labels, ledger: [lookup, segment('model-call', 'llm', draw.ms(400))] };
    },
    options,
  );

describe('cohorts', () => {
  it.each([48, 400, 5000])('names the step and the label among %i requests', (count) => {
    const first = firstFor(diagnose(service(count, ({ zone }) => (zone === 'w' ? 900 : 0))), 'tail');
    expect(first).toMatchObject({ cause: 'app-step', subject: 'kb.lookup', service: 'helpdesk' });
    expect(first.where).toEqual([{ key: 'zone', op: '=', value: 'w' }]);
  });

  it('needs two labels where only their overlap is slow', () => {
    const set = service(900, ({ zone, plan }) => (zone === 'w' && plan === 'pro' ? 900 : 0));
    expect(
      firstFor(diagnose(set), 'tail')
        .where.map(({ value }) => value)
        .sort(),
    ).toEqual(['pro', 'w']);
  });

  it('names two slow values by leaving out the others', () => {
    const { where } = firstFor(diagnose(service(600, ({ zone }) => (zone === 'w' || zone === 'n' ? 900 : 0))), 'tail');
    expect(where.map(({ op, value }) => op + value).sort()).toEqual(['!=e', '!=s']);
  });

  it('finds a cohort in which only some requests are hit', () => {
    const set = service(1000, ({ plan }, _, draw) => (plan === 'free' && draw.unit() < 0.2 ? 1500 : 0));
    expect(firstFor(diagnose(set), 'tail').where).toEqual([{ key: 'plan', op: '=', value: 'free' }]);
  });

  it('says when two labels cannot be told apart', () => {
    const set = service(200, ({ zone }) => (zone === 'w' ? 900 : 0));
    for (const { labels } of set.requests) labels.cluster = labels.zone === 'w' ? 'blue' : 'green';
    expect(english(firstFor(diagnose(set), 'tail').evidenceAgainst[0])).toMatch(/cluster = blue.*cannot be told apart/);
  });

  it('gives a window its bounds, and neither an interval nor full strength', () => {
    const first = firstFor(diagnose(service(300, (_, i) => (i >= 100 && i < 130 ? 1500 : 0))), 'tail');
    expect(first.where.map(({ value }) => Date.parse(value) - START_EPOCH_MS)).toEqual([200_000, 258_000]);
    expect(first).toMatchObject({ intervalMs: null, strength: 'moderate' });
  });

  it('names no window for trouble that keeps coming back', () => {
    expect(firstFor(diagnose(service(600, (_, i) => (i % 150 < 15 ? 1500 : 0))), 'tail').where).toEqual([]);
  });

  it('invents none in healthy sets, even where the latency wanders', () => {
    const inventions = Array.from({ length: 100 }, (_, seed) => {
      let drift = 0;
      const set = service(300, (_labels, _i, draw) => 60 + (drift = 0.95 * drift + 30 * (draw.unit() - 0.5)), { seed });
      return diagnose(set).hypotheses.some(({ where }) => where.length > 0);
    });
    expect(inventions.filter(Boolean).length).toBeLessThanOrEqual(2);
  });
});

describe('causes', () => {
  const prompts = (msOf) =>
    setOf(400, (_, draw) => {
      const labels = labelsFrom(draw);
      const inputTokens = Math.round(500 + draw.unit() * 4000 + (labels.plan === 'pro' ? 3000 : 0));
      return { labels, inputTokens, ledger: [segment('model-call', 'llm', draw.ms(80) + msOf(inputTokens, labels))] };
    });

  it('replaces the model call by input size, with its slope', () => {
    const { hypotheses } = diagnose(prompts((tokens) => tokens * 0.2));
    expect(hypotheses.map(({ cause }) => cause)).toEqual(['input-size', 'input-size']);
    expect(hypotheses[0].args.perThousandMs).toBeCloseTo(200, -1);
  });

  it('sees the cost bend upward', () => {
    const { evidenceFor } = diagnose(prompts((tokens) => (tokens / 200) ** 2)).hypotheses[0];
    expect(evidenceFor.map(({ id }) => id)).toContain('input-size.bend');
  });

  it('does not blame input size when it matters only between groups', () => {
    const first = firstFor(diagnose(prompts((_, { plan }) => (plan === 'pro' ? 900 : 200))), 'tail');
    expect(first).toMatchObject({ cause: 'model-call', where: [{ key: 'plan', value: 'pro' }] });
  });

  it('makes one hypothesis of the steps that a cache miss slows', () => {
    const set = setOf(300, (i, draw) => {
      const missMs = i % 10 === 3 ? 500 : 0;
      const steps = ['vectorise', 'kb.lookup'].map((label) => segment('app-step', label, draw.ms(20) + missMs));
      return {
        labels: { cache: missMs ? 'miss' : 'hit' },
        ledger: [...steps, segment('model-call', 'llm', draw.ms(200))],
      };
    });
    const tail = diagnose(set).hypotheses.filter(({ question }) => question === 'tail');
    expect(tail.map(({ cause, where }) => [cause, where])).toEqual([['cache-miss', []]]);
    expect(tail[0].explainsMs).toBeCloseTo(1000, -2);
  });

  it('offers to overlap searches that run in series, for their sum less the longest', () => {
    const searches = [300, 250, 200].map((ms, i) =>
      segment('app-step', `search ${'xyz'[i]}`, ms, { step: 'retrieval' }),
    );
    const set = setOf(30, () => ({ ledger: [...searches, segment('model-call', 'llm', 100)] }));
    expect(firstFor(diagnose(set), 'typical')).toMatchObject({ cause: 'serial-steps', explainsMs: 450 });
  });

  it('suspects the caller when its hops to several services slow together', () => {
    const set = setOf(200, (i, draw) => ({
      llm: false,
      ledger: ['stock', 'price', 'tax'].map((callee) =>
        segment('app-step', `cart → ${callee}`, draw.ms(10) + (i % 9 === 0 ? 80 : 0), {
          service: callee,
          caller: 'cart',
        }),
      ),
    }));
    expect(firstFor(diagnose(set), 'tail')).toMatchObject({ service: 'cart', subject: null });
  });
});

describe('discipline', () => {
  it.each(PARTS)('has an experiment, a risk and missing evidence for %s', (part) => {
    const diagnosis = diagnose(setOf(20, () => ({ ledger: [segment(part, 'x', 700)] })));
    expect(diagnosis.hypotheses).toMatchObject([{ cause: part, question: 'typical', explainsMs: 700 }]);
    expect(english(diagnosis.experiments[0])).toMatch(/Hold fixed.*20 requests a side/);
    expect(diagnosis.risks).toHaveLength(1);
    expect(diagnosis.missingEvidence[0].args.resolvesMs).toBe(700);
    expect(wordsOf(diagnosis)).not.toMatch(/NaN|undefined|\{\w+\}/);
  });

  it('withholds the tail of a few requests, and says so', () => {
    const diagnosis = diagnose(service(8, (_, i) => (i === 3 ? 900 : 0)));
    expect(diagnosis.hypotheses.every(({ question }) => question === 'typical')).toBe(true);
    expect(diagnosis.observations[0].id).toBe('too-few-requests');
  });

  it('is never strong without first content, and puts that gap first, in the right language', () => {
    const set = setOf(300, (i, draw) => ({
      language: 'python',
      call: { row: 1, durationMs: 4000 },
      unresolvedMs: 4000,
      ledger: [segment('app-step', 'kb.lookup', draw.ms(100) + (i % 8 === 0 ? 900 : 0))],
    }));
    const { hypotheses, missingEvidence } = diagnose(set);
    expect(hypotheses.map(({ strength }) => strength)).toEqual(['moderate', 'moderate']);
    expect(missingEvidence[0].args.resolvesMs).toBe(4000);
    expect(missingEvidence[0].snippet.code).toContain('from ttft_lens import');
  });

  it('copes with no requests', () => {
    expect(diagnose(setOf(0, () => ({}))).hypotheses).toEqual([]);
  });

  it('sizes an experiment by 16 σ² ÷ δ²', () => {
    expect([sampleSize(200, 100), sampleSize(1, 100)]).toEqual([70, 20]);
  });
});

describe('a part of a set', () => {
  const steady = (slowRows) =>
    setOf(60, (i) => ({
      ledger: [segment('app-step', 'kb.lookup', slowRows.includes(i) ? 1900 : 140), segment('model-call', 'llm', 400)],
    }));

  it('explains one request against its peers', () => {
    const set = steady([7]);
    expect(english(diagnoseRequest(set, set.requests[7], set.requests).hypotheses[0])).toBe(
      'This request spent 1.90 s in kb.lookup; like requests spend 140 ms.',
    );
  });

  it('says where the wait of an ordinary request went', () => {
    const set = steady([7]);
    expect(diagnoseRequest(set, set.requests[8], set.requests).hypotheses[0]).toMatchObject({
      question: 'typical',
      cause: 'model-call',
    });
  });

  it('explains a selection against the rest', () => {
    const set = steady([0, 1, 2]);
    const { hypotheses } = diagnoseSelection(set, set.requests.slice(0, 3), set.requests.slice(3));
    expect(hypotheses).toMatchObject([{ subject: 'kb.lookup', explainsMs: 1760, requests: [0, 1, 2] }]);
  });
});

describe('headline', () => {
  const answer = (more) =>
    english(headline(setOf(1, () => ({ ledger: [segment('app-step', 'x', 812)], ...more }))).answer);

  it('says how sure the figure is', () => {
    expect(answer({})).toBe('The application takes 812 ms to send the first content');
    expect(answer({ metrics: { application: bounded(812, 3000) } })).toContain('at least 812 ms');
    expect(answer({ signal: 'first-chunk' })).toBe('The first chunk takes 812 ms');
    expect(answer({ unresolvedMs: 1588 })).toBe(
      'First content is not recorded: it came 812 ms–2.40 s after the request arrived',
    );
    expect(answer({ llm: false, metrics: { total: measured(812) } })).toBe(
      'No model call here: a whole request takes 812 ms',
    );
  });
});
