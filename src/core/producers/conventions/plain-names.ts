/** Spans and attributes that teams name by hand. These are guesses from names, so every other producer overrides them. */
import type { Step } from '../../model/request';
import { memoized } from '../../text/memoized';
import type { SpanFacts } from '../facts';
import type { Producer } from '../producer';
import { amountAt, textAt } from '../values';

/** Waiting for a person. A bare "approval" may as well be a service that decides by itself. */
export const APPROVAL =
  /\b((a?wait(ing)?( for)?|blocked on|ask( for)?) (the )?(user|human|approval|confirmation)|(human|user|manual) (approval|review|confirmation)|human in the loop|hitl)\b/;

/** `kb.loadHistory` becomes `kb load history`. */
export const wordsOfName = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_.\-/:]+/g, ' ')
    .toLowerCase();

const STEP_NAMES: readonly [RegExp, Step][] = [
  [/\bcold start\b/, 'cold-start'],
  [APPROVAL, 'approval'],
  [/\b(stt|asr|transcribe|transcription|speech to text)\b/, 'transcription'],
  [/\b(tts|text to speech|speech synthesis|(synthesi[sz]e|generate) (speech|audio))\b/, 'synthesis'],
  [/\b(end of (turn|utterance|speech)|endpointing|turn detect\w+|eou)\b/, 'end-of-turn'],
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
  const words = wordsOfName(name);
  if (words === 'generate answer') return { role: 'model-call' };
  if (/^wait for first (content|token)$/.test(words)) return { role: 'first-content-wait' };
  if (/^(\w+ )?queue(d|ing)?( wait)?$|^admission\b/.test(words)) return { role: 'gateway-queue' };
  const step = STEP_NAMES.find(([pattern]) => pattern.test(words))?.[1];
  return step && { step };
});

export const plainNames: Producer = {
  id: 'plain-names',
  title: 'Hand-named spans',
  recognises: (shape) =>
    (shape.kind !== 'server' && shape.type === 'span' && meaningOf(shape.name) !== undefined) ||
    shape.has('model.identifier', 'input.token_count', 'output.token_count', 'retrieval.document_count'),
  read(span, facts) {
    const meaning = span.kind === 'server' ? undefined : meaningOf(span.name);
    facts.role = meaning?.role;
    facts.step = meaning?.step;
    facts.model = textAt(span, 'model.identifier');
    facts.inputTokens = amountAt(span, 'input.token_count');
    facts.outputTokens = amountAt(span, 'output.token_count');
    facts.cachedInputTokens = amountAt(span, 'input.cached_token_count');
    facts.reasoningTokens = amountAt(span, 'output.reasoning_token_count');
    facts.maxOutputTokens = amountAt(span, 'output.max_token_count');
    facts.documentCount = amountAt(span, 'retrieval.document_count');
    facts.describesAnswer = (facts.model ?? facts.inputTokens ?? facts.outputTokens) !== undefined;
  },
};
