/** Lays a rebuilt request out for the waterfall. */
import type { IdFolding } from './id-folding';
import type { Call } from './tree/calls';
import { addTo } from '../lists';
import { roundMs } from '../model/measure';
import type { Segment } from '../model/request';
import type { Timeline, TimelineRow } from '../model/timeline';
import { sumMs, type SegmentDraft } from './ledger/wait';
import { marksOf } from './marks';
import type { Rebuilt } from './rebuild';
import { recordedInside, recordedOffsetMs } from './tree/clocks';
import { coveredMs, labelOf, lengthOf, type Node } from './tree/node';

type Placed = Timeline['segments'][number];
/** What gets a row: a node, by its place in `nodes`, or a segment that a span reports. */
type Item = number | Placed;
type Row = { -readonly [K in keyof TimelineRow]: TimelineRow[K] };

const NO_SLICES: Row['slices'] = [];
const NO_SEGMENTS: readonly Placed[] = [];

/** Parts that a span reports about itself, which get a row of their own below it. */
const isReported = ({ scope, step, fromServerTiming, part }: SegmentDraft) =>
  scope === 'engine' ||
  step === 'dns' ||
  step === 'tls' ||
  step === 'reasoning' ||
  fromServerTiming ||
  part === 'queue-wait';

/** As recorded: tidying may have stretched or shortened it for the analysis. */
const recordedLengthMs = (node: Node) =>
  node.missing || node.span.type === 'har-entry' ? lengthOf(node) : node.span.endMs - node.span.startMs;

/** The tree as the file recorded it, by place in `nodes`, where -1 is none. Maps by node would double the work. */
function recordedTreeOf(nodes: readonly Node[]) {
  const none = () => new Array<number>(nodes.length).fill(-1);
  const [parents, firstChildren, nextSiblings] = [none(), none(), none()];
  // The nodes were listed depth first before tidying moved any, so a parent is the node before or above that.
  for (let at = 1; at < nodes.length; at++) {
    let [parent, sibling] = [at - 1, -1];
    while (parent > 0 && nodes[parent] !== nodes[at]!.recordedParent) {
      sibling = parent;
      parent = parents[parent]!;
    }
    parents[at] = parent;
    if (sibling < 0) firstChildren[parent] = at;
    else nextSiblings[sibling] = at;
  }
  return { parents, firstChildren, nextSiblings };
}

/** Where each span is drawn, and how far that is from where its own clock would put it. */
function positionsOf({ wait, tree: { nodes } }: Rebuilt, parents: readonly number[]) {
  // A pin fixes every span on its clock, up to where that clock was entered.
  const entryPins = new Map<Node, number>();
  for (const [node, atMs] of wait.placedPins()) {
    let entry = node;
    while (entry.recordedParent && !entry.remote) entry = entry.recordedParent;
    entryPins.set(entry, atMs + entry.startMs - node.startMs);
  }
  const [startsMs, shiftsMs] = [[entryPins.get(nodes[0]!) ?? 0], [0]];
  for (let at = 1; at < nodes.length; at++) {
    const node = nodes[at]!;
    const above = parents[at]!;
    const parent = nodes[above]!;
    const placedMs = startsMs[above]! + (node.startMs - parent.startMs);
    if (!node.remote) {
      startsMs.push(placedMs);
      shiftsMs.push(shiftsMs[above]!);
      continue;
    }
    const recordedMs = startsMs[above]! + recordedOffsetMs(parent, node);
    const believable = node.handOff
      ? false
      : node.span.kind === 'consumer' || !node.span.awaited || recordedInside(parent, node);
    const startMs = entryPins.get(node) ?? (believable ? recordedMs : placedMs);
    startsMs.push(startMs);
    shiftsMs.push(shiftsMs[above]! + startMs - recordedMs);
  }
  return { startsMs, shiftsMs };
}

function rowOf(
  rows: readonly Row[],
  parent: number,
  startMs: number,
  source: Segment | Node,
  own: readonly Segment[],
): Row {
  let largest = own[0];
  for (const segment of own) if (segment.ms > largest!.ms) largest = segment;
  const criticalMs = roundMs(sumMs(own));
  const node = 'span' in source ? source : undefined;
  return {
    row: 'span' in source ? source.span.row : source.row,
    reported: node?.missing ?? true,
    parent,
    depth: parent < 0 ? 0 : rows[parent]!.depth + 1,
    label: 'span' in source ? labelOf(source) : source.label,
    name: 'span' in source ? labelOf(source) : source.name,
    service: source.service,
    startMs: roundMs(startMs),
    durationMs: node ? (node.span.hasEnd ? roundMs(recordedLengthMs(node)) : null) : criticalMs,
    shiftMs: 0,
    selfMs: node ? roundMs(selfMsOf(node)) : criticalMs,
    criticalMs,
    onCriticalPath: own.length > 0,
    part: largest?.part ?? null,
    slices: largest?.slices ?? NO_SLICES,
    failed: node?.facts.failed === true,
    isModelCall: false,
    isAnsweringCall: false,
    round: null,
    callPosition: null,
  };
}

function selfMsOf(node: Node): number {
  const lengthMs = recordedLengthMs(node);
  if (node.children.length === 0) return lengthMs;
  return (
    lengthMs -
    coveredMs(
      node.children.filter((child) => child.awaited),
      node.startMs,
      node.startMs + lengthMs,
    )
  );
}

/** `loop` holds the calls of the request's tool loop. */
export function layOut(rebuilt: Rebuilt, loop: readonly Call[], folding: IdFolding): Timeline {
  const {
    answer,
    ledger,
    chain,
    tree: { nodes, calls },
  } = rebuilt;
  let reachedMs = 0;
  const reported = new Set<Placed>();
  const segmentsOf = new Map<Node, Placed[]>();
  const segments = ledger.map((draft) => {
    const { node, walk, fromServerTiming, ...segment } = folding.foldStep(draft);
    const placed = { ...segment, startMs: roundMs(reachedMs) };
    reachedMs += segment.ms;
    if (isReported(draft)) reported.add(placed);
    // The wait in a queue is drawn below its producer, before the consumer.
    addTo(segmentsOf, segment.part === 'queue-wait' ? node.recordedParent! : node, placed);
    return placed;
  });
  const placesOf = (list: readonly Call[]) => new Map(list.map(({ node }, at) => [node, at + 1]));
  const [rounds, positions] = [placesOf(loop.length > 1 ? loop : []), placesOf(rebuilt.tree.ownCalls)];
  const { parents, firstChildren, nextSiblings } = recordedTreeOf(nodes);
  const { startsMs, shiftsMs } = positionsOf(rebuilt, parents);
  const onChain = new Set(rebuilt.llm ? [...chain, ...(answer?.call.attempts ?? [])] : []);

  const rows: Row[] = [];
  const segmentsByRow: (readonly Placed[])[] = [];
  const startOf = (item: Item) => (typeof item === 'number' ? startsMs[item]! : item.startMs);
  const byStart = (a: Item, b: Item) => startOf(a) - startOf(b);
  const pending: Item[] = [0];
  const parentRows = [-1];
  for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
    const parent = parentRows.pop()!;
    if (typeof item !== 'number') {
      rows.push(rowOf(rows, parent, item.startMs, item, [item]));
      segmentsByRow.push([item]);
      continue;
    }
    const node = nodes[item]!;
    const all = segmentsOf.get(node) ?? NO_SEGMENTS;
    const below: Item[] = all.filter((segment) => reported.has(segment));
    const own = below.length === 0 ? all : all.filter((segment) => !reported.has(segment));
    const row = rowOf(rows, parent, startsMs[item]!, node, own);
    // What a span reports of itself is drawn as its children. Real children may cover the same time.
    if (below.length > 0 && !node.children.some((child) => child.awaited))
      row.selfMs = roundMs(Math.max(0, row.selfMs - (sumMs(all) - sumMs(own))));
    row.shiftMs = roundMs(shiftsMs[item]!);
    row.onCriticalPath = all.length > 0 || onChain.has(node);
    row.isModelCall = calls.has(node);
    row.isAnsweringCall = node === answer?.call.node;
    row.name = row.label = folding.fold(row.label);
    row.round = rounds.get(node) ?? null;
    row.callPosition = positions.get(node) ?? null;
    rows.push(row);
    segmentsByRow.push(own);
    for (let child = firstChildren[item]!; child >= 0; child = nextSiblings[child]!) below.push(child);
    below.sort(byStart);
    for (let at = below.length - 1; at >= 0; at--) {
      pending.push(below[at]!);
      parentRows.push(rows.length - 1);
    }
  }
  let endMs = reachedMs;
  for (let at = rows.length - 1; at >= 0; at--) {
    const row = rows[at]!;
    if (row.onCriticalPath && row.parent >= 0) rows[row.parent]!.onCriticalPath = true;
    endMs = Math.max(endMs, row.startMs + (row.durationMs ?? 0));
  }
  const marks = marksOf(rebuilt).sort((a, b) => a.key.localeCompare(b.key));
  return { rows, segments, segmentsByRow, marks, endMs: roundMs(endMs) };
}
