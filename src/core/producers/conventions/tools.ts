/** What producers record of a tool's span. Only an agent's few tool spans need it, so it is no standing fact. */
import { safeName } from '../../privacy';
import type { Span } from '../../store/types';
import type { SpanFacts } from '../facts';
import { textAt } from '../values';

export function toolNameOf(span: Span): string | undefined {
  const name = textAt(span, 'gen_ai.tool.name', 'ai.toolCall.name', 'tool.name', 'lk.function_tool.name');
  return name && safeName(name);
}

/** For a step's label. */
export const shownToolNameOf = ({
  span,
  facts,
}: {
  span: Span;
  facts: Pick<SpanFacts, 'hidesName'>;
}): string | undefined => (facts.hidesName ? undefined : toolNameOf(span));

/** Only a model gives a tool call an id, so a model call came before this tool. */
export const wasAskedByModel = (span: Span): boolean =>
  span.shape.has('gen_ai.tool.call.id', 'ai.toolCall.id', 'tool_call.id', 'lk.function_tool.id');
