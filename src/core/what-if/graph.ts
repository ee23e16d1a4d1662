/** One request's wait as tasks that wait for each other. It holds what its ledger does, and what ran beside that. */
import type { RequestRecord, Scope, SegmentKind, Step } from '../model/request';
import { isWithin } from '../model/scopes';
import type { IdFolding } from '../requests/id-folding';
import { LATE_CLOSE_SHARE } from '../requests/ledger/critical-path';
import { LABELS, PART_LABELS } from '../requests/ledger/segment-names';
import { gapSegment, spanSegment, spansOfWalk, type Walk } from '../requests/ledger/steps';
import { draft, sumMs, type SegmentDraft } from '../requests/ledger/wait';
import { readRequest } from '../requests/readings';
import type { TraceSet } from '../requests/trace-set';
import { byStart, labelOf, lengthOf, preorder, SLACK_MS, type Node } from '../requests/tree/node';

/** What like tasks of all requests have in common. A change names one of these. */
export interface StepKind extends SegmentKind {
  readonly id: number;
  /** Its label, and the names of the spans that it stands for. */
  readonly names: Set<string>;
}

export interface Task {
  /** Its place among its request's tasks. */
  readonly index: number;
  readonly kind: StepKind;
  /** As recorded, from its parent's start. */
  readonly startMs: number;
  readonly lengthMs: number;
  /** In the order of their starts. */
  readonly children: readonly Task[];
  /** What the time just before it is called. Null where that is its parent's own. */
  readonly kindBefore: StepKind | null;
  /** The same for the time after its last child. */
  readonly kindAtEnd: StepKind | null;
  /** It was still running when its parent, or the wait, went on. */
  readonly outlasts: boolean;
  /** Filled in once the order is known: the siblings that it waits for, and the time from their end to its start. */
  waitsFor: readonly Task[];
  lagMs: number;
  /** The same for its own end and its children. */
  endsAfter: readonly Task[];
  tailMs: number;
}

export interface Graph {
  readonly request: RequestRecord;
  /** They follow one another, and add up to the recorded wait. */
  readonly parts: readonly Task[];
  readonly tasks: readonly Task[];
  /** Where a shorter prompt would save time. */
  readonly prefill: Task | undefined;
}

/** Below this depth, or past this many tasks, a span is one step whatever is in it. It bounds the recursion too. */
const MOST = { levels: 24, tasks: 2000 };

/** The kinds of a set's tasks. */
export class StepKinds {
  readonly all: StepKind[] = [];
  private readonly byKey = new Map<string, StepKind>();

  constructor(private readonly folding: IdFolding) {}

  /** `role` keeps apart two kinds of one label, such as a model call and its only segment. */
  of(segment: SegmentKind, names: readonly string[] = [], role = ''): StepKind {
    const { part, label, name, service, slices, scope, step, caller, evidence } = this.folding.foldStep(segment);
    const key = `${role}\n${part}\n${label}\n${service}`;
    let kind = this.byKey.get(key);
    if (!kind) {
      kind = {
        id: this.all.length,
        names: new Set(role ? [] : [label]),
        part,
        label,
        name,
        service,
        slices,
        scope,
        step,
        caller,
        evidence,
      };
      this.byKey.set(key, kind);
      this.all.push(kind);
    }
    for (const other of names) kind.names.add(this.folding.fold(other));
    return kind;
  }
}

interface Place {
  readonly step: Step | null;
  readonly tool: Node | null;
  readonly depth: number;
  readonly startMs: number;
  readonly endMs: number;
}

/** How long after its parent a span may end, and still have been waited for. Another machine's end proves nothing. */
function allowedOverrunMs(node: Node, isTop: boolean): number {
  if (isTop) return SLACK_MS;
  return node.remote ? Infinity : Math.max(SLACK_MS, LATE_CLOSE_SHARE * lengthOf(node));
}

class GraphBuilder {
  readonly tasks: Task[] = [];

  constructor(private readonly kinds: StepKinds) {}

  add(kind: StepKind, startMs: number, lengthMs: number, more: Partial<Task> = {}): Task {
    const { children = [], kindBefore = null, kindAtEnd = null, outlasts = false } = more;
    const index = this.tasks.length;
    const task = {
      index,
      kind,
      startMs,
      lengthMs,
      children,
      kindBefore,
      kindAtEnd,
      outlasts,
      waitsFor: [],
      lagMs: 0,
      endsAfter: [],
      tailMs: 0,
    };
    this.tasks.push(task);
    return task;
  }

  /** Segments that simply follow one another. */
  inLine(segments: readonly SegmentDraft[]): Task[] {
    let startMs = 0;
    return segments.map((segment) => {
      const names = segment.part === 'app-step' ? [labelOf(segment.node)] : [];
      const task = this.add(this.kinds.of(segment, names), startMs, segment.ms);
      startMs += segment.ms;
      return task;
    });
  }

  ofWalk(walk: Walk, scope: Scope): Task {
    const { ancestors, beyond, owner, lastGap, calls, startMs, endMs } = walk;
    const { candidates, isAttempt, isWhole } = spansOfWalk(walk);
    const pieceAt = ({ step, tool, depth, startMs, endMs }: Place, node: Node | null, next: Node | null) => ({
      step,
      tool,
      depth,
      startMs,
      endMs,
      node,
      next,
    });
    const gapBefore = (place: Place, next: Node | null, previous?: SegmentDraft) =>
      this.kinds.of({
        ...gapSegment(pieceAt(place, null, next), ancestors.at(-1) ?? beyond!, owner, lastGap, previous),
        scope,
      });

    let previous: SegmentDraft | undefined;
    const tasksOf = (nodes: readonly Node[], parent: Place): Task[] =>
      nodes
        .filter(
          (node) => node.awaited && lengthOf(node) > 0 && node.startMs < parent.endMs && node.endMs > parent.startMs,
        )
        .sort(byStart)
        .map((node) => {
          const tool = parent.tool ?? (node.facts.step === 'tool' ? node : null);
          const [fromMs, untilMs] = [Math.max(node.startMs, parent.startMs), Math.min(node.endMs, parent.endMs)];
          const place = {
            step: node.facts.step ?? parent.step,
            tool,
            depth: parent.depth + 1,
            startMs: fromMs,
            endMs: untilMs,
          };
          const isTop = parent.depth === 0;
          const kindBefore = isTop ? gapBefore(place, node, previous) : null;
          const own = isAttempt(node)
            ? draft('retries', LABELS.failedAttempt, node, ['T3'], 0, labelOf(node))
            : spanSegment(pieceAt(place, node, null), node, owner, calls);
          const isLeaf = isWhole(node) || place.depth >= MOST.levels || this.tasks.length >= MOST.tasks;
          const children = isLeaf ? [] : tasksOf(node.children, place);
          if (isTop) previous = own;
          const names = (isLeaf && place.depth < MOST.levels ? preorder(node).slice(0, 4) : [node]).map(labelOf);
          // A hop is only the time between two services. Its span's name stands for the whole call.
          const hop = own.caller === null ? null : this.kinds.of({ ...own, scope });
          const kind = hop
            ? this.kinds.of({ ...own, scope, label: names[0]!, name: names[0]!, service: node.service, caller: null })
            : this.kinds.of({ ...own, scope }, names);
          const inside = hop ? children.map((child) => Object.assign(child, { kindBefore: hop })) : children;
          const more = {
            children: inside,
            kindBefore,
            kindAtEnd: hop,
            outlasts: node.endMs - parent.endMs > allowedOverrunMs(node, isTop),
          };
          return this.add(kind, fromMs - parent.startMs, untilMs - fromMs, more);
        });

    const whole = { step: null, tool: null, depth: 0, startMs, endMs };
    const children = tasksOf(candidates, whole);
    const kindAtEnd = gapBefore(whole, null, previous);
    return this.add(this.kinds.of(kindAtEnd, [], 'walk'), 0, endMs - startMs, { children, kindAtEnd });
  }
}

const isOfCall = (segment: SegmentDraft) => segment.scope !== 'total' && isWithin(segment.scope, 'modelCall');

export function graphOf(set: TraceSet, request: RequestRecord, scope: Scope, kinds: StepKinds): Graph {
  const { ledger, answer } = readRequest(set.treeOf(request), set.config)[set.milestone].earliest;
  const runs: SegmentDraft[][] = [];
  for (const segment of ledger) {
    if (scope !== request.scope && !isWithin(segment.scope, scope)) continue;
    const last = runs.at(-1)?.[0];
    if (last && (isOfCall(last) ? isOfCall(segment) : last.walk !== null && last.walk === segment.walk))
      runs.at(-1)!.push(segment);
    else runs.push([segment]);
  }
  const builder = new GraphBuilder(kinds);
  const parts = runs.flatMap((run) => {
    const [first] = run as [SegmentDraft];
    if (isOfCall(first)) {
      const names = ['model', ...(answer?.call.spans.flatMap((node) => (node.facts.role ? labelOf(node) : [])) ?? [])];
      const kind = kinds.of({ ...first, ...PART_LABELS['model-call'], part: 'model-call' }, names, 'call');
      return builder.add(kind, 0, sumMs(run), { children: builder.inLine(run) });
    }
    const walk = first.walk as Walk | null;
    // Where an outer clock cut the walk short, only its ledger says what is left of it.
    const isIntact = walk && Math.abs(sumMs(run) - (walk.endMs - walk.startMs)) < SLACK_MS;
    return isIntact ? builder.ofWalk(walk, first.scope) : builder.inLine(run);
  });
  const computing = builder.tasks.filter(
    ({ kind, children }) => children.length === 0 && kind.slices.includes('T4') && kind.step !== 'reasoning',
  );
  const prefill =
    computing.find(({ kind }) => kind.part === 'prefill') ?? computing.sort((a, b) => b.lengthMs - a.lengthMs)[0];
  return { request, parts, tasks: builder.tasks, prefill };
}
