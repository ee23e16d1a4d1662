/** Strands Agents. It writes milliseconds under a key for which the conventions, and OpenLIT, have seconds. */
import type { Span } from '../../store/types';
import { addSignal } from '../facts';
import type { Producer } from '../producer';
import { amountAt, textAt } from '../values';

export const FIRST_TOKEN = 'gen_ai.server.time_to_first_token';

/** An export through Langfuse or a table may have lost the scope. */
export const isStrands = (span: Span): boolean =>
  span.scope.name.startsWith('strands') || textAt(span, 'gen_ai.system', 'gen_ai.provider.name') === 'strands-agents';

export const strands: Producer = {
  id: 'strands',
  title: 'Strands Agents',
  recognises: (shape) => shape.has(FIRST_TOKEN),
  confirms: isStrands,
  read(span, facts) {
    // It writes 0 where it timed nothing, and repeats a call's figure on the agent's span.
    const atMs = amountAt(span, FIRST_TOKEN) || undefined;
    if (facts.role === 'model-call') addSignal(facts, 'chunk', atMs, FIRST_TOKEN);
  },
};
