/** A quick part of `npm run bench:diagnosis`. */
import { expect, it } from 'vitest';
import { claimsEngine, inventsCohort, run } from '../../../bench/diagnosis/trial';
import { TRUTHS } from '../../../bench/diagnosis/truth';
import { FAULT_NAMES } from '../../../src/core/simulate';
import { wordsOf } from './records';

it.each(FAULT_NAMES.map((name, seed) => ({ name, seed })))('puts $name and its cohort first', ({ name, seed }) => {
  const { reaches, appCause } = TRUTHS[name];
  const faults = [{ name, ms: 900, reach: reaches[seed % reaches.length] }];
  for (const instrumentation of appCause === null ? ['full'] : ['full', 'app']) {
    const { diagnosis, names, answersFor } = run({ seed, requests: 160, instrumentation, faults });
    expect(names(answersFor(0)[0], 0), answersFor(0)[0]?.title).toBe(true);
    expect(instrumentation === 'app' && claimsEngine(diagnosis)).toBe(false);
    expect(wordsOf(diagnosis)).not.toMatch(/NaN|undefined|Infinity|\{\w+\}/);
  }
});

it('names no cohort in healthy sets', () => {
  const seeds = Array.from({ length: 10 }, (_, seed) => seed);
  const named = seeds.filter((seed) =>
    inventsCohort(run({ seed, requests: 120, instrumentation: 'app', faults: [] }).diagnosis),
  );
  expect(named).toEqual([]);
});
