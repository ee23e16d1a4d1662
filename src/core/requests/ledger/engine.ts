/** The innermost layer: an engine's own account of its queue and prefill. */
import type { SliceKey } from '../../model/request';
import type { EngineFacts } from '../../producers/facts';
import { coveredMs, lengthOf, preorder, type Node } from '../tree/node';
import { LABELS, MISSING, PART_LABELS } from './segment-names';
import { draft, type Wait } from './wait';

/** Ollama's figure mixes waiting with loading the model. Nobody waits this long for a runner that is loaded and idle. */
export const COLD_LOAD_MS = 500;

/** Adds what the engine's child spans say. Stages repeat for each rank, so they are united, never summed. */
export function engineFactsOf(node: Node): EngineFacts {
  const engine = node.facts.engine!;
  if (node.children.length === 0) return engine;
  const below = preorder(node);
  const stages = (role: string) => below.filter((stage) => stage.facts.role === role);
  const [queues, prefills] = [stages('engine-queue-stage'), stages('prefill-stage')];
  const timeOf = (key: 'queueStartMs' | 'computeStartMs') => {
    const holder = below.find(({ facts }) => facts[key] !== undefined);
    return holder ? holder.startMs + holder.facts[key]! : NaN;
  };
  const betweenEventsMs = timeOf('computeStartMs') - timeOf('queueStartMs');
  return {
    ...engine,
    queueMs: engine.queueMs ?? (queues[0] ? coveredMs(queues) : betweenEventsMs >= 0 ? betweenEventsMs : undefined),
    prefillMs: engine.prefillMs ?? (prefills[0] && coveredMs(prefills)),
  };
}

/** `node` is the engine's span, or the record that carries its report. */
export function addEngine(wait: Wait, node: Node, engine: EngineFacts): void {
  const { firstTokenMs, evidence } = engine;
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
      maxMs: isSpan && node.span.hasEnd ? Math.max(lengthOf(node), wait.minMs) : null,
      signal: exact || (isSpan && prefillMs !== undefined) ? 'content' : 'none',
      evidence,
      missing: MISSING.engineFirstToken,
    },
    (slices, ms) => draft('model-call', LABELS.queueAndPrefill, node, slices, ms, evidence),
  );
  if (isSpan) wait.pin(node);
  wait.close();
}
