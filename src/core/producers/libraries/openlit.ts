/** OpenLIT. Its "server" time to first token is measured in the client: its SDK wrappers count from the response headers. */
import type { Producer } from '../producer';
import { amountAt, flagAt, secondsToMs } from '../values';
import { FIRST_TOKEN, isStrands } from './strands';

export const openLit: Producer = {
  id: 'openlit',
  title: 'OpenLIT',
  recognises: (shape) => shape.scope.name.startsWith('openlit') || shape.has(FIRST_TOKEN),
  confirms: (span) => !isStrands(span),
  read(span, facts) {
    facts.streamed ??= flagAt(span, 'gen_ai.request.is_stream');
    const atMs = secondsToMs(amountAt(span, FIRST_TOKEN));
    // Without streaming it repeats the whole duration here.
    if (atMs === undefined || facts.streamed === false) return;
    // Its LangChain handler counts from the span's start.
    (facts.signals ??= []).push({
      kind: 'chunk',
      atMs,
      evidence: FIRST_TOKEN,
      fromHeaders: !/langchain/.test(span.scope.name),
    });
  },
};
