/** Steps that only one side has. Some are new work. Others are new spans, or new names, for time that was always there. */
import { cached } from '../lists';
import type { RequestRecord, Requests, Scope, Segment } from '../model/request';
import { sum } from '../stats/moments';
import type { Text } from '../text/message';
import { revised } from './revised';
import { stepKey } from './steps';
import { bySide, otherSide, SIDE_KEYS, type BySide, type SideKey } from './types';

export interface LoneStep {
  readonly side: SideKey;
  readonly name: Text;
  /** The mean over that side's requests. */
  readonly ms: number;
  /** The step that holds its time on the other side, if one does. */
  readonly inPlaceOf: Segment | null;
}

interface Usage {
  readonly segment: Segment;
  readonly meanMs: Record<SideKey, number>;
  readonly count: Record<SideKey, number>;
}

const APPLICATION_PARTS = ['app-step', 'prior-model-call', 'uninstrumented-gap', 'gateway-queue'];
/** A rarer step can be missing from one side by chance, or with its route. */
const MIN_SHARE = 0.5;

/** A gap is named after the step that follows it, so all of a service's gaps count as one. */
const keyOf = (segment: Segment) => (segment.part === 'uninstrumented-gap' ? `${segment.service}` : stepKey(segment));

function usagesOf(sides: BySide<Requests>, scope: Scope): Usage[] {
  const usages = new Map<string, Usage>();
  for (const side of SIDE_KEYS) {
    for (const request of sides[side]) {
      const seen = new Set<Usage>();
      for (const segment of request.ledger(scope)) {
        if (!APPLICATION_PARTS.includes(segment.part)) continue;
        const usage = cached(usages, keyOf(segment), (): Usage => ({
          segment,
          meanMs: bySide(() => 0),
          count: bySide(() => 0),
        }));
        usage.meanMs[side] += segment.ms / sides[side].length;
        seen.add(usage);
      }
      for (const usage of seen) usage.count[side]++;
    }
  }
  return [...usages.values()];
}

/** The steps that only this side has, and the one that lost at least half of their time, if any did. */
function loneOn(side: SideKey, usages: readonly Usage[], requests: number) {
  const other = otherSide(side);
  const lone = usages
    .filter(({ segment }) => segment.part !== 'uninstrumented-gap')
    .filter(({ count }) => count[other] === 0 && count[side] >= MIN_SHARE * requests)
    .sort((a, b) => b.meanMs[side] - a.meanMs[side]);
  const lossMs = ({ meanMs }: Usage) => meanMs[other] - meanMs[side];
  const [donor] = usages.toSorted((a, b) => lossMs(b) - lossMs(a));
  const gives = lone.length > 0 && lossMs(donor!) >= sum(lone.map(({ meanMs }) => meanMs[side])) / 2;
  return { lone, donor: gives ? donor! : null };
}

/** Gives re-instrumented time one name on both sides, so that it does not show as one step up and another down. */
export function reconcileSteps(
  sides: BySide<Requests>,
  scope: Scope,
): { requests: BySide<Requests>; lone: LoneStep[] } {
  const usages = usagesOf(sides, scope);
  const renamed = new Map<string, Segment>();
  const merged = new Set<Usage | null>();
  const lone = (['after', 'before'] as const).flatMap((side) => {
    const { lone: steps, donor } = loneOn(side, usages, sides[side].length);
    const fresh = steps.filter((step) => !merged.has(step));
    if (donor && fresh.length > 0 && !merged.has(donor)) {
      // Of a step that was renamed, the later name is the one that people will look for.
      const kept = side === 'after' && donor.count.after === 0 ? fresh[0]! : donor;
      for (const usage of [donor, ...fresh]) if (usage !== kept) renamed.set(keyOf(usage.segment), kept.segment);
      for (const usage of [donor, ...fresh]) merged.add(usage);
    }
    return fresh.map((step) => ({
      side,
      name: step.segment.name,
      ms: step.meanMs[side],
      inPlaceOf: donor && merged.has(step) ? donor.segment : null,
    }));
  });
  const rename = (segment: Segment) => {
    const name = renamed.get(keyOf(segment));
    return name ? { ...name, ms: segment.ms, row: segment.row, scope: segment.scope } : segment;
  };
  const reconcile = (request: RequestRecord) => revised(request, { ledger: request.ledger().map(rename) });
  return { requests: renamed.size === 0 ? sides : bySide((side) => sides[side].map(reconcile)), lone };
}
