/** What would turn an undecided budget into a met or a broken one. */
import { present } from '../lists';
import { isLoadTest } from '../model/load-test';
import { bounded, type Measure } from '../model/measure';
import { FIRST_TOKEN_SCOPES, type MetricKey, type RequestRecord } from '../model/request';
import { isWithin } from '../model/scopes';
import { percentileOfMeasures } from '../stats/summary';
import { joined, message, translatable, type Text } from '../text/message';
import { formatCount } from '../text/numbers';
import type { Limit } from './limits';

const TO_RECORD: Partial<Record<MetricKey, string>> = {
  perceived: translatable('Add the event ttft.first_content.painted to a span that starts at the key press.'),
  client: translatable(
    "Add the event ttft.first_content.received to the client's span, or add a HAR from Chrome DevTools.",
  ),
  application: translatable("Add the event ttft.first_content.forwarded to the application's server span."),
  modelCall: translatable('Add the event ttft.first_content.received to the span of the model call.'),
  engine: translatable("Export the inference engine's spans."),
};

/** The widest scope inside the budget's at which its percentile is exact. */
function exactScope({ metric, percentile }: Limit, requests: readonly RequestRecord[]) {
  const scope = FIRST_TOKEN_SCOPES.find((name) => name === metric);
  const isExact = (inner: MetricKey) => {
    const figures = requests.map((request) =>
      request.metric(inner).basis === 'unknown' ? bounded(0, null) : request.metric(inner),
    );
    return percentileOfMeasures(figures, percentile).ms !== null;
  };
  return scope && FIRST_TOKEN_SCOPES.find((inner) => inner !== scope && isWithin(inner, scope) && isExact(inner));
}

export function whatWouldDecide(
  limit: Limit,
  { actual, result }: { actual: Measure; result: string },
  requests: readonly RequestRecord[],
  unseen: number,
): Text {
  if (requests.length === 0)
    return message(
      'No request that it applies to got an answer. Look for failures, and check its route and the filter.',
    );
  if (result === 'met') {
    return message(
      'It holds only without the {count} requests that failed or have no such figure. Record a run without them.',
      {
        count: formatCount(unseen),
      },
    );
  }
  if (isLoadTest(requests)) {
    return limit.metric === 'client'
      ? message('Too many requests came back with no text, so their wait has no maximum. Record a run without them.')
      : message('The load generator does not record that figure for these requests. It times the metric "client".');
  }
  const { metric } = limit;
  const inner = exactScope(limit, requests);
  const sentences = present([
    actual.missing && message(actual.missing),
    TO_RECORD[metric] && message(TO_RECORD[metric]),
    inner && message('Or set the budget on the metric "{metric}", which is recorded.', { metric: inner }),
  ]);
  return sentences.length > 0 ? joined(sentences) : message('These requests do not record that figure.');
}
