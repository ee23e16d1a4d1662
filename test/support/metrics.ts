/** Metrics and model calls with known figures, as the text of their files. */
import { otlpLine, otlpSpan } from '../../src/core/formats/otlp/writing';

/** 2026-09-21 14:00:00 UTC. */
export const START_MS = Date.UTC(2026, 8, 21, 14);

/** A Prometheus range reply. Each series is `[name, labels, values]`, and a value of null is a scrape that failed. */
export function reply(series, { stepS = 1, fromS = 0 } = {}) {
  const result = series.map(([name, labels, values]) => ({
    metric: { __name__: name, ...labels },
    values: values.flatMap((value, at) => (value === null ? [] : [[START_MS / 1000 + fromS + at * stepS, `${value}`]])),
  }));
  return JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } });
}

export const over = (count, valueAt) => Array.from({ length: count }, (_, at) => valueAt(at));

/** Each turn is `{ atMs, firstMs, stepMs }`: a search of `stepMs`, if any, then a call whose first content takes `firstMs`. */
export function turns(list, { model = 'local', step = 'search' } = {}) {
  const lines = list.map(({ atMs, firstMs, stepMs = 0 }, at) => {
    const traceId = (at + 1).toString(16).padStart(32, '0');
    const [callMs, root] = [atMs + stepMs, '1'.repeat(16)];
    const endMs = callMs + firstMs + 50;
    const drafts = [
      {
        name: 'POST /answer',
        kind: 'server',
        startMs: atMs,
        endMs,
        events: { 'ttft.first_content.sent': callMs + firstMs },
      },
      {
        ...{ name: `chat ${model}`, kind: 'client', parent: root, startMs: callMs, endMs },
        attributes: { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': model },
        events: { 'ttft.first_content.received': callMs + firstMs },
      },
      ...(stepMs > 0 ? [{ name: step, parent: root, startMs: atMs, endMs: callMs }] : []),
    ];
    const spans = drafts.map((draft, place) => otlpSpan(draft, traceId, `${place + 1}`.repeat(16), START_MS));
    return otlpLine([{ resource: { 'service.name': 'app' }, scope: 'test', spans }]);
  });
  return `${lines.join('\n')}\n`;
}

/** An engine with one slot: each call waits for the one before it, and then takes `serviceMs`. */
export function oneSlot(arrivalsMs, serviceMs) {
  let freeMs = -Infinity;
  const calls = arrivalsMs.map((atMs) => {
    const queuedMs = Math.max(0, freeMs - atMs);
    freeMs = atMs + queuedMs + serviceMs;
    return { atMs, queuedMs, firstMs: queuedMs + serviceMs };
  });
  const waitingAt = (ms) => calls.filter(({ atMs, queuedMs }) => atMs <= ms && ms < atMs + queuedMs).length;
  return {
    calls,
    meanQueuedMs: calls.reduce((sum, { queuedMs }) => sum + queuedMs, 0) / calls.length,
    waiting: (stepS = 1) => over(Math.ceil(freeMs / 1000 / stepS) + 2, (at) => waitingAt(at * stepS * 1000)),
    admitted: over(
      Math.ceil(freeMs / 1000) + 2,
      (at) => calls.filter((call) => call.atMs + call.firstMs <= at * 1000).length,
    ),
  };
}

/** One call a second for three minutes, and twelve more at once every 30 seconds, each time later in its second. */
export const BURSTS = over(180, (second) =>
  over(second % 30 === 10 ? 13 : 1, (at) => second * 1000 + 10 + second * 5.5 + at),
).flat();
