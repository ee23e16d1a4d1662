/** Every step on the way to the first content, on the critical path or beside it, with what it costs. */
import { cached } from '../lists';
import { measured, roundMs } from '../model/measure';
import type { SegmentKind } from '../model/request';
import { sum } from '../stats/moments';
import { summarize, type Summary } from '../stats/summary';
import type { Graph, StepKind, Task } from './graph';
import type { Recording } from './recording';
import type { Edits } from './replay';

export interface StepCost extends Pick<SegmentKind, 'label' | 'name' | 'service' | 'slices' | 'part' | 'step'> {
  /** How many requests have it. Where a sample was replayed, that sample's share of them all. */
  readonly requests: number;
  /** Its time in a request that has it, all its calls together. */
  readonly time: Summary;
  /** How often such a request calls it, on average. */
  readonly calls: number;
  /** What the mean wait would lose if it took no time. Less than its time where other steps run beside it. */
  readonly savedMsIfFree: number;
  /** Other steps run inside it, and are listed too. */
  readonly hasSteps: boolean;
  /** Most of its time passes beside other steps. */
  readonly isParallel: boolean;
}

/** A span whose one child takes this share of it adds nothing to the list. */
const WRAPPER_SHARE = 0.9;
/** Less time between two spans is the rounding of their timestamps. */
const SHORTEST_GAP_MS = 1;

const isWrapper = ({ children, lengthMs }: Task) =>
  children.some((child) => child.lengthMs >= WRAPPER_SHARE * lengthMs);

interface Use {
  /** By row. */
  readonly timesMs: Map<number, number>;
  calls: number;
  hasSteps: boolean;
}

function usesIn(graphs: readonly Graph[]): Map<StepKind, Use> {
  const uses = new Map<StepKind, Use>();
  graphs.forEach(({ tasks, parts }, row) => {
    const add = (kind: StepKind, ms: number, hasSteps = false) => {
      const use = cached(uses, kind, () => ({ timesMs: new Map<number, number>(), calls: 0, hasSteps }));
      use.timesMs.set(row, (use.timesMs.get(row) ?? 0) + ms);
      use.calls++;
    };
    for (const task of tasks) {
      const { kind, kindBefore, kindAtEnd, children, lengthMs, lagMs, tailMs, outlasts } = task;
      if (outlasts) continue;
      if (kindBefore && lagMs >= SHORTEST_GAP_MS) add(kindBefore, lagMs);
      const ownMs = children.length === 0 ? lengthMs : tailMs;
      if (kindAtEnd && ownMs >= SHORTEST_GAP_MS) add(kindAtEnd, ownMs);
      const gathers = children.length > 0 ? parts.includes(task) || isWrapper(task) : kindAtEnd !== null;
      if (!gathers) add(kind, lengthMs, children.length > 0);
    }
  });
  return uses;
}

/** Working out a saving replays every request that has the step, so only the steps with most time get one. */
const MOST_STEPS = 100;
/** Huge traces get fewer, so that all the replays together play about this many tasks. */
const HUGE = { tasksPlayed: 2_000_000, fewestSteps: 10 };

/** The largest saving first. */
export function stepCosts(recording: Recording): StepCost[] {
  const { graphs, weights, recordedMs, counted } = recording;
  const totalWeight = sum(weights);
  const meanMs = ({ timesMs }: Use) => sum(Array.from(timesMs, ([row, ms]) => ms * weights[row]!)) / totalWeight;
  const uses = Array.from(usesIn(graphs), ([kind, use]) => ({ kind, use, ms: meanMs(use) }));
  const tasks = sum(graphs.map((graph) => graph.tasks.length));
  const mostSteps = Math.min(MOST_STEPS, Math.max(HUGE.fewestSteps, Math.floor(HUGE.tasksPlayed / tasks)));
  const costs = uses
    .sort((a, b) => b.ms - a.ms)
    .slice(0, mostSteps)
    .map(({ kind, use, ms }): StepCost => {
      const rows = [...use.timesMs.keys()];
      const times: Edits['times'][number][] = [];
      times[kind.id] = () => 0;
      const edits = { times, together: [], savedMsPerToken: 0 };
      const savedMs =
        sum(rows.map((row) => (recordedMs[row]! - recording.replay(row, edits).totalMs) * weights[row]!)) / totalWeight;
      const { label, name, service, slices, part, step, evidence } = kind;
      return {
        label,
        name,
        service,
        slices,
        part,
        step,
        hasSteps: use.hasSteps,
        requests: Math.round((rows.length * counted.length) / graphs.length),
        time: summarize(
          Array.from(use.timesMs.values(), (one) => measured(one, evidence)),
          Float64Array.from(rows, (row) => weights[row]!),
        ),
        calls: roundMs(use.calls / rows.length),
        savedMsIfFree: roundMs(Math.max(0, savedMs)),
        isParallel: savedMs < ms / 2,
      };
    });
  return costs.sort((a, b) => b.savedMsIfFree - a.savedMsIfFree);
}
