/** LiteLLM, as a library and as a proxy. Its spans carry no sign of the first token. */
import type { Span } from '../../store/types';
import { classify, classifyByModel } from '../conventions/gen-ai';
import type { SpanFacts } from '../facts';
import type { Producer } from '../producer';
import { flagAt, textAt } from '../values';

/** The raw span has only the provider's request, under `llm.<provider>.<parameter>`. */
function readRawRequest(span: Span, facts: SpanFacts): void {
  const keys = new Map<string, string>();
  for (const [key] of span.entries()) {
    const parameter = /^llm\.[^.]+\.(\w+)$/.exec(key)?.[1];
    if (parameter !== undefined) keys.set(parameter, key);
  }
  facts.model = textAt(span, keys.get('model') ?? '');
  facts.streamed = flagAt(span, keys.get('stream') ?? '');
  if (keys.has('messages') || keys.has('prompt')) classify(facts, 'model-call');
  else if (keys.has('encoding_format') || keys.has('data')) classify(facts, 'embedding');
  else classifyByModel(span, facts);
  facts.label = `${span.name} ${facts.model ?? ''}`.trim();
}

export const liteLlm: Producer = {
  id: 'litellm',
  title: 'LiteLLM',
  recognises: (shape) =>
    shape.scope.name === 'litellm' ||
    shape.name === 'raw_gen_ai_request' ||
    shape.name === 'litellm_request' ||
    shape.has('hidden_params'),
  read(span, facts) {
    if (span.name === 'raw_gen_ai_request') return readRawRequest(span, facts);
    if (span.name === 'batch_write_to_db') facts.role = 'ignore';
    facts.streamed ??= flagAt(span, 'llm.is_streaming');
    if (/embed/.test(textAt(span, 'llm.request.type') ?? '')) classify(facts, 'embedding');
    // With no span of its own it writes onto the current one, where a call's figures would pass for the request's.
    if (span.kind === 'server' && facts.role !== 'model-call') {
      facts.step =
        facts.model =
        facts.inputTokens =
        facts.outputTokens =
        facts.streamed =
        facts.responseIdKeys =
          undefined;
    }
  },
};
