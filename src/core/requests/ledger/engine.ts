/** The innermost layer: an engine's own account of its queue and prefill. */
import type { SliceKey } from '../../model/request';
import type { EngineFacts } from '../../producers/facts';
import { coveredMs, lengthOf, preorder, type Node } from '../tree/node';
import { prefillWorkerOf } from '../tree/workers';
import { LABELS, MISSING, PART_LABELS } from './segment-names';
import { draft, type Wait } from './wait';

/** Ollama's figure mixes waiting with loading the model. Nobody waits this long for a runner that is loaded and idle. */
export const COLD_LOAD_MS = 500;

/** The wait between two events, in the longest of an ensemble's steps: the model, and not its tokenizer. */
function queueBetweenEventsMs(below: readonly Node[]): number | undefined {
  const queued = below
    .filter(({ facts }) => facts.queueStartMs !== undefined)
    .sort((a, b) => lengthOf(b) - lengthOf(a));
  for (const step of queued) {
    const computing = [step, ...step.children].find(({ facts }) => facts.computeStartMs !== undefined);
    if (!computing) continue;
    const queueMs = computing.startMs + computing.facts.computeStartMs! - step.startMs - step.facts.queueStartMs!;
    return queueMs >= 0 ? queueMs : undefined;
  }
  return undefined;
}

/** Adds what the engine's child spans say. Stages repeat for each rank, so they are united, never summed. */
function withStages(node: Node): EngineFacts {
  const engine = node.facts.engine!;
  if (node.children.length === 0) return engine;
  const below = preorder(node);
  const stages = (role: string) => below.filter((stage) => stage.facts.role === role);
  const [queues, prefills] = [stages('engine-queue-stage'), stages('prefill-stage')];
  return {
    ...engine,
    queueMs: engine.queueMs ?? (queues[0] ? coveredMs(queues) : queueBetweenEventsMs(below)),
    prefillMs: engine.prefillMs ?? (prefills[0] && coveredMs(prefills)),
  };
}

interface EngineAccount extends EngineFacts {
  /** How much of it passed on another worker, before the span began. */
  readonly earlierMs?: number;
}

const sum = (a: number | undefined, b: number | undefined) => (a === undefined || b === undefined ? undefined : a + b);

/** The whole call's account, also where another worker did the prefill. */
export function engineFactsOf(node: Node): EngineAccount {
  const own = withStages(node);
  const worker = prefillWorkerOf(node);
  if (!worker) return own;
  const { firstTokenMs, queueMs, prefillMs } = withStages(worker);
  // This one was started beside the other, and its own time to the first token includes waiting for it.
  if (own.worker === 'decode') return { ...own, queueMs, prefillMs };
  return {
    ...own,
    firstTokenMs: sum(firstTokenMs, own.firstTokenMs),
    queueMs: sum(queueMs, own.queueMs),
    prefillMs: sum(prefillMs, own.prefillMs),
    earlierMs: firstTokenMs ?? lengthOf(worker),
  };
}

/** `node` is the engine's span, or the record that carries its report. */
export function addEngine(wait: Wait, node: Node, engine: EngineAccount): void {
  const { firstTokenMs, evidence, earlierMs = 0 } = engine;
  const limitMs = firstTokenMs ?? Infinity;
  const queueMs = Math.min(engine.queueMs ?? 0, limitMs);
  const restMs = firstTokenMs === undefined ? undefined : firstTokenMs - queueMs;
  const prefillMs = engine.prefillMs ?? (engine.queueMs === undefined ? undefined : restMs);
  const computedMs = Math.min(prefillMs ?? 0, limitMs - queueMs);
  const intakeMs = restMs === undefined || prefillMs === undefined ? (engine.intakeMs ?? 0) : restMs - computedMs;
  const loaded = engine.queueIncludesLoad && queueMs >= COLD_LOAD_MS;
  const queueLabel = engine.queueIncludesLoad ? LABELS.queueOrLoad : PART_LABELS['engine-queue'];

  wait.scope = 'engine';
  wait.prepend([
    draft('engine-queue', LABELS.engineIntake, node, ['T3'], intakeMs, evidence),
    draft('engine-queue', queueLabel, node, ['T3'], queueMs, evidence, loaded ? 'cold-start' : null),
    draft('prefill', PART_LABELS.prefill, node, ['T4'], computedMs, evidence),
  ]);
  const unplaced: SliceKey[] = [];
  if (engine.queueMs === undefined) unplaced.push('T3');
  if (prefillMs === undefined) unplaced.push('T4');
  wait.widen(unplaced);

  const isSpan = node.facts.role === 'engine';
  const exact = firstTokenMs !== undefined;
  wait.observe(
    {
      exact,
      minMs: firstTokenMs ?? 0,
      maxMs: isSpan && node.span.hasEnd ? Math.max(earlierMs + lengthOf(node), wait.minMs) : null,
      signal: exact || (isSpan && prefillMs !== undefined) ? 'content' : 'none',
      evidence,
      missing: MISSING.engineFirstToken,
    },
    (slices, ms) => draft('model-call', LABELS.queueAndPrefill, node, slices, ms, evidence),
  );
  if (isSpan) wait.pin(node, earlierMs);
  wait.close();
}
