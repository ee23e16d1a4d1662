/**
 * Which task waits for which, inferred from many requests, since in any one a task may end before another by chance.
 * B waits for A if it starts after A's end nearly always.
 */
import { cached } from '../lists';
import { LATE_CLOSE_SHARE } from '../requests/ledger/critical-path';
import { SLACK_MS } from '../requests/tree/node';
import type { Graph, StepKind, Task } from './graph';

/** The rest is left to rounded timestamps and to spans that are closed late. */
const NEARLY_ALWAYS = 0.95;
/** A task is held against this many before it. In a longer list, the order passes on from task to task. */
const NEIGHBOURS = 24;
/** A start this soon after an end was waiting for it. */
export const CLOSELY_MS = 5;

export interface PairCount {
  readonly first: StepKind;
  readonly second: StepKind;
  /** Requests that have both. */
  both: number;
  /** Those in which the second started after the first had ended, and those in which it did so closely. */
  after: number;
  closely: number;
}

const endOf = (task: Task) => task.startMs + task.lengthMs;

const follows = (second: Task, first: Task) =>
  second.startMs > first.startMs + first.lengthMs / 2 &&
  endOf(first) - second.startMs <= Math.max(SLACK_MS, LATE_CLOSE_SHARE * first.lengthMs);

/** A step's second call in a request is another task than its first. */
function keysOf(children: readonly Task[]): number[] {
  const seen = new Map<number, number>();
  return children.map(({ kind }) => {
    const count = Math.min(seen.get(kind.id) ?? 0, NEIGHBOURS - 1);
    seen.set(kind.id, count + 1);
    return kind.id * NEIGHBOURS + count;
  });
}

/** Fills in what each task waits for. Returns the pairs of which the second waits for the first. */
export function inferOrder(graphs: readonly Graph[]): PairCount[] {
  const pairs = new Map<number, Map<number, PairCount>>();
  const pairOf = (keys: readonly number[], children: readonly Task[], first: number, second: number) =>
    cached(
      cached(pairs, keys[first]!, () => new Map<number, PairCount>()),
      keys[second]!,
      () => ({ first: children[first]!.kind, second: children[second]!.kind, both: 0, after: 0, closely: 0 }),
    );
  const runs = new Map<StepKind, { count: number; outlasting: number }>();
  const parents = graphs.flatMap(({ tasks }) => tasks.filter(({ children }) => children.length > 0));

  for (const { children } of parents) {
    const keys = keysOf(children);
    children.forEach((second, at) => {
      const run = cached(runs, second.kind, () => ({ count: 0, outlasting: 0 }));
      run.count++;
      run.outlasting += Number(second.outlasts);
      for (let earlier = Math.max(0, at - NEIGHBOURS); earlier < at; earlier++) {
        const [first, pair] = [children[earlier]!, pairOf(keys, children, earlier, at)];
        pair.both++;
        pairOf(keys, children, at, earlier).both++;
        if (!follows(second, first)) continue;
        pair.after++;
        pair.closely += Number(second.startMs - endOf(first) <= CLOSELY_MS);
      }
    });
  }

  const holds = ({ after, both }: PairCount) => after >= NEARLY_ALWAYS * both;
  const isAwaited = (task: Task) => {
    const { count, outlasting } = runs.get(task.kind)!;
    return !task.outlasts && outlasting <= (1 - NEARLY_ALWAYS) * count;
  };
  const latestEndMs = (tasks: readonly Task[]) => tasks.reduce((latestMs, task) => Math.max(latestMs, endOf(task)), 0);
  for (const parent of parents) {
    const { children } = parent;
    const keys = keysOf(children);
    children.forEach((task, at) => {
      const from = Math.max(0, at - NEIGHBOURS);
      const isEarlier = (first: Task) => isAwaited(first) && follows(task, first);
      const neighbours = children.slice(from, at);
      task.waitsFor = neighbours.filter(
        (first, place) => isEarlier(first) && holds(pairOf(keys, children, from + place, at)),
      );
      // A step that is usually too short to be placed, such as a wait for a pool, shows its place where it is long.
      if (task.startMs - latestEndMs(task.waitsFor) > CLOSELY_MS)
        task.waitsFor = [
          ...task.waitsFor,
          ...neighbours.filter((first) => isEarlier(first) && task.startMs - endOf(first) <= CLOSELY_MS),
        ];
      task.lagMs = task.startMs - latestEndMs(task.waitsFor);
    });
    parent.endsAfter = children.filter(isAwaited);
    parent.tailMs = parent.lengthMs - latestEndMs(parent.endsAfter);
  }
  return [...pairs.values()].flatMap((bySecond) => [...bySecond.values()].filter(holds));
}
