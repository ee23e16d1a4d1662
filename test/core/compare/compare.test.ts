import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compare, locate, sideNames, splitAt, splitBy } from '../../../src/core/compare';
import { pValueOf } from '../../../src/core/stats/distributions';
import { bounded } from '../../../src/core/model/measure';
import { setFromText } from '../../../src/core/open';

import { simulateText, STORIES } from '../../../src/core/simulate';
import { english } from '../../../src/core/text/message';
import { segment, setOf, START_EPOCH_MS } from '../diagnosis/records';
import { compared, side, slowKind } from './traffic';

const slowLookup = (turn) => (turn.steps.lookup += 150);
const first = ({ diagnosis }) => diagnosis.hypotheses[0];
const observed = ({ diagnosis }) => diagnosis.observations.map(({ id }) => id);
const whole = (set) => ({ name: 'set', set, requests: set.requests });

describe('arithmetic', () => {
  it("matches the table of Student's distribution", () => {
    for (const [score, freedom, chance] of [
      [12.706, 1, 0.05],
      [9.925, 2, 0.01],
      [2.571, 5, 0.05],
      [2.75, 30, 0.01],
    ]) {
      expect(pValueOf({ ms: score, standardError: 1, degreesOfFreedom: freedom })).toBeCloseTo(chance, 4);
    }
  });

  it("splits the change as Kitagawa's formula does", () => {
    const flat = (slowCount, quickMs, slowMs) =>
      whole(
        setOf(100, (index) => {
          const isSlow = index % 10 < slowCount;
          return {
            labels: { route: isSlow ? '/b' : '/a' },
            ledger: [segment('app-step', 'x', isSlow ? slowMs : quickMs)],
          };
        }),
      );
    const { change } = compare({ before: flat(2, 100, 1000), after: flat(4, 150, 1200) });
    // Like for like is 0.7 × 50 + 0.3 × 200, and the mix 0.2 × (1100 − 125).
    expect(change).toMatchObject({ totalMs: 290, likeForLikeMs: 95, mixMs: 195 });
  });

  it('adds up, and changes sign when the sides are swapped, at any size', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 60 }), fc.nat(999), (count, seed) => {
        const result = compared({ count, seed, before: slowKind('route', 0.2), after: slowKind('route', 0.5) });
        const { totalMs, mixMs, likeForLikeMs, intervalMs } = result.change;
        expect(mixMs + likeForLikeMs).toBeCloseTo(totalMs, 2);
        expect(result.parts.reduce((ms, part) => ms + part.ms, 0)).toBeCloseTo(likeForLikeMs, 1);
        expect(intervalMs.every(Number.isFinite)).toBe(true);
        expect(JSON.stringify([result.headline, result.diagnosis, result.fairness, result.groups])).not.toMatch(
          /NaN|Infinity|undefined/,
        );
        const swapped = compare({ before: result.sides.after, after: result.sides.before });
        expect(swapped.change.likeForLikeMs).toBeCloseTo(-likeForLikeMs, 2);
      }),
      { seed: 5, numRuns: 60 },
    );
  });
});

describe('the verdict', () => {
  it('finds a slower step, with an interval that holds the truth, and its requests', () => {
    const result = compared({ after: slowLookup });
    expect(result.verdict).toBe('regressed');
    expect(first(result)).toMatchObject({
      question: 'change',
      cause: 'app-step',
      subject: 'lookup',
      where: [],
      strength: 'strong',
    });
    expect(result.change.intervalMs[0]).toBeLessThan(150);
    expect(result.change.intervalMs[1]).toBeGreaterThan(150);
    expect(first(result).requests.every((number) => locate(result.sides, number).side === 'after')).toBe(true);
  });

  it('names what got faster, and advises no remedy for it', () => {
    const result = compared({ before: slowLookup });
    expect([result.verdict, english(first(result).title)]).toEqual(['improved', 'Less time in lookup']);
    expect(result.diagnosis.risks).toEqual([]);
  });

  it('ignores a real change that is too small to matter, until the thresholds are lowered', () => {
    const pair = { count: 3000, after: (turn) => (turn.steps.sort += 18) };
    expect(compared(pair).verdict).toBe('unchanged');
    expect(compared({ ...pair, options: { minChangeMs: 5, minChangePercent: 1 } }).verdict).toBe('regressed');
  });

  it('counts a worse tail under a better mean as a regression', () => {
    const result = compared({
      count: 600,
      after: (turn, draw) => (turn.steps.lookup += draw.unit() < 0.08 ? 900 : -130),
    });
    expect(result.change.likeForLikeMs).toBeLessThan(0);
    expect([result.verdict, result.reason, first(result).subject]).toEqual(['regressed', 'tail', 'lookup']);
  });

  it('finds a regression for a few that the mean of all would hide', () => {
    const result = compared({
      count: 1000,
      both: (turn, draw) => (turn.labels.desk = draw.unit() < 0.06 ? 'night' : 'day'),
      after: (turn) => (turn.steps.sort += turn.labels.desk === 'night' ? 180 : 0),
    });
    expect([result.verdict, result.reason]).toEqual(['regressed', 'cohort']);
    expect(first(result)).toMatchObject({ subject: 'sort', where: [{ key: 'desk', op: '=', value: 'night' }] });
  });

  it('does not blame a cohort that is slow on both sides', () => {
    const both = (turn, draw) => {
      turn.labels['host.name'] = draw.of(['h1', 'h2', 'h3']);
      if (turn.labels['host.name'] === 'h2') turn.steps.lookup += 500;
    };
    expect(first(compared({ both, after: slowLookup }))).toMatchObject({ subject: 'lookup', where: [] });
  });

  it('draws no verdict from one burst, however many requests it holds', () => {
    const after = (turn, _draw, index) => {
      const inBurst = index >= 60 && index < 240;
      turn.more.atMs = inBurst ? 120_000 + index : index * 2000;
      if (inBurst) turn.callMs += 3000;
    };
    expect(compared({ after })).toMatchObject({ verdict: 'inconclusive', reason: 'one-episode' });
  });

  it('calls a recording unchanged against itself, however small', () => {
    const one = side({ count: 4 });
    expect(compare({ before: one, after: one }).verdict).toBe('unchanged');
  });

  it('says how many more requests would settle it', () => {
    const result = compared({ count: 3, after: slowLookup });
    expect([result.verdict, result.reason]).toEqual(['inconclusive', 'too-few']);
    expect(result.moreRequests).toBeGreaterThanOrEqual(10);
  });

  it.each(['plain', 'heavy', 'drifting'])('seldom raises an alarm on like against like, with %s noise', (noise) => {
    const verdicts = Array.from({ length: 40 }, (_, seed) => compared({ count: 120, noise, seed }).verdict);
    expect(verdicts.filter((verdict) => verdict === 'regressed' || verdict === 'improved').length).toBeLessThanOrEqual(
      1,
    );
  });

  it('never takes failing fast for an improvement', () => {
    const after = (turn) => {
      if (turn.callMs > 250) turn.more = { status: 'error', llm: false };
    };
    const result = compared({ after });
    expect([result.verdict, result.reason, result.others.total.verdict]).toEqual([
      'inconclusive',
      'failures',
      'inconclusive',
    ]);
    expect(result.fairness.find(({ id }) => id === 'failures').status).toBe('differs');
  });

  it('gives output speed its own verdict', () => {
    const result = compared({ after: (turn) => (turn.tokenMs *= 2) });
    expect([result.verdict, result.others.timePerOutputToken.verdict, result.hasRegression]).toEqual([
      'unchanged',
      'regressed',
      true,
    ]);
    expect(english(result.headline.answer)).toContain('output speed regressed');
    expect(first(result)).toMatchObject({ question: 'streaming', cause: 'decode-stall' });
  });

  it('does not count longer answers as a regression', () => {
    const result = compared({ after: (turn) => (turn.outputTokens *= 3) });
    expect([result.verdict, result.others.total.verdict, result.hasRegression]).toEqual([
      'unchanged',
      'regressed',
      false,
    ]);
    expect(observed(result)).toContain('change.output-tokens');
  });
});

describe('groups', () => {
  it.each([
    'route',
    'model',
    'request.class',
    'tenant.id',
    'flavour',
    'link.type',
    'connection.type',
    'subscription.status',
    'rag.hybrid',
  ])('calls more slow traffic by %s a mix shift', (key) => {
    const mix = { before: slowKind(key, 0.1), after: slowKind(key, 0.4) };
    const result = compared(mix);
    expect([result.verdict, first(result).cause, result.groupBy]).toEqual(['mix-shift', 'mix-shift', [key]]);
    const both = compared({ ...mix, after: (turn, draw) => (slowLookup(turn), mix.after(turn, draw)) });
    expect([both.verdict, first(both).subject]).toEqual(['regressed', 'lookup']);
  });

  it.each([
    ['app.version', 'traffic', 'mix-shift'],
    ['flavour', 'outcome', 'regressed'],
  ])('lets the settings make %s %s', (key, role, verdict) => {
    const { sides } = compared({ before: slowKind(key, 0.1), after: slowKind(key, 0.4) });
    const { config } = sides.after.set;
    sides.after.set.config = { ...config, names: { ...config.names, attributes: { [key]: role } } };
    expect(compare(sides).verdict).toBe(verdict);
  });

  it('finds a regression that a quicker mix hides', () => {
    const result = compared({
      before: slowKind('route', 0.5),
      after: (turn, draw) => (slowLookup(turn), slowKind('route', 0.1)(turn, draw)),
    });
    expect(result.change.totalMs).toBeLessThan(0);
    expect(result.verdict).toBe('regressed');
  });

  it.each(['app.version', 'featureFlag', 'host.name'])('never adjusts away %s', (key) => {
    expect(compared({ before: slowKind(key, 0.1), after: slowKind(key, 0.5) }).verdict).toBe('regressed');
  });

  it('names a rollout as the cohort', () => {
    const result = compared({ before: slowKind('engine.kind', 0), after: slowKind('engine.kind', 0.4) });
    expect([result.verdict, first(result).where]).toEqual([
      'regressed',
      [{ key: 'engine.kind', op: '=', value: 'bulk' }],
    ]);
  });

  it('takes a model that was replaced on one route as the change', () => {
    const both = (turn, draw) => (turn.labels.route = draw.of(['/a', '/b']));
    const after = (turn) =>
      turn.labels.route === '/b' && Object.assign(turn, { callMs: 700 }, { labels: { ...turn.labels, model: 'm-2' } });
    expect(compared({ both, after }).verdict).toBe('regressed');
  });

  it('counts a group on one side only as mix, and reports it', () => {
    const result = compared({ before: slowKind('route', 0), after: slowKind('route', 0.3) });
    expect(result.verdict).toBe('mix-shift');
    expect(observed(result)).toContain('change.lone-groups');
  });

  it('groups as the user asks', () => {
    const mix = { before: slowKind('route', 0.1), after: slowKind('route', 0.4) };
    expect(compared({ ...mix, options: { groupBy: [] } })).toMatchObject({
      verdict: 'regressed',
      change: { mixMs: 0 },
    });
    expect(compared({ ...mix, options: { groupBy: ['route', 'site'] } }).groups).toHaveLength(4);
  });

  const longer = (share, template) => (turn, draw) => {
    if (draw.unit() < share) turn.inputTokens *= 8;
    turn.labels.template = template;
  };

  it('calls longer prompts a mix shift where nothing else changed, and says that it could be either', () => {
    const result = compared({ before: longer(0.1, 'a'), after: longer(0.5, 'a') });
    expect([result.verdict, first(result).evidenceAgainst[0].id]).toEqual(['mix-shift', 'change.prompt-or-questions']);
  });

  it('calls them a regression where the template changed too', () => {
    const result = compared({ before: longer(0.1, 'a'), after: longer(0.5, 'b') });
    expect([result.verdict, first(result).cause]).toEqual(['regressed', 'input-size']);
  });

  it('makes an observation, and no cause, of a label that changed with no effect', () => {
    const result = compared({ before: longer(0, 'a'), after: longer(0, 'b') });
    expect([result.verdict, result.diagnosis.hypotheses]).toEqual(['unchanged', []]);
    expect(observed(result)).toContain('change.labels-without-effect');
  });
});

describe('instrumentation', () => {
  const simulated = (instrumentation, seed, faults = []) =>
    whole(setFromText(simulateText({ seed, requests: 150, instrumentation, faults })));
  const everyone = (name, ms) => [{ name, ms, target: { kind: 'everyone' } }];

  it('compares at the scope that both sides know', () => {
    const result = compare({ before: simulated('app', 1), after: simulated('full', 2) });
    expect([result.verdict, result.change.scope, result.diagnosis.hypotheses]).toEqual([
      'unchanged',
      'application',
      [],
    ]);
    expect(observed(result)).toEqual(
      expect.arrayContaining(['change.instrumentation.scope', 'change.instrumentation.engine']),
    );
  });

  it.each([
    ['stock', 'app'],
    ['app', 'stock'],
    ['stock', 'stock'],
  ])('can only find a regression between %s and %s', (before, after) => {
    const verdictWith = (faults) =>
      compare({ before: simulated(before, 1, faults.before), after: simulated(after, 2, faults.after) }).verdict;
    expect(verdictWith({})).toBe('inconclusive');
    expect(verdictWith({ before: everyone('slow-rerank', 200) })).toBe('inconclusive');
    expect(verdictWith({ after: everyone('slow-rerank', 200) })).toBe('regressed');
  });

  it('does not take a newly recorded t5 for a slower application', () => {
    const before = (turn) => {
      const ms = turn.steps.lookup + turn.steps.sort + turn.callMs + 0.1 * turn.inputTokens;
      turn.more.metrics = { application: bounded(ms, null) };
    };
    const after = (turn) => (turn.afterSteps = (call) => [call, segment('stream-buffering', 'held', 300)]);
    const result = compared({ before, after });
    expect([result.verdict, result.isLowerBound]).toEqual(['unchanged', true]);
    expect(observed(result)).toContain('change.instrumentation.forwarding');
  });

  it('does not call lower bounds the first-token time', () => {
    const both = (turn) => {
      const ms = turn.steps.lookup + turn.steps.sort + turn.callMs + 0.1 * turn.inputTokens;
      turn.more.metrics = { application: bounded(ms, null) };
    };
    expect(english(compared({ both }).headline.answer)).toMatch(/^Unchanged: the recorded part of the wait/);
    expect(english(compared().headline.answer)).toMatch(/^Unchanged: first-token time/);
  });

  it('says so where only the typical requests show that nothing changed', () => {
    const both = (turn, _draw, index) => index % 100 === 50 && (turn.callMs += 30_000);
    const { verdict, headline } = compared({ both });
    expect([verdict, english(headline.answer)]).toEqual(['unchanged', expect.stringMatching(/^Unchanged for typical/)]);
  });

  it('does not take content for a later first chunk', () => {
    const result = compared({
      before: (turn) => (turn.more.signal = 'first-chunk'),
      after: (turn) => (turn.callMs += 300),
    });
    expect([result.verdict, result.reason]).toEqual(['inconclusive', 'not-recorded']);
  });

  it.each([
    ['after', 10, 'inconclusive'],
    ['after', 300, 'regressed'],
    ['before', 10, 'inconclusive'],
    ['before', 300, 'improved'],
  ])('with a first chunk in "%s" that comes %i ms after the other\'s content, is %s', (name, laterMs, verdict) => {
    const endEarly = (turn) => {
      turn.more.signal = 'first-chunk';
      turn.callMs += laterMs;
    };
    expect(compared({ [name]: endEarly }).verdict).toBe(verdict);
  });

  it("does not take an experiment's arm for a second change", () => {
    const against = (key) => {
      const labelled = (turn, value) => Object.assign(turn.labels, { model: value, [key]: value });
      const result = compared({
        before: (turn) => labelled(turn, 'a'),
        after: (turn) => (slowLookup(turn), labelled(turn, 'b')),
      });
      return first(result).evidenceAgainst.map(({ id }) => id);
    };
    expect(against('service.version')).toContain('change.confounded');
    expect(against('experiment.arm')).not.toContain('change.confounded');
  });

  it('does not blame a new span, or a new name, for time that was always there', () => {
    const before = (turn) => Object.assign(turn.steps, { gap: 300, rank: 400 });
    for (const steps of [
      { gap: 10, audit: 290, rank: 400 },
      { gap: 300, ranking: 400 },
    ]) {
      const result = compared({ before, after: (turn) => (slowLookup(turn), Object.assign(turn.steps, steps)) });
      expect(result.diagnosis.hypotheses.map(({ subject }) => subject)).toEqual(['lookup']);
      expect(observed(result)).toContain('change.new-spans');
    }
  });

  it('blames a new step that adds time', () => {
    const result = compared({ after: (turn) => (turn.steps.audit = 200) });
    expect([first(result).subject, observed(result).includes('change.lone-steps')]).toEqual(['audit', true]);
  });

  it('gives no figures where one side calls no model', () => {
    expect(compared({ before: (turn) => (turn.more.llm = false) })).toMatchObject({
      verdict: 'inconclusive',
      change: null,
    });
  });
});

describe('services', () => {
  const chain = (delayMs) => (_index, draw) => ({
    llm: false,
    ledger: [
      segment('app-step', 'edge → orders', draw.ms(5) + delayMs, { service: 'orders', caller: 'edge' }),
      ...[1, 2].map(() =>
        segment('app-step', 'orders → stock', draw.ms(5) + delayMs, { service: 'stock', caller: 'orders' }),
      ),
      segment('app-step', 'SELECT', draw.ms(40), { service: 'stock' }),
    ],
  });

  it('blames the service whose hops in and out are all slow, though it has one callee', () => {
    const result = compare({ before: whole(setOf(60, chain(0))), after: whole(setOf(80, chain(300), { seed: 2 })) });
    expect([result.verdict, result.change.scope, first(result).service]).toEqual(['regressed', 'total', 'orders']);
  });
});

describe('the samples', () => {
  it.each([
    ['template-change', 'regressed', 'input-size'],
    ['spikes', 'regressed', 'model-call'],
    ['more-long-requests', 'mix-shift', 'mix-shift'],
  ])('%s is %s', (id, verdict, cause) => {
    const [before, after] = STORIES.find((story) => story.id === id).sides.map(({ scenario }) =>
      whole(setFromText(simulateText(scenario))),
    );
    const result = compare({ before, after });
    expect([result.verdict, first(result).cause]).toEqual([verdict, cause]);
  });
});

describe('splitting one set', () => {
  const { set } = side({
    count: 90,
    change: (turn, _draw, index) => (turn.labels.build = ['z', 'm', 'a'][Math.floor(index / 30)]),
  });
  const names = ({ before, after }) => [english(before.name), english(after.name)];

  it('takes the last two values to appear, unless they are named', () => {
    expect(names(splitBy(set, 'build'))).toEqual(['build = m', 'build = a']);
    expect(names(splitBy(set, 'build', { after: 'm' }))).toEqual(['build = z', 'build = m']);
    expect(names(splitBy(set, 'build', { before: 'a' }))).toEqual(['build = a', 'build = m']);
  });

  it('says what is there when it cannot', () => {
    expect(() => splitBy(set, 'build', { before: 'q' })).toThrow('Its values are: z, m, a');
    expect(() => splitBy(set, 'route')).toThrow('Two different values');
    expect(() => splitAt(set, 'noon')).toThrow('not a time between 2025-05-06T10:00');
  });

  it('puts a request at the very moment on the later side', () => {
    expect(splitAt(set, new Date(START_EPOCH_MS + 20_000).toISOString()).before.requests).toHaveLength(10);
  });

  it('names files by as little of their paths as tells them apart', () => {
    expect(sideNames({ before: '/home/me/mon/t.json', after: '/home/me/tue/t.json' })).toEqual({
      before: 'mon/t.json',
      after: 'tue/t.json',
    });
  });
});
