/** Plays one request's tasks again with some of them changed. Tasks that run side by side end with their slowest. */
import type { Segment, Step } from '../model/request';
import { kindsNamed, type Change } from './changes';
import type { Graph, StepKind, Task } from './graph';

/** The changes of one replay, looked up by kind. */
export interface Edits {
  /** By a kind's id: from its time in the request at `row`, to its new time. */
  readonly times: readonly (((ms: number, row: number) => number) | undefined)[];
  readonly together: readonly ReadonlySet<StepKind>[];
  /** What each of a request's uncached input tokens no longer costs. */
  readonly savedMsPerToken: number;
}

/** Its multiples fall evenly between 0 and 1, so that any run of requests gets its share of cache hits. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Each of these needs the result of those before it, as the model needs them all. */
export const PIPELINE: readonly (Step | null)[] = ['transcription', 'embedding', 'retrieval', 'rerank', 'context'];

export const isInPipeline = ({ step, part }: StepKind): boolean => PIPELINE.includes(step) || part === 'model-call';

function timeChange(change: Extract<Change, { step: string }>): (ms: number, row: number) => number {
  if (change.type === 'remove') return () => 0;
  if (change.type === 'set') return () => change.ms;
  if (change.type === 'scale') return (ms) => ms * change.share;
  return (ms, row) => (((row + 0.5) * GOLDEN_RATIO) % 1 < change.share ? 0 : ms);
}

export function editsOf(changes: readonly Change[], kinds: readonly StepKind[], msPerToken: number): Edits {
  const times: Edits['times'][number][] = [];
  const together: Set<StepKind>[] = [];
  let promptShare = 1;
  for (const change of changes) {
    if (change.type === 'input-tokens') promptShare *= change.share;
    else if (change.type === 'parallel')
      together.push(new Set(change.steps.flatMap((step) => kindsNamed(step, kinds))));
    else {
      for (const { id } of kindsNamed(change.step, kinds)) {
        const [earlier, next] = [times[id], timeChange(change)];
        times[id] = earlier ? (ms, row) => next(earlier(ms, row), row) : next;
      }
    }
  }
  return { times, together, savedMsPerToken: (1 - promptShare) * msPerToken };
}

export const uncachedTokensOf = ({ request }: Graph): number =>
  (request.inputTokens ?? NaN) - (request.call?.cachedInputTokens ?? 0);

/** A task as it would run. Times are from the start of the wait. */
export interface PlayedTask {
  readonly kind: StepKind;
  readonly depth: number;
  readonly startMs: number;
  readonly lengthMs: number;
  readonly recordedMs: number;
  readonly onPath: boolean;
}

export class Replay {
  readonly totalMs: number;
  /** By task: its new start in its parent, its length before its own change, and its length after. */
  private readonly startsMs: number[] = [];
  private readonly innerMs: number[] = [];
  private readonly lengthsMs: number[] = [];
  /** Tasks that now run together share the slot of one of them, which lasts as long as the longest. The others have null. */
  private readonly slots = new Map<Task, { longest: Task; ms: number; members: Task[] } | null>();

  constructor(
    private readonly graph: Graph,
    private readonly edits: Edits,
    private readonly row: number,
  ) {
    for (const kinds of edits.together)
      this.bringTogether(graph.tasks.filter(({ kind, outlasts }) => kinds.has(kind) && !outlasts));
    this.totalMs = graph.parts.reduce((sum, part) => sum + this.play(part), 0);
  }

  /** The new critical path, as a ledger. */
  ledger(): Segment[] {
    const segments: Segment[] = [];
    const add = (kind: StepKind, ms: number) => ms > 0 && segments.push({ ...kind, ms, row: -1 });
    const follow = (task: Task, scale: number): void => {
      const lengthMs = this.lengthsMs[task.index]! * scale;
      const slot = this.slots.get(task);
      if (slot !== undefined || task.children.length === 0 || this.innerMs[task.index] === 0)
        return void add(slot?.longest.kind ?? task.kind, lengthMs);
      const inner = lengthMs / this.innerMs[task.index]!;
      let reachedMs = 0;
      for (const child of this.pathIn(task)) {
        add(child.kindBefore ?? task.kind, (this.startsMs[child.index]! - reachedMs) * inner);
        follow(child, inner);
        reachedMs = this.endOf(child);
      }
      add(task.kindAtEnd ?? task.kind, (this.innerMs[task.index]! - reachedMs) * inner);
    };
    for (const part of this.graph.parts) follow(part, 1);
    return segments;
  }

  /** Every task, parents first. */
  tasks(): PlayedTask[] {
    const played: PlayedTask[] = [];
    const visit = (task: Task, startMs: number, scale: number, depth: number, onPath: boolean): void => {
      const slot = this.slots.get(task);
      if (slot === null) return;
      for (const member of slot?.members ?? []) {
        const lengthMs = this.changed(member, this.innerMs[member.index]!) * scale;
        played.push({
          kind: member.kind,
          depth,
          startMs,
          lengthMs,
          recordedMs: member.lengthMs,
          onPath: onPath && member === slot!.longest,
        });
      }
      if (slot) return;
      const lengthMs = this.lengthsMs[task.index]! * scale;
      // A walk and a model call only gather their tasks.
      const isShown = !this.graph.parts.includes(task) || task.children.length === 0;
      if (isShown) played.push({ kind: task.kind, depth, startMs, lengthMs, recordedMs: task.lengthMs, onPath });
      const [inner, path] = [lengthMs / this.innerMs[task.index]! || 0, this.pathIn(task)];
      for (const child of task.children)
        visit(
          child,
          startMs + this.startsMs[child.index]! * inner,
          inner,
          depth + Number(isShown),
          onPath && path.includes(child),
        );
    };
    let startMs = 0;
    for (const part of this.graph.parts) {
      visit(part, startMs, 1, 0, true);
      startMs += this.lengthsMs[part.index]!;
    }
    return played;
  }

  /** A step of the pipeline stays where it is, since it needs what comes before it. The others move beside it. */
  private bringTogether(members: Task[]): void {
    if (members.length < 2) return;
    const lengthsMs = members.map((task) => this.play(task));
    const ms = Math.max(...lengthsMs);
    const stays = members.findLast(({ kind }) => isInPipeline(kind)) ?? members[0]!;
    for (const task of members)
      this.slots.set(task, task === stays ? { longest: members[lengthsMs.indexOf(ms)]!, ms, members } : null);
  }

  private changed({ kind }: Pick<Task, 'kind'>, ms: number): number {
    return this.edits.times[kind.id]?.(ms, this.row) ?? ms;
  }

  private between(kind: StepKind | null, ms: number): number {
    return kind && ms > 0 ? this.changed({ kind }, ms) : ms;
  }

  private endOf(task: Task): number {
    return this.startsMs[task.index]! + this.lengthsMs[task.index]!;
  }

  private lastOf(tasks: readonly Task[]): Task | undefined {
    let last: Task | undefined;
    for (const task of tasks) if (!last || this.endOf(task) >= this.endOf(last)) last = task;
    return last;
  }

  private endOfLast(tasks: readonly Task[]): number {
    return tasks.length === 0 ? 0 : this.endOf(this.lastOf(tasks)!);
  }

  private pathIn(parent: Task): Task[] {
    const path: Task[] = [];
    for (let task = this.lastOf(parent.endsAfter); task; task = this.lastOf(task.waitsFor)) path.push(task);
    return path.reverse();
  }

  private play(task: Task): number {
    const slot = this.slots.get(task);
    if (slot !== undefined) return (this.lengthsMs[task.index] = slot?.ms ?? 0);
    let ms = task.lengthMs;
    if (task.children.length > 0) {
      for (const child of task.children) {
        this.startsMs[child.index] = Math.max(
          0,
          this.endOfLast(child.waitsFor) + this.between(child.kindBefore, child.lagMs),
        );
        this.play(child);
      }
      ms = Math.max(0, this.endOfLast(task.endsAfter) + this.between(task.kindAtEnd, task.tailMs));
    } else if (task === this.graph.prefill) {
      ms = Math.max(0, ms - (this.edits.savedMsPerToken * uncachedTokensOf(this.graph) || 0));
    } else {
      ms = this.between(task.kindAtEnd, ms);
    }
    this.innerMs[task.index] = ms;
    return (this.lengthsMs[task.index] = this.changed(task, ms));
  }
}
