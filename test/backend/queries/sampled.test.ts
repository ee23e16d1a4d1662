import { expect, it } from 'vitest';
import { FORWARDED, traceIdOf } from '../../core/requests/shapes';
import { chat, otlp, server } from '../../core/traces';
import { backendWith } from './support';

const answer = ([ms, traceState], at) =>
  otlp(
    server('POST /a', 0, 2000, { traceState, events: [[FORWARDED, ms]] }, [chat(0, 2000, { firstContentMs: ms })]),
    traceIdOf(at + 1),
  );

it('selects from the percentile that the page shows, which counts sampling weights', async () => {
  // A threshold of f keeps one trace in 16, so these stand for 560, 80 and 4 requests, and P95 is 200 ms.
  const traces = [
    ...Array(35).fill([100, 'ot=th:f']),
    ...Array(5).fill([200, 'ot=th:f']),
    ...Array(4).fill([1500, 'ot=th:0']),
  ].map(answer);
  const { ask } = await backendWith(traces.join('\n'));
  const { rows } = await ask('requests', { selection: { kind: 'percentile', metric: 'application', percentile: 95 } });
  expect(rows.map(({ ttft }) => ttft.ms)).toEqual([...Array(4).fill(1500), ...Array(5).fill(200)]);
});
