/** Gathers steps into the things that a hypothesis can be about, and ranks them by milliseconds. */
import { addTo } from '../lists';
import type { Part, SliceKey } from '../model/request';
import type { StepColumn } from './step-table';

export interface Suspect {
  /** `service`: many steps of one service. `caller`: those include its hops to several callees. */
  readonly kind: 'step' | 'service' | 'caller';
  readonly part: Part;
  /** The step that contributes most. */
  readonly mainStep: StepColumn;
  /** The main step's label, where that is most of it. */
  readonly subject: string | null;
  readonly service: string | null;
  readonly slices: readonly SliceKey[];
  /** Largest first. */
  readonly stepIds: readonly number[];
  readonly effectMs: number;
}

/** `shard 1` and `shard 2` are one step, repeated. */
export const withoutOrdinal = (label: string): string => label.replace(/[\s_#-]\d+$/, '');

/** A person's time to approve is part of the wait, but nothing that a team could speed up. */
export const canBeBlamed = ({ mainStep }: Suspect): boolean => mainStep.step !== 'approval';

function familyOf({ part, service, label, step }: StepColumn): string {
  if (step === 'approval' || step === 'compression' || step === 'first-sentence') return step;
  if (part === 'app-step') return `${part}\n${service}\n${withoutOrdinal(label)}`;
  if (part === 'prior-model-call') return `${part}\n${service}\n${label}`;
  if (part === 'gateway-queue' || part === 'uninstrumented-gap') return `${part}\n${service}`;
  return step === 'reasoning' ? step : part;
}

function groupBy(ids: Iterable<number>, keyOf: (id: number) => string | null): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  for (const id of ids) {
    const key = keyOf(id);
    if (key !== null) addTo(groups, key, id);
  }
  return groups;
}

const totalOf = (ids: readonly number[], effectsMs: Float64Array) => ids.reduce((ms, id) => ms + effectsMs[id]!, 0);

/** The share of the groups' growth that the largest of them has. */
function largestShare(groups: Map<string, number[]>, effectsMs: Float64Array): number {
  const growthsMs = Array.from(groups.values(), (ids) => Math.max(0, totalOf(ids, effectsMs)));
  const allMs = growthsMs.reduce((a, b) => a + b, 0);
  return allMs === 0 ? 1 : growthsMs.reduce((a, b) => Math.max(a, b)) / allMs;
}

/** Above this share, one callee is slow rather than several. */
const ONE_CALLEE_SHARE = 0.75;

/** The hops into a caller must have grown by this share of its own hops' growth to count against it. */
const INBOUND_SHARE = 0.25;

/**
 * A hop belongs to its callee. But suspect the caller when its hops to several callees slow together, or when the
 * hops into it slow as well.
 */
function hopsOfSlowCallers(steps: readonly StepColumn[], effectsMs: Float64Array): Set<number> {
  const inbound = groupBy(steps.keys(), (id) => steps[id]!.caller && steps[id]!.service);
  const hops = [...groupBy(steps.keys(), (id) => steps[id]!.caller)].filter(([caller, ids]) => {
    const byCallee = groupBy(ids, (id) => steps[id]!.service);
    const inboundMs = totalOf(inbound.get(caller) ?? [], effectsMs);
    const isSlowToReach = inboundMs > INBOUND_SHARE * Math.abs(totalOf(ids, effectsMs));
    return isSlowToReach || largestShare(byCallee, effectsMs) < ONE_CALLEE_SHARE;
  });
  return new Set(hops.flatMap(([, ids]) => ids));
}

function suspectOf(steps: readonly StepColumn[], effectsMs: Float64Array, ids: number[]): Suspect {
  const stepIds = ids.toSorted((a, b) => effectsMs[b]! - effectsMs[a]!);
  const mainStep = steps[stepIds[0]!]!;
  const { part, label: subject, service, slices } = mainStep;
  return { kind: 'step', part, mainStep, subject, service, slices, stepIds, effectMs: totalOf(ids, effectsMs) };
}

/** A step with more of its service's growth is the suspect itself. */
const DOMINANT_SHARE = { step: 0.6, hop: 0.85 };

/** One suspect for each service in which no single step dominates. */
function serviceSuspects(steps: readonly StepColumn[], effectsMs: Float64Array): Suspect[] {
  const blamedHops = hopsOfSlowCallers(steps, effectsMs);
  const ownerOf = (id: number) => {
    const { part, service, caller, step } = steps[id]!;
    if (step === 'approval') return null;
    if (part !== 'app-step' && part !== 'uninstrumented-gap') return null;
    return blamedHops.has(id) ? caller : service;
  };
  return [...groupBy(steps.keys(), ownerOf)].flatMap(([service, ids]): Suspect[] => {
    const families = groupBy(ids, (id) => familyOf(steps[id]!));
    const hopsMs = totalOf(
      ids.filter((id) => blamedHops.has(id)),
      effectsMs,
    );
    const whole = suspectOf(steps, effectsMs, ids);
    const isCaller = hopsMs > 0 && hopsMs > whole.effectMs / 3;
    // Hops into one service from several callers are one problem, even where most traffic takes one of them.
    if (!isCaller && largestShare(families, effectsMs) > DOMINANT_SHARE[whole.mainStep.caller ? 'hop' : 'step'])
      return [];
    return [{ ...whole, kind: isCaller ? 'caller' : 'service', part: 'app-step', subject: null, service }];
  });
}

/**
 * Largest first; every step is in exactly one. `effectsMs` has a figure for each step, such as its change between two
 * groups. `isOneProblem` may refuse to add up a service's steps, which then stand for themselves.
 */
export function rankSuspects(
  steps: readonly StepColumn[],
  effectsMs: Float64Array,
  isOneProblem: (service: Suspect) => boolean = () => true,
): Suspect[] {
  const services = serviceSuspects(steps, effectsMs).filter(isOneProblem);
  const taken = new Set(services.flatMap((suspect) => suspect.stepIds));
  const families = groupBy(steps.keys(), (id) => (taken.has(id) ? null : familyOf(steps[id]!)));
  const singles = Array.from(families.values(), (ids) => suspectOf(steps, effectsMs, ids));
  return [...services, ...singles].sort((a, b) => b.effectMs - a.effectMs);
}
