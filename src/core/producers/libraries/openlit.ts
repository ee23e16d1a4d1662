/** OpenLIT. Its "server" time to first token is measured in the client, from the response headers. */
import type { Producer } from '../producer';
import { amountAt, flagAt, secondsToMs } from '../values';

const FIRST_TOKEN = 'gen_ai.server.time_to_first_token';

export const openLit: Producer = {
  id: 'openlit',
  title: 'OpenLIT',
  recognises: (shape) => shape.scope.name.startsWith('openlit') || shape.has(FIRST_TOKEN),
  read(span, facts) {
    facts.streamed ??= flagAt(span, 'gen_ai.request.is_stream');
    const atMs = secondsToMs(amountAt(span, FIRST_TOKEN));
    // Without streaming it repeats the whole duration here.
    if (atMs === undefined || facts.streamed === false) return;
    (facts.signals ??= []).push({ kind: 'chunk', atMs, evidence: FIRST_TOKEN, fromHeaders: true });
  },
};
