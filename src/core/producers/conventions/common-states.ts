/** States that any span may carry, whoever wrote it. */
import { perShape } from '../../store/per-shape';
import type { Span } from '../../store/types';
import type { SpanFacts } from '../facts';
import { firstAmount, firstFlag, textAt } from '../values';

const CACHE_KEYS = ['cache.hit', 'cache_hit', 'cache.status'];
const COLD_KEYS = ['faas.coldstart', 'cold_start'];
const QUALITY_KEYS = ['gen_ai.evaluation.score.value', 'answer.quality_score', 'quality.score'];

const keysIn = perShape((shape) => {
  const present = (keys: readonly string[]) => keys.filter((key) => shape.has(key));
  return { cache: present(CACHE_KEYS), cold: present(COLD_KEYS), quality: present(QUALITY_KEYS) };
});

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
