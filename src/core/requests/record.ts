/** What is kept of a request once its tree is gone. */
import { lowerMs, roundMs, upperMs, type Measure } from '../model/measure';
import { type AnsweringCall, type MetricKey, type RequestRecord } from '../model/request';
import type { Scope, Segment, SliceKey } from '../model/request';
import { textAt } from '../producers/values';
import { answerFactsOf, type AnswerFacts } from './answer-facts';
import { firstFact } from './tree/calls';
import { labelText } from '../labels/values';
import type { Labeller } from './labeller';
import type { LedgerTable } from './ledger-table';
import { streamEndMs } from './ledger/model-call';
import { sliceLimitsOf, sliceOf, type SliceLimits } from './ledger/slices';
import type { MetricTable } from './metric-table';
import { headlineScopeOf, longTaskMsOf, metricsOf } from './metrics';
import type { ProducerTally } from './producer-tally';
import type { Rebuilt } from './rebuild';
import { chunksOf } from './streaming';
import { isServer, NO_NODES, type Node } from './tree/node';

function failedAttemptsOf({ answer, tree: { ownCalls } }: Rebuilt): readonly Node[] {
  if (!answer || (ownCalls.length === 1 && answer.call.attempts.length <= 1)) return NO_NODES;
  const earlier = ownCalls.slice(0, ownCalls.indexOf(answer.call));
  const failedRun = earlier.slice(earlier.findLastIndex((call) => !call.failed) + 1);
  return [...failedRun.map((call) => call.attempts.at(-1) ?? call.node), ...answer.call.attempts.slice(0, -1)];
}

function askedAnother({ answer, tree: { ownCalls } }: Rebuilt, about: AnswerFacts): boolean {
  for (const call of ownCalls) {
    if (!call.failed || call === answer?.call) continue;
    const [model, host] = [about.model, about.http?.host];
    const [otherModel, otherHost] = [firstFact(call.spans, 'model'), firstFact(call.spans, 'http')?.host];
    // A reply names the model with its date, and a failure only as it was asked for.
    if ((model && otherModel && !model.startsWith(otherModel)) || (host && otherHost && host !== otherHost))
      return true;
  }
  return false;
}

const isRateLimited = (node: Node) =>
  node.facts.http?.status === 429 || /rate.?limit|^429$/i.test(textAt(node.span, 'error.type') ?? '');

function callOf(rebuilt: Rebuilt, about: AnswerFacts): AnsweringCall | null {
  const { answer, client, wait } = rebuilt;
  const sender = answer?.call.node ?? client?.fetch;
  if (!sender || !rebuilt.llm || (!answer && rebuilt.application.length > 0)) return null;
  const failures = failedAttemptsOf(rebuilt);
  const sentMs = answer?.call.sentMs ?? sender.startMs;
  const endMs = answer ? streamEndMs(answer.call) : null;
  return {
    row: answer?.call.node.span.row ?? -1,
    rule: answer?.rule ?? 'only-call',
    durationMs: endMs === null ? null : roundMs(endMs - sentMs),
    startEpochMs: sender.epochMs === null ? null : sender.epochMs + sentMs - sender.startMs,
    streamed: wait.signal === 'not-streamed' ? false : about.streamed || null,
    retries: failures.length + (about.hiddenRetries ?? 0),
    rateLimited: failures.some(isRateLimited),
    fellBack: askedAnother(rebuilt, about) || Boolean(about.hiddenFallbacks),
    cachedInputTokens: about.cachedInputTokens ?? null,
    reasoningTokens: about.reasoningTokens ?? null,
    maxOutputTokens: about.maxOutputTokens ?? null,
  };
}

function statusOf({ chain, client, answer }: Rebuilt): RequestRecord['status'] {
  const entry = chain.find(isServer);
  const deciding = [chain[0], entry, answer?.call.node, client?.fetch, client?.fetch.twin];
  if (deciding.some((node) => node?.facts.cancelled)) return 'cancelled';
  const refused = answer !== undefined && (entry?.facts.http?.status ?? 0) >= 400;
  return deciding.some((node) => node?.facts.failed) || answer?.call.failed || refused ? 'error' : 'ok';
}

function unresolvedMsOf({ wait }: Rebuilt, metrics: Record<MetricKey, Measure>): number {
  if (wait.signal !== 'none' && wait.signal !== 'first-byte') return 0;
  const slacksMs = [metrics.client, metrics.application, metrics.modelCall, metrics.engine].flatMap((measure) =>
    measure.basis === 'bounded' && measure.maxMs !== null ? upperMs(measure)! - lowerMs(measure)! : [],
  );
  return slacksMs.length === 0 ? 0 : roundMs(Math.min(...slacksMs));
}

/** What the requests of one set share. */
export interface Shared {
  readonly ledgers: LedgerTable;
  readonly metrics: MetricTable;
  readonly labeller: Labeller;
  readonly producers: ProducerTally;
}

/** A day has hundreds of thousands, so figures and ledgers are read from tables, and slices are worked out when asked for. */
export class StoredRequest implements RequestRecord {
  index = -1;
  readonly id;
  readonly traceId;
  readonly name;
  readonly llm;
  readonly startEpochMs;
  readonly status;
  readonly labels;
  readonly scope;
  readonly unresolvedMs;
  readonly signal;
  readonly inputTokens;
  readonly outputTokens;
  readonly documentCount;
  readonly call;
  readonly chunks;
  readonly connection;
  readonly longTaskMs;
  readonly gatewayCount;
  readonly coldStart;
  readonly qualityScore;
  readonly producers;
  readonly language;
  readonly rootRows;
  readonly #tables: Shared;
  readonly #metricRow: number;
  readonly #ledgerStart: number;
  readonly #ledgerEnd: number;
  readonly #sliceLimits: SliceLimits;

  constructor(rebuilt: Rebuilt, shared: Shared) {
    const { ledgers, labeller, producers } = shared;
    const { tree, wait, client, llm, application, ledger, retrieval } = rebuilt;
    const { nodes } = tree;
    const about = answerFactsOf(rebuilt);
    const main = application[0] ?? rebuilt.answer?.call.node ?? tree.root;
    const chunks = chunksOf(rebuilt);
    this.id = tree.id;
    this.traceId = tree.traceId;
    this.name = tree.name;
    this.llm = llm;
    this.startEpochMs = (client ? (client.trigger ?? client.fetch) : tree.root).epochMs;
    this.status = statusOf(rebuilt);
    this.labels = labeller.labelsOf(rebuilt, main, about);
    this.signal = wait.signal;
    this.inputTokens = about.inputTokens ?? null;
    this.outputTokens = about.outputTokens ?? null;
    this.call = callOf(rebuilt, about);
    this.chunks = chunks;
    const metrics = metricsOf(rebuilt, chunks, {
      output: this.outputTokens,
      reasoning: this.call?.reasoningTokens ?? null,
    });
    this.scope = headlineScopeOf(rebuilt);
    this.unresolvedMs = unresolvedMsOf(rebuilt, metrics);
    this.connection = client?.connection ?? null;
    this.longTaskMs = longTaskMsOf(rebuilt);
    this.gatewayCount = rebuilt.gateways.length;
    this.producers = producers.add(nodes);
    this.language = labelText(textAt(main.span.resource, 'telemetry.sdk.language')) ?? null;
    this.rootRows = tree.rootRows;

    let documentCount = main.facts.documentCount ?? retrieval?.spans[0]!.facts.documentCount;
    let coldStart: boolean | undefined = ledger.some(({ step }) => step === 'cold-start') || undefined;
    let qualityScore: number | undefined;
    for (const { facts } of nodes) {
      documentCount ??= facts.documentCount;
      coldStart ||= facts.coldStart ?? coldStart;
      qualityScore ??= facts.qualityScore;
    }
    this.documentCount = documentCount ?? null;
    this.coldStart = coldStart ?? null;
    this.qualityScore = qualityScore ?? null;

    this.#tables = shared;
    this.#metricRow = shared.metrics.add(metrics);
    this.#ledgerStart = ledgers.length;
    ledgers.add(ledger);
    this.#ledgerEnd = ledgers.length;
    this.#sliceLimits = sliceLimitsOf(rebuilt);
  }

  metric(key: MetricKey): Measure {
    return this.#tables.metrics.read(key, this.#metricRow);
  }

  slice(key: SliceKey): Measure {
    return sliceOf(key, this, this.#sliceLimits);
  }

  ledger(scope: Scope = this.scope): readonly Segment[] {
    return this.#tables.ledgers.read(this.#ledgerStart, this.#ledgerEnd, scope === this.scope ? 'total' : scope);
  }
}
