/** The simulated RAG service's traces, shaped as stock instrumentation exports them: with prompts, in batches. */
import { cached } from '../../src/core/lists';
import { simulate } from '../../src/core/simulate';
import { seededRandom } from '../../src/core/stats/random';
import { sentence } from './words';

/** Each has 12 spans, 300,000 in all, from a browser, a gateway, the application and its inference engine. */
const REQUESTS_PER_DAY = 25_000;
const DAY_MS = 86_400_000;
/** The default of the SDKs' batch processors. */
const BATCH_SPANS = 512;

export const text = (key: string, stringValue: string) => ({ key, value: { stringValue } });
const messages = (role: string, content: string) => JSON.stringify([{ role, parts: [{ type: 'text', content }] }]);

function asExported(span, random: () => number) {
  const { traceId } = span;
  const attributes = span.attributes.filter(({ key }) => !key.startsWith('code.') && key !== 'ttft.chunk_offsets_ms');
  if (!span.parentSpanId) attributes.push(text('request.id', traceId.slice(0, 16)));
  if (span.name.startsWith('chat')) {
    attributes.push(
      text('gen_ai.response.id', `chatcmpl-${traceId.slice(0, 24)}`),
      text('gen_ai.input.messages', messages('user', sentence(random, 80))),
      text('gen_ai.output.messages', messages('assistant', sentence(random, 35))),
    );
  }
  return { ...span, attributes };
}

function* batchesOfDay(day: number, share: number): Generator<string> {
  const faults = [{ name: 'slow-retrieval', ms: 700, target: { kind: 'random', share: 0.08 } }] as const;
  const load = { requests: Math.ceil(share * REQUESTS_PER_DAY), meanGapMs: DAY_MS / REQUESTS_PER_DAY };
  const random = seededRandom(day + 1);
  const openBatches = new Map();
  for (const line of simulate({ seed: day + 1, day, instrumentation: 'full', faults, ...load })) {
    for (const { resource, scopeSpans } of JSON.parse(line).resourceSpans) {
      const [{ scope, spans }] = scopeSpans;
      const key = JSON.stringify(resource);
      const batch = cached(openBatches, key, () => ({ resource, scopeSpans: [{ scope, spans: [] }] }));
      if (batch.scopeSpans[0].spans.push(...spans.map((span) => asExported(span, random))) < BATCH_SPANS) continue;
      yield JSON.stringify(batch);
      openBatches.delete(key);
    }
  }
  for (const batch of openBatches.values()) yield JSON.stringify(batch);
}

/** Each batch is one resource group, as JSON. Every request is simulated anew, so that nothing repeats. */
export function* traffic(days: number, firstDay = 0): Generator<string> {
  for (let day = 0; day < days; day++) yield* batchesOfDay(firstDay + day, Math.min(1, days - day));
}
