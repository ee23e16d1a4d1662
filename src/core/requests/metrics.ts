/** Every figure of a request that is not a slice. */
import { bounded, derived, lowerMs, measured, roundMs, unknown, upperMs, type Measure } from '../model/measure';
import { FIRST_TOKEN_SCOPES, METRIC_KEYS, type MetricKey, type Scope, type Segment } from '../model/request';
import { MISSING, together } from './ledger/segment-names';
import { NO_MODEL_CALL, scopeMeasure } from './ledger/measures';
import { sumMs } from './ledger/wait';
import type { Rebuilt } from './rebuild';
import { streamingMetrics, type Series, type Tokens } from './streaming';
import { beginsUnseen, labelOf, latestEndMs, lengthOf, NO_NODES, waitStartMsOf, type Node } from './tree/node';

const NO_END = unknown(MISSING.end);
const NO_RETRIEVAL = unknown(MISSING.retrieval);
const NO_REASONING = unknown(MISSING.reasoning);
const NO_APPLICATION = unknown(MISSING.server);
const NO_FORWARDING = unknown(MISSING.forwarded);
const WITHOUT_MODEL = Object.fromEntries(METRIC_KEYS.map((key) => [key, NO_MODEL_CALL])) as Record<MetricKey, Measure>;

function totalOf({ client, llm, wait, chain, tree: { root } }: Rebuilt): Measure {
  const isWhole = (node: Node) => node.span.hasEnd && !(node.missing && beginsUnseen(node));
  if (!llm)
    return isWhole(root) ? measured(wait.minMs, labelOf(root)) : bounded(wait.minMs, null, undefined, MISSING.end);
  if (root.span.type === 'beacon') return NO_END;
  // A page's span may start long before the turn does.
  const first = client ? (client.trigger ?? client.fetch) : root;
  const consumers = wait.outlivesReply ? chain.filter((node) => node.handOff) : NO_NODES;
  const lengthMs =
    Math.max(first.endMs, client?.fetch.endMs ?? -Infinity, latestEndMs(consumers)) - waitStartMsOf(first);
  if (consumers.some(({ handOff }) => !handOff!.exact)) return bounded(lengthMs, null, undefined, MISSING.queueWait);
  return isWhole(first) ? measured(lengthMs, labelOf(first)) : bounded(lengthMs, null, undefined, MISSING.end);
}

function forwardingOf({ wait, answer, application: spans }: Rebuilt, modelCall: Measure): Measure {
  if (!spans[0] || !answer || modelCall.basis === 'unknown' || hasOpenQueue(spans)) return NO_FORWARDING;
  // From the top span's own start, since when the request began before it makes no difference here.
  const application = scopeMeasure(wait, 'application', beginsUnseen(spans[0]) ? wait.last('tier') : undefined);
  const beforeMs = roundMs(answer.call.sentMs - waitStartMsOf(spans[0]));
  const earliestMs = lowerMs(application)! - beforeMs;
  const latestMs = (upperMs(application) ?? Infinity) - beforeMs;
  const minMs = Math.max(0, earliestMs - (upperMs(modelCall) ?? Infinity));
  if (modelCall.ms !== null && application.ms !== null)
    return measured(minMs, together(modelCall.evidence, application.evidence));
  if (!wait.marks.some(({ key }) => key === 't5')) return NO_FORWARDING;
  return bounded(
    minMs,
    latestMs === Infinity ? null : latestMs - lowerMs(modelCall)!,
    application.evidence,
    application.missing ?? modelCall.missing,
  );
}

function firstOutputOf(headline: Measure, ledger: readonly Segment[]): Measure {
  const reasoning = ledger.filter(({ step }) => step === 'reasoning');
  if (!reasoning[0]) return NO_REASONING;
  const [reasoningMs, { evidence }] = [sumMs(reasoning), reasoning[0]];
  if (headline.basis !== 'bounded') return derived(lowerMs(headline)! - reasoningMs, evidence);
  return bounded(
    headline.minMs - reasoningMs,
    headline.maxMs === null ? null : headline.maxMs - reasoningMs,
    evidence,
    headline.missing,
  );
}

/** Whether the request passed through a queue between two clocks. */
export const hasOpenQueue = (application: readonly Node[]): boolean =>
  application.some(({ handOff }) => handOff?.exact === false);

function beforeModelCallOf({ answer, application }: Rebuilt): Measure {
  const [entry] = application;
  if (!entry || !answer) return NO_APPLICATION;
  const ms = Math.max(0, answer.call.sentMs - waitStartMsOf(entry));
  if (hasOpenQueue(application)) return bounded(ms, null, undefined, MISSING.queueWait);
  return beginsUnseen(entry) ? bounded(ms, null, undefined, MISSING.server) : measured(ms, labelOf(entry));
}

function retrievalMetrics({ retrieval, answer, application, ledger, tree: { nodes } }: Rebuilt): {
  retrieval: Measure;
  contextAssembly: Measure;
} {
  if (!retrieval) {
    const reported = nodes.length === 1 ? ledger.find(({ step }) => step === 'retrieval') : undefined;
    return {
      retrieval: reported ? measured(reported.ms, reported.evidence) : NO_RETRIEVAL,
      contextAssembly: NO_RETRIEVAL,
    };
  }
  const { spans, startMs, endMs } = retrieval;
  const evidence = together(labelOf(spans[0]!), labelOf(spans.at(-1)!));
  const exactly = spans.every((span) => span.clock === (answer?.call.node ?? application[0])?.clock)
    ? measured
    : derived;
  return {
    retrieval: (spans.length === 1 ? measured : exactly)(endMs - startMs, evidence),
    contextAssembly: answer ? exactly(Math.max(0, answer.call.sentMs - endMs), evidence) : NO_RETRIEVAL,
  };
}

/** The figures of one reading, as if it were the only one and its call the final answer. */
export function metricsOf(rebuilt: Rebuilt, chunks: readonly Series[], tokens: Tokens): Record<MetricKey, Measure> {
  const { wait, llm, ledger } = rebuilt;
  if (!llm) return Object.assign({}, WITHOUT_MODEL, { total: totalOf(rebuilt) });
  const modelCall = scopeMeasure(wait, 'modelCall');
  const application = scopeMeasure(wait, 'application');
  const beforeModelCall = beforeModelCallOf(rebuilt);
  const { retrieval, contextAssembly } = retrievalMetrics(rebuilt);
  const { timePerOutputToken, interChunk, longestStall } = streamingMetrics(rebuilt, chunks, modelCall, tokens);
  const metrics = {
    perceived: scopeMeasure(wait, 'perceived'),
    client: scopeMeasure(wait, 'client'),
    application,
    modelCall,
    engine: scopeMeasure(wait, 'engine'),
    total: totalOf(rebuilt),
    beforeModelCall,
    retrieval,
    contextAssembly,
    forwarding: forwardingOf(rebuilt, modelCall),
    firstOutput: NO_REASONING,
    timePerOutputToken,
    interChunk,
    longestStall,
    finalAnswer: NO_APPLICATION,
  };
  const headline = metrics[headlineScopeOf(rebuilt)];
  metrics.firstOutput = firstOutputOf(headline, ledger);
  metrics.finalAnswer = headline;
  return metrics;
}

export function headlineScopeOf({ wait }: Rebuilt): Scope {
  for (const scope of FIRST_TOKEN_SCOPES) if (wait.at(scope)) return scope;
  return 'total';
}

/** Main-thread long tasks have no parent, so they are matched by time: those between the content's arrival and its paint. */
export function longTaskMsOf({ client, ledger, tree: { nodes } }: Rebuilt): number | null {
  const paintedMs = client?.trigger?.facts.paintedMs;
  if (paintedMs === undefined) return null;
  const tasks = nodes.filter((node) => node.facts.role === 'long-task');
  if (tasks.length === 0) return null;
  const untilMs = client!.trigger!.startMs + paintedMs;
  const fromMs = untilMs - sumMs(ledger.filter(({ part }) => part === 'client-render'));
  return tasks.reduce(
    (sum, task) => sum + Math.max(0, Math.min(task.startMs + lengthOf(task), untilMs) - Math.max(task.startMs, fromMs)),
    0,
  );
}
