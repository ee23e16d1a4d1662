import { expect, it } from 'vitest';
import { knownMs, meanBar } from '../../src/core/views/bars';
import { distribution } from '../../src/core/views/distribution';
import { FORWARDED, traceIdOf } from './requests/shapes';
import { chat, open, otlp, server } from './traces';

it('counts a sampled request in bars and curves as all those that it stands for', () => {
  const answer = (ms, traceState) =>
    otlp(
      server('POST /a', 0, 2000, { traceState, events: [[FORWARDED, ms]] }, [chat(0, 2000, { firstContentMs: ms })]),
      traceIdOf(ms),
    );
  // A threshold of c keeps a quarter of the traces.
  const { requests } = open([answer(100, 'ot=th:c'), answer(1100, 'ot=th:0')]);
  expect(knownMs(meanBar(requests, 'application'))).toBeCloseTo((4 * 100 + 1100) / 5);
  expect(distribution(requests, 'application')).toEqual([
    [100, 0.8],
    [1100, 1],
  ]);
});
