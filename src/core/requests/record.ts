/** What is kept of a request once its tree is gone. */
import type { IdFolding } from './id-folding';
import type { Config } from '../config/schema';
import type { Milestone } from '../model/request';
import { samplingWeightOf } from '../producers/conventions/sampling';
import { figuresOf, openQuestionsOf, withFinalAnswer, type Figures } from './figures';
import { laterStepsOf } from './later-steps';
import type { Readings, RequestReadings } from './readings';
import { lowerMs, roundMs, upperMs, type Measure } from '../model/measure';
import { type AnsweringCall, type MetricKey, type RequestRecord } from '../model/request';
import type { Scope, Segment, SliceKey } from '../model/request';
import { textAt } from '../producers/values';
import type { AnswerFacts } from './answer-facts';
import { firstFact } from './tree/calls';
import { labelText } from '../labels/values';
import type { Labeller } from './labeller';
import type { LedgerTable } from './ledger-table';
import { streamEndMs } from './ledger/model-call';
import { sliceLimitsOf, sliceOf, type SliceLimits } from './ledger/slices';
import { weightInRun, type RunLabels } from './load-test';
import type { MetricTable } from './metric-table';
import { headlineScopeOf, longTaskMsOf } from './metrics';
import type { ProducerTally } from './producer-tally';
import type { Rebuilt } from './rebuild';
import { sessionOf } from './sessions';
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
    outputTokens: about.outputTokens ?? null,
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

/** What is the same at both milestones. */
type Common = Pick<RequestRecord, 'labels' | 'session' | 'rounds' | 'outputTokens' | 'producers' | 'loadTest'>;

const mainSpanOf = ({ application, answer, tree }: Rebuilt) => application[0] ?? answer?.call.node ?? tree.root;

/** A day has hundreds of thousands, so figures and ledgers are read from tables, and slices are worked out when asked for. */
export class StoredRequest implements RequestRecord {
  index = -1;
  readonly id;
  readonly traceId;
  name;
  readonly llm;
  readonly startEpochMs;
  readonly status;
  readonly labels;
  readonly scope;
  readonly unresolvedMs;
  readonly signal;
  readonly openQuestions;
  readonly session;
  turn: number | null = null;
  readonly weight;
  readonly rounds;
  readonly isVoice;
  laterSteps;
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
  readonly loadTest;
  readonly rootRows;
  readonly #ownTurn: number | undefined;
  readonly #tables: Shared;
  readonly #metricRow: number;
  readonly #ledgerStart: number;
  readonly #ledgerEnd: number;
  readonly #sliceLimits: SliceLimits;
  readonly #slices: Figures['slices'];

  constructor(readings: Readings, { about, chunks, metrics, slices }: Figures, common: Common, shared: Shared) {
    const { ledgers } = shared;
    const rebuilt = readings.earliest;
    const { tree, wait, client, llm, application, ledger, retrieval } = rebuilt;
    const { nodes, root } = tree;
    const main = mainSpanOf(rebuilt);
    const first = client ? (client.trigger ?? client.fetch) : root;
    this.id = tree.id;
    this.traceId = tree.traceId;
    this.name = tree.name;
    this.llm = llm;
    this.startEpochMs = first.epochMs === null ? null : first.epochMs + (first.facts.waitStart?.atMs ?? 0);
    this.status = statusOf(rebuilt);
    this.labels = common.labels;
    this.signal = wait.signal;
    this.openQuestions = openQuestionsOf(readings);
    this.session = common.session;
    this.#ownTurn = root.facts.turnNumber;
    this.loadTest = common.loadTest;
    this.weight = common.loadTest
      ? weightInRun(common.loadTest.run, this.status)
      : (samplingWeightOf(root.span) ?? samplingWeightOf((application[0] ?? main).span) ?? 1);
    this.rounds = common.rounds;
    this.isVoice = tree.isVoice;
    this.laterSteps = laterStepsOf(rebuilt);
    this.inputTokens = about.inputTokens ?? null;
    this.outputTokens = common.outputTokens;
    this.call = callOf(rebuilt, about);
    this.chunks = chunks;
    this.scope = headlineScopeOf(rebuilt);
    this.unresolvedMs = unresolvedMsOf(rebuilt, metrics);
    this.connection = client?.connection ?? null;
    this.longTaskMs = longTaskMsOf(rebuilt);
    this.gatewayCount = rebuilt.gateways.length;
    this.producers = common.producers;
    this.language =
      labelText(textAt((rebuilt.caller?.tier[0] ?? main).span.resource, 'telemetry.sdk.language')) ?? null;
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
    this.#slices = slices;
  }

  /** Takes what only the whole set shows. `turn` is its place in its session, where the producer gives no number. */
  settle(index: number, turn: number | null, folding: IdFolding): void {
    this.index = index;
    this.turn = this.#ownTurn ?? turn;
    if (folding.idCount === 0) return;
    this.name = folding.fold(this.name);
    if (this.laterSteps.length > 0) this.laterSteps = this.laterSteps.map((step) => folding.foldStep(step));
  }

  metric(key: MetricKey): Measure {
    return this.#tables.metrics.read(key, this.#metricRow);
  }

  slice(key: SliceKey): Measure {
    return this.#slices?.[key] ?? sliceOf(key, this, this.#sliceLimits);
  }

  ledger(scope: Scope = this.scope): readonly Segment[] {
    return this.#tables.ledgers.read(this.#ledgerStart, this.#ledgerEnd, scope === this.scope ? 'total' : scope);
  }
}

/** A request's record at each milestone. It is one record where they are the same. */
export function recordsOf(
  readings: RequestReadings,
  config: Config,
  shared: Shared,
  load?: { request: RequestRecord['loadTest']; labels: RunLabels },
): Record<Milestone, StoredRequest> {
  const [first, final] = [readings['first-content'], readings['final-answer']];
  const { tree, answer } = final.earliest;
  const figures = figuresOf(final);
  const common = {
    labels: shared.labeller.labelsOf(final.earliest, mainSpanOf(final.earliest), figures.about, load?.labels),
    loadTest: load?.request ?? null,
    session: sessionOf(tree, config),
    rounds: answer ? readings.loop.length : 0,
    outputTokens: figures.about.outputTokens ?? null,
    producers: shared.producers.add(tree.nodes),
  };
  const record = new StoredRequest(final, figures, common, shared);
  if (first === final) return { 'first-content': record, 'final-answer': record };
  const earlier = new StoredRequest(first, withFinalAnswer(figuresOf(first), figures), common, shared);
  return { 'first-content': earlier, 'final-answer': record };
}
