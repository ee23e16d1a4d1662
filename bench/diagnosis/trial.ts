/** One simulated set, read as a user's file would be, diagnosed and marked. */
import { diagnose } from '../../src/core/diagnosis';
import type { Diagnosis, Hypothesis } from '../../src/core/diagnosis/types';
import type { Condition } from '../../src/core/model/condition';
import type { RequestRecord } from '../../src/core/model/request';
import { setFromText } from '../../src/core/open';
import {
  plan,
  simulate,
  TRAFFIC,
  type Fault,
  type FaultName,
  type Scenario,
  type Target,
} from '../../src/core/simulate';
import { Sampler } from '../../src/core/simulate/sampler';
import { TRUTHS, type Reach } from './truth';

export interface Trial {
  readonly seed: number;
  readonly requests: number;
  readonly instrumentation: 'full' | 'app' | 'stock';
  /** The σ of each duration's logarithm. Left out, it is mild. */
  readonly noise?: number;
  readonly faults: readonly { readonly name: FaultName; readonly ms: number; readonly reach: Reach }[];
}

type Cohort = Extract<Target, { kind: 'cohort' }>;

/** Every label value that 15% to 30% of the traffic has. */
const COHORTS = Object.entries(TRAFFIC).flatMap(([key, shares]) =>
  Object.entries(shares)
    .filter(([, share]) => share >= 0.15 && share <= 0.3)
    .map(([value]) => ({ kind: 'cohort', key, value }) as Cohort),
);

const anyOf = <T>(items: readonly T[], dice: Sampler): T => items[Math.floor(dice.uniform() * items.length)]!;

function targetOf(reach: Reach, cohort: Cohort): Target {
  if (reach === 'cohort') return cohort;
  if (reach === 'everyone') return { kind: 'everyone' };
  if (reach === 'scattered') return { kind: 'random', share: 0.15 };
  return reach === 'window' ? { kind: 'episodes', count: 1, share: 0.15 } : { kind: 'episodes', count: 4, share: 0.3 };
}

/** Decoys: a label that most of the cohort also has, and a tenant whose answers are long but start on time. */
function decoys(cohort: Cohort, lookalike: Cohort): Scenario['adjust'] {
  return ({ attributes, model }, dice) => {
    if (attributes[cohort.key] === cohort.value && dice.chance(0.7)) attributes[lookalike.key] = lookalike.value;
    if (attributes['tenant.id'] === 'umbrella') model.gapsMs = [...model.gapsMs, ...model.gapsMs];
  };
}

export function scenarioOf({ seed, requests, instrumentation, faults, noise: given }: Trial): Scenario {
  const dice = new Sampler(seed + 0.5e9);
  const first = anyOf(COHORTS, dice);
  const second = anyOf(
    COHORTS.filter(({ key }) => key !== first.key),
    dice,
  );
  const planted = faults.map(({ name, ms, reach }, i): Fault => ({
    name,
    ms,
    target: targetOf(reach, i === 0 ? first : second),
  }));
  const [noise, meanGapMs] = [anyOf([0.15, 0.25, 0.35], dice), anyOf([1500, 6000], dice)];
  const adjust = faults.length < 2 ? decoys(first, second) : undefined;
  return { seed, requests, instrumentation, faults: planted, noise: given ?? noise, meanGapMs, adjust };
}

function meets(request: RequestRecord, { key, op, value }: Condition): boolean {
  if (key !== 'time') return (request.labels[key] === value) === (op === '=');
  return op === '>='
    ? request.startEpochMs! >= Date.parse(String(value))
    : request.startEpochMs! <= Date.parse(String(value));
}

/** The requests that a cohort names and those that the fault hit must be this much the same (Jaccard). */
const MIN_OVERLAP = 0.8;

export interface Outcome {
  readonly diagnosis: Diagnosis;
  /** Whether the hypothesis names this fault of the trial: its cause, its step and its cohort. */
  readonly names: (hypothesis: Hypothesis | undefined, fault: number) => boolean;
  /** The hypotheses under the question that this fault belongs to, best first. */
  readonly answersFor: (fault: number) => Hypothesis[];
}

export function run(trial: Trial): Outcome {
  const scenario = scenarioOf(trial);
  const lines = [...simulate(scenario)];
  const planned = plan(scenario);
  const hitsByTrace = new Map(lines.map((line, i) => [/"traceId":"(\w+)"/.exec(line)![1], planned[i]!.hits]));
  const set = setFromText(lines.join('\n'));
  const diagnosis = diagnose(set);

  const hasCohort = ({ where }: Hypothesis, fault: number) => {
    const { reach } = trial.faults[fault]!;
    if (reach !== 'cohort' && reach !== 'window') return where.length === 0;
    if (where.some(({ key }) => key === 'time') !== (reach === 'window')) return false;
    const pairs = set.requests.map((request) => [
      where.every((one) => meets(request, one)),
      hitsByTrace.get(request.traceId!)![fault],
    ]);
    return pairs.filter(([a, b]) => a && b).length >= MIN_OVERLAP * pairs.filter(([a, b]) => a || b).length;
  };
  return {
    diagnosis,
    names(hypothesis, fault) {
      const { cause, appCause, subject = '' } = TRUTHS[trial.faults[fault]!.name];
      const expected = trial.instrumentation !== 'full' ? (appCause ?? cause) : cause;
      return (
        hypothesis?.cause === expected && (hypothesis.subject ?? '').includes(subject) && hasCohort(hypothesis, fault)
      );
    },
    answersFor(fault) {
      const { name, reach } = trial.faults[fault]!;
      const question = TRUTHS[name].isStreaming ? 'streaming' : reach === 'everyone' ? 'typical' : 'tail';
      return diagnosis.hypotheses.filter((hypothesis) => hypothesis.question === question);
    },
  };
}

export const inventsCohort = ({ hypotheses }: Diagnosis): boolean => hypotheses.some(({ where }) => where.length > 0);

/** Only missing evidence may speak of these without engine data. */
export const claimsEngine = ({ hypotheses, observations }: Diagnosis): boolean =>
  hypotheses.some(({ cause }) => cause === 'prefill' || cause === 'engine-queue') ||
  [...observations, ...hypotheses.flatMap((one) => [one, ...one.evidenceFor])].some(({ title, text }) =>
    /prefill|engine/i.test(`${title} ${text}`),
  );
