/** States that any span may carry, whoever wrote it. */
import type { Span, SpanShape } from '../../store/types';
import type { SpanFacts } from '../facts';
import { amountAt, flagAt, textAt } from '../values';

const CACHE_KEYS = ['cache.hit', 'cache_hit', 'cache.status'];
const COLD_KEYS = ['faas.coldstart', 'cold_start'];
const QUALITY_KEYS = ['gen_ai.evaluation.score.value', 'answer.quality_score', 'quality.score'];

export const hasStates = (shape: SpanShape): boolean => shape.has(...CACHE_KEYS, ...COLD_KEYS, ...QUALITY_KEYS);

export function readStates(span: Span, facts: SpanFacts): void {
  facts.cacheHit ??= flagAt(span, ...CACHE_KEYS);
  facts.coldStart ??= flagAt(span, ...COLD_KEYS);
  facts.qualityScore ??= amountAt(span, ...QUALITY_KEYS);
}

export function readFailure(span: Span, facts: SpanFacts): void {
  const cause = textAt(span, 'error.type') ?? span.events().map((event) => textAt(event, 'exception.type'));
  if (/abort|cancel|disconnect/i.test(String(cause))) facts.cancelled = true;
  else facts.failed = true;
}
