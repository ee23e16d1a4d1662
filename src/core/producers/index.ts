/** Every producer, general ones first: a later one corrects an earlier one. */
import type { ProducerId } from '../model/producer-ids';
import type { Config } from '../config/schema';
import { perShape } from '../store/per-shape';
import type { Digest, Digests, Span } from '../store/types';
import { beacon } from './beacon';
import { asgi } from './conventions/asgi';
import { browser } from './conventions/browser';
import { readFailure, readStates, readStreamFlag } from './conventions/common-states';
import { readCustomNames } from './conventions/custom-names';
import { database } from './conventions/database';
import { genAi } from './conventions/gen-ai';
import { http } from './conventions/http';
import { awsSdk, sdkMethods } from './conventions/plain-calls';
import { APPROVAL, plainNames, wordsOfName } from './conventions/plain-names';
import { readFirstAudio } from './conventions/speech';
import { toolNameOf } from './conventions/tools';
import { ttftMarks } from './conventions/ttft-marks';
import { dynamo } from './engines/dynamo';
import { sglang } from './engines/sglang';
import { tensorRtLlm } from './engines/tensorrt-llm';
import { tgi } from './engines/tgi';
import { triton } from './engines/triton';
import { vllm } from './engines/vllm';
import { blankFacts, type SpanFacts } from './facts';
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
import { strands } from './libraries/strands';
import { vercelAi } from './libraries/vercel-ai';
import { loadTest } from './load-test';
import { liveKit } from './voice/livekit';
import { pipecat } from './voice/pipecat';
import type { Producer, ReadContext } from './producer';

export const PRODUCERS: readonly Producer[] = [
  plainNames,
  http,
  database,
  browser,
  awsSdk,
  sdkMethods,
  genAi,
  openLlmetry,
  openInference,
  langfuse,
  vercelAi,
  liteLlm,
  openLit,
  strands,
  mlflow,
  langSmith,
  pydanticAi,
  liveKit,
  pipecat,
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
  loadTest,
  ttftMarks,
];

const DIGESTS = new Map<string, Digest>(PRODUCERS.flatMap((producer) => Object.entries(producer.digests ?? {})));

/** Hand this to the readers, so that they keep what the producers need from long values. */
export const digests: Digests = (key) => DIGESTS.get(key);

interface Plan {
  readonly producers: readonly Producer[];
  readonly ids: readonly ProducerId[];
  /** The span has nothing but its name to go by, so all of its shape have the same facts. */
  readonly isBare: boolean;
  shared?: { readonly config: Config; readonly facts: SpanFacts };
}

const planFor = perShape((shape): Plan => {
  const producers = PRODUCERS.filter((producer) => producer.recognises(shape));
  // A name such as `ai.embed` was not written by hand if a library vouches for the span.
  const vouched = producers.length > 1 ? producers.filter((producer) => producer !== plainNames) : producers;
  // A HAR entry is stored under the HTTP conventions' names, but no such instrumentation wrote it.
  const credited = shape.type === 'span' ? vouched : vouched.filter((producer) => producer !== http);
  const isBare = shape.keys.length + shape.eventNames.length === 0 && producers.every((one) => one === plainNames);
  return { producers, ids: credited.map(({ id }) => id), isBare, shared: undefined };
});

function readFacts(span: Span, plan: Plan, context: ReadContext): SpanFacts {
  const facts = blankFacts(plan.ids);
  for (const producer of plan.producers) {
    if (producer.confirms?.(span) === false) facts.producers = facts.producers.filter((id) => id !== producer.id);
    else producer.read(span, facts, context);
  }
  readStates(span, facts);
  if (facts.role === 'model-call') readStreamFlag(span, facts);
  if (span.failed) readFailure(span, facts);
  // A tool that asks a person is that person's time.
  if (facts.step === 'tool' && APPROVAL.test(wordsOfName(toolNameOf(span) ?? span.name))) facts.step = 'approval';
  readCustomNames(span, facts, context.config);
  if (facts.step === 'synthesis') readFirstAudio(span, facts);
  return facts;
}

/** Spans with no attributes and no events may share their facts, so those are not to be changed. */
export function factsOf(span: Span, context: ReadContext): SpanFacts {
  const plan = planFor(span.shape);
  if (!plan.isBare || span.failed) return readFacts(span, plan, context);
  const { config } = context;
  if (plan.shared?.config !== config) plan.shared = { config, facts: readFacts(span, plan, context) };
  return plan.shared.facts;
}
