/** Loads that were set on purpose: by a load generator's runs, or by the arms of `measure --vary concurrency`. */
import { byLoad, loadLabelOf, type Load } from '../model/load-run';
import { runsOf } from '../model/load-test';
import type { RequestRecord } from '../model/request';
import { ARM_LABEL } from './plan';

const CONCURRENCY_ARM = /^concurrency-(\d+)$/;
/** Two arms are a comparison. */
const FEWEST_ARMS = 3;

export interface SetLoads {
  /** The label whose values name the loads. */
  readonly key: string;
  /** By that label's value, the lightest first. */
  readonly loads: ReadonlyMap<string, Load>;
}

/** The concurrency of each arm, lowest first. None unless every request is from such an arm. */
export function concurrencyArms(requests: readonly RequestRecord[]): number[] {
  const counts = new Set<number>();
  for (const { labels } of requests) {
    const count = CONCURRENCY_ARM.exec(labels[ARM_LABEL] ?? '')?.[1];
    if (count === undefined) return [];
    counts.add(Number(count));
  }
  return [...counts].sort((a, b) => a - b);
}

export function setLoadsOf(requests: readonly RequestRecord[]): SetLoads {
  const arms = concurrencyArms(requests);
  const isMeasured = arms.length >= FEWEST_ARMS;
  const loads = isMeasured
    ? arms.map((concurrency) => ({ concurrency }))
    : byLoad(runsOf(requests)).map(({ load }) => load);
  return { key: isMeasured ? ARM_LABEL : 'load', loads: new Map(loads.map((load) => [loadLabelOf(load), load])) };
}

export const isMeasuredSweep = (requests: readonly RequestRecord[]): boolean =>
  concurrencyArms(requests).length >= FEWEST_ARMS;
