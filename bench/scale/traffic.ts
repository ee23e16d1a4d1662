/** The simulated RAG service's traces, shaped as stock instrumentation exports them: with prompts, in batches. */
import { simulate } from '../../src/core/simulate';
import { seededRandom } from '../../src/core/stats/random';
import { sentence } from './words';

export const BLOCK_REQUESTS = 8600;
const BATCH_REQUESTS = 50;
const BLOCK_SECONDS = 60_000;
/** Stands in every id for the number of the block. */
const BLOCK = '@@';

export const text = (key: string, stringValue: string) => ({ key, value: { stringValue } });
const messages = (role: string, content: string) => JSON.stringify([{ role, parts: [{ type: 'text', content }] }]);

function asExported(span, random: () => number) {
  const traceId = BLOCK + span.traceId.slice(BLOCK.length);
  const attributes = span.attributes.filter(({ key }) => !key.startsWith('code.') && key !== 'ttft.chunk_offsets_ms');
  if (!span.parentSpanId) attributes.push(text('request.id', traceId.slice(0, 16)));
  if (span.name.startsWith('chat')) {
    attributes.push(
      text('gen_ai.response.id', `chatcmpl-${traceId.slice(0, 24)}`),
      text('gen_ai.input.messages', messages('user', sentence(random, 80))),
      text('gen_ai.output.messages', messages('assistant', sentence(random, 35))),
    );
  }
  return { ...span, traceId, attributes };
}

/** Each batch is one resource group, as JSON. */
export function blockOfBatches(): string[] {
  const faults = [{ name: 'slow-retrieval', ms: 700, target: { kind: 'random', share: 0.08 } }] as const;
  const random = seededRandom(1);
  const batches = [];
  const open = new Map();
  for (const line of simulate({ seed: 1, requests: BLOCK_REQUESTS, instrumentation: 'app', faults })) {
    const [
      {
        resource,
        scopeSpans: [{ scope, spans }],
      },
    ] = JSON.parse(line).resourceSpans;
    const key = JSON.stringify(resource);
    if (!open.has(key) || open.get(key).length >= BATCH_REQUESTS * spans.length) {
      open.set(key, []);
      batches.push({ resource, scopeSpans: [{ scope, spans: open.get(key) }] });
    }
    open.get(key).push(...spans.map((span) => asExported(span, random)));
  }
  return batches.map((batch) => JSON.stringify(batch));
}

/** The block again and again, each time later and with other ids, since simulating millions of spans takes minutes. */
export function* repeated(batches: readonly string[], blocks: number, first = 0): Generator<string> {
  for (let block = first; block < first + blocks; block++) {
    const later = (_: string, seconds: string) => `Nano":"${Number(seconds) + block * BLOCK_SECONDS}`;
    const prefix = (block + 16).toString(16);
    for (const batch of batches) yield batch.replaceAll(BLOCK, prefix).replace(/Nano":"(\d{10})/g, later);
  }
}
