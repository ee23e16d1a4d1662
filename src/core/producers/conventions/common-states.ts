/** States that any span may carry, whoever wrote it. */
import { perShape } from '../../store/per-shape';
import type { Span } from '../../store/types';
import type { SpanFacts } from '../facts';
import { firstAmount, firstFlag, presentKeys, textAt } from '../values';

const keysIn = perShape((shape) =>
  presentKeys(shape, {
    cache: ['cache.hit', 'cache_hit', 'cache.status'],
    cold: ['faas.coldstart', 'cold_start'],
    quality: ['gen_ai.evaluation.score.value', 'answer.quality_score', 'quality.score'],
  }),
);

export function readStates(span: Span, facts: SpanFacts): void {
  const { cache, cold, quality } = keysIn(span.shape);
  facts.cacheHit ??= firstFlag(span, cache);
  facts.coldStart ??= firstFlag(span, cold);
  facts.qualityScore ??= firstAmount(span, quality);
}

export function readFailure(span: Span, facts: SpanFacts): void {
  const cause = textAt(span, 'error.type') ?? span.events().map((event) => textAt(event, 'exception.type'));
  if (/abort|cancel|disconnect/i.test(String(cause))) facts.cancelled = true;
  else facts.failed = true;
}
