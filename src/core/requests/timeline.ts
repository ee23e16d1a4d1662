/** Lays a rebuilt request out for the waterfall. */
import { groupInto } from '../lists';
import { roundMs } from '../model/measure';
import type { Segment } from '../model/request';
import type { Timeline, TimelineRow } from '../model/timeline';
import { sumMs } from './ledger/wait';
import { marksOf } from './marks';
import type { Rebuilt } from './rebuild';
import { recordedInside, recordedOffsetMs } from './tree/clocks';
import { coveredMs, labelOf, lengthOf, type Node } from './tree/node';

type Placed = Segment & { readonly startMs: number };
type Row = { -readonly [K in keyof TimelineRow]: TimelineRow[K] };

const NO_SLICES: Row['slices'] = [];

/** Parts that a span reports about itself, which get a row of their own below it. */
const isReported = (segment: Segment) =>
  segment.scope === 'engine' ||
  ['dns', 'tls', 'reasoning'].includes(segment.step ?? '') ||
  segment.evidence.startsWith('Server-Timing');

/** As recorded: tidying may have stretched or shortened it for the analysis. */
const recordedLengthMs = (node: Node) =>
  node.missing || node.span.type === 'har-entry' ? lengthOf(node) : node.span.endMs - node.span.startMs;

/** Where each span is drawn, and how far that is from where its own clock would put it. */
function positionsOf({ nodes, wait }: Rebuilt): Map<Node, { startMs: number; shiftMs: number }> {
  const pins = wait.placedPins();
  // A pin fixes every span on its clock, up to where that clock was entered.
  const entryPins = new Map<Node, number>();
  for (const [node, atMs] of pins) {
    let entry = node;
    while (entry.recordedParent && !entry.remote) entry = entry.recordedParent;
    entryPins.set(entry, atMs + entry.startMs - node.startMs);
  }
  const positions = new Map<Node, { startMs: number; shiftMs: number }>();
  for (const node of nodes) {
    const parent = node.recordedParent;
    const above = (parent && positions.get(parent)) ?? { startMs: 0, shiftMs: 0 };
    const placedMs = above.startMs + (parent ? node.startMs - parent.startMs : 0);
    if (!parent || !node.remote) {
      positions.set(node, { startMs: entryPins.get(node) ?? placedMs, shiftMs: above.shiftMs });
      continue;
    }
    const recordedMs = above.startMs + recordedOffsetMs(parent, node);
    const believable = node.span.kind === 'consumer' || !node.span.awaited || recordedInside(parent, node);
    const startMs = entryPins.get(node) ?? (believable ? recordedMs : placedMs);
    positions.set(node, { startMs, shiftMs: above.shiftMs + startMs - recordedMs });
  }
  return positions;
}

function rowOf(
  rows: readonly Row[],
  parent: number,
  startMs: number,
  source: Segment | Node,
  own: readonly Segment[],
): Row {
  const largest = own.reduce<Segment | undefined>(
    (best, next) => (best && best.ms >= next.ms ? best : next),
    undefined,
  );
  const criticalMs = roundMs(sumMs(own));
  const node = 'span' in source ? source : undefined;
  return {
    row: 'span' in source ? source.span.row : source.row,
    reported: node?.missing ?? true,
    parent,
    depth: parent < 0 ? 0 : rows[parent]!.depth + 1,
    label: 'span' in source ? labelOf(source) : source.label,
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
  };
}

function selfMsOf(node: Node): number {
  const lengthMs = recordedLengthMs(node);
  return (
    lengthMs -
    coveredMs(
      node.children.filter((child) => child.awaited),
      node.startMs,
      node.startMs + lengthMs,
    )
  );
}

/** A missing parent borrows its first child's row, and with it only the time between its children. */
function ownSegments(node: Node, ofRow: readonly Placed[]): readonly Placed[] {
  const sharesRow = node.missing || (node.recordedParent?.missing && node.recordedParent.span === node.span);
  return sharesRow ? ofRow.filter(({ part }) => (part === 'uninstrumented-gap') === node.missing) : ofRow;
}

export function layOut(rebuilt: Rebuilt): Timeline {
  const { nodes, calls, answer, ledger, chain } = rebuilt;
  let reachedMs = 0;
  const segments = ledger.map(({ part, label, service, slices, ms, scope, row, step, caller, evidence }): Placed => {
    reachedMs += ms;
    return { part, label, service, slices, ms, scope, row, step, caller, evidence, startMs: roundMs(reachedMs - ms) };
  });
  const segmentsOf = groupInto(segments, (segment) => segment.row);
  const childrenOf = groupInto(nodes, (node) => node.recordedParent);
  const positions = positionsOf(rebuilt);
  const onChain = new Set(rebuilt.llm ? [...chain, ...(answer?.call.attempts ?? [])] : []);

  const rows: Row[] = [];
  const pending: { item: Node | Placed; parent: number }[] = [{ item: nodes[0]!, parent: -1 }];
  const startOf = (item: Node | Placed) => ('span' in item ? positions.get(item)!.startMs : item.startMs);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { item, parent } = next;
    if (!('span' in item)) {
      rows.push(rowOf(rows, parent, item.startMs, item, [item]));
      continue;
    }
    const own = ownSegments(item, segmentsOf.get(item.span.row) ?? []);
    const row = rowOf(
      rows,
      parent,
      startOf(item),
      item,
      own.filter((segment) => !isReported(segment)),
    );
    row.shiftMs = roundMs(positions.get(item)!.shiftMs);
    row.onCriticalPath = own.length > 0 || onChain.has(item);
    row.isModelCall = calls.has(item);
    row.isAnsweringCall = item === answer?.call.node;
    rows.push(row);
    const children = childrenOf.get(item) ?? [];
    const below = [...own.filter(isReported), ...children].sort((a, b) => startOf(a) - startOf(b));
    for (const child of below.reverse()) pending.push({ item: child, parent: rows.length - 1 });
  }
  for (const row of rows.toReversed())
    if (row.onCriticalPath && row.parent >= 0) rows[row.parent]!.onCriticalPath = true;
  const endMs = rows.reduce((latest, row) => Math.max(latest, row.startMs + (row.durationMs ?? 0)), reachedMs);
  return { rows, segments, marks: marksOf(rebuilt).sort((a, b) => a.key.localeCompare(b.key)), endMs: roundMs(endMs) };
}
