/** States that any span may carry, whoever wrote it. */
import { perShape } from '../../store/per-shape';
import type { Span } from '../../store/types';
import type { SpanFacts } from '../facts';
import { firstAmount, firstFlag, firstText, presentKeys, textAt } from '../values';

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

const STREAM_KEY = /(^|\.)(is_?)?stream(ing|ed)?([._]?mode)?$/i;
const NO_STREAM = /^(false|0|no|off|(streamingmode\.)?none|blocking)$/i;

/** LangChain says `stream: false` even while it streams. */
const streamKeysIn = perShape(({ keys }) =>
  keys.some((key) => /(ls_provider|digest\.run\.langchain)$/.test(key))
    ? []
    : keys.filter((key) => STREAM_KEY.test(key) && !key.startsWith('digest.request')),
);

/** Frameworks say under keys of their own whether a call was streamed. A sign of a chunk outranks a no. */
export function readStreamFlag(span: Span, facts: SpanFacts): void {
  const said = firstText(span, streamKeysIn(span.shape));
  if (said === undefined) return;
  if (/^(true|(streamingmode\.)?sse|streaming)$/i.test(said)) facts.streamed ??= true;
  else if (NO_STREAM.test(said) && !facts.signals) facts.streamed ??= false;
}

export function readFailure(span: Span, facts: SpanFacts): void {
  const cause = textAt(span, 'error.type') ?? span.events().map((event) => textAt(event, 'exception.type'));
  if (/abort|cancel|disconnect/i.test(String(cause))) facts.cancelled = true;
  else facts.failed = true;
}
