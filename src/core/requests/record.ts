/** What is kept of a request once its tree is gone. */
import { lowerMs, roundMs, upperMs } from '../model/measure';
import type { AnsweringCall, RequestRecord, Segment } from '../model/request';
import { textAt } from '../producers/values';
import { describers, firstFact } from './calls';
import { labelText, type Labeller } from './labels';
import { slicesOf } from './ledger/measures';
import { streamEndMs } from './ledger/model-call';
import { headlineScopeOf, longTaskMsOf, metricsOf, retrievalOf } from './metrics';
import type { Rebuilt } from './rebuild';
import { chunksOf, streamingMetrics } from './streaming';
import { isServer, type Node } from './tree/node';

/** The spans that may describe the answer, the most trusted first. */
function answerNodes({ answer, chain, client, engine, nodes }: Rebuilt): Node[] {
  const below = answer ? chain.slice(chain.indexOf(answer.call.node) + 1) : [];
  const above = answer ? chain.toReversed().filter(({ facts }) => facts.describesAnswer) : [];
  const elsewhere = nodes.filter(({ facts }) => facts.describesAnswer && !facts.role && !facts.step);
  return [
    ...(answer ? describers(answer.call) : []),
    ...below,
    ...(engine ? [engine] : []),
    ...above,
    ...(client?.views ?? []),
    ...elsewhere,
  ];
}

function failedAttemptsOf({ answer, ownCalls }: Rebuilt): Node[] {
  if (!answer) return [];
  const earlier = ownCalls.slice(0, ownCalls.indexOf(answer.call));
  const failedRun = earlier.slice(earlier.findLastIndex((call) => !call.failed) + 1);
  return [...failedRun.map((call) => call.attempts.at(-1) ?? call.node), ...answer.call.attempts.slice(0, -1)];
}

function callOf(rebuilt: Rebuilt, about: readonly Node[]): AnsweringCall | null {
  const { answer, client, ownCalls, wait } = rebuilt;
  const sender = answer?.call.node ?? client?.fetch;
  if (!sender || !rebuilt.llm || (!answer && rebuilt.application.length > 0)) return null;
  const failures = failedAttemptsOf(rebuilt);
  const sentMs = answer?.call.sentMs ?? sender.startMs;
  const endMs = answer ? streamEndMs(answer.call) : null;
  const targetOf = (nodes: readonly Node[]) => [firstFact(nodes, 'model'), firstFact(nodes, 'http')?.host];
  const [model, host] = targetOf(about);
  const askedAnother = ownCalls.some((call) => {
    if (!call.failed || call === answer?.call) return false;
    const [otherModel, otherHost] = targetOf(describers(call));
    // A reply names the model with its date, and a failure only as it was asked for.
    return (model && otherModel && !model.startsWith(otherModel)) || (host && otherHost && host !== otherHost);
  });
  const rateLimit = (node: Node) =>
    node.facts.http?.status === 429 || /rate.?limit|^429$/i.test(textAt(node.span, 'error.type') ?? '');
  return {
    row: answer?.call.node.span.row ?? -1,
    rule: answer?.rule ?? 'only-call',
    durationMs: endMs === null ? null : roundMs(endMs - sentMs),
    startEpochMs: sender.epochMs === null ? null : sender.epochMs + sentMs - sender.startMs,
    streamed: wait.signal === 'not-streamed' ? false : firstFact(about, 'streamed') || null,
    retries: failures.length + (firstFact(about, 'hiddenRetries') ?? 0),
    rateLimited: failures.some(rateLimit),
    fellBack: askedAnother || Boolean(firstFact(about, 'hiddenFallbacks')),
    cachedInputTokens: firstFact(about, 'cachedInputTokens') ?? null,
    reasoningTokens: firstFact(about, 'reasoningTokens') ?? null,
    maxOutputTokens: firstFact(about, 'maxOutputTokens') ?? null,
  };
}

function statusOf({ chain, client, answer }: Rebuilt): RequestRecord['status'] {
  const entry = chain.find(isServer);
  const deciding = [
    chain[0]!,
    ...(client?.views ?? []),
    ...(entry ? [entry] : []),
    ...(answer ? [answer.call.node] : []),
  ];
  if (deciding.some(({ facts }) => facts.cancelled)) return 'cancelled';
  const refused = answer === undefined ? false : (entry?.facts.http?.status ?? 0) >= 400;
  return deciding.some(({ facts }) => facts.failed) || answer?.call.failed || refused ? 'error' : 'ok';
}

/** The spans whose attributes may say why this request took what it did: its steps on the path, and what they called. */
function stepNodes({ nodes }: Rebuilt, ledger: readonly Segment[]): Node[] {
  const rows = new Set(ledger.length <= 100 ? ledger.map((segment) => segment.row) : []);
  return nodes
    .filter((node) => (node.facts.step !== undefined || node.remote ? node.awaited : rows.has(node.span.row)))
    .slice(0, 40);
}

function unresolvedMsOf({ wait }: Rebuilt, metrics: RequestRecord['metrics']): number {
  if (wait.signal !== 'none' && wait.signal !== 'first-byte') return 0;
  const slacksMs = [metrics.client, metrics.application, metrics.modelCall, metrics.engine].flatMap((measure) =>
    measure.basis === 'bounded' && measure.maxMs !== null ? upperMs(measure)! - lowerMs(measure)! : [],
  );
  return slacksMs.length === 0 ? 0 : roundMs(Math.min(...slacksMs));
}

const NO_CHUNKS: RequestRecord['chunks'] = [];

export type DraftRecord = RequestRecord & { index: number; labels: Record<string, string> };

export function recordOf(rebuilt: Rebuilt, labeller: Labeller): DraftRecord {
  const { turn, wait, client, nodes, llm, application, chain } = rebuilt;
  const ledger = wait.segments();
  const about = llm ? answerNodes(rebuilt) : [];
  const call = callOf(rebuilt, about);
  const outputTokens = firstFact(about, 'outputTokens') ?? null;
  const chunks = llm ? chunksOf(rebuilt) : [];
  const metrics = metricsOf(rebuilt, ledger);
  const tokens = { output: outputTokens, reasoning: call?.reasoningTokens ?? null };
  if (llm) Object.assign(metrics, streamingMetrics(rebuilt, chunks, metrics.modelCall, tokens));
  const scope = headlineScopeOf(rebuilt);

  const main = application[0] ?? rebuilt.answer?.call.node ?? turn.root;
  const cacheHit = firstFact([...chain, ...(client?.views ?? []), ...nodes], 'cacheHit');
  const ownLabels = {
    route: rebuilt.route,
    service: main.service ?? undefined,
    model: labelText(firstFact(about, 'model')),
    provider: labelText(firstFact(about, 'provider')),
    'prompt.template_version': labelText(firstFact(about, 'promptVersion')),
    connection: client?.connection ? (client.connection.reused ? 'reused' : 'new') : undefined,
    cache: cacheHit === undefined ? undefined : cacheHit ? 'hit' : 'miss',
  };
  const first = client ? (client.trigger ?? client.fetch) : turn.root;
  const startedCold = ledger.some(({ step }) => step === 'cold-start') || nodes.some(({ facts }) => facts.coldStart);
  return {
    index: -1,
    id: turn.id,
    traceId: turn.traceId,
    name: rebuilt.name,
    llm,
    startEpochMs: first.epochMs,
    status: statusOf(rebuilt),
    labels: labeller.labelsOf(rebuilt, ownLabels, stepNodes(rebuilt, ledger)),
    ttft: { ...metrics[scope], scope },
    unresolvedMs: unresolvedMsOf(rebuilt, metrics),
    signal: wait.signal,
    metrics,
    slices: slicesOf(rebuilt, ledger),
    ledger,
    inputTokens: firstFact(about, 'inputTokens') ?? null,
    outputTokens,
    documentCount: firstFact([...chain, ...(retrievalOf(rebuilt)?.spans ?? []), ...nodes], 'documentCount') ?? null,
    call,
    chunks:
      chunks.length === 0
        ? NO_CHUNKS
        : chunks.map(({ seenAt, offsetsMs, evidence }) => ({ seenAt, offsetsMs, evidence })),
    connection: client?.connection ?? null,
    longTaskMs: longTaskMsOf(rebuilt, ledger),
    gatewayCount: rebuilt.gateways.length,
    coldStart: startedCold || (firstFact(nodes, 'coldStart') ?? null),
    qualityScore: firstFact(nodes, 'qualityScore') ?? null,
    producers: [...new Set(nodes.flatMap(({ facts }) => facts.producers))].sort(),
    language: labelText(textAt(main.span.resource, 'telemetry.sdk.language')) ?? null,
    rootRows: turn.rootRows,
  };
}
