/** Spans and attributes that teams name by hand. These are guesses from names, so every other producer overrides them. */
import type { Step } from '../../model/request';
import type { Span } from '../../store/types';
import { memoized } from '../../text/memoized';
import type { SpanFacts } from '../facts';
import type { Producer } from '../producer';
import { amountAt, flagAt, textAt } from '../values';

const STEP_NAMES: readonly [RegExp, Step][] = [
  [/\bcold start\b/, 'cold-start'],
  [/\bcache\b/, 'cache'],
  [/\b(auth|authenticat\w+|authoriz\w+|verify (token|jwt))\b/, 'auth'],
  [/\bre ?rank/, 'rerank'],
  [/\bembed/, 'embedding'],
  [
    /\b(construct|build|assemble|format|render|compose) (prompt|context)\b|\b(prompt|context) (build|assembly)/,
    'context',
  ],
  [
    /\b(retriever?|retrieval(?! (chain|qa)))\b|\b(vector|similarity|semantic|hybrid) (search|query)\b|^search( doc\w*)?$/,
    'retrieval',
  ],
  [/\b(guardrails?|moderation)\b/, 'guardrail'],
];

const meaningOf = memoized((name): Pick<SpanFacts, 'role' | 'step'> | undefined => {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_.\-/:]+/g, ' ')
    .toLowerCase();
  if (words === 'generate answer') return { role: 'model-call' };
  if (/^wait for first (content|token)$/.test(words)) return { role: 'first-content-wait' };
  if (/^(\w+ )?queue(d|ing)?( wait)?$|^admission\b/.test(words)) return { role: 'gateway-queue' };
  const step = STEP_NAMES.find(([pattern]) => pattern.test(words))?.[1];
  return step && { step };
});

export const plainNames: Producer = {
  id: 'plain-names',
  title: 'Hand-named spans',
  recognises: (span) =>
    (span.kind !== 'server' && span.type === 'span' && meaningOf(span.name) !== undefined) ||
    textAt(span, 'model.identifier', 'input.token_count', 'output.token_count', 'retrieval.document_count') !==
      undefined,
  read(span, facts) {
    if (span.kind !== 'server') Object.assign(facts, meaningOf(span.name));
    facts.model = textAt(span, 'model.identifier');
    facts.inputTokens = amountAt(span, 'input.token_count');
    facts.outputTokens = amountAt(span, 'output.token_count');
    facts.documentCount = amountAt(span, 'retrieval.document_count');
    facts.describesAnswer = (facts.model ?? facts.inputTokens ?? facts.outputTokens) !== undefined;
  },
};

/** States that any span may carry. */
export function readCommonAttributes(span: Span, facts: SpanFacts): void {
  facts.cacheHit ??= flagAt(span, 'cache.hit', 'cache_hit', 'cache.status');
  facts.coldStart ??= flagAt(span, 'faas.coldstart', 'cold_start');
  facts.qualityScore ??= amountAt(span, 'gen_ai.evaluation.score.value', 'answer.quality_score', 'quality.score');
  if (!span.failed) return;
  const cause = textAt(span, 'error.type') ?? span.events().map((event) => textAt(event, 'exception.type'));
  if (/abort|cancel|disconnect/i.test(String(cause))) facts.cancelled = true;
  else facts.failed = true;
}
