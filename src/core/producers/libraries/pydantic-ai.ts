/** pydantic-ai, whose model spans follow the GenAI conventions, and Logfire's own wrappers around provider SDKs. */
import { classify } from '../conventions/gen-ai';
import { digestOutput, readOutput } from '../outputs';
import type { Producer } from '../producer';
import { digestParameters } from '../usage';
import { flagAt, textAt } from '../values';

export const pydanticAi: Producer = {
  id: 'pydantic-ai',
  title: 'pydantic-ai and Logfire',
  digests: { final_result: digestOutput, request_data: digestParameters },
  recognises: (shape) => shape.scope.name === 'pydantic-ai' || shape.has('logfire.span_type'),
  read(span, facts) {
    const type = textAt(span, 'logfire.span_type');
    if (type === 'pending_span' || type === 'log') {
      facts.role = type === 'log' ? 'ignore' : 'copy';
      return;
    }
    readOutput(span, facts);
    if (span.name === 'running tool') classify(facts, 'tool');
    else if (span.name === 'agent run') classify(facts, undefined);
    else if (span.name.includes(' with {request_data')) {
      // The name is an unformatted template, and with a stream the span ends when the stream object is returned.
      classify(facts, /embed/i.test(span.name) ? 'embedding' : 'model-call');
      facts.model ??= textAt(span, 'digest.request.model');
      facts.label = `${span.name.split(' with ', 1)[0]} ${facts.model ?? ''}`.trim();
      facts.streamed ??= flagAt(span, 'digest.request.stream');
      facts.endsBeforeStream = facts.streamed !== false;
    }
  },
};
