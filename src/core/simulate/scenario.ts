import { Sampler } from './sampler';
import { applyFault, type Fault } from './faults';
import { healthyTurn, type Turn } from './turn';

/**
 * `full` has browser, gateway, application and engine spans. `app` has the application's alone, behind a hosted model.
 * `stock` is `app` without the `ttft.*` marks, so first content is not recorded.
 */
export const INSTRUMENTATIONS = ['full', 'app', 'stock'] as const;
export type Instrumentation = (typeof INSTRUMENTATIONS)[number];

export type Service = 'agent' | 'voice' | 'queue';

export interface Scenario {
  /** In place of the RAG service. These have no faults, and one kind of instrumentation. */
  readonly service?: Service;
  readonly seed: number;
  readonly requests: number;
  readonly instrumentation: Instrumentation;
  readonly faults: readonly Fault[];
  /** The mean time between arrivals; 6 s if left out. */
  readonly meanGapMs?: number;
  /** The spread of each healthy duration's logarithm; 0.2 if left out. */
  readonly noise?: number;
  /** Days after the simulator's first. */
  readonly day?: number;
  /** Changes each request before the faults do. */
  readonly adjust?: (turn: Turn, sampler: Sampler) => void;
}

export interface PlannedTurn {
  readonly turn: Turn;
  /** For each of the scenario's faults, whether it hit this request. */
  readonly hits: readonly boolean[];
}

/** The scenario's requests in order of arrival. */
export function plan(scenario: Scenario): PlannedTurn[] {
  const sampler = new Sampler(scenario.seed);
  return Array.from({ length: scenario.requests }, (_, index) => {
    const turn = healthyTurn(sampler, scenario.meanGapMs ?? 6000, scenario.noise ?? 0.2);
    scenario.adjust?.(turn, sampler);
    return { turn, hits: scenario.faults.map((fault) => applyFault(fault, turn, index / scenario.requests, sampler)) };
  });
}
