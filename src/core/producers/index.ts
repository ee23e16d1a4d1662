/** Every producer, general ones first: a later one corrects an earlier one. */
import type { Digest, Digests, Span } from '../store/types';
import { beacon } from './beacon';
import { asgi } from './conventions/asgi';
import { browser } from './conventions/browser';
import { readCustomNames } from './conventions/custom-names';
import { database } from './conventions/database';
import { genAi } from './conventions/gen-ai';
import { http } from './conventions/http';
import { plainNames, readCommonAttributes } from './conventions/plain-names';
import { ttftMarks } from './conventions/ttft-marks';
import { dynamo } from './engines/dynamo';
import { sglang } from './engines/sglang';
import { tensorRtLlm } from './engines/tensorrt-llm';
import { tgi } from './engines/tgi';
import { triton } from './engines/triton';
import { vllm } from './engines/vllm';
import type { SpanFacts } from './facts';
import { envoy } from './gateways/envoy';
import { envoyAiGateway } from './gateways/envoy-ai-gateway';
import { kong } from './gateways/kong';
import { harEntry } from './har/entry';
import { langfuse } from './libraries/langfuse';
import { langSmith } from './libraries/langsmith';
import { liteLlm } from './libraries/litellm';
import { mlflow } from './libraries/mlflow';
import { openInference } from './libraries/openinference';
import { openLit } from './libraries/openlit';
import { openLlmetry } from './libraries/openllmetry';
import { pydanticAi } from './libraries/pydantic-ai';
import { vercelAi } from './libraries/vercel-ai';
import type { Producer, ReadContext } from './producer';

export const PRODUCERS: readonly Producer[] = [
  plainNames,
  http,
  database,
  browser,
  genAi,
  openLlmetry,
  openInference,
  langfuse,
  vercelAi,
  liteLlm,
  openLit,
  mlflow,
  langSmith,
  pydanticAi,
  vllm,
  sglang,
  tensorRtLlm,
  dynamo,
  tgi,
  triton,
  envoy,
  envoyAiGateway,
  kong,
  asgi,
  harEntry,
  beacon,
  ttftMarks,
];

const DIGESTS = new Map<string, Digest>(PRODUCERS.flatMap((producer) => Object.entries(producer.digests ?? {})));

/** Hand this to the readers, so that they keep what the producers need from long values. */
export const digests: Digests = (key) => DIGESTS.get(key);

export function factsOf(span: Span, context: ReadContext): SpanFacts {
  const facts: SpanFacts = { producers: [] };
  for (const producer of PRODUCERS) {
    if (!producer.recognises(span)) continue;
    facts.producers.push(producer.id);
    producer.read(span, facts, context);
  }
  readCommonAttributes(span, facts);
  readCustomNames(span, facts, context.config);
  return facts;
}
