/** Spans that are plainly a model call and have no `gen_ai.*`: the AWS SDK's, and those named for an SDK's method. */
import type { SpanShape } from '../../store/types';
import type { Producer } from '../producer';
import { textAt } from '../values';
import { classifyByModel } from './gen-ai';

const BEDROCK = /bedrock.?runtime/i;
/** `InvokeModel` is left out: it also embeds and draws, and the span does not say which. */
const BEDROCK_METHOD = /\b(Converse(Stream)?|InvokeModelWithResponseStream)$/;

/** A bare `messages.create` may as well send a text message or write a row. */
const SDK_METHOD =
  /(completions|(anthropic|openai).*\b(async)?(messages|responses))\.(a?create|stream|parse)$|\b(generate_?content(_?stream)?|converse(_stream)?)$/i;

const lacksConventions = (shape: SpanShape) =>
  shape.kind !== 'server' && !shape.has('gen_ai.operation.name', 'gen_ai.request.model', 'db.system', 'db.system.name');

export const awsSdk: Producer = {
  id: 'aws-sdk',
  title: 'AWS SDK',
  recognises: (shape) => lacksConventions(shape) && (BEDROCK.test(shape.name) || shape.has('rpc.service')),
  confirms: (span) =>
    BEDROCK.test(textAt(span, 'rpc.service') ?? span.name) &&
    BEDROCK_METHOD.test(textAt(span, 'rpc.method') ?? span.name),
  read(span, facts) {
    classifyByModel(span, facts);
    facts.provider = 'aws.bedrock';
    // The span ends when the SDK returns, which for a stream is at the headers.
    facts.streamed = facts.endsBeforeStream = (textAt(span, 'rpc.method') ?? span.name).endsWith('Stream');
  },
};

export const sdkMethods: Producer = {
  id: 'sdk-methods',
  title: "Spans named for an SDK's method",
  recognises: (shape) =>
    lacksConventions(shape) &&
    SDK_METHOD.test(shape.name) &&
    !BEDROCK.test(shape.name) &&
    !shape.has('http.request.method', 'http.method', 'rpc.service'),
  read(span, facts) {
    facts.model ??= textAt(span, 'model');
    classifyByModel(span, facts);
    facts.mayEndBeforeStream = true;
  },
};
