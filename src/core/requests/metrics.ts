/** Every figure of a request that is not a slice. */
import { bounded, derived, lowerMs, measured, unknown, upperMs, type Measure } from '../model/measure';
import { METRIC_KEYS, type MetricKey, type Segment } from '../model/request';
import { MISSING } from './ledger/labels';
import { NO_MODEL_CALL, scopeMeasure } from './ledger/measures';
import { sumMs } from './ledger/wait';
import type { Rebuilt } from './rebuild';
import { byStart, labelOf, lengthOf, preorder, SLACK_MS, type Node } from './tree/node';

const NO_END = unknown(MISSING.end);
const NO_RETRIEVAL = unknown(MISSING.retrieval);
const NO_REASONING = unknown(MISSING.reasoning);
const NO_APPLICATION = unknown(MISSING.server);
const NO_FORWARDING = unknown(MISSING.forwarded);
const WITHOUT_MODEL = Object.fromEntries(METRIC_KEYS.map((key) => [key, NO_MODEL_CALL])) as Record<MetricKey, Measure>;

export function totalOf({ turn: { root }, client, llm, wait }: Rebuilt): Measure {
  if (!llm)
    return root.span.hasEnd && !root.missing
      ? measured(wait.minMs, labelOf(root))
      : bounded(wait.minMs, null, undefined, MISSING.end);
  if (root.span.type === 'beacon') return NO_END;
  // A page's span may start long before the turn does.
  const first = client ? (client.trigger ?? client.fetch) : root;
  const lengthMs = Math.max(first.endMs, client?.fetch.endMs ?? -Infinity) - first.startMs;
  return first.span.hasEnd && !first.missing
    ? measured(lengthMs, labelOf(first))
    : bounded(lengthMs, null, undefined, MISSING.end);
}

/** The outermost retrieval spans that ended before the call, in order: t1 is the first start and t2 the last end. */
export function retrievalOf({
  turn,
  answer,
  chain,
}: Rebuilt): { spans: Node[]; startMs: number; endMs: number } | undefined {
  const above = new Set(chain);
  const isRetrieval = (node: Node) => node.facts.step === 'retrieval' && !above.has(node) && node.span.hasEnd;
  const spans = preorder(turn.root, (node) => !isRetrieval(node))
    .filter((node) => isRetrieval(node) && node.awaited && node.endMs <= (answer?.call.sentMs ?? Infinity) + SLACK_MS)
    .sort(byStart);
  return (
    spans[0] && {
      spans,
      startMs: spans[0].startMs,
      endMs: spans.reduce((latest, { endMs }) => Math.max(latest, endMs), -Infinity),
    }
  );
}

function forwardingOf({ wait }: Rebuilt, modelCall: Measure, application: Measure, beforeMs: number | null): Measure {
  if (beforeMs === null || modelCall.basis === 'unknown') return NO_FORWARDING;
  const [earliestMs, latestMs] = [lowerMs(application)! - beforeMs, (upperMs(application) ?? Infinity) - beforeMs];
  const minMs = Math.max(0, earliestMs - (upperMs(modelCall) ?? Infinity));
  if (modelCall.ms !== null && application.ms !== null)
    return measured(minMs, `${application.evidence} − ${modelCall.evidence}`);
  const sawForwarding = wait.placedMarks().some(({ key }) => key === 't5');
  if (!sawForwarding) return NO_FORWARDING;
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

function stepMetrics(rebuilt: Rebuilt, ledger: readonly Segment[]) {
  const retrieval = retrievalOf(rebuilt);
  const sentMs = rebuilt.answer?.call.sentMs;
  const entry = rebuilt.application[0];
  const reported = ledger.find(({ step }) => step === 'retrieval');
  const evidence = retrieval && [...new Set(retrieval.spans.slice(0, 3).map(labelOf))].join(', ');
  const oneClock = retrieval?.spans.every((span) => span.clock === entry?.clock);
  const exactly = oneClock ? measured : derived;
  return {
    beforeModelCall:
      !entry || sentMs === undefined
        ? NO_APPLICATION
        : entry.missing
          ? bounded(sentMs - entry.startMs, null, undefined, MISSING.server)
          : measured(sentMs - entry.startMs, labelOf(entry)),
    retrieval: retrieval
      ? (retrieval.spans.length === 1 ? measured : exactly)(retrieval.endMs - retrieval.startMs, evidence)
      : reported && rebuilt.nodes.length === 1
        ? measured(reported.ms, reported.evidence)
        : NO_RETRIEVAL,
    contextAssembly:
      retrieval && sentMs !== undefined ? exactly(Math.max(0, sentMs - retrieval.endMs), evidence) : NO_RETRIEVAL,
  };
}

/** All but the streaming figures, which start as unknown. */
export function metricsOf(rebuilt: Rebuilt, ledger: readonly Segment[]): Record<MetricKey, Measure> {
  const { wait, llm } = rebuilt;
  const total = totalOf(rebuilt);
  if (!llm) return { ...WITHOUT_MODEL, total };
  const [modelCall, application] = [scopeMeasure(wait, 'modelCall'), scopeMeasure(wait, 'application')];
  const steps = stepMetrics(rebuilt, ledger);
  const metrics = {
    ...WITHOUT_MODEL,
    perceived: scopeMeasure(wait, 'perceived'),
    client: scopeMeasure(wait, 'client'),
    application,
    modelCall,
    engine: scopeMeasure(wait, 'engine'),
    total,
    ...steps,
    forwarding: forwardingOf(rebuilt, modelCall, application, lowerMs(steps.beforeModelCall)),
  };
  return { ...metrics, firstOutput: firstOutputOf(metrics[headlineScopeOf(rebuilt)], ledger) };
}

export function headlineScopeOf({ wait }: Rebuilt) {
  return (
    (['perceived', 'client', 'application', 'modelCall', 'engine'] as const).find((scope) => wait.levels.has(scope)) ??
    'total'
  );
}

/** Main-thread long tasks have no parent, so they are matched by time: those between the content's arrival and its paint. */
export function longTaskMsOf({ client, nodes }: Rebuilt, ledger: readonly Segment[]): number | null {
  const tasks = nodes.filter((node) => node.facts.role === 'long-task');
  const paintedMs = client?.trigger?.facts.paintedMs;
  if (tasks.length === 0 || paintedMs === undefined) return null;
  const untilMs = client!.trigger!.startMs + paintedMs;
  const fromMs = untilMs - sumMs(ledger.filter(({ part }) => part === 'client-render'));
  return tasks.reduce(
    (sum, task) => sum + Math.max(0, Math.min(task.startMs + lengthOf(task), untilMs) - Math.max(task.startMs, fromMs)),
    0,
  );
}
