/** A quick part of `npm run bench:diagnosis -- verdicts conversations`, and what a verdict's page must hold. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CONVERSATIONS, PLACES, setFrom, sidesOf, TRAFFICS } from '../../../bench/diagnosis/traffic';
import { bySide, compare, problemsOf, splitBy } from '../../../src/core/compare';
import { diagnose } from '../../../src/core/diagnosis';
import { setFromText } from '../../../src/core/open';
import { renderComparison } from '../../../src/core/report/comparison-report';
import { seededRandom } from '../../../src/core/stats/random';
import { english } from '../../../src/core/text/message';
import { stepChangeText } from '../../../src/core/views/comparison';
import { chat, otlp, server, span } from '../traces';
import { compared, normal, side } from './traffic';

const KINDS = Object.keys(TRAFFICS);
const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);
const cautions = (result) => result.cautions.map(english).join(' ');
const nextDay = (turn, _draw, index) => (turn.more.atMs = 86_400_000 + 2000 * index);
const fairness = (result, id) => result.fairness.find((check) => check.id === id).status;

describe.each(KINDS)('on %s', (kind) => {
  it('nothing is found where nothing changed', () => {
    const verdicts = seeds(8).map((seed) => compare(sidesOf(kind, seed)).verdict);
    expect(verdicts.filter((verdict) => verdict === 'regressed' || verdict === 'improved')).toEqual([]);
  });

  it('a new step of 200 ms is found and named', () => {
    const { verdict, steps } = compare(sidesOf(kind, 1, 'new step'));
    expect([verdict, steps.map(({ label }) => label)]).toEqual(['regressed', expect.arrayContaining(['rerank'])]);
  });
});

it('never contradicts an interval on its page, and writes no NaN', () => {
  const arbitraries = [
    fc.constantFrom(...KINDS),
    fc.nat(9999),
    fc.constantFrom(undefined, ...PLACES),
    fc.constantFrom(-60, 30, 60, 120, 400),
    fc.constantFrom(1, 2, 5, 9, 20, 60, 150, Infinity),
  ];
  const property = fc.property(...arbitraries, (kind, seed, place, addedMs, count) => {
    const whole = sidesOf(kind, seed, place === 'search' && addedMs < 0 ? undefined : place, addedMs);
    const result = compare(bySide((key) => ({ ...whole[key], requests: whole[key].requests.slice(0, count) })));
    const { verdict, reason, effect, thresholdMs, figures, parts, steps, diagnosis } = result;
    const excludesZero = ({ intervalMs }) => intervalMs !== null && (intervalMs[0] > 0 || intervalMs[1] < 0);
    if (verdict === 'regressed') expect(effect.intervalMs[0]).toBeGreaterThan(0);
    if (verdict === 'improved') expect(effect.intervalMs[1]).toBeLessThan(0);
    if (verdict === 'unchanged') expect(Math.abs(effect.ms)).toBeLessThanOrEqual(thresholdMs);
    if (effect?.intervalMs[0] > thresholdMs && reason !== 'one-episode') expect(verdict).toBe('regressed');
    if (english(result.headline.answer).includes('within the noise'))
      expect([effect, ...figures, ...parts, ...steps, ...diagnosis.hypotheses].filter(excludesZero)).toEqual([]);
    for (const part of parts) expect(part.withinNoise).toBe(!excludesZero(part));
    const { pair, sides, ...figuresShown } = result;
    JSON.stringify(figuresShown, (key, value) => {
      if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`${key} is ${value}`);
      return value;
    });
    expect(renderComparison('text', result)).not.toMatch(/NaN|Infinity|undefined|\{\w+\}/);
  });
  fc.assert(property, { seed: 15, numRuns: 150 });
});

it.each(Object.keys(CONVERSATIONS))('invents no cohort in healthy conversations %s', (name) => {
  const hypotheses = seeds(12).flatMap((seed) => diagnose(setFrom(CONVERSATIONS[name](seededRandom(seed)))).hypotheses);
  expect(hypotheses.flatMap(({ where }) => where)).toEqual([]);
});

describe('a verdict', () => {
  it('is most sensitive where the sides take turns', () => {
    const sides = sidesOf('alternating arms under shared drift', 3);
    const later = sides.after.requests.map((one) => ({ ...one, startEpochMs: one.startEpochMs + 86_400_000 }));
    const [together, apart] = [sides, { ...sides, after: { ...sides.after, requests: later } }].map((pair) =>
      compare(pair),
    );
    const widthOf = ({ change: { intervalMs } }) => intervalMs[1] - intervalMs[0];
    expect([together.isInterleaved, apart.isInterleaved]).toEqual([true, false]);
    expect(widthOf(together)).toBeLessThan(widthOf(apart) / 2);
  });

  it('sees past bursts to the requests between them', () => {
    const { verdict, effect } = compare(sidesOf('bursts', 2, 'model call'));
    expect([verdict, effect.of, effect.intervalMs[0] < 200, effect.intervalMs[1] > 200]).toEqual([
      'regressed',
      'typical',
      true,
      true,
    ]);
  });

  const noisyModel = (turn, draw) => (turn.callMs = 300 * Math.exp(1.5 * normal(draw)));

  it('rests on the steps where the model is too noisy for the total, by their net change', () => {
    const after = (turn) => Object.assign(turn.steps, { audit: 260, sort: 0 });
    const { verdict, effect, change } = compared({ count: 40, both: noisyModel, after });
    expect([verdict, effect.of, change.intervalMs[0] < 0]).toEqual(['regressed', 'steps', true]);
    expect(effect.intervalMs[0]).toBeLessThan(200);
    expect(effect.intervalMs[1]).toBeGreaterThan(200);
  });

  it('does not count time that went from one step to another', () => {
    const both = (turn, draw) => (noisyModel(turn, draw), (turn.steps.sort = 400));
    const after = (turn) => Object.assign(turn.steps, { lookup: turn.steps.lookup + 300, sort: 100 });
    const { verdict, steps } = compared({ count: 40, both, after });
    expect(verdict).toBe('inconclusive');
    expect(steps.map(({ label, change }) => `${label} ${change}`).sort()).toEqual(['lookup slower', 'sort faster']);
  });

  it('says when a lasting change came, if that was not at the split', () => {
    const { set } = side({ count: 120, change: (turn, _draw, index) => (turn.steps.lookup += index >= 45 ? 700 : 0) });
    const part = (from, to) => ({ name: 'part', set, requests: set.requests.slice(from, to) });
    const result = compare({ before: part(0, 60), after: part(60, 120) });
    expect(result.verdict).toBe('regressed');
    // 15 requests, two seconds apart.
    expect(result.cautions[0]).toMatchObject({
      id: 'change.lasting.before',
      args: { offsetMs: 30_000, time: '10:01:30' },
    });
  });

  it('never blames a hosted call strongly, unless the sides took turns or the model was changed', () => {
    const slower = (turn) => (turn.callMs += 300);
    const later = (...args) => (slower(args[0]), nextDay(...args));
    const otherModel = (...args) => (later(...args), (args[0].labels.model = 'm-2'));
    const results = [later, slower, otherModel].map((after) => compared({ after }));
    expect(results.map(({ diagnosis }) => diagnosis.hypotheses[0].strength)).toEqual(['moderate', 'strong', 'strong']);
    expect(cautions(results[0])).toContain('in alternation');
  });

  it.each([
    [true, 'inconclusive'],
    [false, 'unchanged'],
  ])(
    'reports a new step after the first chunk; if it may hold the content (%s), it is %s',
    (mayHoldContent, verdict) => {
      const step = { label: 'screen', name: 'screen', service: null, step: null, ms: 300, mayHoldContent };
      const result = compared({ after: (turn) => (turn.more.laterSteps = [step]) });
      expect(result).toMatchObject({ verdict, steps: [{ change: 'added', changeMs: 300, afterFirstChunk: true }] });
    },
  );

  it('names its threshold where nothing changed', () => {
    const result = compared({ after: (turn) => (turn.steps.sort += 300), options: { minChangeMs: 600 } });
    expect(english(result.headline.answer)).toMatch(/^Unchanged.*threshold of 600 ms/);
  });
});

it('tells a step that was made parallel from one that was removed', () => {
  const sideWith = (name, steps, callMs) => {
    const traces = seeds(12).map(() =>
      server('POST /ask', 0, 900, {}, [
        ...steps.map((step) => span(...step)),
        chat(callMs, 900, { firstContentMs: callMs + 200 }),
      ]),
    );
    const set = setFromText(traces.map((trace, at) => otlp(trace, String(at + 1).padStart(32, '0'))).join('\n'));
    return { name, set, requests: set.requests };
  };
  const before = sideWith(
    'before',
    [
      ['profile', 0, 100],
      ['search', 100, 300],
      ['audit', 300, 350],
    ],
    350,
  );
  const after = sideWith(
    'after',
    [
      ['profile', 0, 100],
      ['search', 0, 200],
    ],
    200,
  );
  expect(compare({ before, after }).steps.map((step) => [english(step.label), english(stepChangeText(step))])).toEqual([
    ['profile', 'now runs beside search'],
    ['audit', 'removed'],
  ]);
});

describe('what limits a comparison', () => {
  it('includes prompts that are far apart, however few or scattered', () => {
    const both = (turn, draw) => (turn.inputTokens = 374 * Math.exp(1.2 * normal(draw)));
    expect(fairness(compared({ count: 4, both, after: (turn) => (turn.inputTokens *= 9) }), 'input-tokens')).toBe(
      'differs',
    );
  });

  it('includes that every request failed, and why', () => {
    const refused = chat(10, 50, { failed: true, attributes: { 'error.type': '401' } });
    const set = setFromText(otlp(server('POST /ask', 0, 60, { failed: true }, [refused])));
    const result = compare(bySide((name) => ({ name, set, requests: set.requests })));
    expect([result.reason, fairness(result, 'failures')]).toEqual(['failures', 'differs']);
    expect(english(result.headline.answer)).toBe('Inconclusive: every request failed (HTTP 401)');
  });

  it.each([
    ['RateLimitError', 'RateLimitError'],
    ['sk-proj-4fJ8kQ2mZx7Lw9Tb', 'no cause recorded'],
  ])('names the error type %s only if it is public', (type, shown) => {
    const refused = chat(10, 50, { failed: true, attributes: { 'error.type': type } });
    const set = setFromText(otlp(server('POST /ask', 0, 60, { failed: true }, [refused])));
    const result = compare(bySide((name) => ({ name, set, requests: set.requests })));
    expect(english(result.headline.answer)).toBe(`Inconclusive: every request failed (${shown})`);
  });

  it('includes a group that matches nothing', () => {
    expect(cautions(compared({ count: 20, options: { groupBy: ['rout'] } }))).toContain('Not grouped by rout');
  });

  it('includes the values that a split leaves out', () => {
    const { set } = side({ count: 40, change: (turn, _draw, index) => (turn.labels.model = 'wxyz'[index % 4]) });
    expect(cautions(compare(splitBy(set, 'model')))).toContain('left out: w, x.');
  });

  it('lists each problem once, with its side', () => {
    const withProblems = (...paths) => ({ set: { problems: paths.map((path) => ({ path, message: 'cut off' })) } });
    const problems = problemsOf({ before: withProblems('a', 'shared'), after: withProblems('shared', 'b') });
    expect(problems.map(({ path, side }) => [path, side])).toEqual([
      ['a', 'before'],
      ['shared', null],
      ['b', 'after'],
    ]);
  });
});
